//! Turns words into terms: folded, split and stemmed. Documents and queries go through the same code.

mod language;
mod stopwords;
mod words;

use arrayvec::{ArrayString, ArrayVec};
use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::HashMap;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use xxhash_rust::xxh3::xxh3_64;

use self::language::Grammar;
pub use self::{
    language::NaturalLanguage,
    words::{is_unspaced, parts, words},
};
use crate::support::text::first_chars;

/// Long enough for a SHA-512 in hexadecimal.
const LONGEST_TERM: usize = 128;
/// Past this many distinct words the memo starts afresh, which bounds its memory.
const MEMO_SIZE: usize = 400_000;
/// Words are looked up this many at a time, so that their cache misses overlap. That saves 4% of indexing.
const BATCH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermRole {
    /// A word, or one part of an identifier.
    Word,
    Stopword,
    /// A whole identifier, laid over its parts.
    Whole,
}

/// A term as the ranker sees it: 30 bits of its hash, and its role.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct TokenHash(u32);

impl TokenHash {
    fn new(term: &str, role: TermRole) -> Self {
        Self((xxh3_64(term.as_bytes()) as u32) << 2 | role as u32)
    }

    /// The hash of the term's text alone, without its role.
    pub fn hash(self) -> u32 {
        self.0 >> 2
    }

    pub fn role(self) -> TermRole {
        match self.0 & 3 {
            0 => TermRole::Word,
            1 => TermRole::Stopword,
            _ => TermRole::Whole,
        }
    }
}

pub fn term_hash(term: &str) -> u32 {
    TokenHash::new(term, TermRole::Word).hash()
}

/// A run of terms in both forms.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// The terms as an engine indexes them: each is followed by a space.
    pub text: String,
    pub tokens: Vec<TokenHash>,
}

impl Terms {
    fn push(&mut self, term: &str, role: TermRole) {
        let term = first_chars(term, LONGEST_TERM);
        if !term.is_empty() {
            self.text.push_str(term);
            self.text.push(' ');
            self.tokens.push(TokenHash::new(term, role));
        }
    }
}

/// Turns text into terms. It caches the words that it has seen, so each job needs a clone of its own.
#[derive(Clone)]
pub struct Analyzer {
    grammar: Grammar,
    /// The terms of each word seen so far, by the word's hash.
    memo: HashMap<u64, Memo>,
    known: Terms,
}

#[derive(Clone, Copy)]
enum Memo {
    /// Most words are one short term, which is kept here to save two trips to memory.
    Plain { token: TokenHash, text: ArrayString<12> },
    /// The start and end of its terms in `known`: text first, then tokens.
    Compound([u32; 4]),
}

impl Analyzer {
    pub fn new(language: NaturalLanguage) -> Self {
        Self { grammar: Grammar::of(language), memo: HashMap::default(), known: Terms::default() }
    }

    pub fn language(&self) -> NaturalLanguage {
        self.grammar.language
    }

    pub fn terms(&mut self, text: &str) -> Terms {
        let mut terms = Terms::default();
        self.append(text, &mut terms);
        terms
    }

    /// The hashes of the terms of `text` that are not stopwords.
    pub fn key_terms(&self, text: &str) -> foldhash::HashSet<u32> {
        self.clone()
            .terms(text)
            .tokens
            .into_iter()
            .filter(|token| token.role() != TermRole::Stopword)
            .map(TokenHash::hash)
            .collect()
    }

    /// The terms that any text has which has `text`, even as a part of a longer word such as `text.py`.
    pub fn terms_within(&self, text: &str) -> Vec<String> {
        let Terms { text, tokens } = self.clone().terms(text);
        let parts = text.split(' ').zip(tokens).filter(|(_, token)| token.role() != TermRole::Whole);
        parts.map(|(term, _)| term.to_owned()).collect()
    }

    pub fn append(&mut self, text: &str, terms: &mut Terms) {
        let mut words = words(text).map(|span| &text[span]).map(|word| (word, xxh3_64(word.as_bytes())));
        let mut batch = ArrayVec::<_, BATCH>::new();
        loop {
            batch.extend(words.by_ref().take(BATCH));
            if batch.is_empty() {
                return;
            }
            // Unlike `all`, a fold does not wait for one look-up before it starts the next.
            let is_all_known = batch.iter().fold(true, |so_far, (_, key)| so_far & self.memo.contains_key(key));
            for (word, key) in batch.drain(..) {
                if !is_all_known {
                    self.memorize(key, word);
                }
                let (text, tokens) = self.recall(key);
                terms.text.push_str(text);
                terms.tokens.extend_from_slice(tokens);
            }
        }
    }

    /// Returns each term of `word` as text and as a token.
    pub fn terms_of(&mut self, word: &str) -> Vec<(String, TokenHash)> {
        let (text, tokens) = self.word(word);
        text.split(' ').map(str::to_owned).zip(tokens.iter().copied()).collect()
    }

    /// The terms of one of [`words`].
    pub fn word(&mut self, word: &str) -> (&str, &[TokenHash]) {
        let key = xxh3_64(word.as_bytes());
        self.memorize(key, word);
        self.recall(key)
    }

    fn recall(&self, key: u64) -> (&str, &[TokenHash]) {
        match &self.memo[&key] {
            Memo::Plain { token, text } => (text, std::slice::from_ref(token)),
            Memo::Compound(bounds) => {
                let [text_start, text_end, tokens_start, tokens_end] = bounds.map(|at| at as usize);
                (&self.known.text[text_start..text_end], &self.known.tokens[tokens_start..tokens_end])
            }
        }
    }

