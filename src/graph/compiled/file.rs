//! The container: aligned arrays, then a table of contents, a checksum of each, and where the table starts.

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use borsh::{BorshDeserialize, BorshSerialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::support::json::push_compact;

const ALIGNMENT: usize = 8;
const BUFFER_BYTES: usize = 1 << 20;

/// Where an array lies in the file.
#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub struct Array {
    start: usize,
    end: usize,
}

impl Array {
    pub fn of<T: FromBytes + Immutable>(self, file: &[u8]) -> &[T] {
        <[T]>::ref_from_bytes(&file[self.start..self.end]).expect("arrays are written aligned and whole")
    }
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub struct StringsAt {
    text: Array,
    ends: Array,
}

impl StringsAt {
    #[cfg(unix)]
    pub fn text_range(self) -> std::ops::Range<usize> {
        self.text.start..self.text.end
    }

    pub fn of(self, file: &[u8]) -> Strings<'_> {
        Strings { text: self.text.of(file), ends: self.ends.of(file) }
    }
}

/// A list of strings, end to end.
#[derive(Clone, Copy)]
pub struct Strings<'a> {
    pub text: &'a [u8],
    pub ends: &'a [u64],
}

impl<'a> Strings<'a> {
    pub fn bytes(self, index: u32) -> &'a [u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.text[start as usize..self.ends[index as usize] as usize]
    }

    pub fn get(self, index: u32) -> &'a str {
        str::from_utf8(self.bytes(index)).expect("only strings are written")
    }
}

#[derive(Default)]
pub struct StringsBuilder {
    text: Vec<u8>,
    ends: Vec<u64>,
}

impl StringsBuilder {
    pub fn push(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
        self.ends.push(self.text.len() as u64);
    }

    pub fn as_strings(&self) -> Strings<'_> {
        Strings { text: &self.text, ends: &self.ends }
    }
}

pub struct ArrayWriter<'a> {
    out: &'a mut dyn Write,
    written: usize,
    checksum: Xxh3,
}

impl<'a> ArrayWriter<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, written: 0, checksum: Xxh3::new() }
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.written += bytes.len();
        self.checksum.update(bytes);
        self.out.write_all(bytes)
    }

    /// Ends the array that began at byte `start`, and pads the file so that the next array is aligned.
    fn end_array(&mut self, start: usize) -> io::Result<Array> {
        let end = self.written;
        self.put(&[0; ALIGNMENT][..end.next_multiple_of(ALIGNMENT) - end])?;
        Ok(Array { start, end })
    }

    pub fn array<T: IntoBytes + Immutable>(&mut self, items: &[T]) -> io::Result<Array> {
        let start = self.written;
        self.put(items.as_bytes())?;
        self.end_array(start)
    }

    /// Writes each of `values` without its white space. They are most of a snapshot, so they are streamed.
    pub fn json_strings(&mut self, values: &[&str]) -> io::Result<StringsAt> {
        let start = self.written;
        let mut ends = Vec::with_capacity(values.len());
        let mut buffer = Vec::new();
        for json in values {
            push_compact(json, &mut buffer);
            ends.push((self.written - start + buffer.len()) as u64);
            if buffer.len() >= BUFFER_BYTES {
                self.put(&buffer)?;
                buffer.clear();
            }
        }
        self.put(&buffer)?;
        Ok(StringsAt { text: self.end_array(start)?, ends: self.array(&ends)? })
    }

    pub fn strings(&mut self, strings: StringsBuilder) -> io::Result<StringsAt> {
        Ok(StringsAt { text: self.array(&strings.text)?, ends: self.array(&strings.ends)? })
    }

    pub fn finish(self, contents: &impl BorshSerialize) -> io::Result<()> {
        let table = borsh::to_vec(contents)?;
        self.out.write_all(&table)?;
        self.out.write_all([self.checksum.digest(), xxh3_64(&table), self.written as u64].as_bytes())?;
        self.out.flush()
    }
}

pub fn read_contents<T: BorshDeserialize>(file: &[u8]) -> Result<T> {
    let (body, [_, checksum, start]) = <[u64; 3]>::read_from_suffix(file).ok().context("it is cut short")?;
    let table = body.get(start as usize..).context("it is cut short")?;
    ensure!(xxh3_64(table) == checksum, "it fails its checksum");
    Ok(borsh::from_slice(table)?)
}

/// Reads the whole of the arrays, which opening does not.
pub fn verify(file: &[u8]) -> Result<()> {
    let (body, [checksum, _, length]) = <[u64; 3]>::read_from_suffix(file).ok().context("it is cut short")?;
    ensure!(body.get(..length as usize).map(xxh3_64) == Some(checksum), "it fails its checksum");
    Ok(())
}
