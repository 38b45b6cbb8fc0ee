//! Turns a request into a payload within its budget. It sees other modules only through their contracts.

mod budget;
mod cut;
mod duplicates;
mod packer;
mod run;
pub mod sessions;
mod tooling;

use std::sync::Arc;

use anyhow::{Result, ensure};

use self::{budget::ByteBudget, packer::Packer};
pub use self::{cut::cut, packer::fingerprint};
use crate::{
    contracts::{
        AgentSlice, BYTES_PER_TOKEN, Caller, ContextPayload, ContextRequest, GraphLink, GraphView, McpHost, Passage,
        QueryRetriever, RetrievalRequest, Retrieved, Session, SessionReport, SessionStore, ToolListing,
    },
    support::{
        text::json_len,
        tokens::{cost, prefix_within},
    },
};

/// Few results are smaller than this, so the budget divided by it is the number of documents worth ranking.
const SMALL_RESULT_BYTES: usize = 250;
/// The bytes of the first `gaps` message that a payload always includes, however small the budget.
const FIRST_GAP_BYTES: usize = 160;
const LINKS_PER_NODE: usize = 8;

pub struct ContextRouter {
    pub sessions: Arc<dyn SessionStore>,
    /// Whether a request may name a tool that writes.
    pub allow_writes: bool,
}

/// The services that the router borrows for one call.
pub struct Providers<'a> {
    pub retriever: &'a dyn QueryRetriever,
    pub graph: &'a dyn GraphView,
    pub host: &'a dyn McpHost,
    pub caller: &'a Caller,
}

impl ContextRouter {
    pub fn route(&self, request: &ContextRequest, providers: &Providers) -> Result<ContextPayload> {
        let Some(id) = &request.session_id else { return Ok(self.pack(request, providers, &Session::default())?.0) };
        let mut outcome = None;
        self.sessions.update(id, &mut |session| outcome = Some(self.take_turn(id, request, providers, session)));
        outcome.expect("a store always runs the turn")
    }

    /// Packs a payload and records it in `session`. A call that fails or is cancelled leaves the session unchanged.
    fn take_turn(
        &self,
        id: &str,
        request: &ContextRequest,
        providers: &Providers,
        session: &mut Session,
    ) -> Result<ContextPayload> {
        let (payload, fingerprints) = self.pack(request, providers, session)?;
        let sessions = self.sessions.clone();
        let id = id.to_owned();
        let sent = fingerprints.clone();
        providers.caller.undo_if_cancelled(Box::new(move || {
            sessions.update(&id, &mut |session| {
                session.turns = session.turns.saturating_sub(1);
                session.sent.retain(|fingerprint| !sent.contains(fingerprint));
            });
        }))?;
        session.turns += 1;
        session.sent.extend(fingerprints);
        Ok(payload)
    }

