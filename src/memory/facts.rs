//! What memories and reports are listed and filtered by.

use crate::{contracts::Kind, date::moment_of, graph::Node};

#[derive(Clone, Debug)]
pub struct Facts {
    pub kind: Kind,
    /// Its date in milliseconds.
    pub moment: Option<i64>,
    pub author: Option<Box<str>>,
    pub status: Option<Box<str>>,
    /// The cluster of a memory.
    pub scope: Option<Box<str>>,
}

impl Facts {
    pub fn of(node: &Node) -> Self {
        Self {
            kind: node.kind(),
            moment: node.date().and_then(|date| moment_of(&date, false)),
            author: node.data.text("agent").map(Box::from),
            status: node.data.text("status").map(Box::from),
            scope: node.scope().map(Box::from),
        }
    }
}
