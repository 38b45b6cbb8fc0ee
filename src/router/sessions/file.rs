use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    time::SystemTime,
};

use cap_std::fs::OpenOptions;

use super::{
    limits::{LIFETIME, MAX_SESSIONS, bound},
    memory::MemorySessions,
};
use crate::{
    contracts::{Session, SessionStore},
    support::files::Location,
};

const EXTENSION: &str = "session";

/// A folder with a small file for each session, which any number of processes share.
pub struct FileSessions {
    folder: Location,
    /// Holds the sessions while the folder cannot be used.
    fallback: MemorySessions,
}

impl FileSessions {
    pub fn new(folder: Location) -> Self {
        Self { folder, fallback: MemorySessions::default() }
    }

    /// Opens, locks and reads a session's file. The lock is held until the file is dropped.
    fn open(&self, id: &str) -> io::Result<(File, Session)> {
        // The file is named by a hash of the id, so that an id cannot act as a path.
        let name = format!("{:032x}.{EXTENSION}", xxhash_rust::xxh3::xxh3_128(id.as_bytes()));
        let location = self.folder.with_path(self.folder.path.join(name)).within(&self.folder.path);
        if !location.path.exists() {
            self.make_room()?;
        }
        let mut file = location.open_to_write(OpenOptions::new().read(true).write(true))?;
        let mut bytes = Vec::new();
        file.lock()?;
        file.read_to_end(&mut bytes)?;
        // A session that is corrupt, or has been idle too long, starts afresh.
        let stored = borsh::from_slice::<(u64, Vec<u64>)>(&bytes)
            .ok()
            .filter(|_| !is_expired(file.metadata().and_then(|found| found.modified()).ok()));
        Ok((file, stored.map(|(turns, sent)| Session { turns, sent: sent.into_iter().collect() }).unwrap_or_default()))
    }

    fn make_room(&self) -> io::Result<()> {
        let mut sessions = Vec::new();
        for entry in self.folder.open_folder(true)?.entries()?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.split_once('.').is_some_and(|(hash, extension)| hash.len() == 32 && extension == EXTENSION) {
                sessions.push((
                    entry.metadata().and_then(|found| found.modified()).ok().map(|time| time.into_std()),
                    entry,
                ));
            }
        }
        sessions.sort_by_key(|(used, _)| std::cmp::Reverse(*used));
        for (rank, (used, entry)) in (1..).zip(sessions) {
            if rank >= MAX_SESSIONS || is_expired(used) {
                entry.remove_file().ok();
            }
        }
        Ok(())
    }
}

fn is_expired(used: Option<SystemTime>) -> bool {
    used.and_then(|time| time.elapsed().ok()).is_some_and(|idle| idle >= LIFETIME)
}

impl SessionStore for FileSessions {
    fn update(&self, id: &str, turn: &mut dyn FnMut(&mut Session)) {
        let warn = |error: &io::Error| tracing::warn!("cannot keep a session in {}: {error}", self.folder);
        let Ok((mut file, mut session)) = self.open(id).inspect_err(warn) else {
            return self.fallback.update(id, turn);
        };
        turn(&mut session);
        bound(&mut session);
        let save = || {
            let bytes = borsh::to_vec(&(session.turns, Vec::from_iter(session.sent)))?;
            file.rewind()?;
            file.write_all(&bytes)?;
            file.set_len(bytes.len() as u64)
        };
        save().inspect_err(warn).ok();
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_folder_stays_bounded_and_other_files_are_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        for number in 0..MAX_SESSIONS + 5 {
            fs::write(folder.path().join(format!("{number:032x}.{EXTENSION}")), "").unwrap();
        }
        File::create(folder.path().join("my.session")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        FileSessions::new(folder.path().into()).update("../new", &mut |session| session.turns += 1);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), MAX_SESSIONS + 1);
        assert!(folder.path().join("my.session").exists());
    }
}
