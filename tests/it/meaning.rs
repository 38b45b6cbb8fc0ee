//! Search by meaning, against a mock embeddings server that knows a few synonyms.

use std::{
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{mock::mock_server, support::*};

const SYNONYMS: [&str; 4] = ["holiday vacation", "dog puppies", "vehicle cars", "bird ibis"];
const FLAGS: [&str; 2] = ["--config", "my.json"];

/// A dimension for each group of synonyms. Any other text points in one of many other directions.
fn vector_of(text: &str) -> Vec<f32> {
    let has = |group: &str| group.split(' ').any(|word| text.to_lowercase().contains(word));
    let mut vector: Vec<_> = SYNONYMS.iter().map(|group| if has(group) { 3.0 } else { 0.0 }).collect();
    vector.resize(1000, 0.0);
    vector[4 + xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as usize % 996] = 1.0;
    vector
}

/// In reverse order, which their `index` allows.
fn reply(texts: &[String], embed: impl Fn(&str) -> Vec<f32>) -> Response {
    let data = texts.iter().enumerate().rev().map(|(index, text)| json!({"index": index, "embedding": embed(text)}));
    json!({"data": data.collect::<Value>()}).to_string().into_response()
}

fn refuse(status: u16, message: &str) -> Response {
    let body = json!({"error": {"message": message}}).to_string();
    (StatusCode::from_u16(status).unwrap(), [(header::RETRY_AFTER, "0")], body).into_response()
}

struct Setup {
    project: Project,
    /// Every text that the server has given a vector for.
    embedded: Arc<Mutex<Vec<String>>>,
}

impl Setup {
    fn new() -> Self {
        Self::with(|texts| reply(texts, vector_of))
    }

    fn with(respond: impl Fn(&[String]) -> Response + Send + Sync + 'static) -> Self {
        let embedded = Arc::<Mutex<Vec<String>>>::default();
        let log = embedded.clone();
        let url = mock_server(move |path, headers, body| {
            assert_eq!((path, headers["authorization"].to_str().unwrap()), ("/v1/embeddings", "Bearer hush-hush"));
            let texts: Vec<String> = serde_json::from_value(body.parse::<Value>().unwrap()["input"].take()).unwrap();
            let response = respond(&texts);
            if response.status().is_success() {
                log.lock().extend(texts);
            }
            response
        });
        let project = Project::new();
        let embeddings = json!({"adapter": "openai", "url": url, "model": "m", "api_key": "hush-hush"});
        project.write_json("my.json", json!({"corpus": ["d"], "embeddings": embeddings}));
        project.write("d/leave.md", "Staff get a long vacation.").write("d/ops/parking.md", "Cars go in the garage.");
        Self { project, embedded }
    }

    fn run(&self, command: &[&str]) -> String {
        self.project.run(&[command, &FLAGS].concat())
    }

    fn times_embedded(&self, word: &str) -> usize {
        self.embedded.lock().iter().filter(|text| text.contains(word)).count()
    }

    fn write_pages(&self, count: usize) {
        for number in 0..count {
            self.project.write(&format!("d/many/{number}.md"), format!("Leaflet {number}."));
        }
    }

    /// A server that has nothing left to embed.
    fn serve(&self) -> Server {
        let mut server = self.project.serve(&FLAGS);
        eventually(|| server.status()["index"]["state"] == "ready");
        server
    }
}

#[test]
fn words_and_meaning_give_one_ranking_and_filters_hold_for_both() {
    let setup = Setup::new();
    setup.project.write("d/id.md", "The build 9f86d081x failed.").write("d/birds.md", "An ibis, a bird.");
    setup.project.write("c.json", r#"[{"id": "r", "text": "A vacation."}]"#);
    setup
        .project
        .write_json("g.json", json!({"meta": {"root": "n"}, "nodes": [{"id": "n", "label": "Puppies"}], "links": []}));
    let mut server =
        setup.project.serve(&[&FLAGS[..], &["--corpus", "d", "--corpus", "c.json", "--snapshot", "g.json"]].concat());
    assert_eq!(server.find("vehicle"), ["d/ops/parking.md"]);
    assert_eq!(server.find("dog"), ["n"]);
    assert_eq!(server.find("staff holiday"), ["d/leave.md", "r"]);
    assert!(server.search(json!({"query": "holiday", "path": "d/ops"})).is_empty());
    assert!(server.find("basalt").is_empty());
    assert_eq!(server.find("which bird is in build 9f86d081x")[0], "d/id.md");
    assert_eq!(ids(&server.call("get_context", json!({"query": "vehicle"}))["documents"]), ["d/ops/parking.md"]);
    assert_eq!(server.call("search_writeups", json!({"query": "holiday"})), json!([]));

    let memory = server.remember("Puppies are welcome.");
    eventually(|| ids(&server.call("recall", json!({"query": "dog"}))["entries"]) == [memory.clone()]);
    assert_eq!(server.call("recall", json!({"query": "dog", "kind": "report"}))["total"], 0);
    assert!(!server.instructions.contains("the answer would use"));
    assert!(!server.request("tools/list", json!({})).to_string().contains("the answer would use"));
    let mut plain = Server::start(setup.project.command(&["mcp"]).args(FLAGS).env("BOOP_SEMANTIC", "0"));
    assert!(plain.find("vehicle").is_empty() && plain.instructions.contains("the answer would use"));
}

#[test]
fn editing_one_paragraph_embeds_only_its_passage() {
    let setup = Setup::new();
    let page = |third: &str| {
        let section = |word: &str| format!("## On {}\n\n{}\n\n", word.len(), format!("Chapter {word}. ").repeat(30));
        ["one", "three", third, "fourteen"].map(section).concat()
    };
    setup.project.write("d/book.md", page("sixteen"));
    let mut server = setup.serve();
    assert_eq!(setup.times_embedded("Chapter"), 4);
    setup.project.write("d/book.md", page("puppies"));
    eventually(|| server.find("dog") == ["d/book.md"]);
    setup.run(&["index", "--rebuild"]);
    assert_eq!((setup.times_embedded("Chapter"), setup.times_embedded("Chapter puppies")), (5, 1));
}

#[test]
fn two_servers_share_the_work() {
    let setup = Setup::new();
    setup.write_pages(700);
    for mut server in [(); 2].map(|()| setup.project.serve(&FLAGS)) {
        eventually(|| server.status()["adapters"]["embeddings"]["embedded"] == 702);
    }
    assert_eq!(setup.times_embedded("Leaflet"), 700);
}

/// Its server answers for `allowed` leaflets, and keeps any request for more waiting.
fn rationed(allowed: &'static AtomicUsize, waiting: &'static AtomicUsize) -> Setup {
    let setup = Setup::with(|texts| {
        let count = texts.iter().filter(|text| text.contains("Leaflet")).count();
        waiting.fetch_add(count, Relaxed);
        eventually(|| allowed.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(count)).is_ok());
        waiting.fetch_sub(count, Relaxed);
        reply(texts, vector_of)
    });
    setup.write_pages(700);
    setup
}

#[test]
fn a_killed_run_loses_only_the_batches_in_hand() {
    static ALLOWED: AtomicUsize = AtomicUsize::new(100);
    static WAITING: AtomicUsize = AtomicUsize::new(0);
    let setup = rationed(&ALLOWED, &WAITING);
    let run = Running(setup.project.command(&["index"]).args(FLAGS).stdout(Stdio::null()).spawn().unwrap());
    let saved =
        || setup.run(&["status", "--json"]).parse::<Value>().unwrap()["adapters"]["embeddings"]["embedded"].as_u64();
    eventually(|| saved() >= Some(90) && WAITING.load(Relaxed) > 0);
    drop(run);
    ALLOWED.store(usize::MAX, Relaxed);
    assert_mentions(setup.run(&["index"]), &[r#""embedded":702"#]);
    let batches_in_hand = std::thread::available_parallelism().unwrap().get();
    assert!(setup.times_embedded("Leaflet") <= 700 + 32 * batches_in_hand);
}

#[test]
fn a_server_answers_meanwhile_and_embeds_first_what_is_hit() {
    static ALLOWED: AtomicUsize = AtomicUsize::new(0);
    static WAITING: AtomicUsize = AtomicUsize::new(0);
    let setup = rationed(&ALLOWED, &WAITING);
    setup.project.write("g.json", r#"{"meta": {"root": "n"}, "nodes": [{"id": "n", "label": "Dunlin"}], "links": []}"#);
    setup.write_pages(200 * std::thread::available_parallelism().unwrap().get() + 500);
    let mut server = setup.project.serve(&[&FLAGS[..], &["--snapshot", "g.json"]].concat());
    eventually(|| WAITING.load(Relaxed) > 0);
    let answer = server.call("search", json!({"query": "dunlin"}));
    assert_eq!(ids(&answer["results"]), ["n"]);
    assert_mentions(&answer["gaps"], &["passages are embedded so far"]);
    ALLOWED.store(usize::MAX, Relaxed);
    eventually(|| server.call("search", json!({"query": "dunlin"}))["gaps"].is_null());
    assert!(
        setup
            .embedded
            .lock()
            .iter()
            .rfind(|text| text.contains("Leaflet") || text.contains("Dunlin"))
            .unwrap()
            .contains("Leaflet")
    );
}

#[test]
fn a_busy_or_strict_server_still_embeds_everything() {
    let requests = AtomicUsize::new(0);
    let setup = Setup::with(move |texts| match texts {
        _ if requests.fetch_add(1, Relaxed).is_multiple_of(3) => refuse(429, "slow down"),
        _ if texts.len() > 5 => refuse(413, "too many"),
        _ if texts.iter().any(|text| text.len() > 300) => refuse(500, "input is too large to process"),
        _ => reply(texts, vector_of),
    });
    setup.write_pages(20);
    setup.project.write("d/long.md", format!("Puppies{}.", " and so on".repeat(70)));
    assert_mentions(setup.run(&["index"]), &[r#""passages":23,"embedded":23"#]);
    assert_eq!(setup.serve().find("dog"), ["d/long.md"]);
}

#[test]
fn a_passage_that_is_always_refused_holds_up_no_other() {
    let setup = Setup::with(|texts| {
        if texts.iter().any(|text| text.contains("Basalt")) { refuse(500, "NaN") } else { reply(texts, vector_of) }
    });
    setup.project.write("d/rock.md", "Basalt.");
    let mut server = setup.serve();
    assert_eq!((server.find("holiday"), server.find("basalt")), (vec!["d/leave.md".into()], vec!["d/rock.md".into()]));
    assert_eq!(server.status()["ok"], true);
}

#[test]
fn a_failure_that_passes_costs_no_passage_its_meaning() {
    for status in [400, 500] {
        let failures = AtomicUsize::new(0);
        let setup = Setup::with(move |texts| {
            let fails = texts.iter().any(|text| text.contains("Puppies")) && failures.fetch_add(1, Relaxed) < 3;
            if fails { refuse(status, "do embedding request: EOF") } else { reply(texts, vector_of) }
        });
        setup.project.write("d/litter.md", "Puppies.");
        setup.run(&["index"]);
        assert_eq!(setup.serve().find("dog"), ["d/litter.md"]);
    }
}

#[test]
fn recall_counts_what_matches_only_by_meaning() {
    let setup = Setup::new();
    let mut server = setup.serve();
    for number in 0..8 {
        server.remember(&format!("Puppies, litter {number}."));
    }
    eventually(|| server.call("recall", json!({"query": "dog", "limit": 3}))["total"] == 8);
}

#[test]
fn a_failing_server_leaves_words_working_and_never_shows_the_key() {
    type Fault = fn(&[String]) -> Response;
    let faults: [(Fault, &str); 5] = [
        (|_| refuse(401, "Incorrect key hush-****"), "refused the key"),
        (|_| refuse(404, "hush-hush may not use m"), "may not use m"),
        (|_| "<html>".into_response(), "did not answer with embeddings"),
        (|texts| reply(&texts[1..], vector_of), "one vector for each"),
        (|texts| reply(texts, |text| vec![1.0; text.len()]), "numbers, not"),
    ];
    for (fault, expected) in faults {
        let is_broken = Arc::new(AtomicBool::new(true));
        let switch = is_broken.clone();
        let setup = Setup::with(move |texts| if switch.load(Relaxed) { fault(texts) } else { reply(texts, vector_of) });
        let mut server = setup.project.serve(&FLAGS);
        let answer = server.call("search", json!({"query": "vacation"}));
        assert_eq!(ids(&answer["results"]), ["d/leave.md"]);
        let said = [
            answer["gaps"].to_string(),
            server.status()["problems"].to_string(),
            setup.project.fail(&["index", FLAGS[0], FLAGS[1]]),
        ];
        assert!(said.iter().all(|message| message.contains(expected) && !message.contains("hush-")), "{said:?}");
        is_broken.store(false, Relaxed);
        eventually(|| server.find("holiday") == ["d/leave.md"] && server.status()["ok"] == true);
    }
}

#[test]
fn a_model_that_changes_under_its_name_gets_vectors_of_its_own() {
    static TURN: AtomicUsize = AtomicUsize::new(0);
    let setup = Setup::with(|texts| {
        reply(texts, |text| {
            let turn = TURN.load(Relaxed);
            let mut vector = vector_of(text);
            vector.rotate_right(turn);
            vector.resize(1000 + turn / 2, 0.0);
            vector
        })
    });
    setup.run(&["index"]);
    TURN.store(1, Relaxed);
    let mut server = setup.serve();
    assert_eq!((server.find("holiday"), setup.times_embedded("vacation")), (vec!["d/leave.md".to_owned()], 2));
    TURN.store(0, Relaxed);
    assert_mentions(&server.call("search", json!({"query": "holiday"}))["gaps"], &["another model"]);
    eventually(|| server.find("holiday") == ["d/leave.md"]);
    TURN.store(2, Relaxed);
    assert_mentions(&server.call("search", json!({"query": "holiday"}))["gaps"], &["1001 numbers, not 1000"]);
    eventually(|| server.find("holiday") == ["d/leave.md"]);
}

#[test]
fn forgetting_and_compacting_erase_a_memorys_vector() {
    let setup = Setup::new();
    // Only a vector whose text is about a dog, or a bird, has its largest value in that dimension.
    let has_vector = |dimension: usize| {
        let mut values = [0u8; 4];
        values[dimension] = 127;
        let files = setup.project.cache_files().into_iter().filter(|file| file.to_string_lossy().contains("journal-"));
        let vectors = files.filter(|file| file.extension().is_some_and(|extension| extension == "vectors"));
        vectors
            .map(|file| std::fs::read(file).unwrap())
            .any(|bytes| bytes[1012..].chunks(1016).any(|row| row[16..20] == values))
    };
    let mut server = setup.serve();
    let [dog, bird] = ["Puppies are welcome.", "An ibis nests here."].map(|text| server.remember(text));
    eventually(|| has_vector(1) && has_vector(3));
    succeeded(setup.project.command(&["memory", "forget", &dog]).args(FLAGS).env("BOOP_SEMANTIC", "0"));
    assert!(!has_vector(1) && has_vector(3) && server.find("dog").is_empty());

    let kept = server.remember("Puppies are back.");
    eventually(|| server.find("dog") == [kept.clone()]);
    // As if the retraction had come with a merge.
    let journal = std::fs::read_to_string(setup.project.path("boop.journal.jsonl")).unwrap();
    setup.project.write("boop.journal.jsonl", format!("{journal}{}\n", json!({"forget": bird})));
    setup.run(&["compact"]);
    assert!(has_vector(1) && !has_vector(3));
    assert_eq!((server.find("dog"), setup.times_embedded("are back")), (vec![kept], 1));
}

#[test]
fn deleted_or_damaged_vectors_are_made_again() {
    let setup = Setup::new();
    let mut server = setup.serve();
    let is_vectors = |file: &std::path::PathBuf| file.extension().is_some_and(|extension| extension == "vectors");
    let file = setup.project.cache_files().into_iter().find(is_vectors).unwrap();
    std::fs::remove_dir_all(file.parent().unwrap()).unwrap();
    eventually(|| server.find("holiday") == ["d/leave.md"]);
    drop(server);
    let mut bytes = std::fs::read(&file).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::write(&file, bytes).unwrap();
    setup.run(&["index"]);
    assert_eq!(setup.times_embedded("vacation") + setup.times_embedded("garage"), 5);
}

#[test]
#[ignore = "needs OpenSearch"]
fn stored_vectors_rerank_what_opensearch_finds() {
    let setup = Setup::new();
    let mut config: Value = std::fs::read_to_string(setup.project.path("my.json")).unwrap().parse().unwrap();
    let url = std::env::var("BOOP_TEST_OPENSEARCH").expect("set BOOP_TEST_OPENSEARCH");
    config["retrieval"] =
        json!({"adapter": "opensearch", "url": url, "index": format!("test-{}", uuid::Uuid::new_v4())});
    setup.project.write_json("my.json", config).write("d/ops/parking.md", "Staff cars go in the big garage nearby.");
    setup.run(&["index"]);
    assert_eq!(setup.times_embedded("garage"), 1);
    assert_eq!(setup.serve().find("staff vehicle"), ["d/ops/parking.md", "d/leave.md"]);

    // A server on another machine has no vectors until queries ask for them.
    let mut elsewhere = setup.project.serve(&[&FLAGS[..], &["--index-dir", "elsewhere"]].concat());
    eventually(|| elsewhere.find("staff vehicle")[0] == "d/ops/parking.md");
}
