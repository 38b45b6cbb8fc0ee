//! `boop memory share`: the only way to restore a shared file that git has removed.

use anyhow::{Context, Result, bail, ensure};

use super::{
    entries::{Entries, Origins},
    line::Line,
    store::{Decision, Store, to_json},
};
use crate::support::{deadline::Deadline, text::quoted};

impl Store {
    /// How many files [`Self::share_missing`] would write.
    pub fn count_unshared(&self, entries: &Entries) -> usize {
        if self.shared_folder().is_some() { entries.lines_to_share().len() } else { 0 }
    }

    /// Writes the shared files that are missing from the working tree. Returns their names.
    pub fn share_missing(&self) -> Result<Vec<String>> {
        self.check_can_share()?;
        let lock = self.journal.lock(&Deadline::default())?;
        self.add_shared_files(&self.catch_up(None)?.lines_to_share(), &lock)
    }

    /// Shares an entry, even if it was not meant for sharing. Returns `false` if it had a shared file already.
    pub fn share(&self, id: &str) -> Result<bool> {
        self.check_can_share()?;
        let mut lacked_a_file = false;
        let failure = self.write(&self.journal, &Deadline::default(), |entries| {
            let number = entries
                .find_live(id)
                .with_context(|| format!("no live memory has the id {}. `boop memory` lists them", quoted(id)))?;
            ensure!(!entries.is_personal(id), "{} is personal, and so reaches no repository", quoted(id));
            lacked_a_file = !entries.origins_of(id).contains(Origins::SHARED_FILE);
            let lines = entries.lines_of(number).into_iter().filter(|_| lacked_a_file);
            Ok(Decision { new: to_json(lines.map(|line| Line { shared: true, ..line }).collect()), copied: Vec::new() })
        })?;
        failure.map_or(Ok(lacked_a_file), |failure| bail!(failure))
    }

    fn check_can_share(&self) -> Result<()> {
        ensure!(
            self.places.sharing.is_some(),
            "memories are shared as files only in a git checkout, with no journal named. Here they are all in {}",
            self.places.journal
        );
        ensure!(self.shared_folder().is_some(), "memories are shared only beside a boop.json. Run `boop init` first");
        Ok(())
    }
}
