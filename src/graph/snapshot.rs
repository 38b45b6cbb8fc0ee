//! A snapshot file, split into its nodes and links but no further.

use std::borrow::Cow;

use anyhow::{Result, anyhow};
use foldhash::HashMap;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::{Link, Node, node::text_of};
use crate::{
    document::Document,
    support::json::{self, Splitter},
};

/// Its meta, nodes and links are slices of the file's text.
pub struct Snapshot<'a> {
    meta: &'a str,
    pub nodes: Vec<&'a str>,
    pub(super) links: Vec<&'a str>,
    /// The file has the key `edges`, which is what other graph tools call links.
    has_edges: bool,
}

/// What [`Snapshot::split`] asks of a file, so that serde can say where it falls short.
#[derive(Deserialize)]
#[serde(expecting = "a snapshot: an object with `meta`, `nodes` and `links`")]
#[expect(dead_code)]
struct Shape {
    meta: Option<IgnoredAny>,
    nodes: Vec<IgnoredAny>,
    links: Option<Vec<IgnoredAny>>,
}

impl<'a> Snapshot<'a> {
    pub fn parse(json: &'a str) -> Result<Self> {
        Self::split(json).ok_or_else(|| match serde_json::from_str::<Shape>(json) {
            Err(error) if !json.trim_ascii_start().starts_with('[') => anyhow!("not a valid snapshot: {error}"),
            _ => anyhow!("not a valid snapshot: it is a list, not an object with `meta`, `nodes` and `links`"),
        })
    }

    fn split(json: &'a str) -> Option<Self> {
        let mut meta = None;
        let mut nodes = None;
        let mut links = None;
        let mut has_edges = false;
        let take_value = |key, splitter: &mut Splitter<'a>| {
            let is_repeated = match &*text_of(key)? {
                "meta" => meta.replace(splitter.value()?).is_some(),
                "nodes" => nodes.replace(splitter.members()?).is_some(),
                "links" => {
                    links.replace(if splitter.skip("null") { Vec::new() } else { splitter.members()? }).is_some()
                }
                other => {
                    has_edges |= splitter.value()? != "null" && other == "edges";
                    false
                }
            };
            (!is_repeated).then_some(())
        };
        Splitter::whole(json, |splitter| splitter.object(take_value))?;
        Some(Self { meta: meta.unwrap_or("null"), nodes: nodes?, links: links.unwrap_or_default(), has_edges })
    }

    pub(super) fn meta(&self) -> Result<Value> {
        json::parse(self.meta).map_err(|error| anyhow!("`meta`: {error}"))
    }

    pub(super) fn has_only_edges(&self) -> bool {
        self.has_edges && self.links.is_empty()
    }

    pub fn authored_links(&self) -> AuthoredLinks<'a> {
        let mut targets = HashMap::<_, Vec<_>>::default();
        let word = memchr::memmem::Finder::new(Link::AUTHORED);
        let suspects = self.links.iter().filter(|json| word.find(json.as_bytes()).is_some());
        for link in suspects.filter_map(|json| Link::parse(json)).filter(|link| link.sort == Link::AUTHORED) {
            targets.entry(link.source).or_default().push(link.target);
        }
        AuthoredLinks(targets)
    }
}

/// The ids that each node's author linked it to.
pub struct AuthoredLinks<'a>(HashMap<Cow<'a, str>, Vec<Cow<'a, str>>>);

impl AuthoredLinks<'_> {
    /// The node with this JSON, as a document to index. An invalid node is `None` here, and an error when compiling.
    pub fn document_of(&self, json: &str) -> Option<Document> {
        let node = Node::parse(json)?;
        Some(node.to_document(self.0.get(&*node.id()?).into_iter().flatten().map(|target| &**target)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_another_shape_is_told_what_is_wrong() {
        let error = |json| Snapshot::parse(json).err().unwrap().to_string();
        assert!(error(r#"[{"id": "a"}]"#).contains("it is a list"));
        assert!(error("{\n\"nodes\": null}").contains("expected a sequence at line 2"));
        assert!(Snapshot::parse(r#"{"nodes": [], "links": null}"#).is_ok());
    }
}
