//! Erases the text of forgotten entries from every file that may hold it.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{
    entries::{Entries, Origins},
    journal::{Erased, Forgotten, Journal, WriteLock},
    line::Line,
    shared_files::{self, SharedFolder},
    store::Store,
};
use crate::support::{deadline::Deadline, files::Location};

impl Store {
    /// Erases forgotten entries. Returns each file or folder that changed, with what was erased from it.
    pub fn compact(&self) -> Result<Vec<(PathBuf, Erased)>> {
        let forgotten: Forgotten = self.entries()?.forgotten().collect();
        let unwritten = self.places.earlier.iter().chain(&self.places.committed);
        let unwritten: Vec<_> = unwritten.map(|journal| Journal::new(journal.pinned())).collect();
        let mut report = Vec::new();
        for journal in
            [&self.journal].into_iter().chain(&self.of_absent_project).chain(&self.personal).chain(&unwritten)
        {
            let location = &journal.location;
            if location.path.exists() && location.check().is_ok() {
                let erased = journal.lock(&Deadline::default()).and_then(|lock| lock.compact(&forgotten));
                report.push((location.path.clone(), erased.with_context(|| format!("cannot compact {location}"))?));
            }
        }
        if let Some(sharing) = self.places.sharing.as_ref().filter(|sharing| sharing.folder.path.exists()) {
            let folder = &sharing.folder;
            let erased = self.delete_shared_files(folder, &self.journal.lock(&Deadline::default())?);
            report.push((folder.path.clone(), erased.with_context(|| format!("cannot compact {folder}"))?));
        }
        self.index.erase_all_but(&*self.entries()?)?;
        report.retain(|(_, erased)| !erased.ids.is_empty() || erased.unreadable_copies > 0);
        Ok(report)
    }

    /// Deletes the shared files of forgotten entries. Retractions and supersessions are written first, so that an
    /// interruption revives no memory.
    fn delete_shared_files(&self, location: &Location, lock: &WriteLock) -> Result<Erased> {
        let mut erased = Erased::default();
        let Some(folder) = SharedFolder::open(location)? else { return Ok(erased) };
        let entries = self.catch_up(None)?;
        let forgotten: Forgotten = entries.forgotten().collect();
        for (name, _) in folder.files()? {
            let Ok((_, text)) = folder.read(&name) else { continue };
            match shared_files::parse(&text) {
                Ok(line) => {
                    let Some(id) = line.subject().filter(|id| entries.is_forgotten(id)) else { continue };
                    let retraction = (!erased.ids.contains(&id)).then(|| missing_retraction(&entries, &id)).flatten();
                    for kept in line.remains().into_iter().chain(retraction) {
                        folder.add(&kept, lock)?;
                    }
                    erased.ids.insert(id);
                }
                Err(_) if forgotten.has_copy(&text) => erased.unreadable_copies += 1,
                Err(_) => continue,
            }
            folder.delete(&name)?;
        }
        Ok(erased)
    }
}

fn missing_retraction(entries: &Entries, id: &str) -> Option<Line<'static>> {
    let is_missing = !entries.origins_of_retraction(id).contains(Origins::SHARED_FILE);
    is_missing.then(|| Line { forget: Some(id.to_owned().into()), ..Line::default() })
}
