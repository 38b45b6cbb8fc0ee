//! What boop needs of MCP both as a server and as a client.

mod lines;
mod message;
mod tools;

pub use lines::{LineReader, LineTransport, Outbox};
pub use message::{MESSAGE_LIMIT, parse_from_client, parse_message};
pub use tools::{definition_of, describe};
