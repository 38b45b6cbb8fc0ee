//! Nodes that share a budget. The longest strings and arrays in their `data` are cut first.

use std::{borrow::Cow, cell::OnceCell};

use anyhow::{Result, ensure};
use serde_json::{Map, Value, value::RawValue};

use crate::{
    contracts::BYTES_PER_TOKEN,
    support::{
        json,
        text::largest,
        tokens::{cost, cost_of_raw, prefix_within},
    },
};

/// Further nodes are left out sooner than that the others' strings are cut to fewer bytes than this.
const USEFUL_LENGTH: usize = 160;
/// An object keeps this many keys, however short the room.
const FEW_KEYS: usize = 8;
const MEMBER_BYTES: usize = 16;

pub struct NodeList<'a> {
    nodes: Vec<Listed<'a>>,
    budget: usize,
    /// The bytes that the answer has besides the nodes.
    reserved: usize,
    /// The bytes that the nodes take when cut to [`USEFUL_LENGTH`].
    useful: usize,
}

struct Listed<'a> {
    json: Cow<'a, str>,
    parsed: OnceCell<Map<String, Value>>,
}

impl<'a> NodeList<'a> {
    /// With a `budget` of `usize::MAX`, no node is parsed.
    pub fn within(budget: usize, reserved: usize) -> Self {
        Self { nodes: Vec::new(), budget, reserved, useful: 0 }
    }

    /// Adds a node that the answer cannot do without.
    pub fn push(&mut self, json: Cow<'a, str>) {
        let node = Listed { json, parsed: OnceCell::new() };
        self.useful += if self.budget == usize::MAX { 0 } else { node.size(USEFUL_LENGTH) };
        self.nodes.push(node);
    }

    /// Adds a node, and reserves `beside` bytes more, if there is room or it is the first.
    pub fn offer(&mut self, json: Cow<'a, str>, beside: usize) -> bool {
        let before = self.useful;
        self.push(json);
        let is_kept = self.reserve(beside) || self.nodes.len() == 1;
        if !is_kept {
            self.nodes.pop();
            self.useful = before;
        }
        is_kept
    }

    /// Reserves `bytes` of the budget, and returns whether there was room.
    pub fn reserve(&mut self, bytes: usize) -> bool {
        let fits = self.reserved + self.useful + bytes <= self.budget;
        self.reserved += if fits { bytes } else { 0 };
        fits
    }

    pub fn finish(self) -> Result<Vec<Box<RawValue>>> {
        let size = |length| self.reserved + self.nodes.iter().map(|node| node.size(length)).sum::<usize>();
        let mut length = usize::MAX;
        if self.budget < usize::MAX && size(length) > self.budget {
            ensure!(size(0) <= self.budget, "this answer needs `max_tokens` of {}", size(0).div_ceil(BYTES_PER_TOKEN));
            length = largest(self.budget, |length| size(length) <= self.budget);
        }
        let raw =
            |node: Listed| RawValue::from_string(node.cut(length).map_or(node.json.into(), |cut| cut.to_string()));
        Ok(self.nodes.into_iter().map(raw).collect::<Result<_, _>>()?)
    }
}

impl Listed<'_> {
    /// The node's cost when cut to `length`, with the comma after it.
    fn size(&self, length: usize) -> usize {
        self.cut(length).map_or_else(|| cost_of_raw(&self.json), |cut| cost(&cut)) + 1
    }

    /// `None` if cutting saves nothing.
    fn cut(&self, length: usize) -> Option<Value> {
        if self.json.len() <= length {
            return None;
        }
        let whole = self.parsed.get_or_init(|| json::parse(&self.json).unwrap_or_default());
        let mut is_cut = false;
        let mut node = Map::new();
        for (key, value) in whole {
            node.insert(key.clone(), if key == "data" { cut(value, length, &mut is_cut) } else { value.clone() });
        }
        node.insert("truncated".into(), true.into());
        (is_cut && cost(&node) < cost_of_raw(&self.json)).then(|| node.into())
    }
}

/// Strings keep `length` bytes, and arrays and objects as many short members as that would hold.
fn cut(value: &Value, length: usize, is_cut: &mut bool) -> Value {
    let kept = length / MEMBER_BYTES;
    match value {
        Value::String(text) if prefix_within(text, length).len() + "…".len() < text.len() => {
            *is_cut = true;
            format!("{}…", prefix_within(text, length)).into()
        }
        Value::Array(members) => {
            *is_cut |= members.len() > kept;
            members.iter().take(kept).map(|member| cut(member, length, is_cut)).collect()
        }
        Value::Object(members) => {
            let kept = kept.max(FEW_KEYS);
            *is_cut |= members.len() > kept;
            members.iter().take(kept).map(|(key, member)| (key.clone(), cut(member, length, is_cut))).collect()
        }
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(96))]
        #[test]
        fn nodes_fit_keep_their_shape_and_say_if_they_were_cut(
            written in prop::collection::vec(("[a\"貘\n]{1,3}", 0..400usize, 0..300usize), 1..8),
            budget in 200..6000usize,
        ) {
            let node = |(word, times, members): &(String, usize, usize)| {
                json!({"id": word, "data": {"text": word.repeat(*times), "list": vec![7; *members]}})
            };
            let whole: Vec<_> = written.iter().map(node).collect();
            let mut list = NodeList::within(budget, 2);
            let offered = whole.iter().take_while(|node| list.offer(node.to_string().into(), 0)).count();
            let answer = serde_json::to_string(&list.finish().unwrap()).unwrap();
            prop_assert!(answer.len() <= budget);
            let listed: Vec<Value> = serde_json::from_str(&answer).unwrap();
            prop_assert!(listed.len() == offered && offered > 0);
            prop_assert!(whole.iter().map(|node| cost(node) + 1).sum::<usize>() + 2 > budget || listed == whole);
            for (cut, whole) in listed.iter().zip(&whole) {
                let text = cut["data"]["text"].as_str().unwrap().trim_end_matches('…');
                prop_assert!(whole["data"]["text"].as_str().unwrap().starts_with(text) && cut["data"]["list"].is_array());
                prop_assert_eq!(cut["truncated"] == true, cut["data"] != whole["data"]);
            }
        }
    }
}
