//! What Microsoft's binary formats share: streams in a compound file, little-endian numbers, and two kinds of string.

use std::io::{Cursor, Read};

use encoding_rs::{UTF_16LE, WINDOWS_1252};

use crate::corpus::convert::outcome::Refusal;

/// The first of the streams with these `names` that the compound file `bytes` has.
pub fn stream(bytes: &[u8], names: &[&str]) -> Result<Vec<u8>, Refusal> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(Refusal::damaged)?;
    let name = names.iter().find(|name| file.is_stream(name)).unwrap_or(&names[0]);
    let mut content = Vec::new();
    file.open_stream(name).and_then(|mut stream| stream.read_to_end(&mut content)).map_err(Refusal::damaged)?;
    Ok(content)
}

pub fn u16_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?).into())
}

pub fn u32_at(bytes: &[u8], offset: usize) -> Option<usize> {
    u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?).try_into().ok()
}

/// The first `length` characters of `bytes`, or as many as there are. They take two bytes each if they are `wide`.
pub fn characters(bytes: &[u8], length: usize, wide: bool) -> String {
    let (encoding, width) = if wide { (UTF_16LE, 2) } else { (WINDOWS_1252, 1) };
    encoding.decode_without_bom_handling(&bytes[..bytes.len().min(length.saturating_mul(width))]).0.into_owned()
}
