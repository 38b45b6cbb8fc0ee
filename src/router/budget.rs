use crate::support::tokens::cost;

/// The bytes of a budget that are not spent yet. What is dense in tokens [`cost`]s more than its own.
#[derive(Clone, Copy)]
pub struct ByteBudget {
    pub bytes: usize,
}

impl ByteBudget {
    /// Spends `bytes` if that many are left, and returns whether it did.
    pub fn take(&mut self, bytes: usize) -> bool {
        let fits = bytes <= self.bytes;
        if fits {
            self.bytes -= bytes;
        }
        fits
    }

    /// Takes up to `most` bytes out, to be put back later, and returns how many.
    pub fn hold_back(&mut self, most: usize) -> usize {
        let held = most.min(self.bytes);
        self.bytes -= held;
        held
    }

    /// Spends up to `most` bytes on as many of `items` as fit, as a list under `key`.
    pub fn take_list<T: serde::Serialize>(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = T>,
        most: usize,
    ) -> Vec<T> {
        let mut share = ByteBudget { bytes: self.bytes.min(most) };
        let before = share.bytes;
        if !share.take(r#","":[]"#.len() + key.len()) {
            return Vec::new();
        }
        let kept: Vec<_> = items.into_iter().take_while(|item| share.take(cost(item) + 1)).collect();
        if !kept.is_empty() {
            self.bytes -= before - share.bytes;
        }
        kept
    }
}
