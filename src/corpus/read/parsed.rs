//! The common output of the readers for all kinds of file.

use std::path::Path;

use serde_json::{Map, Value};

use crate::document::{Document, Outline};

/// The preferred passage length for files. It is shorter than for records, as a file usually covers many topics.
const PREFERRED_CHARS: usize = 900;

#[derive(Default)]
pub struct Parsed {
    pub text: String,
    pub outline: Outline,
    /// If `None`, the title is the first heading, or else the file name.
    pub title: Option<String>,
    pub metadata: Map<String, Value>,
    pub has_broken_front_matter: bool,
    pub is_converted: bool,
    pub is_masked: bool,
    /// Whether the file is source code whose parse timed out.
    pub is_unparsed: bool,
}

impl Parsed {
    pub fn into_document(self, id: &str, path_start: usize, path: &Path) -> Document {
        let Self { text, outline, title, metadata, has_broken_front_matter, is_converted, is_masked, .. } = self;
        let headings =
            outline.sections.iter().filter(|section| section.heading_len > 0).map(|section| section.heading.clone());
        let title = title.into_iter().chain(headings).find(|title| !title.is_empty());
        let document = Document {
            id: id.to_owned(),
            title: title.unwrap_or_else(|| path.file_name().unwrap_or_default().to_string_lossy().into_owned()),
            text,
            metadata,
            file: Some(path.to_owned()),
            has_broken_front_matter,
            is_converted,
            is_masked,
            path_start,
            ..Document::default()
        };
        document.outlined(outline, PREFERRED_CHARS)
    }
}
