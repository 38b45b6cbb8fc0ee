//! Bounds how deeply a page's elements nest, as browsers do. Parsing and converting take time by size times depth.

use std::{borrow::Cow, sync::LazyLock};

use foldhash::HashMap;
use regex::{Captures, Regex};

use crate::support::text::{is_among, pattern};

const MAX_DEPTH: usize = 128;
/// The elements that have no content, that end where the next one starts, or whose content is not markup.
const NEVER_NESTED: &str = "area base br col embed hr img input link meta source track wbr \
    html head body p li dt dd tr td th thead tbody tfoot option script style title textarea";
/// Sloppy pages leave these open by the hundred. So that they cost no headings or tables, each has a limit of its own.
const INLINE: &str = "a b i u em strong font span small big tt nobr";
const MAX_INLINE_DEPTH: usize = 12;

/// Drops each tag that is deeper than the limit. All the text stays.
pub fn flattened(html: &str) -> Cow<'_, str> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        let no_markup = r"<!--.*?(?:-->|\z)|<script\b.*?(?:</script|\z)|<style\b.*?(?:</style|\z)";
        pattern(&format!(r#"(?is){no_markup}|<(/?)([a-z][\w:-]*)(?:="[^">]*"|[^<>])*>"#))
    });
    let mut open = Vec::<String>::new();
    let mut dropped = HashMap::<String, usize>::default();
    TAG.replace_all(html, |tag: &Captures| {
        let Some(name) = tag.get(2).map(|name| name.as_str().to_ascii_lowercase()) else { return tag[0].to_owned() };
        let is_inline = is_among(&name, INLINE);
        let is_crowded = || is_inline && open.iter().filter(|own| **own == name).count() >= MAX_INLINE_DEPTH;
        let is_dropped = if is_among(&name, NEVER_NESTED) {
            is_among(&name, "tr td th") && dropped.get("table").is_some_and(|count| *count > 0)
        } else if tag[1].is_empty() && open.len() < MAX_DEPTH && !is_crowded() {
            open.push(name);
            false
        } else if tag[1].is_empty() {
            *dropped.entry(name).or_default() += 1;
            true
        } else if let Some(count) = dropped.get_mut(&name).filter(|count| **count > 0) {
            *count -= 1;
            true
        } else {
            // An end tag also ends whatever was left open within its element.
            if let Some(depth) = open.iter().rposition(|own| *own == name) {
                open.truncate(depth);
                dropped.clear();
            }
            false
        };
        let gap = if is_inline { "" } else { " " };
        if is_dropped { gap } else { &tag[0] }.to_owned()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn open_fonts_and_a_script_s_comparisons_cost_no_heading() {
        for before in ["<p><font>a</p>".repeat(200), format!("<script>{}</script>", "i<n; a>b;".repeat(200))] {
            assert!(flattened(&format!("{before}<h2>Head</h2>")).ends_with("<h2>Head</h2>"));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn only_what_is_too_deep_loses_its_tags(depth in 0..3 * MAX_DEPTH) {
            let nested = |depth| ["<DIV a=b>x<br>".repeat(depth), "</div>".repeat(depth)];
            let (kept, lost) = (depth.min(MAX_DEPTH), depth.saturating_sub(MAX_DEPTH));
            let [opening, closing] = nested(kept);
            let expected = format!("{opening}{}{}{closing}<b>y</b>", " x<br>".repeat(lost), " ".repeat(lost));
            prop_assert_eq!(flattened(&(nested(depth).concat() + "<b>y</b>")).into_owned(), expected);
        }
    }
}
