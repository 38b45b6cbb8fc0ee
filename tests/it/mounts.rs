//! Mounted servers that behave as others really do, played by a shell script.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::*;

/// Logs each request, and answers with the file named after its method. `after-…` is a notification that follows.
const SCRIPT: &str = r#"
while read -r line; do
  printf '%s\n' "$line" >> requests
  id=$(printf '%s' "$line" | sed -n 's/^{"jsonrpc":"2.0","id":\([0-9]*\).*/\1/p')
  method=$(printf '%s' "$line" | sed 's/.*"method":"\([^"]*\)".*/\1/; s,/,-,')
  if [ "$method" = subscriptions-listen ]; then subscription=$id
  elif [ -f "$method" ]; then printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$(cat "$method")"
  elif [ -n "$id" ]; then printf '{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no"}}\n' "$id"
  fi
  if [ -f "after-$method" ]; then sed "s/\"ID\"/$subscription/" "after-$method"; echo; fi
done
"#;

fn list(project: &Project, name: &str) {
    let properties = json!({"body": {"type": "string"}, "owner": {"type": ["string", "null"]}, "page": {"type": "integer"}, "tag": {"type": "string"}});
    let tool = json!({"name": name, "inputSchema": {"type": "object", "properties": properties}, "annotations": {"readOnlyHint": true}});
    project.write_json(
        "tools-list",
        json!({"resultType": "complete", "tools": [tool], "ttlMs": 60_000, "cacheScope": "private"}),
    );
}

fn mount(is_stateless: bool) -> (Project, Server) {
    let project = Project::new();
    let capabilities = json!({"tools": {"listChanged": true}});
    let mut params = json!({});
    if is_stateless {
        let found = json!({"resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": capabilities, "ttlMs": 0, "cacheScope": "private"});
        params["_meta"] = json!({"io.modelcontextprotocol/subscriptionId": "ID"});
        let accepted = json!({"_meta": params["_meta"], "notifications": {"toolsListChanged": true}});
        let acknowledged =
            json!({"jsonrpc": "2.0", "method": "notifications/subscriptions/acknowledged", "params": accepted});
        project.write_json("server-discover", found).write_json("after-subscriptions-listen", acknowledged);
    } else {
        let server = json!({"name": "mock", "version": "1"});
        project.write_json(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "serverInfo": server}),
        );
    }
    project.write_json(
        "after-tools-call",
        json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed", "params": params}),
    );
    project.write_json("tools-call", json!({"resultType": "complete", "content": [{"type": "text", "text": "7"}]}));
    list(&project, "get");
    project.write_json("my.json", json!({"tools": {"servers": {"hub": {"command": "sh", "args": ["server.sh"]}}}}));
    let server = project.write("server.sh", SCRIPT).serve(&["--config", "my.json"]);
    (project, server)
}

fn run(server: &mut Server, tool: &str, arguments: Value) -> Option<Value> {
    let answer =
        server.try_call("get_context", json!({"query": "x", "requested_tool": tool, "tool_arguments": arguments}));
    Some(answer.ok()?.parse::<Value>().unwrap()["tool_result"]["value"].take())
}

#[test]
fn a_server_of_either_revision_is_mounted_and_its_list_is_followed() {
    for is_stateless in [false, true] {
        let (project, mut server) = mount(is_stateless);
        assert_eq!(run(&mut server, "hub_get", json!({})), Some(json!(7)));
        assert_eq!(run(&mut server, "hub_fetch", json!({})), None);
        list(&project, "fetch");
        eventually(|| run(&mut server, "hub_get", json!({})).is_none());
        assert_eq!(run(&mut server, "hub_fetch", json!({})), Some(json!(7)));
    }
}

#[test]
fn embedded_text_and_links_come_through_and_allowed_arguments_go_unchanged() {
    let (project, mut server) = mount(false);
    let content = json!([
        {"type": "text", "text": "Downloaded."},
        {"type": "resource", "resource": {"uri": "repo://a.md", "text": "An ibis."}},
        {"type": "resource_link", "uri": "repo://big.bin", "name": "big"},
    ]);
    project.write_json("tools-call", json!({"content": content, "structuredContent": {"ok": true}}));
    let value = run(&mut server, "hub_get", json!({"body": "", "owner": null, "page": "2", "tag": null}));
    assert_eq!(value.unwrap(), "Downloaded.\n[repo://a.md]\nAn ibis.\n[big](repo://big.bin)");
    assert_mentions(
        std::fs::read_to_string(project.path("requests")).unwrap(),
        &[r#""arguments":{"body":"","owner":null,"page":2}"#],
    );
}

#[test]
fn a_tool_that_asks_for_input_is_refused_clearly() {
    let (project, mut server) = mount(true);
    project.write_json("tools-call", json!({"resultType": "input_required", "requestState": "s"}));
    let answer = server.try_call("get_context", json!({"query": "x", "requested_tool": "hub_get"}));
    assert_mentions(format!("{answer:?}"), &["hub wants further input"]);
}
