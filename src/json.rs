//! JSON as people and programs really write it.

use std::borrow::Cow;

use serde_json::Value;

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
