//! A BERT-style ONNX model, run in this process.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::Path,
    sync::Arc,
    time::Instant,
};

use anyhow::{Context, Result, anyhow, bail};
use parking_lot::Mutex;
use rten::{ModelOptions, RunOptions, ThreadPool, Value};
use tokenizers::{Tokenizer, TruncationParams};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::{
    contracts::Embedder,
    support::{json, parallel},
};

/// Where a folder may have its model, the quickest first.
const MODEL_FILES: [&str; 4] = ["onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"];
/// The most that the default model was trained to read. Longer runs are no quicker for each token, so this bounds a batch too.
const MAX_TOKENS: usize = 256;
/// A query is too short to keep more of them busy.
const MAX_QUERY_THREADS: usize = 4;

/// The output of a model that makes one vector of all tokens by itself.
const POOLED: &str = "sentence_embedding";
const POOLING_FILE: &str = "1_Pooling/config.json";

pub struct LocalEmbedder {
    model: rten::Model,
    tokenizer: Tokenizer,
    /// A text's vector is its first token's, rather than the mean of all.
    takes_first_token: bool,
    digest: u64,
    /// Of one thread each: two texts on a core each are done sooner than one after the other on both.
    idle_pools: Mutex<Vec<Arc<ThreadPool>>>,
    /// For a text that comes alone, which is a query that somebody waits for.
    query_pool: Arc<ThreadPool>,
}

impl LocalEmbedder {
    pub fn load(folder: &Path) -> Result<Self> {
        let read = |name: &str| fs::read(folder.join(name)).with_context(|| format!("cannot read {name}"));
        let name = MODEL_FILES.into_iter().find(|name| folder.join(name).exists());
        let name = name.context("it has no model.onnx or model_quantized.onnx, directly or under onnx/")?;
        let vocabulary = read("tokenizer.json")?;
        let weights = folder.join(name);
        let mut digest = Xxh3::with_seed(xxh3_64(&vocabulary));
        let hashed = File::open(&weights).and_then(|mut file| io::copy(&mut file, &mut digest));
        hashed.with_context(|| format!("cannot read {name}"))?;

        let mut tokenizer = Tokenizer::from_bytes(vocabulary).map_err(|error| anyhow!("tokenizer.json: {error}"))?;
        let truncation = TruncationParams { max_length: MAX_TOKENS, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(anyhow::Error::from_boxed)?;
        let pooling = serde_json::from_slice(&read(POOLING_FILE).unwrap_or_default()).unwrap_or_default();
        let model = ModelOptions::with_all_ops().prepack_weights(true).load_file(weights).context(name)?;
        Ok(Self {
            takes_first_token: model.find_node(POOLED).is_none() && takes_first_token(&pooling)?,
            model,
            tokenizer,
            digest: digest.digest(),
            idle_pools: Mutex::default(),
            query_pool: Arc::new(ThreadPool::with_num_threads(parallel::CORES.min(MAX_QUERY_THREADS))),
        })
    }

    /// The texts of `batch` have as many tokens each, so none is padded.
    fn run(&self, batch: &[&[u32]], pool: &Arc<ThreadPool>) -> Result<Vec<Vec<f32>>> {
        let length = batch[0].len();
        let ids: Vec<_> = batch.concat().into_iter().map(u32::cast_signed).collect();
        let mut inputs = Vec::new();
        for &input in self.model.input_ids() {
            let values = match self.model.node_info(input).and_then(|node| node.name()).unwrap_or_default() {
                "input_ids" => ids.clone(),
                "attention_mask" => vec![1; ids.len()],
                "token_type_ids" => vec![0; ids.len()],
                other => bail!("it is not a BERT-style model, as it has the input {other}"),
            };
            inputs.push((input, Value::from_shape([batch.len(), length], values)?.into()));
        }
        let output = self.model.find_node(POOLED).or(self.model.output_ids().first().copied());
        let options = RunOptions::default().with_thread_pool(Some(pool.clone()));
        let [output] = self.model.run_n(inputs, [output.context("it has no output")?], Some(options))?;
        if self.model.find_node(POOLED).is_some() {
            let ([_, dimensions], values) = output.into_shape_vec::<f32, 2>()?;
            return Ok(values.chunks(dimensions).map(<[f32]>::to_vec).collect());
        }
        let ([_, _, dimensions], values) = output.into_shape_vec::<f32, 3>()?;
        let counted = if self.takes_first_token { 1 } else { length };
        // Only a vector's direction is kept, so a sum serves as the mean.
        let sum = |text: &[f32]| {
            (0..dimensions).map(|dimension| text[dimension..].iter().step_by(dimensions).take(counted).sum()).collect()
        };
        Ok(values.chunks(length * dimensions).map(sum).collect())
    }
}

/// Reads sentence-transformers' settings, which name the mode, or in older models have a flag for each.
fn takes_first_token(pooling: &serde_json::Value) -> Result<bool> {
    let named = json::members(&pooling["pooling_mode"]).iter().filter_map(|mode| mode.as_str());
    let flags = pooling.as_object().into_iter().flatten().filter(|(_, value)| **value == true);
    let modes = Vec::from_iter(named.chain(flags.filter_map(|(key, _)| key.strip_prefix("pooling_mode_"))));
    match modes[..] {
        [] | ["mean" | "mean_tokens"] => Ok(false),
        ["cls" | "cls_token"] => Ok(true),
        _ => bail!(
            "{POOLING_FILE} asks for pooling by {}, which boop lacks. Use the `openai` adapter",
            modes.join(" and ")
        ),
    }
}

impl Embedder for LocalEmbedder {
    fn identity(&self) -> String {
        let pooling = if self.takes_first_token { "cls" } else { "mean" };
        format!("onnx {:016x}, {MAX_TOKENS} tokens, {pooling} pooling", self.digest)
    }

    fn embed(&self, texts: &[String], _: Option<Instant>) -> Result<Vec<Vec<f32>>> {
        let encode = |text: &String| self.tokenizer.encode_fast(text.as_str(), true).map_err(anyhow::Error::from_boxed);
        let encodings = texts.iter().map(encode).collect::<Result<Vec<_>>>()?;
        if let [query] = &encodings[..] {
            return self.run(&[query.get_ids()], &self.query_pool);
        }
        let pool = self.idle_pools.lock().pop().unwrap_or_else(|| Arc::new(ThreadPool::with_num_threads(1)));
        let mut by_length = BTreeMap::<usize, Vec<usize>>::new();
        for (place, encoding) in encodings.iter().enumerate() {
            by_length.entry(encoding.len().max(1)).or_default().push(place);
        }
        let mut vectors = vec![Vec::new(); texts.len()];
        for batch in by_length.iter().flat_map(|(length, places)| places.chunks((MAX_TOKENS / length).max(1))) {
            let ids: Vec<_> = batch.iter().map(|&place| encodings[place].get_ids()).collect();
            for (&place, vector) in batch.iter().zip(self.run(&ids, &pool)?) {
                vectors[place] = vector;
            }
        }
        self.idle_pools.lock().push(pool);
        Ok(vectors)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn pooling_is_read_in_either_form() {
        for (pooling, expected) in [
            (json!(null), Some(false)),
            (json!({"pooling_mode": "cls", "include_prompt": true}), Some(true)),
            (json!({"pooling_mode": ["mean"]}), Some(false)),
            (json!({"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}), Some(true)),
            (json!({"pooling_mode": "lasttoken"}), None),
        ] {
            assert_eq!(takes_first_token(&pooling).ok(), expected, "{pooling}");
        }
    }
}
