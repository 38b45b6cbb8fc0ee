//! MCP over any transport. One handler serves every revision, so it keeps nothing about a connection.

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, CustomRequest, CustomResult,
        ErrorCode, Implementation, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
        ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities,
        ServerConfig, SubscriptionFilter,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext},
};
use serde_json::Value;
use tokio::sync::watch;

use super::calls::Calls;
use super::instructions::{ALWAYS_LISTED, instructions};
use crate::{
    contracts::{CallError, Caller},
    support::text::quoted,
};

/// How long a client may keep the list of tools, which changes only with the configuration.
const LIST_TTL_MS: u64 = 60_000;

#[derive(Clone)]
pub struct McpServer {
    pub calls: Calls,
    /// Signals that the list of tools has changed, which only a bridge's can, when its server comes or goes.
    pub list_changes: Option<watch::Receiver<()>>,
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        let host = &self.calls.host;
        // A bridge would have to wait for its server to learn of the other tools.
        let is_listed = |name: &str| {
            if self.list_changes.is_some() { ALWAYS_LISTED.contains(&name) } else { host.tool(name).is_ok() }
        };
        let tools = ServerCapabilities::builder().enable_prompts().enable_tools();
        ServerConfig::new(if self.list_changes.is_some() { tools.enable_tool_list_changed() } else { tools }.build())
            .with_server_info(Implementation::new("boop", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions(is_listed, host.searches_by_meaning()))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let lifetime = if self.list_changes.is_some() { 0 } else { LIST_TTL_MS };
        Ok(ListToolsResult::with_all_items(self.calls.list().await)
            .with_ttl_ms(lifetime)
            .with_cache_scope(CacheScope::Private))
    }

    /// A client that has shaken hands is told of changes unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Some(mut changes) = self.list_changes.clone() else { return };
        tokio::spawn(async move {
            while changes.changed().await.is_ok() && context.peer.notify_tool_list_changed().await.is_ok() {}
        });
    }

    /// A client of a stateless revision of MCP has to subscribe to changes of the list.
    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        self.list_changes.is_some().then(|| requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let Some(mut changes) = self.list_changes.clone() else { return Ok(()) };
        loop {
            tokio::select! {
                () = subscription.cancelled() => return Ok(()),
                changed = changes.changed() => match changed {
                    // rmcp sends this only if the client subscribed to changes of the tool list.
                    Ok(()) => _ = subscription.sink().notify_tool_list_changed().await,
                    Err(_) => return Ok(()),
                },
            }
        }
    }

    // boop has no prompts or resources, and sends no log messages. Some clients ask all the same.
    // Resources are not announced, since that makes clients add tools for them to the model's context.

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::default().with_ttl_ms(LIST_TTL_MS).with_cache_scope(CacheScope::Private))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::default().with_ttl_ms(LIST_TTL_MS).with_cache_scope(CacheScope::Private))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::default().with_ttl_ms(LIST_TTL_MS).with_cache_scope(CacheScope::Private))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        Err(ErrorData::resource_not_found(
            "boop has no resources; use the `read` tool",
            Some(serde_json::json!({"uri": request.uri})),
        ))
    }

    #[expect(deprecated, reason = "clients of the earlier revisions still send it")]
    async fn set_level(
        &self,
        _: rmcp::model::SetLevelRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    /// rmcp brings a known method here too, if its params are not as they should be.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        context: RequestContext<RoleServer>,
    ) -> Result<CustomResult, ErrorData> {
        let needs = match request.method.as_str() {
            "tools/call" => "a `name`, and an object of `arguments`",
            // The revisions that send their version with each request have no such method.
            "initialize" if context.meta.protocol_version().is_none() => {
                "`protocolVersion`, `capabilities` and `clientInfo`"
            }
            other => {
                return Err(ErrorData::new(
                    ErrorCode::METHOD_NOT_FOUND,
                    format!("boop has no method {}", quoted(other)),
                    None,
                ));
            }
        };
        Err(ErrorData::invalid_params(format!("the params of {} need {needs}", request.method), None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = context.extensions.get().cloned().unwrap_or_else(Caller::arriving_now);
        let call = self.calls.run(caller, request.name.into(), request.arguments.map_or(Value::Null, Value::Object));
        let Some(outcome) = context.ct.run_until_cancelled(call).await else {
            return Err(ErrorData::internal_error("the call was cancelled", None));
        };
        match outcome {
            Ok(answer) => Ok(CallToolResult::success(vec![ContentBlock::text(answer)]).into()),
            Err(CallError::UnknownTool(message)) => Err(ErrorData::invalid_params(message, None)),
            Err(error) => Ok(CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into()),
        }
    }
}
