//! The value of a key that is named as a password, secret, token or API key.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{
    file_names::Context,
    pattern::pattern,
    values::{is_literal, is_random, mixes_letters_and_digits},
};
use crate::text::is_among;

/// Longer names and values are not looked at, which bounds the work on a file that is one line.
const MAX_NAME: usize = 100;
const MAX_VALUE: usize = 8192;
/// Words that say which of several a secret is, as in `PASSWORD_PROD`.
const QUALIFIERS: &str = "prod production dev development staging test live old new value base b64 base64";
/// Words that make the `key` or `token` after them a credential, rather than that of a map or a parser.
const CREDENTIAL_WORDS: &str = "api access secret private auth oauth bearer refresh bot app client account service \
    encryption signing master license licence admin deploy github gitlab slack npm webhook";

static SECRET_WORD: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)pass|pwd|secret|token|key|auth"));
/// From the end of a name to the start of its value.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?: ["']?,?\s{1,40}["']?value["']?\ *[:=]\ *       # name: X, and then value: …
              | ["']\ *,\ *(?<argument>)                       # define('X', '…')
              | \\?["']?\]?[\ \t]*(?::=|=>|=|:)[\ \t]*(?:[|>][+-]?\n\ +(?<block>))?
              | >(?<element>)
              | \ is\ (?<sentence>) )"#,
    )
});

/// How sure a name makes it that its value is a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Name {
    Credential,
    /// `token`, `pass` and `auth` are also everyday words.
    Ambiguous,
}

struct Value<'a> {
    text: &'a str,
    range: Range<usize>,
    is_quoted: bool,
}

pub fn find(text: &str, context: Context) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut searched = 0;
    while let Some(word) = SECRET_WORD.find_at(text.as_bytes(), searched) {
        let name = name_around(text.as_bytes(), word.range());
        let secret = secret_after(text, name.clone(), context);
        searched = secret.as_ref().map_or(name.end, |secret| secret.end);
        secrets.extend(secret);
    }
    secrets
}

fn name_around(text: &[u8], word: Range<usize>) -> Range<usize> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let before = text[..word.start].iter().rev().take(MAX_NAME).take_while(is_in_name).count();
    let after = text[word.end..].iter().take(MAX_NAME).take_while(is_in_name).count();
    word.start - before..word.end + after
}

fn secret_after(text: &str, name: Range<usize>, context: Context) -> Option<Range<usize>> {
    if !text[name.end..].starts_with(['"', '\'', '\\', ']', ' ', '\t', '\n', ':', '=', '>']) {
        return None;
    }
    let kind = Name::of(&text[name.clone()])?;
    if text[..name.start].ends_with("${") {
        return default_of_variable(text, name.end).filter(|value| kind.is_set_to(&text[value.clone()]));
    }
    let assignment = ASSIGNMENT.captures(&text.as_bytes()[name.end..])?;
    let is = |form: &str| assignment.name(form).is_some();
    let start = name.end + assignment.get(0)?.end();
    let before = &text[..name.start];
    let line_start = before.bytes().rev().take(MAX_VALUE).take_while(|&byte| byte != b'\n');
    let starts_line = line_start.into_iter().all(|byte| b" \t-#;".contains(&byte));
    let value = if is("element") {
        element_text(text, start).filter(|_| before.ends_with('<'))?
    } else if is("block") {
        block_scalar(text, start)
    } else {
        value_at(text, start, context == Context::Settings && starts_line)?
    };
    if is("sentence") && context != Context::Note
        || is("argument") && !before.trim_end_matches(['"', '\'']).ends_with('(')
    {
        return None;
    }
    let is_secret = match context {
        Context::Settings if may_name_a_stored_secret(text, name.clone()) => is_random(value.text),
        Context::Settings => kind.is_set_to(value.text),
        Context::SettingsInCode if value.is_quoted && !is("argument") => {
            kind.is_set_to(value.text) && !value.text.contains(' ')
        }
        Context::SettingsInCode if value.is_quoted => mixes_letters_and_digits(value.text) && !is_name(value.text),
        Context::Note => is_random(value.text) || mixes_letters_and_digits(value.text) && value.text.len() >= 7,
        _ => is_random(value.text) && (value.is_quoted || !value.text.contains(['(', '[', '.'])),
    };
    (is_secret && is_literal(value.text) && !is_address(value.text)).then_some(value.range)
}

/// In a Kubernetes manifest, the key `secret` and annotations such as `example.io/auth-secret` do.
fn may_name_a_stored_secret(text: &str, name: Range<usize>) -> bool {
    let is_manifest = || text[..text.floor_char_boundary(1000)].contains("apiVersion:");
    (&text[name.clone()] == "secret" || text[..name.start].ends_with(".io/")) && is_manifest()
}

