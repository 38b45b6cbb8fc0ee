//! Follows uses backwards, from a definition to its callers and on to theirs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use indexmap::IndexSet;

use super::finder::{Definition, Finder, reading_order};
use crate::{
    code::{BindingKind, Defined, Target, Tie},
    retrieval::Filter,
};

/// How many definitions are searched for in all. Each costs about as much as one call.
const MAX_FOLLOWED: usize = 1000;

/// The file and heading of each definition that leads to `target` in up to `depth` steps, the nearest first.
/// Only those that pass `filter` are given, but a way may lead through others.
pub fn callers<'a>(
    finder: &Finder<'a>,
    target: &Target<'a>,
    depth: usize,
    filter: &Filter,
) -> Result<Vec<(String, String)>> {
    let mut reached = IndexSet::new();
    let mut followed = BTreeSet::new();
    let mut next: Vec<_> = target.definitions().collect();
    for step in 1..=depth {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (file, defined) in next.drain(..) {
            if followed.len() == MAX_FOLLOWED {
                finder.note_gap(format!("`reached_by` is incomplete from step {step} on: there are too many callers."));
            } else if followed.insert((&file.id, defined.offset())) {
                by_name.entry(defined.name()).or_default().push((file, defined));
            }
        }
        let mut in_step = BTreeSet::new();
        for (name, definitions) in by_name {
            let target = finder.resolver.target(definitions);
            let lines = finder.tied_lines(name, &target, &Filter::default())?;
            let shown = (!filter.admits_everything()).then(|| finder.tied_lines(name, &target, filter)).transpose()?;
            for (key @ (id, _), line) in lines.iter().filter(|(_, line)| line.tie == Tie::Use) {
                let file = finder.resolver.file(id).filter(|file| !file.symbols.is_import_at(line.offset));
                let Some(file) = file else { continue };
                let caller = file.symbols.definition_around(line.offset);
                if shown.as_ref().is_none_or(|shown| shown.contains_key(key)) {
                    let place = caller.map(|caller| (caller.offset(), caller.heading())).unwrap_or_default();
                    in_step.insert((reading_order(line.role), id.clone(), place));
                }
                next.extend(caller.and_then(called_as).map(|defined| -> Definition { (file, defined) }));
            }
        }
        reached.extend(in_step.into_iter().map(|(_, id, (_, heading))| (id, heading)));
    }
    Ok(reached.into_iter().collect())
}

/// The definition that others name in order to run `defined`.
fn called_as(defined: Defined) -> Option<Defined> {
    let is_constructor = ["__init__", "__construct", "initialize"].contains(&defined.name());
    match defined.kind() {
        BindingKind::Test | BindingKind::Extension | BindingKind::Module => None,
        kind if kind == BindingKind::Constructor || is_constructor => defined.parent(),
        _ => Some(defined),
    }
}
