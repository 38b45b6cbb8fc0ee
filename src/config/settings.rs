//! Merges flags, environment variables and the config file into the effective settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;

use super::{
    adapters::{Adapters, TelemetryFile},
    embeddings::Embeddings,
    expand::{Expander, Trust},
    file::ConfigFile,
    flags::{Flags, count_in, switch, variable},
    project::{DEFAULT_FILE, Project, working_folder},
    source::{self, Source},
};
use crate::support::files::{self, Location};

/// The effective settings. Every path in them is absolute.
#[derive(Clone, Default)]
pub struct Settings {
    pub project: Project,
    pub adapters: Adapters,
    pub corpus: Vec<Source>,
    pub snapshot: Option<Location>,
    /// Whether the config file names `snapshot`, even if a flag names it too.
    pub is_snapshot_configured: bool,
    pub org: Option<Location>,
    pub named_journal: Option<Location>,
    pub has_personal_memories: bool,
    pub read_only: bool,
    pub index_dir: PathBuf,
    /// boop's folder inside the user's data folder.
    pub data_folder: PathBuf,
    pub language: String,
    pub excerpt_chars: usize,
    pub index_chars: Option<usize>,
}

impl Settings {
    /// Flags override variables, which override the config file. If none names a source, the corpus is the checkout.
    pub fn resolve(flags: &Flags) -> Result<Self> {
        let mut settings = Self::of_project(Project::find(flags)?, flags)?;
        let Project { root, config_file, checkout, .. } = &settings.project;
        if checkout.is_some() && config_file.is_none() && !flags.names_something_to_search() {
            settings.corpus.push(Source { name: String::new(), ..Source::at(Location::from(root).within(root)) });
        }
        Ok(settings)
    }

    /// Resolves settings from the working folder's `boop.json`, ignoring `--config` and `BOOP_CONFIG`.
    pub fn found(flags: &Flags) -> Result<Self> {
        let here = working_folder(flags)?;
        Self::of_project(Project::of_config_file(here.join(DEFAULT_FILE), Trust::Found, here), flags)
    }

    /// Resolves settings from flags and environment variables only.
    pub fn without_file(flags: &Flags) -> Result<Self> {
        Self::of_project(Project::without_config_file(flags)?, flags)
    }

    fn of_project(project: Project, flags: &Flags) -> Result<Self> {
        let loaded = project.config_file.as_ref().map(|(path, trust)| ConfigFile::load(path, *trust));
        let file = loaded.transpose()?.unwrap_or_default();
        let given = |path: &Option<PathBuf>| path.as_ref().map(|path| Location::from(project.locate(path)));

        let mut paths = flags.corpus_paths();
        if paths.is_empty() && file.corpus.is_empty() {
            let has_other_source =
                flags.snapshot.is_some() || file.snapshot.is_some() || file.adapters.opensearch.is_some();
            let usual = variable("BOOP_USUAL_CORPUS").map(PathBuf::from);
            paths.extend(usual.filter(|path| !has_other_source || path.exists()));
        }
        let named_sources: Vec<_> = paths.iter().map(|path| Source::at(project.locate(path).into())).collect();

        let snapshot = given(&flags.snapshot).or(file.snapshot.clone());
        let is_same_file =
            |(one, other): (&Location, &Location)| files::resolve(&one.path) == files::resolve(&other.path);
        let named_journal = given(&flags.journal).or(file.journal);
        // A container loses its files when it is removed, so memories may go only to a journal that the user named.
        let keeps_only_named = switch("BOOP_NAMED_JOURNAL_ONLY")? == Some(true);
        let switched = if flags.semantic { Some(true) } else { switch("BOOP_SEMANTIC")? };
        let settings = Self {
            adapters: Adapters { embeddings: Embeddings::choose(file.adapters.embeddings, switched), ..file.adapters },
            corpus: source::distinct(if named_sources.is_empty() { file.corpus } else { named_sources })?,
            is_snapshot_configured: snapshot.as_ref().zip(file.snapshot.as_ref()).is_some_and(is_same_file),
            snapshot,
            org: given(&flags.org).or(file.org),
            has_personal_memories: !flags.serves_a_team && !keeps_only_named,
            read_only: keeps_only_named && named_journal.is_none() || flags.read_only()?.unwrap_or(file.read_only),
            named_journal,
            index_dir: given(&flags.index_dir).map_or_else(cache_folder, |folder| Ok(folder.path))?,
            data_folder: user_folder(BaseStrategy::data_dir)?,
            language: file.language.unwrap_or_else(|| "english".into()),
            excerpt_chars: count_in("CTF_RAG_EXCERPT_LEN")?.unwrap_or(1500),
            index_chars: count_in("CTF_RAG_INDEX_CHARS")?,
            project,
        };
        if let Some(telemetry) = &settings.adapters.telemetry {
            check_is_not_among(settings.read_paths(), "telemetry file", &telemetry.file.path)?;
        }
        Ok(settings)
    }

    pub fn config_file(&self) -> Option<&Path> {
        self.project.config_file.as_ref().map(|(path, _)| path.as_path())
    }

    pub fn has_something_to_search(&self) -> bool {
        !self.corpus.is_empty() || self.adapters.opensearch.is_some() || self.snapshot.is_some()
    }

    /// Validates a journal path derived from the config file, by the same trust rules as a path written in it.
    pub fn implied_journal(&self, path: PathBuf) -> Result<Location> {
        let Some((file, trust)) = &self.project.config_file else { return Ok(path.into()) };
        let expander = Expander::new(file, *trust);
        expander.confine(path).and_then(|journal| expander.log(journal)).with_context(|| file.display().to_string())
    }

    pub fn check_journal_has_no_other_use(&self, journal: &Path) -> Result<()> {
        let telemetry = self.adapters.telemetry.as_ref().map(|jsonl| jsonl.file.path.as_path());
        check_is_not_among(self.read_paths().chain(telemetry), "journal", journal)
    }

    fn read_paths(&self) -> impl Iterator<Item = &Path> {
        let sources = self.corpus.iter().map(|source| &source.location).chain(&self.snapshot).chain(&self.org);
        sources.map(|source| source.path.as_path()).chain(self.config_file())
    }

    /// Returns boop's own files and folders whose names the user can choose. They are never indexed.
    pub fn own_paths(&self) -> Vec<PathBuf> {
        let named = [&self.snapshot, &self.org, &self.named_journal, &self.adapters.sessions_folder];
        let logs = self.adapters.telemetry.iter().flat_map(TelemetryFile::files);
        let mut paths: Vec<_> = named.into_iter().flatten().cloned().chain(logs).map(|file| file.path).collect();
        paths.push(self.index_dir.clone());
        paths.extend(self.config_file().map(PathBuf::from));
        paths.iter().map(|path| files::resolve(path)).collect()
    }
}

fn check_is_not_among<'a>(mut taken: impl Iterator<Item = &'a Path>, what: &str, written: &Path) -> Result<()> {
    let real = files::resolve(written);
    ensure!(
        !taken.any(|path| files::resolve(path) == real),
        "the {what} {} is also a source, or has another use. Give it a file of its own",
        written.display()
    );
    Ok(())
}

/// Returns the default folder for indexes and other derived data.
pub fn cache_folder() -> Result<PathBuf> {
    user_folder(BaseStrategy::cache_dir)
}

fn user_folder(which: fn(&etcetera::base_strategy::Xdg) -> PathBuf) -> Result<PathBuf> {
    let folders = etcetera::base_strategy::Xdg::new().context("cannot find your home folder. Set HOME")?;
    Ok(which(&folders).join("boop"))
}
