//! Ties a memory to the words that it rests on, and finds out later whether they still stand, and where.
//!
//! Anchors are stored in journals, so what counts as a word and how a run of words is hashed must never change. New
//! rules get a new number in `Anchor::rules`.

mod anchor;
mod checking;
mod earlier;
mod making;
mod runs;
mod texts;
mod unparsed;
mod wording;
mod words;

pub use self::{
    anchor::Anchor,
    checking::{Checker, Standing},
    making::{Basis, anchors_for},
    wording::cues_in,
};
