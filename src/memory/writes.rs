//! The three writes: a memory, a report and a retraction.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde_json::{Value, json, value::to_raw_value};

use super::{
    anchors::Anchor,
    entries::{Entries, Origins},
    journal::Journal,
    line::{Line, written_at},
    store::{Decision, Store, to_json},
};
use crate::{
    contracts::Kind,
    corpus::secrets,
    document::wikilinks,
    git::GitConfig,
    graph::{Compiled, Graph, Link, Node},
    support::{
        deadline::Deadline,
        text::{first_chars, quoted},
    },
};

const TEXT_LIMIT: usize = 64 << 10;
/// The most bytes in an agent, bucket, kind or status.
const NAME_LIMIT: usize = 256;
const MAX_LINKS: usize = 200;
const LABEL_CHARS: usize = 80;
const USUAL_KIND: &str = "context";

pub struct Memory<'a> {
    pub text: &'a str,
    pub agent: Option<&'a str>,
    /// `None` keeps that of the superseded memory.
    pub kind: Option<&'a str>,
    pub bucket: Option<&'a str>,
    pub title: Option<&'a str>,
    pub supersedes: &'a [&'a str],
    /// For `pin` and `about`, `None` keeps the stored value.
    pub pin: Option<bool>,
    pub about: Option<&'a [Anchor]>,
    pub is_personal: bool,
}

impl Memory<'_> {
    pub fn check(&self) -> Result<()> {
        check(self.text, [("agent", self.agent), ("bucket", self.bucket), ("kind", self.kind)])
    }

    pub fn cluster(&self) -> Option<&str> {
        self.bucket.or(self.agent)
    }

    /// The live memories that this one only repeats. One that it supersedes must be the same to the letter.
    pub fn repeated<'e>(&self, entries: &'e Entries) -> Vec<&'e str> {
        let is_unchanged = |node: Node| {
            node.text() == self.text
                && self.title.is_none_or(|title| node.label() == first_chars(title, LABEL_CHARS))
                && self.kind.is_none_or(|kind| node.data.text("kind").as_deref() == Some(kind))
        };
        let mut same = entries.same_as(self.agent, self.cluster(), self.text, self.is_personal);
        same.retain(|id| !self.supersedes.contains(id) || entries.node(id).is_some_and(is_unchanged));
        same
    }

    fn seems_to_hold_credential(&self) -> bool {
        [Some(self.text), self.title, self.agent, self.bucket, self.kind].into_iter().flatten().any(secrets::is_in_note)
    }
}

/// The outcome of a write.
pub struct Saved {
    /// The entry's journal line. For a memory that existed already, it has the current pin and anchors.
    pub line: String,
    pub warnings: Vec<String>,
}

/// Whether `title` was given by the author. An entry without one gets the start of its text as its title.
pub fn is_own_title(title: &str, text: &str) -> bool {
    !title.is_empty() && title != first_chars(text, LABEL_CHARS)
}

pub struct Report<'a> {
    pub text: &'a str,
    pub agent: Option<&'a str>,
    pub status: &'a str,
    pub supersedes: &'a [&'a str],
}

/// Booboo's id prefix, types and layer names for one kind of entry.
struct Sort {
    prefix: &'static str,
    node_type: &'static str,
    link_type: &'static str,
    /// The default layer, and an alternative that is used if the snapshot declares only the alternative.
    layers: [&'static str; 2],
}

const MEMORY: Sort = Sort { prefix: "mem", node_type: "memory", link_type: "recalls", layers: ["memory", "engram"] };
const REPORT: Sort = Sort { prefix: "rep", node_type: "report", link_type: "filed", layers: ["reports", "report"] };

struct Note<'a> {
    sort: Sort,
    text: &'a str,
    label: &'a str,
    agent: Option<&'a str>,
    cluster: Option<&'a str>,
    data: Value,
    /// The line's other fields, besides the node and its links.
    keys: Line<'a>,
}

