use std::{cell::LazyCell, mem::take};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Map;

use super::{
    schema::default,
    tool::{Call, Tool},
};
use crate::{
    contracts::{BYTES_PER_TOKEN, BriefMemory, ContextDocument, Excerpt, Kind, MAX_TOKENS},
    corpus::secrets::MASK,
    document::COMMIT_PREFIX,
    memory::{Annotator, notes_about},
    navigation::{self, FolderMap, Outline, OutlineAnswer},
    retrieval::{Block, Searcher, Thoroughness, WholeDocument},
    support::{
        text::{count_newlines, first_chars, largest, quoted, shorten},
        tokens::{cost, prefix_within},
    },
    workspace::Searched,
};

/// A page has room for any one character, so that reading on always gets further.
const WIDEST_CHARACTER: usize = 24;
/// The most links in each direction that one answer lists.
const MAX_LINKS: usize = 100;

pub fn tools() -> Vec<Tool> {
    vec![Tool::new(
        "read",
        "Open a document by its id or path. Gives its text, some lines, one symbol or its outline; go on from next_line. \
         A folder, or \".\", gives a map of what is in it.",
        read,
    )]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    id: String,
    /// Only this definition or heading.
    symbol: Option<String>,
    /// Signatures or headings, in place of the text.
    outline: Option<bool>,
    /// With outline: adds names for usages.
    names: Option<bool>,
    #[schemars(range(min = 1), extend("default" = 1))]
    from_line: Option<usize>,
    #[schemars(range(min = 1))]
    to_line: Option<usize>,
    /// Only this page of a PDF.
    #[schemars(range(min = 1))]
    page: Option<u32>,
    /// Only to go on from next_column.
    #[serde(default = "default::<1>")]
    #[schemars(range(min = 1))]
    from_column: usize,
    /// From next_link_offset.
    link_offset: Option<usize>,
    #[serde(default = "default::<4000>")]
    #[schemars(range(min = 200, max = MAX_TOKENS))]
    max_tokens: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Answer {
    Text(Box<Excerpt>),
    Outline(OutlineAnswer),
    Map(FolderMap),
}

fn read(call: &Call, mut arguments: Arguments) -> Result<Answer> {
    let mut searcher = call.view.searcher(Searched::Everything)?;
    if arguments.id.starts_with(COMMIT_PREFIX) {
        searcher.history = call.view.whole_history();
    }
    let Some(blocks) = searcher.document(&arguments.id)? else {
        let documents = call.view.searcher(Searched::Documents)?;
        let map = navigation::map(&documents, &arguments.id, arguments.from_line.unwrap_or(1), arguments.max_tokens)?;
        let Some(map) = map else {
            bail!(why_left_out(call, &arguments.id).map_or_else(|| searcher.unknown_document(&arguments.id), Ok)?)
        };
        ensure!(
            arguments.symbol.is_none(),
            "{} is a folder. `usages` finds the file that defines a symbol",
            quoted(&arguments.id)
        );
        return Ok(Answer::Map(map));
    };
    let outline = LazyCell::new(|| Outline::of(&blocks));
    if let Some(symbol) = &arguments.symbol {
        let [first, last] = outline.lines_of(symbol, arguments.from_line)?;
        let from_line = arguments.from_line.map_or(first, |line| line.max(first));
        ensure!(from_line <= last, "`from_line` is past {}, which has lines {first} to {last}", quoted(symbol));
        arguments.from_line = Some(from_line);
        arguments.to_line = Some(arguments.to_line.map_or(last, |line| line.min(last)));
    }
    let is_outline = arguments.outline == Some(true);
    let mut document = searcher.read(&blocks)?;
    // What is said of the whole file would often outweigh one definition, and would crowd out a page of links.
    if arguments.symbol.is_some() || arguments.link_offset.is_some() {
        document = WholeDocument { title: String::new(), path: String::new(), metadata: Map::new(), ..document };
    }
    let mut next_link_offset = None;
    if arguments.symbol.is_none() && !is_outline {
        ([document.links, document.backlinks], next_link_offset) = page_of_links(&searcher, &blocks, &arguments)?;
    }
    let note = Excerpt { next_link_offset, ..about(call, &mut document, arguments.link_offset) };
    if is_outline {
        let lines = wanted_lines(&document, &arguments)?;
        let with_names = arguments.names == Some(true);
        return Ok(Answer::Outline(outline.answer(lines, with_names, note.stale, arguments.max_tokens)?));
    }
    Ok(Answer::Text(excerpt(document, note, &arguments)?.into()))
}

/// The links and the backlinks to list, and the `link_offset` of any more. Without that argument they are found
/// quickly and in another order, so paging then starts from 0.
fn page_of_links(
    searcher: &Searcher,
    blocks: &[Block],
    arguments: &Arguments,
) -> Result<([Vec<String>; 2], Option<usize>)> {
    let Some(offset) = arguments.link_offset else {
        let lists = searcher.links(blocks, Thoroughness::QUICK)?;
        let may_have_more = lists.iter().any(|list| list.is_partial || list.ids.len() > MAX_LINKS);
        return Ok((lists.map(|list| list.ids.into_iter().take(MAX_LINKS).collect()), may_have_more.then_some(0)));
    };
    let lists = searcher.links(blocks, Thoroughness::WHOLE)?;
    let page = |count| lists.each_ref().map(|list| Vec::from_iter(list.ids.iter().skip(offset).take(count).cloned()));
    let count = largest(MAX_LINKS, |count| cost(&page(count)) <= arguments.max_tokens * BYTES_PER_TOKEN / 3).max(1);
    let end = offset.saturating_add(count);
    Ok((page(count), lists.iter().any(|list| list.ids.len() > end).then_some(end)))
}

/// Says why the file that `name` means is no document, if it is there but is left out.
fn why_left_out(call: &Call, name: &str) -> Option<String> {
    let corpus = &call.view.workspace.files;
    let report = &call.view.loaded_corpus()?.copy.as_ref()?.report;
    corpus.ids_meant_by(name).iter().filter(|id| corpus.has_path(id) == Some(true)).find_map(|id| {
        let (skipped, skip) = report.skip_of(&corpus.path_of(id)?)?;
        Some(format!("no document has the id {}: {} is left out, as {skip}", quoted(name), skipped.display()))
    })
}

/// What the index does not know about `document`. An entry's first page of links also gains those to its corrections.
fn about(call: &Call, document: &mut WholeDocument, link_offset: Option<usize>) -> Excerpt {
    let id = document.id.clone();
    let entries = call.view.entries().ok().filter(|_| !matches!(document.kind, Kind::Document | Kind::Commit));
    let is_in_journal = entries.is_some_and(|entries| entries.overlay.find(&id).is_some());
    if let Some(entries) = entries.filter(|_| link_offset.unwrap_or(0) == 0) {
        document.links.extend(entries.predecessors(&id).map(str::to_owned));
        document.backlinks.splice(..0, entries.successors(&id).map(str::to_owned));
    }
    let mut note = ContextDocument { id: id.clone(), kind: document.kind, ..ContextDocument::default() };
    Annotator::new(call.view).annotate(&mut note);
    Excerpt {
        kind: note.kind,
        in_snapshot: matches!(note.kind, Kind::Memory | Kind::Report) && !is_in_journal,
        author: note.author,
        status: note.status,
        pinned: note.pinned,
        personal: note.personal,
        about: note.about,
        changed: note.changed,
        changes: note.changes,
        conflicts: note.conflicts,
        memories: if document.kind == Kind::Document && link_offset.is_none() {
            memories_about(call, document)
        } else {
            Vec::new()
        },
        superseded: entries.is_some_and(|entries| entries.supersessions.is_superseded(&id)),
        superseded_by: entries.and_then(|entries| entries.successors(&id).max()).map(str::to_owned),
        stale: call.view.shortfalls().iter().any(|state| state.makes_stale(document, is_in_journal)),
        ..Excerpt::default()
    }
}

fn memories_about(call: &Call, document: &WholeDocument) -> Vec<BriefMemory> {
    const MAX_MEMORIES: usize = 10;
    const MAX_CHARS: usize = 400;
    let notes = notes_about(call.view, Annotator::new(call.view), &document.id, &document.text, |_| true, MAX_MEMORIES);
    let brief = |note: ContextDocument| BriefMemory {
        id: note.id,
        text: shorten(&note.text, MAX_CHARS),
        changed: note.changed,
    };
    notes.into_iter().map(brief).collect()
}

/// Cuts `document` to the lines that were asked for. `note` has the fields that do not come from the index.
fn excerpt(document: WholeDocument, note: Excerpt, arguments: &Arguments) -> Result<Excerpt> {
    let &Arguments { from_column, max_tokens, .. } = arguments;
    let [from_line, last_line] = wanted_lines(&document, arguments)?;
    let WholeDocument { id, title, text, path, is_converted, is_masked, pages, metadata, links, backlinks, .. } =
        document;

    let mut breaks = memchr::memchr_iter(b'\n', text.as_bytes());
    let line_start = from_line.checked_sub(2).and_then(|before| breaks.nth(before)).map_or(0, |at| at + 1);
    let end = breaks.nth(last_line - from_line).unwrap_or(text.len());
    let first_line = text[line_start..end].split('\n').next().unwrap_or_default();
    let wanted = &text[line_start + first_chars(first_line, from_column - 1).len()..end];

    // The answer is measured with the widest numbers that it could have.
    let budget = max_tokens * BYTES_PER_TOKEN;
    let mut excerpt = Excerpt {
        id,
        title,
        lines: [from_line, last_line],
        pages: pages.keys().next_back().copied(),
        page: pages.into_iter().find(|(_, [_, last])| from_line <= *last as usize).map(|(page, _)| page),
        converted: is_converted,
        masked: is_masked,
        path,
        metadata,
        links,
        backlinks,
        next_line: Some(last_line),
        next_column: Some(text.len() + from_column.min(text.len())),
        ..note
    };
    excerpt.shrink_to(budget - cost(wanted).min(budget / 2));
    let room = budget.saturating_sub(cost(&excerpt));
    ensure!(
        room >= WIDEST_CHARACTER || cost(wanted) - 2 <= room && room > 0,
        "`max_tokens` is too small for this id; give at least {}",
        cost(&excerpt)
    );

    let fitting = prefix_within(wanted, room);
    let whole_lines = if wanted[fitting.len()..].starts_with('\n') { Some(fitting.len()) } else { fitting.rfind('\n') };
    let shown = if fitting.len() == wanted.len() { wanted } else { &wanted[..whole_lines.unwrap_or(fitting.len())] };
    excerpt.lines[1] = from_line + count_newlines(shown) as usize;
    (excerpt.next_line, excerpt.next_column) = match whole_lines {
        _ if shown.len() == wanted.len() => (None, None),
        Some(_) => (Some(excerpt.lines[1] + 1), None),
        None => (Some(from_line), Some(from_column + shown.chars().count())),
    };
    excerpt.masked &= shown.contains(MASK);
    excerpt.text = shown.to_owned();
    Ok(excerpt)
}

/// Returns the first and the last line that the arguments ask for.
fn wanted_lines(document: &WholeDocument, arguments: &Arguments) -> Result<[usize; 2]> {
    let WholeDocument { text, pages, .. } = document;
    let id = quoted(&arguments.id);
    let (whole, [first, last]) = match (arguments.page, pages.keys().next_back()) {
        (None, _) => (id, [1, 1 + count_newlines(text.strip_suffix('\n').unwrap_or(text))]),
        (Some(_), None) => bail!("{id} has no pages. Leave `page` out, or give `from_line`"),
        (Some(page), Some(last_page)) => {
            let lines = pages
                .get(&page)
                .with_context(|| format!("{id} has no text on page {page}. Its last page with text is {last_page}"))?;
            (format!("page {page} of {id}"), *lines)
        }
    };
    let from_line = arguments.from_line.unwrap_or(1).max(first as usize);
    let to_line = arguments.to_line.unwrap_or(usize::MAX).min(last as usize);
    ensure!(from_line <= last as usize, "`from_line` is {from_line}, but {whole} ends at line {last}");
    ensure!(from_line <= to_line, "`to_line` is before `from_line`, which is {from_line}");
    Ok([from_line, to_line])
}

impl Excerpt {
    /// Leaves out what is said about the text, the least useful first, until the rest takes at most `size` bytes.
    fn shrink_to(&mut self, size: usize) {
        if cost(self) <= size {
            return;
        }
        self.truncated = true;
        let metadata = take(&mut self.metadata);
        let links = take(&mut self.links);
        let backlinks = take(&mut self.backlinks);
        while cost(self) > size && (self.memories.pop().is_some() || self.changes.pop().is_some()) {}
        if cost(self) > size {
            self.path.clear();
            self.author.clear();
            self.about.clear();
            self.changed.truncate(1);
            self.conflicts.truncate(1);
        }
        let excess = cost(self).saturating_sub(size);
        self.title = prefix_within(&self.title, (cost(&self.title) - 2).saturating_sub(excess)).to_owned();
        let mut room = size.saturating_sub(cost(self) + r#","metadata":{},"links":[],"backlinks":[]"#.len());
        let mut fits = |bytes: usize| {
            let does_fit = bytes <= room;
            if does_fit {
                room -= bytes;
            }
            does_fit
        };
        self.metadata = metadata.into_iter().filter(|entry| fits(cost(entry))).collect();
        [self.links, self.backlinks] =
            [links, backlinks].map(|ids| ids.into_iter().filter(|id| fits(cost(id) + 1)).collect());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn excerpts_fit_their_budget_and_add_up_to_the_text(
            lines in prop::collection::vec(("[a\"貘\u{1}]{0,3}", 0..500usize), 1..12),
            title in "[t\u{1}]{0,500}",
            max_tokens in 200..600usize,
        ) {
            let text = lines.iter().map(|(word, times)| word.repeat(*times)).collect::<Vec<_>>().join("\n") + "\n";
            let mut arguments = Arguments { id: "d".into(), symbol: None, outline: None, names: None, from_line: None, to_line: None, page: None, from_column: 1, link_offset: None, max_tokens };
            let mut joined = String::new();
            loop {
                let metadata = Map::from_iter([("long".into(), title.clone().into()), ("short".into(), 1.into())]);
                let excerpt = excerpt(WholeDocument { title: title.clone(), text: text.clone(), path: "/d".into(), metadata, links: vec!["link".into(); 99], ..WholeDocument::default() }, Excerpt::default(), &arguments).unwrap();
                prop_assert!(cost(&excerpt) <= max_tokens * 4);
                joined += &excerpt.text;
                joined.extend(excerpt.next_column.is_none().then_some('\n'));
                let Some(next_line) = excerpt.next_line else { break };
                arguments.from_line = Some(next_line);
                arguments.from_column = excerpt.next_column.unwrap_or(1);
            }
            prop_assert_eq!(joined, text);
        }
    }
}
