//! A snapshot as flat arrays in one mapped file. It opens at once, and all processes share its pages.

mod columns;
mod dictionary;
mod file;
mod layout;
mod notes;
mod write;

use std::{fs::File, path::Path, sync::OnceLock};

use anyhow::{Result, ensure};
use memmap2::{Mmap, MmapMut};

use self::layout::{Contents, NONE, Summary, id_slot};
pub use self::{columns::Column, file::Strings, write::compile};
use super::Facts;
use crate::support::cache::{self, Stamp};

pub struct Compiled {
    bytes: Mmap,
    contents: Contents,
}

impl Compiled {
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: boop never changes this file once it has its name.
        let compiled = Self::from_map(unsafe { Mmap::map(&File::open(path)?) }?)?;
        // Nodes and links are wanted one at a time, so from a cold disk reading ahead only delays them.
        #[cfg(unix)]
        for text in [compiled.contents.nodes, compiled.contents.links].map(file::StringsAt::text_range) {
            compiled.bytes.advise_range(memmap2::Advice::Random, text.start, text.len()).ok();
        }
        Ok(compiled)
    }

    /// Checks the checksum of the whole file, which opening does not.
    pub fn verify(&self) -> Result<()> {
        self.prepare_scan();
        file::verify(&self.bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut map = MmapMut::map_anon(bytes.len())?;
        map.copy_from_slice(bytes);
        Self::from_map(map.make_read_only()?)
    }

    fn from_map(bytes: Mmap) -> Result<Self> {
        let contents: Contents = file::read_contents(&bytes)?;
        ensure!(contents.version == cache::FORMAT, "it is from another version");
        Ok(Self { bytes, contents })
    }

    /// The graph of someone who has no snapshot: a root for memories to hang from.
    pub fn bare() -> &'static Self {
        static BARE: OnceLock<Compiled> = OnceLock::new();
        BARE.get_or_init(|| {
            let json = r#"{"meta": {"root": "core"}, "nodes": [{"id": "core", "type": "root", "label": "core"}]}"#;
            let mut bytes = Vec::new();
            super::Snapshot::parse(json)
                .and_then(|snapshot| compile(&snapshot, Stamp::default(), &mut bytes))
                .and_then(|_| Self::from_bytes(&bytes))
                .expect("the snapshot is fixed")
        })
    }

    /// Asks the system to load the nodes' JSON, all of which is about to be read.
    pub fn prepare_scan(&self) {
        #[cfg(unix)]
        for start in self.contents.nodes.text_range().step_by(1 << 17) {
            self.bytes.advise_range(memmap2::Advice::WillNeed, start, (1 << 17).min(self.bytes.len() - start)).ok();
        }
    }

    pub fn summary(&self) -> &Summary {
        &self.contents.summary
    }

    pub fn node(&self, node: u32) -> &str {
        self.contents.nodes.of(&self.bytes).get(node)
    }

    pub fn id(&self, node: u32) -> &str {
        self.contents.ids.of(&self.bytes).get(node)
    }

    pub fn link(&self, link: u32) -> &str {
        self.contents.links.of(&self.bytes).get(link)
    }

    pub fn find(&self, id: &str) -> Option<u32> {
        let table = self.contents.id_table.of(&self.bytes);
        Some(table[id_slot(table, self.contents.ids.of(&self.bytes), id)]).filter(|&node| node != NONE)
    }

    /// The edges of `node`, each as the number of the node at its other end and that of its link.
    pub fn edges(&self, node: u32) -> &[[u32; 2]] {
        let starts = &self.contents.edge_starts.of::<u32>(&self.bytes)[node as usize..];
        &self.contents.edges.of(&self.bytes)[starts[0] as usize..starts[1] as usize]
    }

    /// For each node, the number of its `parent`, or one that no node has.
    pub fn parents(&self) -> &[u32] {
        self.contents.parents.of(&self.bytes)
    }

    pub fn importance(&self, node: u32) -> f64 {
        self.contents.importances.of(&self.bytes)[node as usize]
    }

    pub fn ranked(&self) -> &[u32] {
        self.contents.ranked.of(&self.bytes)
    }

    /// The lower-cased label and then the id of each node of [`Self::ranked`].
    pub fn names(&self) -> Strings<'_> {
        self.contents.names.of(&self.bytes)
    }

    pub fn sorted_names(&self) -> &[u32] {
        self.contents.sorted_names.of(&self.bytes)
    }

    /// The nodes that are memories or reports.
    pub fn notes(&self) -> impl Iterator<Item = (u32, Facts<&str>)> {
        self.contents.notes.of(&self.bytes)
    }

    /// Only fields whose values are short have a column.
    pub fn column(&self, field: &str) -> Option<Column<'_>> {
        self.contents.columns.iter().find(|column| column.field == field).map(|column| column.of(&self.bytes))
    }
}
