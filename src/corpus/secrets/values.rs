//! Tells a literal secret from a placeholder or a reference to a secret.

use crate::support::text::is_among;

/// Substrings that mark a value as a placeholder.
const PLACEHOLDER_MARKS: [&str; 19] = [
    "xxx",
    "***",
    "...",
    "…",
    "your",
    "example",
    "changeme",
    "change_me",
    "change-me",
    "changethis",
    "replace",
    "placeholder",
    "redacted",
    "dummy",
    "insert",
    "_here",
    "-here",
    "00000000",
    "[secret",
];
/// Common words and keywords that are not secrets when they are used as a value.
const PLAIN_WORDS: &str = "true false null none nil yes no on off undefined empty required optional string str text \
    read write inherit auto default todo tbd env hidden masked p pw pwd pass passwd password passphrase secret token key \
    apikey credentials user username foo bar foobar baz test value latest";
/// The prefixes of password hashes.
const HASH_PREFIXES: [&str; 9] = ["pbkdf2", "argon2", "bcrypt", "scrypt", "scram-", "sha1", "sha256", "sha512", "md5$"];

pub fn is_placeholder(value: &str) -> bool {
    if is_random(value) {
        // A long random string may contain a short placeholder mark by chance, so check only the unmistakable ones.
        return ["xxxxx", "XXXXX", "EXAMPLE", "00000000", "..."].iter().any(|mark| value.contains(mark));
    }
    let lower = value.to_lowercase();
    PLACEHOLDER_MARKS.iter().any(|mark| lower.contains(mark))
}

/// Whether `value` is a literal, rather than a placeholder, a variable reference, a number or a hash.
pub fn is_literal(value: &str) -> bool {
    const SHORTEST: usize = 4;
    let lower = value.to_lowercase();
    let is_number = value.chars().all(|c| !c.is_alphabetic());
    let is_hash = HASH_PREFIXES.iter().any(|prefix| lower.starts_with(prefix)) && value.contains(['$', ':']);
    let words = || lower.split(['_', '-', ' ']).map(|word| word.strip_prefix("my").unwrap_or(word));
    let is_plain = words().all(|word| word.is_empty() || is_among(word, PLAIN_WORDS));
    value.len() >= SHORTEST && !(is_number || is_hash || is_plain || is_placeholder(value) || is_reference(value))
}

/// Whether `value` is a variable, a template slot or a lookup, in the syntax of any common tool.
fn is_reference(value: &str) -> bool {
    const OPENINGS: [&str; 19] = [
        "required|",
        "ENC[",
        "ENC(",
        "env:",
        "env.",
        "env(",
        "vault:",
        "op://",
        "arn:",
        "urn:",
        "ref+",
        "file:",
        "var.",
        "local.",
        "data.",
        "os.",
        "process.",
        "secrets.",
        "projects/",
    ];
    let is_name = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_.:-".contains(c));
    let is_variable = value.contains('_')
        && value.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        && !is_random(value);
    let is_enclosed = [('<', '>'), ('{', '}'), ('[', ']'), ('(', ')'), ('%', '%'), ('@', '@'), ('_', '_')]
        .iter()
        .any(|&(open, close)| value.starts_with(open) && value.ends_with(close));
    let is_crypt_hash = value.starts_with('$') && value.matches('$').count() >= 3;
    is_variable
        || is_enclosed
        || is_crypt_hash
        || value.strip_prefix(['$', '%', ':']).is_some_and(|name| is_name(name) && !is_random(name))
        || ["${", "$(", "{{", "{%", "#{", "%(", "%{", "<%", "{}", "{SHA}", "{SSHA}"]
            .iter()
            .any(|mark| value.contains(mark))
        || OPENINGS.iter().any(|opening| value.starts_with(opening))
}

/// Whether `value` looks random: it switches between digits, upper case and lower case more often than words do.
pub fn is_random(value: &str) -> bool {
    const SHORTEST: usize = 16;
    let is_change = |pair: &&[u8]| {
        pair[0].is_ascii_alphanumeric()
            && pair[1].is_ascii_alphanumeric()
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    let changes = value.as_bytes().windows(2).filter(is_change).count();
    let needed = if value.contains(|c: char| c.is_ascii_digit()) { 4 } else { 8 };
    value.len() >= SHORTEST && !value.contains(' ') && changes >= needed && changes * 5 >= value.len().min(100)
}

/// Whether `value` is a path, a URL or a version, which locates a secret or a package but is not a secret.
pub fn is_address(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start)) && !is_random(value);
    let is_file = [".pem", ".key", ".json", ".txt", ".p12", ".js"].iter().any(|ending| value.ends_with(ending));
    let version = value.trim_start_matches(['^', '~', '>', '<', '=', 'v']).split_once('.');
    let is_version = version.is_some_and(|(major, rest)| {
        major.parse::<u8>().is_ok() && rest.starts_with(|c: char| c.is_ascii_digit() || "x*".contains(c))
    });
    is_path || is_file || is_version || ["://", "workspace:", "npm:"].iter().any(|mark| value.contains(mark))
}

/// Whether `value` looks random or like a password that a person chose, and not like an identifier.
pub fn looks_like_password(value: &str) -> bool {
    let is_name = is_snake_case(value) || value.contains([' ', '.', '/']);
    is_random(value) || value.len() >= 8 && mixes_letters_and_digits(value) && !is_name
}

pub fn is_snake_case(value: &str) -> bool {
    value.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_') && value.contains('_')
}

/// Whether `value` has at least 6 bytes, with both letters and digits, as passwords do and words do not.
pub fn mixes_letters_and_digits(value: &str) -> bool {
    value.len() >= 6 && value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic)
}
