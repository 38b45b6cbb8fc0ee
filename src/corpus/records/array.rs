//! Streams the records of a `.json` file. jiter accepts `NaN` but parses only from memory, so it is given a sliding
//! window over the file.

use std::io::{self, BufRead, Read};

use jiter::{Jiter, LinePosition};
use serde::de::IgnoredAny;

use super::failure::Failure;
use crate::{
    corpus::exported::TOO_DEEP,
    support::{
        json,
        text::{count_newlines, quoted},
    },
};

const STEP_BYTES: usize = if cfg!(test) { 16 } else { 1 << 18 };
const SHAPE: &str =
    "A .json corpus is one array of records, alone or in an object; with one record a line, name it .jsonl";

/// Calls `take` with the JSON of each element of the top-level array, or of the top-level object's only array.
pub fn read(input: impl BufRead, take: &mut dyn FnMut(&str)) -> Result<(), Failure> {
    let mut window = Window { input, text: String::new(), done: 0, lines_before: 0, is_complete: false };
    if window.peek()? == Some(b'{') {
        window.object(take)?;
    } else {
        window.array(take)?;
    }
    if window.peek()?.is_some() { Err(window.malformed("trailing characters", 0)) } else { Ok(()) }
}

struct Window<R> {
    input: R,
    text: String,
    /// How many bytes of `text` have been consumed.
    done: usize,
    lines_before: usize,
    /// Whether `text` reaches the end of the file.
    is_complete: bool,
}

impl<R: BufRead> Window<R> {
    fn array(&mut self, take: &mut dyn FnMut(&str)) -> Result<(), Failure> {
        self.expect(b'[')?;
        let mut has_more = !self.skip(b']')?;
        while has_more {
            take(self.value()?);
            has_more = self.goes_on(b']')?;
        }
        Ok(())
    }

    fn object(&mut self, take: &mut dyn FnMut(&str)) -> Result<(), Failure> {
        let mut arrays = Vec::new();
        self.expect(b'{')?;
        let mut has_more = !self.skip(b'}')?;
        while has_more {
            let key = quoted(self.value()?.trim_matches('"'));
            self.expect(b':')?;
            if self.peek()? == Some(b'[') {
                arrays.push(key);
                if arrays.len() > 1 {
                    return Err(Failure::Malformed(format!(
                        "it has more than one array: {}. {SHAPE}",
                        arrays.join(" and ")
                    )));
                }
                self.array(take)?;
            } else {
                self.value()?;
            }
            has_more = self.goes_on(b'}')?;
        }
        if arrays.is_empty() { Err(Failure::Malformed(format!("it has no array. {SHAPE}"))) } else { Ok(()) }
    }

    fn value(&mut self) -> Result<&str, Failure> {
        self.peek()?;
        loop {
            let rest = &self.text.as_bytes()[self.done..];
            let mut parser = Jiter::new(rest).with_allow_inf_nan();
            let length = match parser.next_skip() {
                Ok(()) => Some(parser.current_index()),
                // serde_json can skip a value of any depth, so an over-nested record does not fail the whole file.
                Err(error) if error.error_type == TOO_DEEP => {
                    let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
                    values.next().and_then(Result::ok).map(|_| values.byte_offset())
                }
                Err(error) if error.index >= rest.len() && !self.is_complete => None,
                Err(error) => return Err(self.malformed(&error.error_type.to_string(), error.index)),
            };
            if let Some(length) = length {
                self.done += length;
                return Ok(&self.text[self.done - length..self.done]);
            }
            if self.is_complete {
                return Err(self.malformed("a deeply nested record does not end", 0));
            }
            self.widen()?;
        }
    }

    /// Consumes the comma or the `end` byte after an element. Returns true for a comma.
    fn goes_on(&mut self, end: u8) -> Result<bool, Failure> {
        if self.skip(end)? { Ok(false) } else { self.expect(b',').map(|()| true) }
    }

    fn expect(&mut self, mark: u8) -> Result<(), Failure> {
        match self.peek()? {
            None => Err(self.malformed("EOF while parsing", 0)),
            _ if self.skip(mark)? => Ok(()),
            _ => Err(self.malformed(&format!("expected `{}`", char::from(mark)), 0)),
        }
    }

    fn skip(&mut self, mark: u8) -> io::Result<bool> {
        let is_next = self.peek()? == Some(mark);
        self.done += usize::from(is_next);
        Ok(is_next)
    }

    /// Skips white space and returns the next byte without consuming it.
    fn peek(&mut self) -> io::Result<Option<u8>> {
        loop {
            self.done = self.text.len() - self.text[self.done..].trim_ascii_start().len();
            if self.done < self.text.len() || self.is_complete {
                return Ok(self.text.as_bytes().get(self.done).copied());
            }
            self.widen()?;
        }
    }

    /// Drops consumed text and at least doubles the rest. Reads through a `}`, so that no number or escape is split.
    fn widen(&mut self) -> io::Result<()> {
        self.lines_before += count_newlines(&self.text[..self.done]) as usize;
        self.text.drain(..std::mem::take(&mut self.done));
        let mut more = Vec::new();
        self.input.by_ref().take(STEP_BYTES.max(self.text.len()) as u64).read_to_end(&mut more)?;
        self.is_complete = self.input.read_until(b'}', &mut more)? == 0;
        self.text.push_str(&json::well_formed(&String::from_utf8_lossy(&more)));
        Ok(())
    }

    /// Builds a syntax error. `offset` is relative to the first unconsumed byte.
    fn malformed(&self, cause: &str, offset: usize) -> Failure {
        let line = self.lines_before + LinePosition::find(self.text.as_bytes(), self.done + offset).line;
        let hint = if cause.starts_with("EOF") { String::new() } else { format!(". {SHAPE}") };
        Failure::Malformed(format!("{cause} at line {line}{hint}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn members(json: &str) -> Option<Vec<Value>> {
        let mut found = Vec::new();
        read(json.as_bytes(), &mut |member| found.push(serde_json::from_str(member).unwrap())).ok()?;
        Some(found)
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn it_agrees_with_a_parser_of_the_whole(texts in prop::collection::vec(r#"[a貘}\]\\" ,\n]{0,30}"#, 0..6), cut: prop::sample::Index) {
            let records: Vec<_> = texts.iter().map(|text| json!({"text": text, "more": [{}, -1.5e3, true]})).chain([json!(12345)]).collect();
            for json in [format!("{:#}", json!(records)), json!({"a": {"b": []}, "records": records, "z": 10}).to_string()] {
                prop_assert_eq!(members(&json), Some(records.clone()));
                prop_assert_eq!(members(&json[..json.floor_char_boundary(cut.index(json.len()))]), None);
            }
        }
    }
}
