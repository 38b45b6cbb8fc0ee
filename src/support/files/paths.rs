//! Normalises paths and resolves symbolic links.

use std::{
    borrow::Cow,
    fs, io,
    path::{Component, Path, PathBuf},
};

/// More links than any system follows, so a longer chain is taken to be a loop.
const MAX_LINKS: usize = 255;

/// Removes `.` and `..` from `path` lexically, without touching the file system.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(tidied.pop()),
            other => tidied.push(other),
        }
    }
    tidied
}

/// The bytes of a relative `path`, with `/` between its parts on every system.
pub fn slashed(path: &Path) -> Cow<'_, [u8]> {
    let bytes = path.as_os_str().as_encoded_bytes();
    if cfg!(windows) {
        bytes.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()
    } else {
        bytes.into()
    }
}

/// Canonicalises `path`, which must exist. On Windows the result avoids the `\\?\` prefix.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// Resolves the symbolic links in `path`, even if its last components do not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    let mut links_left = MAX_LINKS;
    follow(path, &mut links_left)
}

fn follow(path: &Path, links_left: &mut usize) -> PathBuf {
    let existing = path.ancestors().find_map(|start| Some((real_path(start).ok()?, path.strip_prefix(start).ok()?)));
    let (mut real, rest) = existing.unwrap_or((PathBuf::new(), path));
    for part in rest.components() {
        real = match fs::read_link(real.join(part)) {
            Ok(target) if *links_left > 0 => {
                *links_left -= 1;
                follow(&real.join(target), links_left)
            }
            _ => tidy(&real.join(part)),
        };
    }
    real
}
