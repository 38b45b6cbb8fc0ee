//! The latest commits that touch each source, kept in step with `HEAD`.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use anyhow::Result;
use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::tracked_source::{TrackedSource, document};
use crate::{
    corpus::Sink,
    git::{Commit, ObjectId, Repository},
    support::{cache::Progress, files},
};

const MAX_COMMITS: usize = 10_000;
/// How far back the search for commits that touch a source goes, so that a small folder of a vast repository is not slow.
const MAX_WALKED: usize = 100_000;
/// How many of a commit's files are kept, for `path` to filter by.
const MAX_FILES: usize = 1000;
/// An update of more commits than this is not worth waiting for.
const QUICK_COMMITS: usize = 100;

type Hash = Vec<u8>;

/// What an index of the history has. It has one part for each source.
#[derive(Clone, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Log(Vec<SourceLog>);

#[derive(Clone, Default, PartialEq, BorshSerialize, BorshDeserialize)]
struct SourceLog {
    tip: Tip,
    /// The commits that touch the source, newest first.
    commits: Vec<Hash>,
    /// Why older commits could not be read.
    damage: Option<String>,
}

/// What decides which commits can be reached.
#[derive(Clone, Default, PartialEq, BorshSerialize, BorshDeserialize)]
struct Tip {
    head: Option<Hash>,
    /// The text of a shallow clone's list of its oldest commits.
    shallow: String,
}

/// The sources' repositories as they are now.
pub struct LogUpdate<'a> {
    sources: Vec<(&'a TrackedSource, Result<(Repository, Tip)>)>,
}

impl Log {
    /// The number of each source whose history is not whole, and why.
    pub fn damage(&self) -> impl Iterator<Item = (usize, &str)> {
        self.0.iter().enumerate().filter_map(|(number, log)| Some((number, log.damage.as_deref()?)))
    }

    /// For each commit, the numbers of the sources that it touches.
    fn sources_by_commit(&self) -> BTreeMap<&Hash, Vec<usize>> {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        for (number, log) in self.0.iter().enumerate() {
            log.commits.iter().for_each(|hash| sources.entry(hash).or_default().push(number));
        }
        sources
    }
}

impl<'a> LogUpdate<'a> {
    pub fn new(sources: &'a [TrackedSource]) -> Self {
        let open = |source: &TrackedSource| {
            let repository = source.open()?;
            let shallow = source.shallow_file().and_then(|file| files::read_text(&file.into()).ok());
            let tip =
                Tip { head: repository.head()?.map(|id| id.as_bytes().to_vec()), shallow: shallow.unwrap_or_default() };
            Ok((repository, tip))
        };
        Self { sources: sources.iter().map(|source| (source, open(source))).collect() }
    }

    pub fn is_needed(&self, known: &Log) -> bool {
        let is_same = |((_, now), log): (&(_, Result<(Repository, Tip)>), &SourceLog)| match now {
            Ok((_, tip)) => *tip == log.tip,
            Err(_) => log.damage.is_some() && log.commits.is_empty(),
        };
        self.sources.len() != known.0.len() || !self.sources.iter().zip(&known.0).all(is_same)
    }

    /// Makes `sink`, which has the commits of `known`, have those of now. `on_long_job` is called once the work proves long.
    pub fn apply(&self, known: &Log, sink: &dyn Sink, progress: &Progress, on_long_job: &dyn Fn()) -> Result<Log> {
        let mut walk = Walk { changes: BTreeMap::new(), examined: 0, progress, on_long_job };
        let nothing = SourceLog::default();
        let mut log = Log::default();
        for (number, (source, now)) in self.sources.iter().enumerate() {
            log.0.push(match now {
                Ok((repository, tip)) => walk.run(source, repository, tip, known.0.get(number).unwrap_or(&nothing)),
                Err(cause) => SourceLog { damage: Some(format!("{cause:#}")), ..SourceLog::default() },
            });
        }
        let (before, after) = (known.sources_by_commit(), log.sources_by_commit());
        for (hash, _) in before.iter().filter(|(hash, sources)| after.get(*hash) != Some(sources)) {
            sink.remove(xxh3_64(hash))?;
        }
        for (hash, numbers) in after.iter().filter(|(hash, sources)| before.get(*hash) != Some(sources)) {
            let mut files = BTreeSet::new();
            let mut commit = None;
            for (source, now) in numbers.iter().map(|&number| &self.sources[number]) {
                let Ok((repository, _)) = now else { continue };
                let known = walk.changes.remove(&(source.source.name.clone(), (*hash).clone()));
                let read = || {
                    repository
                        .commit(ObjectId::from_bytes_or_panic(hash))
                        .and_then(|found| Ok((changes(source, repository, &found)?, found)))
                };
                let Ok((paths, found)) = known.map_or_else(read, Ok) else { continue };
                files.extend(paths.iter().map(|path| source.id_of(path)));
                commit = Some(found);
            }
            let masks_secrets = numbers.iter().any(|&number| self.sources[number].0.source.masks_secrets);
            commit.map_or(Ok(()), |commit| {
                sink.add(xxh3_64(hash), document(&commit, files.into_iter().collect(), masks_secrets))
            })?;
        }
        Ok(log)
    }
}

