//! Decodes bytes to text.

use std::{borrow::Cow, fmt, io::Read};

use anyhow::{Context, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::location::Location;
use crate::support::text::count_newlines;

/// Decodes UTF-8, or the encoding that a byte-order mark names. The flag is true if invalid bytes were replaced.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    (text, damaged)
}

/// As [`decode`], but text that is not UTF-8 is read in the older encoding that it seems to be in.
pub fn decode_any(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, damaged) = decode(bytes);
    // UTF-8 with a stray byte is still UTF-8, and the other encodings seldom look like it.
    let is_mostly_utf8 = || text.chars().filter(|c| !c.is_ascii()).count() > 2 * text.matches('\u{fffd}').count();
    if !damaged || is_mostly_utf8() {
        return (text, damaged);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, _, damaged) = detector.guess(None, Utf8Detection::Deny).decode(bytes);
    (text, damaged)
}

/// Reads a text file, and fails on invalid bytes rather than replacing them.
pub fn read_text(file: &Location) -> Result<String> {
    let mut bytes = Vec::new();
    file.open().and_then(|mut opened| opened.read_to_end(&mut bytes)).with_context(|| format!("cannot read {file}"))?;
    let (text, damaged) = decode(&bytes);
    if damaged {
        let line = 1 + count_newlines(text.split('\u{fffd}').next().unwrap_or_default());
        return Err(NotUtf8(format!("{file}, line {line}")).into());
    }
    // Plain UTF-8 needs no second copy, which matters for a snapshot of a gigabyte.
    if matches!(text, Cow::Borrowed(plain) if plain.len() == bytes.len()) {
        return Ok(String::from_utf8(bytes)?);
    }
    Ok(text.into_owned())
}

/// The error for a file that is not valid UTF-8. It holds the file's path and the line number.
#[derive(Debug)]
pub struct NotUtf8(String);

impl fmt::Display for NotUtf8 {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: not UTF-8. Save the file as UTF-8", self.0)
    }
}

impl std::error::Error for NotUtf8 {}
