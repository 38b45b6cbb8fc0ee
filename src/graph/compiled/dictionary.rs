//! Stands a number in for each distinct string.

use std::borrow::Cow;

use foldhash::HashMap;

use super::file::StringsBuilder;

#[derive(Default)]
pub struct Dictionary<'a> {
    pub values: StringsBuilder,
    codes: HashMap<Cow<'a, str>, u32>,
}

impl<'a> Dictionary<'a> {
    /// One more than the index of `text` among the values, which leaves 0 for no value.
    pub fn code_of(&mut self, text: Cow<'a, str>) -> u32 {
        let next = self.codes.len() as u32 + 1;
        *self.codes.entry(text).or_insert_with_key(|text| {
            self.values.push(text);
            next
        })
    }
}
