//! Reads one file into one document. Each kind of file has a reader, which returns its text and an outline.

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
    conversions::{CachedConversion, Conversions},
    convert::Conversion,
    listing::{ConversionPlan, ListedFile, SIZE_LIMIT, skip_unopened},
    skip::Skip,
    worker::{CodeParser, NoAnswer},
};
use crate::{
    code::{self, Language},
    corpus::secrets::{self, Context},
    document::{Document, Role, markdown::is_markdown},
    support::{
        files::{self, Location},
        text::count_newlines,
        warnings::Warnings,
    },
};

const SAMPLE_BYTES: usize = 8192;

pub enum Content {
    Text {
        document: Box<Document>,
        /// Whether parsing timed out, as it may on a busy machine. The file is then plain text until a retry.
        is_unparsed: bool,
    },
    Skipped(Skip),
    /// The file has not been converted yet.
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

    /// Reads a file. Returns its content and the name of the conversion cache entry used, if any.
    pub fn read(
        &mut self,
        listed: &ListedFile,
        id: &str,
        warnings: &mut Warnings,
    ) -> io::Result<(Content, Option<String>)> {
        let file = listed.location.open_exactly()?;
        let entry = match (listed.format, listed.conversion) {
            (None, _) => Some(CachedConversion::VERBATIM),
            (Some(format), ConversionPlan::Convert) => {
                Some(self.conversions.find_or_make(format, listed.masks_secrets, &file)?)
            }
            (Some(format), ConversionPlan::UseStored) => self.conversions.find(format, listed.masks_secrets, &file)?,
            (Some(_), ConversionPlan::Defer) => None,
        };
        let Some(CachedConversion { name, conversion }) = entry else { return Ok((Content::Deferred, None)) };
        Ok((self.content_of(listed, file, conversion, id, warnings)?, name))
    }

    fn content_of(
        &mut self,
        listed: &ListedFile,
        file: File,
        conversion: Conversion,
        id: &str,
        warnings: &mut Warnings,
    ) -> io::Result<Content> {
        let path = &listed.location.path;
        let below_source = &id[listed.path_start..];
        let (role, parsed) = match conversion {
            Conversion::Text(converted) => {
                (Role::of_file(below_source, &converted.text), converted::read(path, converted, warnings))
            }
            Conversion::Refused(cause) => return Ok(Content::Skipped(Skip::Unconvertible(cause))),
            Conversion::Verbatim => {
                let mut text = match fit_text(listed, file, warnings)? {
                    Ok(text) => text,
                    Err(skip) => return Ok(Content::Skipped(skip)),
                };
                let is_masked =
                    listed.masks_secrets && secrets::mask(&mut text, Context::of_file(below_source), &mut []);
                let role = Role::of_file(below_source, &text);
                (role, Parsed { is_masked, ..self.parse(path, text, role, warnings) })
            }
        };
        if parsed.text.trim().is_empty() {
            return Ok(Content::Skipped(Skip::Blank));
        }
        let is_unparsed = parsed.is_unparsed;
        let document = Box::new(Document { role, ..parsed.into_document(id, listed.path_start, path) });
        Ok(Content::Text { document, is_unparsed })
    }

    fn parse(&mut self, path: &Path, text: String, role: Role, warnings: &mut Warnings) -> Parsed {
        if is_markdown(path) {
            return markdown::read(path, text, warnings);
        }
        if table::is_table(path) {
            return Parsed { outline: table::outline(&text), text, ..Parsed::default() };
        }
        let language = Language::of_file(path, &text).filter(|_| code::is_worth_parsing(&text, role));
        let of_code = language.map_or(Ok(None), |language| self.code_parser.outline(language, &text));
        let is_unparsed = matches!(of_code, Err(NoAnswer::OutOfTime));
        if is_unparsed {
            warnings
                .push(format!("{}: parsing it took too long, so it is plain text until the next try", path.display()));
        }
        let outline = of_code.ok().flatten().or_else(|| headings::outline(path, &text)).unwrap_or_default();
        Parsed { outline, text, is_unparsed, ..Parsed::default() }
    }
}

/// The text of a file that needs no conversion, or the reason not to index it.
fn fit_text(listed: &ListedFile, file: File, warnings: &mut Warnings) -> io::Result<Result<String, Skip>> {
    let path = &listed.location.path;
    if let Some(skip) = sample(path, &file, listed.masks_secrets)? {
        return Ok(Err(skip));
    }
    let text = text_of(path, file, warnings)?;
    Ok(if files::is_noise(&text) { Err(Skip::Binary) } else { Ok(text) })
}

pub fn starts_unfit(path: &Path, masks_secrets: bool) -> bool {
    let sampled = Location::from(path).open_exactly().and_then(|file| sample(path, &file, masks_secrets));
    matches!(sampled, Ok(Some(Skip::Binary | Skip::Secret)))
}

/// Returns the reason not to index `file` as text, judging by its first bytes and its size.
fn sample(path: &Path, mut file: &File, masks_secrets: bool) -> io::Result<Option<Skip>> {
    let mut bytes = Vec::with_capacity(SAMPLE_BYTES);
    file.rewind()?;
    file.take(SAMPLE_BYTES as u64).read_to_end(&mut bytes)?;
    let (start, _) = files::decode(&bytes);
    Ok(if files::is_binary(&start) {
        Some(Skip::Binary)
    } else if masks_secrets && secrets::is_key_file(&start) {
        Some(Skip::Secret)
    } else if bytes.len() < SAMPLE_BYTES {
        start.trim().is_empty().then_some(Skip::Blank)
    } else {
        skip_unopened(path, file.metadata()?.len(), None, masks_secrets)
    })
}

/// Reads `file` as text, up to the size limit, and normalises line endings to LF.
pub fn text_of(path: &Path, mut file: File, warnings: &mut Warnings) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(SAMPLE_BYTES);
    file.rewind()?;
    file.take(SIZE_LIMIT as u64).read_to_end(&mut bytes)?;
    let (text, damaged) = files::decode_any(&bytes);
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
    if damaged {
        let line = 1 + count_newlines(text.split('\u{fffd}').next().unwrap_or_default());
        warnings
            .push(format!("{}, line {line}: not UTF-8, so some characters are lost. Save it as UTF-8", path.display()));
    }
    Ok(text)
}
