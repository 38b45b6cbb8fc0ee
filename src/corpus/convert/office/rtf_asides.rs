//! The comments, headers and footers of RTF files.

use std::sync::LazyLock;

use anydoc::Format;
use regex::bytes::{Captures, Regex};

use super::{asides::Asides, comments::comment, markdown, model};
use crate::{corpus::convert::outcome::Refusal, support::text::pattern};

pub fn of_rtf(bytes: &[u8]) -> Result<Asides, Refusal> {
    let margins = [rtf_groups(bytes, "header")?, rtf_groups(bytes, "footer")?].concat();
    let comments = rtf_groups(bytes, "annotation")?.into_iter().map(|text| (None, comment(None, &text)));
    Ok(Asides { margins: margins.into_iter().collect(), comments: comments.collect(), ..Asides::default() })
}

/// The texts of the groups of one `kind`. anydoc passes over those, so it is given them as the only footnotes.
fn rtf_groups(bytes: &[u8], kind: &str) -> Result<Vec<String>, Refusal> {
    static OPENING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\{\s*(?:\\\*\s*)?\\(header|footer|annotation|footnote)[lrf]?(?-u:\b)"));
    let is_wanted = |found: &Captures| &found[1] == kind.as_bytes();
    if !OPENING.captures_iter(bytes).any(|found| is_wanted(&found)) {
        return Ok(Vec::new());
    }
    let swapped =
        OPENING.replace_all(bytes, |found: &Captures| if is_wanted(found) { r"{\footnote" } else { r"{\header" });
    let (document, _) = model::parse(&swapped, Format::Rtf)?;
    document.notes.iter().map(|note| markdown::text_of(&note.blocks)).collect()
}
