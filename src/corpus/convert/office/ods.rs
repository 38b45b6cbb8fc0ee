//! The sheets of an `ods` file, hidden or not, each with its comments and text boxes.

use foldhash::HashMap;

use super::{
    comments::annotation,
    markdown::{named_sheet, sheet_text, struck_out},
    package::Package,
    xml::{Element, Text, Wanted},
};
use crate::corpus::convert::{
    grid::Grid,
    outcome::{Converted, Refusal},
};

/// Whether each style that says so is struck out, by its name.
type Strikes = HashMap<String, bool>;

#[derive(Default)]
struct Sheet {
    name: String,
    grid: Grid,
    rows: u32,
    /// Where each run of columns ends, and whether its cells are struck out unless they have a style of their own.
    columns: Vec<(u32, bool)>,
    text_boxes: Vec<String>,
}

pub fn read(package: &Package) -> Result<Converted, Refusal> {
    if !package.collect("META-INF/manifest.xml", "encryption-data", Some)?.is_empty() {
        return Err(Refusal::Encrypted);
    }
    let mut text = String::new();
    let mut sheet = Sheet::default();
    let mut strikes = Strikes::default();
    package.visit(
        "content.xml",
        Wanted { whole: "style table-row shapes", tags: "table table-column" },
        |element| match &*element.name {
            "style" => {
                strikes.extend(element.attribute("name").map(String::from).zip(strike_of(&element)));
                Ok(())
            }
            "table-column" => {
                sheet.add_columns(&element, &strikes);
                Ok(())
            }
            "table-row" => sheet.add_row(&element, &strikes),
            "shapes" => {
                sheet.text_boxes.extend(element.descendants("p").into_iter().map(Element::text));
                Ok(())
            }
            _ => {
                let next = Sheet { name: element.attribute("name").unwrap_or_default().into(), ..Sheet::default() };
                text += &std::mem::replace(&mut sheet, next).into_markdown()?;
                Refusal::check_length(text.len())
            }
        },
    )?;
    Ok(Converted { text: text + &sheet.into_markdown()?, ..Converted::default() })
}

/// The titles and the table of the chart in `part`.
pub fn chart(package: &Package, part: &str) -> Result<String, Refusal> {
    let mut sheet = Sheet::default();
    package.visit(part, "title subtitle table-row", |element| match &*element.name {
        "table-row" => sheet.add_row(&element, &Strikes::default()),
        _ => {
            sheet.text_boxes.push(element.text());
            Ok(())
        }
    })?;
    Ok(sheet_text(sheet.grid, sheet.text_boxes)?.trim().to_owned())
}

impl Sheet {
    fn add_columns(&mut self, columns: &Element, strikes: &Strikes) {
        let start = self.columns.last().map_or(0, |(end, _)| *end);
        let is_struck = columns.attribute("default-cell-style-name").and_then(|name| strikes.get(name)) == Some(&true);
        self.columns.push((start.saturating_add(count(columns, "number-columns-repeated")), is_struck));
    }

    fn add_row(&mut self, row: &Element, strikes: &Strikes) -> Result<(), Refusal> {
        let rows = self.rows..self.rows.saturating_add(count(row, "number-rows-repeated"));
        self.rows = rows.end;
        let mut columns = 0..0u32;
        for cell in row.children("table-cell covered-table-cell") {
            columns = columns.end..columns.end.saturating_add(count(cell, "number-columns-repeated"));
            let own_columns = self.columns.get(self.columns.partition_point(|(end, _)| *end <= columns.start));
            let text = shown(cell, own_columns.is_some_and(|(_, is_struck)| *is_struck), strikes);
            // A million empty rows are one element.
            for row in rows.clone().take(if text.trim().is_empty() { 0 } else { usize::MAX }) {
                for column in columns.clone() {
                    self.grid.add((row, column), &text)?;
                    self.grid.merge((row, column), count(cell, "number-rows-spanned"));
                }
            }
        }
        Ok(())
    }

    fn into_markdown(self) -> Result<String, Refusal> {
        Ok(named_sheet(&self.name, &sheet_text(self.grid, self.text_boxes)?))
    }
}

fn count(element: &Element, name: &str) -> u32 {
    element.number(name).unwrap_or(1).max(1)
}

fn strike_of(style: &Element) -> Option<bool> {
    Some(style.children("text-properties").next()?.attribute("text-line-through-style")? != "none")
}

fn shown(cell: &Element, is_column_struck: bool, strikes: &Strikes) -> String {
    let own_strike = |part: &Element| strikes.get(part.attribute("style-name")?).copied();
    let is_struck =
        if cell.attribute("style-name").is_some() { own_strike(cell) == Some(true) } else { is_column_struck };
    let mut text = cell.marked_text(Text::All, is_struck, &own_strike);
    if text.is_empty() {
        let typed =
            ["string-value", "date-value", "boolean-value", "value"].into_iter().find_map(|name| cell.attribute(name));
        text = typed.map(if is_struck { struck_out } else { str::to_owned }).unwrap_or_default();
    }
    text.extend(cell.children("annotation").map(|note| format!(" ({})", annotation(note))));
    text
}
