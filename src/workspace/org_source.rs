//! Loads the org file.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::source::{Job, Malformed, Source};
use crate::{cache::Stamp, files, graph::Org};

pub struct OrgSource(pub PathBuf);

impl Source for OrgSource {
    type Copy = Org;

    fn checked_paths(&self) -> Vec<PathBuf> {
        vec![self.0.clone()]
    }

    fn reload(&mut self, job: &mut Job) -> Result<Org> {
        let path = &self.0;
        let found = path.metadata().with_context(|| format!("cannot read {}", path.display()));
        Stamp::from(&job.require(path, found)?).settle();
        Org::parse(&files::read_text(path)?).context(Malformed(path.clone()))
    }
}
