//! What the router and the parts around it say to each other. This module knows no other.

mod caller;
mod context;
mod embedder;
mod excerpt;
mod graph;
mod health;
mod retrieval;
mod sessions;
mod telemetry;
mod tools;

pub(crate) use caller::{Caller, CancellableHost};
pub use context::{ContextPayload, ContextRequest, OfferedTool, SessionReport, ToolListing, ToolResult};
pub(crate) use embedder::{Embedder, TextRefused};
pub(crate) use excerpt::Excerpt;
pub use graph::{AgentSlice, GraphLink, GraphView};
pub(crate) use health::Health;
pub use retrieval::{ContextDocument, Kind, Passage, QueryRetriever, RetrievalRequest, Retrieved};
pub use sessions::{Session, SessionStore};
pub use telemetry::{CallRecord, Telemetry};
pub use tools::{CallError, Effect, McpHost, ToolDefinition};

/// A token is this many bytes of UTF-8, whatever the model.
pub const BYTES_PER_TOKEN: usize = 4;
