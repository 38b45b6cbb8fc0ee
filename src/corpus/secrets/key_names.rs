//! What the name of a key, a variable or an option says about its value.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::pattern::pattern;
use crate::support::text::is_among;

/// Longer names are cut, which bounds the work on a file that is one line.
const MAX_NAME: usize = 100;
/// Trailing words that only qualify a secret's name, such as `PROD` in `PASSWORD_PROD`.
const QUALIFIERS: &str = "prod production dev development staging test live old new value base b64 base64";
/// Words that mark a following `key` or `token` as a credential, rather than a map key or a parser token.
const CREDENTIAL_WORDS: &str = "api access secret private auth oauth bearer refresh bot app client account service \
    encryption decryption validation preshared signing master license licence admin deploy github gitlab slack npm webhook";

static SECRET_WORD: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)pass|pwd|secret|token|key|auth|(?-i:SALT)"));

/// How strongly a name suggests that its value is a secret.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// `CACHE_KEY` may be anything.
    Low,
    /// `token`, `pass` and `auth` are also everyday words, and `reset_password` may be a command.
    Medium,
    High,
}

/// Finds the next name at or after `start` that contains a word such as `password`, `token` or `key`.
pub fn next_name(text: &str, start: usize) -> Option<Range<usize>> {
    let word = SECRET_WORD.find_at(text.as_bytes(), start)?.range();
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let before = text[..word.start].bytes().rev().take(MAX_NAME).take_while(is_in_name).count();
    let after = text[word.end..].bytes().take(MAX_NAME).take_while(is_in_name).count();
    let name_start = word.start - before;
    let label = ["API ", "api ", "Api "].into_iter().find(|label| text[..name_start].ends_with(label));
    Some(name_start - label.map_or(0, str::len)..word.end + after)
}

impl Certainty {
    /// Classifies `name` by its last words, so `token_url` and `max_tokens` give `None`.
    pub fn of(name: &str) -> Option<Self> {
        let mut words = words_of(name);
        while words.pop_if(|word| is_among(word, QUALIFIERS) || word.parse::<u32>().is_ok()).is_some() {}
        let last = words.pop()?;
        let previous = words.pop().unwrap_or_default();
        let is_of_credential = |noun: &str| {
            let qualifier = last.strip_suffix(noun).map(|start| if start.is_empty() { &previous } else { start });
            qualifier.is_some_and(|qualifier| is_among(qualifier, CREDENTIAL_WORDS))
        };
        // Kubernetes refers to a stored secret by its name, as in `tlsSecret: web`.
        let is_reference = last == "secret" && is_among(&previous, "existing ca cert tls ssl pull");
        let is_public = previous == "public" || words.contains(&"public".into());
        let is_password = ["password", "passwd", "passphrase", "secret"].iter().any(|noun| last.ends_with(noun))
            || is_among(&last, "pwd pass") && !previous.is_empty()
            || is_among(&last, "requirepass masterauth");
        if is_reference || is_public || is_among(&previous, "hashed encrypted use has is require show") {
            None
        } else if is_password && is_among(&previous, "reset change generate forgot update confirm rotate") {
            Some(Self::Medium)
        } else if is_password || is_of_credential("key") || is_of_credential("token") {
            Some(Self::High)
        } else if is_among(&last, "token pass pwd auth") {
            Some(Self::Medium)
        } else {
            let is_constant_key = is_among(&last, "key salt") && !previous.is_empty() && is_in_capitals(name);
            (is_constant_key || is_of_credential("keys") || is_of_credential("tokens")).then_some(Self::Low)
        }
    }
}

/// Whether `name` has no lower-case letters, like an environment variable or a constant.
pub fn is_in_capitals(name: &str) -> bool {
    !name.contains(char::is_lowercase)
}

/// Splits `name` into lower-case words: `dbPassword2` gives `db`, `password` and `2`.
pub fn words_of(name: &str) -> Vec<String> {
    let parts = name.as_bytes().chunk_by(|a, b| {
        a.is_ascii_digit() && b.is_ascii_digit()
            || a.is_ascii_uppercase() && b.is_ascii_alphabetic()
            || a.is_ascii_lowercase() && b.is_ascii_lowercase()
    });
    parts
        .filter(|part| part[0].is_ascii_alphanumeric())
        .map(|part| String::from_utf8_lossy(part).to_lowercase())
        .collect()
}
