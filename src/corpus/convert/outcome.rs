//! The result of converting a file.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{
    corpus::secrets::{self, Context},
    support::text::shorten,
};

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub enum Conversion {
    Text(Converted),
    /// The file turned out to be source code or plain text, and is read without conversion.
    Verbatim,
    /// The file cannot be converted. The message gives the cause, and a remedy if there is one.
    Refused(String),
}

#[derive(Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Converted {
    /// Markdown, or plain text if `pages` is not empty.
    pub text: String,
    pub title: Option<String>,
    /// Whether the file name is the title, because the first heading names only one part, such as a sheet.
    pub is_named_by_file: bool,
    /// The byte offset in `text` where each page starts.
    pub pages: Vec<usize>,
    /// Describes the parts of the file that could not be read.
    pub warning: Option<String>,
    pub is_masked: bool,
}

impl Converted {
    pub fn mask_secrets(&mut self) {
        self.is_masked = secrets::mask(&mut self.text, Context::Other, &mut self.pages);
        if let Some(title) = &mut self.title {
            self.is_masked |= secrets::mask(title, Context::Other, &mut []);
        }
    }
}

impl Conversion {
    pub fn refused(cause: impl Into<String>) -> Self {
        Self::Refused(cause.into())
    }

    pub(super) fn encrypted() -> Self {
        Self::refused("it is encrypted. Save a copy without a password")
    }

    pub(super) fn damaged(error: impl ToString) -> Self {
        Self::Refused(format!("it is damaged ({}). Restore it, or save it again", shorten(&error.to_string(), 150)))
    }
}
