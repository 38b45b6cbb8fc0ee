//! Merges a new entry for boop with the entry that a client's settings already have.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::support::json;

const SOURCE_FLAGS: [&str; 5] = ["--config", "--corpus", "--snapshot", "--org", "--journal"];

/// Adjusts `wanted`, the new settings, so that merging it into `known`, the existing settings, keeps the arguments and
/// environment variables that the user has set for boop.
pub fn keep_what_is_set(wanted: &mut Value, known: &Value) -> Result<()> {
    let Some(keys) = wanted.as_object_mut() else { return Ok(()) };
    if !keys.contains_key("command") {
        return keys.iter_mut().try_for_each(|(key, inner)| keep_what_is_set(inner, &known[key]));
    }
    keys.retain(|key, _| key != "cwd" || known["cwd"].is_null());
    if let Some(variables) = keys.get_mut("env").and_then(Value::as_object_mut) {
        variables.retain(|name, _| known["env"][name].is_null());
    }
    if let Some(passed_on) = keys.get_mut("env_vars") {
        let mut names = words(&known["env_vars"]);
        names.extend(words(passed_on).into_iter().filter(|name| !names.contains(name)).collect::<Vec<_>>());
        *passed_on = names.into();
    }
    let command_line = merged(command_line_of(known), &command_line_of(wanted))?;
    if wanted["command"].is_array() {
        wanted["command"] = command_line.into();
    } else {
        wanted["command"] = command_line[0].as_str().into();
        wanted["args"] = command_line[1..].into();
    }
    Ok(())
}

/// Returns an entry's program, then its arguments. opencode keeps them all under `command`.
fn command_line_of(entry: &Value) -> Vec<String> {
    [words(&entry["command"]), words(&entry["args"])].concat()
}

fn words(value: &Value) -> Vec<String> {
    json::members(value).iter().filter_map(json::scalar_text).map(String::from).collect()
}

fn merged(mut known: Vec<String>, wanted: &[String]) -> Result<Vec<String>> {
    let Some(program) = known.first_mut() else { return Ok(wanted.to_vec()) };
    // A machine-specific path to boop cannot be committed. A launcher such as `uvx` stays, as its arguments need it.
    if Path::new(program).file_stem().is_some_and(|stem| stem == "boop") {
        program.clone_from(&wanted[0]);
    }
    if let Some(url) = wanted.iter().skip_while(|word| *word != "--url").nth(1) {
        let is_source = |word: &String| SOURCE_FLAGS.contains(&word.split('=').next().unwrap_or_default());
        ensure!(!known.iter().any(is_source), "its entry for boop names sources, which cannot stand beside --url");
        known.retain(|word| !word.starts_with("--url="));
        if let Some(at) = known.iter().position(|word| word == "--url") {
            known.drain(at..known.len().min(at + 2));
        }
        known.extend(["--url".to_owned(), url.clone()]);
    }
    let no_write = "--no-write".to_owned();
    if wanted.contains(&no_write) && !known.contains(&no_write) {
        known.push(no_write);
    }
    Ok(known)
}
