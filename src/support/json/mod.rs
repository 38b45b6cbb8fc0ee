//! Lenient JSON and YAML parsing, and helpers for JSON values.

mod split;

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use self::split::Splitter;
use crate::support::text::shorten;

pub fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(&well_formed(json))
}

/// The parser options for hand-edited JSON, which may have comments and trailing commas.
pub const COMMENTED: jsonc_parser::ParseOptions = jsonc_parser::ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn parse_commented(json: &str) -> Result<Value, jsonc_parser::errors::ParseError> {
    // The library ends a comment only at a line feed.
    jsonc_parser::parse_to_serde_value(&well_formed(&json.replace("\r\n", "\n").replace('\r', "\n")), &COMMENTED)
}

/// Parses YAML to a JSON value. `no` stays a string, and an error never quotes the text, which may hold a secret.
pub fn parse_yaml(yaml: &str) -> Result<Value, String> {
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(yaml, options)
        .map_err(|error| shorten(&error.without_snippet().to_string(), 200))
}

/// Replaces each unpaired surrogate escape with U+FFFD. Cutting a string in JavaScript can leave one.
/// `serde_json_lenient` can do this while it parses, but then drops an escaped character that follows the surrogate.
pub fn well_formed(json: &str) -> Cow<'_, str> {
    const ESCAPE_LEN: usize = r"\u0000".len();
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE_LEN)?.strip_prefix(r"\u")?, 16).ok();
    let mut mended = Cow::Borrowed(json);
    let mut next_escape = 0;
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < next_escape {
            continue;
        }
        next_escape = at + 2;
        match unit_at(at) {
            Some(0xd800..0xdc00) if matches!(unit_at(at + ESCAPE_LEN), Some(0xdc00..0xe000)) => {
                next_escape = at + 2 * ESCAPE_LEN;
            }
            Some(0xd800..0xe000) => mended.to_mut().replace_range(at..at + ESCAPE_LEN, r"\ufffd"),
            _ => {}
        }
    }
    mended
}

/// Returns the error's message, stating the nesting limit if that was exceeded.
pub fn explain(error: &serde_json::Error) -> String {
    error.to_string().replace("recursion limit exceeded", "it is nested over the limit of 128 levels")
}

/// A string, number or boolean as text. `3.0` reads as `3`, as a spreadsheet meant it.
pub fn scalar_text(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.into()),
        Value::Number(number) if number.is_f64() => number.as_f64().map(|float| float.to_string().into()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// The value of `key` or, failing that, of the first key that differs only in case.
pub fn get_ignoring_case<'a>(keys: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    let alike = keys.iter().filter(|(written, _)| written.eq_ignore_ascii_case(key));
    alike.min_by_key(|(written, _)| *written != key).map(|(_, value)| value)
}

pub fn remove_ignoring_case(keys: &mut Map<String, Value>, key: &str) -> Option<Value> {
    let written = keys.keys().filter(|written| written.eq_ignore_ascii_case(key)).min_by_key(|written| *written != key);
    keys.shift_remove(&written?.clone())
}

/// The members of a list, or any other value as a list of one.
pub fn members(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Appends valid `json` to `out` without the white space between its tokens.
/// All else is kept as written, except unpaired surrogates, which are replaced because many parsers refuse them.
pub fn push_compact(json: &str, out: &mut Vec<u8>) {
    let json = well_formed(json);
    let start = out.len();
    out.extend_from_slice(json.as_bytes());
    let copy = &mut out[start..];
    let mut length = 0;
    let mut is_in_string = false;
    let mut is_escaped = false;
    // Each byte is written, and then kept or not, so that the loop has no branch to mispredict.
    for byte in json.bytes() {
        copy[length] = byte;
        length += usize::from(is_in_string | (byte > b' '));
        is_in_string ^= (byte == b'"') & !is_escaped;
        is_escaped = (byte == b'\\') & !is_escaped;
    }
    out.truncate(start + length);
}

pub fn compact(json: &str) -> String {
    let mut bytes = Vec::with_capacity(json.len());
    push_compact(json, &mut bytes);
    String::from_utf8(bytes).expect("only whole characters are changed")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn half_a_pair_reads_as_the_replacement_character(
            units in prop::collection::vec(prop::sample::select(&[0xd83du16, 0xde00, 0x2026, 0x5c, 0x75, 0x22]), 0..6),
        ) {
            let escape = |unit: &u16| match unit {
                0x5c => r"\\".to_owned(),
                0x75 => "ud800".to_owned(),
                _ => format!(r"\u{unit:04X}"),
            };
            let written = format!(r#"[ "{}" ]"#, units.iter().map(escape).collect::<String>());
            let expected = serde_json::json!([String::from_utf16_lossy(&units).replace('u', "ud800")]);
            prop_assert_eq!(&parse::<Value>(&written).unwrap(), &expected);
            prop_assert_eq!(serde_json::from_str::<Value>(&compact(&written)).unwrap(), expected);
        }
    }
}
