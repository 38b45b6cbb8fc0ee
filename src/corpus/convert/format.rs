//! Which files are converted.

use std::path::Path;

use borsh::{BorshDeserialize, BorshSerialize};

use super::html;
use crate::support::files;

/// How much of a file tells what it holds.
pub const OPENING_BYTES: usize = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Format {
    Pdf,
    /// Word, PowerPoint, Excel, OpenDocument, RTF and EPUB.
    Office,
    /// `.doc` and `.xls`. Some programs also export HTML, a web archive or plain text with these extensions.
    LegacyOffice,
    Html,
    Notebook,
    Mail,
    /// A document that boop cannot read, and so names in a warning.
    Unsupported,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "pdf" => Self::Pdf,
            "html" | "htm" | "xhtml" => Self::Html,
            "ipynb" => Self::Notebook,
            "eml" | "mht" | "mhtml" => Self::Mail,
            "doc" | "xls" => Self::LegacyOffice,
            "dotx" | "xltx" | "potx" | "ott" | "ots" | "otp" => Self::Office,
            "msg" | "pages" | "numbers" => Self::Unsupported,
            // A `.pot` file is far more often a gettext template than a PowerPoint template.
            "csv" | "pot" => return None,
            other => anydoc::Format::from_extension(other).map(|_| Self::Office)?,
        })
    }

    /// What a file with this format's extension really holds, as its first `bytes` tell. `None` is plain text.
    pub fn of_content(self, bytes: &[u8]) -> Option<Self> {
        const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
        let start = &bytes[..bytes.len().min(OPENING_BYTES)];
        let is_document = || [COMPOUND_FILE, b"PK\x03\x04", br"{\rtf"].iter().any(|mark| start.starts_with(mark));
        match self {
            Self::LegacyOffice if is_document() => Some(Self::Office),
            Self::Unsupported if is_document() => Some(self),
            Self::LegacyOffice | Self::Html if html::is_whole_page(start) => Some(Self::Html),
            Self::LegacyOffice if html::is_fragment(start) => Some(Self::Html),
            Self::LegacyOffice if has_header(start, &["mime-version:"]) => Some(Self::Mail),
            Self::Mail if has_header(start, &["mime-version:", "content-type:", "from:", "subject:"]) => Some(self),
            Self::Pdf | Self::Office | Self::Notebook if !start.is_empty() => Some(self),
            _ => None,
        }
    }
}

/// Whether a file that begins with `start` has one of these headers, which are in lower case, before any empty line.
fn has_header(start: &[u8], names: &[&str]) -> bool {
    let start = files::decode(start).0.to_ascii_lowercase();
    let mut headers = start.trim_start().lines().take_while(|line| !line.is_empty());
    headers.any(|line| names.iter().any(|name| line.starts_with(name)))
}
