//! What a query asks for, besides its words: a symbol, a file, or files of some role.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::{document::Role, support::text::is_among};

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

    /// Whether it could not be a word of prose.
    pub fn is_code(&self) -> bool {
        is_written_as_name(&self.written, &self.written, true)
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
        let words = written.iter().flat_map(|word| word.split(['(', ')', ':', ',', '/']));
        intent.asked_roles = asked_roles(&Vec::from_iter(words.map(|word| bare(word).to_lowercase())));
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

    /// The title of a report looks nothing up, and that of a task asks for no kind of file.
    pub fn of_title(title: &str, is_task: bool) -> Self {
        let mut intent = Self { is_lookup: false, spaced_file: None, ..Self::of(title) };
        intent.asked_roles.retain(|_| !is_task);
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

/// The kinds of file that `words` ask for. A word with an everyday meaning, such as "lock", needs another beside it.
fn asked_roles(words: &[String]) -> Vec<Role> {
    let count = |wanted: &str| words.iter().filter(|word| is_among(word, wanted)).count();
    let is_only = |wanted: &str| words.len() == 1 && count(wanted) == 1;
    let is_pair = |first: &str, second: &str| {
        words.windows(2).any(|pair| is_among(&pair[0], first) && is_among(&pair[1], second))
    };
    let has_version_number = words
        .iter()
        .any(|word| word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()) && word.contains('.'));
    let of_releases = "changes changed history release released releases version";
    let asked = [
        (Role::Test, count("test tests tested testing specs unittest testcase fixture fixtures") > 0),
        (
            Role::Example,
            count("example examples demo demos benchmark benchmarks") > 0
                || is_only("samples")
                || is_pair("sample", "code app application program project")
                || is_pair("code", "sample samples"),
        ),
        (
            Role::Changelog,
            count("changelog") > 0
                || count(of_releases) + usize::from(has_version_number) > 1
                || is_only(of_releases)
                || is_pair("release", "notes")
                || is_pair("what breaking recent latest last", "changed changes release"),
        ),
        (Role::Licence, count("license licence licensed licensing copyright warranty") > 0),
        (
            Role::LockFile,
            count("lockfile lockfiles") > 0
                || is_pair("lock", "file files")
                || count("locked pinned") > 0 && count("version versions dependency dependencies") > 0,
        ),
        (
            Role::Text,
            count("doc docs documentation documented readme guide tutorial") > 0 || is_pair("the user", "manual"),
        ),
    ];
    asked.into_iter().filter_map(|(role, is_asked)| is_asked.then_some(role)).collect()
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
    }

    #[test]
    fn a_stray_word_asks_for_no_kind_of_file() {
        for (role, asking, stray) in [
            (Role::Test, "test(pool): cover it", "test_client"),
            (Role::LockFile, "which serde is in the lock file", "parking lot lock"),
            (Role::Changelog, "what is new in version 2.1", "release the connection"),
            (Role::Example, "sample code for uploads", "sample rate"),
            (Role::Text, "what the manual says of retries", "manual retries"),
        ] {
            assert!(Intent::of(asking).asks_for(role) && !Intent::of(stray).asks_for(role), "{role:?}");
        }
    }
}
