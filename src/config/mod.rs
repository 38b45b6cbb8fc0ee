//! Flags, variables and the config file, resolved once into [`Settings`].

mod adapters;
mod embeddings;
mod expand;
mod file;
mod journal;
mod source;

use std::{
    collections::HashSet,
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use etcetera::BaseStrategy;

use self::file::ConfigFile;
pub use self::{
    adapters::{Adapters, OpenSearch, Server, Telemetry},
    embeddings::{Embeddings, ModelSource, OpenAi},
    expand::{Expander, Trust, home},
    file::typed,
    journal::has_entries,
    source::Source,
};
use crate::{
    files::{self, Location},
    text::quoted,
};

/// The config file that is used when it is in the working folder.
pub const DEFAULT_FILE: &str = "boop.json";

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Sources and settings")]
pub struct Flags {
    /// Config file [default: $BOOP_CONFIG, else ./boop.json]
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
    /// Where memories are kept [default: beside the snapshot, else the config file, else in the user's data folder]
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
}

impl Flags {
    pub fn names_a_source(&self) -> bool {
        !self.corpus.is_empty()
            || [&self.config, &self.snapshot, &self.org, &self.journal].iter().any(|path| path.is_some())
    }

    /// `None` if neither the flag nor its variable says.
    pub fn read_only(&self) -> Result<Option<bool>> {
        if self.no_write { Ok(Some(true)) } else { switch("BOOBOO_READONLY") }
    }
}

/// Every path in here is absolute.
#[derive(Clone, Default)]
pub struct Settings {
    pub adapters: Adapters,
    pub config_file: Option<PathBuf>,
    pub corpus: Vec<Source>,
    pub snapshot: Option<Location>,
    pub org: Option<Location>,
    pub journal: Location,
    /// The other places where this project's journal would be under other settings.
    pub other_journals: Vec<Location>,
    pub read_only: bool,
    pub index_dir: PathBuf,
    pub language: String,
    pub excerpt_chars: usize,
    pub index_chars: Option<usize>,
}

impl Settings {
    /// A flag beats a variable, which beats the file.
    pub fn resolve(flags: &Flags) -> Result<Self> {
        let here = working_folder()?;
        let named = flags.config.clone().or_else(|| variable("BOOP_CONFIG").map(PathBuf::from));
        match named {
            Some(path) => Self::combine(flags, ConfigFile::load(&here.join(home(&path)), Trust::Named)?),
            None if here.join(DEFAULT_FILE).exists() => Self::found(flags),
            None => Self::without_file(flags),
        }
    }

    /// With the `boop.json` of the working folder, whatever other file is named.
    pub fn found(flags: &Flags) -> Result<Self> {
        Self::combine(flags, ConfigFile::load(&working_folder()?.join(DEFAULT_FILE), Trust::Found)?)
    }

    pub fn without_file(flags: &Flags) -> Result<Self> {
        Self::combine(flags, ConfigFile::default())
    }

    fn combine(flags: &Flags, file: ConfigFile) -> Result<Self> {
        let here = working_folder()?;
        let given = |path: &Path| here.join(home(path));
        let mut paths = flags.corpus.clone();
        if paths.is_empty() {
            paths.extend(variable("CTF_RAG_CORPUS_PATH").map(PathBuf::from));
        }
        let has_other_source =
            flags.snapshot.is_some() || file.snapshot.is_some() || file.adapters.opensearch.is_some();
        if paths.is_empty() && file.corpus.is_empty() {
            let usual = variable("BOOP_USUAL_CORPUS").map(PathBuf::from);
            paths.extend(usual.filter(|path| !has_other_source || path.exists()));
        }
        let corpus = if paths.is_empty() {
            file.corpus
        } else {
            paths.iter().map(|path| Source::at(given(path).into())).collect()
        };

        let given_snapshot = flags.snapshot.as_deref().map(given);
        let named_journal = flags.journal.as_deref().map(given).map(Location::from).or(file.journal);
        let lacks_journal = named_journal.is_none() && switch("BOOP_NAMED_JOURNAL_ONLY")? == Some(true);
        let beside_snapshot = given_snapshot.as_deref().map(journal::beside_snapshot).map(Location::from);
        let data_folder = user_folder(BaseStrategy::data_dir)?;
        let projects = corpus.first().map(|source| &source.location.path).into_iter().chain([&here]);
        let mut journals = Vec::from_iter(named_journal);
        // Naming a snapshot in the config file must not hide what agents have saved so far.
        let is_unused = |beside_snapshot: &Location| !journal::has_entries(&beside_snapshot.path);
        let is_the_files = |given: &PathBuf| {
            file.snapshot.as_ref().is_some_and(|own| files::resolve(&own.path) == files::resolve(given))
        };
        if given_snapshot.as_ref().is_none_or(is_the_files)
            && file.journal_beside_snapshot.as_ref().is_some_and(is_unused)
        {
            journals.extend(file.journal_beside_config.clone().filter(|journal| journal::has_entries(&journal.path)));
        }
        journals.extend(beside_snapshot.or(file.journal_beside_snapshot));
        journals.extend(file.journal_beside_config);
        journals.extend(projects.map(|project| journal::in_data_folder(&data_folder, project).into()));
        let journal = journals.remove(0);
        journals.retain(|other| files::resolve(&other.path) != files::resolve(&journal.path));
        let mut seen = HashSet::new();
        journals.retain(|other| seen.insert(other.path.clone()));

        let switched = if flags.semantic { Some(true) } else { switch("BOOP_SEMANTIC")? };
        let settings = Self {
            config_file: file.path,
            adapters: Adapters { embeddings: Embeddings::choose(file.adapters.embeddings, switched), ..file.adapters },
            snapshot: given_snapshot.map(Location::from).or(file.snapshot),
            org: flags.org.as_deref().map(given).map(Location::from).or(file.org),
            journal,
            other_journals: journals,
            read_only: lacks_journal || flags.read_only()?.unwrap_or(file.read_only),
            corpus: source::distinct(corpus)?,
            index_dir: flags.index_dir.as_deref().map_or_else(cache_folder, |path| Ok(given(path)))?,
            language: file.language.unwrap_or_else(|| "english".into()),
            excerpt_chars: count_in("CTF_RAG_EXCERPT_LEN")?.unwrap_or(1500),
            index_chars: count_in("CTF_RAG_INDEX_CHARS")?,
        };
        settings.check_that_no_source_is_written()?;
        Ok(settings)
    }

    fn check_that_no_source_is_written(&self) -> Result<()> {
        let sources = self.corpus.iter().map(|source| &source.location).chain(&self.snapshot).chain(&self.org);
        let paths = sources.map(|source| &source.path).chain(&self.config_file);
        let mut taken: Vec<_> = paths.map(|path| files::resolve(path)).collect();
        let telemetry = self.adapters.telemetry.as_ref().map(|jsonl| ("telemetry file", &jsonl.file.path));
        for (what, path) in [("journal", &self.journal.path)].into_iter().chain(telemetry) {
            let real = files::resolve(path);
            anyhow::ensure!(
                !taken.contains(&real),
                "the {what} {} is also a source, or has another use. Give it a file of its own",
                path.display()
            );
            taken.push(real);
        }
        Ok(())
    }

    /// The files and folders that are boop's own, and so never documents.
    pub fn own_paths(&self) -> Vec<PathBuf> {
        let mut paths = vec![self.index_dir.clone(), self.journal.path.clone(), journal::lock_of(&self.journal.path)];
        paths.extend(self.config_file.clone());
        let named = [&self.snapshot, &self.org, &self.adapters.sessions_folder].into_iter().flatten().cloned();
        let logs = self.adapters.telemetry.iter().flat_map(Telemetry::files);
        paths.extend(named.chain(logs).map(|location| location.path));
        paths.iter().map(|path| files::resolve(path)).collect()
    }
}

/// An environment variable, unless it is unset or blank.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// The bearer token that a server asks for, and a bridge sends.
pub fn token() -> Option<String> {
    variable("BOOP_TOKEN").or_else(|| variable("BOOBOO_TOKEN")).map(|token| token.trim().to_owned())
}

fn working_folder() -> Result<PathBuf> {
    env::current_dir().context("cannot find the working folder")
}

fn switch(name: &str) -> Result<Option<bool>> {
    let parse = |value: String| match value.trim().to_lowercase().as_str() {
        "1" | "true" | "yes" => Ok(true),
        "0" | "false" | "no" => Ok(false),
        _ => bail!("{name} is {}, but must be 1 or 0", quoted(&value)),
    };
    variable(name).map(parse).transpose()
}

fn count_in(name: &str) -> Result<Option<usize>> {
    let parse = |value: String| {
        let count = value.trim().parse().ok().filter(|&count| count > 0);
        count.with_context(|| format!("{name} is {}, but must be a whole number above 0", quoted(&value)))
    };
    variable(name).map(parse).transpose()
}

/// Where derived data goes, unless a flag says otherwise.
pub fn cache_folder() -> Result<PathBuf> {
    user_folder(BaseStrategy::cache_dir)
}

fn user_folder(which: fn(&etcetera::base_strategy::Xdg) -> PathBuf) -> Result<PathBuf> {
    let folders = etcetera::base_strategy::Xdg::new().context("cannot find your home folder. Set HOME")?;
    Ok(which(&folders).join("boop"))
}
