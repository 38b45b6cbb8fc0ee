use std::sync::Arc;

use anyhow::Result;
use rmcp::{
    Peer, RoleServer, ServiceExt,
    service::ServerInitializeError,
    transport::{async_rw::AsyncRwTransport, io::stdio_pipes},
};

use super::{limits::MESSAGE_LIMIT, mcp::McpServer};
use crate::contracts::McpHost;

/// Tells whether the host's tools have changed since they were listed. It may block.
pub type ListCheck = Arc<dyn Fn() -> bool + Send + Sync>;

/// Serves until stdin closes.
pub fn serve(host: Arc<dyn McpHost>, has_new_list: Option<ListCheck>) -> Result<()> {
    let mut server = McpServer::new(host);
    server.list_may_change = has_new_list.is_some();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(32).build()?;
    let outcome = runtime.block_on(async {
        let (input, output) = stdio_pipes();
        let transport = AsyncRwTransport::new_server(input, output).with_max_line_length(MESSAGE_LIMIT);
        match server.serve(transport).await {
            Ok(running) => {
                if let Some(check) = has_new_list {
                    tokio::spawn(announce_changes(running.peer().clone(), check));
                }
                Ok(running.waiting().await.map(drop)?)
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    });
    // A call that is still waiting for the index has nobody left to answer.
    runtime.shutdown_background();
    outcome
}

async fn announce_changes(client: Peer<RoleServer>, has_new_list: ListCheck) {
    loop {
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        let check = has_new_list.clone();
        if tokio::task::spawn_blocking(move || check()).await.unwrap_or(false) {
            client.notify_tool_list_changed().await.ok();
        }
    }
}