impl Store {
    /// Saves a memory. `snapshot` is `None` while it is unavailable, which does not prevent saving.
    pub fn remember(&self, snapshot: Option<&Compiled>, memory: &Memory, deadline: &Deadline) -> Result<Saved> {
        let &Memory { text, agent, kind, title, supersedes, about, is_personal, .. } = memory;
        memory.check()?;
        let cluster = memory.cluster();
        let holds_credential = memory.seems_to_hold_credential();
        let is_shareable = !is_personal && self.shared_folder().is_some();
        let mut id = String::new();
        let mut line = String::new();
        let mut is_shared = false;
        let mut warnings = Vec::from_iter(self.write(
            self.journal_for(is_personal, supersedes.first().copied())?,
            deadline,
            |entries| {
                let graph = graph_for(snapshot, entries, supersedes)?;
                ensure!(
                    !is_personal || supersedes.iter().all(|old| entries.is_personal(old)),
                    "`supersedes`: that memory is the project's, so a personal one cannot take its place. \
                 Leave out `supersedes`, and call forget if it is wrong for everyone"
                );
                let pin = memory.pin.or(supersedes.iter().any(|old| entries.marks.is_pinned(old)).then_some(true));
                let same = memory.repeated(entries);
                if let Some(&known) = same.first() {
                    id = known.to_owned();
                    line = line_as_amended(entries, known, pin, about).context("the memory cannot be read")?;
                    is_shared = entries.origins_of(known).is_shared();
                    return Ok(remember_again(entries, &same, supersedes, pin, about));
                }
                is_shared = is_shareable && !holds_credential;
                let old_kind = supersedes.first().and_then(|old| {
                    let json = graph.node_json(graph.find(old)?);
                    Some(Node::parse(&json)?.data.text("kind")?.into_owned())
                });
                let kind = kind.or(old_kind.as_deref()).unwrap_or(USUAL_KIND);
                let data =
                    self.signed(json!({"agent": agent, "at": now(), "text": text, "kind": kind, "bucket": cluster}));
                let keys = Line {
                    supersedes: supersedes.first().map(|&old| old.into()),
                    pin: pin.filter(|&is_pinned| is_pinned),
                    about: about.filter(|anchors| !anchors.is_empty()).map(Vec::from),
                    shared: is_shared,
                    ..Line::default()
                };
                let note = Note { sort: MEMORY, text, label: title.unwrap_or(text), agent, cluster, data, keys };
                (id, line) = note.into_line(graph, entries)?;
                Ok(new_entry(entries, &id, &line, supersedes, is_shared))
            },
        )?);
        warnings.extend(holds_credential.then(|| credential_warning(&id, is_shareable && !is_shared)));
        Ok(Saved { line, warnings })
    }

    pub fn report(&self, snapshot: Option<&Compiled>, report: &Report, deadline: &Deadline) -> Result<Saved> {
        let &Report { text, agent, status, supersedes } = report;
        check(text, [("agent", agent), ("status", Some(status))])?;
        let mut id = String::new();
        let mut line = String::new();
        let mut warnings =
            Vec::from_iter(self.write(self.journal_for(false, supersedes.first().copied())?, deadline, |entries| {
                ensure!(
                    !supersedes.iter().any(|old| entries.is_personal(old)),
                    "`supersedes`: that memory is personal, so only another memory can supersede it"
                );
                let data = self.signed(json!({"agent": agent, "at": now(), "summary": text, "status": status}));
                let keys = Line { supersedes: supersedes.first().map(|&old| old.into()), ..Line::default() };
                let note = Note { sort: REPORT, text, label: text, agent, cluster: agent, data, keys };
                (id, line) = note.into_line(graph_for(snapshot, entries, supersedes)?, entries)?;
                Ok(new_entry(entries, &id, &line, supersedes, false))
            })?);
        warnings.extend(secrets::is_in_note(text).then(|| credential_warning(&id, false)));
        Ok(Saved { line, warnings })
    }

    /// Retracts an entry, and erases its embedding vectors even if semantic search is off in this process.
    pub fn forget(&self, id: &str, deadline: &Deadline) -> Result<Saved> {
        let (is_personal, vectors) = self.entries().map_or_else(
            |_| Default::default(),
            |entries| (entries.is_personal(id), self.index.vector_keys(&entries, entries.overlay.find(id).into_iter())),
        );
        let mut line = String::new();
        let warning = self.write(self.journal_for(is_personal, Some(id))?, deadline, |entries| {
            ensure!(
                entries.overlay.find(id).is_some(),
                "the journal has no entry {}. Only a memory or report that is in it can be forgotten",
                quoted(id)
            );
            let shared = entries.origins_of(id).may_be_in_other_clones();
            line = Line { forget: Some(id.into()), at: Some(now().into()), shared, ..Line::default() }.to_json();
            Ok(Decision { new: vec![line.clone()], copied: Vec::new() })
        })?;
        if let Err(error) = self.index.erase_vectors(|key| vectors.contains(&key)) {
            tracing::warn!("{error:#}. `boop compact` tries again");
        }
        Ok(Saved { line, warnings: Vec::from_iter(warning) })
    }

