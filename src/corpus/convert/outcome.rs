//! The result of converting a file.

use std::fmt::Display;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{
    corpus::secrets::{self, Context},
    support::text::shorten,
};

const TEXT_LIMIT_MIB: usize = 16;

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
    /// Keys and values, such as a mail's `from` and `date`.
    pub metadata: Vec<(String, String)>,
    /// The byte offset in `text` where each page starts.
    pub pages: Vec<usize>,
    /// Each describes parts of the file that could not be read.
    pub warnings: Vec<String>,
    /// The files whose text is a part of `text`, in order. What counts as a secret depends on a file's name.
    pub attachments: Vec<Attachment>,
    pub is_masked: bool,
}

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Attachment {
    pub name: String,
    pub start: usize,
    pub end: usize,
}

impl Converted {
    pub fn mask_secrets(&mut self) {
        for Attachment { name, start, end } in self.attachments.drain(..).rev() {
            let mut text = self.text[start..end].to_owned();
            if secrets::mask(&mut text, Context::of_file(&name), &mut []) {
                self.text.replace_range(start..end, &text);
                self.is_masked = true;
            }
        }
        self.is_masked |= secrets::mask(&mut self.text, Context::Other, &mut self.pages);
        for text in self.title.iter_mut().chain(self.metadata.iter_mut().map(|(_, value)| value)) {
            self.is_masked |= secrets::mask(text, Context::Other, &mut []);
        }
    }
}

/// Why a file, or a part of it, cannot be converted.
#[derive(Debug)]
pub enum Refusal {
    Encrypted,
    /// With the parser's own words.
    Damaged(String),
    /// With what is over which limit.
    OverLimit(String),
    /// With the cause and the remedy.
    Other(&'static str),
}

impl Refusal {
    pub fn damaged(error: impl Display) -> Self {
        Self::Damaged(shorten(&error.to_string(), 150))
    }

    /// Refuses a text of so many bytes if it is over the limit.
    pub fn check_length(bytes: usize) -> Result<(), Self> {
        if bytes > TEXT_LIMIT_MIB << 20 {
            return Err(Self::OverLimit(format!("its text is over the limit of {TEXT_LIMIT_MIB} MiB")));
        }
        Ok(())
    }
}

impl Display for Refusal {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Encrypted => write!(out, "it is encrypted. Save a copy without a password"),
            Self::Damaged(error) => write!(out, "it is damaged ({error}). Restore it, or save it again"),
            Self::OverLimit(what) => write!(out, "{what}. Split it, or exclude it"),
            Self::Other(cause) => write!(out, "{cause}"),
        }
    }
}
