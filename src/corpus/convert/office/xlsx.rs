//! The sheets of an `xlsx` file, hidden or not, each with its comments and text boxes.

use std::{borrow::Cow, sync::LazyLock};

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use regex::{Captures, Regex};

use super::{
    comments::{authors, comment},
    markdown::{named_sheet, sheet_text, struck_out},
    number_formats::NumberFormats,
    package::{Package, Relationship, of_kinds},
    xml::{Element, Text},
};
use crate::{
    corpus::convert::{
        grid::{Grid, Position},
        outcome::{Converted, Refusal},
    },
    support::text::{pattern, quoted},
};

const MARGINS: &str = "oddHeader oddFooter evenHeader evenFooter firstHeader firstFooter";

struct Workbook<'a> {
    package: &'a Package<'a>,
    shared_strings: Vec<String>,
    /// The same strings as a struck-out cell shows them. Empty if no cell can be that.
    struck_strings: Vec<String>,
    formats: NumberFormats,
    /// The numbers of the cell styles whose font is struck out.
    struck_styles: HashSet<u32>,
    authors: HashMap<String, String>,
}

pub fn read(package: &Package, main_part: &str) -> Result<Converted, Refusal> {
    let related = package.relationships(main_part)?;
    let part = |kind, usual| of_kinds(&related, kind).next().unwrap_or(usual);
    let settings = package.collect(main_part, "workbookPr", Some)?;
    let counts_from_1904 = settings.iter().any(|settings| matches!(settings.attribute("date1904"), Some("1" | "true")));
    let strings = part("sharedStrings", "xl/sharedStrings.xml");
    let styles = package.collect(part("styles", "xl/styles.xml"), "numFmts fonts cellXfs", Some)?;
    let struck_styles = struck_styles(&styles);
    let strings_as = |is_struck| package.collect(strings, "si", |string| Some(rich_text(&string, is_struck)));
    let workbook = Workbook {
        package,
        shared_strings: strings_as(false)?,
        struck_strings: if struck_styles.is_empty() { Vec::new() } else { strings_as(true)? },
        struck_styles,
        formats: NumberFormats::new(&styles, counts_from_1904),
        authors: authors(package, &related)?,
    };

    let parts: HashMap<_, _> = related.iter().map(|related| (&*related.id, &*related.part)).collect();
    let mut converted = Converted::default();
    let mut failure = None;
    for sheet in package.collect(main_part, "sheet", Some)? {
        let name = sheet.attribute("name").unwrap_or_default();
        let Some(part) = sheet.attribute("id").and_then(|id| parts.get(id)) else { continue };
        match workbook.sheet(part) {
            Ok(text) => converted.text += &named_sheet(name, &text),
            Err(refusal @ Refusal::Damaged(_)) => {
                converted.warnings.push(format!("its sheet {} is not read: {refusal}", quoted(name)));
                failure = Some(refusal);
            }
            Err(refusal) => return Err(refusal),
        }
        Refusal::check_length(converted.text.len())?;
    }
    failure.filter(|_| converted.text.is_empty()).map_or(Ok(converted), Err)
}