struct Walk<'a> {
    /// The new commits with the paths that they change, by the source's name and the commit's hash.
    changes: BTreeMap<(String, Hash), (Vec<String>, Commit)>,
    examined: usize,
    progress: &'a Progress,
    on_long_job: &'a dyn Fn(),
}

impl Walk<'_> {
    /// Goes back from `HEAD`, newest commit first, as `git log` does.
    fn run(&mut self, source: &TrackedSource, repository: &Repository, tip: &Tip, known: &SourceLog) -> SourceLog {
        let mut log = SourceLog { tip: tip.clone(), ..SourceLog::default() };
        let known_commits: HashSet<_> = known.commits.iter().collect();
        let mut queue =
            Queue { repository, commits: BTreeMap::new(), order: BinaryHeap::new(), seen: HashSet::default() };
        let start = tip.head.iter().try_for_each(|head| queue.push(ObjectId::from_bytes_or_panic(head)));
        log.damage = start.err().map(|cause| format!("{cause:#}"));
        while log.commits.len() < MAX_COMMITS
            && queue.seen.len() < MAX_WALKED
            && let Some(commit) = queue.pop()
        {
            let hash = commit.id.as_bytes().to_vec();
            // Nothing but the former `HEAD` is left, and what that reaches is known.
            if queue.order.is_empty()
                && known.tip.head.as_ref() == Some(&hash)
                && known.tip.shallow == tip.shallow
                && known.damage.is_none()
            {
                let found: HashSet<_> = log.commits.iter().cloned().collect();
                log.commits.extend(known.commits.iter().filter(|hash| !found.contains(*hash)).cloned());
                break;
            }
            // The oldest commit of a shallow clone would seem to add every file.
            if tip.shallow.contains(&commit.id.to_string()) {
                log.commits.push(hash.clone());
                self.changes.insert((source.source.name.clone(), hash), (Vec::new(), commit));
                continue;
            }
            let parents = commit.parents.iter().map(|&parent| queue.push(parent)).fold(Ok(()), Result::and);
            let touches =
                if known_commits.contains(&hash) { Ok(true) } else { self.examine(source, repository, commit) };
            log.commits.extend(matches!(touches, Ok(true)).then_some(hash));
            log.damage = log.damage.or(parents.and(touches).err().map(|cause| format!("{cause:#}")));
        }
        log.commits.truncate(MAX_COMMITS);
        log
    }

    /// Whether `commit` touches the source, and is no merge.
    fn examine(&mut self, source: &TrackedSource, repository: &Repository, commit: Commit) -> Result<bool> {
        self.examined += 1;
        if self.examined == QUICK_COMMITS {
            self.progress.start(MAX_COMMITS as u64);
            (self.on_long_job)();
        }
        self.progress.advance(1);
        if commit.parents.len() > 1 {
            return Ok(false);
        }
        let paths = changes(source, repository, &commit);
        // A clone without trees still has the messages, all of which are about a source that is the whole checkout.
        let paths = paths.or_else(|cause| if source.path.is_empty() { Ok(Vec::new()) } else { Err(cause) })?;
        let touches = !paths.is_empty() || source.path.is_empty();
        if touches {
            self.changes.insert((source.source.name.clone(), commit.id.as_bytes().to_vec()), (paths, commit));
        }
        Ok(touches)
    }
}

fn changes(source: &TrackedSource, repository: &Repository, commit: &Commit) -> Result<Vec<String>> {
    let parent = commit.parents.first().map(|&parent| repository.commit(parent)).transpose()?;
    repository.changed_paths(parent.map(|parent| parent.tree), commit.tree, &source.path, MAX_FILES)
}

/// The commits that are yet to be visited.
struct Queue<'a> {
    repository: &'a Repository,
    commits: BTreeMap<ObjectId, Commit>,
    order: BinaryHeap<(i64, ObjectId)>,
    seen: HashSet<ObjectId>,
}

impl Queue<'_> {
    fn push(&mut self, id: ObjectId) -> Result<()> {
        if self.seen.insert(id) {
            let commit = self.repository.commit(id)?;
            self.order.push((commit.time, id));
            self.commits.insert(id, commit);
        }
        Ok(())
    }

    fn pop(&mut self) -> Option<Commit> {
        self.commits.remove(&self.order.pop()?.1)
    }
}
