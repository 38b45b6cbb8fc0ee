//! The sheets of an `ods` file, hidden or not, each with its comments and text boxes.

use foldhash::HashSet;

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

#[derive(Default)]
struct Sheet {
    name: String,
    grid: Grid,
    rows: u32,
    text_boxes: Vec<String>,
}

pub fn read(package: &Package) -> Result<Converted, Refusal> {
    if !package.collect("META-INF/manifest.xml", "encryption-data", Some)?.is_empty() {
        return Err(Refusal::Encrypted);
    }
    let mut text = String::new();
    let mut sheet = Sheet::default();
    let mut struck_styles = HashSet::default();
    package.visit(
        "content.xml",
        Wanted { whole: "style table-row shapes", tags: "table" },
        |element| match &*element.name {
            "style" => {
                struck_styles.extend(element.attribute("name").filter(|_| is_struck(&element)).map(String::from));
                Ok(())
            }
            "table-row" => sheet.add_row(&element, &struck_styles),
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
        "table-row" => sheet.add_row(&element, &HashSet::default()),
        _ => {
            sheet.text_boxes.push(element.text());
            Ok(())
        }
    })?;
    Ok(sheet_text(sheet.grid, sheet.text_boxes)?.trim().to_owned())
}

impl Sheet {
    fn add_row(&mut self, row: &Element, struck_styles: &HashSet<String>) -> Result<(), Refusal> {
        let count = |element: &Element, name| element.number(name).unwrap_or(1).max(1);
        let rows = self.rows..self.rows.saturating_add(count(row, "number-rows-repeated"));
        self.rows = rows.end;
        let mut columns = 0..0u32;
        for cell in row.children("table-cell covered-table-cell") {
            columns = columns.end..columns.end.saturating_add(count(cell, "number-columns-repeated"));
            let text = shown(cell, struck_styles);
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

fn is_struck(style: &Element) -> bool {
    let mut lines = style.children("text-properties").filter_map(|text| text.attribute("text-line-through-style"));
    lines.any(|line| line != "none")
}

fn shown(cell: &Element, struck_styles: &HashSet<String>) -> String {
    let has_struck_style =
        |part: &Element| part.attribute("style-name").is_some_and(|name| struck_styles.contains(name));
    let typed =
        || ["string-value", "date-value", "boolean-value", "value"].into_iter().find_map(|name| cell.attribute(name));
    let written = Some(cell.text_within(Text::All, &has_struck_style)).filter(|text| !text.is_empty());
    let mut text = written.or_else(|| typed().map(String::from)).unwrap_or_default();
    if has_struck_style(cell) && !text.contains("~~") {
        text = struck_out(&text);
    }
    text.extend(cell.children("annotation").map(|note| format!(" ({})", annotation(note))));
    text
}
