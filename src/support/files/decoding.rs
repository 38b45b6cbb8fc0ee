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
    let is_mostly_utf8 = || text.chars().filter(|c| !c.is_ascii()).count() >= 2 * text.matches('\u{fffd}').count();
    // ISO-2022-JP is valid ASCII, so only its escape gives it away.
    let is_jis = memchr::memmem::find(bytes, b"\x1b$B").is_some() && bytes.is_ascii();
    if !is_jis && (!damaged || is_mostly_utf8()) {
        return (text, damaged);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    detector.feed(bytes, true);
    let guess = detector.guess(None, Utf8Detection::Deny);
    // The detector weighs only letters, and so takes the pound sign of a price for Polish `Ł`.
    let has_price = || bytes.array_windows().any(|&[sign, digit]| sign == 0xa3 && digit.is_ascii_digit());
    let encoding = if guess.is_single_byte() && has_price() { encoding_rs::WINDOWS_1252 } else { guess };
    let (text, _, damaged) = encoding.decode(bytes);
    (text, damaged)
}

/// Judges what [`decode`] made of a file's start. A short binary file may have no NUL, but has control characters.
pub fn is_binary(sample: &str) -> bool {
    sample.contains('\0') || sample.starts_with("%PDF-") || sample.contains('\u{fffd}') && sample.contains(is_odd)
}

/// Whether `text` is what [`decode_any`] makes of a binary file that began like text.
pub fn is_noise(text: &str) -> bool {
    const MIN_ODD: usize = 16;
    !text.is_ascii() && text.chars().filter(|&c| is_odd(c)).count() > MIN_ODD.max(text.len() / 50)
}

/// A log has escapes for its colours, and a file from DOS ends with a substitute character.
fn is_odd(c: char) -> bool {
    c.is_control() && !c.is_ascii_whitespace() && !matches!(c, '\u{1b}' | '\u{1a}')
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
