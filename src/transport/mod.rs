//! The protocols. Nothing here knows what any tool does.

pub mod bridge;
mod calls;
pub mod http;
mod lane;
mod limits;
mod mcp;
pub mod stdio;
