//! Lets a call outlast a damaged cache. Only the source whose cache is damaged is built again.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use anyhow::Result;

use super::view::View;
use crate::{contracts::CallError, retrieval::Damaged};

/// Runs `call` on `view`. If it meets damage, it runs once more, on a view that waits for the rebuilt cache.
pub fn retry_on_damage<T>(view: &View, call: impl Fn(&View) -> Result<T>) -> Result<T> {
    match attempt(view, &call) {
        Err(error) if error.is::<Damaged>() => {
            tracing::warn!("rebuilding, because {error}");
            attempt(&View::new(view.workspace, view.deadline.clone()), &call)
                .map_err(|error| if error.is::<Damaged>() { CallError::unavailable(error) } else { error })
        }
        outcome => outcome,
    }
}

/// The compiled graph is not checked as it is read, so damage to it shows as a panic. Its checksum tells that from a bug.
fn attempt<T>(view: &View, call: impl Fn(&View) -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(|| call(view))).unwrap_or_else(|panic| {
        let snapshot = view.snapshot.get().and_then(|snapshot| snapshot.copy.clone());
        let snapshot = snapshot.or_else(|| view.workspace.snapshot.as_ref()?.latest());
        let Some(damaged) = snapshot.filter(|copy| copy.compiled.verify().is_err()) else { resume_unwind(panic) };
        damaged.compiled_file.report_damage();
        Err(Damaged("the graph cannot be decoded".into()).into())
    })
}
