//! What every derived thing needs: a home, and ways to notice change or damage, and to show progress.

mod key;
mod progress;
mod seals;
mod stamp;
pub mod upkeep;

pub use key::{CacheKey, CacheKind};
pub use progress::Progress;
pub use seals::Seals;
pub use stamp::{PathStamp, Stamp};

/// Names the format of everything derived. Raise it when a stored form or the analyzer changes.
pub const FORMAT: &str = "9";