/// As in `${DB_PASSWORD:-default}`, where the name ends at `name_end`. After `:?` comes an error message.
fn default_of_variable(text: &str, name_end: usize) -> Option<Range<usize>> {
    let rest =
        text[name_end..].strip_prefix(':').filter(|rest| !rest.starts_with(['?', '+']))?.trim_start_matches(['-', '=']);
    let (value, _) = rest[..rest.floor_char_boundary(MAX_NAME)].split_once('}')?;
    let start = text.len() - rest.len();
    (is_literal(value) && !is_address(value) && !value.contains('\n')).then_some(start..start + value.len())
}

impl Name {
    /// By its last words, so that `token_url` and `max_tokens` are neither.
    fn of(name: &str) -> Option<Self> {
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
        if is_reference
            || is_among(&previous, "hashed encrypted use has is require show")
            || words.contains(&"public".into())
        {
            None
        } else if ["password", "passwd", "passphrase", "secret"].iter().any(|noun| last.ends_with(noun))
            || is_among(&last, "pwd pass") && !previous.is_empty()
            || is_of_credential("key")
            || is_of_credential("token")
        {
            Some(Self::Credential)
        } else {
            is_among(&last, "token pass pwd auth").then_some(Self::Ambiguous)
        }
    }

    /// Whether a settings file gives a secret with `value`, rather than a label or a description.
    fn is_set_to(self, value: &str) -> bool {
        let is_sentence = value.contains(' ') && (value.starts_with(char::is_uppercase) || value.contains(['(', ',']));
        match self {
            Self::Credential => {
                value.is_ascii() && !is_sentence || mixes_letters_and_digits(value) && !value.contains(' ')
            }
            Self::Ambiguous => is_random(value) || mixes_letters_and_digits(value) && !value.contains([' ', '.']),
        }
    }
}

/// In small letters. `dbPassword2` is `db`, `password` and `2`.
fn words_of(name: &str) -> Vec<String> {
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

fn is_name(value: &str) -> bool {
    value.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_') && value.contains('_')
}

/// A path, a URL or a version says where a secret is, or which package handles it.
fn is_address(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start)) && !is_random(value);
    let is_file = [".pem", ".key", ".json", ".txt", ".p12", ".js"].iter().any(|ending| value.ends_with(ending));
    let version = value.trim_start_matches(['^', '~', '>', '<', '=', 'v']).split('.').next().unwrap_or_default();
    let is_version = value.contains('.') && version.len() <= 3 && version.parse::<u32>().is_ok();
    is_path || is_file || is_version || ["://", "workspace:", "npm:"].iter().any(|mark| value.contains(mark))
}

/// A value without quotes ends at the first space, unless it `fills_line`, as in YAML.
fn value_at(text: &str, start: usize, fills_line: bool) -> Option<Value<'_>> {
    let rest = &text[start..text.floor_char_boundary(start + MAX_VALUE)];
    let line = rest.lines().next()?;
    if let Some(quote) = ["\\\"", "\"", "'", "`"].into_iter().find(|quote| line.starts_with(quote)) {
        let inside = &line[quote.len()..];
        let (length, _) = inside.match_indices(quote).find(|(at, _)| !inside[..*at].ends_with('\\'))?;
        let start = start + quote.len();
        return Some(Value { text: &inside[..length], range: start..start + length, is_quoted: true });
    }
    // These open a list, a map, a comment, or one of YAML's tags or aliases.
    if line.starts_with(['[', '{', '#', '<']) || line.starts_with(['!', '*', '&']) && !is_random(line) {
        return None;
    }
    let value = if fills_line {
        [" #", " ;", " \\"].iter().fold(line, |line, comment| line.split(comment).next().unwrap_or(line)).trim_end()
    } else {
        line.split([' ', '\t', '"', '\'', '`', ',', ';', '&', '\\']).next()?.trim_end_matches(['.', ')', '}', ']'])
    };
    let is_expression =
        value.contains('(') && !is_random(value) || line[value.len()..].starts_with('}') && value.contains('{');
    (!is_expression).then(|| Value { text: value, range: start..start + value.len(), is_quoted: false })
}

/// The text of an XML element.
fn element_text(text: &str, start: usize) -> Option<Value<'_>> {
    let (value, _) = text[start..text.floor_char_boundary(start + MAX_VALUE)].lines().next()?.split_once("</")?;
    Some(Value { text: value, range: start..start + value.len(), is_quoted: true })
}

/// YAML's `|` and `>`: the line at `start`, and those after it that are indented as far. Its text is the first line.
fn block_scalar(text: &str, start: usize) -> Value<'_> {
    let indentation = &text[text[..start].trim_end_matches(' ').len()..start];
    let mut lines = text[start..].split('\n');
    let first = lines.next().unwrap_or_default();
    let more: usize = lines.take_while(|line| line.starts_with(indentation)).map(|line| line.len() + 1).sum();
    Value { text: first, range: start..start + first.len() + more, is_quoted: true }
}
