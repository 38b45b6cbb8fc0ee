//! What a model is given of each passage.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{
    contracts::Kind,
    document::Role,
    retrieval::{
        block::Block,
        meaning::{Privacy, Text},
    },
};

/// About 400 tokens of prose, which nearly every model takes.
const MAX_BYTES: usize = 1600;

/// Returns the texts of the block's passages that are worth embedding, each with its passage's number.
pub fn texts_of(block: &Block, privacy: Privacy) -> impl Iterator<Item = (usize, Text)> {
    let header = &block.header;
    let is_written_by_hand = !matches!(header.role, Role::Bulk | Role::LockFile | Role::Fixture);
    // Each memory has vectors of its own, so that erasing them costs no other.
    let seed = if matches!(header.kind(), Kind::Memory | Kind::Report) { xxh3_64(header.id.as_bytes()) } else { 0 };
    let numbers = (0..block.passages.len()).filter(move |&number| {
        let says_something = !block.passages[number].is_link_list() && !block.tokens_of(number).is_empty();
        is_written_by_hand && (says_something || block.passage_count == 1)
    });
    numbers.filter_map(move |number| {
        let text = in_context(block, number);
        let key = xxh3_64_with_seed(text.as_bytes(), seed);
        (!text.is_empty()).then(|| (number, Text { id: header.id.clone(), key, text, privacy }))
    })
}

/// A passage seldom says what it is about, so its title and heading come first.
fn in_context(block: &Block, number: usize) -> String {
    let span = &block.passages[number];
    let body = block.text[span.range()].trim();
    let title = block.header.title.trim();
    let opening = body.trim_start_matches(['#', ' ']);
    let heading = Some(&*span.heading).filter(|heading| *heading != title);
    let mut text = String::with_capacity(title.len() + span.heading.len() + body.len() + 2);
    for context in [title].into_iter().chain(heading).filter(|context| !opening.starts_with(context)) {
        text.extend([context, "\n"]);
    }
    text.push_str(body);
    text.truncate(text.floor_char_boundary(MAX_BYTES));
    text
}
