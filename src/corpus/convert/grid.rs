//! A table as the cells that have text, and its Markdown. Time and memory follow those cells, not the area that they span.

use std::{collections::BTreeSet, ops::RangeInclusive, rc::Rc};

use super::outcome::Refusal;
use crate::support::text::{shorten, single_spaced};

/// Nobody counts more empty cells than this, so a longer gap is written as one.
const MAX_GAP: usize = 30;
/// How much of a merged cell's text is repeated in its further rows.
const LABEL_CHARS: usize = 200;

/// A row and a column.
pub type Position = (u32, u32);

#[derive(Default)]
pub struct Grid {
    cells: Vec<(Position, Rc<str>)>,
    /// The further rows of each merged cell.
    merges: Vec<(Position, RangeInclusive<u32>)>,
    bytes: usize,
}

impl Grid {
    /// Adds `text` to the cell at `position`, after any that it has.
    pub fn add(&mut self, position: Position, text: &str) -> Result<(), Refusal> {
        let words = single_spaced(text);
        if words.is_empty() { Ok(()) } else { self.push(position, words.replace('|', r"\|").into()) }
    }

    /// Makes the cell at `origin` span so many `rows`, its own included.
    pub fn merge(&mut self, origin: Position, rows: u32) {
        if rows > 1 {
            self.merges.push((origin, origin.0.saturating_add(1)..=origin.0.saturating_add(rows - 1)));
        }
    }

    fn push(&mut self, position: Position, text: Rc<str>) -> Result<(), Refusal> {
        self.bytes += text.len() + " | ".len();
        self.cells.push((position, text));
        Refusal::check_length(self.bytes)
    }

    /// Rows and columns without text are left out. A passage may have any rows, so a merged cell is repeated in each.
    pub fn into_markdown(mut self) -> Result<String, Refusal> {
        self.repeat_merged_cells()?;
        let columns = Vec::from_iter(BTreeSet::from_iter(self.cells.iter().map(|((_, column), _)| *column)));
        let mut text = String::new();
        for row in self.cells.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
            let is_first = text.is_empty();
            let mut done = 0;
            for cell in row.chunk_by(|(a, _), (b, _)| a == b) {
                let column = columns.partition_point(|&column| column < cell[0].0.1);
                let gap = column - done;
                text += &if gap > MAX_GAP && !is_first { "| … ".into() } else { "| ".repeat(gap) };
                text += "| ";
                text.extend(cell.iter().flat_map(|(_, part)| [part, " "]));
                done = column + 1;
            }
            if is_first {
                text += &format!("{}|\n{}", "| ".repeat(columns.len() - done), "| --- ".repeat(columns.len()));
            }
            text += "|\n";
        }
        Ok(text)
    }

    /// Leaves the cells sorted.
    fn repeat_merged_cells(&mut self) -> Result<(), Refusal> {
        self.cells.sort_by_key(|(position, _)| *position);
        let own = self.cells.len();
        let rows = BTreeSet::from_iter(self.cells.iter().map(|((row, _), _)| *row));
        for (origin, further) in std::mem::take(&mut self.merges) {
            let first = self.cells[..own].partition_point(|(position, _)| *position < origin);
            let Some((_, text)) = self.cells[..own].get(first).filter(|(position, _)| *position == origin) else {
                continue;
            };
            let label = Rc::<str>::from(shorten(text, LABEL_CHARS));
            for &row in rows.range(further) {
                self.push((row, origin.1), label.clone())?;
            }
        }
        self.cells.sort_by_key(|(position, _)| *position);
        self.cells.dedup();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_far_cell_and_a_tall_merge_cost_nothing() {
        let mut grid = Grid::default();
        for (position, text) in [((0, 0), "a"), ((0, 1), "b |\n c"), ((u32::MAX, 16_000), "d")] {
            grid.add(position, text).unwrap();
        }
        grid.merge((0, 0), u32::MAX);
        assert_eq!(grid.into_markdown().unwrap(), "| a | b \\| c | |\n| --- | --- | --- |\n| | | d |\n");
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn it_reads_as_the_dense_table_without_its_empty_rows_and_columns(
            dense in prop::collection::vec(prop::collection::vec("[a-z]?", 4), 1..6),
            (row, column, rows) in (0..5usize, 0..4usize, 1..4usize),
        ) {
            let mut dense = dense;
            let covered = row + 1..(row + rows).min(dense.len());
            covered.clone().for_each(|below| dense[below][column].clear());
            let mut grid = Grid::default();
            for (row, cells) in dense.iter().enumerate().rev() {
                (0..).zip(cells).for_each(|(column, text)| grid.add((row as u32, column), text).unwrap());
            }
            grid.merge((row as u32, column as u32), rows as u32);
            for below in covered {
                if !dense[below].concat().is_empty() {
                    dense[below][column] = dense[row][column].clone();
                }
            }
            let used = Vec::from_iter((0..4).filter(|&column| dense.iter().any(|cells| !cells[column].is_empty())));
            let expected = dense.iter().map(|cells| Vec::from_iter(used.iter().map(|&column| &*cells[column])).join("|"));
            let plain = |line: &str| line.replace(' ', "").trim_end_matches('|').to_owned();
            let expected = Vec::from_iter(expected.map(|line| plain(&format!("|{line}"))).filter(|line| !line.is_empty()));
            let text = grid.into_markdown().unwrap();
            prop_assert_eq!(Vec::from_iter(text.lines().filter(|line| !line.contains("---")).map(plain)), expected);
        }
    }
}
