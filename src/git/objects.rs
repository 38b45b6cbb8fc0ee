//! Reads commits, and the files that they change, from git's object database.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs::{Encoding, UTF_8};
pub use gix_hash::ObjectId;
use gix_object::{CommitRef, Find, TreeRefIter};
use gix_pack::cache::{lru, object};

use super::{checkout::GitDirs, config::GitConfig};

/// Each of the two caches. Successive commits share most of their trees, which are stored as changes to each other.
const CACHE_BYTES: usize = 16 << 20;
/// No commit or tree that a person made is larger.
const MAX_OBJECT_BYTES: usize = 64 << 20;
/// How many trees are compared for one commit. A crafted tree can name another a million times over.
const MAX_COMPARED_TREES: usize = 5000;

/// As in git.
const MAX_SYMBOLIC_STEPS: usize = 5;

pub struct Repository {
    objects: gix_odb::Handle,
    references: gix_ref::file::Store,
}

pub struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
    /// When it was committed, in seconds since 1970.
    pub time: i64,
    pub author: String,
    /// When it was written, in seconds since 1970.
    pub author_time: i64,
    pub message: String,
}

/// Whether each name in a tree is a tree, and its id.
type Entries = BTreeMap<Vec<u8>, (bool, ObjectId)>;

impl Repository {
    pub fn open(dirs: &GitDirs, config: &GitConfig) -> Result<Self> {
        ensure!(
            !dirs.common.join("reftable").exists(),
            "boop cannot read a reftable. `git refs migrate --ref-format=files` converts it"
        );
        let options = gix_odb::store::init::Options { alloc_limit_bytes: Some(MAX_OBJECT_BYTES), ..Default::default() };
        let mut objects = gix_odb::at_opts(dirs.common.join("objects"), config.hash, None, options)?
            .with_pack_cache(|| Box::new(lru::MemoryCappedHashmap::new(CACHE_BYTES)))
            .with_object_cache(|| Box::new(object::MemoryCappedHashmap::new(CACHE_BYTES)));
        // A shallow clone lacks objects by design, so a miss is no reason to look for new packs.
        objects.refresh_never();
        let references =
            gix_ref::file::Store::for_linked_worktree(dirs.worktree.clone(), dirs.common.clone(), config.hash);
        Ok(Self { objects, references })
    }

    /// `None` if the branch has no commit yet.
    pub fn head(&self) -> Result<Option<ObjectId>> {
        let mut reference = self.references.find("HEAD").map_err(described)?;
        for _ in 0..MAX_SYMBOLIC_STEPS {
            let Some(name) = reference.target.try_name() else { break };
            let Some(target) = self.references.try_find(name).map_err(described)? else { return Ok(None) };
            reference = target;
        }
        Ok(reference.target.try_id().map(ToOwned::to_owned))
    }

    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        let bytes = self.read(id)?;
        let commit = CommitRef::from_bytes(&bytes, id.kind()).map_err(described)?;
        let author = commit.author().ok();
        let encoding = commit.encoding.and_then(|label| Encoding::for_label(label)).unwrap_or(UTF_8);
        let decoded = |bytes: &[u8]| encoding.decode(bytes).0.into_owned();
        Ok(Commit {
            id,
            tree: commit.tree(),
            parents: commit.parents().collect(),
            time: commit.time().map_or(0, |time| time.seconds),
            author: author.map(|author| decoded(author.name)).unwrap_or_default(),
            author_time: author.map_or(0, |author| author.seconds()),
            message: decoded(commit.message),
        })
    }

    /// The paths at or below `within` that differ between two trees, up to `limit`. A first commit has no `old` tree.
    pub fn changed_paths(
        &self,
        old: Option<ObjectId>,
        new: ObjectId,
        within: &str,
        limit: usize,
    ) -> Result<Vec<String>> {
        let is_within = |path: &str| {
            within.is_empty() || path.strip_prefix(within).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let leads_within = |path: &str| within.strip_prefix(path).is_some_and(|rest| rest.starts_with('/'));
        let mut changed = Vec::new();
        let mut pending = vec![(String::new(), old, Some(new))];
        for _ in 0..MAX_COMPARED_TREES {
            let Some((folder, old, new)) = pending.pop().filter(|_| changed.len() < limit) else { break };
            let (old, new) = self.differing_entries(old, new)?;
            for name in old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))) {
                let path = format!("{folder}{}", String::from_utf8_lossy(name));
                let sides = [old.get(name), new.get(name)];
                let [old_tree, new_tree] = sides.map(|side| side.filter(|(is_tree, _)| *is_tree).map(|(_, id)| *id));
                if old_tree.or(new_tree).is_some() && (is_within(&path) || leads_within(&path)) {
                    pending.push((format!("{path}/"), old_tree, new_tree));
                }
                if sides.into_iter().flatten().any(|(is_tree, _)| !is_tree) && is_within(&path) {
                    changed.push(path);
                }
            }
        }
        changed.sort_unstable();
        changed.truncate(limit);
        Ok(changed)
    }

    /// The entries of each tree that the other lacks, or has with another id.
    fn differing_entries(&self, old: Option<ObjectId>, new: Option<ObjectId>) -> Result<(Entries, Entries)> {
        let Some(hash) = old.or(new).map(|id| id.kind()) else { return Ok(Default::default()) };
        let [old, new] = [old, new].map(|id| id.map_or(Ok(Vec::new()), |id| self.read(id)));
        let (old, new) = (old?, new?);
        let entries = |bytes| TreeRefIter::from_bytes(bytes, hash).collect::<Result<Vec<_>, _>>().map_err(described);
        let (old, new) = (entries(&old)?, entries(&new)?);
        // Trees are sorted, and most commits change one entry, so the runs at both ends are alike.
        let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[same_start..], &new[same_start..]);
        let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let [mut old, mut new] = [old, new].map(|entries| -> Entries {
            let rest = entries[..entries.len() - same_end].iter();
            rest.map(|entry| (entry.filename.to_vec(), (entry.mode.is_tree(), entry.oid.to_owned()))).collect()
        });
        old.retain(|name, entry| new.get(name) != Some(entry) || new.remove(name).is_none());
        Ok((old, new))
    }

    fn read(&self, id: ObjectId) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let found = self.objects.try_find(&id, &mut bytes).map_err(described)?;
        Ok(found.with_context(|| format!("the object {id} is missing. Run `git fsck`"))?.data.to_vec())
    }
}

fn described(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("{error}")
}
