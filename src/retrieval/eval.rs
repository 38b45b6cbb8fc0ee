//! Measures a ranking against relevance labels in BEIR's layout.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use serde_json::Value;

use crate::support::{
    files,
    json::{self, scalar_text},
    text::quoted,
};

/// The rank cutoff for nDCG and MRR.
pub const DEPTH: usize = 10;

/// A query with at least one relevant document.
pub struct Labelled {
    pub id: String,
    pub text: String,
    pub category: Option<String>,
    /// The relevance grade of each relevant document, by id. All grades are above 0.
    pub grades: HashMap<String, f64>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Measures {
    pub ndcg: f64,
    pub recall: f64,
    pub mrr: f64,
}

impl Labelled {
    /// Computes nDCG, recall and MRR for the `ranked` ids. Gains are linear, as in trec_eval.
    pub fn judge(&self, ranked: &[&str], recall_depth: usize) -> Measures {
        let discounted =
            |gains: &[f64]| (2..).zip(gains).take(DEPTH).map(|(rank, gain)| gain / f64::from(rank).log2()).sum::<f64>();
        let gains: Vec<_> = ranked.iter().map(|id| self.grades.get(*id).copied().unwrap_or(0.0)).collect();
        let mut ideal: Vec<_> = self.grades.values().copied().collect();
        ideal.sort_by(|a, b| b.total_cmp(a));
        Measures {
            ndcg: discounted(&gains).abs() / discounted(&ideal),
            recall: gains.iter().take(recall_depth).filter(|gain| **gain > 0.0).count() as f64 / ideal.len() as f64,
            mrr: gains.iter().take(DEPTH).position(|gain| *gain > 0.0).map_or(0.0, |place| 1.0 / (place + 1) as f64),
        }
    }
}

impl Measures {
    pub fn mean(all: &[Self]) -> Self {
        let mean = |measure: fn(&Self) -> f64| all.iter().map(measure).sum::<f64>() / all.len() as f64;
        Self { ndcg: mean(|one| one.ndcg), recall: mean(|one| one.recall), mrr: mean(|one| one.mrr) }
    }
}

/// Returns the non-blank lines of a file, each with its path and line number for error messages.
fn numbered<'a>(text: &'a str, path: &'a Path) -> impl Iterator<Item = (String, &'a str)> {
    (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| (format!("{}, line {number}", path.display()), line))
}

/// The labelled queries, in the order of their file.
pub fn load(queries: &Path, qrels: &Path) -> Result<Vec<Labelled>> {
    let mut grades = read_qrels(&files::read_text(&qrels.into())?, qrels)?;
    let mut labelled = Vec::new();
    for (place, line) in numbered(&files::read_text(&queries.into())?, queries) {
        let query: Value = json::parse(line)
            .map_err(|_| anyhow!("{place}: not a JSON object such as {{\"_id\": \"1\", \"text\": \"…\"}}"))?;
        let field = |key| scalar_text(&query[key]).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let id = field("_id").or_else(|| field("id")).with_context(|| format!("{place}: the query has no `_id`"))?;
        if let Some(grades) = grades.remove(&id) {
            let text = field("text").with_context(|| format!("{place}: the query has no `text`"))?;
            labelled.push(Labelled { id, text, category: field("category"), grades });
        }
    }
    if let Some(missing) = grades.keys().min() {
        bail!("{} labels the query {}, which {} lacks", qrels.display(), quoted(missing), queries.display());
    }
    ensure!(!labelled.is_empty(), "{} has no label with a score above 0", qrels.display());
    Ok(labelled)
}

/// Parses relevance labels in BEIR's three columns, with or without a header, or in TREC's four.
fn read_qrels(text: &str, path: &Path) -> Result<HashMap<String, HashMap<String, f64>>> {
    let mut grades = HashMap::<String, HashMap<_, _>>::new();
    for (index, (place, line)) in numbered(text, path).enumerate() {
        let cells: Vec<_> =
            if line.contains('\t') { line.split('\t').collect() } else { line.split_whitespace().collect() };
        let cells: Vec<_> =
            cells.iter().map(|cell| cell.trim().trim_matches('"')).filter(|cell| !cell.is_empty()).collect();
        let ([query, document, grade] | [query, _, document, grade]) = cells[..] else {
            bail!("{place}: expected a query id, a document id and a score, separated by tabs");
        };
        match grade.parse::<f64>().ok().filter(|grade| grade.is_finite()) {
            Some(grade) if grade > 0.0 => {
                _ = grades.entry(query.to_owned()).or_default().insert(document.to_owned(), grade)
            }
            Some(_) => {}
            None => ensure!(
                index == 0 && grade.starts_with(char::is_alphabetic),
                "{place}: the score {} is not a number. The columns are query id, document id, score",
                quoted(grade)
            ),
        }
    }
    Ok(grades)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn measures_match_a_worked_example() {
        let grades = HashMap::from([("a".into(), 2.0), ("b".into(), 1.0)]);
        let found =
            Labelled { id: String::new(), text: String::new(), category: None, grades }.judge(&["x", "b", "a"], 2);
        assert!((found.ndcg - 0.6199).abs() < 1e-4);
        assert_eq!((found.recall, found.mrr), (0.5, 0.5));
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn both_layouts_give_the_same_labels(labels in prop::collection::hash_map("[a-c1]{1,3}", 0..3u8, 0..8)) {
            let expected: HashMap<_, _> = labels.iter().filter(|(_, grade)| **grade > 0).map(|(id, grade)| (id.clone(), f64::from(*grade))).collect();
            let beir = labels.iter().fold("query-id\tcorpus-id\tscore\r\n".to_owned(), |text, (id, grade)| format!("{text}q\t{id}\t{grade}\r\n"));
            let trec = labels.iter().fold(String::new(), |text, (id, grade)| format!("{text}q 0 {id} {grade}\n\n"));
            for text in [beir, trec] {
                prop_assert_eq!(&read_qrels(&text, "f".as_ref()).unwrap().remove("q").unwrap_or_default(), &expected);
            }
        }
    }
}
