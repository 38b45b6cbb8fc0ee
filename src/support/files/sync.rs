//! Making writes survive a power cut, as far as the file system can.

use std::{fs::File, io};

use cap_std::fs::Dir;

/// Flushes `file` to disk with `flush`, which is [`File::sync_all`] or [`File::sync_data`].
pub fn sync(file: &File, flush: fn(&File) -> io::Result<()>) -> io::Result<()> {
    let outcome = flush(file);
    // On macOS both use `F_FULLFSYNC`, which a network share refuses. A share does accept a plain fsync.
    #[cfg(target_vendor = "apple")]
    if outcome.as_ref().is_err_and(is_not_offered) {
        // SAFETY: the descriptor is open for as long as `file` is borrowed.
        let has_failed = unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) } != 0;
        return if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) };
    }
    outcome
}

/// Syncs a folder, so that a new or renamed file in it is durable. Does nothing if the file system cannot.
#[cfg(unix)]
pub fn sync_folder(folder: &Dir) -> io::Result<()> {
    sync(&folder.open(".")?.into_std(), File::sync_all)
        .or_else(|error| if is_not_offered(&error) { Ok(()) } else { Err(error) })
}

/// Windows cannot sync a folder.
#[cfg(not(unix))]
pub fn sync_folder(_: &Dir) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
fn is_not_offered(error: &io::Error) -> bool {
    error
        .raw_os_error()
        .is_some_and(|code| [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY, libc::EINVAL].contains(&code))
}
