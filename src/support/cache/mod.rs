//! What every derived thing needs: a home, and ways to notice change or damage, and to show progress.

mod key;
mod progress;
mod stamp;
pub mod upkeep;
mod verified;

pub use key::{CacheKey, CacheKind, FORMAT};
pub use progress::Progress;
pub use stamp::{PathStamp, Stamp};
pub use verified::VerifiedFiles;