    /// Adds the name by which git knows the user to an entry's `data`.
    fn signed(&self, mut data: Value) -> Value {
        if let Some(name) = self.checkout.as_ref().and_then(|checkout| GitConfig::of(checkout).user_name) {
            data["user"] = first_chars(&name, NAME_LIMIT).into();
        }
        data
    }

    /// Chooses the journal to write to. A line that supersedes or retracts the entry `retired` goes to that entry's
    /// journal, so that whoever reads the entry also reads that line.
    fn journal_for(&self, is_personal: bool, retired: Option<&str>) -> Result<&Journal> {
        if is_personal {
            let refusal = "`personal`: a team's server or a container keeps no personal memories. Leave it out";
            return self.personal.as_ref().context(refusal);
        }
        Ok(match self.of_absent_project.as_ref().zip(retired) {
            Some((journal, id)) if self.entries()?.origins_of(id).contains(Origins::ABSENT_PROJECT) => journal,
            _ => &self.journal,
        })
    }
}

/// Returns the graph that a new entry joins. Fails if `supersedes` names no memory or report in it.
fn graph_for<'a>(snapshot: Option<&'a Compiled>, entries: &'a Entries, supersedes: &[&str]) -> Result<Graph<'a>> {
    let graph = Graph { base: snapshot.unwrap_or(Compiled::bare()), overlay: &entries.overlay };
    // While the snapshot is unavailable, an unknown id may belong to it, so the check is skipped.
    for old in supersedes.iter().filter(|_| snapshot.is_some()) {
        let is_note = |node| Node::parse(&graph.node_json(node)).is_some_and(|parsed| parsed.kind() != Kind::Node);
        ensure!(
            graph.find(old).is_some_and(is_note),
            "`supersedes`: no memory or report has the id {}. Find it with `recall`",
            quoted(old)
        );
    }
    Ok(graph)
}

/// Decides what to write when the memories `same` already have the text. The first of them stands for the new one.
fn remember_again(
    entries: &Entries,
    same: &[&str],
    supersedes: &[&str],
    pin: Option<bool>,
    about: Option<&[Anchor]>,
) -> Decision {
    let id = same[0];
    let origins = entries.origins_of(id);
    let mut new: Vec<_> = same.iter().filter_map(|id| amendment(entries, id, pin, about)).collect();
    for &old in supersedes.iter().filter(|&&old| old != id && entries.successors(old).all(|new| new != id)) {
        let shared = !entries.is_personal(id) && (origins | entries.origins_of(old)).may_be_in_other_clones();
        new.push(supersession(old, Some(id), shared));
    }
    // Copy a teammate's memory into this clone's journal, so that it outlasts the branch that it came on.
    let is_others = !origins.intersects(Origins::JOURNAL | Origins::PERSONAL);
    let copied = entries.overlay.find(id).filter(|_| is_others).map(|number| to_json(entries.lines_of(number)));
    Decision { copied: copied.unwrap_or_default(), new }
}

fn line_as_amended(entries: &Entries, id: &str, pin: Option<bool>, about: Option<&[Anchor]>) -> Option<String> {
    let pin = pin.unwrap_or_else(|| entries.marks.is_pinned(id)).then_some(true);
    let about = Some(about.unwrap_or_else(|| entries.marks.anchors(id)).to_vec()).filter(|anchors| !anchors.is_empty());
    Some(Line { pin, about, ..entries.bare_line(entries.overlay.find(id)?)? }.to_json())
}

fn supersession(old: &str, by: Option<&str>, shared: bool) -> String {
    let (supersedes, by, at) = (Some(old.into()), by.map(Into::into), Some(now().into()));
    Line { supersedes, by, at, shared, ..Line::default() }.to_json()
}

