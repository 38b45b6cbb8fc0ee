//! The facts of a snapshot's memories and reports, so that listing them parses none.

use std::{borrow::Cow, io};

use borsh::{BorshDeserialize, BorshSerialize};

use super::{
    columns::Column,
    dictionary::Dictionary,
    file::{Array, ArrayWriter, StringsAt},
};
use crate::{
    contracts::Kind,
    graph::{Facts, Node},
};

/// The node, whether it is a report, and the codes of its author, status and scope.
type Row = [u32; 5];

#[derive(BorshSerialize, BorshDeserialize)]
pub struct NotesAt {
    rows: Array,
    moments: Array,
    values: StringsAt,
}

impl NotesAt {
    pub fn of<'a>(&self, file: &'a [u8]) -> impl Iterator<Item = (u32, Facts<&'a str>)> {
        let values = self.values.of(file);
        let text = move |code: u32| code.checked_sub(1).map(|index| values.get(index));
        let rows = self.rows.of::<Row>(file).iter().zip(self.moments.of(file));
        rows.map(move |(&[node, is_report, author, status, scope], &moment)| {
            let facts = Facts {
                kind: if is_report == 0 { Kind::Memory } else { Kind::Report },
                moment: (moment != Column::NO_DATE).then_some(moment),
                author: text(author),
                status: text(status),
                scope: text(scope),
            };
            (node, facts)
        })
    }
}

#[derive(Default)]
pub struct NotesBuilder {
    rows: Vec<Row>,
    moments: Vec<i64>,
    dictionary: Dictionary,
}

impl NotesBuilder {
    pub fn add(&mut self, row: usize, node: &Node) {
        if node.kind() == Kind::Node {
            return;
        }
        let Facts { kind, moment, author, status, scope } = Facts::<Cow<str>>::of(node);
        let [author, status, scope] =
            [author, status, scope].map(|text| text.map_or(0, |text| self.dictionary.code_of(&text)));
        self.rows.push([row as u32, (kind == Kind::Report).into(), author, status, scope]);
        self.moments.push(moment.unwrap_or(Column::NO_DATE));
    }

    pub fn write(self, writer: &mut ArrayWriter) -> io::Result<NotesAt> {
        Ok(NotesAt {
            rows: writer.array(&self.rows)?,
            moments: writer.array(&self.moments)?,
            values: writer.strings(self.dictionary.values)?,
        })
    }
}
