//! Where the journal lives when nobody says. These places are promised: moving one would hide users' memories.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::files;

/// `brain.json` has `brain.journal.jsonl`, as in Booboo.
pub fn beside_snapshot(snapshot: &Path) -> PathBuf {
    let is_json = snapshot.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    if is_json { snapshot.with_extension("journal.jsonl") } else { snapshot.with_added_extension("journal.jsonl") }
}

pub fn beside_config(config_file: &Path) -> PathBuf {
    config_file.with_file_name("boop.journal.jsonl")
}

/// Named after `project`, so that projects do not share memories.
pub fn in_data_folder(data_folder: &Path, project: &Path) -> PathBuf {
    let project = files::resolve(project);
    let name = project.file_name().unwrap_or_default().to_string_lossy();
    let readable: String =
        name.chars().filter(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')).take(40).collect();
    data_folder.join(format!("{readable}-{:016x}.journal.jsonl", xxh3_64(project.as_os_str().as_encoded_bytes())))
}

pub fn has_entries(journal: &Path) -> bool {
    journal.metadata().is_ok_and(|found| found.len() > 0)
}

pub fn lock_of(journal: &Path) -> PathBuf {
    files::resolve(journal).with_added_extension("lock")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_names_never_change() {
        assert_eq!(beside_snapshot("/a/my.brain.JSON".as_ref()), Path::new("/a/my.brain.journal.jsonl"));
        #[cfg(unix)]
        assert_eq!(
            in_data_folder("/data".as_ref(), "/no/such/my docs".as_ref()),
            Path::new("/data/mydocs-11d65c5f4ef2b340.journal.jsonl")
        );
    }
}