/// The `line` of the new entry `id`, which names the first entry that it `supersedes`, and a line for each further one.
/// If the entry is not shared, the team is still told which of its own are superseded.
fn new_entry(entries: &Entries, id: &str, line: &str, supersedes: &[&str], is_shared: bool) -> Decision {
    let further = supersedes.iter().skip(1).map(|old| supersession(old, Some(id), is_shared));
    let of_team = supersedes
        .iter()
        .filter(|old| !is_shared && !entries.is_personal(old) && entries.origins_of(old).may_be_in_other_clones());
    let notices = of_team.map(|old| supersession(old, None, true));
    Decision { new: [line.to_owned()].into_iter().chain(further).chain(notices).collect(), copied: Vec::new() }
}

fn credential_warning(id: &str, is_withheld: bool) -> String {
    let withheld = if is_withheld { ", so it stays in this clone and is not shared" } else { "" };
    format!(
        "The text seems to hold a credential{withheld}. If it does, call forget with the id {id:?}, \
         run `boop compact` to erase it, and change the credential."
    )
}

impl Note<'_> {
    /// Returns the new entry's id and its journal line.
    fn into_line(self, graph: Graph, entries: &Entries) -> Result<(String, String)> {
        let Self { sort, agent, cluster, data, .. } = self;
        let summary = graph.base.summary();
        let new_id = || {
            format!("{}:{}:{}", sort.prefix, agent.unwrap_or("core"), &uuid::Uuid::new_v4().simple().to_string()[20..])
        };
        let id = std::iter::repeat_with(new_id).find(|id| graph.find(id).is_none()).unwrap_or_default();
        let parents = agent.into_iter().flat_map(|agent| [agent.to_owned(), format!("agent:{agent}")]);
        let parent = parents.into_iter().find(|id| graph.find(id).is_some()).unwrap_or_else(|| summary.root.clone());
        let layer = sort
            .layers
            .into_iter()
            .find(|layer| summary.layers.iter().any(|declared| declared == layer))
            .unwrap_or(sort.layers[0]);

        let node = to_raw_value(&json!({
            "id": id, "type": sort.node_type, "layer": layer, "label": first_chars(self.label, LABEL_CHARS),
            "weight": 0.2, "tier": 3, "parent": parent, "cluster": cluster, "data": data,
        }))?;
        let link = to_raw_value(&json!({"source": parent, "target": id, "type": sort.link_type}))?;
        let mut linked = Vec::new();
        let mut links = Vec::new();
        for target in wikilinks(self.text).take(MAX_LINKS).filter_map(|(_, name)| graph.named(name)) {
            if !linked.contains(&target) && !entries.is_personal(graph.id(target)) {
                linked.push(target);
                links.push(to_raw_value(&json!({"source": id, "target": graph.id(target), "type": Link::AUTHORED}))?);
            }
        }
        let links = links.iter().map(Box::as_ref).collect();
        let line = Line { node: Some(&node), link: Some(&link), links, ..self.keys }.to_json();
        Ok((id, line))
    }
}

/// Returns the line that sets this pin and these anchors on the memory `id`, or `None` if it has them already.
fn amendment(entries: &Entries, id: &str, pin: Option<bool>, about: Option<&[Anchor]>) -> Option<String> {
    let marks = &entries.marks;
    let pin = pin.filter(|&pin| pin != marks.is_pinned(id));
    let about = about.filter(|&about| about != marks.anchors(id)).map(Vec::from);
    // The latest amendment wins, and a teammate's clock may be ahead, so date this one after theirs.
    let at = written_at(Timestamp::now().as_millisecond().max(marks.latest(id).map_or(0, |moment| moment + 1)));
    let shared = entries.origins_of(id).may_be_in_other_clones();
    (pin.is_some() || about.is_some())
        .then(|| Line { amend: Some(id.to_owned()), pin, about, at, shared, ..Line::default() }.to_json())
}

fn check<const N: usize>(text: &str, names: [(&str, Option<&str>); N]) -> Result<()> {
    ensure!(!text.is_empty(), "`text` is blank");
    ensure!(text.len() <= TEXT_LIMIT, "`text` is over the limit of 64 KiB. Save it as several shorter notes");
    match names.iter().find(|(_, name)| name.is_some_and(|name| name.len() > NAME_LIMIT)) {
        Some((field, _)) => bail!("`{field}` is over the limit of {NAME_LIMIT} bytes"),
        None => Ok(()),
    }
}

fn now() -> String {
    format!("{:.3}", Timestamp::now())
}
