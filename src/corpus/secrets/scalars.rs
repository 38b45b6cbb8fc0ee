//! Reads the value that starts at an offset in a file, without knowing the file's format.

use std::ops::Range;

use super::values::{is_random, looks_like_password};

/// The most bytes read of a quoted value. This and `MAX_JUDGED` bound the work on a file that is one long line.
const MAX_QUOTED: usize = 8192;
const MAX_JUDGED: usize = 256;
const WORD_ENDS: [char; 10] = [' ', '\t', '\n', '"', '\'', '`', ',', ';', '&', '\\'];

pub struct Scalar<'a> {
    /// The value, or enough of its start to tell whether it is a secret.
    pub text: &'a str,
    pub is_quoted: bool,
    start: usize,
    rest: Rest,
}

/// How far a value continues past its `text`.
enum Rest {
    Nothing,
    OfWord,
    /// The lines that are indented as far as the first.
    OfBlock,
}

impl<'a> Scalar<'a> {
    /// Reads the value at `start`. An unquoted value ends at the first space, unless it `fills_line`, as in YAML.
    pub fn at(file: &'a str, start: usize, fills_line: bool) -> Option<Self> {
        let rest = &file[start..];
        match ["\"\"\"", "'''", "\\\"", "\"", "'", "`"].into_iter().find(|quote| rest.starts_with(quote)) {
            Some(quote) => Self::quoted(file, start + quote.len(), quote),
            None => Self::unquoted(file, start, fills_line),
        }
    }

    fn quoted(file: &'a str, start: usize, quote: &str) -> Option<Self> {
        let line = line_at(file, start, MAX_QUOTED);
        let is_doubled = |at: usize| quote == "'" && (line[at + 1..].starts_with('\'') || line[..at].ends_with('\''));
        let (end, _) = line.match_indices(quote).find(|&(at, _)| !line[..at].ends_with('\\') && !is_doubled(at))?;
        Some(Self { text: &line[..end], is_quoted: true, start, rest: Rest::Nothing })
    }

    fn unquoted(file: &'a str, start: usize, fills_line: bool) -> Option<Self> {
        let line = line_at(file, start, MAX_JUDGED);
        let text = if fills_line {
            [" #", " ;", " \\"].iter().fold(line, |line, comment| line.split(comment).next().unwrap_or(line)).trim_end()
        } else {
            line.split(WORD_ENDS).next()?.trim_end_matches(['.', ')', '}', ']'])
        };
        // These characters start a comment, or a YAML tag, alias or anchor.
        let is_marked = line.starts_with(['#', '!', '*', '&']) && !is_random(text);
        let is_plainly_a_value = fills_line && looks_like_password(text);
        let is_syntax = line.starts_with(['[', '{', '<'])
            || is_marked && !(is_plainly_a_value && file[..start].ends_with('='))
            || text.contains('(') && !is_random(text) && (!is_plainly_a_value || text.ends_with(')'))
            || line[text.len()..].starts_with('}') && text.contains('{');
        let rest = if text.len() == MAX_JUDGED { Rest::OfWord } else { Rest::Nothing };
        (!is_syntax).then_some(Self { text, is_quoted: false, start, rest })
    }

    /// Reads the text of an XML element.
    pub fn element_text(file: &'a str, start: usize) -> Option<Self> {
        let rest = &file[start..file.floor_char_boundary(start + MAX_QUOTED)];
        let (text, after) = rest.split_once('<')?;
        let text = text.trim_end().trim_end_matches("]]>");
        (after.starts_with('/') && !text.contains('\n')).then_some(Self {
            text,
            is_quoted: true,
            start,
            rest: Rest::Nothing,
        })
    }

    /// Reads a YAML block scalar, which follows `|` or `>`.
    pub fn block(file: &'a str, start: usize) -> Self {
        Self { text: line_at(file, start, usize::MAX), is_quoted: true, start, rest: Rest::OfBlock }
    }

    /// Returns the byte range of the whole value in `file`.
    pub fn range(&self, file: &str) -> Range<usize> {
        let end = self.start + self.text.len();
        let after = &file[end..];
        let more = match self.rest {
            Rest::Nothing => 0,
            Rest::OfWord => after.find(WORD_ENDS).unwrap_or(after.len()),
            Rest::OfBlock => {
                let indentation = &file[file[..self.start].trim_end_matches(' ').len()..self.start];
                let lines = after.split('\n').skip(1).take_while(|line| line.starts_with(indentation));
                lines.map(|line| line.len() + 1).sum()
            }
        };
        self.start..end + more
    }
}

fn line_at(file: &str, start: usize, limit: usize) -> &str {
    let rest = &file[start..];
    rest[..rest.floor_char_boundary(limit)].split('\n').next().unwrap_or_default()
}
