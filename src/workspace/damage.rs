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

/// The compiled graph is not checked as it is read, so damage to it shows as a panic. A panic with a good checksum is a bug.
fn attempt<T>(view: &View, call: impl Fn(&View) -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(|| call(view))).unwrap_or_else(|panic| {
        let snapshot = view.snapshot.get().and_then(|snapshot| snapshot.copy.clone());
        let snapshot = snapshot.or_else(|| view.workspace.snapshot.as_ref()?.latest());
        let Some(damaged) = snapshot.filter(|copy| copy.compiled.verify().is_err()) else { resume_unwind(panic) };
        damaged.compiled_file.report_damage();
        Err(Damaged("the graph cannot be decoded".into()).into())
    })
}

#[cfg(test)]
mod tests {
    use std::{fs, io::Write, sync::Arc};

    use super::*;
    use crate::{
        config::{Settings, Source},
        support::{deadline::Deadline, files::VersionedFile},
        workspace::{RunMode, Workspace, part::Part},
    };

    #[test]
    fn damage_to_the_graph_rebuilds_only_the_graph_and_a_bug_rebuilds_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("a.md"), "An ibis.").unwrap();
        fs::write(path("brain.json"), r#"{"meta": {"root": "r"}, "nodes": [{"id": "r"}]}"#).unwrap();
        let settings = Settings {
            corpus: vec![Source::at(path("a.md").into())],
            snapshot: Some(path("brain.json").into()),
            named_journal: Some(path("journal.jsonl").into()),
            index_dir: path("cache"),
            language: "english".into(),
            ..Settings::default()
        };
        let workspace = Workspace::new(settings, RunMode::Command).unwrap();
        let new_view = || View::new(&workspace, Deadline::default());
        let corpus_of = |view: &View| view.loaded_corpus().unwrap().copy.clone().unwrap();
        let graph_of = |view: &View| view.loaded_snapshot().unwrap().copy.clone().unwrap();
        let view = new_view();
        let (corpus, graph) = (corpus_of(&view), graph_of(&view));

        let bug = catch_unwind(AssertUnwindSafe(|| retry_on_damage::<()>(&view, |_| panic!("on purpose"))));
        assert!(bug.is_err() && Arc::ptr_eq(&graph, &graph_of(&new_view())));

        let cache = workspace.snapshot.as_ref().unwrap().cache_folder().unwrap();
        let compiled = VersionedFile::new(&cache, "compiled").latest().unwrap();
        fs::File::options().write(true).open(compiled).unwrap().write_all(&[0xff; 8]).unwrap();
        let root = retry_on_damage(&view, |view| Ok(view.graph()?.node_json(0).into_owned()));
        assert_eq!(root.unwrap(), r#"{"id":"r"}"#);
        assert!(Arc::ptr_eq(&corpus, &corpus_of(&new_view())));
    }
}
