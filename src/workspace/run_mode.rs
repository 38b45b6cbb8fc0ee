//! How long a process lives, which decides what it waits for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunMode {
    /// Starts indexing at once and watches folders. A call waits for the index only so long.
    Server,
    /// Does only what its one answer needs, and waits for as long as that takes.
    Command,
    /// Has about a second, and so leaves conversions to servers and other commands.
    Hook,
}
