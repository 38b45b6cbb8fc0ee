//! Splits JSON into the text of its parts, faster than serde's `RawValue` does.

use jiter::Jiter;
use serde::de::IgnoredAny;

/// A cursor over JSON text. Each method consumes one value, and returns `None` if it is invalid or of another type.
pub struct Splitter<'a> {
    rest: &'a str,
}

impl<'a> Splitter<'a> {
    /// Runs `take` on the single value in `json`. Returns `None` if `take` fails or leaves any text unconsumed.
    pub fn whole(json: &'a str, take: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let mut splitter = Self { rest: json };
        take(&mut splitter).filter(|()| splitter.rest.trim_ascii().is_empty())
    }

    pub fn value(&mut self) -> Option<&'a str> {
        let rest = self.rest.trim_ascii_start();
        let mut parser = Jiter::new(rest.as_bytes());
        let length = match parser.next_skip() {
            Ok(()) => parser.current_index(),
            Err(_) => unusual_value_len(rest)?,
        };
        let value;
        (value, self.rest) = rest.split_at_checked(length)?;
        Some(value)
    }

    /// The members of an array.
    pub fn members(&mut self) -> Option<Vec<&'a str>> {
        let mut members = Vec::new();
        self.list("[", "]", |splitter| splitter.value().map(|member| members.push(member)))?;
        Some(members)
    }

    /// Consumes an object. `take_value` gets each key as written, with its quotes, and must consume the key's value.
    pub fn object(&mut self, mut take_value: impl FnMut(&'a str, &mut Self) -> Option<()>) -> Option<()> {
        self.list("{", "}", |splitter| {
            let key = splitter.value().filter(|key| key.starts_with('"') && splitter.skip(":"))?;
            take_value(key, splitter)
        })
    }

    fn list(&mut self, opening: &str, closing: &str, mut take: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if !self.skip(opening) {
            return None;
        }
        if self.skip(closing) {
            return Some(());
        }
        take(self)?;
        while self.skip(",") {
            take(self)?;
        }
        self.skip(closing).then_some(())
    }

    /// Consumes `mark` if it comes next, and returns whether it did.
    #[inline]
    pub fn skip(&mut self, mark: &str) -> bool {
        let after = self.rest.trim_ascii_start().strip_prefix(mark);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }
}

/// Measures a value with serde, which can skip the deep nesting and unpaired surrogates that jiter refuses.
#[cold]
fn unusual_value_len(json: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::value::RawValue;

    use super::*;

    const PIECES: [&str; 13] =
        ["[", "]", "{\"k\":", "}", ",", ", ", " ", "1", "-0.5e3", "null", r#""a,\"]""#, r#""\ud83d貘""#, "\""];

    proptest! {
        #![proptest_config(crate::seeded(2048))]

        #[test]
        fn an_array_splits_as_serde_splits_it(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..6)) {
            let json = format!(" [{}]\n", pieces.concat());
            let mut members = Vec::new();
            let outcome = Splitter::whole(&json, |splitter| splitter.members().map(|found| members = found));
            let expected = serde_json::from_str::<Vec<&RawValue>>(&json).ok();
            prop_assert_eq!(outcome.map(|()| members), expected.map(|all| all.into_iter().map(RawValue::get).collect()));
        }
    }

    #[test]
    fn any_depth_is_passed_over() {
        let deep = "[".repeat(1000) + &"]".repeat(1000);
        assert_eq!(Splitter { rest: &format!("{deep}, 1") }.value(), Some(&*deep));
    }
}
