//! The protocols. Nothing here knows what any tool does.

mod calls;
pub mod http;
mod instructions;
pub mod limits;
mod mcp;
pub mod protocol;
pub mod stdio;
