//! What counts as a word, and where a statement ends.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::{
    code::{Language, Symbols},
    support::text::{composed, is_among},
};

/// What lies between two words.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    None,
    /// A line of prose starts with a capital, though no sentence has ended; or a line of code starts within brackets.
    Line,
    Statement,
}

pub struct Word<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    pub edge_before: Edge,
}

/// Case, emphasis, bullets and the way in which lines are wrapped do not count.
pub fn of_prose(text: &str, add: &mut dyn FnMut(Word)) {
    let (mut line_end, mut last_end) = (0, 0);
    let (mut is_fenced, mut follows_whole_line) = (false, false);
    let mut is_front_matter = false;
    for line in text.split_inclusive('\n') {
        if matches!(line.trim_end(), "---" | "+++") {
            is_front_matter = line_end == 0;
        }
        let content_start = line_end + item_number_len(line);
        line_end += line.len();
        let opening = line.trim_start_matches([' ', '\t', '>']).trim_end();
        let is_fence = opening.starts_with("```") || opening.starts_with("~~~");
        is_fenced ^= is_fence;
        let is_whole_line = is_front_matter
            || is_fenced
            || is_fence
            || opening.starts_with(['#', '|'])
            || !opening.contains(char::is_alphanumeric);
        let is_item = item_number_len(line) > 0 || ["- ", "* ", "+ "].iter().any(|bullet| opening.starts_with(bullet));
        let mut starts_block = is_whole_line || follows_whole_line || is_item;
        follows_whole_line = is_whole_line;
        for (offset, word) in in_line(&text[content_start..line_end], false) {
            let start = content_start + offset;
            let gap = &text[last_end..start];
            let ends_sentence = gap.contains(['。', '！', '？'])
                || gap.find(['.', '!', '?']).is_some_and(|at| gap[at..].contains(char::is_whitespace));
            let edge_before = match std::mem::take(&mut starts_block) || ends_sentence {
                true => Edge::Statement,
                false if gap.contains('\n') && word.starts_with(char::is_uppercase) => Edge::Line,
                false => Edge::None,
            };
            for mark in
                [" < ", " <= ", " > ", " >= "].into_iter().filter(|mark| gap.contains(mark) && !gap.contains('\n'))
            {
                add(Word { text: mark, span: start..start, edge_before });
            }
            last_end = start + word.len();
            add(Word { text: &composed(word).to_lowercase(), span: start..last_end, edge_before });
        }
    }
}

/// Each name and each mark is a word. Comments do not count, nor what a formatter changes: layout, commas, semicolons
/// and the kind of quotes. In Python and YAML, a change of indentation is a word.
pub fn of_code(id: &str, text: &str, symbols: Option<&Symbols>, add: &mut dyn FnMut(Word)) {
    let comments = symbols.map_or_else(|| comments_of_unparsed(id, text), |symbols| symbols.comments.clone());
    let mut comments = comments.iter().peekable();
    let is_yaml = is_among(ending_of(id), "yaml yml");
    let is_indented = is_yaml || symbols.is_some_and(|symbols| symbols.language == Language::Python);
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || is_combining_mark(c);
    let is_in_string = |at: usize| symbols.is_some_and(|symbols| symbols.is_string_at(at as u32));
    let mut indents = vec![0];
    let mut brackets = Vec::new();
    let mut last = 0..0;
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        if let Some(comment) = comments.next_if(|comment| comment.start as usize <= start) {
            start = text.ceil_char_boundary(comment.end as usize).max(start);
            continue;
        }
        let rest = &text[start..];
        let length =
            if is_in_name(first) { rest.len() - rest.trim_start_matches(is_in_name).len() } else { first.len_utf8() };
        let span = start..start + length;
        start = span.end;
        if first.is_whitespace() || matches!(first, ',' | ';') && !is_in_string(span.start) {
            continue;
        }
        let newline = text[last.end..span.start].rfind('\n').map(|at| last.end + at + 1);
        let is_continued = text[last.clone()].ends_with(['=', '+', '&', '|', '\\', '.'])
            || rest.starts_with(['.', '+', '&', '|', '?']);
        let edge_before = match newline.filter(|_| !is_continued) {
            Some(_) if brackets.last().is_some_and(|&innermost| innermost != '{') => Edge::Line,
            Some(_) => Edge::Statement,
            None => Edge::None,
        };
        let is_string = is_in_string(span.start) && is_in_string(last.start);
        if let Some(line_start) = newline.filter(|_| is_indented && brackets.is_empty() && !is_string && !is_continued)
        {
            // A list is within its key, whether or not it is indented.
            let indent = span.start - line_start + usize::from(is_yaml && rest.starts_with("- "));
            let mut mark = |text| add(Word { text, span: last.end..last.end, edge_before });
            while indents.pop_if(|outer| *outer > indent).is_some() {
                mark("\u{2190}");
            }
            if indents.last() < Some(&indent) {
                indents.push(indent);
                mark("\u{2192}");
            }
        }
        match first {
            _ if is_in_string(span.start) => {}
            '(' | '[' | '{' => brackets.push(first),
            ')' | ']' | '}' => drop(brackets.pop()),
            _ => {}
        }
        add(Word { text: if first == '\'' { "\"" } else { &text[span.clone()] }, span: span.clone(), edge_before });
        last = span;
    }
}