impl Workbook<'_> {
    fn sheet(&self, part: &str) -> Result<String, Refusal> {
        let mut grid = Grid::default();
        let mut row = 0u32;
        let mut margins = IndexSet::new();
        self.package.visit(part, "row mergeCell headerFooter", |element| {
            if element.name == "headerFooter" {
                margins.extend(element.children(MARGINS).flat_map(|margin| margin_texts(&margin.text())));
                return Ok(());
            }
            if let Some((first, last)) = element.attribute("ref").and_then(area) {
                grid.merge(first, last.0.saturating_sub(first.0).saturating_add(1));
                return Ok(());
            }
            // A row or a cell need not say where it is, if it follows the one before.
            row = element.number("r").unwrap_or(row.saturating_add(1));
            let mut column = 0u32;
            for cell in element.children("c") {
                column = cell.attribute("r").and_then(position).map_or(column.saturating_add(1), |(_, column)| column);
                grid.add((row, column), &unescaped(&self.shown(cell)))?;
            }
            Ok(())
        })?;
        let related = self.package.relationships(part)?;
        for (position, text) in self.comments(&related)? {
            grid.add(position, &format!("({})", unescaped(&text)))?;
        }
        sheet_text(grid, self.drawn_texts(&related)?.into_iter().chain(margins))
    }

    fn shown(&self, cell: &Element) -> Cow<'_, str> {
        let is_struck = cell.number("s").is_some_and(|style| self.struck_styles.contains(&style));
        let value = cell.children("v").next().map(Element::text).unwrap_or_default();
        match cell.attribute("t") {
            Some("s") => {
                let strings = if is_struck { &self.struck_strings } else { &self.shared_strings };
                value.parse().ok().and_then(|number: usize| strings.get(number)).map_or("", String::as_str).into()
            }
            Some("inlineStr") => rich_text(cell, is_struck).into(),
            _ if is_struck => struck_out(&self.formatted(cell, value)).into(),
            _ => self.formatted(cell, value),
        }
    }

    /// A cell's `value` if that is no string, or else its formula.
    fn formatted(&self, cell: &Element, value: String) -> Cow<'_, str> {
        let kind = cell.attribute("t");
        match (kind, cell.children("f").next()) {
            // A program that wrote a formula may have left it to Excel to work out.
            (_, Some(formula)) if cell.children("v").next().is_none() || value.is_empty() && kind != Some("str") => {
                Some(formula.text())
                    .filter(|typed| !typed.is_empty())
                    .map_or("".into(), |typed| format!("={typed}").into())
            }
            (Some("str" | "e" | "d"), _) => value.into(),
            (Some("b"), _) if !value.is_empty() => if value == "0" { "FALSE" } else { "TRUE" }.into(),
            _ => value.parse().map_or(value, |number| self.formats.show(number, cell.number("s").unwrap_or(0))).into(),
        }
    }

    fn comments(&self, related: &[Relationship]) -> Result<Vec<(Position, String)>, Refusal> {
        let mut found = Vec::new();
        for part in of_kinds(related, "threadedComment") {
            found.extend(self.package.collect(part, "threadedComment", |thread| {
                let author = thread.attribute("personId").and_then(|id| self.authors.get(id)).map(String::as_str);
                Some((position(thread.attribute("ref")?)?, comment(author, &thread.children("text").next()?.text())))
            })?);
        }
        // A thread has a copy among these, with a notice for older versions of Excel.
        let threaded: HashSet<_> = found.iter().map(|(position, _)| *position).collect();
        for part in of_kinds(related, "comments") {
            let authors = self.package.collect(part, "author", |author| Some(author.text()))?;
            found.extend(self.package.collect(part, "comment", |note| {
                let author =
                    note.number("authorId").and_then(|number| authors.get(number as usize)).map(String::as_str);
                let position = position(note.attribute("ref")?).filter(|position| !threaded.contains(position))?;
                Some((position, comment(author, &note.text_of_runs())))
            })?);
        }
        Ok(found)
    }

    /// The paragraphs of text boxes, and the titles of charts.
    fn drawn_texts(&self, related: &[Relationship]) -> Result<Vec<String>, Refusal> {
        let mut texts = Vec::new();
        for drawing in of_kinds(related, "drawing") {
            let charts = self.package.relationships(drawing)?;
            for part in [drawing].into_iter().chain(of_kinds(&charts, "chart")) {
                texts.extend(self.package.collect(part, "p", |paragraph| Some(paragraph.text_of_runs()))?);
            }
        }
        Ok(texts)
    }
}

/// A run that has no font of its own has its cell's.
fn rich_text(string: &Element, is_cell_struck: bool) -> String {
    string.marked_text(Text::OfRuns, is_cell_struck, &|run| run.children("rPr").next().map(is_struck))
}

fn struck_styles(lists: &[Element]) -> HashSet<u32> {
    let fonts: Vec<_> = lists.iter().flat_map(|list| list.children("font")).collect();
    let font_of = |style: &Element| fonts.get(style.number("fontId")? as usize).copied();
    let styles = (0..).zip(lists.iter().flat_map(|list| list.children("xf")));
    styles.filter(|(_, style)| font_of(style).is_some_and(is_struck)).map(|(number, _)| number).collect()
}

fn is_struck(font: &Element) -> bool {
    font.children("strike").any(|strike| !matches!(strike.attribute("val"), Some("0" | "false")))
}

/// The left, middle and right of a printed header or footer, without the codes for styles, and without a page's number.
fn margin_texts(margin: &str) -> Vec<String> {
    static CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"&(?:"[^"]*"|K[[:xdigit:]+-]{6}|\d+|[A-Z&])"#));
    let plain = CODE.replace_all(margin, |code: &Captures| match &code[0] {
        "&L" | "&C" | "&R" => "\n",
        "&P" => "&P",
        "&&" => "&",
        _ => "",
    });
    plain
        .lines()
        .filter(|text| text.contains(char::is_alphanumeric) && !text.contains("&P"))
        .map(str::to_owned)
        .collect()
}

/// The row and the column of a reference such as `AB12`, each from 1.
fn position(reference: &str) -> Option<Position> {
    let (letters, digits) = reference.split_at(reference.find(|c: char| c.is_ascii_digit())?);
    let digit = |letter: char| letter.to_digit(36).map(|value| value - 9);
    let column =
        letters.chars().filter_map(digit).try_fold(0u32, |sum, digit| sum.checked_mul(26)?.checked_add(digit))?;
    Some((digits.parse().ok()?, column))
}

fn area(reference: &str) -> Option<(Position, Position)> {
    let (first, last) = reference.split_once(':')?;
    position(first).zip(position(last))
}

/// Excel writes a character that XML cannot hold as `_x000D_`.
fn unescaped(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern("_x([0-9A-F]{4})_"));
    ESCAPE.replace_all(text, |found: &Captures| {
        let character = u32::from_str_radix(&found[1], 16).ok().and_then(char::from_u32);
        character.filter(|character| !character.is_control()).unwrap_or(' ').to_string()
    })
}
