//! A document as the words that anchors are made of, with where its statements and definitions start and end.

use std::ops::Range;

use super::{
    anchor::{Anchor, Place, hex_hash},
    runs::Runs,
    unparsed::{hash_of_line, hash_of_text, lines_between},
    words::{self, Edge, Word},
};
use crate::{
    code::{Defined, Symbols},
    support::text::{count_newlines, hex},
};

/// A run is widened to where sentences end if that is within this many words, and otherwise to where lines do.
const MAX_WIDENING: usize = 60;
/// How many words may lie in the parentheses that a run is widened to the end of.
const MAX_ENCLOSED: usize = 400;
/// How many earlier statements may be added to a run to make it unique in its document.
const MAX_CONTEXT: usize = 4;
const NEIGHBOR_WORDS: usize = 10;
const STEPS: usize = 16;
/// A shorter definition can be shown whole, so needs no steps.
const STEPPED_BYTES: usize = 400;
/// A sentence is shown with the rest of its line, unless that is longer than this.
const REST_OF_LINE: usize = 60;

pub struct Wording {
    pub text: String,
    pub symbols: Option<Symbols>,
    pub is_code: bool,
    runs: Runs,
    /// The bytes of each word.
    spans: Vec<Range<usize>>,
    /// What lies before each word, and after the last.
    edges: Vec<Edge>,
}

impl Wording {
    /// `id` tells which comments a file has that was not parsed.
    pub fn new(id: &str, text: String, symbols: Option<Symbols>, is_code: bool) -> Self {
        let (mut runs, mut spans, mut edges) = (Runs::default(), Vec::new(), Vec::new());
        let mut add = |Word { text, span, edge_before }: Word| {
            runs.push(text);
            edges.push(if spans.is_empty() { Edge::Statement } else { edge_before });
            spans.push(span);
        };
        if is_code {
            words::of_code(id, &text, symbols.as_ref(), &mut add);
        } else {
            words::of_prose(&text, &mut add);
        }
        edges.push(Edge::Statement);
        Self { text, symbols, is_code, runs, spans, edges }
    }

    /// An anchor for the definition that has just the bytes `stretch`, or else for the statements that those lie in.
    pub fn anchor(&self, id: &str, stretch: Range<usize>, record: bool) -> Anchor {
        let mut outlined = self.symbols.iter().flat_map(Symbols::watchable);
        let defined = outlined.find(|defined| defined.extent() == stretch);
        let run = if defined.is_some() { self.run_in(stretch.clone()) } else { self.statements_at(stretch.clone()) };
        if run.is_empty() {
            return Anchor::of_existence(id, record);
        }
        let neighbors = |run: Range<usize>| (run.len(), self.runs.hash(run) as u32);
        let place = match defined {
            Some(_) if stretch.len() > STEPPED_BYTES => Place {
                steps: hex(&Vec::from_iter(self.steps(run.start, run.len()).map(|(_, byte)| byte))),
                ..Place::default()
            },
            Some(_) => Place::default(),
            None => Place {
                line: 1 + count_newlines(&self.text[..self.spans[run.start].start]),
                before: neighbors(run.start.saturating_sub(NEIGHBOR_WORDS)..run.start),
                after: neighbors(run.end..self.runs.words().min(run.end + NEIGHBOR_WORDS)),
                ..Place::default()
            },
        };
        let is_written = |span: &&Range<usize>| !span.is_empty();
        let before = self.spans[..run.start].iter().rfind(is_written).map(|span| span.start);
        let after = self.spans[run.end..].iter().find(is_written).map(|span| span.start);
        let head = defined.and_then(|defined| self.text[stretch].lines().find(|line| line.contains(defined.name())));
        Anchor {
            words: run.len(),
            hash: hex_hash(self.runs.hash(run.clone())),
            code: self.is_code,
            definition: defined.map(Defined::heading).unwrap_or_default(),
            cue: defined.map(Defined::name).unwrap_or_default().to_owned(),
            whole: hash_of_text(&self.text),
            place: Place {
                lines: lines_between(&self.text, before, after),
                head: head.map_or(0, hash_of_line),
                ..place
            },
            ..Anchor::of_existence(id, record)
        }
    }

