//! Finds what extends or implements a type, or overrides a method.

use std::collections::BTreeSet;

use anyhow::Result;

use super::finder::{Finder, TiedLines};
use crate::{
    code::{BindingKind, Target, Tie},
    retrieval::Filter,
};

/// The lines that declare a subtype of `target`, at any depth, or an override of it.
pub fn lines<'a>(finder: &Finder<'a>, target: &Target<'a>, filter: &Filter) -> Result<TiedLines> {
    let resolver = finder.resolver;
    let mut pending: Vec<_> = target.definitions().collect();
    // A Go type implements an interface without naming it, so one of the interface's methods is looked for instead.
    pending.extend(target.definitions().filter_map(|(file, defined)| Some((file, defined.telltale_method()?))));
    let mut followed = BTreeSet::new();
    let mut found = TiedLines::new();
    while let Some((file, defined)) = pending.pop() {
        if !followed.insert((&file.id, defined.offset())) {
            continue;
        }
        let supertype = resolver.target([(file, defined)]);
        let shown = finder.tied_lines(defined.name(), &supertype, filter)?;
        for (key, line) in finder.tied_lines(defined.name(), &supertype, &Filter::default())? {
            let Some(file) = resolver.file(&key.0).filter(|_| matches!(line.tie, Tie::Use | Tie::Possible)) else {
                continue;
            };
            let names_base = file.symbols.is_base_at(line.offset);
            if names_base && line.tie == Tie::Use {
                let subtype =
                    file.symbols.definition_around(line.offset).filter(|around| around.kind() == BindingKind::Type);
                pending.extend(subtype.map(|subtype| (file, subtype)));
            }
            if (names_base || resolver.is_override_at(file, line.offset, &supertype)) && shown.contains_key(&key) {
                found.insert(key, line);
            }
        }
    }
    Ok(found)
}
