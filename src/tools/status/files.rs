//! The files that `status` names when it is asked to.

use std::borrow::Cow;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::workspace::View;

#[derive(Debug, Serialize, Deserialize)]
pub struct Files {
    pub left_out: Vec<LeftOut>,
    /// How many follow those in `left_out`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out_more: Option<usize>,
    /// The files whose secrets are masked.
    #[serde(default)]
    pub masked: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub masked_more: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: String,
    pub reason: String,
}

impl Files {
    /// Up to `limit` of each list, from `offset` on.
    pub fn of(view: &View, offset: usize, limit: usize) -> Result<Self> {
        let corpus = &view.workspace.files;
        let report = match view.loaded_corpus().and_then(|loaded| loaded.copy.as_ref()) {
            Some(copy) => Cow::Borrowed(&copy.report),
            // There is no index yet, or OpenSearch holds it and does not know what was left out of it.
            None => Cow::Owned(corpus.survey(None, &mut corpus.list(&mut |_, _| {}))?),
        };
        let left_out = report.left_out.iter().skip(offset).take(limit);
        let more = |all: usize| Some(all.saturating_sub(offset.saturating_add(limit))).filter(|&more| more > 0);
        Ok(Self {
            left_out: left_out
                .map(|(path, skip)| LeftOut { path: path.display().to_string(), reason: skip.to_string() })
                .collect(),
            left_out_more: more(report.left_out.len()),
            masked_more: more(report.masked.len()),
            masked: report.masked.iter().skip(offset).take(limit).map(|path| path.display().to_string()).collect(),
        })
    }
}