/// A file's extension, or its name if that says more.
fn ending_of(id: &str) -> &str {
    let name = id.rsplit('/').next().unwrap_or_default();
    if name.starts_with("Dockerfile.") { "Dockerfile" } else { name.rsplit('.').next().unwrap_or_default() }
}

/// The comments of a file that was not parsed, as far as its name tells how they are marked.
fn comments_of_unparsed(id: &str, text: &str) -> Vec<Range<u32>> {
    let (open, close) = match ending_of(id) {
        // Here a value may start with `#`.
        ending if is_among(ending, "ini cfg properties") => return comment_lines(text),
        ending if is_among(ending, "yaml yml toml conf env tf r pl py rb sh mk") => ("#", "\n"),
        ending if is_among(ending, "Dockerfile Containerfile Makefile Justfile justfile Caddyfile") => ("#", "\n"),
        ending if is_among(ending, "sql hs") => ("--", "\n"),
        ending if is_among(ending, "jsonc json5 proto scss less gradle groovy zig js ts") => ("//", "\n"),
        ending if is_among(ending, "xml xsd svg csproj props plist html") => ("<!--", "-->"),
        "css" => ("/*", "*/"),
        _ => return Vec::new(),
    };
    let mut comments = Vec::new();
    // The quote that is open. One that is never closed, such as an apostrophe, ends with its line.
    let mut quote = None;
    let mut done = 0;
    for (start, c) in text.char_indices() {
        let is_apart = || close != "\n" || start == 0 || text[..start].ends_with(char::is_whitespace);
        match c {
            _ if start < done => {}
            '\\' if quote == Some('"') && text[start + 1..].starts_with(['"', '\\']) => done = start + 2,
            _ if c == '\n' || quote == Some(c) => quote = None,
            '"' | '\'' if quote.is_none() && !text[..start].ends_with(char::is_alphanumeric) => quote = Some(c),
            _ if quote.is_none() && text[start..].starts_with(open) && is_apart() => {
                done = text[start..].find(close).map_or(text.len(), |length| start + length + close.trim().len());
                comments.push(start as u32..done as u32);
            }
            _ => {}
        }
    }
    comments
}

fn comment_lines(text: &str) -> Vec<Range<u32>> {
    let mut end = 0;
    let comment = |line: &str| {
        end += line.len() as u32;
        line.trim_start().starts_with(['#', ';']).then(|| end - line.trim_start().len() as u32..end)
    };
    text.split_inclusive('\n').filter_map(comment).collect()
}

/// Returns the length of a list number such as `2.`. Anchors skip it, as it changes when an item is added above.
pub fn item_number_len(line: &str) -> usize {
    let number = line.trim_start();
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    if (1..=2).contains(&(number.len() - rest.len())) && (rest.starts_with(". ") || rest.starts_with(") ")) {
        line.len() - rest.len()
    } else {
        0
    }
}

/// Returns the words of a line, each with its byte offset. Only earlier releases split code in this way.
pub fn in_line(line: &str, is_code: bool) -> impl Iterator<Item = (usize, &str)> {
    let mut done = 0;
    line.char_indices().filter_map(move |(start, first)| {
        if start < done {
            return None;
        }
        let rest = &line[start..];
        let is_leading = || !line[..start].ends_with(char::is_alphanumeric);
        let is_minus = || first == '-' && rest[1..].starts_with(|c: char| c.is_ascii_digit()) && is_leading();
        let length = match first {
            _ if is_unspaced(first) && first.is_alphanumeric() => {
                rest.char_indices().skip(1).find(|(_, c)| !is_combining_mark(*c)).map_or(rest.len(), |(at, _)| at)
            }
            _ if first.is_alphanumeric() => word_len(rest, is_code),
            // A leading underscore counts, because `_send` and `send` are different names.
            '_' if is_code => is_leading().into(),
            _ if is_code => "+-*/%<>=!&|^~?]}".contains(first).into(),
            _ => is_minus().into(),
        };
        done = start + length;
        (length > 0).then(|| (start, &rest[..length]))
    })
}

/// Whether `c` is of a script without spaces (Thai, Lao, CJK), where a line may break between any two letters.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3000}'..='\u{9fff}')
}

/// Returns the first word's length. A number stays whole, so `20` does not match `20.5` or, in prose, `20,000`.
fn word_len(text: &str, is_code: bool) -> usize {
    let is_letter = |c: char| c.is_alphanumeric() && !is_unspaced(c) || is_combining_mark(c);
    let mut rest = text.trim_start_matches(is_letter);
    while text[..text.len() - rest.len()].ends_with(|c: char| c.is_ascii_digit()) {
        let next = rest.strip_prefix(|c| c == '.' || c == ',' && !is_code);
        let Some(number) = next.filter(|after| after.starts_with(|c: char| c.is_ascii_digit())) else { break };
        rest = number.trim_start_matches(is_letter);
    }
    text.len() - rest.len()
}
