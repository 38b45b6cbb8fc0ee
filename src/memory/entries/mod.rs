//! The state that journal lines produce. Order and repeats do not matter, so any two sets of lines can be merged.

mod change;
mod marks;
mod origins;
mod restating;
mod sum;
mod supersessions;

pub use self::{change::Change, origins::Origins, sum::Entries};
