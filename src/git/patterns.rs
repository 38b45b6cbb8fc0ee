//! Patterns in the syntax of `.gitignore`.

use std::path::{Path, PathBuf};

pub use gix_ignore::glob::Pattern;
use gix_ignore::glob::{pattern::Case, wildmatch::Mode};

use crate::support::files::slashed;

/// The patterns of one file.
#[derive(Debug)]
pub struct Patterns {
    pub file: PathBuf,
    /// The folder that the patterns are relative to.
    base: PathBuf,
    patterns: Vec<Pattern>,
}

impl Patterns {
    pub fn parse(text: &str, file: &Path, base: &Path) -> Self {
        let patterns = gix_ignore::parse(text.as_bytes(), false).map(|(pattern, ..)| pattern).collect();
        Self { file: file.to_owned(), base: base.to_owned(), patterns }
    }

    /// Returns the last pattern that matches `path`, which wins as in git. Parent folders are not checked.
    pub fn deciding(&self, path: &Path, is_folder: bool, ignores_case: bool) -> Option<&Pattern> {
        let relative = slashed(path.strip_prefix(&self.base).ok()?);
        if relative.is_empty() {
            return None;
        }
        let name_start = memchr::memrchr(b'/', &relative).map(|slash| slash + 1);
        let case = if ignores_case { Case::Fold } else { Case::Sensitive };
        self.patterns.iter().rev().find(|pattern| {
            let path = relative[..].into();
            pattern.matches_repo_relative_path(path, name_start, Some(is_folder), case, Mode::NO_MATCH_SLASH_LITERAL)
        })
    }
}
