//! Connects to a mounted server in whichever revision of MCP it supports.

use anyhow::{Context, Result};
use rmcp::{
    ClientHandler, RoleClient,
    model::{ProtocolVersion, SubscriptionFilter},
    service::{ClientCacheConfig, ClientLifecycleMode, ClientServiceExt, NotificationContext, RunningService},
};
use tokio::sync::mpsc;

use crate::transport::protocol::LineTransport;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Revision {
    /// MCP up to 2025-11-25. It is tried first, because many such servers exit on an unknown first message.
    WithHandshake,
    Stateless,
}

impl Revision {
    pub fn other(self) -> Self {
        if self == Self::Stateless { Self::WithHandshake } else { Self::Stateless }
    }
}

pub struct ChildConnection {
    pub client: RunningService<RoleClient, ListWatcher>,
    /// Receives a message when the server announces that its tools have changed.
    pub list_changes: mpsc::Receiver<()>,
}

pub struct ListWatcher(mpsc::Sender<()>);

impl ClientHandler for ListWatcher {
    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.try_send(()).ok();
    }
}

pub async fn connect(transport: LineTransport<RoleClient>, revision: Revision) -> Result<ChildConnection> {
    let lifecycle = match revision {
        Revision::WithHandshake => ClientLifecycleMode::Initialize,
        Revision::Stateless => {
            ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] }
        }
    };
    let (changed, list_changes) = mpsc::channel(1);
    let client = ListWatcher(changed.clone()).serve_with_lifecycle(transport, lifecycle).await;
    let client = client.context("it did not complete the MCP handshake")?;
    // boop requests the tool list only when it may have changed, so a cached response would be stale.
    client.peer().set_response_cache_config(ClientCacheConfig::disabled()).await;
    let announces_changes = client.peer_info().and_then(|server| server.capabilities.tools.as_ref()?.list_changed);
    if revision == Revision::Stateless && announces_changes == Some(true) {
        let peer = client.peer().clone();
        tokio::spawn(async move {
            let wanted = SubscriptionFilter::builder().tools_list_changed().build();
            let Ok(mut subscription) = peer.listen(wanted).await else { return };
            // The list may have changed before the subscription began.
            changed.try_send(()).ok();
            while let Ok(Some(_)) = subscription.next().await {
                changed.try_send(()).ok();
            }
        });
    }
    Ok(ChildConnection { client, list_changes })
}
