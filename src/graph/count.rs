//! Counts the nodes that meet some conditions, by group.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::{Compiled, Graph, Node, compiled::Column};
use crate::date::moment_of;

/// The group of nodes that lack the field.
const NO_VALUE: &str = "—";

enum Test {
    /// `None` stands for a missing value.
    OneOf(Vec<Option<String>>),
    Between(RangeInclusive<i64>),
}

impl Test {
    fn passes(&self, value: Option<&str>) -> bool {
        match self {
            Self::OneOf(wanted) => wanted.iter().any(|wanted| wanted.as_deref() == value),
            Self::Between(range) => {
                value.and_then(|text| moment_of(text, false)).is_some_and(|moment| range.contains(&moment))
            }
        }
    }

    /// Whether each code of `column` passes.
    fn by_code(&self, column: &Column) -> Vec<bool> {
        let passes = |index: usize| match self {
            Self::OneOf(_) => self.passes(Some(column.values.get(index as u32))),
            Self::Between(range) => column.moments[index] != Column::NO_DATE && range.contains(&column.moments[index]),
        };
        std::iter::once(self.passes(None)).chain((0..column.moments.len()).map(passes)).collect()
    }
}

/// What to count. Fields are a node's keys, or `data.KEY`.
#[derive(Default)]
pub struct Census {
    conditions: Vec<(String, Test)>,
    pub group_by: Option<String>,
}

#[derive(Default)]
pub struct Tally {
    pub total: u64,
    groups: HashMap<String, u64>,
}

impl Tally {
    fn add(&mut self, group: Option<&str>, count: u64) {
        self.total += count;
        let group = group.unwrap_or(NO_VALUE);
        match self.groups.get_mut(group) {
            Some(known) => *known += count,
            None => _ = self.groups.insert(group.to_owned(), count),
        }
    }

    /// Largest first; ties go by key.
    pub fn groups(self) -> Vec<(String, u64)> {
        let mut groups: Vec<_> = self.groups.into_iter().collect();
        groups.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        groups
    }
}

impl Census {
    pub fn require(&mut self, field: &str, one_of: Vec<Option<String>>) {
        self.conditions.push((field.to_owned(), Test::OneOf(one_of)));
    }

    pub fn require_date(&mut self, field: &str, within: RangeInclusive<i64>) {
        self.conditions.push((field.to_owned(), Test::Between(within)));
    }

    pub fn take(&self, graph: Graph) -> Tally {
        let mut tally = self.of_snapshot(graph.base);
        for (_, node) in graph.added_nodes() {
            self.count(&node.json, &mut tally);
        }
        tally
    }

    /// Columns narrow the nodes down. Only if some field has none are the remaining nodes parsed.
    fn of_snapshot(&self, base: &Compiled) -> Tally {
        let (mut kept, mut needs_parsing) = (vec![true; base.summary().nodes as usize], false);
        for (field, test) in &self.conditions {
            let Some(column) = base.column(field) else {
                needs_parsing = true;
                continue;
            };
            let passes = test.by_code(&column);
            kept.iter_mut().zip(column.codes).for_each(|(kept, &code)| *kept &= passes[code as usize]);
        }
        let mut tally = Tally::default();
        match self.group_by.as_ref().map(|field| base.column(field)) {
            None if !needs_parsing => tally.add(None, kept.iter().filter(|kept| **kept).count() as u64),
            Some(Some(column)) if !needs_parsing => {
                let mut counts = vec![0; column.moments.len() + 1];
                kept.iter().zip(column.codes).for_each(|(&kept, &code)| counts[code as usize] += u64::from(kept));
                for (code, count) in (0u32..).zip(counts).filter(|(_, count)| *count > 0) {
                    tally.add(code.checked_sub(1).map(|index| column.values.get(index)), count);
                }
            }
            _ => {
                base.prepare_scan();
                (0..).zip(kept).filter(|(_, kept)| *kept).for_each(|(node, _)| self.count(base.node(node), &mut tally));
            }
        }
        tally
    }

    fn count(&self, json: &str, tally: &mut Tally) {
        if let Ok(node) = Node::parse(json)
            && self.conditions.iter().all(|(field, test)| test.passes(node.field(field).as_deref()))
        {
            tally.add(self.group_by.as_ref().and_then(|field| node.field(field)).as_deref(), 1);
        }
    }
}
