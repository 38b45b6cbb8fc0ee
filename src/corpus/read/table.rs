//! CSV and TSV files, which are one table each.

use std::path::Path;

use crate::document::{Outline, Table};

pub fn is_table(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["csv", "tsv"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub fn outline(text: &str) -> Outline {
    let mut start = 0;
    // Excel may name the separator on a line of its own.
    for line in text.split_inclusive('\n').take_while(|line| line.trim().is_empty() || line.starts_with("sep=")) {
        start += line.len();
    }
    let header = start..text[start..].find('\n').map_or(text.len(), |length| start + length);
    let span = 0..text.len();
    Outline { units: vec![span.clone()], tables: vec![Table { span, header }], ..Outline::default() }
}
