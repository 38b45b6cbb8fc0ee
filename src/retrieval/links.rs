//! Resolves links and title mentions to documents.
//! This happens at query time, so that adding a document never requires reindexing another.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{
    block::Block,
    filter::Filter,
    indexes::Indexes,
    key::Key,
    mentions::{self, mentions},
};
use crate::document::LinkTargets;

/// A reference that resolves to more documents than this is ignored as ambiguous.
const MAX_NAMESAKES: usize = 4;
/// A mention counts for less if more blocks than this would have its words by chance, and for nothing at 5 times this.
const FEW_HOLDERS: f32 = 10.0;

/// How much is examined to find a document's links.
#[derive(Clone, Copy)]
pub struct Thoroughness {
    own_passages: usize,
    own_references: usize,
    linking_blocks: usize,
}

impl Thoroughness {
    pub const QUICK: Self = Self { own_passages: 200, own_references: 2000, linking_blocks: 100 };
    /// OpenSearch gives no more than 10,000 blocks for a key.
    pub const WHOLE: Self = Self { own_passages: usize::MAX, own_references: 100_000, linking_blocks: 10_000 };
}

/// The ids at the other ends of a document's links, in one direction.
pub struct LinkedIds {
    pub ids: Vec<String>,
    /// The [`Thoroughness`] ran out, so there may be more.
    pub is_partial: bool,
}

/// A link, or a phrase that may be a title.
pub struct Reference {
    targets: LinkTargets<Key>,
    /// For a mention, its passage's number and the positions of its first and last word. `None` for a link.
    place: Option<(usize, [usize; 2])>,
}

impl Reference {
    pub fn all_in(block: &Block, passage: usize) -> impl Iterator<Item = Self> {
        let links = block.links.iter().filter(move |link| link.passage as usize == passage);
        let phrases = mentions(&block.text[block.passages[passage].range()]).into_iter();
        let number = block.first_passage as usize + passage;
        let mention = move |found: mentions::Mention| Self {
            targets: LinkTargets(vec![Key::title(&found.spelling)]),
            place: Some((number, found.words)),
        };
        links.map(|link| Self { targets: link.targets.clone(), place: None }).chain(phrases.map(mention))
    }

    /// Whether this mention lies within a longer one, as `New York` does in `New York Times`.
    fn is_inside(&self, other: &Self) -> bool {
        let places = self.place.zip(other.place);
        places.is_some_and(|((passage, inner), (its, outer))| {
            passage == its && inner != outer && outer[0] <= inner[0] && inner[1] <= outer[1]
        })
    }
}

/// A document that a reference leads to.
pub struct Destination {
    /// The document's first block.
    pub block: Block,
    /// The position in `Indexes::readers` of the index that has the document.
    pub index: usize,
    /// The position of the reference that leads to the document.
    pub reference: usize,
    /// From 0 to 1. It is below 1 if other documents have the same name, or if the title's words are common.
    pub certainty: f32,
}

/// Returns each document that `references` lead to and that passes `filter`, except `own_id`.
pub fn resolve(indexes: &Indexes, references: &[Reference], own_id: &str, filter: &Filter) -> Result<Vec<Destination>> {
    let mut keys: Vec<_> = references.iter().flat_map(|reference| &reference.targets.0).cloned().collect();
    keys.sort_unstable();
    keys.dedup();
    let mut found = HashMap::<&Key, Vec<(usize, Block)>>::default();
    for (number, reader) in indexes.readers.iter().enumerate().filter(|_| !keys.is_empty()) {
        for (key, blocks) in keys.iter().zip(reader.lookup(&keys, &filter.of_first_blocks(), MAX_NAMESAKES + 1)?) {
            for block in blocks {
                let known = found.entry(key).or_default();
                if known.iter().all(|(_, other)| other.header.id != block.header.id) {
                    known.push((number, block));
                }
            }
        }
    }
    let leading = references
        .iter()
        .enumerate()
        .filter_map(|(index, reference)| Some((index, reference.targets.resolve(|key| found.get(key))?)));
    let leading: Vec<_> = leading.collect();
    let mut targets = Vec::new();
    let mut seen = HashSet::from_iter([own_id]);
    for &(number, namesakes) in leading.iter().filter(|(_, namesakes)| namesakes.len() <= MAX_NAMESAKES) {
        let reference = &references[number];
        let is_own_name = reference.place.is_some() && namesakes.iter().any(|(_, block)| block.header.id == own_id);
        if is_own_name || leading.iter().any(|&(other, _)| reference.is_inside(&references[other])) {
            continue;
        }
        for (index, block) in namesakes.iter().filter(|(_, block)| seen.insert(&block.header.id)) {
            targets.push(Destination {
                block: block.clone(),
                index: *index,
                reference: number,
                certainty: 1.0 / namesakes.len() as f32,
            });
        }
    }
    doubt_common_titles(indexes, references, &mut targets)?;
    targets.retain(|target| target.certainty > 0.0);
    Ok(targets)
}

