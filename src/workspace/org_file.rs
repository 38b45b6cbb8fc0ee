//! Loads the org file.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::reloadable::{Malformed, Reload, Reloadable, SourceCopy};
use crate::{
    graph::Org,
    support::{
        cache::Stamp,
        files::{self, Location},
    },
};

pub struct OrgFile(pub Location);

impl SourceCopy for Org {}

impl Reloadable for OrgFile {
    type Copy = Org;

    fn checked_paths(&self) -> Vec<PathBuf> {
        vec![self.0.path.clone()]
    }

    fn reload(&mut self, job: &mut Reload) -> Result<Org> {
        let file = &self.0;
        let found = file.follow().and_then(|real| real.path.metadata()).with_context(|| format!("cannot read {file}"));
        Stamp::from(&job.require(&file.path, found)?).settle();
        Org::parse(&files::read_text(file)?).context(Malformed(file.path.clone()))
    }
}
