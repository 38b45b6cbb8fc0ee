//! Every call, from any transport or from the router, passes through here.

use std::{
    collections::BTreeSet,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, OnceLock},
    time::Instant,
};

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{arguments::Checker, schema};
use crate::{
    Boop,
    config::Settings,
    contracts::{CallError, CallRecord, Effect, Telemetry, ToolDefinition},
    retrieval::Analyzer,
    text::{first_sentence, quoted, suggestion},
};

type Handler = Box<dyn Fn(&Boop, Value) -> Result<String> + Send + Sync>;

pub struct Tool {
    pub definition: Arc<ToolDefinition>,
    checker: Checker,
    handler: Handler,
    /// The hashes of the terms of its name and first sentence.
    terms: OnceLock<HashSet<u32>>,
}

impl Tool {
    /// A read-only tool. The type of its arguments gives its schema, its validation and its handler's input.
    pub fn new<A, T>(name: &str, description: &str, run: fn(&Boop, A) -> Result<T>) -> Self
    where
        A: DeserializeOwned + JsonSchema + 'static,
        T: Serialize + 'static,
    {
        let definition = ToolDefinition {
            name: name.into(),
            description: description.into(),
            input_schema: schema::of::<A>(),
            ..ToolDefinition::default()
        };
        Self::defined(definition, move |boop, arguments| {
            Ok(serde_json::to_string(&run(boop, serde_path_to_error::deserialize(arguments)?)?)?)
        })
    }

    /// `handler` is given valid arguments, and answers with JSON.
    pub fn defined(
        definition: ToolDefinition,
        handler: impl Fn(&Boop, Value) -> Result<String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            definition: Arc::new(definition),
            checker: Checker::default(),
            handler: Box::new(handler),
            terms: OnceLock::new(),
        }
    }

    pub fn with_effect(mut self, effect: Effect) -> Self {
        Arc::make_mut(&mut self.definition).effect = effect;
        self
    }
}

pub struct Registry {
    pub tools: Vec<Arc<Tool>>,
    /// The tools that write, while boop is read-only.
    withheld: Vec<Arc<Tool>>,
    analyzer: Analyzer,
    telemetry: Option<Box<dyn Telemetry>>,
}

impl Registry {
    pub fn new(settings: &Settings, analyzer: Analyzer, telemetry: Option<Box<dyn Telemetry>>) -> Self {
        let all = super::built_in(settings).into_iter().map(Arc::new);
        let (tools, withheld) = all.partition(|tool| !settings.read_only || tool.definition.effect == Effect::Reads);
        Self { tools, withheld, analyzer, telemetry }
    }

    /// Those of `tools` whose name and summary share words with `query`, the rarer the better.
    /// A client already knows boop's own, so they need two such words; `read` is what most often comes next.
    pub fn fitting(&self, query: &str, tools: &[Arc<Tool>]) -> Vec<Arc<ToolDefinition>> {
        let wanted = self.analyzer.key_terms(query);
        let shared = |tool: &Arc<Tool>| {
            let ToolDefinition { name, description, .. } = &*tool.definition;
            let terms =
                tool.terms.get_or_init(|| self.analyzer.key_terms(&format!("{name} {}", first_sentence(description))));
            terms.intersection(&wanted).copied().collect::<BTreeSet<_>>()
        };
        let (shared, mut holders) = (tools.iter().map(shared).collect::<Vec<_>>(), HashMap::<u32, f32>::default());
        shared.iter().flatten().for_each(|&term| *holders.entry(term).or_default() += 1.0);
        let fits = |(tool, shared): &(&Arc<Tool>, &BTreeSet<u32>)| {
            shared.len() > usize::from(!tool.definition.mounted) || tool.definition.name == "read"
        };
        let score = |shared: &BTreeSet<u32>| {
            shared.iter().map(|term| (1.0 + tools.len() as f32 / holders[term]).ln()).sum::<f32>()
        };
        let mut scored: Vec<_> =
            tools.iter().zip(&shared).filter(fits).map(|(tool, shared)| (score(shared), tool)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, tool)| tool.definition.clone()).collect()
    }

    /// Whether one of boop's own tools has this name, even if it is withheld.
    pub fn has(&self, name: &str) -> bool {
        self.tools.iter().chain(&self.withheld).any(|tool| tool.definition.name == name)
    }

    pub fn find(&self, name: &str) -> Result<Arc<Tool>, CallError> {
        let tool = self.tools.iter().find(|tool| tool.definition.name == name).cloned();
        tool.ok_or_else(|| if self.has(name) { read_only(name) } else { unknown(name, &self.tools) })
    }

    /// Validates, runs and records a call to `name`, given what looking it up came to.
    pub fn run(
        &self,
        boop: &Boop,
        name: &str,
        tool: Result<Arc<Tool>, CallError>,
        arguments: Value,
    ) -> Result<String, CallError> {
        let witness = self.telemetry.as_ref().map(|telemetry| (telemetry, arguments.clone(), Instant::now()));
        let outcome = tool.and_then(|tool| {
            let run = || Ok((tool.handler)(boop, tool.checker.check(&tool.definition, arguments)?)?);
            let stopped = |_| {
                Err(CallError::Unavailable(format!(
                    "{name} stopped on an internal error; boop's log on stderr has the details"
                )))
            };
            catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(stopped)
        });
        if let Some((telemetry, arguments, start)) = witness {
            telemetry.record(CallRecord {
                tool: name,
                arguments: &arguments,
                outcome: &outcome,
                elapsed: start.elapsed(),
            });
        }
        outcome
    }
}

pub fn read_only(name: &str) -> CallError {
    CallError::ReadOnly(format!("{name} writes, and this boop is read-only"))
}

pub fn unknown(name: &str, known: &[Arc<Tool>]) -> CallError {
    let near = suggestion(name, known.iter().map(|tool| tool.definition.name.as_str()));
    CallError::UnknownTool(format!("there is no tool {}.{near}", quoted(name)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{app::RunMode, config::Flags, contracts::McpHost};

    #[test]
    fn a_panic_is_an_error_result() {
        let mut boop = Boop::new(&Flags::default(), RunMode::Command).unwrap();
        boop.registry.tools.push(Arc::new(Tool::new(
            "faulty",
            "Fails.",
            |_, _: super::super::status::NoArguments| -> Result<()> { panic!("on purpose") },
        )));
        assert!(matches!(boop.call("faulty", json!({})), Err(CallError::Unavailable(_))));
    }
}