    /// The payload, and the fingerprints of the passages in it.
    fn pack(
        &self,
        request: &ContextRequest,
        providers: &Providers,
        session: &Session,
    ) -> Result<(ContextPayload, Vec<u64>)> {
        let host = providers.host;
        let budget = request.max_tokens * BYTES_PER_TOKEN;
        let requested = tooling::requested(request, host, self.allow_writes)?;
        let agent = request.agent.as_deref().map(|id| providers.graph.agent(id)).transpose()?.flatten();
        let scope = agent.as_ref().map(AgentSlice::scope);
        let found = providers.retrieve(request, scope.clone(), session)?;

        // Start with the fields that are never cut, with each count at its largest possible value.
        let mut payload = ContextPayload {
            query: echo(&request.query, budget),
            agent,
            tools: if request.tools == ToolListing::Full { tooling::all(host) } else { Vec::new() },
            session: SessionReport {
                id: request.session_id.clone(),
                turn: session.turns + 1,
                tokens: request.max_tokens,
                omitted: found.results.len().max(found.least_matching),
                repeated: Vec::new(),
            },
            stale: found.stale,
            gaps: found.gaps.iter().take(1).map(|gap| within(gap, FIRST_GAP_BYTES)).collect(),
            ..ContextPayload::default()
        };
        let needed = cost(&payload) + requested.as_ref().map_or(0, tooling::Requested::least_bytes);
        ensure!(
            needed <= budget,
            "this request needs `max_tokens` of at least {}",
            sufficient(needed, &payload, request)
        );
        let mut unspent = ByteBudget { bytes: budget - cost(&payload) };
        payload.tool_result = requested.map(|requested| requested.run(host, &mut unspent));
        let rest_of_gaps =
            if found.gaps == payload.gaps { 0 } else { cost(&found.gaps).saturating_sub(json_len(&payload.gaps)) };
        if rest_of_gaps <= budget / 5 && unspent.take(rest_of_gaps) {
            payload.gaps = found.gaps;
        }
        payload.unmatched = unspent.take_list("unmatched", found.unmatched, budget / 10);
        payload.did_you_mean = unspent.take_list("did_you_mean", found.did_you_mean, budget / 10).into_iter().collect();

        // Pack the memories and the best passage next, so that nothing optional can crowd them out.
        let mut packer = Packer::new(found.results, &session.sent, budget / 3);
        packer.pack_memories(&mut unspent, budget / 4);
        packer.pack_best(&mut unspent, |text| providers.retriever.focus(&request.query, text));
        if request.tools == ToolListing::Brief {
            payload.tools = tooling::brief(&request.query, host, &mut unspent, budget, self.allow_writes);
        }
        payload.session.repeated = unspent.take_list("repeated", packer.repeated().iter().cloned(), budget / 20);

        // Links and leads depend on what is packed, so room is held back for them if there are likely to be any.
        let has_leads = packer.may_leave_files(unspent) || !found.users.is_empty();
        let for_leads = unspent.hold_back(if has_leads { budget / 20 } else { 0 });
        let likely = providers.links(packer.ids().take(10), scope.as_deref())?;
        let for_links = unspent.hold_back(if likely.is_empty() { 0 } else { (cost(&likely) + 16).min(budget / 10) });
        packer.pack_rest(&mut unspent);
        unspent.bytes += for_links;
        payload.links =
            unspent.take_list("links", providers.links(packer.packed_ids(), scope.as_deref())?, budget / 10);
        if for_links > 0 {
            packer.pack_rest(&mut unspent);
        }

        unspent.bytes += for_leads;
        let most_for_leads = if unspent.bytes >= budget / 10 { budget / 10 } else { budget / 20 };
        payload.more = unspent.take_list("more", packer.leads(found.users), most_for_leads);

        payload.session.omitted = packer.omitted(found.least_matching);
        let (documents, fingerprints) = packer.finish();
        payload.documents = documents;
        // The token count is part of the payload that it measures, so its own digits can change it.
        for _ in 0..2 {
            payload.session.tokens = json_len(&payload).div_ceil(BYTES_PER_TOKEN);
        }
        Ok((payload, fingerprints))
    }
}

impl Providers<'_> {
    fn retrieve(
        &self,
        request: &ContextRequest,
        scope: Option<Vec<String>>,
        session: &Session,
    ) -> Result<Retrieved<Passage>> {
        let to_fill = (request.max_tokens * BYTES_PER_TOKEN / SMALL_RESULT_BYTES).max(10);
        self.retriever.retrieve(&RetrievalRequest {
            query: request.query.clone(),
            limit: to_fill + session.sent.len().min(1000),
            category: request.category.clone(),
            kind: request.kind,
            path: request.path.clone(),
            scope,
            ..RetrievalRequest::default()
        })
    }

    /// The links that touch `ids`, each once, in the order of the ids.
    fn links<'a>(&self, ids: impl Iterator<Item = &'a str>, scope: Option<&[String]>) -> Result<Vec<GraphLink>> {
        let mut links = Vec::new();
        for link in self.graph.links(&ids.take(50).collect::<Vec<_>>(), scope, LINKS_PER_NODE)?.into_iter().flatten() {
            if !links.contains(&link) {
                links.push(link);
            }
        }
        Ok(links)
    }
}

/// The query as a payload repeats it. Whoever sent a long one knows it by its start.
fn echo(query: &str, budget: usize) -> String {
    const MAX_WHOLE_BYTES: usize = 300;
    const START_BYTES: usize = 60;
    let is_short = json_len(query) - 2 <= MAX_WHOLE_BYTES.min(budget / 10);
    if is_short { query.to_owned() } else { within(query, START_BYTES) }
}

/// Returns `text`, cut with an ellipsis if it takes more than `most` bytes in JSON.
fn within(text: &str, most: usize) -> String {
    if prefix_within(text, most).len() == text.len() {
        text.to_owned()
    } else {
        format!("{}…", prefix_within(text, most - '…'.len_utf8()))
    }
}

/// Returns a `max_tokens` that holds `needed` bytes, allowing for a larger budget echoing more of the query.
fn sufficient(needed: usize, payload: &ContextPayload, request: &ContextRequest) -> usize {
    let rest_of_query = cost(&echo(&request.query, usize::MAX)).saturating_sub(json_len(&payload.query));
    (needed + rest_of_query).div_ceil(BYTES_PER_TOKEN) + 2
}
