//! The tools, a file for each family. To add one, write its file and name it in [`Registry::new`].

mod arguments;
mod dispatcher;
mod fitting;
mod get_context;
mod graph;
mod memory;
mod mounted;
mod org;
mod read;
mod recall;
mod registry;
mod schema;
mod search;
mod status;
mod tool;
mod writeups;

pub use arguments::Checker;
pub use dispatcher::Dispatcher;
pub use registry::Registry;
pub use status::Status;
