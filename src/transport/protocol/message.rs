//! Reads one JSON-RPC message, or learns enough about it to say why it cannot. rmcp would drop it in silence.

use std::fmt;

use rmcp::{
    ErrorData,
    model::{JsonRpcMessage, ServerJsonRpcMessage},
    service::{RxJsonRpcMessage, ServiceRole},
};
use serde::{
    Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::{Value, json};

use crate::support::json;

/// The most bytes in one message.
pub const MESSAGE_LIMIT: usize = 4 << 20;

#[derive(Debug)]
pub struct Unreadable {
    id: Option<Value>,
    error: Box<ErrorData>,
    is_reply: bool,
    is_notification: bool,
}

impl Unreadable {
    pub fn oversized(start: &[u8], limit: usize) -> Self {
        Self::new(
            start,
            ErrorData::invalid_request(format!("the message is over the limit of {} MiB", limit >> 20), None),
        )
    }

    fn new(message: &[u8], error: ErrorData) -> Self {
        let mut envelope = Envelope::default();
        let is_whole = serde_json::Deserializer::from_slice(message).deserialize_map(&mut envelope).is_ok();
        let is_notification = is_whole && envelope.has_method && envelope.id.is_none();
        Self { id: envelope.id, error: Box::new(error), is_reply: envelope.is_reply, is_notification }
    }

    pub fn reason(&self) -> &str {
        &self.error.message
    }

    pub fn reply(&self) -> Option<Value> {
        (!self.is_reply && !self.is_notification).then(|| json!({"jsonrpc": "2.0", "id": self.id, "error": self.error}))
    }

    /// If the unreadable message was a reply, returns an error reply to deliver in its place.
    pub fn into_failure(self) -> Option<ServerJsonRpcMessage> {
        let id = serde_json::from_value(self.id.filter(|_| self.is_reply)?).ok()?;
        Some(JsonRpcMessage::error(*self.error, Some(id)))
    }
}

pub fn parse_message<Role: ServiceRole>(bytes: &[u8]) -> Result<RxJsonRpcMessage<Role>, Unreadable> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let unparsed = |reason: String| Unreadable::new(bytes, ErrorData::parse_error(reason, None));
    let text = str::from_utf8(bytes).map_err(|error| unparsed(format!("the message is not UTF-8: {error}")))?;
    let value: Value = json::parse(text.trim_end())
        .map_err(|error| unparsed(format!("the message is not valid JSON: {}", json::explain(&error))))?;
    let id = value.get("id");
    let has_valid_id = id.is_none_or(|id| id.is_string() || id.is_i64() || value.get("error").is_some());
    let has_id = id.is_some();
    let reason = match value {
        Value::Array(_) => "boop takes no batches, which only MCP 2025-03-26 has. Send each message by itself",
        _ if !has_valid_id => "its `id` must be a string or a 64-bit whole number",
        value => match serde_json::from_value(value) {
            Ok(message) if !(has_id && matches!(message, JsonRpcMessage::Notification(_))) => return Ok(message),
            _ => {
                r#"a request needs "jsonrpc": "2.0", an `id` and a `method`, and `params` and `_meta` must be objects"#
            }
        },
    };
    Err(Unreadable::new(bytes, ErrorData::invalid_request(reason, None)))
}

/// The keys of a message that are met before whatever is wrong with it. Other values are skipped unchecked.
#[derive(Default)]
struct Envelope {
    id: Option<Value>,
    has_method: bool,
    is_reply: bool,
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut message: A) -> Result<(), A::Error> {
        while let Some(key) = message.next_key::<String>()? {
            self.has_method |= key == "method";
            self.is_reply |= key == "result" || key == "error";
            if key == "id" {
                let id = message.next_value::<Box<serde_json::value::RawValue>>()?;
                self.id = Some(json::parse(id.get()).ok().filter(|_| id.get().len() <= 1000).unwrap_or_default());
            } else {
                message.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rmcp::RoleServer;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_request_cut_anywhere_after_its_id_gets_a_reply_with_it(id in 0..1000u32, text in "\\PC{0,20}", cut in any::<prop::sample::Index>()) {
            let start = format!(r#"{{"jsonrpc":"2.0","id":{id},"#);
            let rest = format!(r#""method":"tools/call","params":{}}}"#, json!({"name": text}));
            prop_assert!(parse_message::<RoleServer>([&*start, &rest].concat().as_bytes()).is_ok());
            let torn = [start.as_bytes(), &rest.as_bytes()[..cut.index(rest.len())]].concat();
            prop_assert_eq!(&parse_message::<RoleServer>(&torn).unwrap_err().reply().unwrap()["id"], id);
        }
    }
}
