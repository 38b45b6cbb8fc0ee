//! The graph: a snapshot in compiled form, journal entries laid over it, queries on both, and the org.

mod compiled;
mod count;
mod node;
mod org;
mod overlay;
mod search;
mod snapshot;
mod view;
mod walk;

pub use compiled::{Compiled, compile};
pub use count::Census;
pub use node::{Link, Node};
pub use org::Org;
pub use overlay::{Overlay, OverlayLink, OverlayNode};
pub use snapshot::Snapshot;
pub use view::Graph;
pub use walk::Neighborhood;
