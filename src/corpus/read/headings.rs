//! The headings of reStructuredText, AsciiDoc, Org and LaTeX, which are otherwise read as plain text.

use std::path::Path;

use crate::{
    document::{Outline, Section},
    support::text::{is_among, shorten},
};

// What begins and ends the blocks in which nothing is a heading.
const ORG_BLOCKS: [[&str; 2]; 2] = [["#+begin_src", "#+end_src"], ["#+begin_example", "#+end_example"]];
const LATEX_BLOCKS: [[&str; 2]; 3] = [
    [r"\begin{verbatim", r"\end{verbatim"],
    [r"\begin{lstlisting", r"\end{lstlisting"],
    [r"\begin{minted", r"\end{minted"],
];

/// Returns the heading at the start of some lines, and the number of lines that it spans.
type HeadingFinder = for<'a> fn(&[&'a str]) -> Option<(&'a str, usize)>;

/// Returns the outline of such a file, or `None` for any other kind of file.
pub fn outline(path: &Path, text: &str) -> Option<Outline> {
    // Each format keeps other lines from being headings, either by the gap before a heading or by literal blocks.
    let (heading_in, needs_gap, literal_blocks): (HeadingFinder, _, &[_]) =
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "rst" => (underlined, true, &[]),
            "adoc" | "asciidoc" => (marked, true, &[]),
            "org" => (starred, false, &ORG_BLOCKS),
            "tex" | "ltx" => (sectioning, false, &LATEX_BLOCKS),
            _ => return None,
        };
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut sections = Vec::new();
    let mut start = 0;
    let mut awaited_end = None;
    for (number, line) in lines.iter().enumerate() {
        let follows_gap = number == 0 || lines[number - 1].trim().is_empty() || lines[number - 1].starts_with('[');
        let has = |mark: &str| line.trim_start().get(..mark.len()).is_some_and(|own| own.eq_ignore_ascii_case(mark));
        awaited_end = match awaited_end {
            Some(end) => (!has(end)).then_some(end),
            None => literal_blocks.iter().find(|[begin, _]| has(begin)).map(|[_, end]| *end),
        };
        if (follows_gap || !needs_gap)
            && awaited_end.is_none()
            && let Some((heading, line_count)) = heading_in(&lines[number..])
        {
            let heading_len = lines[number..][..line_count].iter().map(|line| line.len()).sum();
            sections.push(Section { start, heading_len, heading: shorten(heading.trim(), 200), ..Section::default() });
        }
        start += line.len();
    }
    Some(Outline { sections, ..Outline::default() })
}

fn underlined<'a>(lines: &[&'a str]) -> Option<(&'a str, usize)> {
    let is_rule = |line: &str| {
        let marks = line.trim_end().as_bytes();
        marks.len() >= 3 && marks[0].is_ascii_punctuation() && marks.iter().all(|&mark| mark == marks[0])
    };
    match *lines {
        [over, heading, under, ..] if is_rule(over) && over == under && !heading.trim().is_empty() => {
            Some((heading, 3))
        }
        [heading, under, ..] if is_rule(under) && !is_rule(heading) && !heading.starts_with(char::is_whitespace) => {
            Some((heading, 2))
        }
        _ => None,
    }
}

fn marked<'a>(lines: &[&'a str]) -> Option<(&'a str, usize)> {
    Some((lines[0].strip_prefix('=')?.trim_start_matches('=').strip_prefix(' ')?, 1))
}

/// An Org headline without its tags, or the file's title.
fn starred<'a>(lines: &[&'a str]) -> Option<(&'a str, usize)> {
    let line = lines[0].trim_end();
    let title = line.split_once(':').filter(|(key, _)| key.eq_ignore_ascii_case("#+title")).map(|(_, title)| title);
    let heading = title.or_else(|| line.strip_prefix('*')?.trim_start_matches('*').strip_prefix(' '))?;
    let is_tags = |word: &str| word.len() > 2 && word.starts_with(':') && word.ends_with(':');
    Some((heading.rsplit_once([' ', '\t']).filter(|(_, last)| is_tags(last)).map_or(heading, |(words, _)| words), 1))
}

/// The argument of a LaTeX command such as `\section*[Short]{Title}`, as far as it is on that line.
fn sectioning<'a>(lines: &[&'a str]) -> Option<(&'a str, usize)> {
    let (command, rest) = lines[0].trim_start().strip_prefix('\\')?.split_once('{')?;
    let name = command.split(['*', '[', ' ']).next()?;
    let mut depth = 1;
    let is_end = |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    };
    let heading = rest.split(is_end).next()?;
    is_among(name, "title part chapter section subsection subsubsection").then_some((heading, 1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn every_heading_is_found_and_nothing_else(parts in prop::collection::vec(("[A-Cé][a-c ]{0,4}x", any::<bool>(), "(text\n|----\n|  a\n  ---\n)?"), 0..5)) {
            let rst = parts.iter().map(|(heading, is_top, body)| format!("{}{heading}\n=====\n\n{body}\n", if *is_top { "=====\n" } else { "" }));
            let adoc = parts.iter().map(|(heading, is_top, body)| format!("{} {heading}\n\n{body}\n", if *is_top { "=" } else { "===" }));
            let org = parts.iter().map(|(heading, is_top, body)| format!("{} {heading} :tag:\n#+BEGIN_SRC\n* no\n#+END_SRC\n*bold*\n{body}", if *is_top { "*" } else { "***" }));
            let tex = parts.iter().map(|(heading, is_top, body)| format!("\\{}{{{heading}}}\\label{{a}}\n% \\section{{no}}\n{body}", if *is_top { "chapter*" } else { "section[a]" }));
            for (name, text) in [("a.rst", rst.collect::<String>()), ("a.adoc", adoc.collect()), ("a.org", org.collect()), ("a.tex", tex.collect())] {
                let found: Vec<_> = outline(name.as_ref(), &text).unwrap().sections.into_iter().map(|section| section.heading).collect();
                prop_assert_eq!(found, parts.iter().map(|(heading, ..)| heading.clone()).collect::<Vec<_>>());
            }
        }
    }
}
