//! The tools, a file for each family. To add one, write its file and name it in [`Registry::new`].

mod arguments;
pub mod bridge;
pub mod client;
mod dispatcher;
mod fitting;
mod get_context;
mod graph;
mod host;
mod memory;
mod mounted;
mod mounts;
mod org;
mod read;
mod recall;
mod registry;
mod schema;
mod search;
mod status;
mod telemetry;
mod tool;
mod usages;
mod writeups;

pub use host::Boop;
pub use registry::Registry;
pub use search::PAGED_HITS;
pub use status::{Files, IndexState, MAX_FILES, Status};
