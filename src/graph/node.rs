//! Nodes and links, read in place from their JSON.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::{
    contracts::Kind,
    document::{self, Document},
    support::json::{self, Splitter, scalar_text},
};

/// A JSON object whose values are parsed only when asked for.
#[derive(Default)]
pub struct Fields<'a>(Vec<(Cow<'a, str>, &'a str)>);

impl<'a> Fields<'a> {
    fn parse(json: &'a str) -> Option<Self> {
        let mut fields = Vec::with_capacity(10);
        let add = |key, splitter: &mut Splitter<'a>| {
            fields.push((text_of(key)?, splitter.value()?));
            Some(())
        };
        Splitter::whole(json, |splitter| splitter.object(add))?;
        Some(Self(fields))
    }

    /// Each name, with its value as JSON.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.iter().map(|(name, value)| (&**name, *value))
    }

    fn raw(&self, name: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(key, _)| key == name).map(|(_, value)| *value)
    }

    pub fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        text_of(self.raw(name)?)
    }
}

/// A value as the string that it is compared and grouped by. Null is no value.
pub fn text_of(json: &str) -> Option<Cow<'_, str>> {
    if let Some(plain) = plain_string(json) {
        return Some(plain.into());
    }
    let is_short_decimal = json.len() < 16 && json.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if is_short_decimal && !(json.contains('.') && json.ends_with('0')) {
        return Some(json.into());
    }
    let describe = |value: &Value| scalar_text(value).map_or_else(|| value.to_string(), Cow::into_owned);
    match json::parse(json) {
        Ok(Value::Null) => None,
        Ok(Value::String(text)) => Some(text.into()),
        Ok(Value::Array(members)) => Some(members.iter().map(describe).collect::<Vec<_>>().join(",").into()),
        Ok(other) => Some(describe(&other).into()),
        Err(_) => Some(json.into()),
    }
}

/// The text of a string that has no escapes.
fn plain_string(json: &str) -> Option<&str> {
    json.strip_prefix('"')?.strip_suffix('"').filter(|inner| inner.bytes().all(|byte| byte != b'\\'))
}

pub struct Node<'a> {
    pub fields: Fields<'a>,
    pub data: Fields<'a>,
}

impl<'a> Node<'a> {
    /// Returns `None` if `json` is not an object.
    pub fn parse(json: &'a str) -> Option<Self> {
        let fields = Fields::parse(json)?;
        let data = fields.raw("data").and_then(Fields::parse).unwrap_or_default();
        Some(Self { fields, data })
    }

