//! Retrieves and boosts the documents that have a symbol, file name or rare identifier that the query names.

use anyhow::Result;
use foldhash::HashSet;

use super::{bm25::SATURATED, hit::Hit, places::Pointed, pool::Pool, score::Scored, weights};
use crate::{
    document::{DefinitionKind, Role},
    retrieval::{
        block::StoredDefinition,
        key::Key,
        query::{Intent, Name, Query},
    },
};

/// How many blocks are fetched for each name, besides those that the keyword search finds.
const MAX_NAMESAKES: usize = 30;
/// How many blocks are fetched for each rare identifier.
const MAX_HOLDERS: usize = 4;

/// Adds the files and definitions that the query names to the pool, however low their keyword scores are.
pub fn retrieve(pool: &mut Pool, query: &Query) -> Result<()> {
    let mut keys = Vec::from_iter(query.intent.spaced_file.as_ref().map(|name| Key::file_name(name.file_name())));
    for name in &query.intent.names {
        keys.extend([Key::file_name(name.file_name()), Key::definition("", name.symbol())]);
        keys.extend(name.owner().map(|owner| Key::definition(owner, name.symbol())));
    }
    let limit = if query.intent.is_lookup { MAX_NAMESAKES } else { MAX_NAMESAKES / 3 };
    pool.add_holders(&keys, pool.filter, limit)?;
    for identifier in &query.rare_identifiers {
        if let Some(holder) = only_holder(pool, &query.narrowed_to(identifier.whole))? {
            // This is the most that another document can score by repeating the identifier's parts.
            let most_for_parts =
                identifier.parts_weight * SATURATED * (1.0 + weights::ADJACENT_PAIR + weights::NEAR_PAIR);
            let margin = if query.intent.is_lookup { weights::LOOKED_UP_IDENTIFIER } else { 1.0 };
            pool.hits[holder].score += margin * most_for_parts;
        }
    }
    Ok(())
}

/// Adds the best matches of a one-term query to the pool. If only one document matches, returns its position.
fn only_holder(pool: &mut Pool, query: &Query) -> Result<Option<usize>> {
    let mut holders = HashSet::default();
    for (index, reader) in pool.indexes.readers.iter().enumerate() {
        let mut blocks = reader.best(query, pool.filter, MAX_HOLDERS)?;
        // These blocks may all belong to one long document, so search again without it.
        if blocks.len() == MAX_HOLDERS {
            blocks.extend(reader.best(query, &pool.filter.except(Key::id(&blocks[0].header.id)), 1)?);
        }
        holders.extend(blocks.into_iter().filter_map(|block| pool.add(block, index)));
    }
    Ok(holders.iter().next().copied().filter(|_| holders.len() == 1))
}

/// `pointed` has the files that the query names by a module, or by a path on another machine.
pub fn favor(pool: &mut Pool, query: &Query, pointed: &[Pointed]) {
    let intent = &query.intent;
    let best = pool.hits.iter().map(|hit| hit.score).fold(0.0, f32::max);
    let strengths: Vec<_> = pool.hits.iter_mut().map(|hit| mark_definitions(hit, intent)).collect();
    let is_defined_by_hand =
        pool.hits.iter().zip(&strengths).any(|(hit, &strength)| strength > 0.0 && hit.header().role != Role::Bulk);
    let weighted = |hit: &Hit, strength: f32| {
        let is_minor = matches!(hit.header().role, Role::Test | Role::Fixture | Role::Example | Role::Bulk);
        strength * if is_minor { weights::MINOR_DEFINITION } else { 1.0 }
    };
    let by_strength = pool.hits.iter().zip(&strengths).map(|(hit, &strength)| (weighted(hit, strength), strength));
    let (strongest, its_own) = by_strength.max_by(|(a, _), (b, _)| a.total_cmp(b)).unwrap_or_default();
    // A plain word may be about anything, unless a definition is spelled just so.
    let is_code = intent.names.iter().all(Name::is_code);
    let is_sure = its_own >= if is_code { weights::DECLARATION } else { weights::FUNCTION_OR_CONSTANT };
    for (position, (hit, strength)) in pool.hits.iter_mut().zip(strengths).enumerate() {
        let header = hit.header();
        let role = header.role;
        let is_file = |name: &Name| !header.path.is_empty() && names_file(name, &header.id, intent);
        let is_named_file = intent.names.iter().any(is_file)
            || pointed.iter().any(|pointed| pointed.hit == position && pointed.passage.is_none());
        if intent.is_lookup && is_named_file || intent.spaced_file.as_ref().is_some_and(is_file) {
            // Among files with the same name, the one with the shallowest path wins.
            let depth = f32::from(header.depth);
            hit.score += best * weights::LOOKED_UP_FILE * (1.0 + 1.0 / depth);
            (hit.is_named, hit.is_looked_up) = (true, true);
            if strength == 0.0 { hit.put_start_first() } else { hit.keep_to_definitions() }
        } else if intent.is_lookup {
            let weighted = weighted(hit, strength);
            hit.score += best * weights::LOOKED_UP_DEFINITION * weighted;
            hit.is_named = strength > 0.0 && (role != Role::Bulk || !is_defined_by_hand);
            hit.is_looked_up = hit.is_named && is_sure && weighted >= weights::NAMESAKE * strongest;
            if hit.is_looked_up {
                thin_out_namesakes(hit);
                hit.keep_to_definitions();
            }
        } else {
            hit.score *= (1.0 + weights::DEFINITION * strength) * if is_named_file { weights::NAMED_FILE } else { 1.0 };
            hit.is_named = is_named_file;
        }
    }
}

