//! Messages over a pair of pipes, one a line. rmcp's own transport would drop a line that it cannot parse without a
//! reply, and would queue answers without limit for a client that has stopped reading.

use std::{io, time::Duration};

use rmcp::{
    service::{RxJsonRpcMessage, ServiceRole, TxJsonRpcMessage},
    transport::Transport,
};
use serde::Serialize;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    sync::{mpsc, watch},
};

use super::message::Unreadable;

/// How much of an oversized message is kept, to look for its id in.
const MAX_KEPT_BYTES: u64 = 32 << 20;

/// Reads the next line that is not blank. A line of more than `limit` bytes is an error.
pub async fn read_line(
    input: &mut BufReader<impl AsyncRead + Unpin>,
    limit: usize,
) -> Option<Result<Vec<u8>, Unreadable>> {
    let mut read_piece = async |max_bytes| {
        let mut piece = Vec::new();
        input.take(max_bytes).read_until(b'\n', &mut piece).await.ok().filter(|&length| length > 0).map(|_| piece)
    };
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line = read_piece(MAX_KEPT_BYTES).await?;
    }
    if line.strip_suffix(b"\n").unwrap_or(&line).len() <= limit {
        return Some(Ok(line));
    }
    let unreadable = Unreadable::oversized(&line, limit);
    while !line.ends_with(b"\n")
        && let Some(piece) = read_piece(1 << 16).await
    {
        line = piece;
    }
    Some(Err(unreadable))
}

/// What has been sent, but that the other side has not read yet.
#[derive(Clone, Copy, Default)]
pub struct Unread {
    pub messages: usize,
    pub bytes: usize,
}

/// A queue of outgoing messages. Sending never waits, so senders call `wait_until` to keep the queue short.
#[derive(Clone)]
pub struct Outbox {
    lines: mpsc::UnboundedSender<Vec<u8>>,
    unread: watch::Sender<Unread>,
}

impl Outbox {
    /// `output` is closed when the last clone is dropped.
    pub fn new(mut output: impl AsyncWrite + Unpin + Send + 'static) -> Self {
        let (lines, mut queued) = mpsc::unbounded_channel::<Vec<u8>>();
        let unread = watch::Sender::<Unread>::default();
        let shared = unread.clone();
        tokio::spawn(async move {
            while let Some(line) = queued.recv().await {
                if output.write_all(&line).await.is_err() || output.flush().await.is_err() {
                    queued.close();
                }
                shared.send_modify(|unread| {
                    unread.messages -= 1;
                    unread.bytes -= line.len();
                });
            }
        });
        Self { lines, unread }
    }

    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        let bytes = line.len();
        let mut outcome = Ok(());
        self.unread.send_modify(|unread| match self.lines.send(line) {
            Ok(()) => *unread = Unread { messages: unread.messages + 1, bytes: unread.bytes + bytes },
            Err(_) => outcome = Err(io::ErrorKind::BrokenPipe.into()),
        });
        outcome
    }

    pub async fn wait_until(&self, is_short: impl FnMut(&Unread) -> bool) {
        self.unread.subscribe().wait_for(is_short).await.ok();
    }

    /// Gives the other side a while to read what is left.
    pub async fn drain(&self) {
        tokio::time::timeout(Duration::from_secs(5), self.wait_until(|unread| unread.messages == 0)).await.ok();
    }
}

/// The two pipes as an rmcp transport. A separate task reads the lines, since rmcp drops a read that is under way.
pub struct LineTransport<Role: ServiceRole> {
    pub incoming: mpsc::Receiver<RxJsonRpcMessage<Role>>,
    pub outbox: Outbox,
}

impl<Role: ServiceRole> Transport<Role> for LineTransport<Role> {
    type Error = io::Error;

    fn send(&mut self, message: TxJsonRpcMessage<Role>) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(self.outbox.send(&message))
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<Role>> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
