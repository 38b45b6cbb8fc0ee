//! Follows uses backwards, from a definition to its callers and on to theirs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::finder::{Definition, Finder, TiedLines, reading_order};
use crate::{
    code::{BindingKind, Defined, Target, Tie},
    document::Role,
    retrieval::Filter,
};

/// How many definitions are searched for in all. Each costs about as much as one call.
const MAX_FOLLOWED: usize = 1000;

/// A definition that leads to the target.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Caller {
    order: u8,
    pub id: String,
    /// The bytes of the definition, or of the use itself if that is at the top level of its file.
    pub extent: [usize; 2],
    pub heading: String,
    pub is_test: bool,
}

#[derive(Default)]
pub struct Reach {
    /// The nearest come first, and of those, source before tests.
    pub callers: IndexSet<Caller>,
    pub unfollowed: Unfollowed,
    /// For each test file that has no caller, its nearest possible use on the way.
    pub possible_tests: TiedLines,
}

/// Why there may be more callers than were found.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Unfollowed {
    /// Callers outside the tests whose own callers were not looked for.
    pub callers: usize,
    /// Lines on the way that are only possible uses.
    pub possible: usize,
}

/// The definitions that lead to `target` in up to `depth` steps. Only those that pass `filter` are given, but a way may
/// lead through others.
pub fn callers<'a>(finder: &Finder<'a>, target: &Target<'a>, depth: usize, filter: &Filter) -> Result<Reach> {
    let mut reach = Reach::default();
    let mut frontier: Vec<_> = target.definitions().collect();
    let mut seen: BTreeSet<_> = frontier.iter().map(|(file, defined)| (&file.id, defined.offset())).collect();
    let mut followed = 0;
    let mut possible_tests = BTreeMap::new();
    for _ in 0..depth {
        if frontier.is_empty() || followed > 0 && followed + frontier.len() > MAX_FOLLOWED {
            break;
        }
        followed += frontier.len();
        let mut by_name = BTreeMap::<_, Vec<Definition>>::new();
        for (file, defined) in frontier.drain(..) {
            by_name.entry(defined.name()).or_default().push((file, defined));
        }
        let mut in_step = BTreeSet::new();
        for (name, definitions) in by_name {
            let target = finder.resolver.target(definitions);
            let lines = finder.tied_lines(name, &target, &Filter::default())?;
            let shown = (!filter.admits_everything()).then(|| finder.tied_lines(name, &target, filter)).transpose()?;
            reach.unfollowed.possible += lines.values().filter(|line| line.tie == Tie::Possible).count();
            for (key, line) in shown.as_ref().unwrap_or(&lines) {
                if line.tie == Tie::Possible && line.role == Role::Test {
                    possible_tests.entry(key.0.clone()).or_insert_with(|| (key.clone(), line.clone()));
                }
            }
            for (key @ (id, _), line) in lines.iter().filter(|(_, line)| line.tie == Tie::Use) {
                let file = finder.resolver.file(id).filter(|file| !file.symbols.is_import_at(line.offset));
                let Some(file) = file else { continue };
                let around = file.symbols.definition_around(line.offset);
                // Python's list of exports runs nothing.
                if around.is_some_and(|around| around.name() == "__all__") {
                    continue;
                }
                if shown.as_ref().is_none_or(|shown| shown.contains_key(key)) {
                    let extent = around.map_or(line.offset as usize..line.offset as usize, Defined::extent);
                    in_step.insert(Caller {
                        order: reading_order(line.role),
                        id: id.clone(),
                        extent: [extent.start, extent.end],
                        heading: around.map(Defined::heading).unwrap_or_default(),
                        is_test: line.role == Role::Test,
                    });
                }
                let next = around.and_then(called_as).filter(|next| seen.insert((&file.id, next.offset())));
                frontier.extend(next.map(|next| (file, next)));
            }
        }
        reach.callers.extend(in_step);
    }
    reach.unfollowed.callers = frontier.iter().filter(|(file, _)| Role::of_file(&file.id, "") != Role::Test).count();
    possible_tests.retain(|id, _| reach.callers.iter().all(|caller| caller.id != *id));
    reach.possible_tests = possible_tests.into_values().collect();
    Ok(reach)
}

/// The definition that others name in order to run `defined`. Nobody names a test.
fn called_as(defined: Defined) -> Option<Defined> {
    let is_constructor = ["__init__", "__construct", "initialize"].contains(&defined.name());
    let is_test = |around: Defined| around.kind() == BindingKind::Test;
    match defined.kind() {
        _ if defined.with_parents().any(is_test) => None,
        BindingKind::Extension | BindingKind::Module => None,
        kind if kind == BindingKind::Constructor || is_constructor => defined.parent(),
        _ => Some(defined),
    }
}
