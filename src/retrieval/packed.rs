//! A value that is stored compressed, and unpacked when it is first used.
//!
//! Most of the blocks that a query ranks are never shown, so their text is never unpacked.

use std::{
    io::{self, Read, Write},
    ops::Deref,
    sync::OnceLock,
};

use borsh::{BorshDeserialize, BorshSerialize};
use lz4_flex::block::{compress_prepend_size, decompress_size_prepended};

/// Smaller values are stored uncompressed, since LZ4 would save little.
const MIN_COMPRESSED_BYTES: usize = 2048;

#[derive(Clone, Debug)]
pub struct Packed<T> {
    value: OnceLock<T>,
    /// The LZ4 bytes. Empty unless the value was deserialised from its compressed form.
    compressed: Vec<u8>,
}

impl<T> From<T> for Packed<T> {
    fn from(value: T) -> Self {
        Self { value: value.into(), compressed: Vec::new() }
    }
}

impl<T: Default> Default for Packed<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T: BorshDeserialize> Deref for Packed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        let unpack = || borsh::from_slice(&decompress_size_prepended(&self.compressed).ok()?).ok();
        self.value.get_or_init(|| unpack().expect("its block passed a checksum"))
    }
}

impl<T: BorshSerialize + BorshDeserialize> BorshSerialize for Packed<T> {
    fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        let value: &T = self;
        let is_compressed = borsh::object_length(value)? >= MIN_COMPRESSED_BYTES;
        is_compressed.serialize(writer)?;
        if is_compressed {
            compress_prepend_size(&borsh::to_vec(value)?).serialize(writer)
        } else {
            value.serialize(writer)
        }
    }
}

impl<T: BorshDeserialize> BorshDeserialize for Packed<T> {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Self> {
        if bool::deserialize_reader(reader)? {
            Ok(Self { value: OnceLock::new(), compressed: Vec::deserialize_reader(reader)? })
        } else {
            T::deserialize_reader(reader).map(Self::from)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn any_text_comes_back_and_a_long_repetitive_one_shrinks(phrase in "\\PC{0,20}", times in 0..300usize) {
            let text = phrase.repeat(times);
            let stored = borsh::to_vec(&Packed::from(text.clone())).unwrap();
            prop_assert_eq!(&*borsh::from_slice::<Packed<String>>(&stored).unwrap(), &text);
            prop_assert!(stored.len() <= MIN_COMPRESSED_BYTES);
        }
    }
}
