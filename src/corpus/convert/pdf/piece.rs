//! Positioned text, and which of it lies in one row.

use pdf_inspector::TextItem;

/// How many ems two baselines of one row may be apart.
const ROW_TOLERANCE: f32 = 0.45;
/// A line of running text is at least this many ems long.
pub const MIN_LINE: f32 = 9.0;

/// Text on one baseline with no wide gap in it: a cell, or a line of a column.
#[derive(Clone, Default)]
pub struct Piece {
    pub text: String,
    pub left: f32,
    pub right: f32,
    /// It grows down the page.
    pub baseline: f32,
    pub size: f32,
    /// Whether it is an exponent or the mark of a footnote.
    pub is_raised: bool,
}

impl Piece {
    /// The item as it lies once the page has been turned back by so many quarter `turns`.
    pub fn upright(item: TextItem, turns: u8) -> Self {
        let TextItem { x, y, width, height, .. } = item;
        let (left, length, baseline, size) = match turns {
            1 => (y, height, x + width, width),
            2 => (-x - width, width, y + height, height),
            3 => (-y - height, height, -x, width),
            _ => (x, width, -item.line_y(), item.font_size),
        };
        Self {
            text: item.text,
            left,
            right: left + length,
            baseline,
            size: size.max(1.0),
            is_raised: item.baseline_shift > 0.0,
        }
    }

    /// Whether it could be a line of a paragraph.
    pub fn is_running(&self) -> bool {
        let letters = self.text.chars().filter(|c| c.is_alphabetic()).count();
        self.right - self.left >= MIN_LINE * self.size && letters * 2 > self.text.chars().count()
    }
}

/// From the top, and each from the left.
pub fn rows_of(mut pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    pieces.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut rows = Vec::<Vec<Piece>>::new();
    for piece in pieces {
        let is_level = |first: &Piece| piece.baseline - first.baseline <= ROW_TOLERANCE * first.size.min(piece.size);
        match rows.last_mut().filter(|row| is_level(&row[0])) {
            Some(row) => row.push(piece),
            None => rows.push(vec![piece]),
        }
    }
    rows.iter_mut().for_each(|row| row.sort_by(|a, b| a.left.total_cmp(&b.left)));
    rows
}
