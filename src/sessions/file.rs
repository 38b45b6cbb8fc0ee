use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::PathBuf,
    time::SystemTime,
};

use super::{
    limits::{LIFETIME, MAX_SESSIONS, bound},
    memory::MemorySessions,
};
use crate::{
    contracts::{Session, SessionStore},
    files,
};

const EXTENSION: &str = "session";

/// A folder with a small file for each session, which any number of processes share.
pub struct FileSessions {
    folder: PathBuf,
    /// For as long as the folder cannot be used.
    fallback: MemorySessions,
}

impl FileSessions {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, fallback: MemorySessions::default() }
    }

    /// The file is its own lock.
    fn open(&self, id: &str) -> io::Result<(File, Session)> {
        // Named by a hash, so that no id can be a path.
        let path = self.folder.join(format!("{:032x}.{EXTENSION}", xxhash_rust::xxh3::xxh3_128(id.as_bytes())));
        match path.symlink_metadata() {
            Ok(found) if !found.is_file() => return Err(io::Error::other("a session's file is not a plain file")),
            Ok(_) => {}
            Err(_) => files::create_private_folder(&self.folder).and_then(|()| self.make_room())?,
        }
        let (mut file, mut bytes) =
            (files::private().read(true).write(true).create(true).truncate(false).open(path)?, Vec::new());
        file.lock()?;
        file.read_to_end(&mut bytes)?;
        // One that is damaged, or has been idle too long, starts afresh.
        let stored = borsh::from_slice::<(u64, Vec<u64>)>(&bytes)
            .ok()
            .filter(|_| !is_expired(file.metadata().and_then(|found| found.modified()).ok()));
        Ok((file, stored.map(|(turns, sent)| Session { turns, sent: sent.into_iter().collect() }).unwrap_or_default()))
    }

    fn make_room(&self) -> io::Result<()> {
        let own = fs::read_dir(&self.folder)?.flatten().filter(|entry| {
            entry.file_name().len() == 33 + EXTENSION.len()
                && entry.path().extension().is_some_and(|found| found == EXTENSION)
        });
        let mut by_age: Vec<_> =
            own.map(|entry| (entry.metadata().and_then(|found| found.modified()).ok(), entry.path())).collect();
        by_age.sort_by(|a, b| b.cmp(a));
        for (_, (_, path)) in (1..).zip(by_age).filter(|(place, (used, _))| *place >= MAX_SESSIONS || is_expired(*used))
        {
            fs::remove_file(path).ok();
        }
        Ok(())
    }
}

fn is_expired(used: Option<SystemTime>) -> bool {
    used.and_then(|time| time.elapsed().ok()).is_some_and(|idle| idle >= LIFETIME)
}

impl SessionStore for FileSessions {
    fn update(&self, id: &str, turn: &mut dyn FnMut(&mut Session)) {
        let warn = |error: &io::Error| tracing::warn!("cannot keep a session in {}: {error}", self.folder.display());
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
    use super::*;

    #[test]
    fn the_folder_stays_bounded_and_other_files_are_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        for number in 0..MAX_SESSIONS + 5 {
            fs::write(folder.path().join(format!("{number:032x}.{EXTENSION}")), "").unwrap();
        }
        File::create(folder.path().join("my.session")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        FileSessions::new(folder.path().to_owned()).update("../new", &mut |session| session.turns += 1);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), MAX_SESSIONS + 1);
        assert!(folder.path().join("my.session").exists());
    }
}
