//! Booboo's questions about the organisation.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    schema::NoArguments,
    tool::{Call, MaybeStale, Tool},
};
use crate::config::Settings;

pub fn tools(settings: &Settings) -> Vec<Tool> {
    if settings.org.is_none() {
        return Vec::new();
    }
    vec![
        Tool::new(
            "booboo_boot",
            "Get an agent's role, chain of command, inherited rules, buckets and skills. Call it first when you act as one.",
            boot,
        ),
        Tool::new("booboo_org", "Get the whole organisation of agents.", org),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BootArguments {
    agent: String,
}

fn boot(call: &Call, BootArguments { agent }: BootArguments) -> Result<MaybeStale<Value>> {
    let answer = serde_json::to_value(call.view.org()?.boot(agent.trim())?)?;
    Ok(MaybeStale { answer, stale: call.view.loaded_org().is_some_and(|org| org.is_stale()) })
}

fn org(call: &Call, _: NoArguments) -> Result<Value> {
    Ok(call.view.org()?.file.clone())
}
