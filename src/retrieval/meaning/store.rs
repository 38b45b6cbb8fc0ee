//! One model's vectors, by the keys of their texts, in a mapped file that processes share.
//!
//! The file is a header, the vector of a fixed sentence, and then rows of one size. It only grows, so a reader needs no
//! lock. A row that fails its checksum, because it was cut short or erased, is passed over.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use memmap2::Mmap;
use parking_lot::{RwLock, RwLockReadGuard};
use xxhash_rust::xxh3::xxh3_64_with_seed;
use zerocopy::{
    FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned,
    little_endian::{F32, U32, U64},
};

use super::vector::Vector;
use crate::support::{deadline::Deadline, files};

const EXTENSION: &str = "vectors";

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Header {
    /// Chosen at random, so that a reader notices when the file has been deleted and begun again.
    generation: U64,
    dimensions: U32,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct RowHead {
    key: U64,
    scale: F32,
    checksum: U32,
}

pub struct VectorStore {
    path: PathBuf,
    /// The model's vector of a fixed sentence, which tells it from another model of the same name.
    signature: Vector,
    rows: RwLock<Rows>,
}

/// What the file held when it was last looked at. A row keeps its number for as long as the generation lasts.
#[derive(Default)]
pub struct Rows {
    pub generation: u64,
    pub count: u32,
    map: Option<Mmap>,
    layout: Layout,
    by_key: HashMap<u64, u32>,
}

#[derive(Clone, Copy, Default)]
struct Layout {
    dimensions: usize,
}

/// Holds the lock for adding vectors. Meanwhile no other process embeds anything for this file.
pub struct Appender<'a> {
    store: &'a VectorStore,
    file: parking_lot::Mutex<File>,
    _lock: File,
}

impl Layout {
    fn row_bytes(self) -> usize {
        size_of::<RowHead>() + self.dimensions
    }

    fn start_of(self, row: u32) -> usize {
        size_of::<Header>() + self.dimensions + row as usize * self.row_bytes()
    }

    fn whole_rows_in(self, file_bytes: u64) -> u32 {
        ((file_bytes as usize).saturating_sub(self.start_of(0)) / self.row_bytes()) as u32
    }
}

impl VectorStore {
    /// A server may give one name to another model than before. That model's `signature` differs, so it gets another file.
    pub fn open(folder: &Path, name: &str, signature: &Vector) -> Self {
        let mut store = Self { path: PathBuf::new(), signature: signature.clone(), rows: RwLock::default() };
        for number in 0.. {
            store.path = folder.join(format!("{name}-{number}.{EXTENSION}"));
            if File::open(&store.path).ok().is_none_or(|file| store.generation_of(&file).is_some()) {
                break;
            }
        }
        store
    }

    fn layout(&self) -> Layout {
        Layout { dimensions: self.signature.values.len() }
    }

    /// Whether a vector of the fixed sentence is this model's.
    pub fn is_signed(&self, signature: &Vector) -> bool {
        /// Two runs of one model agree at least this well.
        const SAME_MODEL: f32 = 0.97;
        signature.values == self.signature.values || self.signature.cosine(signature) >= SAME_MODEL
    }

    /// Returns the generation in the file's header, or `None` if the file is another model's.
    fn generation_of(&self, mut file: &File) -> Option<u64> {
        let header = Header::read_from_io(file).ok()?;
        let mut values = vec![0i8; self.layout().dimensions];
        file.read_exact(values.as_mut_bytes()).ok()?;
        let stored = Vector::quantize(&values.iter().copied().map(f32::from).collect::<Vec<_>>());
        (header.dimensions.get() as usize == values.len() && self.is_signed(&stored)).then(|| header.generation.get())
    }

