//! What comes of converting a file.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{
    corpus::secrets::{self, Context},
    support::text::shorten,
};

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub enum Conversion {
    Text(Converted),
    /// It is source code or plain text after all, and is read as it is.
    Verbatim,
    /// With the cause, and a remedy if there is one.
    Refused(String),
}

#[derive(Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Converted {
    /// Markdown, unless it has pages.
    pub text: String,
    pub title: Option<String>,
    /// Its first heading names only a part of it, as a sheet's does.
    pub is_named_by_file: bool,
    /// Where each page starts.
    pub pages: Vec<usize>,
    /// What could not be read of it.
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
