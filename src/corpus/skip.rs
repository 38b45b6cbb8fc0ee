//! Why a file is left out.

use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Skip {
    Hidden,
    Own,
    OfficeLock,
    NotIncluded,
    Excluded {
        glob: String,
    },
    Ignored {
        pattern: String,
        file: String,
    },
    OtherWorktree,
    /// The file is in an unnamed source, and its id would collide with the ids of a named source.
    NameTaken,
    Symlink,
    /// The corpus already has this file or folder under another path, through a symlink or another source.
    SecondPath,
    NotAFile,
    TooLarge {
        limit_mib: u64,
    },
    Secret,
    Binary,
    Blank,
    Unreadable(String),
    NotYetConverted,
    Unconvertible(String),
}

impl Skip {
    /// Whether to warn about this skip, because the user probably expects the file to be searched.
    pub fn deserves_warning(&self) -> bool {
        matches!(self, Self::TooLarge { .. } | Self::Unconvertible(_) | Self::NameTaken)
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hidden => write!(out, "it is hidden"),
            Self::Own => write!(out, "it is one of boop's own files"),
            Self::OfficeLock => write!(out, "it is an Office lock file"),
            Self::NotIncluded => write!(out, "it matches no `include` pattern"),
            Self::Excluded { glob } => write!(out, "it matches `{glob}` in `exclude`"),
            Self::Ignored { pattern, file } => write!(out, "it matches `{pattern}` in {file}"),
            Self::OtherWorktree => write!(out, "it is another worktree of this repository"),
            Self::NameTaken => write!(out, "another source has its name. Give that source another `name`"),
            Self::Symlink => write!(out, "it is a symbolic link, and `follow_links` is off"),
            Self::SecondPath => write!(out, "it leads to what the source has under another path"),
            Self::NotAFile => write!(out, "it is neither a file nor a folder"),
            Self::TooLarge { limit_mib } => {
                write!(out, "it is over the limit of {limit_mib} MiB. Split it, or exclude it")
            }
            Self::Secret => write!(out, "it seems to be a secret"),
            Self::Binary => write!(out, "it is not text"),
            Self::Blank => write!(out, "it is blank"),
            Self::Unreadable(cause) => write!(out, "it cannot be read: {cause}"),
            Self::NotYetConverted => write!(out, "it has not been converted yet. Run `boop index`"),
            Self::Unconvertible(cause) => write!(out, "{cause}"),
        }
    }
}

/// Counts of the files that were skipped for their type, size or content, rather than by a user's rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SkipCounts {
    pub symlinks: usize,
    pub binary: usize,
    pub too_large: usize,
    pub secrets: usize,
    pub unconvertible: usize,
}

impl<'a> FromIterator<&'a Skip> for SkipCounts {
    fn from_iter<I: IntoIterator<Item = &'a Skip>>(skips: I) -> Self {
        let mut counts = Self::default();
        for skip in skips {
            match skip {
                Skip::Symlink => counts.symlinks += 1,
                Skip::Binary => counts.binary += 1,
                Skip::TooLarge { .. } => counts.too_large += 1,
                Skip::Secret => counts.secrets += 1,
                Skip::Unconvertible(_) => counts.unconvertible += 1,
                _ => {}
            }
        }
        counts
    }
}
