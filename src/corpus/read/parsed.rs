//! What the reader of any kind of file gives.

use std::path::Path;

use serde_json::{Map, Value};

use crate::{
    document::{Document, Outline},
    json::scalar_text,
};

/// A file is usually about many things, so its passages are kept shorter than a record's.
const PREFERRED_CHARS: usize = 900;

#[derive(Default)]
pub struct Parsed {
    pub text: String,
    pub outline: Outline,
    pub metadata: Map<String, Value>,
    pub has_broken_front_matter: bool,
}

impl Parsed {
    /// Its title is the metadata's, else the first heading, else the file's name.
    pub fn into_document(self, id: &str, path: &Path) -> Document {
        let Self { text, outline, mut metadata, has_broken_front_matter } = self;
        let written = metadata.shift_remove("title").and_then(|title| Some(scalar_text(&title)?.trim().to_owned()));
        let headings =
            outline.sections.iter().filter(|section| section.heading_len > 0).map(|section| section.heading.clone());
        let title = written.into_iter().chain(headings).find(|title| !title.is_empty());
        let document = Document {
            id: id.to_owned(),
            title: title.unwrap_or_else(|| path.file_name().unwrap_or_default().to_string_lossy().into_owned()),
            text,
            metadata,
            file: Some(path.to_owned()),
            has_broken_front_matter,
            ..Document::default()
        };
        document.outlined(outline, PREFERRED_CHARS)
    }
}
