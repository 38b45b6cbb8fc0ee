//! Writes anydoc's model as Markdown, with no emphasis and no escapes within a line: either would split an identifier.

use std::{borrow::Cow, cell::RefCell, sync::LazyLock};

use anydoc::model::{Block, CellSlot, Document, Inline, LinkTarget, List, Table, TableKind, checkbox_text};
use indexmap::IndexSet;
use regex::Regex;

use crate::{
    corpus::convert::{grid::Grid, notebook::fenced, outcome::Refusal},
    support::text::{pattern, single_spaced},
};

/// The document's paragraphs, lists, tables and so on, and then its footnotes.
pub fn blocks_of(document: &Document) -> Result<Vec<String>, Refusal> {
    let writer = Writer::default();
    let mut blocks = writer.blocks(&document.blocks)?;
    for note in &document.notes {
        let text = writer.blocks(&note.blocks)?.join(" ");
        blocks.extend((!text.is_empty()).then(|| format!("{}: {text}", writer.note_mark(&note.id))));
    }
    Ok(blocks)
}

pub fn text_of(blocks: &[Block]) -> Result<String, Refusal> {
    Ok(Writer::default().blocks(blocks)?.join(" "))
}

/// `text` as a paragraph, in which no line starts a heading or a block that would take in what follows.
pub fn paragraph(text: &str) -> String {
    let escaped = |line: &str| {
        let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
        let opens_block =
            ["```", "~~~", "<!--", "<?", "<pre", "<script", "<style"].iter().any(|mark| line.starts_with(mark));
        if is_heading || opens_block { format!("\\{line}") } else { line.to_owned() }
    };
    Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty()).map(escaped)).join("\n")
}

/// A sheet's table, and then each of the texts that stand beside it.
pub fn sheet_text(grid: Grid, asides: impl IntoIterator<Item = String>) -> Result<String, Refusal> {
    let mut text = grid.into_markdown()?;
    text.extend(asides.into_iter().filter(|aside| !aside.is_empty()).map(|aside| format!("\n{}\n", paragraph(&aside))));
    Ok(text)
}

/// A sheet's text under its name, or nothing if it has none.
pub fn named_sheet(name: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("## {}\n\n{text}\n", name.replace('\n', " ")) }
}

/// Word sets every sign and digit upright, which would wrap each in a command.
fn plain_formula(latex: &str) -> Cow<'_, str> {
    static UPRIGHT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\mathrm\{([^A-Za-z{}\\]+)\}"));
    UPRIGHT.replace_all(latex, "$1")
}

#[derive(Default)]
struct Writer<'a> {
    /// The ids of the notes, in the order in which they are first referred to.
    notes: RefCell<IndexSet<&'a str>>,
}

impl<'a> Writer<'a> {
    fn blocks(&self, blocks: &'a [Block]) -> Result<Vec<String>, Refusal> {
        let mut written = Vec::new();
        for block in blocks {
            match block {
                Block::Heading { level, content, .. } => {
                    let words = single_spaced(&self.inlines(content));
                    let marks = "#".repeat((*level).clamp(1, 6).into());
                    written.extend((!words.is_empty()).then(|| format!("{marks} {words}")));
                }
                Block::Paragraph(inlines) => written.push(paragraph(&self.inlines(inlines))),
                Block::List(list) => written.push(self.list(list)?),
                Block::Table(table) => written.extend(self.table(table)?),
                Block::BlockQuote(inner) => {
                    let text = self.blocks(inner)?.join("\n\n");
                    written.push(Vec::from_iter(text.lines().map(|line| format!("> {line}"))).join("\n"));
                }
                Block::CodeBlock { lang, text } => {
                    written.push(fenced(lang.as_deref().unwrap_or_default(), text.trim_end()))
                }
                Block::Math(formula) => written.push(format!("$${}$$", plain_formula(formula))),
                Block::Rule => {}
            }
        }
        written.retain(|block| !block.is_empty());
        Ok(written)
    }

    fn inlines(&self, inlines: &'a [Inline]) -> String {
        let written = |inline: &'a Inline| match inline {
            Inline::Text { text, style } if style.strike => struck_out(text),
            Inline::Text { text, .. } => text.clone(),
            Inline::Link { content, target } => match (self.inlines(content), target) {
                (text, LinkTarget::External(url) | LinkTarget::Relative(url)) if !url.is_empty() && *url != text => {
                    format!("[{text}]({})", url.replace(' ', "%20"))
                }
                (text, _) => text,
            },
            Inline::Image { alt, .. } if !alt.is_empty() => format!(" {alt} "),
            Inline::Image { .. } | Inline::Anchor(_) => String::new(),
            Inline::NoteRef(id) => self.note_mark(id),
            Inline::LineBreak => "\n".into(),
            Inline::Math(formula) => format!("${}$", plain_formula(formula)),
            Inline::Checkbox(is_checked) => checkbox_text(*is_checked).into(),
        };
        inlines.iter().map(written).collect::<String>().replace("~~~~", "")
    }

    fn note_mark(&self, id: &'a str) -> String {
        format!("[^{}]", self.notes.borrow_mut().insert_full(id).0 + 1)
    }

    fn list(&self, list: &'a List) -> Result<String, Refusal> {
        let mut items = Vec::new();
        for (place, item) in (0..).zip(&list.items) {
            let label =
                item.marker_label.clone().unwrap_or_else(|| list.marker.label(list.start.saturating_add(place)));
            let is_markdown =
                label == "-" || label.strip_suffix('.').is_some_and(|number| number.parse::<u32>().is_ok());
            let (marker, indent) =
                if is_markdown { (label.clone(), label.len() + 1) } else { (format!("- {label}"), 2) };
            let text = self.blocks(&item.blocks)?.join("\n").replace('\n', &format!("\n{:indent$}", ""));
            items.extend((!text.is_empty()).then(|| format!("{marker} {text}")));
        }
        Ok(items.join("\n"))
    }

    /// A table that only lays out a page gives its cells' blocks.
    fn table(&self, table: &'a Table) -> Result<Vec<String>, Refusal> {
        let cells = || {
            let slots = (0..).zip(&table.grid).flat_map(|(row, slots)| (0..).zip(slots).map(move |slot| (row, slot)));
            slots.filter_map(|(row, (column, slot))| match slot {
                CellSlot::Origin(cell) => Some(((row, column), cell)),
                CellSlot::Covered { .. } => None,
            })
        };
        let has_table = |blocks: &[Block]| blocks.iter().any(|block| matches!(block, Block::Table(_)));
        if table.kind == TableKind::Layout || table.is_single_cell() || cells().any(|(_, cell)| has_table(&cell.blocks))
        {
            return Ok(cells().map(|(_, cell)| self.blocks(&cell.blocks)).collect::<Result<Vec<_>, _>>()?.concat());
        }
        let mut grid = Grid::default();
        for (position, cell) in cells() {
            grid.add(position, &self.blocks(&cell.blocks)?.join(" "))?;
            grid.merge(position, cell.row_span);
        }
        Ok(vec![grid.into_markdown()?.trim_end().to_owned()])
    }
}

/// Unmarked, an old price would read as the current one.
pub fn struck_out(text: &str) -> String {
    if text.trim().is_empty() { text.to_owned() } else { format!("~~{text}~~") }
}
