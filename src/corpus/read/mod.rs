//! One file as one document. Each kind of file has a reader, which gives its text and an outline.

mod code;
mod headings;
mod markdown;
mod parsed;
mod table;
pub mod worker;

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use self::{code::Language, parsed::Parsed, worker::Worker};
use crate::{
    document::{Document, Role, markdown::is_markdown},
    files::{self, Location},
    text::{Warnings, count_newlines},
};

/// The most bytes in a file of a folder, or in one record.
pub const SIZE_LIMIT: usize = 16 << 20;

pub enum Content {
    Text(Box<Document>),
    Blank,
    Binary,
    Secret,
}

pub fn read(location: &Location, id: &str, worker: &mut Worker, warnings: &mut Warnings) -> io::Result<Content> {
    let path = &location.path;
    let mut file = location.open_exactly()?;
    let mut bytes = Vec::new();
    if let Some(unfit) = sample(&mut file, &mut bytes)? {
        return Ok(unfit);
    }
    file.take(SIZE_LIMIT as u64).read_to_end(&mut bytes)?;

    let (text, damaged) = files::decode(&bytes);
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
    if damaged {
        let line = 1 + count_newlines(text.split('\u{fffd}').next().unwrap_or_default());
        warnings
            .push(format!("{}, line {line}: not UTF-8, so some characters are lost. Save it as UTF-8", path.display()));
    }
    if text.trim().is_empty() {
        return Ok(Content::Blank);
    }
    let role = Role::of_file(id.split_once('/').map_or(id, |(_, below_source)| below_source), &text);
    let parsed = if is_markdown(path) {
        markdown::read(path, text, warnings)
    } else if table::is_table(path) {
        Parsed { outline: table::outline(&text), text, ..Parsed::default() }
    } else {
        let language = Language::of_file(path, &text).filter(|_| code::is_worth_parsing(&text, role));
        let outline =
            language.and_then(|language| worker.outline(language, &text)).or_else(|| headings::outline(path, &text));
        Parsed { outline: outline.unwrap_or_default(), text, ..Parsed::default() }
    };
    Ok(Content::Text(Box::new(Document { role, ..parsed.into_document(id, path) })))
}

pub fn starts_unfit(path: &Path) -> bool {
    let sampled = Location::from(path).open_exactly().and_then(|mut file| sample(&mut file, &mut Vec::new()));
    sampled.is_ok_and(|unfit| unfit.is_some())
}

/// Reads the start of `file` into `bytes`, and tells if that shows it unfit to be indexed.
fn sample(file: &mut File, bytes: &mut Vec<u8>) -> io::Result<Option<Content>> {
    const SAMPLE: u64 = 8192;
    file.take(SAMPLE).read_to_end(bytes)?;
    let (start, _) = files::decode(bytes);
    Ok(if is_binary(&start) { Some(Content::Binary) } else { is_private_key(&start).then_some(Content::Secret) })
}

/// A short binary file may have no NUL, but text in a wrong encoding has no other control characters either.
fn is_binary(sample: &str) -> bool {
    let is_odd = |c: char| c.is_ascii_control() && !c.is_ascii_whitespace() && c != '\u{1b}';
    sample.contains('\0') || sample.starts_with("%PDF-") || sample.contains('\u{fffd}') && sample.contains(is_odd)
}

/// Keys are often saved under names that give nothing away.
fn is_private_key(text: &str) -> bool {
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    first_line.starts_with("-----BEGIN") && first_line.contains("PRIVATE KEY")
        || first_line.starts_with("PuTTY-User-Key-File")
}
