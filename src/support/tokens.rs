//! What an answer takes of a budget.
//!
//! A budget is counted in bytes, four to a token. Numbers, hashes and Chinese have far more tokens than that, so they
//! are charged more than their bytes.

use std::io;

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
    text.bytes().for_each(|byte| estimate.add(byte));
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

/// Estimates the tokens of o200k_base. The prices were fitted to prose, code, tables and logs in fifteen languages.
#[derive(Default)]
struct Estimate {
    bytes: usize,
    hundredths: usize,
    last_byte: u8,
    last_class: Class,
    /// How many bytes in a row have had the last one's class.
    run: usize,
    /// How many consonants the text ends in. Many in a row are no word that the tokenizer knows.
    consonants: usize,
}

impl Estimate {
    fn add(&mut self, byte: u8) {
        use Class::*;
        let class = match byte {
            b'a'..=b'z' if self.last_byte == b'\\' => Escape,
            b'a'..=b'z' => Lower,
            b'A'..=b'Z' => Upper,
            b'0'..=b'9' => Digit,
            b' ' => Space,
            0x80.. => NotAscii,
            _ => Mark,
        };
        let run = if class == self.last_class { self.run + 1 } else { 1 };
        let is_vowel = matches!(byte.to_ascii_lowercase(), b'a' | b'e' | b'i' | b'o' | b'u' | b'y');
        let consonants = if matches!(class, Lower | Upper) && !is_vowel { self.consonants + 1 } else { 0 };
        let price = match (self.last_class, class) {
            (Lower | Upper, Lower) | (Upper, Upper) if consonants > 2 => 110,
            (Lower, Lower) if run > 7 => 14,
            (Lower, Lower) if run > 3 => 7,
            (Lower | Upper, Lower) => 0,
            (Lower, Upper) => 110,
            (Upper, Upper) if run > 8 => 45,
            (Upper, Upper) => 25,
            // A single mark becomes a part of the word after it.
            (Mark, Lower | Upper) if self.run == 1 => 34,
            (Escape, Lower | Upper) => 100,
            (_, Lower | Upper) => 88,
            // A token has up to three digits, and never the space before them.
            (Space, Digit) => 205,
            (_, Digit) if run % 3 == 1 => 115,
            (Mark, Mark) if byte == self.last_byte => 5,
            (Mark, Mark) => 32,
            (_, Mark) => 92,
            (Space, Space) if run == 2 => 110,
            (_, NotAscii) => price_of_script(self.last_byte, byte),
            (_, Digit | Space | Escape) => 0,
        };
        *self = Self {
            bytes: self.bytes + 1,
            hundredths: self.hundredths + price,
            last_byte: byte,
            last_class: class,
            run,
            consonants,
        };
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
        bytes.iter().for_each(|&byte| self.add(byte));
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
