//! Input schemas in the subset of JSON Schema that every client accepts.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub fn of<A: JsonSchema>() -> Map<String, Value> {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.with_transform(RecursiveTransform(portable)).into_generator().into_root_schema_for::<A>();
    schema.remove("description");
    std::mem::take(schema.ensure_object())
}

/// An optional argument is one that is not `required`; it need not also be nullable.
fn portable(schema: &mut Schema) {
    let Some(keys) = schema.as_object_mut() else { return };
    keys.retain(|key, value| !matches!(key.as_str(), "format" | "title") && !value.is_null() && value != "");
    if let Some(Value::Array(types)) = keys.get("type") {
        keys["type"] = types[0].clone();
    }
    if let Some(Value::Array(choices)) = keys.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if keys.get("type").is_some_and(|sort| sort == "object") {
        keys.entry("properties").or_insert(json!({}));
    }
    // A comment's line breaks are an accident of its source.
    if let Some(Value::String(description)) = keys.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoArguments {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IdArgument {
    pub id: String,
}

/// Returns a constant, for `#[serde(default = "…")]`, which takes only a function.
pub fn default<const N: usize>() -> usize {
    N
}
