//! What a query asks for, besides its words: a symbol, a file, or files of some role.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::document::Role;

const MAX_NAMES: usize = 12;
/// Words that may surround a name in a query that only looks the name up.
static FILLER: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "a an the of for in is are where what how find show me open read go to see \
    defined definition declared declaration implemented implementation source code \
    class struct enum trait interface type function func fn def method macro const constant file"
        .split_whitespace()
        .collect()
});

/// More filler words, ignored only if the remaining word is clearly written as an identifier or a file name.
static MORE_FILLER: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "explain describe tell about does do work works signature used use called".split_whitespace().collect()
});

#[derive(Debug, Default)]
pub struct Intent {
    pub names: Vec<Name>,
    /// The query is one name, and perhaps some filler.
    pub is_lookup: bool,
    /// The whole query, if it may be the name of a file that has spaces in it.
    pub spaced_file: Option<Name>,
    /// The query asks how to do something, which docs answer better than code.
    pub asks_how_to: bool,
    asked_roles: Vec<Role>,
}

/// Something in a query that is written as the name of a symbol or a file.
#[derive(Debug)]
pub struct Name {
    pub written: String,
}

impl Name {
    fn parts(&self) -> impl Iterator<Item = &str> {
        self.written
            .rsplit(['.', ':', '#', '>', '\\'])
            .map(|part| part.trim_end_matches('-'))
            .filter(|part| !part.is_empty())
    }

    /// The `send` of `Client.send`.
    pub fn symbol(&self) -> &str {
        self.parts().next().unwrap_or_default()
    }

    /// The `Client` of `Client.send`.
    pub fn owner(&self) -> Option<&str> {
        self.parts().nth(1)
    }

    pub fn file_name(&self) -> &str {
        self.written.rsplit('/').next().unwrap_or_default()
    }
}

impl Intent {
    pub fn of(query: &str) -> Self {
        let query = without_arguments(query.trim());
        let written: Vec<_> = query.split_whitespace().collect();
        let is_filler = |word: &str| FILLER.contains(word.trim_end_matches('?'));
        let mut telling = written.iter().enumerate().filter(|(position, word)| {
            written.len() == 1 || !(is_filler(word) || *position == 0 && is_filler(&word.to_lowercase()))
        });
        let only = telling.next().filter(|_| telling.next().is_none()).map(|(_, word)| bare(word));
        let opening = written.iter().take(3).map(|word| word.to_lowercase() + " ").collect::<String>();
        let asks_how_to = ["how to ", "how do i ", "how can i ", "how do we ", "how do you ", "can i "]
            .iter()
            .any(|known| opening.starts_with(known));
        let mut intent = Self { asks_how_to, ..Self::default() };
        // A role word inside an identifier, such as the `test` of `test_client`, does not ask for that role.
        for word in written.iter().flat_map(|word| word.split(['(', ')', ':', ',', '/'])).map(bare) {
            intent.asked_roles.extend(role_asked_by(&word.to_lowercase()));
        }
        if let Some(only) = only.filter(|only| !only.is_empty()) {
            return Self { names: vec![Name { written: only.to_owned() }], is_lookup: true, ..intent };
        }
        for (position, word) in written.iter().enumerate() {
            let name = bare(word);
            let opens_sentence = position == 0 || written[position - 1].ends_with([':', '.']);
            if is_written_as_name(word, name, opens_sentence) && intent.names.iter().all(|known| known.written != name)
            {
                intent.names.push(Name { written: name.to_owned() });
            }
        }
        intent.names.truncate(MAX_NAMES);
        let is_around_name = |word: &&&str| {
            let word = bare(word).to_lowercase();
            FILLER.contains(&*word) || MORE_FILLER.contains(&*word)
        };
        let others: Vec<_> = written.iter().filter(|word| !is_around_name(word)).collect();
        if let [only] = others[..]
            && is_written_as_name(only, bare(only), true)
        {
            return Self { names: vec![Name { written: bare(only).to_owned() }], is_lookup: true, ..intent };
        }
        let has_extension = written.last().is_some_and(|last| bare(last).contains('.'));
        intent.spaced_file = has_extension.then(|| Name { written: query.to_owned() });
        intent
    }

    pub fn asks_for(&self, role: Role) -> bool {
        self.asked_roles.contains(&role)
    }
}

/// Strips the argument list that ends a query: `send(a, b)` becomes `send`.
fn without_arguments(query: &str) -> &str {
    let call = query.split_once('(').filter(|(name, rest)| {
        name.ends_with(char::is_alphanumeric)
            && rest.find(')').is_some_and(|close| close > 0 && close + 1 == rest.len())
    });
    call.map_or(query, |(name, _)| name)
}

/// Strips quotes, arguments and punctuation from around `word`.
fn bare(word: &str) -> &str {
    let word = word.trim_start_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$'));
    let word = word.split(['(', '<', '`', '\'', '’', '[']).next().unwrap_or_default();
    word.trim_end_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '!'))
}

fn is_written_as_name(word: &str, name: &str, opens_sentence: bool) -> bool {
    let has_capital = name.chars().skip(usize::from(opens_sentence)).any(char::is_uppercase);
    let is_marked = word.starts_with(['`', '.']) || word.contains("()") || name.contains(['_', '.', ':', '#', '/']);
    name.contains(char::is_alphabetic) && (has_capital || is_marked)
}

fn role_asked_by(word: &str) -> Option<Role> {
    Some(match word {
        "test" | "tests" | "tested" | "testing" | "specs" | "unittest" | "testcase" | "fixture" | "fixtures" => {
            Role::Test
        }
        "example" | "examples" | "sample" | "samples" | "demo" | "demos" | "benchmark" | "benchmarks" => Role::Example,
        "changelog" | "changes" | "changed" | "history" | "release" | "released" | "releases" | "version" => {
            Role::Changelog
        }
        "license" | "licence" | "licensed" | "licensing" | "copyright" | "warranty" => Role::Licence,
        "lock" | "lockfile" | "locked" | "pinned" => Role::LockFile,
        "doc" | "docs" | "documentation" | "documented" | "readme" | "guide" | "tutorial" | "manual" => Role::Text,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_told_from_words() {
        for (query, is_lookup, names) in [
            ("logger", true, "logger"),
            ("Where is `Client::send()` defined?", true, "Client::send"),
            ("Explain parse_header(a, b)", true, "parse_header"),
            ("User#save!", true, "User#save!"),
            ("class Type", true, "Type"),
            ("Retry logic in the Pool's get_conn and src/net.rs", false, "Pool get_conn src/net.rs"),
            ("how do retries work", false, ""),
        ] {
            let intent = Intent::of(query);
            let found: Vec<_> = intent.names.iter().map(|name| name.written.as_str()).collect();
            assert_eq!((intent.is_lookup, found.join(" ").as_str()), (is_lookup, names), "{query}");
        }
        assert!(
            Intent::of("test(pool): cover it").asks_for(Role::Test) && !Intent::of("test_client").asks_for(Role::Test)
        );
    }
}
