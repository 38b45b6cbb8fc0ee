//! Changes to other programs' settings that keep all else in them, comments included. Each gives the new text.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Map, Value, json};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::{cli::hook::FILE_TOOLS, support::json};

/// An older boop exits with the status that would block a prompt. Windows PowerShell 5.1 has no `||`.
const HOOK: &str = "boop hook; exit 0";
const HOOK_EVENTS: [&str; 4] = ["SessionStart", "UserPromptSubmit", "PreToolUse", "SubagentStart"];

/// What an earlier entry for boop may have that cannot stand beside a command.
const HTTP_KEYS: [&str; 4] = ["url", "headers", "http_headers", "bearer_token_env_var"];

/// Sets each of the leaves of `wanted`.
pub fn merge_json(text: &str, wanted: &Value) -> Result<String> {
    edit_json(text, |root| merge_objects(root, wanted.as_object().unwrap_or(&Map::new())))
}

pub fn hook_settings() -> Value {
    json!({"hooks": Map::from_iter(HOOK_EVENTS.map(|event| (event.to_owned(), json!([hook_group(event)]))))})
}

fn hook_group(event: &str) -> Value {
    let hooks = json!([{"type": "command", "command": HOOK}]);
    match event {
        "PreToolUse" => json!({"matcher": FILE_TOOLS.replace(' ', "|"), "hooks": hooks}),
        _ => json!({"hooks": hooks}),
    }
}

pub fn add_hooks(text: &str) -> Result<String> {
    edit_json(text, |root| {
        let events = root.object_value_or_create("hooks").context("`hooks` is not an object")?;
        for event in HOOK_EVENTS {
            let groups = events.array_value_or_create(event).with_context(|| format!("`{event}` is not a list"))?;
            let known = value_of(&groups.clone().into());
            let mut hooks = json::members(&known).iter().flat_map(|group| json::members(&group["hooks"]));
            if !hooks.any(|hook| hook["command"].as_str().is_some_and(|command| command.contains("boop hook"))) {
                groups.append(input(&hook_group(event)));
            }
        }
        Ok(())
    })
}

/// Gives `name` to each source without one whose path `is_project`, since a clone's folder may be called otherwise.
pub fn name_corpus(text: &str, name: &str, is_project: impl Fn(&str) -> bool) -> Result<String> {
    edit_json(text, |root| {
        let Some(corpus) = root.get("corpus").and_then(|corpus| corpus.value()) else { return Ok(()) };
        for entry in corpus.as_array().map_or_else(|| vec![corpus.clone()], |list| list.elements()) {
            let written = value_of(&entry);
            let path = written.as_str().or(written["path"].as_str());
            if !path.is_some_and(&is_project) || written.get("name").is_some() {
                continue;
            }
            // A replacement's own keys would not be indented, but appended ones are.
            let object =
                entry.as_object().or_else(|| entry.as_string_lit()?.replace_with(input(&json!({})))?.as_object());
            if let Some(object) = object {
                merge_objects(&object, &Map::from_iter([("path".into(), path.into()), ("name".into(), name.into())]))?;
            }
        }
        Ok(())
    })
}

fn edit_json(text: &str, edit: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let root = CstRootNode::parse(text, &json::COMMENTED).map_err(|error| anyhow!("it is not valid JSON: {error}"))?;
    edit(&root.object_value_or_create().context("it is not an object")?)?;
    Ok(root.to_string())
}

fn merge_objects(object: &CstObject, wanted: &Map<String, Value>) -> Result<()> {
    for stale in HTTP_KEYS.iter().filter(|_| wanted.contains_key("command")).filter_map(|key| object.get(key)) {
        stale.remove();
    }
    for (key, value) in wanted {
        match (object.get(key), value) {
            (None, _) => drop(object.append(key, input(value))),
            (Some(known), Value::Object(keys)) => {
                merge_objects(&known.object_value().with_context(|| format!("`{key}` is not an object"))?, keys)?
            }
            (Some(known), _) if known.value().is_some_and(|node| value_of(&node) == *value) => {}
            (Some(known), _) => known.set_value(input(value)),
        }
    }
    Ok(())
}

fn value_of(node: &CstNode) -> Value {
    json::parse_commented(&node.to_string()).unwrap_or_default()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(members) => CstInputValue::Array(members.iter().map(input).collect()),
        Value::Object(keys) => {
            CstInputValue::Object(keys.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

/// Sets each of the leaves of `wanted`, which are strings and lists of them.
pub fn merge_toml(text: &str, wanted: &Value) -> Result<String> {
    let mut document: DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| anyhow!("it is not valid TOML: {}", error.message()))?;
    merge_tables(document.as_table_mut(), wanted)?;
    Ok(document.to_string())
}

/// Its tables, strings and lists of strings. Null if it is not valid.
pub fn toml_as_json(text: &str) -> Value {
    fn convert(item: &Item) -> Value {
        match (item.as_table_like(), item.as_array()) {
            (Some(table), _) => table.iter().map(|(key, inner)| (key, convert(inner))).collect(),
            (_, Some(list)) => list.iter().filter_map(toml_edit::Value::as_str).collect(),
            _ => item.as_str().into(),
        }
    }
    text.parse::<DocumentMut>().map_or(Value::Null, |document| convert(document.as_item()))
}

fn merge_tables(table: &mut dyn TableLike, wanted: &Value) -> Result<()> {
    for stale in HTTP_KEYS.iter().filter(|_| wanted.get("command").is_some()) {
        table.remove(stale);
    }
    for (key, value) in wanted.as_object().into_iter().flatten() {
        if value.is_object() {
            if !table.contains_key(key) {
                let mut inner = Table::new();
                inner.set_implicit(true);
                table.insert(key, Item::Table(inner));
            }
            let inner = table.get_mut(key).and_then(Item::as_table_like_mut);
            merge_tables(inner.with_context(|| format!("`{key}` is not a table"))?, value)?;
            continue;
        }
        let list = || json::members(value).iter().filter_map(Value::as_str).collect();
        let mut new: toml_edit::Value = value.as_str().map_or_else(list, Into::into);
        if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
            new.decor_mut().clone_from(old.decor());
            *old = new;
        } else {
            table.insert(key, new.into());
        }
    }
    Ok(())
}

pub fn add_line(text: &str, line: &str) -> String {
    if text.lines().any(|known| known.split_whitespace().eq(line.split_whitespace())) {
        return text.to_owned();
    }
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    format!("{text}{gap}{line}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_that_is_given_a_name_is_indented_like_the_rest() {
        let named = name_corpus(&format!("{:#}", json!({"corpus": ["docs", "."]})), "shop", |path| path == ".");
        assert_eq!(named.unwrap(), format!("{:#}", json!({"corpus": ["docs", {"path": ".", "name": "shop"}]})));
    }
}
