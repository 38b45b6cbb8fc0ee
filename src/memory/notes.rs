//! The three writes: a memory, a report and a retraction.

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use serde_json::{Value, json, value::to_raw_value};

use super::{
    anchor::Anchor,
    entries::Entries,
    journal::{Decision, Journal},
    line::Line,
};
use crate::{
    contracts::Kind,
    deadline::Deadline,
    document::wikilinks,
    graph::{Compiled, Graph, Link, Node},
    text::{first_chars, quoted},
};

const TEXT_LIMIT: usize = 64 << 10;
/// For an agent, bucket, kind or status.
const NAME_LIMIT: usize = 256;
const MAX_LINKS: usize = 200;

pub struct Memory<'a> {
    pub text: &'a str,
    pub agent: Option<&'a str>,
    pub kind: &'a str,
    pub bucket: Option<&'a str>,
    pub title: Option<&'a str>,
    pub supersedes: Option<&'a str>,
    /// For these two, `None` keeps what is stored.
    pub pin: Option<bool>,
    pub about: Option<&'a [Anchor]>,
}

impl Memory<'_> {
    pub fn check(&self) -> Result<()> {
        check(self.text, [("agent", self.agent), ("bucket", self.bucket), ("kind", Some(self.kind))])
    }
}

pub struct Report<'a> {
    pub text: &'a str,
    pub agent: Option<&'a str>,
    pub status: &'a str,
    pub supersedes: Option<&'a str>,
}

/// How Booboo spells one sort of entry.
struct Sort {
    prefix: &'static str,
    node_type: &'static str,
    link_type: &'static str,
    /// The second is used where a snapshot declares only that.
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
    /// The keys that go beside the node and its links.
    line: Line<'a>,
}

impl Journal {
    /// `snapshot` is `None` while it is out of service, which stops no memory from being saved.
    pub fn remember(&self, snapshot: Option<&Compiled>, memory: &Memory, deadline: &Deadline) -> Result<String> {
        let &Memory { text, agent, kind, bucket, title, supersedes, pin, about } = memory;
        memory.check()?;
        let cluster = bucket.or(agent);
        self.write(deadline, |entries| {
            let graph = Graph { base: snapshot.unwrap_or(Compiled::bare()), overlay: &entries.overlay };
            // An id that cannot be looked up may well be the snapshot's.
            if let Some(old) = supersedes.filter(|_| snapshot.is_some()) {
                check_supersedable(graph, old)?;
            }
            let pin = pin.or(supersedes.filter(|old| entries.marks.is_pinned(old)).map(|_| true));
            let same = entries.same_as(agent, cluster, text);
            if let Some(&(id, offset)) = same.first() {
                let mut lines: Vec<_> = same.iter().filter_map(|(id, _)| amendment(entries, id, pin, about)).collect();
                if let Some(old) =
                    supersedes.filter(|&old| old != id && entries.supersessions(id).all(|pair| pair != (id, old)))
                {
                    let line = Line {
                        supersedes: Some(old.into()),
                        by: Some(id.into()),
                        at: Some(now().into()),
                        ..Line::default()
                    };
                    lines.push(line.to_json());
                }
                let append = (!lines.is_empty()).then(|| lines.join("\n"));
                return Ok(Decision { append, existing: Some((id.to_owned(), offset)) });
            }
            let data = json!({"agent": agent, "at": now(), "text": text, "kind": kind, "bucket": cluster});
            let line = Line {
                supersedes: supersedes.map(Into::into),
                pin: pin.filter(|&is_pinned| is_pinned),
                about: about.filter(|anchors| !anchors.is_empty()).map(Vec::from),
                ..Line::default()
            };
            Note { sort: MEMORY, text, label: title.unwrap_or(text), agent, cluster, data, line }.decide(graph)
        })
    }

