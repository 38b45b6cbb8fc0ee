//! Runs the router on what a call sees.

use std::time::Duration;

use anyhow::Result;

use super::tool::Tool;
use crate::{
    config::Settings,
    contracts::{
        AgentSlice, ContextRequest, Effect, GraphLink, GraphView, Passage, QueryRetriever, RetrievalRequest, Retrieved,
    },
    memory::Annotator,
    navigation, retrieval,
    router::{ContextRouter, Providers},
    workspace::{View, retry_on_damage},
};

/// How long a payload waits for the users of a symbol. They are only a hint, and `usages` has them all.
const USERS_WAIT: Duration = Duration::from_millis(500);

pub fn tools(settings: &Settings, router: ContextRouter) -> Vec<Tool> {
    let advice = if settings.adapters.embeddings.is_some() {
        "Ask in your own words"
    } else {
        "Use the words that the answer would use"
    };
    let description = format!(
        "Start here: get the best passages of the documents, memories and graph for a question or task, packed into max_tokens. {advice}."
    );
    let may_write = settings.adapters.allow_writes && !settings.read_only;
    let tool = Tool::new("get_context", &description, move |call, request: ContextRequest| {
        router.route(
            &request,
            &Providers { retriever: call.view, graph: call.view, host: call.host, caller: call.caller },
        )
    });
    vec![tool.with_effect(if may_write { Effect::Changes } else { Effect::Reads })]
}

impl QueryRetriever for View<'_> {
    fn retrieve(&self, request: &RetrievalRequest) -> Result<Retrieved<Passage>> {
        let searcher = self.searcher_for(request)?;
        let (mut found, symbol) = searcher.passages(request)?;
        if let Some(symbol) = symbol {
            let deadline = self.deadline.at_most(USERS_WAIT);
            found.users = navigation::users(&searcher, &symbol, &searcher.filter_of(request)?, deadline)?;
        }
        let mut annotator = Annotator::new(self);
        for passage in &mut found.results {
            annotator.annotate(&mut passage.document);
            for other in &mut passage.rest {
                annotator.annotate(&mut other.document);
            }
        }
        Ok(found)
    }

    fn focus(&self, query: &str, text: &str) -> usize {
        retrieval::focus(&self.workspace.analyzer, query, text)
    }
}

impl GraphView for View<'_> {
    fn agent(&self, id: &str) -> Result<Option<AgentSlice>> {
        self.loaded_org().map(|_| self.org()?.slice_of(id)).transpose()
    }

    /// Returns no error: the documents are worth having even while the snapshot is broken, and by now the router may have
    /// run a tool that must not be run again.
    fn links(&self, ids: &[&str], scope: Option<&[String]>, limit: usize) -> Result<Vec<Vec<GraphLink>>> {
        let links = retry_on_damage(self, |view| {
            let graph = view.graph()?;
            Ok(ids.iter().map(|id| graph.links_of(id, scope, limit)).collect())
        });
        Ok(links.unwrap_or_default())
    }
}
