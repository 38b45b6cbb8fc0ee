//! MCP on stdin and stdout.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use anyhow::Result;
use rmcp::{
    RoleServer, ServiceExt,
    model::{ClientJsonRpcMessage, ClientNotification, GetExtensions, JsonRpcMessage, RequestId},
    service::ServerInitializeError,
    transport::io::stdio_pipes,
};
use tokio::{
    io::{AsyncRead, BufReader},
    sync::{Semaphore, mpsc, watch},
};

use super::{calls::Calls, mcp::McpServer};
use crate::{
    contracts::{Caller, CancellableHost},
    transport::protocol::{LineTransport, MESSAGE_LIMIT, Outbox, parse_message, read_line},
};

/// Input is read ahead only while fewer requests than this are unanswered, and fewer answers unread.
const MAX_PENDING: usize = 4096;
/// A large request counts against `MAX_PENDING` once more for every `REQUEST_BYTES` of its size.
const REQUEST_BYTES: usize = 8 << 10;

/// Tells whether the host's tools have changed since they were listed. It may block.
pub type ListCheck = Arc<dyn Fn() -> bool + Send + Sync>;

/// Serves until stdin closes.
pub fn serve(host: Arc<dyn CancellableHost>, has_new_list: Option<ListCheck>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async move {
        let (input, output) = stdio_pipes();
        let outbox = Outbox::new(output);
        let (requests, incoming) = mpsc::channel(1);
        let reading = tokio::spawn(read_requests(input, requests, outbox.clone()));
        let list_changes = has_new_list.map(|check| {
            let (changed, changes) = watch::channel(());
            // Subscriptions end with the input, as the server would otherwise wait for them.
            tokio::spawn(async {
                tokio::select! {
                    _ = reading => {}
                    () = look_for_changes(check, changed) => {}
                }
            });
            changes
        });
        let server = McpServer { calls: Calls::of_one_client(host, outbox.clone()), list_changes };
        let outcome = match server.serve(LineTransport::<RoleServer> { incoming, outbox: outbox.clone() }).await {
            Ok(running) => running.waiting().await.map(drop).map_err(Into::into),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        };
        outbox.drain().await;
        outcome
    });
    // Dropping the runtime would wait for the calls that are still running.
    runtime.shutdown_background();
    outcome
}

async fn read_requests(
    input: impl AsyncRead + Unpin + Send + 'static,
    requests: mpsc::Sender<ClientJsonRpcMessage>,
    outbox: Outbox,
) {
    let mut input = BufReader::new(input);
    let pending = Arc::new(Semaphore::new(MAX_PENDING));
    // rmcp forgets a request once it is answered, but its cancellation may still be on the way.
    let mut recent = VecDeque::<(RequestId, Caller)>::new();
    while let Some(line) = read_line(&mut input, MESSAGE_LIMIT).await {
        outbox.wait_until(|unread| unread.messages < MAX_PENDING).await;
        let weight = 1 + line.as_ref().map_or(0, Vec::len) / REQUEST_BYTES;
        let mut message = match line.and_then(|line| parse_message::<RoleServer>(&line)) {
            Ok(message) => message,
            Err(unreadable) => {
                tracing::debug!("{}", unreadable.reason());
                if let Some(reply) = unreadable.reply() {
                    outbox.send(&reply).ok();
                }
                continue;
            }
        };
        match &mut message {
            JsonRpcMessage::Request(request) => {
                let caller = Caller::arriving_now();
                recent.truncate(MAX_PENDING);
                recent.push_front((request.id.clone(), caller.clone()));
                // The permit goes back when the request is dropped.
                let permit = pending.clone().acquire_many_owned(weight as u32).await.map(Arc::new).ok();
                request.request.extensions_mut().insert(caller);
                request.request.extensions_mut().insert(permit);
            }
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification
                    && let Some((_, caller)) =
                        recent.iter().find(|(id, _)| Some(id) == cancelled.params.request_id.as_ref())
                    && let Some(undo) = caller.cancel()
                {
                    // The next request should find the session as it was, unless another call is keeping it.
                    tokio::time::timeout(Duration::from_millis(100), tokio::task::spawn_blocking(undo)).await.ok();
                }
            }
            _ => {}
        }
        if requests.send(message).await.is_err() {
            return;
        }
    }
}

async fn look_for_changes(has_new_list: ListCheck, changed: watch::Sender<()>) {
    loop {
        tokio::time::sleep(Duration::from_secs(2)).await;
        let check = has_new_list.clone();
        if tokio::task::spawn_blocking(move || check()).await.unwrap_or(false) {
            changed.send_replace(());
        }
    }
}
