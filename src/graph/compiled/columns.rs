//! Dictionary-coded columns, so that counting a million nodes parses none of them.

use std::io;

use borsh::{BorshDeserialize, BorshSerialize};

use super::{
    dictionary::Dictionary,
    file::{Array, ArrayWriter, Strings, StringsAt},
};
use crate::{
    graph::node::{Node, text_of},
    support::date::moment_of,
};

/// Each column costs four bytes a node. Other fields are counted from the nodes' JSON.
const MAX_COLUMNS: usize = 32;
/// A field with a longer value is prose, which nobody groups by.
const LONGEST_VALUE: usize = 80;

pub struct Column<'a> {
    /// For each node: 0 if it lacks the field, else one more than its value's index.
    pub codes: &'a [u32],
    pub values: Strings<'a>,
    /// For each value, its time in milliseconds, or [`Column::NO_DATE`].
    pub moments: &'a [i64],
}

impl Column<'_> {
    pub const NO_DATE: i64 = i64::MIN;
}

#[derive(BorshSerialize, BorshDeserialize)]
pub struct ColumnAt {
    pub field: String,
    codes: Array,
    values: StringsAt,
    moments: Array,
}

impl ColumnAt {
    pub fn of<'a>(&self, file: &'a [u8]) -> Column<'a> {
        Column { codes: self.codes.of(file), values: self.values.of(file), moments: self.moments.of(file) }
    }
}

#[derive(Default)]
struct Growing {
    codes: Vec<u32>,
    dictionary: Dictionary,
}

/// Where in a node a field lies.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Own,
    Data,
}

#[derive(Default)]
pub struct ColumnsBuilder {
    /// Each field's level, key and column. The column is `None` once the field has had too long a value.
    columns: Vec<(Level, String, Option<Growing>)>,
}

impl ColumnsBuilder {
    pub fn add(&mut self, row: usize, node: &Node) {
        let own = node.fields.iter().filter(|(key, _)| !matches!(*key, "id" | "label" | "data"));
        for (key, value) in own {
            self.set(row, Level::Own, key, value);
        }
        for (key, value) in node.data.iter() {
            self.set(row, Level::Data, key, value);
        }
    }

    fn set(&mut self, row: usize, level: Level, key: &str, value: &str) {
        let place = self.columns.iter().position(|column| column.0 == level && column.1 == key);
        if place.is_none() {
            if self.columns.len() == MAX_COLUMNS || level == Level::Own && key.starts_with("data.") {
                return;
            }
            self.columns.push((level, key.to_owned(), Some(Growing::default())));
        }
        let place = place.unwrap_or(self.columns.len() - 1);
        let slot = &mut self.columns[place].2;
        let Some(column) = slot else { return };
        let Some(text) = text_of(value) else { return };
        if text.len() > LONGEST_VALUE {
            *slot = None;
            return;
        }
        column.codes.resize(row, 0);
        column.codes.push(column.dictionary.code_of(&text));
    }

    pub fn write(self, rows: usize, writer: &mut ArrayWriter) -> io::Result<Vec<ColumnAt>> {
        let mut written = Vec::new();
        for (level, key, column) in self.columns {
            let Some(Growing { mut codes, dictionary: Dictionary { values, .. } }) = column else { continue };
            codes.resize(rows, 0);
            let moment = |index| moment_of(values.as_strings().get(index), false).unwrap_or(Column::NO_DATE);
            let moments = writer.array(&(0..values.as_strings().ends.len() as u32).map(moment).collect::<Vec<_>>())?;
            written.push(ColumnAt {
                field: if level == Level::Data { format!("data.{key}") } else { key },
                codes: writer.array(&codes)?,
                values: writer.strings(values)?,
                moments,
            });
        }
        Ok(written)
    }
}