    pub fn holds(&self, anchor: &Anchor) -> bool {
        let Ok(hash) = u64::from_str_radix(&anchor.hash, 16) else { return true };
        let namesakes = self.namesakes(anchor);
        // Another type's member may have the same words.
        let owner = anchor.definition.rsplit_once('.').map(|(owner, _)| owner);
        let has_owner =
            || self.symbols.iter().flat_map(Symbols::watchable).any(|defined| owner == Some(&defined.heading()));
        if !namesakes.is_empty() && !self.defines(anchor) && has_owner() {
            return false;
        }
        if namesakes.is_empty() {
            // A definition that has a syntax error near it may be none to the parser.
            return anchor.words == 0 || self.occurrences(anchor.words, hash).next().is_some();
        }
        namesakes.into_iter().map(|defined| self.run_in(defined.extent())).any(|run| self.runs.hash(run) == hash)
    }

    /// Whether the anchor's definition is here under its own name and owners, changed or not.
    pub fn defines(&self, anchor: &Anchor) -> bool {
        self.namesakes(anchor).iter().any(|defined| defined.heading() == anchor.definition)
    }

    /// The bytes that stand where the run of `anchor` stood, from about its first change. `None` if nothing does.
    pub fn successor_of(&self, anchor: &Anchor) -> Option<Range<usize>> {
        let run = if anchor.definition.is_empty() {
            self.between_neighbors(&anchor.place)?
        } else {
            let runs = self.namesakes(anchor).into_iter().map(|defined| self.run_in(defined.extent()));
            let run = runs.min_by_key(|run| run.len().abs_diff(anchor.words))?;
            let known = anchor.place.steps.as_bytes().chunks(2);
            let steps = self.steps(run.start, anchor.words).zip(known);
            let same = steps.take_while(|((end, byte), known)| *end < run.end && hex(&[*byte]).as_bytes() == *known);
            same.last().map_or(run.start, |((end, _), _)| end)..run.end
        };
        let bytes = self.bytes_of(Some(run).filter(|run| !run.is_empty())?);
        let start = self.text[..bytes.start].rfind('\n').map_or(0, |at| at + 1);
        let end = self.text[bytes.end..].find(['\r', '\n']).map_or(self.text.len(), |length| bytes.end + length);
        // A paragraph may be one line.
        let is_far = |bytes: usize| !self.is_code && bytes > REST_OF_LINE;
        let start = if is_far(bytes.start - start) { bytes.start } else { start };
        let end = if is_far(end - bytes.end) { bytes.end } else { end };
        Some(start..end)
    }

