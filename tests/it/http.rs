//! `boop serve` and the bridge, on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
};

use serde_json::{Value, json};

use crate::support::*;

const CORPUS: [&str; 2] = ["--corpus", "c.jsonl"];
const TOKEN: &str = "Authorization: Bearer sesame";

pub struct Http {
    process: Running,
    pub address: String,
}

impl Http {
    pub fn start(command: &mut Command) -> Self {
        let mut process = Running(command.stderr(Stdio::piped()).spawn().unwrap());
        let mut greeting = String::new();
        BufReader::new(process.0.stderr.take().unwrap()).read_line(&mut greeting).unwrap();
        Self { process, address: greeting.trim().split_once("http://").expect(&greeting).1.to_owned() }
    }

    pub fn on(project: &Project, flags: &[&str]) -> Self {
        Self::start(project.command(&["serve", "--port", "0"]).args(flags))
    }

    /// Sends a request's head, with the usual Host and Content-Length unless `headers` has them.
    fn open(&self, route: &str, headers: &[&str], length: usize) -> TcpStream {
        let usual =
            [format!("Host: {}", self.address), format!("Content-Length: {length}"), "Connection: close".into()];
        let is_given = |line: &str| {
            headers.iter().any(|given| {
                given[..4] == line[..4] && !given.starts_with("Content-Type")
                    || given.starts_with("Transfer") && line.contains("Length")
            })
        };
        let lines: Vec<_> =
            usual.iter().map(String::as_str).filter(|line| !is_given(line)).chain(headers.iter().copied()).collect();
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "{route} HTTP/1.1\r\n{}\r\n\r\n", lines.join("\r\n")).unwrap();
        stream
    }

    fn send(&self, route: &str, headers: &[&str], body: &str) -> (u16, Value) {
        let mut stream = self.open(route, headers, body.len());
        stream.write_all(body.as_bytes()).ok();
        answer(stream)
    }

    #[cfg(unix)]
    fn terminate(&self) {
        succeeded(Command::new("sh").args(["-c", &format!("kill {}", self.process.0.id())]));
    }
}

fn answer(mut stream: TcpStream) -> (u16, Value) {
    let mut bytes = Vec::new();
    // A refusal may reset the connection after its answer.
    stream.read_to_end(&mut bytes).ok();
    let text = String::from_utf8(bytes).unwrap();
    (text[9..12].parse().unwrap(), serde_json::from_str(text.split_once("\r\n\r\n").unwrap().1).expect(&text))
}

#[test]
fn every_route_answers() {
    let project = Project::new();
    let http = Http::on(project.write("c.jsonl", many_records("ibis", 3)), &CORPUS);
    assert_eq!(http.send("POST /search", &[], r#"{"query": "number2", "top_k": 1}"#).1["results"][0]["id"], "r2");
    assert_eq!(http.send("GET /health", &[], ""), (200, json!({"status": "ok", "documents": 3})));
    assert_eq!(http.send("GET /tools", &[], "").1["tools"][0]["name"], "get_context");
    assert_eq!(http.send("POST /tools/status", &["Origin: http://localhost:3000"], "").1["documents"], 3);
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "read", "arguments": {"id": "r1"}}});
    let headers = ["Content-Type: application/json", "Accept: application/json, text/event-stream"];
    assert_mentions(&http.send("POST /mcp", &headers, &call.to_string()).1["result"], &["number1"]);

    project.write("c.jsonl", "broken");
    eventually(|| http.send("GET /health", &[], "") == (200, json!({"status": "degraded", "documents": 3})));
    assert_eq!(Http::on(&project, &["--corpus", "gone.json"]).send("GET /health", &[], "").0, 503);
}

