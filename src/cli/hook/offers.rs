//! What is worth saying on each occasion.

use anyhow::Result;
use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};

use crate::{
    contracts::{ContextDocument, Kind, RetrievalRequest},
    memory::{Annotator, Recall, notes_about},
    support::text::{first_chars, is_among},
    workspace::{Searched, View, retry_on_damage},
};

const RECENT_REPORTS: usize = 3;
/// For how long a report of unfinished or failed work is kept in sight, and among how many of the latest.
const TROUBLE_AGE: SignedDuration = SignedDuration::from_hours(14 * 24);
const MAX_REPORTS: usize = 2000;
const MAX_MATCHES: usize = 3;
const MAX_ABOUT_FILE: usize = 5;
const MAX_NAMED_FILES: usize = 5;
/// What people say to steer a conversation or their agent's routine, which is no subject however well it matches.
const CHATTER: &str = "yes yeah yep no ok okay sure thanks thank please go ahead continue proceed looks good great fine done \
    try let lets next right sounds perfect hey hi can could would you me tell explain show look take help want need think \
    know see make now again just also still everything something thing things stuff all run rerun fix commit push pr \
    tests changes change code rebase merge resolve conflicts main branch revert undo last didn't doesn't work";
/// How much of a prompt is read. That is enough for a pasted stack trace.
const MAX_PROMPT_CHARS: usize = 16_000;

/// Pinned memories first, and then reports of trouble. Changed memories and the latest reports take turns after those.
pub fn for_session_start(view: &View) -> Result<Vec<ContextDocument>> {
    let recall = |kind, changed, limit| {
        anyhow::Ok(Recall { kind: Some(kind), changed, limit, ..Recall::default() }.run(view)?.entries)
    };
    let mut found = recall(Kind::Memory, None, 30)?;
    found.retain(|memory| memory.pinned);
    let period = Some((Timestamp::now() - TROUBLE_AGE).as_millisecond()..=i64::MAX);
    let recent =
        Recall { kind: Some(Kind::Report), period, limit: MAX_REPORTS, ..Recall::default() }.run(view)?.entries;
    let mut authors = HashSet::default();
    let troubles =
        recent.into_iter().filter(|report| !report.status.is_empty() && !report.status.eq_ignore_ascii_case("ok"));
    found.extend(troubles.filter(|report| authors.insert(report.author.clone())));
    let mut changed = recall(Kind::Memory, Some(true), 10)?.into_iter();
    for report in recall(Kind::Report, None, RECENT_REPORTS)? {
        found.push(report);
        found.extend(changed.next());
    }
    found.extend(changed);
    Ok(found)
}

/// The `wanted` memories about the file at `path`. No index is opened for this.
pub fn for_file(view: &View, path: &str, wanted: &dyn Fn(&str) -> bool) -> Vec<ContextDocument> {
    let corpus = &view.workspace.files;
    let Some(id) = corpus.ids_meant_by(path).into_iter().find(|id| corpus.has_path(id) == Some(true)) else {
        return Vec::new();
    };
    let text = corpus.text_file_at(&id).and_then(|file| file.text().ok()).unwrap_or_default();
    let view = view.for_file(&id, &text);
    notes_about(&view, Annotator::for_file(&view, &id), &id, &text, wanted, MAX_ABOUT_FILE)
}

/// The memories about the files that `prompt` names, and then what matches it closely.
pub fn for_prompt(view: &View, prompt: &str) -> Result<Vec<ContextDocument>> {
    let prompt = first_chars(prompt, MAX_PROMPT_CHARS);
    let words = prompt
        .split(|c: char| c.is_whitespace() || "`\"'(),:#@".contains(c))
        .map(|word| word.trim_end_matches(['.', '?', '!']));
    let mut seen = HashSet::default();
    let paths = words.filter(|word| word.contains(['.', '/']) && seen.insert(*word)).take(MAX_NAMED_FILES * 4);
    let about = |path: &str| {
        let found = for_file(view, path, &|_| true);
        let anchored =
            view.entries().ok().filter(|_| found.is_empty()).and_then(|entries| entries.marks.document_ending_in(path));
        anchored.map_or(found, |id| for_file(view, id, &|_| true))
    };
    let mut found: Vec<_> =
        paths.map(about).filter(|found| !found.is_empty()).take(MAX_NAMED_FILES).flatten().collect();
    found.extend(close_matches(view, prompt)?);
    Ok(found)
}

fn close_matches(view: &View, prompt: &str) -> Result<Vec<ContextDocument>> {
    let subject = without_chatter(prompt);
    // One identifier has two terms, and one word says too little.
    if view.workspace.analyzer.key_terms(&subject).len() < 2 {
        return Ok(Vec::new());
    }
    let request = RetrievalRequest { query: subject, limit: 40, ..RetrievalRequest::default() };
    let search = |searched| retry_on_damage(view, |view| view.searcher(searched)?.close_matches(&request));
    // The memories are worth offering even while the documents cannot be searched.
    let mut found = search(Searched::Everything).or_else(|_| search(Searched::GraphAndMemories))?.results;
    // Nobody asked for this text, so nobody would check whether it is still true.
    found.retain(|hit| hit.kind != Kind::Document || !view.is_in_doubt(&hit.id, hit.lines.is_none(), true));
    found.truncate(MAX_MATCHES);
    let mut annotator = Annotator::new(view);
    for result in &mut found {
        annotator.annotate(result);
    }
    Ok(found)
}

fn without_chatter(prompt: &str) -> String {
    let is_chatter =
        |word: &&str| is_among(&word.trim_end().trim_end_matches([',', '.', '!', '?']).to_lowercase(), CHATTER);
    let kept = |word| if is_chatter(&word) { &word[word.trim_end().len()..] } else { word };
    prompt.split_inclusive(char::is_whitespace).map(kept).collect()
}
