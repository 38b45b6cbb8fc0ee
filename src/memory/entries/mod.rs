//! What lines add up to. Their order does not matter, and neither does a repeat, so any two sets of them can be merged.

mod change;
mod marks;
mod origins;
mod restating;
mod sum;
mod supersessions;

pub use self::{change::Change, origins::Origins, sum::Entries};
