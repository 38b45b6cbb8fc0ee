//! What speaks for a file being the one that a task would change.

use foldhash::{HashMap, HashSet};

use super::evidence::{Evidence, is_source};
use crate::{
    document::Role,
    retrieval::{
        block::StoredDefinition,
        query::{Mention, Query},
        rank::{hit::Hit, places, weights},
    },
    support::text::is_among,
};

/// The names in the best passages of this many files lead on to their definitions.
const USING_FILES: usize = 3;
/// A shorter name is too often a plain word, or a variable's.
const LEAST_USED_NAME: usize = 6;
/// Files that are not code, but that a fix may well change.
const SETTINGS_AND_TEMPLATES: &str =
    "css scss sass less html htm jinja j2 hbs ejs erb sql json yaml yml toml ini cfg xml tf proto graphql";

/// Each signal is from 0 to 1.
#[derive(Clone, Debug, Default)]
pub struct FileSignals {
    /// The file's score for the whole report, for its title, and by its path alone.
    report: f32,
    title: f32,
    path: f32,
    /// The commits that match the report, and those that match its title, changed the file.
    history: f32,
    title_history: f32,
    /// A frame is in the file. The innermost counts most.
    frame: f32,
    is_named: bool,
    /// It defines what the title names.
    definition: f32,
    /// It defines what the best passages of other files use.
    used: f32,
    /// What its kind of file costs it.
    handicap: f32,
}

impl FileSignals {
    /// The signals of each of `hits`.
    pub fn of(hits: &[Hit], evidence: &Evidence) -> Vec<Self> {
        let (history, title_history) = (shares_by_id(evidence.query), shares_by_id(&evidence.task.title));
        let signals_of = |hit: &Hit| {
            let id = hit.header().id.as_str();
            let by_title =
                hit.blocks.iter().map(|scored| evidence.title_scorer.keyword_score(&scored.block, hit.index));
            Self {
                report: hit.score,
                title: by_title.fold(0.0, f32::max),
                path: weight_in_head(hit, evidence.query),
                history: history.get(id).copied().unwrap_or(0.0),
                title_history: title_history.get(id).copied().unwrap_or(0.0),
                definition: named_definitions(hit, evidence),
                handicap: handicap(hit),
                ..Self::default()
            }
        };
        let mut all: Vec<_> = hits.iter().map(signals_of).collect();
        for (depth, (position, _)) in (0..).zip(places::frames(evidence.pointed)) {
            all[position].frame = all[position].frame.max(weights::TASK_OUTER_FRAME.powi(depth));
        }
        for pointed in evidence.pointed.iter().filter(|pointed| pointed.is_path && pointed.passage.is_none()) {
            all[pointed.hit].is_named = true;
        }
        add_uses(hits, &mut all);

        let mut scale = |signal: fn(&mut Self) -> &mut f32, least_best: f32| {
            let of_source = all.iter_mut().zip(hits).filter(|(_, hit)| is_source(hit));
            let best = of_source.map(|(signals, _)| *signal(signals)).fold(least_best, f32::max);
            all.iter_mut().map(signal).for_each(|value| *value = (*value / best).min(1.0));
        };
        scale(|signals| &mut signals.report, f32::MIN_POSITIVE);
        scale(|signals| &mut signals.title, f32::MIN_POSITIVE);
        scale(|signals| &mut signals.path, f32::MIN_POSITIVE);
        scale(|signals| &mut signals.used, f32::MIN_POSITIVE);
        scale(|signals| &mut signals.definition, 1.0);
        all
    }

    pub fn log_odds(&self) -> f32 {
        weights::TASK_REPORT * self.report
            + weights::TASK_TITLE * self.title
            + weights::TASK_PATH * self.path
            + weights::TASK_HISTORY * self.history
            + weights::TASK_TITLE_HISTORY * self.title_history
            + weights::TASK_FRAME * self.frame
            + weights::TASK_NAMED_FILE * f32::from(self.is_named)
            + weights::TASK_DEFINITION * self.definition.sqrt()
            + weights::TASK_USED * self.used.sqrt()
            - self.handicap
    }
}

fn shares_by_id(query: &Query) -> HashMap<&str, f32> {
    query.changed_files.iter().map(|file| (file.id.as_str(), file.share)).collect()
}

fn handicap(hit: &Hit) -> f32 {
    let extension = hit.header().id.rsplit('.').next().unwrap_or_default();
    match hit.header().role {
        Role::Code => 0.0,
        Role::Text if is_among(extension, SETTINGS_AND_TEMPLATES) && !hit.header().is_converted => {
            weights::TASK_NOT_SOURCE / 2.0
        }
        _ => weights::TASK_NOT_SOURCE,
    }
}

/// The weight of the query's terms that the file's path or title has.
fn weight_in_head(hit: &Hit, query: &Query) -> f32 {
    let block = &hit.blocks[0].block;
    let head = &block.tokens[..block.head_len as usize];
    query.terms.iter().filter(|term| head.iter().any(|token| token.hash() == term.hash)).map(|term| term.weight).sum()
}

fn definitions(hit: &Hit) -> impl Iterator<Item = &StoredDefinition> {
    hit.blocks.iter().flat_map(|scored| &scored.block.definitions)
}

/// Each name in the title gives 1, shared among all that define it.
fn named_definitions(hit: &Hit, evidence: &Evidence) -> f32 {
    let mentions =
        evidence.task.mentions.iter().zip(&evidence.namesakes).filter(|(mention, _)| mention.is_code_in_title);
    let share_of = |(mention, [of_name, of_owner]): (&Mention, &[u64; 2])| {
        let (symbol, owner) = (mention.name.symbol(), mention.name.owner());
        let namesakes = definitions(hit).filter(|definition| definition.name == symbol);
        let counts = namesakes.map(|definition| if owner == Some(&definition.owner) { of_owner } else { of_name });
        counts.min().map_or(0.0, |&count| 1.0 / count.max(1) as f32)
    };
    mentions.map(share_of).sum()
}

/// One step along the uses: a report describes where a fault shows, and its cause is often in what that code calls.
fn add_uses(hits: &[Hit], all: &mut [FileSignals]) {
    let mut source: Vec<_> = (0..hits.len()).filter(|&position| is_source(&hits[position])).collect();
    source.sort_by(|&a, &b| hits[b].score.total_cmp(&hits[a].score));
    let mut definers = HashMap::<&str, Vec<usize>>::default();
    for &position in &source {
        for definition in definitions(&hits[position]).filter(|definition| definition.name.len() >= LEAST_USED_NAME) {
            let known = definers.entry(&definition.name).or_default();
            known.extend(Some(position).filter(|position| known.last() != Some(position)));
        }
    }
    for &user in source.iter().take(USING_FILES) {
        let scored = &hits[user].blocks[0];
        let text = &scored.block.text[scored.block.passages[scored.best_passage()].range()];
        let mut seen = HashSet::default();
        let names = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| seen.insert(*name));
        for definers in names.filter_map(|name| definers.get(name)) {
            for &definer in definers.iter().filter(|&&definer| definer != user) {
                all[definer].used += hits[user].score / definers.len() as f32;
            }
        }
    }
}
