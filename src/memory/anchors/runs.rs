//! A text's words as rolling hashes, which give the hash of any run of them in constant time.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

pub struct Runs {
    /// `prefixes[n]` is the polynomial hash of the first `n` words.
    prefixes: Vec<u64>,
}

impl Default for Runs {
    fn default() -> Self {
        Self { prefixes: vec![0] }
    }
}

impl Runs {
    pub fn push(&mut self, word: &str) {
        self.prefixes.push(self.prefixes[self.words()].wrapping_mul(BASE).wrapping_add(xxh3_64(word.as_bytes())));
    }

    pub fn words(&self) -> usize {
        self.prefixes.len() - 1
    }

    pub fn hash(&self, run: Range<usize>) -> u64 {
        self.shifted(run.clone(), BASE.wrapping_pow(run.len() as u32))
    }

    /// Each run of `length` words, in order, with its hash.
    pub fn all_of(&self, length: usize) -> impl Iterator<Item = (Range<usize>, u64)> {
        let shift = BASE.wrapping_pow(length as u32);
        (length..=self.words()).map(move |end| (end - length..end, self.shifted(end - length..end, shift)))
    }

    fn shifted(&self, run: Range<usize>, shift: u64) -> u64 {
        self.prefixes[run.end].wrapping_sub(self.prefixes[run.start].wrapping_mul(shift))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn runs_have_one_hash_just_if_they_have_the_same_words(words in prop::collection::vec("[abc]", 0..14), length in 0..5usize) {
            let mut runs = Runs::default();
            words.iter().for_each(|word| runs.push(word));
            prop_assert_eq!(runs.all_of(length).count(), (words.len() + 1).saturating_sub(length));
            for (one, hash) in runs.all_of(length) {
                for (other, _) in runs.all_of(length) {
                    prop_assert_eq!(runs.hash(other.clone()) == hash, words[one.clone()] == words[other]);
                }
            }
        }
    }
}
