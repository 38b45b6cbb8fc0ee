//! The stores that remember what each conversation has been sent.

mod file;
mod limits;
mod memory;

pub use self::{file::FileSessions, memory::MemorySessions};
