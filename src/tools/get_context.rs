use super::tool::Tool;
use crate::{
    config::Settings,
    contracts::{ContextRequest, Effect},
    router::{ContextRouter, Parts},
};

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
        router.route(&request, &Parts { retriever: call.view, graph: call.view, host: call.host, caller: call.caller })
    });
    vec![tool.with_effect(if may_write { Effect::Changes } else { Effect::Reads })]
}
