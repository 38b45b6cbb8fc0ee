//! JSON as people and programs really write it.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::Value;

/// Standard JSON, except that half of a surrogate pair, which cutting a string in JavaScript leaves, reads as U+FFFD.
pub fn parse<T: DeserializeOwned>(json: &str) -> serde_json_lenient::Result<T> {
    let mut parser =
        serde_json_lenient::Deserializer::from_slice_with_options(json.as_bytes(), true, false, false, false, false);
    parser.set_allow_comments(false);
    parser.set_ignore_trailing_commas(false);
    let value = T::deserialize(&mut parser)?;
    parser.end().map(|()| value)
}

/// The error, with the limit if it is about one.
pub fn explain(error: &serde_json_lenient::Error) -> String {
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

/// The members of a list, or any other value as a list of one.
pub fn members(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Appends valid `json` without the white space between its tokens, and with all else as it was written, but for half
/// of a surrogate pair, which many parsers refuse.
pub fn push_compact(json: &str, out: &mut Vec<u8>) {
    let mut rest = json.as_bytes();
    while let Some(quote) = memchr::memchr(b'"', rest) {
        out.extend(rest[..quote].iter().filter(|byte| !byte.is_ascii_whitespace()));
        let mut end = quote + 1;
        let mut has_escapes = false;
        while let Some(at) = memchr::memchr2(b'"', b'\\', &rest[end..]) {
            end += at + 1;
            if rest[end - 1] == b'"' {
                break;
            }
            has_escapes |= rest[end] == b'u';
            end += 1;
        }
        match has_escapes.then(|| rewritten(&rest[quote..end])).flatten() {
            Some(string) => out.extend_from_slice(string.as_bytes()),
            None => out.extend_from_slice(&rest[quote..end]),
        }
        rest = &rest[end..];
    }
    out.extend(rest.iter().filter(|byte| !byte.is_ascii_whitespace()));
}

/// A JSON string written anew, if a strict parser refuses it as it is.
fn rewritten(string: &[u8]) -> Option<String> {
    serde_json::from_slice::<String>(string).err()?;
    parse::<Value>(str::from_utf8(string).ok()?).ok().map(|text| text.to_string())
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
        fn half_a_pair_reads_as_the_replacement_character(before in "\\PC{0,4}", half in 0xd800..0xe000u32, after in "[a\"\n貘]{0,3}") {
            let inner = |text: &str| Value::from(text).to_string()[1..].strip_suffix('"').unwrap().to_owned();
            let written = format!(r#"[ "{}\u{half:x}{}" ]"#, inner(&before), inner(&after));
            let expected = serde_json::json!([format!("{before}\u{fffd}{after}")]);
            prop_assert_eq!(&parse::<Value>(&written).unwrap(), &expected);
            prop_assert_eq!(compact(&written), expected.to_string());
        }
    }
}
