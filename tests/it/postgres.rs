//! `boop build` from a real PostgreSQL. `.ci/services` says what the variables hold.

use serde_json::json;

use crate::{
    build::{links, snapshot_at},
    support::*,
};

fn url() -> String {
    std::env::var("BOOP_TEST_POSTGRES").expect("set BOOP_TEST_POSTGRES")
}

fn build(project: &Project, url: &str, blocks: &str) -> std::process::Command {
    project.write(
        "booboo.config.yaml",
        format!("root: {{id: core}}\nwalls: [private]\nsources:\n- adapter: postgres\n  url: ${{URL}}\n{blocks}"),
    );
    let mut command = project.command(&["build"]);
    command.env("URL", url);
    command
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn every_column_type_is_read_and_walled_rows_are_not() {
    let (client, connection) = tokio_postgres::connect(&url(), tokio_postgres::NoTls).await.unwrap();
    tokio::spawn(connection);
    let set_up = r#"
            DROP TABLE IF EXISTS things, edges;
            CREATE TABLE things (n integer, "Full ""Name""" text, score numeric, big numeric, code uuid, at timestamptz,
                                 extra jsonb, tags text[], team char(10), access text);
            INSERT INTO things VALUES
              (1, 'O''Hare', 5.50, 12345678901234567890.5, '00000000-0000-0000-0000-00000000000a', '2026-01-02 03:04:05+02', '{"a": [1]}', '{x,y}', 'open', NULL),
              (2, NULL, 11, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
              (77003, 'hush', 1, 1, NULL, NULL, NULL, NULL, 'private', NULL),
              (77004, 'hush', 1, 1, NULL, NULL, NULL, NULL, 'open', 'private'),
              (5, 'filtered', 1, 1, NULL, NULL, NULL, NULL, NULL, NULL);
            CREATE TABLE edges (src text, dst text, rel text);
            INSERT INTO edges VALUES ('t:1', 't:2', NULL), ('t:1', 't:77003', 'hush'), ('t:2', NULL, 'x');
        "#;
    client.batch_execute(set_up).await.unwrap();
    let blocks = r#"
  nodes:
  - {table: things, where: "n <> 5 -- not that", layer: stuff, prefix: "t:", parent: core, id: n, label: 'Full "Name"', cluster: team,
     wall_field: access, weight_from: score, data: [score, big, code, at, extra, tags]}
  links: [{table: edges, source: src, target: dst, type: rel}]"#;
    let project = Project::new();
    assert_mentions(succeeded(&mut build(&project, &url(), blocks)), &["2 walled", "2 links with a missing end"]);

    let snapshot = snapshot_at(project.path("brain.json"));
    assert!(
        ["hush", "7700", "private", "__wall"].iter().all(|secret| !snapshot.to_string().contains(secret)),
        "{snapshot}"
    );
    let [first, second] = [&snapshot["nodes"][1], &snapshot["nodes"][2]];
    assert_eq!(
        json!([first["label"], first["weight"], second["label"], second["data"]["tags"]]),
        json!(["O'Hare", 0.5, "2", null])
    );
    let data = json!({
        "score": 5.5, "big": "12345678901234567890.5", "code": "00000000-0000-0000-0000-00000000000a",
        "at": "2026-01-02T01:04:05+00:00", "extra": {"a": [1]}, "tags": ["x", "y"],
    });
    assert_eq!(first["data"], data);
    assert_eq!(links(&snapshot), ["t:1 link t:2", "core spine t:1", "core spine t:2"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn failures_are_explained_without_the_password() {
    let (project, url) = (Project::new(), url());
    let password = url.rsplit_once('@').unwrap().0.rsplit_once(':').unwrap().1;
    let writing = "  nodes: [{table: \"(SELECT 1 AS n FROM pg_database FOR UPDATE) AS t\", layer: l, id: n}]";
    for (url, blocks, expected) in [
        (url.replace(password, &format!("{password}-wrong")), "", "authentication failed"),
        (url.clone(), "  nodes: [{table: pg_database, layer: l, id: nope}]", "column \"nope\" does not exist"),
        (url.clone(), writing, "read-only transaction"),
        (format!("{url}?sslmode=verify-full"), "", "certificate"),
    ] {
        let message = failed(&mut build(&project, &url, blocks));
        assert_mentions(&message, &[expected]);
        assert!(!message.contains(password));
    }
    succeeded(&mut build(&project, &format!("{url}?sslmode=require"), ""));
    succeeded(build(&project, &format!("{url}?sslmode=verify-full"), "").env("BOOBOO_PG_INSECURE_TLS", "1"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_named_authority_is_always_enforced() {
    let project = Project::new();
    let folder = std::env::var("BOOP_TEST_CERTIFICATES").expect("set BOOP_TEST_CERTIFICATES");
    // The server's certificate is for this name, and not for its address.
    let by_name = url().replace("127.0.0.1", "localhost");
    for mode in ["", "sslmode=prefer&", "sslmode=require&", "sslmode=verify-ca&", "sslmode=verify-full&", "ssl=true&"] {
        let mut wrong = build(&project, &format!("{by_name}?{mode}sslrootcert={folder}/other-ca.pem"), "");
        assert_mentions(failed(wrong.env("BOOBOO_PG_INSECURE_TLS", "1")), &["certificate"]);
        succeeded(&mut build(&project, &format!("{by_name}?{mode}sslrootcert={folder}/ca.pem"), ""));
    }
    let by_address = |mode: &str| build(&project, &format!("{}?sslmode={mode}&sslrootcert={folder}/ca.pem", url()), "");
    succeeded(&mut by_address("verify-ca"));
    assert_mentions(failed(&mut by_address("verify-full")), &["not valid for name"]);
    assert_mentions(failed(&mut build(&project, &format!("{by_name}?ssl=true"), "")), &["certificate"]);

    let certified = format!("postgres://certified@{}", url().rsplit_once('@').unwrap().1);
    assert_mentions(failed(&mut build(&project, &certified, "")), &["client certificate"]);
    succeeded(&mut build(
        &project,
        &format!("{certified}?sslcert={folder}/certified.pem&sslkey={folder}/certified.key"),
        "",
    ));
}

#[test]
#[cfg(unix)]
#[ignore = "needs PostgreSQL"]
fn variables_files_and_other_clients_options_work() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::new();
    succeeded(&mut build(
        &project,
        &format!("{}?pgbouncer=true&schema=public&supa=base-pooler.x&uselibpqcompat=true", url()),
        "",
    ));
    assert_mentions(failed(&mut build(&project, &format!("{}?sslmod=require", url()), "")), &["sslmod"]);

    let parts = reqwest::Url::parse(&url()).unwrap();
    let (password, port) = (parts.password().unwrap(), parts.port().unwrap().to_string());
    let bare = || {
        let mut command = build(&project, "postgres://", "");
        command.envs([
            ("PGHOST", "127.0.0.1"),
            ("PGPORT", &port),
            ("PGUSER", parts.username()),
            ("PGDATABASE", "postgres"),
        ]);
        command
    };
    assert_mentions(failed(&mut bare()), &["password"]);
    succeeded(bare().env("PGPASSWORD", password));
    assert_mentions(failed(bare().env("PGPASSWORD", password).env("PGSSLMODE", "verify-full")), &["certificate"]);
    project.write(".pg_service.conf", format!("[other]\npassword=no\n[shop]\npassword={password}\n"));
    succeeded(bare().env("PGSERVICE", "shop"));
    project.write(".pgpass", format!("*:1:*:*:no\n127.0.0.1:*:postgres:*:{password}\n"));
    std::fs::set_permissions(project.path(".pgpass"), PermissionsExt::from_mode(0o600)).unwrap();
    succeeded(&mut bare());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_silent_host_is_passed_over_and_a_read_only_primary_is_no_standby() {
    let project = Project::new();
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let both = url().replace('@', &format!("@{},", silent.local_addr().unwrap()));
    let wanting = |kind: &str| {
        let options = "connect_timeout=2&options=-c%20default_transaction_read_only%3Don";
        build(&project, &format!("{both}?{options}&target_session_attrs={kind}"), "")
    };
    succeeded(&mut wanting("primary"));
    succeeded(&mut wanting("prefer-standby"));
    assert_mentions(failed(&mut wanting("standby")), &["is a primary"]);
}