#[test]
fn every_refusal_is_json_with_its_status() {
    let project = Project::new();
    let http = Http::start(
        project
            .command(&["serve", "--no-write", "--allow-host", "boop.test"])
            .env("BOOP_TOKEN", "sesame")
            .env("CTF_RAG_HTTP_PORT", "0"),
    );
    let refused = |route: &str, headers: &[&str], body: &str, status: u16, why: &str| {
        let (found, json) = http.send(route, headers, body);
        assert_eq!(found, status, "{route} {headers:?}: {json}");
        assert_mentions(json["error"].as_str().unwrap(), &[why]);
    };
    for route in ["POST /mcp", "POST /search", "GET /tools", "POST /tools/status", "GET /other"] {
        refused(route, &[], "", 401, "Bearer");
        refused(route, &["Authorization: Bearer sesamo"], "", 401, "Bearer");
        refused(route, &[TOKEN, "Content-Length: 5000000"], "", 413, "4 MiB");
    }
    for route in ["POST /mcp", "POST /search", "GET /tools", "POST /tools/status", "GET /health"] {
        refused(route, &[TOKEN, "Host: localhost.evil.test"], "", 403, "Host");
        refused(route, &[TOKEN, "Origin: https://evil.test"], "", 403, "Origin");
        refused(route, &[TOKEN, "Origin: null"], "", 403, "Origin");
    }
    let chunks = format!("400001\r\n{}", "x".repeat((4 << 20) + 1));
    refused("POST /tools/search", &[TOKEN, "Transfer-Encoding: chunked"], &chunks, 413, "4 MiB");
    refused("POST /tools/search", &[TOKEN], "{", 400, "JSON");
    refused("POST /tools/search", &[TOKEN], "{}", 400, "`query`");
    refused("POST /tools/booboo_remember", &[TOKEN], r#"{"text": "x"}"#, 403, "read-only");
    refused("POST /tools/nope", &[TOKEN], "", 404, "nope");
    refused("GET /other", &[TOKEN], "", 404, "/health");
    refused("GET /search", &[TOKEN], "", 405, "POST /search");
    assert_eq!(http.send("GET /health", &["Host: BOOP.test:1", "Origin: https://boop.test"], "").0, 200);
}

#[test]
fn an_unsafe_or_taken_address_is_a_one_line_error() {
    let (project, taken) = (Project::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let message = project.fail(&["serve", "--port", &taken.local_addr().unwrap().port().to_string()]);
    assert!(message.contains("in use") && message.lines().count() == 1, "{message}");
    assert_mentions(project.fail(&["serve", "--host", "0.0.0.0", "--port", "0"]), &["BOOP_TOKEN", "--allow-anonymous"]);
}

#[test]
fn a_corpus_is_replaced_during_traffic_and_slow_clients_cost_nothing() {
    let (project, done) = (Project::new(), AtomicBool::new(false));
    let http = Http::on(project.write("c.jsonl", many_records("ibis", 50)), &CORPUS);
    let _stalled: Vec<_> = (0..100).map(|_| http.open("POST /search", &[], 100)).collect();
    let found = |query: &str| {
        http.send("POST /search", &[], &json!({"query": query}).to_string()).1["results"].as_array().map(Vec::len)
    };
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    assert_eq!(found("words"), Some(5))
                }
            });
        }
        let seen = ["egret", "stork", "crane"].map(|word| {
            std::fs::rename(project.write("new", many_records(word, 50)).path("new"), project.path("c.jsonl")).unwrap();
            found(word)
        });
        done.store(true, Ordering::Relaxed);
        assert_eq!(seen, [Some(5); 3]);
    });
}

#[test]
#[cfg(unix)]
fn sigterm_lets_a_call_finish() {
    let project = Project::new();
    let mut http = Http::on(&project, &["--journal", "j.jsonl"]);
    let body = br#"{"text": "The last word."}"#;
    let mut call = http.open("POST /tools/booboo_remember", &["Expect: 100-continue"], body.len());
    call.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    http.terminate();
    eventually(|| TcpStream::connect(&http.address).is_err());
    call.write_all(body).unwrap();
    assert_eq!(answer(call).1["node"]["label"], "The last word.");
    assert!(http.process.0.wait().unwrap().success());
}

#[test]
#[cfg(unix)]
fn a_bridge_outlives_a_server_that_starts_late_stops_and_returns() {
    let project = Project::new();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let url = format!("http://127.0.0.1:{port}");
    let start = || {
        Http::start(
            project
                .command(&["serve", "--port", &port, "--config", EXAMPLE_CONFIG, "--journal", "j.jsonl"])
                .env("BOOBOO_TOKEN", "sesame"),
        )
    };
    let mut bridge = Server::start(project.command(&[]).env("CTF_RAG_URL", &url).env("BOOP_TOKEN", "sesame"));
    let listed =
        |bridge: &mut Server| bridge.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len();
    assert_eq!(listed(&mut bridge), 10);
    assert_mentions(bridge.refusal("status", json!({})), &[&url]);

    let mut http = start();
    assert_eq!(bridge.receive()["method"], "notifications/tools/list_changed");
    assert_eq!(listed(&mut bridge), 18);
    let id = bridge.remember("An egret was here.");
    assert_mentions(bridge.refusal("search", json!({})), &["`query`"]);
    assert!(bridge.request("tools/call", json!({"name": "nope"}))["error"].is_object());
    assert_mentions(project.serve(&["--url", &url]).refusal("status", json!({})), &[&url, "401"]);
    let mut careful = Server::start(project.command(&["--url", &url, "--no-write"]).env("BOOP_TOKEN", "sesame"));
    assert_mentions(careful.refusal("forget", json!({"id": id})), &["read-only"]);

    http.terminate();
    http.process.0.wait().unwrap();
    assert_mentions(bridge.refusal("search", json!({"query": "egret"})), &[&url]);
    let _http = start();
    assert_eq!(bridge.find("egret"), [id]);
}

