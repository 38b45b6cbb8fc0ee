//! Making writes survive a power cut, as far as the file system can.

use std::{fs::File, io};

use cap_std::fs::Dir;

/// `flush` is [`File::sync_all`] or [`File::sync_data`].
pub fn sync(file: &File, flush: fn(&File) -> io::Result<()>) -> io::Result<()> {
    let outcome = flush(file);
    // On macOS those ask the drive itself to flush, which a network share refuses. It does take a plain fsync.
    #[cfg(target_vendor = "apple")]
    if outcome.as_ref().is_err_and(is_not_offered) {
        // SAFETY: the descriptor is open for as long as `file` is borrowed.
        let has_failed = unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) } != 0;
        return if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) };
    }
    outcome
}

/// Makes the name of a new or renamed file last. Some file systems have no way to ask for that.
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
