//! Support for cached data: folder names, change and corruption detection, clean-up and progress.

mod key;
mod progress;
mod stamp;
pub mod upkeep;
mod verified;

pub use key::{CacheKey, CacheKind, FORMAT};
pub use progress::Progress;
pub use stamp::{PathStamp, Stamp};
pub use verified::VerifiedFiles;