#[test]
fn a_bridge_never_sends_a_write_twice() {
    let (project, listener) = (Project::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut bridge = project.serve(&["--url", &format!("http://me:hunter2@{}", listener.local_addr().unwrap())]);
    bridge.send("tools/call", json!({"name": "booboo_report", "arguments": {"text": "Once."}}));
    listener.accept().unwrap().0.read_exact(&mut [0; 20]).unwrap();
    let reply = bridge.receive().to_string();
    assert!(reply.contains("may have been saved") && !reply.contains("hunter2"), "{reply}");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
#[cfg(unix)]
fn idle_connections_make_way_for_real_calls() {
    let project = Project::new();
    project.write("c.jsonl", many_records("ibis", 1));
    let limited = format!("ulimit -n 128; BOOP_TOKEN=sesame exec '{BOOP}' serve --port 0 --corpus c.jsonl");
    let http = Http::start(&mut project.command_of("sh", &["-c", &limited]));
    let mut idle: Vec<_> = (0..200).map(|_| TcpStream::connect(&http.address).unwrap()).collect();
    project.write("c.jsonl", many_records("egret", 1));
    assert_eq!(http.send("POST /search", &[TOKEN], r#"{"query": "egret"}"#).1["results"][0]["id"], "r0");
    assert_eq!(http.send("POST /tools/booboo_report", &[TOKEN], r#"{"text": "Done."}"#).0, 200);
    let is_open = |stream: &mut TcpStream| {
        stream.set_nonblocking(true).unwrap();
        stream.read(&mut [0]).is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock)
    };
    idle.retain_mut(is_open);
    assert!((1..=64).contains(&idle.len()), "{} are open", idle.len());
}

#[test]
fn a_message_that_is_cut_or_unreadable_gets_its_reply_over_http_too() {
    let project = Project::new();
    let http = Http::on(&project, &[]);
    let send = |text: &str| {
        let params = format!(r#"{{"name": "booboo_report", "arguments": {{"text": {text}}}}}"#);
        let message = format!(r#"{{"jsonrpc": "2.0", "method": "tools/call", "params": {params}, "id": 7}}"#);
        http.send(
            "POST /mcp",
            &["Content-Type: application/json", "Accept: application/json, text/event-stream"],
            &message,
        )
    };
    assert_mentions(&send(r#""cut \ud83d""#).1["result"], &["cut \u{fffd}"]);
    let (status, reply) = send("1e999");
    assert_eq!((status, &reply["id"]), (400, &json!(7)));
}

#[test]
fn hanging_up_cancels_a_call() {
    let project = Project::new();
    project.write("c.jsonl", many_records("ibis", 1)).run(&["index", "--corpus", "c.jsonl"]);
    project.write_json("boop.json", json!({"telemetry": {"adapter": "jsonl", "path": "calls.jsonl"}}));
    let locks = project.lock_indexes();
    let http = Http::on(project.write("c.jsonl", many_records("ibis", 2)), &CORPUS);
    let request = r#"{"query": "ibis", "session_id": "s"}"#;
    let mut abandoned = http.open("POST /tools/get_context", &[], request.len());
    abandoned.write_all(request.as_bytes()).unwrap();
    assert_eq!(http.send("POST /tools/status", &[], "").1["index"]["state"], "building");
    drop(abandoned);
    eventually(|| {
        std::fs::read_to_string(project.path("calls.jsonl")).unwrap().contains(r#""get_context","ok":false"#)
    });
    drop(locks);
    let payload = http.send("POST /tools/get_context", &[], request).1;
    assert_eq!((ids(&payload["documents"]).len(), &payload["session"]["turn"]), (2, &json!(1)));
}

#[test]
fn a_teams_server_neither_reads_nor_takes_personal_memories() {
    let project = Project::new();
    project.run(&["call", "booboo_remember", r#"{"text": "Be terse.", "personal": true}"#]);
    let http = Http::on(&project, &[]);
    let mut bridge = project.serve(&["--url", &format!("http://{}", http.address)]);
    assert_eq!(bridge.call("recall", json!({}))["total"], 0);
    assert_mentions(bridge.refusal("booboo_remember", json!({"text": "Mine.", "personal": true})), &["team's server"]);
}
