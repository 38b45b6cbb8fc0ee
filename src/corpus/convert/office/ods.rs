//! The sheets of an `ods` file, hidden or not, each with its comments and text boxes.

use super::{
    comments::annotation,
    markdown::{named_sheet, sheet_text},
    package::Package,
    xml::{Element, Wanted},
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
    package.visit("content.xml", Wanted { whole: "table-row shapes", tags: "table" }, |element| {
        match &*element.name {
            "table-row" => sheet.add_row(&element),
            "shapes" => {
                sheet.text_boxes.extend(element.descendants("p").into_iter().map(Element::text));
                Ok(())
            }
            _ => {
                let next = Sheet { name: element.attribute("name").unwrap_or_default().into(), ..Sheet::default() };
                text += &std::mem::replace(&mut sheet, next).into_markdown()?;
                Refusal::check_length(text.len())
            }
        }
    })?;
    Ok(Converted { text: text + &sheet.into_markdown()?, ..Converted::default() })
}

/// The titles and the table of the chart in `part`.
pub fn chart(package: &Package, part: &str) -> Result<String, Refusal> {
    let mut sheet = Sheet::default();
    package.visit(part, "title subtitle table-row", |element| match &*element.name {
        "table-row" => sheet.add_row(&element),
        _ => {
            sheet.text_boxes.push(element.text());
            Ok(())
        }
    })?;
    Ok(sheet_text(sheet.grid, sheet.text_boxes)?.trim().to_owned())
}

impl Sheet {
    fn add_row(&mut self, row: &Element) -> Result<(), Refusal> {
        let count = |element: &Element, name| element.number(name).unwrap_or(1).max(1);
        let rows = self.rows..self.rows.saturating_add(count(row, "number-rows-repeated"));
        self.rows = rows.end;
        let mut columns = 0..0u32;
        for cell in row.children("table-cell covered-table-cell") {
            columns = columns.end..columns.end.saturating_add(count(cell, "number-columns-repeated"));
            let text = shown(cell);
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

fn shown(cell: &Element) -> String {
    let typed =
        || ["string-value", "date-value", "boolean-value", "value"].into_iter().find_map(|name| cell.attribute(name));
    let mut text =
        Some(cell.text()).filter(|text| !text.is_empty()).or_else(|| typed().map(String::from)).unwrap_or_default();
    text.extend(cell.children("annotation").map(|note| format!(" ({})", annotation(note))));
    text
}
