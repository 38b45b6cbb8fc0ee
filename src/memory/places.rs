//! Where memories are stored. These paths must never change: moving one would hide users' memories.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::{clone_journals::CloneJournals, journal::has_entries};
use crate::{
    config::{DEFAULT_FILE, Settings},
    support::files::{self, Location},
};

const BESIDE_CONFIG: &str = "boop.journal.jsonl";

#[derive(Clone, Default)]
pub struct Places {
    /// The project's journal. Every write that is not personal is synced to it.
    pub journal: Location,
    /// Where shared files go, or `None` if the journal is the only copy.
    pub sharing: Option<Sharing>,
    /// The journal of a project that contained the working folder until git removed its `boop.json`.
    pub of_absent_project: Option<Location>,
    /// Journals that are read and compacted, but not added to.
    pub earlier: Vec<Location>,
    /// The journal that a team used to commit. It is read and compacted but not added to; git may change or delete it.
    pub committed: Option<Location>,
    pub personal: Option<Location>,
    /// Where this project's journal would be under other settings.
    pub unused: Vec<Location>,
    /// Why a checkout's memories are not in git's folder, if they are not.
    pub warning: Option<String>,
}

#[derive(Clone)]
pub struct Sharing {
    pub folder: Location,
    /// Files are added to the folder only while this exists.
    pub config_file: PathBuf,
}

impl Places {
    pub fn of(settings: &Settings) -> Result<Self> {
        let usual = Self::usual(settings);
        let mut places = match (&settings.named_journal, &settings.snapshot) {
            (Some(named), _) => usual.replaced_by(named.pinned()),
            (None, Some(snapshot)) => {
                let beside = beside_snapshot(&snapshot.path);
                // Naming a snapshot in the config file must not hide what agents have saved so far.
                if settings.is_snapshot_configured && !has_entries(&beside) && usual.has_entries() {
                    usual
                } else if settings.is_snapshot_configured {
                    usual.replaced_by(settings.implied_journal(beside)?.pinned())
                } else {
                    usual.replaced_by(files::resolve(&beside).into())
                }
            }
            (None, None) => usual,
        };
        if places.journal.path == settings.project.root.join(BESIDE_CONFIG) && settings.named_journal.is_none() {
            places.journal = settings.implied_journal(places.journal.path)?.pinned();
        }
        settings.check_journal_has_no_other_use(&places.journal.path)?;
        places.unused.extend(settings.snapshot.iter().map(|snapshot| beside_snapshot(&snapshot.path).into()));
        places.unused.retain(|other| files::resolve(&other.path) != places.journal.path);
        let personal = files::resolve(&settings.data_folder.join("personal.journal.jsonl"));
        places.personal = (settings.has_personal_memories && personal != places.journal.path).then(|| personal.into());
        Ok(places)
    }