    /// Catches up with what any process has added.
    pub fn refresh(&self) -> Result<()> {
        let found = File::open(&self.path).ok().and_then(|file| Some((self.generation_of(&file)?, file)));
        let Some((generation, file)) = found else {
            *self.rows.write() = Rows::default();
            return Ok(());
        };
        let layout = self.layout();
        let count = layout.whole_rows_in(file.metadata()?.len());
        if matches!(&*self.rows(), rows if rows.generation == generation && rows.count == count) {
            return Ok(());
        }
        let mut rows = self.rows.write();
        // SAFETY: boop never shortens this file. A row that is erased meanwhile reads as zeros, which are valid values.
        let map = unsafe { Mmap::map(&file) }.with_context(|| format!("cannot map {}", self.path.display()))?;
        let count = layout.whole_rows_in(map.len() as u64);
        if rows.generation != generation || count < rows.count {
            *rows = Rows { generation, layout, ..Rows::default() };
        }
        rows.map = Some(map);
        let known = std::mem::replace(&mut rows.count, count);
        rows.by_key.reserve((count - known) as usize);
        for row in known..count {
            if let Some(key) = rows.checked_key(row) {
                rows.by_key.insert(key, row);
            }
        }
        Ok(())
    }

    pub fn rows(&self) -> RwLockReadGuard<'_, Rows> {
        self.rows.read_recursive()
    }

    /// Returns `None` if another process still holds the lock at `deadline`.
    pub fn appender(&self, deadline: &Deadline) -> Result<Option<Appender<'_>>> {
        let begin = || {
            let Some(lock) = files::lock_by(&self.path.with_extension("lock"), deadline)? else { return Ok(None) };
            if !self.path.exists() {
                let generation = uuid::Uuid::new_v4().as_u64_pair().0.into();
                let header = Header { generation, dimensions: (self.layout().dimensions as u32).into() };
                let start = [header.as_bytes(), self.signature.values.as_bytes()].concat();
                files::replace(&self.path.clone().into(), |mut file| file.write_all(&start))?;
            }
            let mut file = files::private().read(true).write(true).open(&self.path)?;
            ensure!(self.generation_of(&file).is_some(), "it has become another model's");
            // A writer that was killed may have left part of a row.
            let layout = self.layout();
            let end = layout.start_of(layout.whole_rows_in(file.metadata()?.len()));
            file.seek(SeekFrom::Start(end as u64))?;
            self.refresh()?;
            Ok(Some(Appender { store: self, file: file.into(), _lock: lock }))
        };
        begin().with_context(|| format!("cannot write to {}", self.path.display()))
    }
}

impl Appender<'_> {
    /// Appends each vector under its key. The vectors must have the model's number of dimensions.
    pub fn append(&self, vectors: impl Iterator<Item = (u64, Vector)>) -> Result<()> {
        let mut bytes = Vec::new();
        for (key, Vector { scale, values }) in vectors {
            let head = RowHead { key: key.into(), scale: scale.into(), checksum: checksum(key, scale, &values).into() };
            bytes.extend([head.as_bytes(), values.as_bytes()].concat());
        }
        let path = self.store.path.display();
        self.file.lock().write_all(&bytes).with_context(|| format!("cannot write to {path}"))
    }
}

impl Rows {
    pub fn find(&self, key: u64) -> Option<u32> {
        self.by_key.get(&key).copied().filter(|&row| self.row(row).is_some_and(|(head, _)| head.key == key))
    }

    pub fn vector(&self, row: u32) -> Option<Vector<&[i8]>> {
        self.row(row).map(|(head, values)| Vector { scale: head.scale.get(), values })
    }

    fn bytes_of(&self, row: u32) -> Option<&[u8]> {
        self.map.as_ref()?.get(self.layout.start_of(row)..self.layout.start_of(row + 1))
    }

    fn row(&self, row: u32) -> Option<(&RowHead, &[i8])> {
        let (head, values) = RowHead::ref_from_prefix(self.bytes_of(row)?).ok()?;
        Some((head, <[i8]>::ref_from_bytes(values).ok()?))
    }

    fn checked_key(&self, row: u32) -> Option<u64> {
        let (head, values) = self.row(row)?;
        (head.checksum == checksum(head.key.get(), head.scale.get(), values)).then(|| head.key.get())
    }
}

