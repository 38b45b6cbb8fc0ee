//! The `embeddings` config key, which turns on semantic search.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::expand::Expander;

#[derive(Clone)]
pub struct Embeddings {
    pub source: ModelSource,
    pub query_prefix: String,
    pub document_prefix: String,
}

#[derive(Clone)]
pub enum ModelSource {
    Default { may_download: bool },
    Folder(PathBuf),
    OpenAi(OpenAi),
}

#[derive(Clone)]
pub struct OpenAi {
    pub url: String,
    pub model: String,
    pub api_key: Option<String>,
}

impl Embeddings {
    /// Returns the config file's setting, unless a flag or environment variable has `switched` embeddings on or off.
    pub(super) fn choose(from_file: Option<Self>, switched: Option<bool>) -> Option<Self> {
        let source = ModelSource::Default { may_download: true };
        match (switched, from_file) {
            (Some(false), _) => None,
            (Some(true), None) => Some(Self { source, query_prefix: String::new(), document_prefix: String::new() }),
            (Some(true), Some(file @ Self { source: ModelSource::Default { .. }, .. })) => {
                Some(Self { source, ..file })
            }
            (_, from_file) => from_file,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Adapter {
    Local,
    Openai,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object, such as {"adapter": "local"}"#)]
pub struct WrittenEmbeddings {
    adapter: Adapter,
    path: Option<String>,
    url: Option<String>,
    model: Option<String>,
    /// Not a `String`, because serde's type error would print a key that was written as a number.
    api_key: Option<serde_json::Value>,
    query_prefix: Option<String>,
    document_prefix: Option<String>,
}

impl WrittenEmbeddings {
    pub fn resolve(self, expander: &Expander) -> Result<Embeddings> {
        let source = match self.adapter {
            Adapter::Local => self.local(expander)?,
            Adapter::Openai => ModelSource::OpenAi(self.server(expander)?),
        };
        let query_prefix = self.query_prefix.unwrap_or_default();
        Ok(Embeddings { source, query_prefix, document_prefix: self.document_prefix.unwrap_or_default() })
    }

    fn local(&self, expander: &Expander) -> Result<ModelSource> {
        ensure!(
            self.url.is_none() && self.model.is_none() && self.api_key.is_none(),
            r#"`url`, `model` and `api_key` need "adapter": "openai". For another local model, give its folder as `path`"#
        );
        let Some(path) = &self.path else {
            return Ok(ModelSource::Default { may_download: expander.require_trust("download").is_ok() });
        };
        expander.require_trust("load a model of its own")?;
        Ok(ModelSource::Folder(expander.path(path)?.path))
    }

    fn server(&self, expander: &Expander) -> Result<OpenAi> {
        expander.require_trust("open connections")?;
        ensure!(self.path.is_none(), r#"`path` needs "adapter": "local""#);
        let Some((url, model)) = self.url.as_ref().zip(self.model.as_ref()) else {
            anyhow::bail!(r#"it needs a `url` and a `model`, such as "http://localhost:11434/v1" and "all-minilm""#);
        };
        ensure!(self.api_key.as_ref().is_none_or(|key| key.is_string()), "`api_key` must be a string");
        let api_key = self.api_key.as_ref().and_then(|key| key.as_str()).map(|key| expander.text(key)).transpose()?;
        Ok(OpenAi {
            url: expander.text(url)?,
            model: expander.text(model)?,
            api_key: api_key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty()),
        })
    }
}
