//! Times how long sources have been missing.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::support::files;

/// How long a source may be missing, as during a deploy, before its last good copy goes.
const GRACE: Duration = Duration::from_secs(60);

pub struct GracePeriod {
    /// A marker file here tells other processes, by its age, how long a source has been missing.
    cache_folder: Option<PathBuf>,
    missing_since: HashMap<PathBuf, SystemTime>,
}

impl GracePeriod {
    pub fn new(cache_folder: Option<PathBuf>) -> Self {
        Self { cache_folder, missing_since: HashMap::default() }
    }

    /// Notes whether `source` is missing now, and tells whether it has been for too long.
    pub fn is_overdue(&mut self, source: &Path, is_missing: bool) -> bool {
        let name = format!("missing/{:016x}", xxh3_64(source.as_os_str().as_encoded_bytes()));
        let marker = self.cache_folder.as_ref().map(|folder| folder.join(name));
        if !is_missing {
            self.missing_since.remove(source);
            if let Some(marker) = marker {
                fs::remove_file(marker).ok();
            }
            return false;
        }
        let marked = || {
            let marker = marker?;
            // Where no copy is cached there is no folder, and nothing to time.
            self.cache_folder.as_ref().filter(|folder| folder.exists())?;
            files::create_private_folder(marker.parent()?).ok()?;
            files::private().append(true).create(true).open(marker).ok()?.metadata().ok()?.modified().ok()
        };
        let since =
            self.missing_since.entry(source.to_owned()).or_insert_with(|| marked().unwrap_or_else(SystemTime::now));
        since.elapsed().is_ok_and(|elapsed| elapsed >= GRACE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_process_knows_how_long_a_source_has_been_missing() {
        let folder = tempfile::tempdir().unwrap();
        let is_overdue =
            |is_missing| GracePeriod::new(Some(folder.path().to_owned())).is_overdue("docs".as_ref(), is_missing);
        assert!(!is_overdue(true));
        let marker = folder.path().join("missing").read_dir().unwrap().next().unwrap().unwrap().path();
        fs::File::open(marker).unwrap().set_modified(SystemTime::now() - GRACE).unwrap();
        assert_eq!([is_overdue(true), is_overdue(false), is_overdue(true)], [true, false, false]);
    }
}
