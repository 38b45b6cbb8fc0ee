//! What every derived thing needs: a home, and ways to notice change and to show progress.

mod key;
mod progress;
mod stamp;
mod watch;

pub use key::CacheKey;
pub use progress::Progress;
pub use stamp::Stamp;
pub use watch::FolderWatch;

/// Names the format of everything derived. Raise it when a stored form or the analyzer changes.
pub const FORMAT: &str = "1";
