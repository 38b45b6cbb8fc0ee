//! CSV and TSV files, which are one table each.

use std::path::Path;

use crate::document::{Outline, Table};

pub fn is_table(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["csv", "tsv"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub fn outline(text: &str) -> Outline {
    let span = 0..text.len();
    Outline { units: vec![span.clone()], tables: vec![Table::new(text, span, &[',', ';', '\t'])], ..Outline::default() }
}
