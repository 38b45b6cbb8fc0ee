//! Which arrays a compiled graph has. Its writer and its reader share this.

use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    columns::ColumnAt,
    file::{Array, Strings, StringsAt},
    notes::NotesAt,
};
use crate::support::cache::Stamp;

/// Marks an empty slot.
pub const NONE: u32 = u32::MAX;

/// What a snapshot says of itself.
#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct Summary {
    /// The stamp of the snapshot file that was compiled.
    pub stamp: Stamp,
    pub root: String,
    pub layers: Vec<String>,
    pub nodes: u32,
    pub links: u32,
    pub warnings: Vec<String>,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub struct Contents {
    pub version: String,
    pub summary: Summary,
    pub nodes: StringsAt,
    pub links: StringsAt,
    pub ids: StringsAt,
    /// A hash table with open addressing, from an id to its node's number.
    pub id_table: Array,
    /// Where each node's edges start.
    pub edge_starts: Array,
    /// Each edge is the number of the node at its other end and that of its link, in the links' file order.
    pub edges: Array,
    /// Each node's `parent`, or [`NONE`].
    pub parents: Array,
    /// Each node's importance, which is its weight up to a cap.
    pub importances: Array,
    /// The nodes, the most important first.
    pub ranked: Array,
    /// The lower-cased label and id of each of `ranked`.
    pub names: StringsAt,
    /// Indexes into `names`, in alphabetical order.
    pub sorted_names: Array,
    pub columns: Vec<ColumnAt>,
    pub notes: NotesAt,
}

/// The slot that holds `id`, or the empty one where it belongs. The table's size is a power of two.
pub fn id_slot(table: &[u32], ids: Strings, id: &str) -> usize {
    let start = xxh3_64(id.as_bytes()) as usize & (table.len() - 1);
    let mut slots = (0..table.len()).map(|step| (start + step) & (table.len() - 1));
    slots.find(|&slot| table[slot] == NONE || ids.bytes(table[slot]) == id.as_bytes()).expect("the table is never full")
}