/// Lowers the certainty of mentions of titles made of common words, which are more likely coincidences.
fn doubt_common_titles(indexes: &Indexes, references: &[Reference], targets: &mut [Destination]) -> Result<()> {
    let mut mentioned: Vec<_> =
        targets.iter_mut().filter(|target| references[target.reference].place.is_some()).collect();
    if mentioned.is_empty() {
        return Ok(());
    }
    let names: Vec<_> =
        mentioned.iter().map(|target| mentions::name_in(&target.block.header.title).to_owned()).collect();
    for (target, holders) in mentioned.iter_mut().zip(indexes.expected_holders(&names)?) {
        target.certainty *= if holders > 5.0 * FEW_HOLDERS { 0.0 } else { (FEW_HOLDERS / holders).min(1.0) };
    }
    Ok(())
}

/// The ids that a document links to or mentions.
pub fn links_from(indexes: &Indexes, blocks: &[Block], thoroughness: Thoroughness) -> Result<LinkedIds> {
    let mut passages = blocks.iter().flat_map(|block| (0..block.passages.len()).map(move |index| (block, index)));
    let (links, phrases): (Vec<_>, Vec<_>) = passages
        .by_ref()
        .take(thoroughness.own_passages)
        .flat_map(|(block, index)| Reference::all_in(block, index))
        .partition(|reference| reference.place.is_none());
    let is_partial = passages.next().is_some() || links.len() + phrases.len() > thoroughness.own_references;
    let references: Vec<_> = links.into_iter().chain(phrases).take(thoroughness.own_references).collect();
    let targets = resolve(indexes, &references, &blocks[0].header.id, &Filter::default())?;
    Ok(LinkedIds { ids: targets.into_iter().map(|target| target.block.header.id).collect(), is_partial })
}

/// The ids that link to the document whose first block is `first`, or mention it.
pub fn links_to(indexes: &Indexes, first: &Block, thoroughness: Thoroughness) -> Result<LinkedIds> {
    let id = &first.header.id;
    let anything = Filter::default();
    let name = mentions::as_name(&first.header.title).map(|name| Key::title(&name));
    let own_keys: Vec<_> = first.addresses.iter().cloned().chain([Key::id(id)]).collect();
    let backlinks: Vec<_> = own_keys.iter().map(Key::backlink).collect();
    let by_name = name.as_ref().map(|_| indexes.query(mentions::name_in(&first.header.title))).transpose()?;

    let mut ids = Vec::new();
    let mut is_partial = false;
    let mut verdicts = HashMap::default();
    for reader in &indexes.readers {
        let mut suspects: Vec<_> =
            reader.lookup(&backlinks, &anything, thoroughness.linking_blocks)?.into_iter().flatten().collect();
        is_partial |= suspects.len() >= thoroughness.linking_blocks;
        if let Some(query) = by_name.as_ref().filter(|query| !query.terms.is_empty()) {
            suspects.extend(reader.best(query, &anything, 30)?);
        }
        // A link that lists this document as a target may still resolve to an earlier one of its `LinkTargets`.
        for block in suspects.into_iter().filter(|block| block.header.id != *id) {
            let references = (0..block.passages.len()).flat_map(|index| Reference::all_in(&block, index));
            for reference in references.filter(|reference| reference.targets.0.iter().any(|key| own_keys.contains(key)))
            {
                if !verdicts.contains_key(&reference.targets) {
                    let targets = reference.targets.clone();
                    let leads_here =
                        resolve(indexes, &[Reference { targets: targets.clone(), ..reference }], "", &anything)?
                            .iter()
                            .any(|target| target.block.header.id == *id);
                    verdicts.insert(targets, leads_here);
                }
                ids.extend(verdicts[&reference.targets].then(|| block.header.id.clone()));
            }
        }
    }
    ids.sort_unstable();
    ids.dedup();
    Ok(LinkedIds { ids, is_partial })
}
