//! Dictionary coding: gives each distinct string a number.

use foldhash::HashMap;

use super::file::StringsBuilder;

#[derive(Default)]
pub struct Dictionary {
    pub values: StringsBuilder,
    /// The keys are copied, since slices of the snapshot would be scattered in memory and slow to compare.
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