    pub fn report(&self, snapshot: Option<&Compiled>, report: &Report, deadline: &Deadline) -> Result<String> {
        let &Report { text, agent, status, supersedes } = report;
        check(text, [("agent", agent), ("status", Some(status))])?;
        self.write(deadline, |entries| {
            let data = json!({"agent": agent, "at": now(), "summary": text, "status": status});
            let graph = Graph { base: snapshot.unwrap_or(Compiled::bare()), overlay: &entries.overlay };
            if let Some(old) = supersedes.filter(|_| snapshot.is_some()) {
                check_supersedable(graph, old)?;
            }
            let line = Line { supersedes: supersedes.map(Into::into), ..Line::default() };
            Note { sort: REPORT, text, label: text, agent, cluster: agent, data, line }.decide(graph)
        })
    }

    pub fn forget(&self, id: &str, deadline: &Deadline) -> Result<String> {
        self.write(deadline, |entries| {
            ensure!(
                entries.overlay.find(id).is_some(),
                "the journal has no entry {}. Only a memory or report that is in it can be forgotten",
                quoted(id)
            );
            Ok(Decision {
                append: Some(Line { forget: Some(id.into()), at: Some(now().into()), ..Line::default() }.to_json()),
                existing: None,
            })
        })
    }
}

impl Note<'_> {
    fn decide(self, graph: Graph) -> Result<Decision> {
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
            "id": id, "type": sort.node_type, "layer": layer, "label": first_chars(self.label, 80),
            "weight": 0.2, "tier": 3, "parent": parent, "cluster": cluster, "data": data,
        }))?;
        let link = to_raw_value(&json!({"source": parent, "target": id, "type": sort.link_type}))?;
        let mut linked = Vec::new();
        let mut links = Vec::new();
        for target in wikilinks(self.text).take(MAX_LINKS).filter_map(|(_, name)| graph.named(name)) {
            if !linked.contains(&target) {
                linked.push(target);
                links.push(to_raw_value(&json!({"source": id, "target": graph.id(target), "type": Link::AUTHORED}))?);
            }
        }
        let links = links.iter().map(Box::as_ref).collect();
        let line = Line { node: Some(&node), link: Some(&link), links, ..self.line };
        Ok(Decision { append: Some(line.to_json()), existing: None })
    }
}

/// The line that gives the memory `id` this pin and these anchors, unless it has them.
fn amendment(entries: &Entries, id: &str, pin: Option<bool>, about: Option<&[Anchor]>) -> Option<String> {
    let marks = &entries.marks;
    let pin = pin.filter(|&pin| pin != marks.is_pinned(id));
    let about = about.filter(|&about| about != marks.anchors(id)).map(Vec::from);
    // A teammate's clock may be ahead of this one.
    let after_latest = marks.latest(id).and_then(|moment| Timestamp::from_millisecond(moment + 1).ok());
    let at = format!("{:.3}", Timestamp::now().max(after_latest.unwrap_or_default()));
    (pin.is_some() || about.is_some())
        .then(|| Line { amend: Some(id.to_owned()), pin, about, at: Some(at.into()), ..Line::default() }.to_json())
}

fn check<const N: usize>(text: &str, names: [(&str, Option<&str>); N]) -> Result<()> {
    ensure!(!text.is_empty(), "`text` is blank");
    ensure!(text.len() <= TEXT_LIMIT, "`text` is over the limit of 64 KiB. Save it as several shorter notes");
    match names.iter().find(|(_, name)| name.is_some_and(|name| name.len() > NAME_LIMIT)) {
        Some((field, _)) => bail!("`{field}` is over the limit of {NAME_LIMIT} bytes"),
        None => Ok(()),
    }
}

fn check_supersedable(graph: Graph, id: &str) -> Result<()> {
    let is_note = |node| Node::parse(&graph.node_json(node)).is_some_and(|parsed| parsed.kind() != Kind::Node);
    ensure!(
        graph.find(id).is_some_and(is_note),
        "`supersedes`: no memory or report has the id {}. Find it with `recall`",
        quoted(id)
    );
    Ok(())
}

fn now() -> String {
    format!("{:.3}", Timestamp::now())
}
