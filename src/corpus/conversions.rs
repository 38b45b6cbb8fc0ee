//! A cache of converted files, keyed by content and shared by all indexes and processes.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    convert::{self, Conversion, Format},
    worker::{self, CONVERSION_TIME, MEMORY_LIMIT_MIB, NoAnswer},
};
use crate::support::{
    cache::{CacheKey, CacheKind, Stamp, upkeep},
    files,
    text::hex,
};

/// The name suffix of a cache entry for a conversion that crashed or hit a limit, and may succeed if retried.
const UNFINISHED: &str = ".unfinished";

#[derive(Debug)]
pub struct Conversions {
    folder: Option<PathBuf>,
    /// The cache entries that could not be written to `folder`.
    unsaved: Mutex<HashMap<String, Vec<u8>>>,
}

pub struct CachedConversion {
    /// The cache entry's name. `None` if the file needs no converter, and so has no entry.
    pub name: Option<String>,
    pub conversion: Conversion,
}

impl CachedConversion {
    pub const VERBATIM: Self = Self { name: None, conversion: Conversion::Verbatim };
}

/// A failure to convert that is not caused by the file's content, and so is not cached.
#[derive(Debug)]
pub enum Obstacle {
    NoConverter(String),
    Unreadable(io::Error),
}

impl From<io::Error> for Obstacle {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error)
    }
}

impl From<Obstacle> for io::Error {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::NoConverter(cause) => Self::other(cause),
            Obstacle::Unreadable(error) => error,
        }
    }
}

impl Conversions {
    pub fn new(cache_folder: Option<&Path>) -> Self {
        let key = CacheKey::new(CacheKind::Converted).with("version", convert::VERSION);
        Self { folder: cache_folder.map(|root| key.folder_in(root)), unsaved: Mutex::default() }
    }

    /// Returns the cached conversion of the file's content, if there is one.
    pub fn find(&self, format: Format, masks_secrets: bool, file: &File) -> io::Result<Option<CachedConversion>> {
        Ok(name_of(format, masks_secrets, file)?.map_or(Some(CachedConversion::VERBATIM), |name| self.load(&name)))
    }

    pub fn find_or_make(
        &self,
        format: Format,
        masks_secrets: bool,
        mut file: &File,
    ) -> Result<CachedConversion, Obstacle> {
        let stamp = Stamp::from(&file.metadata()?);
        stamp.settle();
        let Some(name) = name_of(format, masks_secrets, file)? else { return Ok(CachedConversion::VERBATIM) };
        if let Some(known) = self.load(&name) {
            return Ok(known);
        }
        let _lock = self.folder.as_ref().and_then(|folder| ConversionLock::take(folder.join(format!("{name}.lock"))));
        if let Some(known) = self.load(&name) {
            return Ok(known);
        }
        let mut attempt = || file.rewind().map(|()| worker::convert(format, file, stamp.len));
        let outcome = match attempt()? {
            // An external signal, such as Ctrl-C, looks like a crash, so retry once.
            Err(NoAnswer::Crashed) => attempt()?,
            outcome => outcome,
        };
        if Stamp::from(&file.metadata()?) != stamp {
            return Err(io::Error::other("it changed while it was being converted").into());
        }
        let (name, mut conversion) = match outcome {
            Ok(conversion) => (name, conversion),
            Err(stop) => (name + UNFINISHED, Conversion::Refused(explain(stop)?)),
        };
        if masks_secrets && let Conversion::Text(converted) = &mut conversion {
            converted.mask_secrets();
        }
        self.save(name.clone(), &conversion)?;
        Ok(CachedConversion { name: Some(name), conversion })
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Removes the entries that have gone unused for long, except those that some index was built from.
    pub fn remove_expired(&self, in_indexes: &HashSet<&str>) {
        for entry in self.folder.iter().flat_map(fs::read_dir).flatten().flatten() {
            if !in_indexes.contains(&*entry.file_name().to_string_lossy()) && upkeep::has_expired(&entry.path()) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }

    /// Removes the entries of conversions that timed out, ran out of memory or crashed, so that they are retried.
    pub fn forget_unfinished(&self) {
        self.unsaved.lock().retain(|name, _| !name.ends_with(UNFINISHED));
        for entry in self.folder.iter().flat_map(fs::read_dir).flatten().flatten() {
            if entry.file_name().to_string_lossy().ends_with(UNFINISHED) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }

    fn load(&self, name: &str) -> Option<CachedConversion> {
        let load = |name: String| {
            let unsaved = self.unsaved.lock().get(&name).cloned();
            let path = self.folder.as_ref().map(|folder| folder.join(&name));
            let stored = unsaved.or_else(|| fs::read(path.as_ref()?).ok())?;
            let (body, checksum) = stored.split_last_chunk()?;
            let conversion = (xxh3_64(body).to_le_bytes() == *checksum).then(|| borsh::from_slice(body).ok())??;
            if let Some(path) = &path {
                upkeep::note_use(path);
            }
            Some(CachedConversion { name: Some(name), conversion })
        };
        load(name.to_owned()).or_else(|| load(format!("{name}{UNFINISHED}")))
    }

    fn save(&self, name: String, conversion: &Conversion) -> io::Result<()> {
        let mut entry = borsh::to_vec(conversion)?;
        entry.extend(xxh3_64(&entry).to_le_bytes());
        let write = |folder: &PathBuf| files::replace(&folder.join(&name).into(), |mut file| file.write_all(&entry));
        if self.folder.as_ref().is_none_or(|folder| write(folder).is_err()) {
            self.unsaved.lock().insert(name, entry);
        }
        Ok(())
    }
}

/// Returns the name of the file's cache entry, or `None` if the file needs no converter.
/// The hash is cryptographic, so that a crafted file cannot collide with another file's entry.
fn name_of(format: Format, masks_secrets: bool, mut file: &File) -> io::Result<Option<String>> {
    let mut piece = Vec::new();
    file.rewind()?;
    file.take(convert::OPENING_BYTES as u64).read_to_end(&mut piece)?;
    if format.of_content(&piece).is_none() {
        return Ok(None);
    }
    let mut hasher = Sha256::new_with_prefix([format as u8, masks_secrets.into()]);
    while !piece.is_empty() {
        hasher.update(&piece);
        piece.clear();
        file.take(1 << 20).read_to_end(&mut piece)?;
    }
    Ok(Some(hex(&hasher.finalize())))
}

fn explain(stop: NoAnswer) -> Result<String, Obstacle> {
    let cause = match stop {
        NoAnswer::Unavailable(cause) => return Err(Obstacle::NoConverter(cause)),
        NoAnswer::Crashed => "it crashed its converter".to_owned(),
        NoAnswer::OutOfTime => format!("converting it passed the limit of {} s", CONVERSION_TIME.as_secs()),
        NoAnswer::OutOfMemory => format!("converting it passed the limit of {} GiB of memory", MEMORY_LIMIT_MIB >> 10),
    };
    Ok(format!("{cause}. Save it again or split it; `boop index --rebuild` tries it once more"))
}

/// A file lock that stops other threads and processes from converting the same content at the same time.
struct ConversionLock {
    path: PathBuf,
    _lock: File,
}

impl ConversionLock {
    fn take(path: PathBuf) -> Option<Self> {
        Some(Self { _lock: files::lock(&path).ok()?, path })
    }
}

impl Drop for ConversionLock {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}
