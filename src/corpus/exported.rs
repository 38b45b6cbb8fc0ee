//! Parses JSON as Python and databases export it: with `NaN`, and with numbers of any length.

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use serde_json::{Map, Number, Value};

use crate::support::json;

const MAX_DEPTH: usize = 128;

/// Parses one JSON value. The error is a message for the user.
pub fn parse(written: &str) -> Result<Value, String> {
    let json = json::well_formed(written);
    let mut parser = Jiter::new(json.as_bytes()).with_allow_inf_nan();
    let whole = value(&mut parser, 0).and_then(|value| parser.finish().map(|()| value));
    whole.map_err(|error| match error.error_type {
        TOO_DEEP => format!("it is nested over the limit of {MAX_DEPTH} levels"),
        cause => format!("it is not one JSON object ({cause} at its byte {})", error.index + 1),
    })
}

pub const TOO_DEEP: JiterErrorType = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);

fn value(parser: &mut Jiter, depth: usize) -> Result<Value, JiterError> {
    Ok(match parser.peek()? {
        Peek::Array | Peek::Object if depth >= MAX_DEPTH => {
            return Err(JiterError { error_type: TOO_DEEP, index: parser.current_index() });
        }
        Peek::Array => {
            let mut members = Vec::new();
            let mut next = parser.known_array()?;
            while next.is_some() {
                members.push(value(parser, depth + 1)?);
                next = parser.array_step()?;
            }
            members.into()
        }
        Peek::Object => {
            let mut keys = Map::new();
            let mut next = parser.known_object()?.map(String::from);
            while let Some(key) = next {
                keys.insert(key, value(parser, depth + 1)?);
                next = parser.next_key()?.map(String::from);
            }
            keys.into()
        }
        Peek::String => parser.known_str()?.into(),
        Peek::Null => parser.known_null().map(|()| Value::Null)?,
        peek @ (Peek::True | Peek::False) => parser.known_bool(peek)?.into(),
        peek => number(&String::from_utf8_lossy(parser.known_number_bytes(peek)?)),
    })
}

/// Parses a number. `NaN` and `Infinity` become null, and a number that would lose digits becomes a string.
fn number(written: &str) -> Value {
    const FLOAT_DIGITS: usize = 17;
    let mantissa = written.split(['e', 'E']).next().unwrap_or_default();
    let digits = mantissa.trim_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
    let is_integer = !written.contains(['.', 'e', 'E']);
    match written.parse::<Number>() {
        Ok(number) if !number.is_f64() || digits == 0 || !is_integer && digits <= FLOAT_DIGITS => number.into(),
        _ if digits == 0 => Value::Null,
        _ => written.into(),
    }
}
