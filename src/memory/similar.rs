//! The memories that a new one may repeat or contradict.

use anyhow::Result;
use serde::Serialize;

use super::surroundings::Surroundings;
use crate::{
    contracts::{Kind, RetrievalRequest},
    support::text::{first_chars, shorten},
};

const MAX_SIMILAR: usize = 3;
/// The minimum cosine similarity of two term sets. Two notes of two terms each reach it with one term in common.
const LEAST_LIKENESS: f32 = 0.4;

#[derive(Serialize)]
pub struct Similar {
    id: String,
    text: String,
}

/// Returns the memories that are similar to `text`, other than those with the `known` ids.
pub fn similar_to(
    around: &dyn Surroundings,
    text: &str,
    scope: Option<Vec<String>>,
    known: &[&str],
) -> Result<Vec<Similar>> {
    let text = first_chars(text, 1500);
    let request =
        RetrievalRequest { query: text.to_owned(), limit: 10, kind: Some(Kind::Memory), scope, ..Default::default() };
    let own = around.analyzer().key_terms(text);
    let is_alike = |other: &str| {
        let terms = around.analyzer().key_terms(other);
        terms.intersection(&own).count() as f32 >= LEAST_LIKENESS * ((own.len() * terms.len()).max(1) as f32).sqrt()
    };
    let found = around.search_memories(&request)?;
    let alike = found.into_iter().filter(|other| !known.contains(&&*other.id) && is_alike(&other.text));
    Ok(alike.take(MAX_SIMILAR).map(|other| Similar { id: other.id, text: shorten(&other.text, 400) }).collect())
}
