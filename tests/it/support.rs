//! A scratch project, and a client that speaks raw JSON over real pipes.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Output, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

pub const BOOP: &str = env!("CARGO_BIN_EXE_boop");
pub const EXAMPLE_CONFIG: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/config.example.json");

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn write_json(&self, name: &str, value: Value) -> &Self {
        self.write(name, value.to_string())
    }

    /// `program`, with the project as its working folder and its home.
    pub fn command_of(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(self.0.path()).env_clear().stdin(Stdio::null());
        command.env("HOME", self.0.path()).env("PATH", std::env::var_os("PATH").unwrap_or_default());
        if cfg!(windows) {
            let system = ["SYSTEMROOT", "TEMP"].map(|name| (name, std::env::var_os(name).unwrap_or_default()));
            command.env("USERPROFILE", self.0.path()).envs(system);
        }
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.command_of(BOOP, arguments)
    }

    /// The output of a command that must succeed.
    pub fn run(&self, arguments: &[&str]) -> String {
        succeeded(&mut self.command(arguments))
    }

    /// Everything printed by a command that must fail.
    pub fn fail(&self, arguments: &[&str]) -> String {
        failed(&mut self.command(arguments))
    }

    pub fn serve(&self, flags: &[&str]) -> Server {
        Server::start(self.command(&["mcp"]).args(flags))
    }

    /// A command for which permissions count. They mean nothing to root, who therefore runs a copy of boop as nobody.
    #[cfg(unix)]
    pub fn unprivileged(&self, arguments: &[&str]) -> Command {
        use std::os::unix::{fs::MetadataExt, fs::PermissionsExt, process::CommandExt};
        // Another thread's child could inherit a file that this process has open to write, and keep it from being run.
        succeeded(&mut self.command_of("cp", &[BOOP, "boop"]));
        fs::set_permissions(self.path(""), fs::Permissions::from_mode(0o777)).unwrap();
        let mut command = self.command_of(self.path("boop"), arguments);
        if self.path("").metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        command
    }

    /// Every file that boop has derived.
    pub fn cache_files(&self) -> Vec<PathBuf> {
        fn files_in(path: PathBuf) -> Vec<PathBuf> {
            match fs::read_dir(&path) {
                Ok(entries) => entries.flatten().flat_map(|entry| files_in(entry.path())).collect(),
                Err(_) => Vec::from_iter(path.is_file().then_some(path)),
            }
        }
        files_in(self.path(".cache/boop"))
    }

    /// Keeps every index from being updated, as another process would while it writes.
    pub fn lock_indexes(&self) -> Vec<fs::File> {
        let lock = |path: PathBuf| {
            let file = fs::File::open(path).unwrap();
            file.lock().unwrap();
            file
        };
        self.cache_files().into_iter().filter(|file| file.ends_with("lock")).map(lock).collect()
    }
}

pub fn succeeded(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", printed(&output));
    String::from_utf8(output.stdout).unwrap()
}

pub fn failed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", printed(&output));
    printed(&output)
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

/// A child process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Server {
    pub process: Running,
    output: BufReader<ChildStdout>,
    last_id: u64,
    pub instructions: String,
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut server = Self {
            output: BufReader::new(child.stdout.take().unwrap()),
            process: Running(child),
            last_id: 0,
            instructions: String::new(),
        };
        let client = json!({"name": "tests", "version": "1"});
        let hello = server
            .request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        server.instructions = hello["result"]["instructions"].as_str().unwrap().to_owned();
        server.send_line(br#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        server
    }

    pub fn send_line(&mut self, line: &[u8]) {
        self.process.0.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    /// Sends a request without waiting, and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send_line(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string().as_bytes(),
        );
        self.last_id
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("only protocol on stdout")
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        std::iter::repeat_with(|| self.receive()).find(|reply| reply["id"] == id).unwrap()
    }

    /// The text of a tool's answer, or of its error.
    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}")).to_owned();
        if reply["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.try_call(tool, arguments).unwrap()).unwrap()
    }

    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        self.try_call(tool, arguments).unwrap_err()
    }

    /// The ids that `search` gives.
    pub fn search(&mut self, arguments: Value) -> Vec<String> {
        ids(&self.call("search", arguments)["results"])
    }

    pub fn find(&mut self, query: &str) -> Vec<String> {
        self.search(json!({"query": query}))
    }

    /// The new memory's id.
    pub fn remember(&mut self, text: &str) -> String {
        self.call("booboo_remember", json!({"text": text}))["node"]["id"].as_str().unwrap().to_owned()
    }

    pub fn status(&mut self) -> Value {
        self.call("status", json!({}))
    }
}

pub fn ids(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap().to_owned()).collect()
}

/// The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[track_caller]
pub fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in: {text}");
}

/// Settings for a property test that tries the same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 100, ..Config::default() }
}

/// JSON Lines of `count` records that all have `word`.
pub fn many_records(word: &str, count: usize) -> String {
    let record =
        |n| json!({"id": format!("r{n}"), "text": format!("{word} number{n} and some more words {}", n * 7919)});
    (0..count).map(|n| format!("{}\n", record(n))).collect()
}
