//! Gathers a page's pieces of text into rows, and writes each row as a line.

use std::collections::{BTreeMap, HashSet};

use pdf_inspector::TextItem;

use super::{
    columns,
    piece::{Piece, rows_of},
    right_to_left::{self, direction},
};
use crate::support::text::single_spaced;

// These are in ems.
const WORD_GAP: f32 = 0.12;
/// A wider gap parts two cells or two columns.
const CELL_GAP: f32 = 0.9;
/// A greater step from one baseline to the next starts a paragraph.
const PARAGRAPH_STEP: f32 = 1.9;

#[derive(Default)]
pub struct Line {
    pub text: String,
    /// Whether it ends in a short cell, from which no word goes on to the next line.
    pub is_table_row: bool,
}

impl From<String> for Line {
    fn from(text: String) -> Self {
        Self { text, is_table_row: false }
    }
}

/// The page's lines in reading order, with an empty one between paragraphs. Text that is turned comes last.
pub fn of_page(items: Vec<TextItem>, vertical_fonts: &HashSet<String>) -> Vec<Line> {
    let mut by_turns = BTreeMap::<u8, Vec<Piece>>::new();
    for mut item in items.into_iter().filter(|item| !item.text.trim().is_empty()) {
        if vertical_fonts.contains(&item.font) {
            (item.rotation, item.y, item.width, item.height) = (270.0, item.y - item.width, item.height, item.width);
        }
        // A slanted watermark must not join the lines that it crosses.
        let is_slanted = ((item.rotation + 10.0) % 90.0) > 20.0;
        let turns = if is_slanted { 4 } else { (item.rotation / 90.0).round() as u8 % 4 };
        by_turns.entry(turns).or_default().push(Piece::upright(item, turns));
    }
    by_turns.into_values().flat_map(of_pieces).collect()
}

fn of_pieces(mut pieces: Vec<Piece>) -> Vec<Line> {
    right_to_left::put_in_order(&mut pieces);
    let leaning: i64 = pieces.iter().map(|piece| direction(&piece.text)).sum();
    let is_right_to_left = leaning < 0;
    let cells = rows_of(pieces).into_iter().flat_map(|row| cells_of(row, is_right_to_left));
    let mut lines = Vec::new();
    let mut above: Option<Piece> = None;
    for row in columns::in_reading_order(cells.collect(), is_right_to_left) {
        let is_table_row = matches!(&row[..], [_, .., last] if !last.is_running());
        let line = joined(row, is_right_to_left);
        let step = above.map_or(0.0, |above| (line.baseline - above.baseline) / line.size.min(above.size));
        lines.extend((step > PARAGRAPH_STEP).then(Line::default));
        lines.push(Line { text: single_spaced(&line.text), is_table_row });
        above = Some(line);
    }
    lines
}

fn cells_of(mut row: Vec<Piece>, is_right_to_left: bool) -> Vec<Piece> {
    // Some programs make bold by drawing a text twice.
    row.dedup_by(|later, earlier| later.text == earlier.text && later.left - earlier.left < WORD_GAP * later.size);
    let cells = row.chunk_by(|a, b| b.left - a.right < CELL_GAP * a.size.min(b.size));
    cells.map(|cell| joined(cell.to_vec(), is_right_to_left)).collect()
}

/// Joins `pieces`, which are sorted from the left. A run of them that reads against the page keeps its own direction.
fn joined(mut pieces: Vec<Piece>, is_right_to_left: bool) -> Piece {
    let (left, right) = (pieces[0].left, pieces.iter().map(|piece| piece.right).fold(f32::MIN, f32::max));
    let longest = pieces.iter().max_by_key(|piece| piece.text.len()).unwrap_or(&pieces[0]);
    let (baseline, size) = (longest.baseline, longest.size);
    let is_right_to_left = is_right_to_left && pieces.iter().any(|piece| direction(&piece.text) <= 0);
    if is_right_to_left {
        pieces.reverse();
    }
    let is_contrary =
        |piece: &Piece| if is_right_to_left { direction(&piece.text) > 0 } else { direction(&piece.text) < 0 };
    pieces.chunk_by_mut(|a, b| is_contrary(a) && is_contrary(b)).for_each(<[_]>::reverse);
    let mut text = pieces[0].text.clone();
    for [before, piece] in pieces.array_windows() {
        let gap = (piece.left - before.right).max(before.left - piece.right);
        let em = before.size.min(piece.size);
        // What overlaps is no more one word than what is apart.
        if !(-0.5 * em..=WORD_GAP * em).contains(&gap) {
            text.push(' ');
        } else if piece.is_raised && !before.is_raised && before.text.ends_with(|c: char| c.is_ascii_digit()) {
            // Otherwise 10⁶ would read as 106.
            text.push('^');
        }
        text += &piece.text;
    }
    Piece { text, left, right, baseline, size, is_raised: false }
}
