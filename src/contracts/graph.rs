use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A link of the graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GraphLink {
    pub source: String,
    pub target: String,
    #[serde(rename = "type")]
    pub link_type: String,
}

/// An agent's position in the organisation, and what it inherits from its ancestors.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentSlice {
    pub id: String,
    /// The ids of the agents from the root down to this one.
    pub chain: Vec<String>,
    pub rules: Vec<Value>,
    pub buckets: Vec<String>,
    pub skills: Vec<Value>,
}

impl AgentSlice {
    /// The clusters whose memories concern this agent.
    pub fn scope(&self) -> Vec<String> {
        self.buckets.iter().chain([&self.id]).cloned().collect()
    }
}

/// What the router asks of the graph and the organisation.
pub trait GraphView: Send + Sync {
    /// Looks up an agent. Returns `None` if there is no organisation, and an error if the agent is not in it.
    fn agent(&self, id: &str) -> Result<Option<AgentSlice>>;

    /// Returns up to `limit` links to or from each of `ids`, except links to memories outside `scope`.
    fn links(&self, ids: &[&str], scope: Option<&[String]>, limit: usize) -> Result<Vec<Vec<GraphLink>>>;
}