    /// The definitions with the anchor's name: those with its owners too, if there are any.
    fn namesakes(&self, anchor: &Anchor) -> Vec<Defined<'_>> {
        let symbols = self.symbols.iter().filter(|_| !anchor.definition.is_empty());
        let mut named: Vec<_> =
            symbols.flat_map(Symbols::watchable).filter(|defined| defined.name() == anchor.cue).collect();
        if named.iter().any(|defined| defined.heading() == anchor.definition) {
            named.retain(|defined| defined.heading() == anchor.definition);
        }
        named
    }

    fn run_in(&self, bytes: Range<usize>) -> Range<usize> {
        let [first, end] = [bytes.start, bytes.end].map(|at| self.spans.partition_point(|span| span.start < at));
        // A change of indentation after the last word belongs to what follows.
        first..first + self.spans[first..end].iter().rposition(|span| !span.is_empty()).map_or(0, |last| last + 1)
    }

    fn bytes_of(&self, run: Range<usize>) -> Range<usize> {
        self.spans[run.start].start..self.spans[run.end - 1].end
    }

    fn statements_at(&self, bytes: Range<usize>) -> Range<usize> {
        let run = self.run_in(bytes.start..self.text[..bytes.end].trim_end().len().max(bytes.start));
        if run.is_empty() {
            return run;
        }
        let first = self.edge_among((0..=run.start).rev());
        let end = self.edge_among(self.closing(first..run.end)..=self.runs.words());
        let earlier = |&start: &usize| Some(self.edge_among((0..=start.checked_sub(1)?).rev()));
        // If the run occurred twice, the other occurrence would hide a change to this one.
        let is_unique = |&start: &usize| self.occurrences(end - start, self.runs.hash(start..end)).nth(1).is_none();
        std::iter::successors(Some(first), earlier).take(MAX_CONTEXT + 1).find(is_unique).unwrap_or(first)..end
    }

    /// Where the parentheses that `run` opens are closed, as after a function that is passed to another. Otherwise its end.
    fn closing(&self, run: Range<usize>) -> usize {
        let mut open = 0usize;
        let is_closed = |&position: &usize| {
            match &self.text[self.spans[position].clone()] {
                "(" if self.is_code => open += 1,
                ")" => open = open.saturating_sub(1),
                _ => {}
            }
            open == 0 && position + 1 >= run.end
        };
        (run.start..self.runs.words().min(run.end + MAX_ENCLOSED)).find(is_closed).map_or(run.end, |last| last + 1)
    }

    /// The first of `positions` at which a statement ends. They lead to an end of the text, where one does.
    fn edge_among(&self, positions: impl Iterator<Item = usize> + Clone) -> usize {
        let near = positions.clone().take(MAX_WIDENING).find(|&position| self.edges[position] == Edge::Statement);
        near.or_else(|| positions.clone().find(|&position| self.edges[position] != Edge::None)).unwrap_or_default()
    }

    fn occurrences(&self, length: usize, hash: u64) -> impl Iterator {
        let is_whole = |run: &Range<usize>| self.edges[run.start] != Edge::None && self.edges[run.end] != Edge::None;
        self.runs.all_of(length).filter(move |(run, own)| *own == hash && is_whole(run))
    }

    /// Where each sixteenth of `length` words from `start` ends, and a byte of the hash up to there.
    fn steps(&self, start: usize, length: usize) -> impl Iterator<Item = (usize, u8)> {
        let ends = (1..STEPS).map(move |step| start.saturating_add(length / STEPS * step));
        ends.take_while(|&end| end <= self.runs.words()).map(move |end| (end, (self.runs.hash(start..end) >> 56) as u8))
    }

    fn between_neighbors(&self, place: &Place) -> Option<Range<usize>> {
        let line_start =
            self.text.split_inclusive('\n').take(place.line.saturating_sub(1) as usize).map(str::len).sum();
        let near = self.run_in(line_start..line_start).start;
        let all = |(length, hash): (usize, u32)| {
            self.runs.all_of(length).filter(move |(_, own)| *own as u32 == hash).map(|(run, _)| run)
        };
        // A run that had nothing before it, or after it, was at that end of its document.
        let start = if place.before.0 == 0 {
            Some(0)
        } else {
            all(place.before).map(|run| run.end).min_by_key(|end| end.abs_diff(near))
        };
        let ends = all(place.after).map(|run| run.start).filter(|&end| end >= start.unwrap_or(0));
        let end = if place.after.0 == 0 {
            Some(self.runs.words())
        } else {
            ends.min_by_key(|end| end.abs_diff(start.unwrap_or(near)))
        };
        let statement_from =
            |start: usize| start..self.edge_among((start + 1).min(self.runs.words())..=self.runs.words());
        match (start, end) {
            (Some(start), Some(end)) => Some(start..end),
            (Some(start), None) => Some(statement_from(start)),
            (None, Some(end)) => Some(self.edge_among((0..end).rev())..end),
            (None, None) => Some(statement_from(near)),
        }
    }
}

/// The words of `text` that may be an anchor's cue.
pub fn cues_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '$')).filter(|word| !word.is_empty())
}

