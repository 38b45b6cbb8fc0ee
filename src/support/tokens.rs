//! What an answer takes of a budget.
//!
//! A budget is counted in bytes, four to a token. Numbers, hashes and Chinese have far more tokens than that, so they
//! are charged more than their bytes.

use std::{array, io, sync::LazyLock};

use serde::Serialize;

use super::text::largest;

/// How many hundredths of a token a byte of the budget pays for. Text is charged more only from 1.08 tokens in four
/// bytes, which leaves the estimate a tenth for its errors below the promised 1.2.
const HUNDREDTHS_PER_BYTE: usize = 27;

/// What `value` takes of a budget, as compact JSON. That is never less than its bytes.
pub fn cost(value: &(impl Serialize + ?Sized)) -> usize {
    let mut estimate = Estimate::default();
    serde_json::to_writer(&mut estimate, value).expect("answers have only string keys");
    estimate.cost()
}

/// What `text` takes of a budget if it is sent as it is.
pub fn cost_of_raw(text: &str) -> usize {
    let mut estimate = Estimate::default();
    estimate.add(text.as_bytes());
    estimate.cost()
}

/// The longest start of `text` that costs at most `room` between the quotes of a JSON string.
pub fn prefix_within(text: &str, room: usize) -> &str {
    let prefix = |end| &text[..text.floor_char_boundary(end)];
    prefix(largest(text.len().min(room), |end| cost(prefix(end)) - 2 <= room))
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Class {
    #[default]
    Space,
    Lower,
    Upper,
    Digit,
    Mark,
    /// The letter of an escape, such as the `n` of `\n`.
    Escape,
    NotAscii,
}

impl Class {
    const ALL: [Self; 7] =
        [Self::Space, Self::Lower, Self::Upper, Self::Digit, Self::Mark, Self::Escape, Self::NotAscii];

    fn of(byte: u8) -> Self {
        match byte {
            b'a'..=b'z' => Self::Lower,
            b'A'..=b'Z' => Self::Upper,
            b'0'..=b'9' => Self::Digit,
            b' ' => Self::Space,
            0x80.. => Self::NotAscii,
            _ => Self::Mark,
        }
    }
}

/// Runs are counted up to this, and then go round the last three lengths, which is all that prices tell apart.
const LONGEST_RUN: usize = 12;

/// The hundredths of a token that an ASCII byte adds to a run of `last_run` bytes of `last_class`.
/// The prices were fitted to prose, code, tables and logs in fifteen languages.
fn price(last_class: Class, last_run: usize, class: Class, is_cluster: bool, is_repeated: bool) -> u8 {
    use Class::*;
    let run = if class == last_class { last_run + 1 } else { 1 };
    match (last_class, class) {
        (Lower | Upper, Lower) | (Upper, Upper) if is_cluster => 110,
        (Lower, Lower) if run > 7 => 14,
        (Lower, Lower) if run > 3 => 7,
        (Lower | Upper, Lower) => 0,
        (Lower, Upper) => 110,
        (Upper, Upper) if run > 8 => 45,
        (Upper, Upper) => 25,
        // A single mark becomes a part of the word after it.
        (Mark, Lower | Upper) if last_run == 1 => 34,
        (Escape, Lower | Upper) => 100,
        (_, Lower | Upper) => 88,
        // A token has up to three digits, and never the space before them.
        (Space, Digit) => 205,
        (_, Digit) if run % 3 == 1 => 115,
        (Mark, Mark) if is_repeated => 5,
        (Mark, Mark) => 32,
        (_, Mark) => 92,
        (Space, Space) if run == 2 => 110,
        (_, Digit | Space | Escape | NotAscii) => 0,
    }
}

/// What is known of a byte, and every [`price`], ahead of time. Packing a payload estimates it several times over, and
/// a branch on each byte's class would make that its slowest part.
struct Tables {
    /// Each byte's class, and whether it is a consonant: after any other byte, and after a backslash.
    bytes: [[(Class, bool); 256]; 2],
    prices: [[[[[u8; 2]; 2]; Class::ALL.len()]; LONGEST_RUN + 1]; Class::ALL.len()],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let describe = |byte: u8, is_escaped: bool| match Class::of(byte) {
        Class::Lower if is_escaped => (Class::Escape, false),
        class => (class, byte.is_ascii_alphabetic() && !b"aeiouy".contains(&byte.to_ascii_lowercase())),
    };
    let prices_after = |last_class, last_run| {
        Class::ALL.map(|class| {
            [false, true].map(|is_cluster| {
                [false, true].map(|is_repeated| price(last_class, last_run, class, is_cluster, is_repeated))
            })
        })
    };
    Tables {
        bytes: [false, true].map(|is_escaped| array::from_fn(|byte| describe(byte as u8, is_escaped))),
        prices: Class::ALL.map(|last_class| array::from_fn(|last_run| prices_after(last_class, last_run))),
    }
});

