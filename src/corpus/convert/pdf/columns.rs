//! Tells columns of running text, which are read one after the other, from those of a table, which is read by rows.

use super::piece::{Piece, rows_of};

/// How often a page is cut within a cut.
const MAX_DEPTH: usize = 6;
/// How many places for a gutter are tried at each depth.
const MAX_GUTTERS: usize = 6;
/// A line of running text is at least this many ems long.
const MIN_LINE: f32 = 9.0;

type Row = Vec<Piece>;

pub fn in_reading_order(cells: Vec<Piece>, is_right_to_left: bool) -> Vec<Row> {
    let mut ordered = Vec::new();
    read(&rows_of(cells), is_right_to_left, 0, &mut ordered);
    ordered
}

fn read(rows: &[Row], is_right_to_left: bool, depth: usize, ordered: &mut Vec<Row>) {
    for gutter in gutters(rows).into_iter().take(if depth < MAX_DEPTH { MAX_GUTTERS } else { 0 }) {
        let crosses = |row: &Row| row.iter().any(|cell| cell.left < gutter && cell.right > gutter - 0.3 * cell.size);
        let bands = rows.chunk_by(|a, b| !crosses(a) && !crosses(b));
        let bands: Vec<_> = bands.map(|band| (band, columns_of(band, gutter))).collect();
        if bands.iter().all(|(_, columns)| columns.is_none()) {
            continue;
        }
        let mut undivided = Vec::new();
        for (band, columns) in bands {
            let Some(mut columns) = columns else {
                undivided.extend_from_slice(band);
                continue;
            };
            if is_right_to_left {
                columns.reverse();
            }
            for part in [std::mem::take(&mut undivided)].into_iter().chain(columns) {
                read(&part, is_right_to_left, depth + 1, ordered);
            }
        }
        return read(&undivided, is_right_to_left, depth + 1, ordered);
    }
    ordered.extend_from_slice(rows);
}

/// The places just left of where several cells start, those with most running text first.
fn gutters(rows: &[Row]) -> Vec<f32> {
    let mut cells: Vec<_> = rows.iter().flatten().collect();
    cells.sort_by(|a, b| a.left.total_cmp(&b.left));
    let has_room = |first: &Piece| first.left - cells[0].left > MIN_LINE * first.size;
    let aligned =
        cells.chunk_by(|a, b| b.left - a.left < 0.1 * a.size).filter(|cells| cells.len() >= 3 && has_room(cells[0]));
    let mut found: Vec<_> =
        aligned.map(|cells| (cells.iter().filter(|cell| is_running(cell)).count(), cells[0].left - 0.1)).collect();
    found.sort_by_key(|(running, _)| std::cmp::Reverse(*running));
    found.into_iter().map(|(_, gutter)| gutter).collect()
}

fn is_running(cell: &Piece) -> bool {
    let letters = cell.text.chars().filter(|c| c.is_alphabetic()).count();
    cell.right - cell.left >= MIN_LINE * cell.size && letters * 2 > cell.text.chars().count()
}

/// The rows on each side of `gutter`, if those are two columns.
fn columns_of(band: &[Row], gutter: f32) -> Option<[Vec<Row>; 2]> {
    let (left, right) = band.iter().flatten().cloned().partition(|cell| cell.left < gutter);
    let columns = [left, right].map(rows_of);
    let [left, right] = columns.each_ref().map(|rows| Side::of(rows));
    let shared_rows = (left.rows + right.rows).saturating_sub(band.len());
    let both = |test: fn(&Side) -> bool| test(&left) && test(&right);
    // A table's cells are level with each other. What merely stands beside a column is not.
    let is_beside = |column: &Side, other: &Side| {
        column.continued >= 4 && column.continued * 2 >= column.rows && other.rows >= 3 && shared_rows * 2 < other.rows
    };
    let are_columns = both(|side| side.continued >= 2 && side.running * 4 >= side.rows)
        || both(|side| side.running >= 4 && side.running * 5 >= side.rows * 4)
        || is_beside(&left, &right)
        || is_beside(&right, &left);
    are_columns.then_some(columns)
}

/// How much the rows on one side of a gutter look like running text.
struct Side {
    rows: usize,
    /// The rows that have nothing but running text, perhaps after a bullet.
    running: usize,
    /// Those of them whose sentence goes on in the line below.
    continued: usize,
}

impl Side {
    fn of(rows: &[Row]) -> Self {
        let is_bullet = |cell: &&Piece| cell.text.trim().chars().count() == 1 && !cell.text.contains(char::is_numeric);
        let is_text = |row: &Row| {
            let mut cells = row.iter().skip_while(is_bullet).peekable();
            cells.peek().is_some() && cells.all(is_running)
        };
        let goes_on = |[row, below]: &&[Row; 2]| {
            let (line, next) = (&row[0], &below[0]);
            is_text(row)
                && next.baseline - line.baseline < 1.7 * line.size
                && next.text.trim_start().starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())
        };
        Self {
            rows: rows.len(),
            running: rows.iter().filter(|row| is_text(row)).count(),
            continued: rows.array_windows().filter(goes_on).count(),
        }
    }
}