    /// Returns the default places, used when no journal and no snapshot is named.
    fn usual(settings: &Settings) -> Self {
        let project = &settings.project;
        let in_data_folder = |path: &Path| Location::from(in_data_folder(&settings.data_folder, path)).pinned();
        let mut of_sources: Vec<_> =
            settings.corpus.iter().map(|source| in_data_folder(&source.location.path)).collect();
        of_sources.sort_by_cached_key(|journal| (!has_entries(&journal.path), journal.path.clone()));
        let of_working_folder = in_data_folder(&project.working_folder);
        let beside_config = settings.config_file().map(|_| project.root.join(BESIDE_CONFIG));

        let mut places = match (&project.checkout, beside_config) {
            (Some(checkout), beside_config) => {
                let in_project = |path: PathBuf| Location::from(path).within(&project.root);
                let folder = in_project(project.root.join(".boop").join("memories"));
                let clone = CloneJournals::of(checkout);
                let journal = match &clone {
                    Ok(clone) => clone.in_use_by(&project.root, &folder),
                    Err(_) => in_data_folder(&project.root),
                };
                let warning =
                    clone.as_ref().err().map(|cause| format!("memories are kept in {journal}, because {cause}"));
                let clone = clone.ok();
                let config_file = settings.config_file().map_or_else(|| project.root.join(DEFAULT_FILE), PathBuf::from);
                // A config file that is named from elsewhere has nothing to do with the working folder.
                let is_within = project.working_folder.starts_with(&project.root);
                of_sources
                    .extend([in_data_folder(&project.root)].into_iter().chain(is_within.then_some(of_working_folder)));
                // An earlier release may have been set up for a part of the project, such as `docs`.
                let parts = project.root.read_dir().into_iter().flatten().flatten();
                let parts = parts.filter(|part| part.file_type().is_ok_and(|kind| kind.is_dir()));
                of_sources.extend(
                    parts.map(|part| in_data_folder(&part.path())).filter(|journal| has_entries(&journal.path)),
                );
                Self {
                    sharing: Some(Sharing { folder, config_file }),
                    of_absent_project: clone.as_ref().and_then(|clone| clone.nearest_below(project)),
                    earlier: of_sources,
                    committed: beside_config.map(in_project),
                    unused: clone.iter().flat_map(CloneJournals::of_absent_projects).collect(),
                    warning,
                    journal,
                    personal: None,
                }
            }
            (None, Some(beside_config)) => {
                of_sources.push(of_working_folder);
                Self { journal: beside_config.into(), unused: of_sources, ..Self::default() }
            }
            (None, None) => Self {
                journal: of_sources.first().unwrap_or(&of_working_folder).clone(),
                earlier: of_sources,
                unused: vec![of_working_folder],
                ..Self::default()
            },
        };
        let mut seen = foldhash::HashSet::from_iter([places.journal.path.clone()]);
        places.of_absent_project.take_if(|journal| !seen.insert(journal.path.clone()));
        places.earlier.retain(|journal| seen.insert(journal.path.clone()));
        places.unused.retain(|journal| seen.insert(journal.path.clone()));
        places
    }

    /// Every journal that is read, and the folder of shared files.
    pub fn all(&self) -> impl Iterator<Item = &Location> {
        let journals = [&self.journal].into_iter().chain(&self.of_absent_project).chain(&self.earlier);
        journals.chain(&self.personal).chain(&self.committed).chain(self.sharing.iter().map(|sharing| &sharing.folder))
    }

    fn replaced_by(self, journal: Location) -> Self {
        let unused = [self.journal].into_iter().chain(self.committed).chain(self.earlier).chain(self.unused).collect();
        Self { journal, unused, ..Self::default() }
    }

    fn has_entries(&self) -> bool {
        let has_files =
            |sharing: &Sharing| sharing.folder.path.read_dir().is_ok_and(|mut files| files.next().is_some());
        [&self.journal].into_iter().chain(&self.committed).any(|journal| has_entries(&journal.path))
            || self.sharing.as_ref().is_some_and(has_files)
    }
}

/// Returns the journal beside a snapshot: `brain.journal.jsonl` for `brain.json`, as in Booboo.
fn beside_snapshot(snapshot: &Path) -> PathBuf {
    let is_json = snapshot.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    if is_json { snapshot.with_extension("journal.jsonl") } else { snapshot.with_added_extension("journal.jsonl") }
}

/// Returns a journal's path in the data folder. It is named after `project`, so that projects do not share memories.
fn in_data_folder(data_folder: &Path, project: &Path) -> PathBuf {
    let project = files::resolve(project);
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    let readable: String =
        name.chars().filter(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')).take(40).collect();
    data_folder.join(format!("{readable}-{:016x}.journal.jsonl", xxh3_64(project.as_os_str().as_encoded_bytes())))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_default_names_never_change() {
        assert_eq!(beside_snapshot("/a/my.brain.JSON".as_ref()), Path::new("/a/my.brain.journal.jsonl"));
        assert_eq!(
            in_data_folder("/data".as_ref(), "/no/such/my docs".as_ref()),
            Path::new("/data/mydocs-11d65c5f4ef2b340.journal.jsonl")
        );
    }
}