/// Estimates the tokens of o200k_base.
#[derive(Default)]
struct Estimate {
    bytes: usize,
    hundredths: usize,
    last_byte: u8,
    last_class: Class,
    /// How many bytes in a row have had the last one's class.
    run: usize,
    /// How many consonants the text ends in. A cluster of three is no word that the tokenizer knows.
    consonants: usize,
}

impl Estimate {
    fn add(&mut self, bytes: &[u8]) {
        let tables = &*TABLES;
        self.bytes += bytes.len();
        for &byte in bytes {
            let (class, is_consonant) = tables.bytes[usize::from(self.last_byte == b'\\')][usize::from(byte)];
            self.consonants = (self.consonants + 1) * usize::from(is_consonant);
            let prices = &tables.prices[self.last_class as usize][self.run][class as usize];
            self.hundredths +=
                usize::from(prices[usize::from(self.consonants > 2)][usize::from(byte == self.last_byte)]);
            if !byte.is_ascii() {
                self.hundredths += price_of_script(self.last_byte, byte);
            }
            let run = self.run * usize::from(class == self.last_class) + 1;
            self.run = if run > LONGEST_RUN { run - 3 } else { run };
            self.last_class = class;
            self.last_byte = byte;
        }
    }

    fn cost(&self) -> usize {
        self.bytes.max(self.hundredths.div_ceil(HUNDREDTHS_PER_BYTE))
    }
}

/// The price of a character beyond ASCII, whose script its first two bytes tell. Any other two bytes cost nothing.
fn price_of_script(first: u8, second: u8) -> usize {
    match (first, second) {
        // Latin with accents, Greek, Cyrillic, Hebrew, Arabic, the scripts of India, Thai, Georgian and Vietnamese.
        (0xc0..=0xdf, _) | (0xe0, ..=0xb9) | (0xe1, 0x83 | 0xb8..=0xbb) => 48,
        // Punctuation, arrows and the lines of boxes; kana; Hangul; full-width forms.
        (0xe2, 0x80 | 0x86 | 0x94..=0x95) | (0xe3, ..=0x83) | (0xea..=0xed, _) | (0xef, 0xbc) => 100,
        // Chinese has 0.75 in everyday text, and far more in a doctor's or an old poet's.
        (0xe4..=0xe9, _) => 120,
        (0xe0.., _) => 280,
        _ => 0,
    }
}

impl io::Write for Estimate {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_prefix_fits_and_one_more_character_would_not(text in "[aB7,\"\n\u{1}é貘 ]{0,40}", room in 4..160usize) {
            let prefix = prefix_within(&text, room);
            prop_assert!(serde_json::to_string(prefix).unwrap().len() - 2 <= room && cost(prefix) - 2 <= room);
            let longer = &text[..text.ceil_char_boundary((prefix.len() + 1).min(text.len()))];
            prop_assert!(longer == prefix || cost(longer) - 2 > room);
        }
    }
}