    fn memorize(&mut self, key: u64, word: &str) {
        if self.memo.contains_key(&key) {
            return;
        }
        if self.memo.len() >= MEMO_SIZE || self.known.text.len() >= MEMO_SIZE * 40 {
            self.memo.clear();
            self.known = Terms::default();
        }
        let text_start = self.known.text.len();
        let tokens_start = self.known.tokens.len();
        self.learn(word);
        let memo = match (&self.known.tokens[tokens_start..], ArrayString::from(&self.known.text[text_start..])) {
            (&[token], Ok(text)) => Memo::Plain { token, text },
            _ => Memo::Compound(
                [text_start, self.known.text.len(), tokens_start, self.known.tokens.len()].map(|at| at as u32),
            ),
        };
        self.memo.insert(key, memo);
    }

    fn learn(&mut self, word: &str) {
        let first = words::unspaced_len(word);
        if first > 0 {
            if first < word.len() {
                self.known.push(&fold(word), TermRole::Whole);
            }
            return self.known.push(&fold(&word[..first]), TermRole::Word);
        }
        let parts = words::parts(word);
        if parts != [word] {
            let whole = self.stem(whole_form(word));
            self.known.push(&whole, TermRole::Whole);
            // `HttpClient.get` still has `HttpClient` whole.
            let stem = word
                .match_indices('.')
                .map(|(at, _)| word.split_at(at))
                .find(|(_, rest)| rest[1..].starts_with(char::is_alphabetic));
            if let Some((stem, _)) = stem.filter(|(stem, _)| words::parts(stem).len() > 1) {
                let whole = self.stem(whole_form(stem));
                self.known.push(&whole, TermRole::Whole);
            }
            let version = words::version_in(word);
            self.known.push(version.unwrap_or_default(), TermRole::Whole);
            self.known.push(words::minor_version_of(version.unwrap_or(word)).unwrap_or_default(), TermRole::Whole);
        }
        for part in parts {
            let folded = fold(part);
            let role = if self.grammar.is_stopword(part, &folded) { TermRole::Stopword } else { TermRole::Word };
            let term = self.stem(folded);
            self.known.push(&term, role);
        }
    }

    fn stem(&mut self, word: String) -> String {
        if word.len() > 60 || word.contains(|c: char| c.is_ascii() && !c.is_ascii_alphabetic()) {
            return word;
        }
        self.grammar.stem(word)
    }
}

/// One spelling for `max_open_files`, `maxOpenFiles` and `max-open-files`. Digits stay apart: 1.23 is not 12.3.
fn whole_form(word: &str) -> String {
    let mut whole = String::new();
    for piece in fold(word).split(['_', '-', '.', '\u{2010}']) {
        if whole.ends_with(|c: char| c.is_ascii_digit()) && piece.starts_with(|c: char| c.is_ascii_digit()) {
            whole.push('.');
        }
        whole.push_str(piece);
    }
    whole
}

/// Lower case, without accents or differences of width. Marks that make another letter, as in й or が, stay.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    let mut marks_are_accents = true;
    for c in text.nfkd().flat_map(char::to_lowercase).filter(|&c| !words::is_invisible(c) && c != ' ') {
        if !is_combining_mark(c) {
            marks_are_accents = c < '\u{900}' && c != 'и';
        } else if marks_are_accents {
            continue;
        }
        match c {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    folded.nfc().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn terms(text: &str) -> String {
        Analyzer::new(Default::default()).terms(text).text.trim_end().to_owned()
    }

    #[test]
    fn words_become_terms() {
        for (text, expected) in [
            ("Retrying connections", "retri connect"),
            ("parseHTTPHeader", "parsehttphead pars http header"),
            ("__max_open_files", "maxopenfil max open file"),
            ("CVE-2021-44228", "cve2021.44228 cve 2021 44228"),
            ("C++, c# and page.md#top", "c++ c c# c and pagemd page md top"),
            ("URLs v1.20.", "url v1.20 1.20 v 1 20"),
            ("7.0.3", "7.0.3 7.0 7 0 3"),
            (
                "HttpClient.get “Node.js” Vue.js-based",
                "httpclientget httpclient http client get nodej node js vuej vue js base",
            ),
            ("9F86D081884C7D65", "9f86d081884c7d65"),
            ("l’Été STRAẞE", "l ete strass"),
            ("ｆｉｌｅ co\u{ad}de", "file code"),
            ("用boop搜索图", "用 boop 搜索 搜 索图 索 图"),
            ("ｶﾞス", "ガス ガ ス"),
        ] {
            assert_eq!(terms(text), expected, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn composed_and_decomposed_text_have_the_same_terms(text in "[a-cÉéñÖйがパ한글知 _.1-]{0,24}") {
            prop_assert_eq!(terms(&text), terms(&text.nfd().collect::<String>()));
        }

        #[test]
        fn any_text_gives_one_token_a_term_and_the_memo_changes_nothing(text in "(\\PC|[ _+#.a1-]){0,40}") {
            let mut analyzer = Analyzer::new(Default::default());
            let first = analyzer.terms(&text);
            let again = analyzer.terms(&text);
            prop_assert_eq!(first.text.split_ascii_whitespace().count(), first.tokens.len());
            prop_assert_eq!((first.text, first.tokens), (again.text, again.tokens));
        }
    }
}
