//! Chooses the definitions that a symbol means, of all those with its name.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

use super::{
    finder::{Definition, Finder},
    symbol::{Fit, Symbol},
};
use crate::{
    code::{BindingKind, SourceFile},
    support::text::{nearest, quoted},
};

impl<'a> Finder<'a> {
    pub fn definitions_of(&self, symbol: &Symbol<'a>, defined_in: Option<&str>) -> Result<Vec<Definition<'a>>> {
        let wanted_file = defined_in.map(|name| self.file_id(name)).transpose()?;
        let is_in_file = |file: &SourceFile| wanted_file.as_ref().is_none_or(|id| *id == file.id);
        let namesakes = self.definitions_named(symbol.name)?;
        if namesakes.is_empty() {
            return Ok(Vec::new());
        }
        let candidates = namesakes.iter().copied().filter(|(file, _)| is_in_file(file));
        let mut chosen = best_fitting(symbol, candidates, wanted_file.is_some());
        if let Some(owner) = symbol.owners.last().filter(|_| chosen.is_empty()) {
            let mut owners = self.definitions_named(owner)?;
            owners.retain(|(file, defined)| is_in_file(file) && defined.kind() == BindingKind::Type);
            chosen
                .extend(owners.into_iter().flat_map(|(file, owner)| self.resolver.inherited(file, owner, symbol.name)));
        }
        if let Some(id) = wanted_file.filter(|_| chosen.is_empty()) {
            let places =
                namesakes.iter().take(5).map(|(file, defined)| format!("{} in {}", defined.heading(), file.id));
            bail!("{} does not define that symbol. There is {}", quoted(&id), Vec::from_iter(places).join(", "));
        }
        Ok(chosen)
    }

    /// What may have been meant by a symbol that nothing defines: a namesake with another owner, or a near word.
    pub fn near_name(&self, symbol: &Symbol) -> Result<Option<String>> {
        let with_owners = |name: &str| [&symbol.owners[..], &[name]].concat().join(".");
        let headings: Vec<_> =
            self.definitions_named(symbol.name)?.iter().map(|(_, defined)| defined.heading()).collect();
        let nearest = nearest(&with_owners(symbol.name), headings.iter().map(String::as_str));
        match nearest.first().copied().or(headings.first().map(String::as_str)) {
            Some(heading) => Ok(Some(heading.to_owned())),
            None => Ok(self.searcher.near_word(symbol.name)?.map(|near| with_owners(&near))),
        }
    }

    fn file_id(&self, name: &str) -> Result<String> {
        let unknown = || format!("`defined_in`: {}", self.searcher.unknown_document(name).unwrap_or_default());
        Ok(self.searcher.document(name)?.with_context(unknown)?.swap_remove(0).header.id)
    }
}

/// A bare name means all of its definitions. Within one file, it means the top-level one if there is one.
fn best_fitting<'a>(
    symbol: &Symbol,
    candidates: impl Iterator<Item = Definition<'a>>,
    is_one_file: bool,
) -> Vec<Definition<'a>> {
    let fit = |(file, defined): Definition<'a>| Some((symbol.fit(&file.id, defined)?, (file, defined)));
    let fitting: Vec<_> = candidates.filter_map(fit).collect();
    let best = fitting.iter().map(|(fit, _)| *fit).max().unwrap_or(Fit::Exact);
    let least = if is_one_file { best } else { best.min(Fit::Owner) };
    let mut chosen: Vec<_> = fitting.into_iter().filter(|(fit, _)| *fit >= least).map(|(_, found)| found).collect();
    // The keys of object literals are too many to pass for definitions, unless one is asked for by its owner.
    if symbol.owners.is_empty() || chosen.iter().any(|(_, defined)| !defined.is_key()) {
        chosen.retain(|(_, defined)| !defined.is_key());
    }
    // Where a getter and its field share a name, the getter is meant. The field's lines are then possible.
    let place = |(file, defined): &Definition<'a>| (&file.id, defined.path());
    let methods: BTreeSet<_> = chosen.iter().filter(|(_, defined)| defined.kind().is_callable()).map(place).collect();
    chosen.retain(|definition| definition.1.kind() != BindingKind::Field || !methods.contains(&place(definition)));
    chosen
}
