//! The bridge, against other servers and clients than the usual ones.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    process::Stdio,
};

use axum::{http::StatusCode, response::IntoResponse};
use serde_json::{Value, json};

use crate::{http::Http, mock::mock_server, support::*};

#[test]
fn it_works_against_ctf_rag_mcps_own_server() {
    let url = mock_server(|path, _, body| match path {
        "/health" => r#"{"status": "ok", "documents": 1}"#.into_response(),
        "/search" => {
            format!(r#"{{"results": [{{"title": {}}}]}}"#, body.parse::<Value>().unwrap()["query"]).into_response()
        }
        _ => (StatusCode::NOT_FOUND, r#"{"error": "not found"}"#).into_response(),
    });
    let project = Project::new();
    let mut bridge = project.serve(&["--url", &url, "--no-write"]);
    let tools = bridge.request("tools/list", json!({}))["result"]["tools"].take();
    assert_eq!((tools.as_array().unwrap().len(), &tools[0]["name"]), (1, &json!("search_writeups")));
    assert_eq!(bridge.try_call("search_writeups", json!({"query": "ibis"})).unwrap(), r#"[{"title":"ibis"}]"#);
}

#[test]
fn a_loopback_request_goes_to_no_proxy() {
    let project = Project::new();
    let proxy = mock_server(|_, _, _| StatusCode::BAD_GATEWAY.into_response());
    let server = Http::on(&project, &[]);
    for address in [server.address.clone(), server.address.replace("127.0.0.1", "localhost")] {
        let mut command = project.command(&["--url", &format!("http://{address}")]);
        assert_eq!(Server::start(command.env("HTTP_PROXY", &proxy).env("ALL_PROXY", &proxy)).status()["ok"], true);
    }
}

#[test]
fn a_stateless_client_hears_of_changes_only_through_its_subscription() {
    let project = Project::new();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let mut command = project.command(&["--url", &format!("http://127.0.0.1:{port}")]);
    let mut bridge =
        Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut input = bridge.0.stdin.take().unwrap();
    let mut output =
        BufReader::new(bridge.0.stdout.take().unwrap()).lines().map(|line| line.unwrap().parse::<Value>().unwrap());
    let mut send = |id: u32, method: &str, mut params: Value| {
        params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).unwrap();
    };
    send(1, "tools/list", json!({}));
    assert_eq!(output.next().unwrap()["id"], 1);
    send(2, "subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
    assert_eq!(output.next().unwrap()["method"], "notifications/subscriptions/acknowledged");

    let _server = Http::start(&mut project.command(&["serve", "--port", &port]));
    let notice = output.next().unwrap();
    assert_eq!(notice["method"], "notifications/tools/list_changed");
    assert_eq!(notice["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], 2);
    drop(input);
    assert!(output.all(|message| message["method"].is_null()));
}
