//! Which files are converted.

use std::path::Path;

use borsh::{BorshDeserialize, BorshSerialize};

use super::html;

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Format {
    Pdf,
    /// Word, PowerPoint, Excel, OpenDocument, RTF and EPUB.
    Office,
    /// `.doc` and `.xls`. Some programs also export HTML or plain text with these extensions.
    LegacyOffice,
    Html,
    Notebook,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "pdf" => Self::Pdf,
            "html" | "htm" | "xhtml" => Self::Html,
            "ipynb" => Self::Notebook,
            "doc" | "xls" => Self::LegacyOffice,
            // A `.pot` file is far more often a gettext template than a PowerPoint template.
            "csv" | "pot" => return None,
            other => anydoc::Format::from_extension(other).map(|_| Self::Office)?,
        })
    }

    /// Whether a file that begins with `start` is worth sending to a converter, rather than reading as it is.
    pub fn needs_converter(self, start: &[u8]) -> bool {
        const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
        let is_document = || [COMPOUND_FILE, b"PK\x03\x04", br"{\rtf"].iter().any(|mark| start.starts_with(mark));
        match self {
            Self::Html => html::is_whole_page(start),
            Self::LegacyOffice => is_document() || html::is_whole_page(start),
            Self::Pdf | Self::Office | Self::Notebook => !start.is_empty(),
        }
    }
}
