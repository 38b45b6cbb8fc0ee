//! Bytes as text.

use std::{borrow::Cow, fmt, io::Read};

use anyhow::{Context, Result};

use super::location::Location;
use crate::support::text::count_newlines;

/// UTF-8, or whatever a byte-order mark says. The flag tells that some bytes had to be replaced.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    (text, damaged)
}

/// Reads a file in which no character may be guessed.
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

/// With the file and line.
#[derive(Debug)]
pub struct NotUtf8(String);

impl fmt::Display for NotUtf8 {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: not UTF-8. Save the file as UTF-8", self.0)
    }
}

impl std::error::Error for NotUtf8 {}
