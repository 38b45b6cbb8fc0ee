//! Mends the slips that models commonly make in arguments, then validates what is left.

use std::sync::OnceLock;

use anyhow::{Result, anyhow, bail};
use jsonschema::{ValidationError, Validator, error::ValidationErrorKind};
use serde_json::{Map, Value, json};

use crate::{
    contracts::ToolDefinition,
    support::text::{quoted, shorten},
};

/// Compiles its tool's schema on first use, so that a server starts without compiling any.
#[derive(Default)]
pub struct Checker(OnceLock<Result<Validator, String>>);

impl Checker {
    pub fn check(&self, tool: &ToolDefinition, arguments: Value) -> Result<Value> {
        let schema = &tool.input_schema;
        let mut arguments = match arguments {
            Value::Null => Map::new(),
            Value::Object(arguments) => arguments,
            _ => bail!("the arguments of {} must be a JSON object", tool.name),
        };
        let compiled = self
            .0
            .get_or_init(|| jsonschema::validator_for(&json!(schema)).map_err(|error| error.masked().to_string()));
        let validator =
            compiled.as_ref().map_err(|error| anyhow!("{} has an unusable input schema: {error}", tool.name))?;
        // To a mounted server a blank or a null may mean something, so only what its schema refuses is mended.
        let refused = tool.mounted.then(|| refused_names(validator, &arguments));
        arguments.retain(|name, value| {
            if refused.as_ref().is_some_and(|refused| !refused.contains(name)) {
                return true;
            }
            let Some(property) = property(schema, name) else { return true };
            let is_blank = value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
            let is_required = schema
                .get("required")
                .and_then(Value::as_array)
                .is_some_and(|names| names.iter().any(|required| required == name));
            // Another server's number may be a price, not a count, so it is never changed.
            mend(value, property, !tool.mounted);
            is_required || !is_blank
        });
        let arguments = Value::Object(arguments);
        if let Some(fault) = validator.iter_errors(&arguments).min_by_key(|fault| !is_unknown_key(fault)) {
            bail!("{}", explain(&fault, tool));
        }
        Ok(arguments)
    }
}

fn refused_names(validator: &Validator, arguments: &Map<String, Value>) -> Vec<String> {
    let name_in = |fault: ValidationError| {
        let pointer = fault.instance_path().to_string();
        Some(pointer.split('/').nth(1)?.replace("~1", "/").replace("~0", "~"))
    };
    validator.iter_errors(&arguments.clone().into()).filter_map(name_in).collect()
}

fn property<'a>(schema: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    schema.get("properties")?.get(name)
}

fn mend(value: &mut Value, property: &Value, clamps: bool) {
    let wanted = property["type"].as_str().unwrap_or("string");
    match &*value {
        Value::String(text) if wanted == "string" => {
            let choices = property["enum"].as_array().into_iter().flatten();
            if let Some(choice) =
                choices.filter_map(Value::as_str).find(|choice| choice.eq_ignore_ascii_case(text.trim()))
            {
                *value = choice.into();
            }
        }
        Value::String(text)
            if wanted == "array" && property["items"]["type"] == "string" && !text.trim_start().starts_with('[') =>
        {
            *value = json!([text]);
        }
        Value::String(text) => {
            let json = if wanted == "boolean" { text.to_lowercase() } else { text.clone() };
            *value = crate::support::json::parse(&json).unwrap_or_else(|_| value.take());
        }
        Value::Number(number) if property["type"] == "string" => *value = number.to_string().into(),
        _ => {}
    }
    if let Some(number) =
        value.as_f64().filter(|number| wanted == "integer" && number.fract() == 0.0 && (clamps || number.abs() < 1e15))
    {
        let bound = |name: &str| property[name].as_i64().filter(|_| clamps);
        let whole = value.as_i64().unwrap_or(number as i64);
        *value = whole.max(bound("minimum").unwrap_or(i64::MIN)).min(bound("maximum").unwrap_or(i64::MAX)).into();
    }
}

/// A misspelt key explains a missing one, so it is reported first.
fn is_unknown_key(fault: &ValidationError) -> bool {
    matches!(fault.kind(), ValidationErrorKind::AdditionalProperties { .. } | ValidationErrorKind::FalseSchema)
}

/// jsonschema's own messages quote the whole of a bad value, which may be megabytes.
fn explain(fault: &ValidationError, tool: &ToolDefinition) -> String {
    let path = fault.instance_path().to_string();
    let field = shorten(path.trim_start_matches('/'), 80);
    let takes = |name: &str| property(&tool.input_schema, name).and_then(what_it_takes);
    match fault.kind() {
        ValidationErrorKind::AdditionalProperties { unexpected } if field.is_empty() => {
            let known = tool.input_schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
            let known = shorten(&known.map(String::as_str).collect::<Vec<_>>().join(", "), 400);
            let name = unexpected.first().map_or("", String::as_str);
            format!(
                "{} has no argument {}. It takes {}",
                tool.name,
                quoted(name),
                if known.is_empty() { "none" } else { &known }
            )
        }
        ValidationErrorKind::Required { property } if field.is_empty() => {
            let name = property.as_str().unwrap_or_default();
            format!("`{name}` is required{}", takes(name).map(|what| format!(", and takes {what}")).unwrap_or_default())
        }
        ValidationErrorKind::Type { .. } | ValidationErrorKind::Enum { .. } if takes(&field).is_some() => {
            format!(
                "`{field}` takes {}, not {}",
                takes(&field).unwrap_or_default(),
                shorten(&fault.instance().to_string(), 60)
            )
        }
        _ => format!(
            "`{}`: {}",
            if field.is_empty() { "arguments" } else { &field },
            shorten(&fault.masked().to_string(), 300)
        ),
    }
}

fn what_it_takes(property: &Value) -> Option<String> {
    if let Some(choices) = property.get("enum") {
        return Some(format!("one of {}", shorten(&choices.to_string(), 300)));
    }
    Some(match (property["type"].as_str()?, property.get("minimum"), property.get("maximum")) {
        ("integer", Some(least), Some(most)) => format!("a whole number from {least} to {most}"),
        ("integer", ..) => "a whole number".into(),
        ("boolean", ..) => "true or false".into(),
        (other, ..) => format!("a JSON {other}"),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_count_in_any_spelling_is_clamped(count in -500i64..500) {
            let property = json!({"type": "integer", "minimum": 1, "maximum": 100});
            for mut value in [json!(count), json!(count as f64), json!(format!(" {count} ")), json!(format!("{count}.0"))] {
                mend(&mut value, &property, true);
                prop_assert_eq!(value, json!(count.clamp(1, 100)));
            }
        }
    }
}
