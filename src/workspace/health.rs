//! How each source falls short, if it does. `status` and `/health` both derive from this one list.

use std::path::Path;

use super::{
    corpus_source::CorpusCopy,
    loaded::{Freshness, Loaded},
};
use crate::contracts::CallError;

/// How much of a source is in service.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Its first index is not ready.
    Unbuilt,
    /// It has changed, and its index has not caught up.
    Behind,
    /// It is broken or missing, and its last good copy stands in.
    OldCopy,
    Nothing,
}

pub struct SourceState {
    pub coverage: Coverage,
    /// What someone has to mend, and how.
    pub problem: Option<String>,
}

impl SourceState {
    pub(super) fn of_corpus(corpus: &Loaded<CorpusCopy>) -> Vec<Self> {
        let mut states = Vec::new();
        if corpus.freshness != Freshness::Current {
            let coverage = if corpus.copy.is_some() { Coverage::Behind } else { Coverage::Unbuilt };
            let problem = if let Freshness::Failed(cause) = &corpus.freshness { Some(cause.clone()) } else { None };
            states.push(Self { coverage, problem });
        }
        for fault in corpus.copy.iter().flat_map(|copy| &copy.report.faults) {
            states.push(Self::broken(&fault.problem, fault.has_old_copy));
        }
        states
    }

    /// For the snapshot or the org.
    pub(super) fn of_file<T>(_: &Path, file: &Loaded<T>) -> Option<Self> {
        match &file.freshness {
            Freshness::Current => None,
            Freshness::Loading(_) if file.copy.is_some() => Some(Self { coverage: Coverage::Behind, problem: None }),
            Freshness::Loading(_) => Some(Self { coverage: Coverage::Unbuilt, problem: None }),
            Freshness::Failed(cause) => Some(Self::broken(cause, file.copy.is_some())),
        }
    }

    pub(super) fn unreadable(_: &str, error: &CallError) -> Self {
        Self::broken(&error.to_string(), false)
    }

    fn broken(problem: &str, has_old_copy: bool) -> Self {
        if has_old_copy {
            Self { coverage: Coverage::OldCopy, problem: Some(format!("{problem}. Its last good copy is in service.")) }
        } else {
            Self { coverage: Coverage::Nothing, problem: Some(problem.to_owned()) }
        }
    }
}
