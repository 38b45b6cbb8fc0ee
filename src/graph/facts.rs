//! What memories and reports are listed and filtered by.

use std::borrow::Cow;

use super::Node;
use crate::{contracts::Kind, support::date::moment_of};

#[derive(Clone, Debug)]
pub struct Facts<Text = Box<str>> {
    pub kind: Kind,
    /// The entry's date, in milliseconds since 1970.
    pub moment: Option<i64>,
    /// The agent, or else git's name for the person.
    pub author: Option<Text>,
    pub status: Option<Text>,
    /// The cluster of a memory.
    pub scope: Option<Text>,
}

impl<'a, Text: From<Cow<'a, str>>> Facts<Text> {
    pub fn of(node: &Node<'a>) -> Self {
        Self {
            kind: node.kind(),
            moment: node.date().and_then(|date| moment_of(&date, false)),
            author: node.data.text("agent").or_else(|| node.data.text("user")).map(Text::from),
            status: node.data.text("status").map(Text::from),
            scope: node.scope().map(Text::from),
        }
    }
}
