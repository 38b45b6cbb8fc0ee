//! The protocols. Nothing here knows what any tool does.

pub mod bridge;
pub mod http;
mod limits;
mod mcp;
pub mod stdio;
