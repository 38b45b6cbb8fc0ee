//! The org page: the tree of agents, and what `booboo_boot` returns for the chosen one.

use foldhash::HashMap;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::{Value, json};

use super::nodes::with_id;
use crate::{
    contracts::CallError,
    site::{
        address::PageAddress,
        frame::Page,
        parts::{counted, data, empty, number, problem, text_of},
        visit::Visit,
    },
};

/// Beyond this depth or `MAX_REPORTS` children, the tree shows only a count. An agent's page lists all its children.
const MAX_DEPTH: usize = 12;
const MAX_REPORTS: usize = 200;

#[derive(Deserialize)]
struct Org {
    root: String,
    #[serde(default)]
    title: Value,
    agents: Vec<Value>,
}

#[derive(Deserialize)]
struct Boot {
    agent: Value,
    chain: Vec<Value>,
    rules: Vec<Value>,
    buckets: Vec<Value>,
    skills: Vec<Value>,
    children: Vec<Value>,
    #[serde(default)]
    stale: bool,
}

struct Tree<'a> {
    /// The agents, keyed by their parent's id. Those without a parent are under "".
    reports: HashMap<&'a str, Vec<&'a Value>>,
    /// The agents from the root down to the chosen one.
    chain: &'a [Value],
}

pub fn show(visit: &Visit) -> Result<Page, CallError> {
    if !visit.has_org() {
        let advice = "An org file says who reports to whom, and which rules each agent inherits. Name one with `--org org.json`, or as `graph.org` in `boop.json`.";
        return Ok(Page::new("Org", html! { h1.unseen { "Org" } (empty("There is no org", advice)) }));
    }
    let org: Org = visit.call("booboo_org", json!({}))?;
    let id = if visit.address.has("id") { visit.address.get("id") } else { &org.root };
    let boot = visit.call::<Boot>("booboo_boot", json!({"agent": id}));
    let mut tree = Tree { reports: HashMap::default(), chain: boot.as_ref().map_or(&[], |boot| &boot.chain) };
    for agent in &org.agents {
        tree.reports.entry(agent["parent"].as_str().unwrap_or_default()).or_default().push(agent);
    }
    let body = html! {
        h1 { (org.title.as_str().unwrap_or("Org")) }
        p.meta {
            span { (counted(org.agents.len(), "agent")) }
            @if boot.as_ref().is_ok_and(|boot| boot.stale) { a.badge.warning href="health" { "an older copy" } }
        }
        .columns.org {
            nav.card.tree aria-label="Agents" { (tree.below("", 0)) }
            section #agent { (boot.as_ref().map_or_else(problem, |boot| slice(visit, boot))) }
        }
    };
    Ok(Page::new(id, body))
}

impl Tree<'_> {
    fn below(&self, parent: &str, depth: usize) -> Markup {
        let agents = self.reports.get(parent).map_or(&[][..], Vec::as_slice);
        let shown = if depth < MAX_DEPTH { agents.len().min(MAX_REPORTS) } else { 0 };
        html! {
            ul {
                @for &agent in &agents[..shown] {
                    @let id = agent["id"].as_str().unwrap_or_default();
                    @let is_open = depth == 0 || self.chain.get(depth).is_some_and(|above| above["id"] == id);
                    li {
                        (link(agent, self.chain.last().is_some_and(|chosen| chosen["id"] == id)))
                        @if let Some(reports) = self.reports.get(id) {
                            @if is_open { (self.below(id, depth + 1)) } @else { span.badge title="Agents under it" { (number(reports.len())) } }
                        }
                    }
                }
                @if agents.len() > shown { li { a href={ (PageAddress::agent(parent)) "#reports" } { (number(agents.len() - shown)) " more" } } }
            }
        }
    }
}

fn name_of(agent: &Value) -> String {
    text_of(if agent["name"].is_string() { &agent["name"] } else { &agent["id"] })
}

fn link(agent: &Value, is_chosen: bool) -> Markup {
    html! { a href={ (PageAddress::agent(&text_of(&agent["id"]))) "#agent" } aria-current=[is_chosen.then_some("true")] { (name_of(agent)) } }
}

/// The page of the node that stands for `name`. Its id is that name, with or without `sort` and a colon before it.
fn node_of(visit: &Visit, sort: &str, name: &str) -> Option<PageAddress> {
    let ids = [format!("{sort}:{name}"), name.to_owned()];
    let is_node = |id: &&String| visit.has_snapshot() && with_id(visit, id).is_ok_and(|node| node.is_some());
    ids.iter().find(is_node).map(|id| PageAddress::node(id))
}

fn slice(visit: &Visit, boot: &Boot) -> Markup {
    let id = text_of(&boot.agent["id"]);
    let mut others = boot.agent.as_object().cloned().unwrap_or_default();
    others.retain(|key, _| {
        !["id", "name", "parent", "role", "boot", "rules", "buckets", "skills"].contains(&key.as_str())
    });
    html! {
        .card {
            @if let [above @ .., _] = &boot.chain[..] && !above.is_empty() {
                p.meta { @for agent in above { (link(agent, false)) " › " } }
            }
            h2 { (name_of(&boot.agent)) }
            @if boot.agent["role"].is_string() { p { (text_of(&boot.agent["role"])) } }
            p.meta {
                code { (id) }
                @if let Some(node) = node_of(visit, "agent", &id) { a href=(node) { "Show in the graph" } }
                a href=(PageAddress::of("search").with("agent", &id)) { "Search as this agent" }
                a href=(PageAddress::of("memory").with("agent", &id)) { "The memories that it sees" }
            }
            @if boot.agent["boot"].is_string() { h3.overline { "Boot text" } p.passage { (text_of(&boot.agent["boot"])) } }
            (inherited(visit, boot, "Rules", "rule", &boot.rules))
            (inherited(visit, boot, "Buckets", "bucket", &boot.buckets))
            (inherited(visit, boot, "Skills", "skill", &boot.skills))
            @if !boot.children.is_empty() {
                h3.overline #reports { "Agents under it" }
                p.meta { @for child in &boot.children { (link(child, false)) } }
            }
            @if !others.is_empty() { details { summary { "Other keys" } (data(&others.into())) } }
        }
    }
}

/// Lists `items`, and names the ancestor from which each inherited item comes.
fn inherited(visit: &Visit, boot: &Boot, heading: &str, sort: &str, items: &[Value]) -> Markup {
    let declares =
        |agent: &Value, item: &Value| agent[format!("{sort}s")].as_array().is_some_and(|own| own.contains(item));
    html! {
        h3.overline { (heading) }
        @if items.is_empty() { p.meta { "None" } }
        ul.plain.rows {
            @for item in items {
                li {
                    @match item.as_str().and_then(|name| node_of(visit, sort, name)) {
                        Some(node) => a href=(node) { (data(item)) },
                        None => (data(item)),
                    }
                    @if !declares(&boot.agent, item) && let Some(giver) = boot.chain.iter().find(|agent| declares(agent, item)) {
                        span.score { "from " (link(giver, false)) }
                    }
                }
            }
        }
    }
}
