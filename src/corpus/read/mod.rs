//! One file as one document. Each kind of file has a reader, which gives its text and an outline.

mod converted;
mod front_matter;
mod headings;
mod markdown;
mod parsed;
mod table;

use std::{
    fs::File,
    io::{self, Read, Seek},
    path::Path,
};

use self::parsed::Parsed;
use super::{
    code::{self, Language},
    conversions::{Conversions, Entry},
    convert::Conversion,
    listing::{ConversionPlan, ListedFile, SIZE_LIMIT, skip_unopened},
    skip::Skip,
    worker::CodeParser,
};
use crate::{
    document::{Document, Role, markdown::is_markdown},
    files::{self, Location},
    text::count_newlines,
    warnings::Warnings,
};

const SAMPLE_BYTES: usize = 8192;

pub enum Content {
    Text(Box<Document>),
    Skipped(Skip),
    /// It has not been converted yet.
    Deferred,
}

pub struct Reader<'a> {
    conversions: &'a Conversions,
    code_parser: CodeParser,
}

impl<'a> Reader<'a> {
    pub fn new(conversions: &'a Conversions) -> Self {
        Self { conversions, code_parser: CodeParser::default() }
    }

    /// Also gives the name of the stored conversion that it drew on, if any.
    pub fn read(
        &mut self,
        listed: &ListedFile,
        id: &str,
        warnings: &mut Warnings,
    ) -> io::Result<(Content, Option<String>)> {
        let file = listed.location.open_exactly()?;
        let entry = match (listed.format, listed.conversion) {
            (None, _) => Some(Entry::VERBATIM),
            (Some(format), ConversionPlan::Convert) => Some(self.conversions.find_or_make(format, &file)?),
            (Some(format), ConversionPlan::UseStored) => self.conversions.find(format, &file)?,
            (Some(_), ConversionPlan::Defer) => None,
        };
        let Some(Entry { name, conversion }) = entry else { return Ok((Content::Deferred, None)) };
        Ok((self.content_of(&listed.location.path, file, conversion, id, warnings)?, name))
    }

    fn content_of(
        &mut self,
        path: &Path,
        file: File,
        conversion: Conversion,
        id: &str,
        warnings: &mut Warnings,
    ) -> io::Result<Content> {
        let role_of = |text: &str| Role::of_file(id.split_once('/').map_or(id, |(_, below_source)| below_source), text);
        let (role, parsed) = match conversion {
            Conversion::Text(converted) => (role_of(&converted.text), converted::read(path, converted, warnings)),
            Conversion::Refused(cause) => return Ok(Content::Skipped(Skip::Unconvertible(cause))),
            Conversion::Verbatim => {
                let mut bytes = Vec::new();
                if let Some(skip) = sample(path, &file, &mut bytes)? {
                    return Ok(Content::Skipped(skip));
                }
                file.take(SIZE_LIMIT as u64).read_to_end(&mut bytes)?;
                let text = decode(path, &bytes, warnings);
                let role = role_of(&text);
                (role, self.parse(path, text, role, warnings))
            }
        };
        if parsed.text.trim().is_empty() {
            return Ok(Content::Skipped(Skip::Blank));
        }
        Ok(Content::Text(Box::new(Document { role, ..parsed.into_document(id, path) })))
    }

    fn parse(&mut self, path: &Path, text: String, role: Role, warnings: &mut Warnings) -> Parsed {
        if is_markdown(path) {
            return markdown::read(path, text, warnings);
        }
        let outline = if table::is_table(path) {
            table::outline(&text)
        } else {
            let language = Language::of_file(path, &text).filter(|_| code::is_worth_parsing(&text, role));
            let outline = language.and_then(|language| self.code_parser.outline(language, &text));
            outline.or_else(|| headings::outline(path, &text)).unwrap_or_default()
        };
        Parsed { outline, text, ..Parsed::default() }
    }
}

/// Why reading a file would give no document, as far as that can be told without indexing or converting it.
pub fn probe(listed: &ListedFile, conversions: &Conversions) -> io::Result<Option<Skip>> {
    let file = listed.location.open_exactly()?;
    let entry = listed.format.map_or(Ok(Some(Entry::VERBATIM)), |format| conversions.find(format, &file))?;
    match entry.map(|entry| entry.conversion) {
        None => Ok(Some(Skip::NotYetConverted)),
        Some(Conversion::Refused(cause)) => Ok(Some(Skip::Unconvertible(cause))),
        Some(Conversion::Text(converted)) => Ok(converted.text.trim().is_empty().then_some(Skip::Blank)),
        Some(Conversion::Verbatim) => sample(&listed.location.path, &file, &mut Vec::new()),
    }
}

pub fn starts_unfit(path: &Path) -> bool {
    let sampled = Location::from(path).open_exactly().and_then(|file| sample(path, &file, &mut Vec::new()));
    matches!(sampled, Ok(Some(Skip::Binary | Skip::Secret)))
}

/// Reads the start of `file` into `bytes`, and tells if that shows it unfit to be indexed as text.
fn sample(path: &Path, mut file: &File, bytes: &mut Vec<u8>) -> io::Result<Option<Skip>> {
    file.rewind()?;
    file.take(SAMPLE_BYTES as u64).read_to_end(bytes)?;
    let (start, _) = files::decode(bytes);
    Ok(if is_binary(&start) {
        Some(Skip::Binary)
    } else if is_private_key(&start) {
        Some(Skip::Secret)
    } else if bytes.len() < SAMPLE_BYTES {
        start.trim().is_empty().then_some(Skip::Blank)
    } else {
        skip_unopened(path, file.metadata()?.len(), None)
    })
}

fn decode(path: &Path, bytes: &[u8], warnings: &mut Warnings) -> String {
    let (text, damaged) = files::decode(bytes);
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
    if damaged {
        let line = 1 + count_newlines(text.split('\u{fffd}').next().unwrap_or_default());
        warnings
            .push(format!("{}, line {line}: not UTF-8, so some characters are lost. Save it as UTF-8", path.display()));
    }
    text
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