    /// One of the node's own keys, or `data.KEY`.
    pub fn field(&self, name: &str) -> Option<Cow<'a, str>> {
        name.strip_prefix("data.").map_or_else(|| self.fields.text(name), |key| self.data.text(key))
    }

    pub fn id(&self) -> Option<Cow<'a, str>> {
        self.fields.text("id").filter(|id| !id.is_empty())
    }

    pub fn label(&self) -> Cow<'a, str> {
        self.fields.text("label").unwrap_or_default()
    }

    pub fn date(&self) -> Option<Cow<'a, str>> {
        self.data.text("date").or_else(|| self.data.text("at"))
    }

    /// The node's weight, capped. It orders the nodes that match a search equally well.
    pub fn importance(&self) -> f64 {
        let weight = self.fields.raw("weight").and_then(|weight| weight.parse::<f64>().ok());
        // Adding zero turns -0 into 0, which would otherwise sort apart.
        weight.unwrap_or(0.0).min(0.9) + 0.0
    }

    pub fn kind(&self) -> Kind {
        match &*self.fields.text("type").unwrap_or_default() {
            "memory" | "observation" => Kind::Memory,
            "report" => Kind::Report,
            _ => Kind::Node,
        }
    }

    /// The cluster of a memory, which concerns only the agents that have it as a bucket.
    pub fn scope(&self) -> Option<Cow<'a, str>> {
        self.fields.text("cluster").filter(|cluster| !cluster.is_empty() && self.kind() == Kind::Memory)
    }

    /// `data.text` or `data.summary`, else the strings in `data`, a line each.
    pub fn text(&self) -> Cow<'a, str> {
        fn gather(value: Value, strings: &mut Vec<Cow<str>>) {
            match value {
                Value::String(text) => strings.push(text.into()),
                Value::Array(members) => {
                    for member in members.into_iter() {
                        gather(member, strings);
                    }
                }
                Value::Object(members) => {
                    for member in members.into_values() {
                        gather(member, strings);
                    }
                }
                _ => {}
            }
        }
        let main =
            ["text", "summary"].into_iter().find_map(|key| self.data.text(key).filter(|text| !text.trim().is_empty()));
        main.unwrap_or_else(|| {
            let mut strings = Vec::new();
            for (_, value) in self.data.iter() {
                match value.as_bytes()[0] {
                    b'"' => strings.extend(text_of(value)),
                    b'[' | b'{' => gather(json::parse(value).unwrap_or_default(), &mut strings),
                    _ => {}
                }
            }
            strings.join("\n").into()
        })
    }

    /// The node as something to search. `authored` are the ids that its author linked it to.
    pub fn to_document<'b>(&self, authored: impl IntoIterator<Item = &'b str>) -> Document {
        // Prose is for searching, not for filtering by.
        let is_prose = |value: &str| value.len() > 40 && value.starts_with('"') && value.contains(' ');
        let own = self.fields.iter().filter(|(name, _)| matches!(*name, "type" | "layer" | "cluster"));
        let data = self.data.iter().filter(|(name, value)| !matches!(*name, "text" | "summary") && !is_prose(value));
        let mut metadata = Map::with_capacity(8);
        for (name, value) in data.chain(own).filter(|(_, value)| *value != "null") {
            if let Some(value) = plain_string(value).map(Value::from).or_else(|| json::parse(value).ok()) {
                metadata.insert(name.to_owned(), value);
            }
        }
        for (name, known_as) in [("category", "kind"), ("date", "at")] {
            if let Some(value) = metadata.get(known_as).filter(|_| name == "category" || !metadata.contains_key(name)) {
                metadata.insert(name.into(), value.clone());
            }
        }
        let id = self.id().unwrap_or_default().into_owned();
        let mut document = Document::new(id, self.label().into_owned(), self.text().into_owned(), metadata);
        document.kind = self.kind();
        document.scope = self.scope().map(Cow::into_owned);
        document.links = authored.into_iter().map(document::Link::to_id).collect();
        document
    }
}

pub struct Link<'a> {
    pub source: Cow<'a, str>,
    pub target: Cow<'a, str>,
    pub sort: Cow<'a, str>,
}

impl<'a> Link<'a> {
    /// The type of a link that a writer chose to make.
    pub const AUTHORED: &'static str = "authored";

    /// `None` if it lacks an end.
    pub fn parse(json: &'a str) -> Option<Self> {
        let fields = Fields::parse(json)?;
        Some(Self {
            source: fields.text("source")?,
            target: fields.text("target")?,
            sort: fields.text("type").unwrap_or_default(),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn half_an_emoji_is_replaced() {
        assert_eq!(Node::parse(r#"{"label": "cut \ud83d", "\udc00": 1}"#).unwrap().label(), "cut \u{fffd}");
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn fields_and_compact_json_agree_with_serde(name in "[k\"\\\\ é]{1,4}", text in "[a\"\\\\ \n貘]{0,12}", number in -9.0..9.0f64) {
            let value = json!({"label": text, "weight": number, "data": {&name: text, "list": [1, true, "x"]}});
            let pretty = format!("{value:#}");
            let node = Node::parse(&pretty).unwrap();
            prop_assert_eq!(json::compact(&pretty), value.to_string());
            prop_assert_eq!((node.label(), node.field(&format!("data.{name}")).unwrap()), (Cow::from(&text), Cow::from(&text)));
            prop_assert_eq!((node.importance(), node.field("data.list").unwrap()), (number.min(0.9), Cow::from("1,true,x")));
        }
    }
}
