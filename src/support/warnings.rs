//! Collects the warnings about one thing. It keeps the first 20, and only counts the rest.

use super::text::counted;

#[derive(Clone, Debug, Default)]
pub struct Warnings {
    kept: Vec<String>,
    more: usize,
}

impl FromIterator<String> for Warnings {
    fn from_iter<I: IntoIterator<Item = String>>(all: I) -> Self {
        let mut warnings = Self::default();
        for warning in all {
            warnings.push(warning);
        }
        warnings
    }
}

impl Warnings {
    const MAX: usize = 20;

    pub fn push(&mut self, warning: String) {
        if self.kept.len() < Self::MAX { self.kept.push(warning) } else { self.more += 1 }
    }

    pub fn first(&self) -> Option<&String> {
        self.kept.first()
    }

    pub fn to_vec(&self, about: impl std::fmt::Display) -> Vec<String> {
        let rest = (self.more > 0).then(|| format!("{about}: {}", counted(self.more, "more warning")));
        self.kept.iter().cloned().chain(rest).collect()
    }
}
