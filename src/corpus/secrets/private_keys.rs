//! Finds private keys in key files, in string literals of code or JSON, and in logs.

use std::{ops::Range, sync::LazyLock};

use base64::{Engine, prelude::BASE64_STANDARD};
use regex::bytes::Regex;

use super::pattern::pattern;

/// The maximum bytes between a key's opening line and its body, which allows for an encrypted key's headers.
const MAX_HEADERS: usize = 300;
/// The maximum bytes between two lines of a key's body, which allows for quotes, indentation or a log timestamp.
const MAX_BETWEEN_LINES: usize = 120;

static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"-{4,5}\ ?BEGIN\ [A-Z0-9\ ]*PRIVATE\ KEY(?:\ BLOCK)?\ ?-{4,5} | Private-Lines:\ \d+ | LS0tLS1CRUdJTi[[:alnum:]+/]{34,}(?:\s+[[:alnum:]+/]{40,})*=*",
    )
});
static CLOSING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"-{4,5}\ ?END\ [A-Z0-9\ ]*PRIVATE\ KEY(?:\ BLOCK)?\ ?-{4,5} | Private-MAC:\ \w+"));
/// Matches one base64 line of a key's body. JSON may escape its slashes.
static BODY_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:[[:alnum:]+/]|\\/){32,}=*"));

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut keys = Vec::new();
    let mut searched = 0;
    while let Some(opening) = OPENING.find_at(text.as_bytes(), searched) {
        let end = if opening.as_bytes().starts_with(b"LS0t") {
            is_encoded_key(opening.as_bytes()).then_some(opening.end())
        } else {
            end_of_key(text.as_bytes(), opening.end())
        };
        keys.extend(end.map(|end| opening.start()..end));
        searched = end.unwrap_or(opening.end());
    }
    keys
}

/// Whether a file that begins with `start` holds only a private key. A key's file name often does not reveal that.
pub fn is_key_file(start: &str) -> bool {
    let first_line = start.trim_start().lines().next().unwrap_or_default();
    let is_of_key = |line: &str| line.starts_with("-----") || line.contains(':') || !line.trim().contains(' ');
    first_line.starts_with("PuTTY-User-Key-File")
        || first_line.starts_with("-----BEGIN") && first_line.contains("PRIVATE KEY") && start.lines().all(is_of_key)
}

/// Whether `base64` encodes a private key file. Kubernetes stores both keys and certificates this way.
fn is_encoded_key(base64: &[u8]) -> bool {
    BASE64_STANDARD.decode(&base64[..48]).is_ok_and(|start| memchr::memmem::find(&start, b"PRIVATE KEY").is_some())
}

/// Returns the offset where the key ends, or `None` if it has no body, as in code that only tests for the header.
fn end_of_key(text: &[u8], opening_end: usize) -> Option<usize> {
    let mut end = None;
    loop {
        let (from, reach) = end.map_or((opening_end, MAX_HEADERS), |end| (end, MAX_BETWEEN_LINES));
        let near = &text[..text.len().min(from + reach + 64)];
        let line = BODY_LINE.find_at(near, from).filter(|line| line.start() <= from + reach);
        match (line, CLOSING.find_at(near, from)) {
            (Some(line), closing) if closing.is_none_or(|closing| line.start() < closing.start()) => {
                let whole = BODY_LINE.find_at(text, line.start())?;
                if end.is_none() && !is_key_material(whole.as_bytes()) {
                    return None;
                }
                end = Some(whole.end());
            }
            (_, closing) => return end.map(|end| closing.map_or(end, |closing| closing.end())),
        }
    }
}

/// Whether `line` looks like base64 key data, rather than a long identifier or one repeated letter.
fn is_key_material(line: &[u8]) -> bool {
    [u8::is_ascii_uppercase, u8::is_ascii_lowercase].iter().all(|class| line.iter().any(class))
        && (line.iter().any(u8::is_ascii_digit) || line.len() >= 60)
}
