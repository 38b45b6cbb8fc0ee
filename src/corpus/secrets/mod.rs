//! Finds credentials in text, so that boop neither serves nor shares them.
//!
//! Each detection rule has its own file. The rules use [`values`] to tell literal secrets from placeholders and
//! references, because masking ordinary code would mislead the reader.

mod assignments;
mod file_names;
mod key_names;
mod kubernetes;
mod logins;
mod pattern;
mod private_keys;
mod scalars;
#[cfg(test)]
mod tests;
mod tokens;
mod values;

use std::ops::Range;

pub use self::{
    file_names::{Context, holds_secrets},
    private_keys::is_key_file,
};

/// The text that replaces a secret.
pub const MASK: &str = "[secret]";

/// Returns the byte ranges of the secrets in `text`, sorted and without overlaps.
pub fn find(text: &str, context: Context) -> Vec<Range<usize>> {
    let mut found = private_keys::find(text);
    found.extend(tokens::find(text));
    found.extend(logins::find(text));
    found.extend(assignments::find(text, context));
    if text.contains("kind: Secret") {
        found.extend(kubernetes::find(text));
    }
    found.sort_by_key(|secret| secret.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    found
}

pub fn is_in_note(note: &str) -> bool {
    !find(note, Context::Note).is_empty()
}

/// Replaces each secret with [`MASK`] and keeps its newlines, so that line numbers do not change.
/// Adjusts the sorted byte `offsets` to match the new text. Returns whether any secret was found.
pub fn mask(text: &mut String, context: Context, offsets: &mut [usize]) -> bool {
    let secrets = find(text, context);
    if secrets.is_empty() {
        return false;
    }
    let mut masked = String::with_capacity(text.len());
    let mut offsets = offsets.iter_mut().peekable();
    let mut copied = 0;
    for secret in secrets {
        while let Some(offset) = offsets.next_if(|offset| **offset < secret.end) {
            *offset = masked.len() + (*offset).clamp(copied, secret.start) - copied;
        }
        masked.push_str(&text[copied..secret.start]);
        masked.push_str(MASK);
        masked.extend(text[secret.clone()].matches('\n'));
        copied = secret.end;
    }
    for offset in offsets {
        *offset = masked.len() + *offset - copied;
    }
    masked.push_str(&text[copied..]);
    *text = masked;
    true
}
