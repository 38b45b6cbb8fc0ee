//! Every secret here is made up.

use proptest::prelude::*;

use super::*;

const RANDOM: &str = "u3Kd8Wq1Zr6Ym4Nb9Hx2Tc7Vf5Lp0Gs8Je4A";

/// Each case is a file's name and its text, with each secret between « and ». `@R` stands for a random string.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (name, marked) in cases {
        let marked = marked.replace("@R", RANDOM);
        let text = marked.replace(['«', '»'], "");
        let context = if *name == "note" { Context::Note } else { Context::of_file(name) };
        let mut found = text.clone();
        for secret in find(&text, context).into_iter().rev() {
            found.insert(secret.end, '»');
            found.insert(secret.start, '«');
        }
        assert_eq!(found, marked, "in {name}");
    }
}

#[test]
fn private_keys_are_found_wherever_they_stand() {
    check(&[
        ("a.md", "Before\n«-----BEGIN RSA PRIVATE KEY-----\n@R\n@R\nAb==\n-----END RSA PRIVATE KEY-----»\nAfter"),
        ("a.txt", r#"{"k": "«-----BEGIN PRIVATE KEY-----\n@R\/@R\nAb==\n-----END PRIVATE KEY-----»\n"}"#),
        ("a.java", "s = \"«-----BEGIN EC PRIVATE KEY-----\" +\n  \"@R\" +\n  \"-----END EC PRIVATE KEY-----»\";"),
        ("a.log", "10:01 «-----BEGIN OPENSSH PRIVATE KEY-----\n10:01 @R\n10:02 @R»\n10:03 cut off"),
        ("a.txt", "«Private-Lines: 1\n@R\nPrivate-MAC: 0a1b»"),
        ("a.txt", "data: «LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQpN@R\n  @R@R»\nnext: one"),
        ("a.py", "if pem.startswith('-----BEGIN PRIVATE KEY-----'):\n    end = '-----END PRIVATE KEY-----'"),
        ("a.md", "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\n@R"),
        ("a.md", "-----BEGIN CERTIFICATE-----\n@R\n-----END CERTIFICATE-----"),
    ]);
}

#[test]
fn tokens_and_logins_are_found_in_any_file() {
    check(&[
        ("a.log", "pushing with «ghp_@R», then «sk-ant-api03-@R» and «AKIAZ7Q2W9X4T8R3H6J1»."),
        ("a.md", "redis://:«hunter22»@cache and postgres://app:«p@ss!w0rd»@db/app"),
        ("a.cs", "Open(\"Server=db;User Id=sa;Password=«Tr0ub4dor»;\")"),
        ("a.go", "dsn := \"host=db user=app password=«sesame» sslmode=off\"; other := \"app:«sesame»@tcp(db)/x\""),
        ("a.sh", "curl -u admin:«sesame» -H 'Authorization: Basic «YWRtaW46c2VzYW1l»' x?api_key=«@R»&page=2"),
        ("a.js", "fetch(url, {headers: {Authorization: \"Bearer «@R»\"}}); const apiKey = '«@R»';"),
        ("a.md", "Set DB_PASSWORD=«@R» first."),
    ]);
}

#[test]
fn a_settings_file_gives_up_the_values_of_secret_keys() {
    check(&[
        ("a.yml", "db:\n  password: «correct horse» # Ours.\n  api_key: '«sesame»'\n  pool: main"),
        ("a.yml", "env:\n- name: DB_PASSWORD\n  value: «sesame»\nclient_secret: |\n  «first\n  second»\nnext: one"),
        ("a.json", r#"{"clientSecret": "«se\"same»", "token": "«abc123def»", "user": "app"}"#),
        (
            "a.properties",
            "spring.datasource.password=«sesame»\nSMTP_PASS_PROD = «sesame»\nurl=${DB_PASSWORD:-«sesame»}",
        ),
        ("a.config", r#"<add key="ApiKey" value="«sesame»"/><password>«sesame»</password>"#),
        ("app.ini.bak", "secret_key_base=«0f1e2d3c4b5a69788796a5b4c3d2e1f0»"),
        ("settings.py", "SECRET_KEY = '«k!2+x#sesame»'\nPASSWORD = read('password')"),
        ("wp-config.php", "define('DB_PASSWORD', '«sesame99»');"),
    ]);
}

#[test]
fn a_secret_is_found_whatever_syntax_ties_it_to_its_name() {
    check(&[
        ("a.rs", r#"const API_KEY: &str = "«@R»"; let password = String::from("«@R»");"#),
        ("a.js", "const s = process.env.JWT_SECRET || '«@R»'; db.setPassword('«@R»'); const MAPS_KEY = '«@R»'"),
        ("a.md", "**Password:** `«@R»`\n| API key | «@R» |\n<td>API key</td><td>«@R»</td>"),
        ("a.sh", "export PGPASSWORD=«Walnut34!»\nmysql -u root -p«Walnut34!» app; twine --password «Walnut34!»"),
        ("a.sql", "CREATE USER app WITH PASSWORD '«Walnut34!»';"),
        ("Dockerfile", "ENV DB_PASSWORD «Walnut34!»"),
        (".envrc", "export db_password=«sesame»"),
        ("a.tf", "variable \"db_password\" {\n  type = string\n  default = \"«@R»\"\n}"),
        (
            "a.yml",
            "apiKeys:\n  - «@R»\npassword:\n  «Walnut34!»\nsecret: '«it''s»'\npasswd: «p4ss(word)9»\ndb_pass: «1.Walnut»",
        ),
        (
            "a.yml",
            "kind: Secret\ndata:\n  url: «cG9zdGdyZXM=»\ntype: Opaque\n---\nkind: ConfigMap\ndata:\n  url: there",
        ),
        ("a.properties", "a.password=«!Walnut34»\nurl=postgres://app:«ab/cd9Xy»@db/x"),
        ("a.toml", "password = \"\"\"«sesame»\"\"\"\ntoken = «@R@R@R@R@R@R@R@R@R»"),
        ("a.xml", "<password>\n  «sesame»\n</password><a name=\"secret\"><![CDATA[«sesame»]]></a>"),
        ("a.plist", "<key>API_KEY</key>\n<string>«@R»</string>"),
    ]);
}

#[test]
fn what_only_stands_for_a_secret_stays() {
    check(&[
        ("a.yml", "password: ${DB_PASSWORD}\ntoken: ${{ secrets.TOKEN }}\nsecret: !vault x\napi_key: <your key>"),
        ("a.yml", "max_tokens: 2000\ntoken_url: https://x/token\nid-token: write\npassword: 1234\nsecret: /run/db"),
        ("a.yml", "password: $2b$12$abcdefghijklmnopqrstuv\npassword:\n  type: string\nexistingSecret: db-login"),
        ("a.json", r#"{"registry-auth-token": "^5.0.1", "pad_token": "<pad>", "password": "Enter a password"}"#),
        ("a.yml", "key: ${SECRET_KEY:?Not set}\nurl: postgres://app:${DB_PASSWORD:?Not set}@db\npassword: foobar"),
        ("a.yml", "apiVersion: v1\nsecret: root-ca\ncertSecret: web\nnginx.io/auth-secret: default/login"),
        ("a.config", r#"<assembly publicKeyToken="89845dcd8080cc91"/>"#),
        ("a.json", r#"{"reset-password": "tsx reset.ts", "secret": "latest", "accessToken": "access_token"}"#),
        ("a.sh", "curl x && docker run -u www-data:www-data a; b.Server=host;b.Password=settings.Db;"),
        ("a.md", "Hide the password da39a3ee5e6b4b0d3255bfef95601890afd80709\nhttp://localhost:3000/a1/@scope"),
        ("locales/de.json", r#"{"password": "Kennwort"}"#),
        ("a.py", "connect(host=host, password=password)\npassword = form['password']\ntoken = next_token_v2(x)"),
        ("a.py", "headers['Authorization'] = 'Bearer ' + token\nurl = f'postgres://{user}:{pw}@{host}'"),
        ("a.md", "Authorization: Bearer <token>, https://user:password@host, ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"),
        ("a.md", "Bearer authentication uses task-@R, and commit da39a3ee5e6b4b0d3255bfef95601890afd80709."),
    ]);
}

#[test]
fn a_note_may_say_a_password_in_words() {
    check(&[
        ("note", "The password is \"«hunter22»\". DB_PASSWORD=«abc123xyz»."),
        ("note", "The token is refreshed hourly; password: $SECRET_V2. Try sk-learn-compatible-models."),
    ]);
}

#[test]
fn files_for_secrets_and_their_backups_are_known_by_name() {
    for name in ".env prod.env.local .env.bak id_rsa.old server.KEY~ credentials.json.2026-01-05 secrets.yml".split(' ')
    {
        assert!(holds_secrets(name), "{name}");
    }
    for name in ".env.example id_rsa.pub secrets.py jest.env.js env.rs credentials.md monkey".split(' ') {
        assert!(!holds_secrets(name), "{name}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn masking_keeps_all_other_text_on_its_line_and_offsets_with_it(
        lines in prop::collection::vec(("[a-z貘 ]{0,12}", 0..3usize), 1..8),
    ) {
        let key = format!("-----BEGIN PRIVATE KEY-----\n{RANDOM}\n-----END PRIVATE KEY-----");
        let secrets = [(String::new(), ""), (format!("ghp_{RANDOM}"), MASK), (key, "[secret]\n\n")];
        let (mut text, mut expected) = (String::new(), String::new());
        let (mut offsets, mut expected_offsets) = (Vec::new(), Vec::new());
        for (words, secret) in &lines {
            offsets.push(text.len());
            expected_offsets.push(expected.len());
            text += &format!("{words} {}\n", secrets[*secret].0);
            expected += &format!("{words} {}\n", secrets[*secret].1);
        }
        prop_assert_eq!(mask(&mut text, Context::Other, &mut offsets), expected.contains(MASK));
        prop_assert_eq!((text, offsets), (expected, expected_offsets));
    }

    #[test]
    fn any_text_can_be_masked(
        text in "(password|token|Bearer |://|Authorization|value|[:=@<>|/\"'\\\\ \n貘é]|a1B2c3D4e5){0,30}",
        context in prop::sample::select(&[Context::Settings, Context::SettingsInCode, Context::Note, Context::Other]),
    ) {
        let mut masked = text.clone();
        mask(&mut masked, context, &mut []);
        prop_assert_eq!(masked.matches('\n').count(), text.matches('\n').count());
    }
}
