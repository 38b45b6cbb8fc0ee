//! The organisation: who reports to whom, and what each agent inherits.

use anyhow::{Context, Result, anyhow, bail, ensure};
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde_json::Value;

use crate::{
    contracts::AgentSlice,
    support::{
        json::scalar_text,
        text::{quoted, suggestion},
    },
};

pub struct Org {
    /// As it was written.
    pub file: Value,
    positions: HashMap<String, usize>,
}

/// What an agent starts from.
#[derive(Serialize)]
pub struct Boot<'a> {
    pub agent: &'a Value,
    /// From the root down to the agent.
    pub chain: Vec<&'a Value>,
    pub rules: Vec<&'a Value>,
    pub buckets: Vec<&'a Value>,
    pub skills: Vec<&'a Value>,
    pub children: Vec<&'a Value>,
}

fn list<'a>(agent: &'a Value, key: &str) -> &'a [Value] {
    agent[key].as_array().map_or(&[], Vec::as_slice)
}

impl Org {
    pub fn parse(json: &str) -> Result<Self> {
        let file: Value = crate::support::json::parse(json).map_err(|error| anyhow!("not valid JSON: {error}"))?;
        let mut positions = HashMap::default();
        for (position, agent) in file["agents"].as_array().context("it needs a list of `agents`")?.iter().enumerate() {
            let id = agent["id"]
                .as_str()
                .filter(|id| !id.is_empty())
                .with_context(|| format!("agent {} needs a string `id`", position + 1))?;
            ensure!(
                positions.insert(id.to_owned(), position).is_none(),
                "two agents have the id {}. Rename or remove one",
                quoted(id)
            );
            for key in ["rules", "buckets", "skills"] {
                ensure!(
                    agent[key].is_array() || agent[key].is_null(),
                    "the `{key}` of agent {} must be a list",
                    quoted(id)
                );
            }
        }
        let org = Self { file, positions };
        let root = org.file["root"].as_str().context("it has no `root`. Set it to the id of the top agent")?;
        ensure!(org.find(root).is_some(), "`root` is {}, but no agent has that id", quoted(root));
        org.check_parents()?;
        Ok(org)
    }

    /// What a payload tells the agent `id` about itself.
    pub fn slice_of(&self, id: &str) -> Result<AgentSlice> {
        let id = id.trim();
        let boot = self.boot(id)?;
        let text = |value: &Value| scalar_text(value).map(String::from);
        Ok(AgentSlice {
            id: id.to_owned(),
            chain: boot.chain.iter().filter_map(|agent| text(&agent["id"])).collect(),
            rules: boot.rules.into_iter().cloned().collect(),
            buckets: boot.buckets.into_iter().filter_map(text).collect(),
            skills: boot.skills.into_iter().cloned().collect(),
        })
    }

    fn agents(&self) -> &[Value] {
        list(&self.file, "agents")
    }

    fn find(&self, id: &str) -> Option<&Value> {
        self.positions.get(id).map(|&position| &self.agents()[position])
    }

    /// Walks up from each agent only as far as one that is known to be sound, so a long chain costs no more than a wide one.
    fn check_parents(&self) -> Result<()> {
        let agents = self.agents();
        let mut reached_from = vec![None; agents.len()];
        for start in 0..agents.len() {
            let mut position = start;
            while reached_from[position].is_none() {
                reached_from[position] = Some(start);
                let parent = &agents[position]["parent"];
                if parent.is_null() || parent == "" {
                    break;
                }
                let id = || quoted(agents[position]["id"].as_str().unwrap_or_default());
                let Some(&above) = parent.as_str().and_then(|parent| self.positions.get(parent)) else {
                    bail!("the parent of agent {} is {parent}, but no agent has that id", id());
                };
                ensure!(reached_from[above] != Some(start), "agent {} is its own ancestor. Correct its `parent`", id());
                position = above;
            }
        }
        Ok(())
    }

    /// From the root down to `agent`.
    fn chain<'a>(&'a self, agent: &'a Value) -> Vec<&'a Value> {
        let mut chain: Vec<_> =
            std::iter::successors(Some(agent), |agent| self.find(agent["parent"].as_str()?)).collect();
        chain.reverse();
        chain
    }

    pub fn boot(&self, id: &str) -> Result<Boot<'_>> {
        let Some(agent) = self.find(id) else {
            let ids = self.agents().iter().filter_map(|agent| agent["id"].as_str());
            let hint = Some(suggestion(id, ids.clone())).filter(|near| !near.is_empty());
            let some = || format!(" Its ids include {}.", ids.take(8).map(quoted).collect::<Vec<_>>().join(", "));
            bail!("the org has no agent {}.{}", quoted(id), hint.unwrap_or_else(some));
        };
        let chain = self.chain(agent);
        let inherited = |key| {
            let mut seen = HashSet::default();
            chain.iter().flat_map(|ancestor| list(ancestor, key)).filter(|item| seen.insert(*item)).collect()
        };
        Ok(Boot {
            agent,
            rules: inherited("rules"),
            buckets: inherited("buckets"),
            skills: list(agent, "skills").iter().collect(),
            children: self.agents().iter().filter(|other| other["parent"] == id).collect(),
            chain,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn an_org_is_valid_if_every_agent_leads_to_a_top(parents in prop::collection::vec(prop::option::of(0..7usize), 1..7)) {
            let leads_up = |start: usize| {
                let steps: Vec<_> = std::iter::successors(Some(start), |&at| *parents.get(at)?).take(10).collect();
                steps.len() < 10 && steps.iter().all(|&at| at < parents.len())
            };
            let agent = |(id, parent): (usize, &Option<usize>)| json!({"id": id.to_string(), "parent": parent.map(|id| id.to_string())});
            let file = json!({"root": "0", "agents": parents.iter().enumerate().map(agent).collect::<Value>()});
            prop_assert_eq!(Org::parse(&file.to_string()).is_ok(), (0..parents.len()).all(leads_up));
        }
    }
}
