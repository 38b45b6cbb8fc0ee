//! The headings of reStructuredText and AsciiDoc, which are otherwise read as plain text.

use std::path::Path;

use crate::{
    document::{Outline, Section},
    support::text::shorten,
};

/// Returns the outline of a reStructuredText or AsciiDoc file, or `None` for any other kind of file.
pub fn outline(path: &Path, text: &str) -> Option<Outline> {
    let heading_in = match path.extension()?.to_str()? {
        "rst" => underlined,
        "adoc" | "asciidoc" => marked,
        _ => return None,
    };
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut sections = Vec::new();
    let mut start = 0;
    for (number, line) in lines.iter().enumerate() {
        let follows_gap = number == 0 || lines[number - 1].trim().is_empty() || lines[number - 1].starts_with('[');
        if follows_gap && let Some((heading, line_count)) = heading_in(&lines[number..]) {
            let heading_len = lines[number..][..line_count].iter().map(|line| line.len()).sum();
            sections.push(Section { start, heading_len, heading: shorten(heading.trim(), 200), ..Section::default() });
        }
        start += line.len();
    }
    Some(Outline { sections, ..Outline::default() })
}

/// Returns the reStructuredText heading at the start of `lines`, and the number of lines that it spans.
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
            for (name, text) in [("a.rst", rst.collect::<String>()), ("a.adoc", adoc.collect())] {
                let found: Vec<_> = outline(name.as_ref(), &text).unwrap().sections.into_iter().map(|section| section.heading).collect();
                prop_assert_eq!(found, parts.iter().map(|(heading, ..)| heading.clone()).collect::<Vec<_>>());
            }
        }
    }
}
