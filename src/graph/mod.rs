//! The graph: a snapshot in compiled form, journal entries laid over it, queries on both, and the org.

pub mod build;
mod compiled;
mod count;
mod facts;
mod links;
mod neighbors;
mod node;
mod node_list;
mod org;
mod overlay;
mod path;
mod search;
mod snapshot;
mod view;

pub use compiled::{Compiled, compile};
pub use count::CountQuery;
pub use facts::Facts;
pub use neighbors::{Neighborhood, Reach};
pub use node::{Link, Node};
pub use org::Org;
pub use overlay::{Overlay, OverlayLink, OverlayNode};
pub use snapshot::Snapshot;
pub use view::Graph;
