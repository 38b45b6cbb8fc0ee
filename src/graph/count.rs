//! Counts the nodes that meet some conditions, by group.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::{Graph, Node, compiled::Column};
use crate::support::date::moment_of;

/// The group of nodes that lack the field.
const NO_VALUE: &str = "—";

/// What to count. Fields are a node's keys, or `data.KEY`.
#[derive(Default)]
pub struct CountQuery {
    /// Each field with the values that it may have. `None` stands for a missing value.
    conditions: Vec<(String, Vec<Option<String>>)>,
    /// A field, and the moments that it must lie within.
    period: Option<(String, RangeInclusive<i64>)>,
    pub group_by: Option<String>,
    pub counts_superseded: bool,
}

fn is_one_of(wanted: &[Option<String>], value: Option<&str>) -> bool {
    wanted.iter().any(|wanted| wanted.as_deref() == value)
}

/// Keeps only the nodes whose value in `column` passes. `passes` has a verdict for each of the column's codes.
fn narrow(kept: &mut [bool], column: &Column, passes: Vec<bool>) {
    for (kept, &code) in kept.iter_mut().zip(column.codes) {
        *kept &= passes[code as usize];
    }
}

fn count_undated(kept: &[bool], column: &Column) -> u64 {
    let is_undated = |code: u32| code == 0 || column.moments[code as usize - 1] == Column::NO_DATE;
    kept.iter().zip(column.codes).map(|(&kept, &code)| u64::from(kept & is_undated(code))).sum()
}

#[derive(Default)]
pub struct GroupCounts {
    pub total: u64,
    /// How many nodes meet every condition but have no date to hold against the period.
    pub undated: u64,
    groups: HashMap<String, u64>,
}

impl GroupCounts {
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

impl CountQuery {
    pub fn require(&mut self, field: &str, one_of: Vec<Option<String>>) {
        self.conditions.push((field.to_owned(), one_of));
    }

    pub fn require_date(&mut self, field: &str, within: RangeInclusive<i64>) {
        self.period = Some((field.to_owned(), within));
    }

    pub fn run(&self, graph: Graph) -> GroupCounts {
        let mut counts = self.of_snapshot(graph);
        for (node, _) in graph.added_nodes().filter(|&(node, _)| self.counts_superseded || !graph.is_superseded(node)) {
            self.count(&graph.node_json(node), &mut counts);
        }
        counts
    }

    /// Columns narrow the nodes down. Only if some field has none are the remaining nodes parsed.
    fn of_snapshot(&self, graph: Graph) -> GroupCounts {
        let base = graph.base;
        let mut kept = vec![true; base.summary().nodes as usize];
        graph.superseded_in_base().for_each(|node| kept[node as usize] = self.counts_superseded);
        let mut needs_parsing = false;
        for (field, wanted) in &self.conditions {
            let Some(column) = base.column(field) else {
                needs_parsing = true;
                continue;
            };
            let values = (0..column.moments.len()).map(|index| Some(column.values.get(index as u32)));
            narrow(
                &mut kept,
                &column,
                std::iter::once(None).chain(values).map(|value| is_one_of(wanted, value)).collect(),
            );
        }
        let mut counts = GroupCounts::default();
        let groups = self.group_by.as_ref().map(|field| base.column(field));
        needs_parsing |= matches!(groups, Some(None));
        match self.period.as_ref().map(|(field, within)| (base.column(field), within)) {
            Some((Some(column), within)) => {
                let moments = || std::iter::once(&Column::NO_DATE).chain(column.moments);
                // If nodes are to be parsed, the undated may yet fail a condition, and so are counted then.
                let stays =
                    |moment: &i64| if *moment == Column::NO_DATE { needs_parsing } else { within.contains(moment) };
                if !needs_parsing {
                    counts.undated = count_undated(&kept, &column);
                }
                narrow(&mut kept, &column, moments().map(stays).collect());
            }
            Some((None, _)) => needs_parsing = true,
            None => {}
        }
        match groups {
            None if !needs_parsing => counts.add(None, kept.iter().filter(|kept| **kept).count() as u64),
            Some(Some(column)) if !needs_parsing => {
                let mut by_code = vec![0; column.moments.len() + 1];
                for (&kept, &code) in kept.iter().zip(column.codes) {
                    by_code[code as usize] += u64::from(kept);
                }
                for (code, count) in (0u32..).zip(by_code).filter(|(_, count)| *count > 0) {
                    counts.add(code.checked_sub(1).map(|index| column.values.get(index)), count);
                }
            }
            _ => {
                base.prepare_scan();
                for (node, _) in (0..).zip(kept).filter(|(_, kept)| *kept) {
                    self.count(base.node(node), &mut counts);
                }
            }
        }
        counts
    }

    fn count(&self, json: &str, counts: &mut GroupCounts) {
        let Some(node) = Node::parse(json) else { return };
        if !self.conditions.iter().all(|(field, wanted)| is_one_of(wanted, node.field(field).as_deref())) {
            return;
        }
        if let Some((field, within)) = &self.period {
            let moment = node.field(field).and_then(|text| moment_of(&text, false));
            counts.undated += u64::from(moment.is_none());
            if !moment.is_some_and(|moment| within.contains(&moment)) {
                return;
            }
        }
        counts.add(self.group_by.as_ref().and_then(|field| node.field(field)).as_deref(), 1);
    }
}
