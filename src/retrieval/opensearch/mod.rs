//! OpenSearch as the engine, for a corpus that has outgrown one machine. It is sent boop's own terms
//! and blocks, so the analyzer and the ranking are the same as with tantivy.

mod about;
mod client;
mod cluster;
mod load;
mod loader;
mod reader;

pub use self::{about::About, cluster::Cluster, load::Uploaded, reader::ClusterReader};
