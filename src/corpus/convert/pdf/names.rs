//! The names that a PDF's dictionaries hold.

use lopdf::{Dictionary, Object};

/// The name that `dictionary` has under `key`, or "".
pub fn name_at<'a>(dictionary: &'a Dictionary, key: &str) -> &'a str {
    dictionary
        .get(key.as_bytes())
        .and_then(Object::as_name)
        .ok()
        .and_then(|name| str::from_utf8(name).ok())
        .unwrap_or_default()
}
