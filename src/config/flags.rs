//! The flags and variables that every command takes.

use std::{env, path::PathBuf};

use anyhow::{Context, Result, bail};

use crate::support::text::quoted;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Sources and settings")]
pub struct Flags {
    /// Config file [default: $BOOP_CONFIG, else the project's boop.json]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A folder, a text file, or a .json or .jsonl record file; may be repeated
    #[arg(long, value_name = "PATH")]
    pub corpus: Vec<PathBuf>,
    /// A graph snapshot
    #[arg(long, value_name = "FILE")]
    pub snapshot: Option<PathBuf>,
    /// An organisation of agents
    #[arg(long, value_name = "FILE")]
    pub org: Option<PathBuf>,
    /// One file to keep all memories in [default: beside the snapshot, else in git's own folder]
    #[arg(long, value_name = "FILE")]
    pub journal: Option<PathBuf>,
    /// Search by meaning too, with a 23 MB model that is downloaded once [default: $BOOP_SEMANTIC]
    #[arg(long)]
    pub semantic: bool,
    /// Refuse every write
    #[arg(long)]
    pub no_write: bool,
    /// Where indexes are kept [default: the user's cache folder]
    #[arg(long, value_name = "DIR")]
    pub index_dir: Option<PathBuf>,
    /// The folder that the client is working on, if that is to stand in for the working folder.
    #[arg(skip)]
    pub clients_project: Option<PathBuf>,
    /// The process answers other people, and so must leave this user's personal memories alone.
    #[arg(skip)]
    pub serves_a_team: bool,
}

impl Flags {
    pub fn names_a_source(&self) -> bool {
        !self.corpus.is_empty()
            || [&self.config, &self.snapshot, &self.org, &self.journal].iter().any(|path| path.is_some())
    }

    /// Whether a flag or an environment variable names a corpus, or a flag names a snapshot or an organisation.
    pub fn names_something_to_search(&self) -> bool {
        !self.corpus_paths().is_empty()
            || self.snapshot.is_some()
            || self.org.is_some()
            || variable("BOOP_USUAL_CORPUS").is_some()
    }

    pub(super) fn corpus_paths(&self) -> Vec<PathBuf> {
        if self.corpus.is_empty() {
            return Vec::from_iter(variable("CTF_RAG_CORPUS_PATH").map(PathBuf::from));
        }
        self.corpus.clone()
    }

    /// Whether writes are refused. Returns `None` if neither `--no-write` nor `BOOBOO_READONLY` is set.
    pub fn read_only(&self) -> Result<Option<bool>> {
        if self.no_write { Ok(Some(true)) } else { switch("BOOBOO_READONLY") }
    }
}

/// Returns the value of an environment variable, or `None` if it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// The bearer token that a server asks for, and a bridge sends.
pub fn token() -> Option<String> {
    variable("BOOP_TOKEN").or_else(|| variable("BOOBOO_TOKEN")).map(|token| token.trim().to_owned())
}

pub(super) fn switch(name: &str) -> Result<Option<bool>> {
    let parse = |value: String| match value.trim().to_lowercase().as_str() {
        "1" | "true" | "yes" => Ok(true),
        "0" | "false" | "no" => Ok(false),
        _ => bail!("{name} is {}, but must be 1 or 0", quoted(&value)),
    };
    variable(name).map(parse).transpose()
}

pub(super) fn count_in(name: &str) -> Result<Option<usize>> {
    let parse = |value: String| {
        let count = value.trim().parse().ok().filter(|&count| count > 0);
        count.with_context(|| format!("{name} is {}, but must be a whole number above 0", quoted(&value)))
    };
    variable(name).map(parse).transpose()
}