/// Drops a file's weaker definitions of a name, and discounts each further one, so that other files' are heard too.
fn thin_out_namesakes(hit: &mut Hit) {
    let fits = hit.blocks.iter().flat_map(|scored| &scored.defining).map(|&(_, fit)| fit);
    let least = weights::NAMESAKE * fits.fold(0.0, f32::max);
    let mut discount = 1.0;
    for Scored { defining, passages, .. } in &mut hit.blocks {
        defining.retain(|&(_, fit)| fit >= least);
        defining.sort_by(|(a, _), (b, _)| passages[*b].total_cmp(&passages[*a]));
        for (_, fit) in defining {
            *fit *= discount;
            discount *= weights::FURTHER_NAMESAKE;
        }
    }
}

/// Ranks first the passages that define a name in the query. Returns the best definition's confidence, from 0 to 1.
fn mark_definitions(hit: &mut Hit, intent: &Intent) -> f32 {
    let wants_other = [Role::Test, Role::Example, Role::Changelog].iter().any(|&role| intent.asks_for(role));
    let mut strength = 0f32;
    for name in intent.names.iter().filter(|_| intent.is_lookup || !wants_other) {
        let id = hit.header().id.to_lowercase();
        for scored in &mut hit.blocks {
            for definition in &scored.block.definitions {
                let fit = fit(definition, name, &id);
                if fit > 0.0 {
                    scored.defining.push((definition.passage as usize, fit));
                }
                strength = strength.max(fit);
            }
        }
    }
    hit.put_definition_first();
    strength
}

/// Whether `name` refers to the file `id`. Within a sentence, a name must include an extension or a folder.
fn names_file(name: &Name, id: &str, intent: &Intent) -> bool {
    let path = name.written.to_lowercase();
    let is_path = path.contains(['.', '/']) || intent.is_lookup;
    is_path && id.to_lowercase().strip_suffix(&path).is_some_and(|before| before.is_empty() || before.ends_with('/'))
}

/// Returns the confidence, from 0 to 1, that `name` refers to `definition` in the file `id`.
fn fit(definition: &StoredDefinition, name: &Name, id: &str) -> f32 {
    if !Key::is_same_symbol(&definition.name, name.symbol()) {
        return 0.0;
    }
    let spelling = if definition.name == name.symbol() { 1.0 } else { weights::OTHER_SPELLING };
    let owner = match name.owner() {
        Some(owner) if definition.owner.eq_ignore_ascii_case(owner) => 1.0,
        // The qualifier may also be a module, whose name appears only in the file's path.
        Some(owner) if id.contains(&owner.to_lowercase()) => weights::OWNER_IN_PATH,
        Some(_) => weights::OTHER_OWNER,
        None => 1.0,
    };
    let kind = match definition.kind {
        DefinitionKind::Type => 1.0,
        DefinitionKind::Function | DefinitionKind::Constant => weights::FUNCTION_OR_CONSTANT,
        DefinitionKind::Declaration => weights::DECLARATION,
    };
    spelling * owner * kind
}
