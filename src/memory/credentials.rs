//! Notices what looks like a credential. It only warns, so it prefers the usual forms to catching every one.

const TOKEN_PREFIXES: [&str; 21] = [
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_live_",
    "rk_live_",
    "xoxb-",
    "xoxp-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "npm_",
    "pypi-",
    "hf_",
    "eyJ",
    "SG.",
];
const SECRET_NAMES: [&str; 6] = ["password", "passwd", "secret", "token", "api_key", "apikey"];

pub fn seems_to_hold_credential(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().collect();
    let mut tokens = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c));
    text.contains("PRIVATE KEY-----")
        || tokens.any(is_token)
        || words.iter().any(|word| has_login(word))
        || is_assigned(&words)
}

fn is_token(word: &str) -> bool {
    let mut rests = TOKEN_PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix));
    rests.any(|rest| rest.len() >= 16 && rest.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()))
}

/// As in `postgres://user:password@host`.
fn has_login(word: &str) -> bool {
    let login = word.split_once("://").and_then(|(_, rest)| rest.split('/').next()?.split_once('@'));
    login.and_then(|(login, _)| login.split_once(':')).is_some_and(|(_, password)| is_literal(password))
}

/// As in `PASSWORD=value`, `token: value` or "the password is value".
fn is_assigned(words: &[&str]) -> bool {
    let parts: Vec<_> = words
        .iter()
        .flat_map(|word| word.split(['=', ':']))
        .map(|part| part.trim_matches(['"', '\'', '`', ',', '.']))
        .filter(|part| !matches!(*part, "" | "is"))
        .collect();
    parts.windows(2).any(|pair| {
        let is_random = pair[1].len() >= 7
            && pair[1].contains(|c: char| c.is_ascii_digit())
            && pair[1].contains(char::is_alphabetic);
        is_random && is_literal(pair[1]) && SECRET_NAMES.iter().any(|name| pair[0].to_lowercase().ends_with(name))
    })
}

/// Rather than a variable or a placeholder.
fn is_literal(value: &str) -> bool {
    !value.is_empty() && !value.starts_with(['$', '<', '{', '*', '%'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_told_from_talk_about_them() {
        let token = format!("Use ghp_{}.", "a1B2".repeat(9));
        for text in [&token, "postgres://app:pw@db/x", "DB_PASSWORD=abc123xyz", "The password is \"hunter22\"."] {
            assert!(seems_to_hold_credential(text), "{text}");
        }
        for text in [
            "The token expires hourly.",
            "postgres://app:${PW}@db:5432",
            "password: $SECRET_V2",
            "Try sk-learn-compatible-models.",
        ] {
            assert!(!seems_to_hold_credential(text), "{text}");
        }
    }
}
