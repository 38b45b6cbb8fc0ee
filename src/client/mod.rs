//! Tool calls with typed answers, for whatever shows them to a person.

mod call;
mod entry;

pub use self::{
    call::call,
    entry::{Entry, Saved, is_own_title},
};
