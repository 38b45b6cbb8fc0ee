//! What any program needs, and that knows nothing of search, graphs or memories.

pub mod cache;
pub mod date;
pub mod deadline;
pub mod files;
pub mod json;
pub mod net;
pub mod parallel;
pub mod text;
pub mod tokens;
pub mod warnings;
