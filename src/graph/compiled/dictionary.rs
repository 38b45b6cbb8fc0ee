//! Stands a number in for each distinct string.

use foldhash::HashMap;

use super::file::StringsBuilder;

#[derive(Default)]
pub struct Dictionary {
    pub values: StringsBuilder,
    /// Keys that were borrowed would lie all over the snapshot, and each would be slow to reach.
    codes: HashMap<Box<str>, u32>,
}

impl Dictionary {
    /// One more than the index of `text` among the values, which leaves 0 for no value.
    pub fn code_of(&mut self, text: &str) -> u32 {
        if let Some(&code) = self.codes.get(text) {
            return code;
        }
        let code = self.codes.len() as u32 + 1;
        self.codes.insert(text.into(), code);
        self.values.push(text);
        code
    }
}