/// The longest word of `statement` that `memory` has too. Any other might be one that must not be shared.
pub fn cue_of<'a>(statement: &'a str, memory: &str) -> &'a str {
    let memory = memory.to_lowercase();
    cues_in(statement)
        .filter(|word| memory.contains(&word.to_lowercase()))
        .max_by_key(|word| word.len())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::code::{self, Language};

    fn wording(id: &str, text: &str) -> Wording {
        let language =
            [(".py", Language::Python), (".rs", Language::Rust)].into_iter().find(|(ending, _)| id.ends_with(ending));
        let outline = language.and_then(|(_, language)| code::outline(language, text));
        let symbols = outline.and_then(|outline| Symbols::decode(&outline.symbols.encoded));
        Wording::new(id, text.to_owned(), symbols, !id.ends_with(".md"))
    }

    /// An anchor for the definition `part`, or else for the text `part`.
    fn anchor(id: &str, text: &str, part: &str) -> Anchor {
        let wording = wording(id, text);
        let defined = wording.symbols.iter().flat_map(Symbols::watchable).find(|defined| defined.heading() == part);
        let stretch = defined.map(Defined::extent).or(text.find(part).map(|start| start..start + part.len()));
        wording.anchor(id, stretch.unwrap(), false)
    }

    /// What is shown of each edit of `text`, or "same" if it is no change.
    fn shown(id: &str, text: &str, part: &str, (old, new): (&str, &str)) -> String {
        assert!(text.contains(old), "{old}");
        let (anchor, now) = (anchor(id, text, part), wording(id, &text.replace(old, new)));
        match now.successor_of(&anchor) {
            _ if now.holds(&anchor) => "same".into(),
            Some(bytes) => now.text[bytes].to_owned(),
            None => "gone".into(),
        }
    }

    #[test]
    fn a_sentence_is_watched_from_its_start_to_its_end() {
        let text =
            "# Ops\n\nTell the team first.\n\n1. Restart the primary in 20 s.\n2. Watch the replicas catch up.\n";
        for (edit, expected) in [
            (("1. Restart the primary in", "7. **Restart** the\n   primary  in"), "same"),
            (("Tell the team", "Tell everybody"), "same"),
            (("Restart", "Never restart"), "1. Never restart the primary in 20 s."),
            (("20 s.", "20 s, unless it is busy."), "1. Restart the primary in 20 s, unless it is busy."),
            (("in 20", "in < 20"), "1. Restart the primary in < 20 s."),
            (("20", "20.5"), "1. Restart the primary in 20.5 s."),
            (("1. Restart the primary in 20 s.\n", ""), "gone"),
        ] {
            assert_eq!(shown("a.md", text, "the primary", edit), expected);
        }
    }

    #[test]
    fn a_definition_is_watched_whole_and_each_language_has_its_own_comments() {
        let python = "class Till:\n    def half(self, total):\n        if total:\n            log('x')\n            total -= 1\n        return total // 2\n\n\nclass Desk:\n    def half(self):\n        pass\n";
        for (part, edit, is_same) in [
            ("Till.half", ("// 2", "// 2  # Rounded down."), true),
            ("Till.half", ("log('x')", "log(\n                \"x\",\n            )"), true),
            ("Till.half", ("pass", "return 1"), true),
            ("Till.half", ("class Till", "class Register"), true),
            ("Till.half", ("// 2", "// 10"), false),
            ("Till.half", ("            total -= 1", "        total -= 1"), false),
            ("Till.half", ("// 2\n", "// 2\n        close()\n"), false),
            ("Till.half", ("    def half(self, total)", "    @cached\n    def half(self, total)"), false),
            ("Till.half", ("'x'", "'x,'"), false),
            ("Till", ("if total", "while total"), false),
        ] {
            assert_eq!(shown("a.py", python, part, edit) == "same", is_same, "{edit:?}");
        }
        let rust = "/// Old.\nfn half(total: u32) -> u32 {\n    total / 2 // Rounded.\n}\n";
        assert_eq!(shown("a.rs", rust, "half", ("Old", "New")), "same");
        assert_eq!(shown("a.rs", rust, "half", ("Rounded", "Halved")), "same");
        assert_eq!(shown("a.rs", rust, "half", ("fn half", "fn third")), "gone");
        let call = "fn run() {\n    fetch(\n        url,\n        Safe,\n    );\n    rest();\n}\n";
        assert_eq!(shown("a.rs", call, "fetch", ("rest", "other")), "same");
        assert_ne!(shown("a.rs", call, "fetch", ("Safe", "Unsafe")), "same");
        let passed = "fn run() {\n    on(load, || {\n        first();\n        Safe\n    });\n    rest();\n}\n";
        assert_eq!(shown("a.rs", passed, "load", ("rest", "other")), "same");
        assert_ne!(shown("a.rs", passed, "load", ("Safe", "Unsafe")), "same");
        let settings = "name: shop\nurl: http://a/b # Old.\nport: 80\n";
        assert_eq!(shown("a.yml", settings, "url", ("Old", "New")), "same");
        assert_eq!(shown("a.yml", settings, "url", ("/b", "/c")), "url: http://a/c # Old.");
    }

    #[test]
    fn settings_have_the_comments_and_the_nesting_of_their_kind() {
        for (id, text, edit, is_same) in [
            ("a.yml", "key: 'room #4' # Old.\n", ("Old", "New"), true),
            ("a.yml", "key: 'room #4' # Old.\n", ("#4", "#5"), false),
            ("a.yml", "key: it's # Old.\n", ("Old", "New"), true),
            ("a.yml", "key:\n  a: 1\n  b: 2\n", ("  ", "    "), true),
            ("a.yml", "key:\n  a: 1\n  b: 2\n", ("  b", "b"), false),
            ("a.xml", "<key>1<!-- Old\n text --></key>\n", ("Old", "New"), true),
            ("a.xml", "<key>1<!-- Old\n text --></key>\n", ("1", "2"), false),
            ("a.yml", "key:\n- a: 1\n  b: 2\n", ("- a: 1\n", "  - a: 1\n  "), true),
            ("a.toml", "key = \"a \\\" b #4\"\n", ("#4", "#5"), false),
            ("a.ini", "color = #f00\n; Old.\n# Old.\nsize = 1\n", ("Old", "New"), true),
            ("a.ini", "color = #f00\n", ("f00", "0f0"), false),
            ("Dockerfile.dev", "FROM a\n# Old.\nRUN b\n", ("Old", "New"), true),
            ("ci/Dockerfile", "FROM a\n# Old.\nRUN b || c\n", ("Old", "New"), true),
            ("ci/Dockerfile", "FROM a\n# Old.\nRUN b || c\n", ("||", "&&"), false),
        ] {
            assert_eq!(shown(id, text, text, edit) == "same", is_same, "{text:?} {edit:?}");
        }
    }

    #[test]
    fn a_long_definition_is_shown_from_its_change() {
        let body: String = (0..80).map(|number| format!("    step_{number}()\n")).collect();
        let shown = shown("a.py", &format!("def run():\n{body}"), "run", ("step_60", "leap"));
        assert!(shown.find("leap").is_some_and(|at| at < 150), "{shown}");
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_sentence_holds_just_where_it_stands_whole(
            old in prop::collection::vec("[abc]( [abc]){0,2}", 1..4),
            new in prop::collection::vec("[abc]( [abc]){0,2}", 0..6),
        ) {
            let written = |sentences: &[String]| sentences.iter().map(|sentence| format!("{sentence}. ")).collect::<String>();
            let anchor = wording("a.md", &written(&old)).anchor("a.md", 0..1, false);
            // The end of a sentence is no word, so a run may have become several.
            let stands = (0..new.len()).any(|first| (first..new.len()).any(|last| new[first..=last].join(" ") == old[0]));
            prop_assert_eq!(wording("a.md", &written(&new)).holds(&anchor), stands);
        }

        #[test]
        fn any_text_holds_its_own_anchor_and_another_does_not_upset_it(
            text in "(\\PC|[0-9 .,*<=!#/(\n-]){0,40}", other in "(\\PC|[ .\n]){0,20}", id in "a\\.(md|yml|py)",
        ) {
            let anchor = wording(&id, &text).anchor(&id, 0..text.len(), false);
            prop_assert!(wording(&id, &text).holds(&anchor));
            prop_assert!(wording(&id, &other).successor_of(&anchor).is_none_or(|bytes| other.get(bytes).is_some()));
        }
    }
}