fn checksum(key: u64, scale: f32, values: &[i8]) -> u32 {
    xxh3_64_with_seed(values.as_bytes(), key ^ u64::from(scale.to_bits())) as u32
}

/// Overwrites the chosen vectors of every model that has a file in `folder`.
pub fn erase_vectors(folder: &Path, is_unwanted: impl Fn(u64) -> bool) -> Result<()> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION)) {
        erase_in(&path, &is_unwanted).with_context(|| format!("cannot erase vectors in {}", path.display()))?;
    }
    Ok(())
}

fn erase_in(path: &Path, is_unwanted: impl Fn(u64) -> bool) -> io::Result<()> {
    let mut file = files::private().read(true).write(true).open(path)?;
    let Ok(header) = Header::read_from_io(&file) else { return Ok(()) };
    let layout = Layout { dimensions: header.dimensions.get() as usize };
    // SAFETY: as in `refresh`.
    let rows = Rows { map: Some(unsafe { Mmap::map(&file) }?), layout, ..Rows::default() };
    let is_erased = |head: &RowHead| head.key == 0;
    let keys = (0..).map_while(|row| Some((row, rows.row(row)?.0)));
    for (row, _) in keys.filter(|(_, head)| !is_erased(head) && is_unwanted(head.key.get())) {
        file.seek(SeekFrom::Start(layout.start_of(row) as u64))?;
        file.write_all(&vec![0; layout.row_bytes()])?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[derive(Clone, Debug)]
    enum Step {
        Add(u64),
        Erase(u64),
        /// A writer is killed this many bytes into a row.
        Tear(usize),
        Delete,
    }

    fn step() -> impl Strategy<Value = Step> {
        prop_oneof![
            5 => (1u64..8).prop_map(Step::Add),
            2 => (1u64..8).prop_map(Step::Erase),
            2 => (1usize..19).prop_map(Step::Tear),
            1 => Just(Step::Delete),
        ]
    }

    fn vector_of(key: u64) -> Vector {
        Vector::quantize(&[key as f32, 1.0, -2.0])
    }

    proptest! {
        #![proptest_config(crate::seeded(48))]

        #[test]
        fn a_reader_has_what_was_added_and_not_erased(steps in prop::collection::vec(step(), 1..20)) {
            let folder = tempfile::tempdir().unwrap();
            let [writer, reader] = [(); 2].map(|()| VectorStore::open(folder.path(), "m", &vector_of(0)));
            let mut model = std::collections::HashSet::new();
            for step in steps {
                let appender = writer.appender(&Deadline::default()).unwrap().unwrap();
                match step {
                    Step::Add(key) => {
                        appender.append([(key, vector_of(key))].into_iter()).unwrap();
                        model.insert(key);
                    }
                    Step::Erase(key) => {
                        erase_vectors(folder.path(), |other| other == key).unwrap();
                        model.remove(&key);
                    }
                    Step::Tear(bytes) => appender.file.lock().write_all(&vec![7; bytes]).unwrap(),
                    Step::Delete => {
                        fs::remove_file(&writer.path).unwrap();
                        model.clear();
                    }
                }
                reader.refresh().unwrap();
                let rows = reader.rows();
                for key in 1..8 {
                    let found = rows.find(key).and_then(|row| rows.vector(row)).map(|vector| vector.values.to_vec());
                    prop_assert_eq!(found, model.contains(&key).then(|| vector_of(key).values));
                }
            }
        }
    }

    #[test]
    fn another_model_of_the_same_name_gets_another_file() {
        let folder = tempfile::tempdir().unwrap();
        let path_for = |signature: &[f32]| {
            let store = VectorStore::open(folder.path(), "m", &Vector::quantize(signature));
            store.appender(&Deadline::default()).unwrap();
            store.path
        };
        let first = path_for(&[1.0, 0.0]);
        assert_ne!(path_for(&[0.0, 1.0]), first);
        assert_ne!(path_for(&[1.0, 0.0, 0.0]), first);
        assert_eq!(path_for(&[1.0, 0.01]), first);
    }
}
