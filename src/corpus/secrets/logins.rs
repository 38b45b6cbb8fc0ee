//! Finds credentials in URLs, connection strings, HTTP headers and command lines.

use std::{ops::Range, sync::LazyLock};

use base64::{Engine, prelude::BASE64_STANDARD};
use regex::bytes::Regex;

use super::{
    pattern::pattern,
    values::{is_literal, is_random, looks_like_password, mixes_letters_and_digits},
};

/// A regex that captures a candidate, and a test of the whole match and the candidate that confirms a secret.
type Rule = (Regex, fn(&str, &str) -> bool);

static RULES: LazyLock<[Rule; 8]> = LazyLock::new(|| {
    [
        // postgres://user:password@host. A password may itself hold an @.
        (pattern(r#"://[^\s/:@"'`<>]*:([^\s/"'`<>]+)@[\w\[$\{%<-]"#), |_, password| is_literal(password)),
        // A URL password that contains `/`. It must start with a letter, to tell it from a port and a path.
        (pattern(r#"://[\w.-]+:([[:alpha:]][\w+=-]*/[\w+/=-]+)@\w"#), |_, password| {
            is_literal(password) && mixes_letters_and_digits(password)
        }),
        // Go's user:password@tcp(host)
        (pattern(r#"\w:([^\s:"'`]+)@(?:tcp|unix)\("#), |_, password| is_literal(password)),
        // Server=db;Password=…, and libpq's host=db password=…
        (
            pattern(
                r#"(?i: (?:server|source|host|dbname|database|uid|user(?:\ ?id|name)?|accountname|endpoint|keyname)=[^\s;,"'`]+
                   (?:;[^\n"'`]{0,200}?|(?:\ \w+=[^\s,"'`]+){0,8}\ ) \b(?:password|pwd|accountkey|sharedaccesskey)= ) ([^\s;"'`]+)"#,
            ),
            |whole, password| {
                let is_field = whole.to_lowercase().contains(".password=");
                is_literal(password) && !password.ends_with([',', ')']) && !is_field
            },
        ),
        // A query string.
        (
            pattern(
                r#"[?&](?i:password|pwd|sig|(?:client_)?secret|(?:access_|auth_|private_|api_)?token|(?:api[_-]?)?key)=([\w%+/=.~!-]+)"#,
            ),
            |whole, value| {
                let is_password = whole[1..].starts_with(['p', 'P']) && !whole.contains("private_");
                is_literal(value)
                    && (is_random(value) || is_password && mixes_letters_and_digits(&value.replace("%20", " ")))
            },
        ),
        (
            pattern(
                r#"(?: (?i:authorization)\\?["'\]]*\ *(?:[:,]|=>?)\ *\\?["'`]?(?:(?i:bearer|basic|token|bot|apikey)\ +)? | \bBearer\ + )
                   ([\w.~+/-]{8,}=*)"#,
            ),
            |whole, value| is_literal(value) && is_sent_credential(&whole[..whole.len() - value.len()], value),
        ),
        (pattern(r#"\bcurl\ [^\n|]{0,200}?(?:-u|--user)\ ["']?[^\s:"']+:([^\s"'`]+)"#), |whole, password| {
            is_literal(password) && !whole.contains(" && ")
        }),
        // Passwords given as arguments in shell commands and SQL, such as `mysql -p…` or `IDENTIFIED BY …`.
        (
            pattern(
                r#"(?: \b(?:mysql|mariadb)[^\n|&]{0,100}[\ "']-p | (?:sshpass|docker\ login[^\n|&]{0,100})\ -p\ ?
                     | (?:PASSWORD|IDENTIFIED\ BY|ConvertTo-SecureString)\  ) ["']? ([^\s"'`;]+)"#,
            ),
            |_, password| is_literal(password) && looks_like_password(password),
        ),
    ]
});

pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    RULES.iter().flat_map(move |(pattern, is_secret)| {
        pattern.captures_iter(text.as_bytes()).filter_map(move |groups| {
            let (whole, value) = (groups.get(0)?.range(), groups.get(1)?.range());
            is_secret(text.get(whole)?, text.get(value.clone())?).then_some(value)
        })
    })
}

/// Whether the `value` after `Authorization:` or `Bearer` is a credential, rather than an identifier or a word.
fn is_sent_credential(header: &str, value: &str) -> bool {
    let header = header.to_lowercase();
    let has_scheme = header.contains("authorization") && header.trim_end().ends_with(char::is_alphabetic);
    let is_login = || BASE64_STANDARD.decode(value).is_ok_and(|login| login.is_ascii() && login.contains(&b':'));
    is_random(value) || has_scheme && (mixes_letters_and_digits(value) || is_login())
}
