//! Tells columns of running text, which are read one after the other, from those of a table, which is read by rows.

use super::piece::{MIN_LINE, Piece, rows_of};

/// How often a page is cut within a cut.
const MAX_DEPTH: usize = 6;
/// How many places for a gutter are tried at each depth.
const MAX_GUTTERS: usize = 6;
/// How many ems the first lines of a column's paragraphs may hang out to its left.
const MAX_HANG: u8 = 4;
/// A greater step, in ems, from one baseline to the next is not that of one paragraph.
const LINE_STEP: f32 = 1.7;
/// A line that was broken for lack of room has come at least this much of the way to the next column.
const FULL_LINE: f32 = 0.7;
/// How many ems short of a gutter a cell must end, and how many two cells may be apart that start in one place.
const GUTTER_CLEARANCE: f32 = 0.3;
const ALIGNMENT: f32 = 0.1;
/// So many cells that start in one place may be the edge of a column.
const MIN_ALIGNED: usize = 3;

type Row = Vec<Piece>;

pub fn in_reading_order(cells: Vec<Piece>, is_right_to_left: bool) -> Vec<Row> {
    let mut ordered = Vec::new();
    read(&rows_of(cells), is_right_to_left, 0, &mut ordered);
    ordered
}

fn read(rows: &[Row], is_right_to_left: bool, depth: usize, ordered: &mut Vec<Row>) {
    for gutter in if depth < MAX_DEPTH { gutters(rows) } else { Vec::new() } {
        let bands = rows.chunk_by(|a, b| !crosses(a, gutter) && !crosses(b, gutter));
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

fn crosses(row: &Row, gutter: f32) -> bool {
    row.iter().any(|cell| cell.left < gutter && cell.right > gutter - GUTTER_CLEARANCE * cell.size)
}

/// The places just left of where several cells start, those with most running text first.
fn gutters(rows: &[Row]) -> Vec<f32> {
    let mut cells: Vec<_> = rows.iter().flatten().collect();
    cells.sort_by(|a, b| a.left.total_cmp(&b.left));
    let has_room = |first: &Piece| first.left - cells[0].left > MIN_LINE * first.size;
    let aligned = cells
        .chunk_by(|a, b| b.left - a.left < ALIGNMENT * a.size)
        .filter(|cells| cells.len() >= MIN_ALIGNED && has_room(cells[0]));
    let mut found =
        Vec::from_iter(aligned.map(|cells| (cells.iter().filter(|cell| cell.is_running()).count(), cells[0])));
    found.sort_by_key(|(running, _)| std::cmp::Reverse(*running));
    let left_of = |cell: &Piece| {
        let places = (0..=MAX_HANG).map(|ems| cell.left - 0.1 - f32::from(ems) * cell.size);
        places.min_by_key(|&place| rows.iter().filter(|row| crosses(row, place)).count())
    };
    found.into_iter().take(MAX_GUTTERS).filter_map(|(_, cell)| left_of(cell)).collect()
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
        column.is_paragraph() && other.rows >= MIN_ALIGNED && !reaches(shared_rows, 50, other.rows)
    };
    let is_prose = both(Side::has_sentences) || both(Side::is_all_running);
    let is_table_of_phrases = reaches(shared_rows, 80, band.len()) && full_lines(&columns[0], gutter) * 3 < left.rows;
    (is_prose && !is_table_of_phrases || is_beside(&left, &right) || is_beside(&right, &left)).then_some(columns)
}

/// Whether `part` is at least so many `percent` of `whole`.
fn reaches(part: usize, percent: usize, whole: usize) -> bool {
    part * 100 >= whole * percent
}

/// How many of the `rows` left of `gutter` end for lack of room, with the next line close below.
fn full_lines(rows: &[Row], gutter: f32) -> usize {
    let is_full = |[row, below]: &&[Row; 2]| {
        let line = &row[row.len() - 1];
        line.right - line.left >= FULL_LINE * (gutter - line.left)
            && below[0].baseline - line.baseline < LINE_STEP * line.size
    };
    rows.array_windows().filter(is_full).count()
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
            cells.peek().is_some() && cells.all(Piece::is_running)
        };
        let goes_on = |[row, below]: &&[Row; 2]| {
            let (line, next) = (&row[0], &below[0]);
            is_text(row)
                && next.baseline - line.baseline < LINE_STEP * line.size
                && next.text.trim_start().starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase())
        };
        Self {
            rows: rows.len(),
            running: rows.iter().filter(|row| is_text(row)).count(),
            continued: rows.array_windows().filter(goes_on).count(),
        }
    }

    fn has_sentences(&self) -> bool {
        self.continued >= 2 && reaches(self.running, 25, self.rows)
    }

    fn is_paragraph(&self) -> bool {
        self.continued >= 4 && reaches(self.continued, 50, self.rows)
    }

    /// This holds in a script without capitals too, where no sentence can be seen to go on.
    fn is_all_running(&self) -> bool {
        self.running >= 4 && reaches(self.running, 80, self.rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Five rows of two cells, whose texts end in their side and their row's letter.
    fn first_rows(text: &str, width: f32, step: f32) -> Vec<String> {
        let cell = |(row, letter): (u8, char), (side, left): (char, f32)| Piece {
            text: format!("{text} {side}{letter}"),
            left,
            right: left + width,
            baseline: f32::from(row) * step,
            size: 10.0,
            is_raised: false,
        };
        let cells = (0..).zip('a'..='e').flat_map(|row| [('L', 0.0), ('R', 220.0)].map(|side| cell(row, side)));
        let ends = |row: &Row| row.iter().map(|cell| &cell.text[text.len() + 1..]).collect();
        in_reading_order(cells.collect(), false).iter().take(2).map(ends).collect()
    }

    #[test]
    fn prose_is_read_down_its_columns_and_a_table_across_its_rows() {
        assert_eq!(first_rows("and the sentence goes on", 200.0, 12.0), ["La", "Lb"]);
        assert_eq!(first_rows("1,200", 40.0, 12.0), ["LaRa", "LbRb"]);
        assert_eq!(first_rows("a phrase in a cell", 100.0, 24.0), ["LaRa", "LbRb"]);
    }
}
