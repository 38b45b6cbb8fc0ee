//! The name and content of a shared file. Later versions must stay able to read this format.

use jiff::Timestamp;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    memory::line::{Line, pieces},
    support::json,
};

pub const EXTENSION: &str = ".json";
const MAX_NAME_WORDS: usize = 6;
const MAX_NAME_WORD_BYTES: usize = 12;
/// git compares files in chunks of at most this many bytes.
const GIT_CHUNK: usize = 64;

/// The name and the text of a new file for `line`.
pub fn new_file(line: &Line) -> serde_json::Result<(String, String)> {
    let suffix = &uuid::Uuid::new_v4().simple().to_string()[20..];
    let mut keys: serde_json::Map<String, Value> = json::parse(&line.to_json())?;
    keys.shift_remove("shared");
    if line.subject().is_some() {
        let length = serde_json::to_string_pretty(&keys)?.len();
        keys.insert("padding".into(), padding(suffix, length).into());
    }
    Ok((format!("{}-{suffix}{EXTENSION}", readable_name(line)), serde_json::to_string_pretty(&keys)? + "\n"))
}

/// Returns more than `length` bytes that no other file has, for a file that compaction may delete. git treats a deleted
/// and an added file as a rename if half of their bytes match, as with any two short memories. Two clones that had both
/// compacted one file would then fail to merge.
fn padding(unique: &str, length: usize) -> String {
    // git's hash of a chunk has only 17 bits, so one chunk that is repeated would now and then match another file's.
    let chunk = |number| format!("{:.<GIT_CHUNK$x}", xxh3_64_with_seed(unique.as_bytes(), number as u64));
    (0..length / GIT_CHUNK + 2).map(chunk).collect()
}

/// Returns the line's date and first words, in characters that every file system accepts in a name.
fn readable_name(line: &Line) -> String {
    let node = line.parsed_node();
    let written = node.as_ref().and_then(|node| node.date()?.parse::<Timestamp>().ok());
    let subject = match &node {
        Some(node) => node.label().nfd().filter(|c| c.is_ascii() && *c != '\'').collect::<String>().to_lowercase(),
        None if line.forget.is_some() => "forget".into(),
        None if line.amend.is_some() => "amend".into(),
        None => "supersede".into(),
    };
    let words = subject.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<_> = words.take(MAX_NAME_WORDS).map(|word| &word[..word.len().min(MAX_NAME_WORD_BYTES)]).collect();
    let date = written.unwrap_or_else(Timestamp::now).strftime("%F").to_string();
    format!("{date}-{}", if words.is_empty() { "memory".into() } else { words.join("-") })
}

/// The error says what is wrong with the file, and what to do about it.
pub fn parse(text: &str) -> Result<Line<'_>, &'static str> {
    let mut pieces = pieces(text).into_iter();
    match (pieces.next().and_then(|piece| piece.line), pieces.next()) {
        (Some(line), None) => Ok(line),
        _ if text.lines().any(|line| line.starts_with("<<<<<<<")) => Err("it holds a merge conflict. Keep one side"),
        _ => Err("it is not one whole JSON entry. Restore it or delete it"),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn no_chunk_of_the_padding_comes_twice() {
        let both = padding("a", 900) + &padding("b", 900);
        let chunks: std::collections::BTreeSet<_> = both.as_bytes().chunks(GIT_CHUNK).collect();
        assert!(chunks.len() * GIT_CHUNK == both.len() && both.len() > 1800);
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn any_memory_gets_a_portable_name_and_reads_back(text in "(\\PC|[ /\\\\:.\n\"]){0,200}") {
            let node = json!({"id": "m", "label": text, "data": {"at": "2026-03-09T23:59:00Z", "text": text}});
            let written = json!({"node": node, "shared": true}).to_string();
            let (name, content) = new_file(&parse(&written).unwrap()).unwrap();
            prop_assert!(name.starts_with("2026-03-09-") && name.len() < 120);
            prop_assert!(name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-.".contains(&byte)));
            prop_assert_eq!(json::parse::<Value>(&parse(&content).unwrap().to_json()).unwrap(), json!({"node": node}));
        }
    }
}
