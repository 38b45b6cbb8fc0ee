//! Tool calls with typed answers, for the command line and `boop view`.

mod call;
mod citation;
mod entry;

pub use self::{
    call::{call, is_for_want_of_a_source, read_on},
    citation::citation,
    entry::{Edit, Entry, Resaved},
};
