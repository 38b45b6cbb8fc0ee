//! Every public Rust item, used as it was released. If this file needs an edit to compile, a program has been broken.

use std::{
    collections::HashSet,
    process::ExitCode,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::Result;
use boop::{Boop, contracts::*};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::support::*;

/// An adapter of someone else's, which has only the methods that the first release asked for.
#[derive(Default)]
struct Outsider {
    session: Mutex<Session>,
}

impl QueryRetriever for Outsider {
    fn retrieve(&self, request: &RetrievalRequest) -> Result<Retrieved<Passage>> {
        let mut passage = Passage::default();
        passage.document.text.clone_from(&request.query);
        let mut found = Retrieved::default();
        found.results = vec![passage; request.limit];
        Ok(found)
    }

    fn focus(&self, query: &str, text: &str) -> usize {
        text.find(query).unwrap_or(0)
    }
}

impl GraphView for Outsider {
    fn agent(&self, id: &str) -> Result<Option<AgentSlice>> {
        let mut agent = AgentSlice::default();
        agent.id = id.into();
        agent.buckets = vec!["shared".into()];
        Ok(Some(agent))
    }

    fn links(&self, ids: &[&str], _: Option<&[String]>, limit: usize) -> Result<Vec<Vec<GraphLink>>> {
        Ok(vec![vec![GraphLink::default(); limit]; ids.len()])
    }
}

impl SessionStore for Outsider {
    fn update(&self, _: &str, turn: &mut dyn FnMut(&mut Session)) {
        turn(&mut self.session.lock().unwrap());
    }
}

impl Telemetry for Outsider {
    fn record(&self, call: CallRecord) {
        let CallRecord { tool, arguments, outcome, elapsed, .. } = call;
        let _: (&str, &Value, &Result<String, CallError>, Duration) = (tool, arguments, outcome, elapsed);
    }
}

impl McpHost for Outsider {
    fn tools(&self) -> Vec<Arc<ToolDefinition>> {
        vec![Arc::default()]
    }

    fn tool(&self, name: &str) -> Result<Arc<ToolDefinition>, CallError> {
        Err(CallError::UnknownTool(name.into()))
    }

    fn fitting(&self, _: &str) -> Vec<Arc<ToolDefinition>> {
        self.tools()
    }

    fn call(&self, _: &str, arguments: Value) -> Result<String, CallError> {
        Ok(arguments.to_string())
    }
}

#[test]
fn each_trait_can_be_implemented_and_used_as_an_object() {
    let outsider = Arc::new(Outsider::default());
    let mut request = RetrievalRequest::default();
    request.query = "ibis".into();
    request.limit = 2;
    let retriever: Arc<dyn QueryRetriever> = outsider.clone();
    assert_eq!(retriever.retrieve(&request).unwrap().results[1].document.text, "ibis");
    assert_eq!(retriever.focus("ibis", "an ibis"), 3);

    let graph: Arc<dyn GraphView> = outsider.clone();
    assert_eq!(graph.agent("me").unwrap().unwrap().scope(), ["shared", "me"]);
    assert_eq!(graph.links(&["a"], None, 1).unwrap(), [[GraphLink::default()]]);

    let sessions: Arc<dyn SessionStore> = outsider.clone();
    sessions.update("id", &mut |session| session.turns += 1);
    assert_eq!(outsider.session.lock().unwrap().turns, 1);

    let host: Arc<dyn McpHost> = outsider.clone();
    assert_eq!(host.call("echo", json!([1])), Ok("[1]".into()));
    assert_eq!(host.tool("other").unwrap_err().to_string(), "other");
    let _: Arc<dyn Telemetry> = outsider;
}

#[test]
fn an_embedded_boop_answers_in_the_public_types() {
    let project = Project::new();
    project.write_json("c.json", json!([{"id": "a", "text": "An ibis."}]));
    project.write_json("boop.json", json!({"corpus": "c.json"}));
    // The library has no argument for its cache folder, so this test starts itself again in a home of its own.
    if std::env::var_os("IS_EMBEDDING").is_none() {
        let arguments = ["--exact", "public_api::an_embedded_boop_answers_in_the_public_types"];
        let mut again = project.command_of(std::env::current_exe().unwrap(), &arguments);
        return assert_mentions(succeeded(again.env("IS_EMBEDDING", "1")), &["1 passed"]);
    }
    let boop: Boop = Boop::open(&project.path("boop.json")).unwrap();
    let answer = boop.call("get_context", json!({"query": "ibis", "max_tokens": 500})).unwrap();
    assert!(answer.len() <= 500 * BYTES_PER_TOKEN);
    let payload: ContextPayload = serde_json::from_str(&answer).unwrap();
    assert_eq!((payload.documents[0].kind, payload.session.turn), (Kind::Document, 1));
    let found: Retrieved<ContextDocument> =
        serde_json::from_str(&boop.call("search", json!({"query": "ibis"})).unwrap()).unwrap();
    assert_eq!(found.results[0].id, "a");

    assert!(boop.tools().len() > boop.fitting("open a result").len());
    let effects = ["search", "booboo_remember", "forget"].map(|name| boop.tool(name).unwrap().effect);
    assert_eq!(effects, [Effect::Reads, Effect::Adds, Effect::Changes]);
    assert!(matches!(boop.call("search", json!({})), Err(CallError::Invalid(_))));
}

/// Names each field of a struct with its type.
macro_rules! fields {
    ($owner:ty { $($field:ident: $type:ty),* $(,)? }) => {
        const _: fn($owner) = |value| { $(let _: $type = value.$field;)* };
    };
}

fields!(ContextRequest {
    query: String, max_tokens: usize, category: Option<String>, agent: Option<String>, session_id: Option<String>,
    tools: ToolListing, requested_tool: Option<String>, tool_arguments: Option<Map<String, Value>>,
});
fields!(ContextPayload {
    query: String, documents: Vec<ContextDocument>, links: Vec<GraphLink>, agent: Option<AgentSlice>,
    tools: Vec<OfferedTool>, session: SessionReport, tool_result: Option<ToolResult>, unmatched: Vec<String>,
    stale: bool,
});
fields!(OfferedTool { name: String, description: String, input_schema: Option<Value> });
fields!(SessionReport { id: Option<String>, turn: u64, tokens: usize, omitted: usize, repeated: Vec<String> });
fields!(ToolResult { tool: String, ok: bool, value: Option<Value>, error: Option<String>, truncated: bool });
fields!(GraphLink { source: String, target: String, link_type: String });
fields!(AgentSlice { id: String, chain: Vec<String>, rules: Vec<Value>, buckets: Vec<String>, skills: Vec<Value> });
fields!(ContextDocument {
    id: String, kind: Kind, title: String, text: String, score: f32, heading: String, lines: Option<[u32; 2]>,
    category: String, source: String, date: String, via: Option<String>, truncated: bool,
});
fields!(Passage { document: ContextDocument, number: u32, gap: String });
fields!(RetrievalRequest {
    query: String, limit: usize, category: Option<String>, kind: Option<Kind>, path: Option<String>,
    metadata: Map<String, Value>, only_solved: bool, scope: Option<Vec<String>>,
});
fields!(Retrieved<u8> { results: Vec<u8>, unmatched: Vec<String>, stale: bool });
fields!(Session { turns: u64, sent: HashSet<u64> });
fields!(ToolDefinition {
    name: String, description: String, input_schema: Map<String, Value>, effect: Effect, mounted: bool,
});

const _: () = {
    const fn shared<T: Send + Sync>() {}
    const fn plain<T: Clone + std::fmt::Debug + Default + Send + Sync>() {}
    const fn json<T: Clone + std::fmt::Debug + Default + Send + Sync + Serialize + DeserializeOwned>() {}
    const fn choice<T: Copy + Eq + Default + std::fmt::Debug>() {}
    const fn argument<T: Clone + std::fmt::Debug + DeserializeOwned + schemars::JsonSchema>() {}
    const fn record<T: Copy + std::fmt::Debug>() {}
    const fn error<T: std::error::Error + Clone + Eq + From<anyhow::Error>>() {}

    shared::<Boop>();
    plain::<(Passage, RetrievalRequest, Session, ToolDefinition)>();
    json::<(ContextPayload, OfferedTool, SessionReport, ToolResult, GraphLink, AgentSlice)>();
    json::<(ContextDocument, Retrieved<ContextDocument>, Kind, ToolListing)>();
    choice::<(Kind, ToolListing, Effect)>();
    argument::<(ContextRequest, Kind, ToolListing)>();
    record::<CallRecord>();
    error::<CallError>();

    let _ = [Kind::Document, Kind::Memory, Kind::Report, Kind::Node];
    let _ = [ToolListing::Brief, ToolListing::Full, ToolListing::None];
    let _: [fn(String) -> CallError; 4] =
        [CallError::UnknownTool, CallError::Invalid, CallError::ReadOnly, CallError::Unavailable];
    let _: fn() -> ExitCode = boop::run_command_line;
};
