//! What every derived thing needs: a home, and ways to notice change or damage, and to show progress.

mod key;
mod progress;
mod seals;
mod stamp;
pub mod upkeep;

pub use key::{CacheKey, CacheKind, FORMAT};
pub use progress::Progress;
pub use seals::Seals;
pub use stamp::{PathStamp, Stamp};
