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
    /// Of the snapshot file.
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
    /// Open addressing, from an id's hash to its node.
    pub id_table: Array,
    /// Where each node's edges start.
    pub edge_starts: Array,
    /// The node at the other end and the link, in the links' file order.
    pub edges: Array,
    /// Each node's weight, as far as it counts.
    pub importances: Array,
    /// The nodes in the order that search prefers them.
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
