//! Messages over a pair of pipes, one a line.

use std::{
    io::{self, BufRead, Read},
    time::Duration,
};

use rmcp::{
    service::{RxJsonRpcMessage, ServiceRole, TxJsonRpcMessage},
    transport::Transport,
};
use serde::Serialize;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    sync::{mpsc, watch},
};
use tokio_util::io::SyncIoBridge;

use super::message::Unreadable;

pub struct LineReader<R> {
    /// `None` once the input has ended.
    input: Option<BufReader<R>>,
    limit: usize,
}

impl<R: AsyncRead + Unpin + Send + 'static> LineReader<R> {
    /// A line of more than `limit` bytes is never held whole.
    pub fn new(input: R, limit: usize) -> Self {
        Self { input: Some(BufReader::new(input)), limit }
    }

    /// The next line that is not blank.
    pub async fn next(&mut self) -> Option<Result<Vec<u8>, Unreadable>> {
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            let mut allowed = self.input.as_mut()?.take(self.limit as u64 + 1);
            allowed.read_until(b'\n', &mut line).await.ok().filter(|&length| length > 0)?;
        }
        if line.len() <= self.limit || line.ends_with(b"\n") {
            return Some(Ok(line));
        }
        let mut rest = RestOfLine { input: SyncIoBridge::new(self.input.take()?), has_ended: false };
        let limit = self.limit;
        let scan = move || {
            let unreadable = Unreadable::oversized(io::BufReader::new(Read::chain(&line[..], &mut rest)), limit);
            io::copy(&mut rest, &mut io::sink()).ok();
            (rest.input.into_inner(), unreadable)
        };
        let (input, unreadable) = tokio::task::spawn_blocking(scan).await.ok()?;
        self.input = Some(input);
        Some(Err(unreadable))
    }
}

struct RestOfLine<R> {
    input: R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let available = self.input.fill_buf()?;
        let available = &available[..available.len().min(buffer.len())];
        let length = memchr::memchr(b'\n', available).map_or(available.len(), |at| at + 1);
        buffer[..length].copy_from_slice(&available[..length]);
        self.has_ended = buffer[..length].ends_with(b"\n");
        self.input.consume(length);
        Ok(length)
    }
}

/// What has been sent, but that the other side has not read yet.
#[derive(Clone, Copy, Default)]
pub struct Unread {
    pub messages: usize,
    pub bytes: usize,
}

/// Sending never waits. Whoever makes messages holds back while the unread is long.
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

/// The two ends as rmcp wants them. A task of the owner's reads the lines, since rmcp drops a read that is under way.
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
