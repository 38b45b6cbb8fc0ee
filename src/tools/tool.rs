//! One tool, and what its handler is given.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use foldhash::HashSet;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{arguments::Checker, schema};
use crate::{
    contracts::{Caller, Effect, McpHost, ToolDefinition},
    retrieval::Analyzer,
    support::text::first_sentence,
    workspace::View,
};

/// All that a handler can reach.
pub struct Call<'a> {
    pub view: &'a View<'a>,
    pub caller: &'a Caller,
    /// The other tools, which run in this call's view.
    pub host: &'a dyn McpHost,
}

type Handler = Box<dyn Fn(&Call, Value) -> Result<String> + Send + Sync>;

pub struct Tool {
    pub definition: Arc<ToolDefinition>,
    checker: Checker,
    handler: Handler,
    summary_terms: OnceLock<HashSet<u32>>,
}

impl Tool {
    /// A read-only tool. The type of its arguments gives its schema, its validation and its handler's input.
    pub fn new<A, T>(name: &str, description: &str, run: impl Fn(&Call, A) -> Result<T> + Send + Sync + 'static) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        T: Serialize,
    {
        let definition = ToolDefinition {
            name: name.into(),
            description: description.into(),
            input_schema: schema::of::<A>(),
            ..ToolDefinition::default()
        };
        Self::defined(definition, move |call, arguments| {
            Ok(serde_json::to_string(&run(call, serde_path_to_error::deserialize(arguments)?)?)?)
        })
    }

    /// `handler` is given valid arguments, and answers with JSON.
    pub fn defined(
        definition: ToolDefinition,
        handler: impl Fn(&Call, Value) -> Result<String> + Send + Sync + 'static,
    ) -> Self {
        Self {
            definition: Arc::new(definition),
            checker: Checker::default(),
            handler: Box::new(handler),
            summary_terms: OnceLock::new(),
        }
    }

    pub fn with_effect(mut self, effect: Effect) -> Self {
        Arc::make_mut(&mut self.definition).effect = effect;
        self
    }

    pub fn name(&self) -> &str {
        &self.definition.name
    }

    pub fn writes(&self) -> bool {
        self.definition.effect != Effect::Reads
    }

    /// The hashes of the terms of its name and first sentence.
    pub fn summary_terms(&self, analyzer: &Analyzer) -> &HashSet<u32> {
        let summary = || format!("{} {}", self.name(), first_sentence(&self.definition.description));
        self.summary_terms.get_or_init(|| analyzer.key_terms(&summary()))
    }

    /// Mends and validates `arguments`, and runs the handler.
    pub fn run(&self, call: &Call, arguments: Value) -> Result<String> {
        (self.handler)(call, self.checker.check(&self.definition, arguments)?)
    }
}

/// An answer that says so if it is from an older copy than the file on disk.
#[derive(Serialize)]
pub struct MaybeStale<T> {
    #[serde(flatten)]
    pub answer: T,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
}
