//! What boop needs of MCP both as a server and as a client.

mod lines;
mod message;
mod tools;

pub use lines::{LineTransport, Outbox, read_line};
pub use message::{MESSAGE_LIMIT, parse_message};
pub use tools::{definition_of, describe};
