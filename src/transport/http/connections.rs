//! Bounds how many connections are open, without letting idle ones keep callers out.

use std::{
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

const MAX_CONNECTIONS: u64 = 1024;

pub struct Connections {
    open: Vec<Weak<Connection>>,
    limit: usize,
}

pub struct Connection {
    pub evicted: CancellationToken,
    /// `None` while a call is in progress on the connection.
    idleness: Mutex<Option<Idleness>>,
}

#[derive(Clone, Copy)]
struct Idleness {
    has_made_a_call: bool,
    since: Instant,
}

/// Keeps a connection from being evicted.
pub struct Busy(Arc<Connection>);

impl Connection {
    fn idleness(&self) -> Option<Idleness> {
        *self.idleness.lock()
    }

    pub fn begin_call(self: Arc<Self>) -> Busy {
        *self.idleness.lock() = None;
        Busy(self)
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        *self.0.idleness.lock() = Some(Idleness { has_made_a_call: true, since: Instant::now() });
    }
}

impl Connections {
    /// Limits connections to half of the process's file descriptors, leaving the rest for indexes and the journal.
    pub fn new() -> Self {
        let files = rlimit::increase_nofile_limit(4 * MAX_CONNECTIONS).unwrap_or(256);
        Self { open: Vec::new(), limit: (files / 2).clamp(1, MAX_CONNECTIONS) as usize }
    }

    /// Registers a new connection. At the limit, it first closes an idle connection, or waits for one to become idle.
    pub async fn admit(&mut self) -> Arc<Connection> {
        loop {
            self.open.retain(|connection| connection.strong_count() > 0);
            if self.open.len() < self.limit {
                break;
            }
            match self.idlest() {
                Some(idlest) => {
                    idlest.evicted.cancel();
                    drop(idlest);
                    tokio::task::yield_now().await;
                }
                None => tokio::time::sleep(Duration::from_millis(5)).await,
            }
        }
        let idleness = Idleness { has_made_a_call: false, since: Instant::now() };
        let connection =
            Arc::new(Connection { evicted: CancellationToken::new(), idleness: Mutex::new(Some(idleness)) });
        self.open.push(Arc::downgrade(&connection));
        connection
    }

    /// Returns the connection to evict: the one that has been idle longest. If idle connections that never made a call
    /// fill over half of the limit, only they are candidates, so that a flood cannot evict real clients.
    fn idlest(&self) -> Option<Arc<Connection>> {
        let open = self.open.iter().filter_map(Weak::upgrade);
        let idle: Vec<_> = open.filter_map(|connection| Some((connection.idleness()?, connection))).collect();
        let is_flood = idle.iter().filter(|(idleness, _)| !idleness.has_made_a_call).count() > self.limit / 2;
        let candidates = idle.into_iter().filter(|(idleness, _)| !(is_flood && idleness.has_made_a_call));
        candidates.min_by_key(|(idleness, _)| idleness.since).map(|(_, connection)| connection)
    }
}
