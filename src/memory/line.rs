//! The format of a journal line. It is promised to stay readable: add keys, and change none.
//!
//! Booboo reads `node` and `link`, and ignores other keys and any line without a `node`.

use std::{borrow::Cow, ops::Range};

use jiff::Timestamp;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{DeserializeOwned, Error},
};
use serde_json::value::RawValue;

use super::anchors::Anchor;
use crate::{graph::Node, support::json};

/// The prefixes with which a line can start, used to find the next line after a damaged one.
const OPENINGS: [&[u8]; 4] = [br#"{"node":"#, br#"{"forget":"#, br#"{"supersedes":"#, br#"{"amend":"#];
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// How many possible line starts are tried in a damaged line.
const MAX_ATTEMPTS: usize = 16;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Line<'a> {
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub node: Option<&'a RawValue>,
    /// The link from the node's parent.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub link: Option<&'a RawValue>,
    /// The links made by the wikilinks in the node's text.
    #[serde(borrow, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<&'a RawValue>,
    /// The id of a memory that is out of date.
    #[serde(deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<Cow<'a, str>>,
    /// The id of the successor to `supersedes`, where that is not this line's node.
    #[serde(deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    pub by: Option<Cow<'a, str>>,
    /// The id of an entry that is retracted.
    #[serde(deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    pub forget: Option<Cow<'a, str>>,
    /// The id of the entry that `pin` and `about` are for, where that is not this line's node.
    #[serde(deserialize_with = "if_fitting", skip_serializing_if = "Option::is_none")]
    pub amend: Option<String>,
    #[serde(deserialize_with = "if_fitting", skip_serializing_if = "Option::is_none")]
    pub pin: Option<bool>,
    #[serde(deserialize_with = "if_fitting", skip_serializing_if = "Option::is_none")]
    pub about: Option<Vec<Anchor>>,
    #[serde(deserialize_with = "text", skip_serializing_if = "Option::is_none")]
    pub at: Option<Cow<'a, str>>,
    /// In the clone's journal: the line is meant for the team, and so should be in a shared file too.
    #[serde(deserialize_with = "is_true", skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
}

/// Deserializes a string, and tolerates an unpaired surrogate in it.
fn text<'de, 'a, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Cow<'a, str>>, D::Error> {
    json::parse(<&RawValue>::deserialize(deserializer)?.get()).map_err(D::Error::custom)
}

/// Reads a value of the wrong type as `None`: another program may use the same key, and its line must still load.
fn if_fitting<'de, T: DeserializeOwned, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    Ok(json::parse(<&RawValue>::deserialize(deserializer)?.get()).ok())
}

fn is_true<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(if_fitting(deserializer)? == Some(true))
}

/// Formats a time in Unix milliseconds as a line's `at`.
pub fn written_at(moment: i64) -> Option<Cow<'static, str>> {
    Timestamp::from_millisecond(moment).ok().map(|time| format!("{time:.3}").into())
}

impl<'a> Line<'a> {
    pub fn parsed_node(&self) -> Option<Node<'a>> {
        Node::parse(self.node?.get())
    }

    /// The id of the entry that this line adds or amends. The line is erased with that entry.
    pub fn subject(&self) -> Option<String> {
        self.parsed_node().and_then(|node| node.id()).map(String::from).or_else(|| self.amend.clone())
    }

    /// Returns the supersession to keep when this line is erased, so that the superseded entry does not return.
    pub fn remains(&self) -> Option<Line<'a>> {
        let node = self.parsed_node()?;
        let (supersedes, shared) = (Some(self.supersedes.clone()?), self.shared);
        Some(Line { supersedes, by: node.id(), at: node.date(), shared, ..Line::default() })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a line has only string keys")
    }
}

/// A byte range within one line of the file, and its parsed content (`None` if it is unreadable).
pub struct Piece<'a> {
    pub span: Range<usize>,
    pub line: Option<Line<'a>>,
}

/// Splits a line of the file into JSON objects and unreadable text. There is usually one piece, but `cat` joins files
/// that lack a final newline, and Booboo appends straight after a torn line.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut pieces, stop) = whole_lines(text, 0);
    if stop < text.len() {
        let starts = memchr::memchr_iter(b'{', text.as_bytes()).filter(|&at| at > stop);
        let openings = starts.filter(|&at| OPENINGS.iter().any(|opening| text.as_bytes()[at..].starts_with(opening)));
        let readable_end = openings.take(MAX_ATTEMPTS).find_map(|at| {
            let (lines, stop) = whole_lines(text, at);
            (stop == text.len()).then_some((at, lines))
        });
        let (end, lines_after) = readable_end.unwrap_or((text.len(), Vec::new()));
        pieces.push(Piece { span: stop..stop + text[stop..end].trim_end().len(), line: None });
        pieces.extend(lines_after);
    }
    pieces
}

/// Parses consecutive JSON objects from `start`. Returns them, and the offset at which parsing stopped.
fn whole_lines(text: &str, mut start: usize) -> (Vec<Piece<'_>>, usize) {
    let mut pieces = Vec::new();
    loop {
        let rest = text.as_bytes()[start..].trim_ascii_start();
        start = text.len() - rest.strip_prefix(BYTE_ORDER_MARK).unwrap_or(rest).trim_ascii_start().len();
        let mut lines = serde_json::Deserializer::from_str(&text[start..]).into_iter();
        let Some(Ok(line)) = text[start..].starts_with('{').then(|| lines.next()).flatten() else {
            return (pieces, start);
        };
        pieces.push(Piece { span: start..start + lines.byte_offset(), line: Some(line) });
        start += lines.byte_offset();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn whole_entries_are_found_around_a_torn_one(
            texts in prop::collection::vec("[a{}\" é]{0,6}", 1..5),
            torn in prop::option::of((0..4usize, 1..20usize)),
            separator in "( |\u{feff}|\r)?",
        ) {
            let mut parts: Vec<_> = texts.iter().map(|text| json!({"node": {"id": "entry", "data": {"text": text}}}).to_string()).collect();
            let mut whole = parts.clone();
            if let Some((place, length)) = torn.filter(|(place, _)| *place < parts.len()) {
                parts[place].truncate(length);
                whole.remove(place);
            }
            let text = parts.join(&separator) + "\n";
            let found: Vec<_> = pieces(&text).into_iter().filter(|piece| piece.line.is_some()).map(|piece| &text[piece.span]).collect();
            prop_assert_eq!(found, whole);
        }
    }
}
