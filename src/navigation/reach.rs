//! Follows uses backwards, from a definition to its callers and on to theirs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{
    occurrences::Needle,
    usages::{Definition, Finder, TiedLines, rank_of},
};
use crate::{
    code::{BindingKind, Defined, Target, Tie},
    retrieval::Filter,
};

/// How many definitions are searched for in all. Each costs about as much as one call.
const MAX_FOLLOWED: usize = 1000;

/// The file and heading of each definition that leads to `target` in up to `depth` steps, source before tests.
/// `direct` has the lines that pass `filter`. A way may lead through files that do not.
pub fn callers<'a>(
    finder: &mut Finder<'a>,
    target: &Target<'a>,
    direct: &TiedLines,
    depth: usize,
    filter: &Filter,
) -> Result<Vec<(String, String)>> {
    if depth == 1 {
        return Ok(Vec::new());
    }
    let mut reached = BTreeSet::new();
    let mut followed = BTreeSet::new();
    let mut next: Vec<_> = target.definitions().collect();
    for step in 1..=depth {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (file, defined) in std::mem::take(&mut next) {
            if followed.len() == MAX_FOLLOWED {
                finder.gaps.insert(format!(
                    "`reached_by` is incomplete: it stopped after {MAX_FOLLOWED} callers, in step {step}."
                ));
            } else if followed.insert((&file.id, defined.offset())) {
                by_name.entry(defined.name()).or_default().push((file, defined));
            }
        }
        for (name, definitions) in by_name {
            let target = finder.resolver.target(definitions);
            let mut lines_within = |filter: &Filter| {
                let found = finder.find(Needle::Word(name), filter)?;
                finder.tied_lines(name, found, &target, filter)
            };
            let found =
                if step == 1 && filter.admits_everything() { None } else { Some(lines_within(&Filter::default())?) };
            let shown = if filter.admits_everything() { None } else { Some(lines_within(filter)?) };
            for (key @ (id, _), line) in
                found.as_ref().unwrap_or(direct).iter().filter(|(_, line)| line.tie == Tie::Use)
            {
                let Some(file) = finder.resolver.file(id).filter(|file| !file.symbols.is_import_at(line.offset)) else {
                    continue;
                };
                let caller = file.symbols.definition_around(line.offset);
                if shown.as_ref().is_none_or(|shown| shown.contains_key(key)) {
                    let place = caller.map(|caller| (caller.offset(), caller.heading())).unwrap_or_default();
                    reached.insert((rank_of(line.role), id.clone(), place));
                }
                next.extend(caller.and_then(called_as).map(|defined| -> Definition { (file, defined) }));
            }
        }
    }
    let mut callers: Vec<_> = reached.into_iter().map(|(_, id, (_, heading))| (id, heading)).collect();
    callers.dedup();
    Ok(callers)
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
