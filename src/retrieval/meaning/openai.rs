//! Any server with OpenAI's `/v1/embeddings`, such as Ollama or llama.cpp.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use reqwest::{Method, StatusCode, header};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    config,
    contracts::{Embedder, TextRefused},
    support::{
        net::{self, Remote},
        text::shorten,
    },
};

const ATTEMPTS: u32 = 7;
const REQUEST_LIMIT: Duration = Duration::from_secs(120);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A text this short is not refused for its length.
const SHORT_TEXT_BYTES: usize = 200;
/// They tell a 500 for a text's size, as llama.cpp and Ollama give, from one for an outage.
const SIZE_WORDS: [&str; 4] = ["too large", "too long", "exceeds", "context length"];

pub struct OpenAiEmbedder {
    remote: Remote,
    settings: config::OpenAi,
}

#[derive(Deserialize)]
struct EmbeddingsReply {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    /// Which of the texts it is for. Some servers leave out a zero.
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl OpenAiEmbedder {
    /// Opens no connection.
    pub fn new(settings: &config::OpenAi) -> Result<Self> {
        let url = settings.url.trim().trim_end_matches('/').trim_end_matches("/embeddings");
        let is_bare_host = reqwest::Url::parse(url).is_ok_and(|url| url.path() == "/");
        let url = if is_bare_host { format!("{url}/v1") } else { url.to_owned() };
        let remote = Remote::new(&url, Duration::from_secs(4)).context("`embeddings.url`")?;
        Ok(Self { remote, settings: settings.clone() })
    }

    /// A server may echo the key, so what it says is cleaned before it is cut.
    fn failure(&self, what: &str) -> anyhow::Error {
        let key = self.settings.api_key.as_deref();
        let what = key.map_or_else(|| what.to_owned(), |key| what.replace(key, "***"));
        anyhow!("the embeddings server at {} {}", self.remote, shorten(&what, 300))
    }

    /// Tries again while the server says that it is busy, after as long as it asks for.
    fn post(&self, texts: &[String], until: Option<Instant>) -> Result<(StatusCode, String)> {
        let body = json!({"model": self.settings.model, "input": texts, "encoding_format": "float"}).to_string();
        let time_left = || until.map_or(REQUEST_LIMIT, |until| until.saturating_duration_since(Instant::now()));
        let mut attempt = 0;
        loop {
            let mut request = self.remote.request(Method::POST, &["embeddings"]).timeout(time_left());
            if let Some(key) = &self.settings.api_key {
                request = request.bearer_auth(key);
            }
            let request = request.header(header::CONTENT_TYPE, "application/json").body(body.clone());
            let exchange = net::block_on(async {
                let response = request.send().await?;
                let asked = response.headers().get(header::RETRY_AFTER);
                let seconds = asked.and_then(|value| value.to_str().ok()?.trim().parse().ok());
                reqwest::Result::Ok((response.status(), seconds.map(Duration::from_secs), response.text().await?))
            });
            let (status, asked_pause, text) =
                exchange.map_err(|error| self.failure(&format!("gave no answer: {}", net::cause(error))))?;
            attempt += 1;
            let pause = asked_pause.unwrap_or(Duration::from_millis(250 << attempt));
            // OpenAI also answers 429 when the account has no credit, which waiting does not mend.
            let is_busy = net::is_retryable(status.as_u16()) && !text.contains("insufficient_quota");
            if !is_busy || attempt == ATTEMPTS || pause >= time_left().min(LONGEST_PAUSE) {
                return Ok((status, text));
            }
            if pause >= Duration::from_secs(2) {
                tracing::warn!("the embeddings server is busy ({status}); waiting {} s", pause.as_secs());
            }
            std::thread::sleep(pause);
        }
    }

    fn vectors_in(&self, reply: &str, count: usize) -> Result<Vec<Vec<f32>>> {
        let EmbeddingsReply { mut data } = serde_json::from_str(reply)
            .map_err(|_| self.failure("did not answer with embeddings. Check `embeddings.url`"))?;
        data.sort_by_key(|embedding| embedding.index);
        let is_unnumbered = data.iter().all(|embedding| embedding.index == 0);
        if data.len() != count || !is_unnumbered && !data.iter().map(|embedding| embedding.index).eq(0..count) {
            return Err(self.failure(&format!("did not give one vector for each of {count} texts")));
        }
        Ok(data.into_iter().map(|embedding| embedding.embedding).collect())
    }
}

impl Embedder for OpenAiEmbedder {
    fn identity(&self) -> String {
        format!("openai {}", self.settings.model)
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn embed(&self, texts: &[String], until: Option<Instant>) -> Result<Vec<Vec<f32>>> {
        let (status, reply) = self.post(texts, until)?;
        // Ollama says so, with 400 or 500, when its model's process has ended.
        let has_crashed = reply.contains(": EOF");
        // Each server has limits of its own on a batch and on a text, and no two refuse with the same status.
        let may_be_too_large = match status.as_u16() {
            _ if has_crashed => false,
            400 | 413 | 422 => true,
            500 => SIZE_WORDS.iter().any(|word| reply.contains(word)),
            _ => false,
        };
        match texts {
            _ if status.is_success() => self.vectors_in(&reply, texts.len()),
            [_, _, ..] if may_be_too_large => {
                let (first, second) = texts.split_at(texts.len() / 2);
                Ok([self.embed(first, until)?, self.embed(second, until)?].concat())
            }
            [text] if may_be_too_large && text.len() > SHORT_TEXT_BYTES => {
                self.embed(&[text[..text.floor_char_boundary(text.len() * 2 / 3)].to_owned()], until)
            }
            // OpenAI's own words here quote a part of the key.
            _ if status == StatusCode::UNAUTHORIZED => Err(self.failure("refused the key. Check `embeddings.api_key`")),
            _ => {
                let error = serde_json::from_str::<Value>(&reply).unwrap_or_default()["error"].clone();
                let reason = error["message"].as_str().or(error.as_str()).unwrap_or("no reason given");
                let failure = self.failure(&format!("answered {status}: {reason}"));
                let may_be_the_text = may_be_too_large || has_crashed || status == StatusCode::INTERNAL_SERVER_ERROR;
                Err(if may_be_the_text { TextRefused(failure.to_string()).into() } else { failure })
            }
        }
    }
}
