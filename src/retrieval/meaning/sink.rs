//! Embeds the documents that go to OpenSearch, which has no segments on this machine to find them in later.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use super::{
    model::{Model, Privacy, Text},
    service::{EmbeddingService, ROUND_TEXTS},
    texts::texts_of,
};
use crate::{
    corpus::{Origin, Sink},
    document::Document,
    retrieval::BlockBuilder,
    support::{deadline::Deadline, parallel},
};

pub struct EmbeddingSink {
    model: Arc<Model>,
    builder: Mutex<BlockBuilder>,
    waiting: Mutex<Vec<Text>>,
    threads: usize,
}

impl EmbeddingSink {
    pub fn new(service: &EmbeddingService, builder: BlockBuilder) -> Result<Self> {
        Ok(Self {
            model: service.load()?,
            builder: builder.into(),
            waiting: Mutex::default(),
            threads: *parallel::CORES,
        })
    }

    pub fn flush(&self) -> Result<()> {
        let texts = std::mem::take(&mut *self.waiting.lock());
        self.model.embed_texts(&texts, self.threads, &Deadline::default())
    }
}

impl Sink for EmbeddingSink {
    fn add(&self, _: Origin, document: Document) -> Result<()> {
        let blocks = self.builder.lock().blocks(&document);
        let mut waiting = self.waiting.lock();
        waiting
            .extend(blocks.iter().flat_map(|indexed| texts_of(&indexed.block, Privacy::Shared)).map(|(_, text)| text));
        let is_full = waiting.len() >= ROUND_TEXTS * self.threads;
        drop(waiting);
        if is_full { self.flush() } else { Ok(()) }
    }
}
