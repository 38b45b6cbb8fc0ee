//! A source as one call sees it.

use std::{path::PathBuf, sync::Arc};

use crate::contracts::CallError;

pub struct Loaded<T> {
    /// The last good copy, if there is one.
    pub copy: Option<Arc<T>>,
    pub freshness: Freshness,
    /// The source's busy files whose changes should have shown by now, but have not been read.
    pub late_files: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Freshness {
    Current,
    /// The call's time ran out while the source was loading. The number is the progress in percent.
    Loading(Option<u64>),
    Failed(String),
}

impl<T> Loaded<T> {
    pub fn is_loading(&self) -> bool {
        matches!(self.freshness, Freshness::Loading(_))
    }

    pub fn is_stale(&self) -> bool {
        self.copy.is_some() && self.freshness != Freshness::Current
    }

    /// Returns the copy, however old, or an error that says why there is none.
    pub fn require(&self) -> Result<&T, CallError> {
        let reason = || match &self.freshness {
            Freshness::Failed(failure) => failure.clone(),
            Freshness::Loading(Some(percent)) => {
                format!("the first index is still being built: {percent}% done. Try again shortly")
            }
            _ => "the first index is still being built, perhaps by another boop process. Try again shortly".into(),
        };
        self.copy.as_deref().ok_or_else(|| CallError::Unavailable(reason()))
    }
}

impl<T> From<anyhow::Result<T>> for Loaded<T> {
    fn from(outcome: anyhow::Result<T>) -> Self {
        match outcome {
            Ok(copy) => Self { copy: Some(Arc::new(copy)), freshness: Freshness::Current, late_files: Vec::new() },
            Err(error) => {
                Self { copy: None, freshness: Freshness::Failed(format!("{error:#}")), late_files: Vec::new() }
            }
        }
    }
}
