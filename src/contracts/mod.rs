//! The types and traits between the router and the other modules. This module depends on none of them.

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
pub(crate) use excerpt::{BriefMemory, Excerpt};
pub use graph::{AgentSlice, GraphLink, GraphView};
pub(crate) use health::Health;
pub use retrieval::{Change, ContextDocument, Kind, Lead, Passage, QueryRetriever, RetrievalRequest, Retrieved};
pub use sessions::{Session, SessionStore};
pub use telemetry::{CallRecord, Telemetry};
pub use tools::{CallError, Effect, McpHost, ToolDefinition};

/// Budgets count this many bytes of UTF-8 as one token, whatever the model.
pub const BYTES_PER_TOKEN: usize = 4;
/// The largest budget that a call may have.
pub(crate) const MAX_TOKENS: usize = 25_000;
