//! The YAML or TOML that opens a Markdown file.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Number, Value};
use toml_edit::{DocumentMut, Item, Repr};

use crate::{
    document::{WrittenLink, wikilinks},
    support::{
        json::parse_yaml,
        text::{count_newlines, shorten},
    },
};

pub struct FrontMatter<'a> {
    written: &'a str,
    is_toml: bool,
    /// The byte offset just past the closing delimiter's line.
    pub end: usize,
}

impl<'a> FrontMatter<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let mut lines = text.split_inclusive('\n');
        let opening = lines.next().filter(|line| matches!(line.trim_end(), "---" | "+++"))?;
        let is_toml = opening.starts_with('+');
        let mut end = opening.len();
        for line in lines {
            if line.trim_end() == opening.trim_end() || !is_toml && line.trim_end() == "..." {
                return Some(Self { written: &text[opening.len()..end], is_toml, end: end + line.len() });
            }
            end += line.len();
        }
        None
    }

    /// Whether `text` looks like an attempt at front matter: `---` or `+++`, followed by something like a key.
    pub fn seems_meant(text: &str) -> bool {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let key = match lines.next() {
            Some("---") => lines.next().and_then(|line| Some(line.split_once(':')?.0)),
            Some("+++") => lines.next().and_then(|line| Some(line.split_once('=')?.0.trim_end())),
            _ => None,
        };
        key.is_some_and(|key| !key.contains(' '))
    }

    /// Parses the keys. Returns `None` for prose between two horizontal rules, which only looks like front matter.
    pub fn keys(&self) -> Result<Option<Map<String, Value>>, String> {
        let mut keys = match if self.is_toml { toml(self.written) } else { yaml(self.written) }? {
            Value::Object(keys) => keys,
            Value::Null if self.written.trim().is_empty() => Map::new(),
            _ => return Ok(None),
        };
        keys.retain(|_, value| !value.is_null());
        // These keys are displayed as text, and the float 2.0 would be displayed as `2`.
        for (key, value) in &mut keys {
            if value.is_f64() && ["title", "category", "source"].iter().any(|own| key.eq_ignore_ascii_case(own)) {
                *value = value.to_string().into();
            }
        }
        Ok(Some(keys))
    }

    /// Finds wikilinks in the raw text, because YAML parses an unquoted `[[name]]` as a nested list.
    pub fn links(&self) -> Vec<WrittenLink> {
        let lines = self.written.lines().filter(|line| !(self.is_toml && line.trim_start().starts_with("[[")));
        let link = |(_, name): (_, &str)| WrittenLink { span: 0..0, target: name.to_owned(), is_wiki: true };
        lines.flat_map(wikilinks).map(link).collect()
    }
}

/// Returns `number` if it prints exactly as `typed`. Otherwise, as for `1.10` or `007`, returns `typed` as text.
fn as_typed(number: Option<Number>, typed: &str) -> Value {
    number.filter(|number| number.to_string() == typed).map_or_else(|| typed.into(), Value::Number)
}

fn toml(written: &str) -> Result<Value, String> {
    let document: DocumentMut = written.parse().map_err(|error: toml_edit::TomlError| {
        let before = error.span().and_then(|span| written.get(..span.start)).unwrap_or_default();
        format!("{} at line {}", shorten(error.message(), 200), 2 + count_newlines(before))
    })?;
    Ok(toml_item(document.as_item()))
}

fn toml_item(item: &Item) -> Value {
    item.clone().into_value().map_or(Value::Null, |value| toml_value(&value))
}

fn toml_value(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    let number = |number, repr: Option<&Repr>| {
        as_typed(number, repr.and_then(|repr| repr.as_raw().as_str()).unwrap_or_default())
    };
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(integer) => number(Some((*integer.value()).into()), integer.as_repr()),
        Toml::Float(float) => number(Number::from_f64(*float.value()), float.as_repr()),
        Toml::Boolean(flag) => (*flag.value()).into(),
        Toml::Datetime(moment) => moment.value().to_string().into(),
        Toml::Array(members) => members.iter().map(toml_value).collect(),
        Toml::InlineTable(table) => table.iter().map(|(key, value)| (key, toml_value(value))).collect(),
    }
}

/// Parses YAML twice, because the parser keeps a number's spelling only when it is asked for a string.
fn yaml(written: &str) -> Result<Value, String> {
    // The blank line stands for the opening `---`, so that an error's line number is the file's.
    let written = format!("\n{written}");
    let value = parse_yaml(&written)?;
    let again = serde_saphyr::with_deserializer_from_str(&written, |yaml| SecondReading(&value).deserialize(yaml));
    Ok(again.unwrap_or(value))
}

/// The second YAML pass. It holds the first pass's value, and re-reads each number in it as a string.
struct SecondReading<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for SecondReading<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Value, D::Error> {
        match self.0 {
            Value::Number(number) => Ok(as_typed(Some(number.clone()), &String::deserialize(yaml)?)),
            Value::Array(_) => yaml.deserialize_seq(self),
            Value::Object(_) => yaml.deserialize_map(self),
            other => IgnoredAny::deserialize(yaml).map(|_| other.clone()),
        }
    }
}

impl<'de> Visitor<'de> for SecondReading<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("what was read before")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut yaml: A) -> Result<Value, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = yaml.next_element_seed(SecondReading(&self.0[members.len()]))? {
            members.push(member);
        }
        Ok(members.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut yaml: A) -> Result<Value, A::Error> {
        let mut keys = Map::new();
        while let Some(key) = yaml.next_key::<String>()? {
            let value = yaml.next_value_seed(SecondReading(&self.0[&key]))?;
            keys.insert(key, value);
        }
        Ok(keys.into())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_number_comes_back_as_it_was_typed(typed in "-?(0|[1-9][0-9]{0,3})(\\.[0-9]{1,3})?") {
            for text in [format!("---\nA: {typed}\nb: {{c: [{typed}, x]}}\n---\n"), format!("+++\nA = {typed}\n[b]\nc = [{typed}, 'x']\n+++\n")] {
                let keys = Value::from(FrontMatter::of(&text).unwrap().keys().unwrap().unwrap());
                let value = &keys["A"];
                prop_assert_eq!(&keys, &json!({"A": value, "b": {"c": [value, "x"]}}));
                prop_assert_eq!(value.to_string().replace('"', ""), typed.clone());
                prop_assert!(value.is_number() || typed.ends_with('0'));
            }
        }
    }
}
