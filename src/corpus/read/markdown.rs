//! Markdown files.

use std::path::Path;

use super::{front_matter::FrontMatter, parsed::Parsed};
use crate::{
    document::markdown,
    support::{
        json::{self, scalar_text},
        warnings::Warnings,
    },
};

pub fn read(path: &Path, text: String, warnings: &mut Warnings) -> Parsed {
    let mut parsed = Parsed::default();
    let mut body_start = 0;
    let mut links = Vec::new();
    if let Some(front_matter) = FrontMatter::of(&text) {
        match front_matter.keys() {
            Ok(Some(keys)) => {
                parsed.metadata = keys;
                links = front_matter.links();
                body_start = front_matter.end;
            }
            Ok(None) => {}
            Err(reason) => {
                warnings.push(format!("{}: the front matter is left out: {reason}", path.display()));
                parsed.has_broken_front_matter = true;
                body_start = front_matter.end;
            }
        }
    }
    if body_start == 0 && FrontMatter::seems_meant(&text) {
        let form =
            "it must start on the first line, and be `key: value` lines between --- or `key = value` lines between +++";
        warnings.push(format!("{}: the front matter is read as text: {form}", path.display()));
        parsed.has_broken_front_matter = true;
    }
    let title = json::remove_ignoring_case(&mut parsed.metadata, "title");
    let title = title.as_ref().and_then(scalar_text).map(|title| title.trim().to_owned());
    let mut outline = markdown::outline(&text, body_start);
    outline.links.splice(..0, links);
    Parsed { outline, title, text, ..parsed }
}
