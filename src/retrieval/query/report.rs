//! Reads a long query as a report: a title, and lines that count by what they are.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use super::{place::Place, trace::Traces};
use crate::{
    retrieval::rank::weights,
    support::text::{is_among, pattern},
};

/// A query is a report if it has this many words in several lines, or else that many in one.
const WORDS_IN_LINES: usize = 12;
const WORDS_IN_ONE_LINE: usize = 50;
/// A first line that is longer is a paragraph, and only its first sentence is the title.
const MAX_TITLE_BYTES: usize = 200;
/// A form's headings with one of these words are above what says nothing of the fault.
const SURROUNDINGS: &str = "version versions environment system os platform browser browsers installation checklist";
const FORM_WORDS: &str = "a the your is of what bug issue problem feature request report summary description describe \
    happened overview context motivation background question current expected behavior behaviour prerequisites checklist \
    environment version";

static VERSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^[-*• ]*(?:[A-Za-z][A-Za-z0-9_ ./@-]{0,30}(?:: *|==| +))?(?:v?[0-9]+\.[0-9][^ ]*(?: +[(\[|].*)?|None|not installed)$",
    )
});
static SETTING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[-* ]*[A-Za-z][A-Za-z0-9_ .-]{0,24}: "));
static LOG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\[?(?:[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}|(?:[A-Z][a-z]{2} +[0-9]+ )?[0-9]{2}:[0-9]{2}:[0-9]{2}|(?:TRACE|DEBUG|INFO)[\]: ])",
    )
});
static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    let opening = r"E +|Caused by: |Uncaught |Unhandled exception[.:] |\*\* \(";
    let whole = r"Exception in thread |thread '.*panicked|(?:PHP )?Fatal error|Unhandled exception:|[^ ]+:[0-9]+:in ";
    pattern(&format!(r"^(?:(?:{opening})?(?:[A-Za-z0-9_.]*(?:Error|Exception|Warning)|panic|error)(?:[:)]|$)|{whole})"))
});
/// How the lines start that runtimes print around the frames of a trace.
const AROUND_FRAMES: [&str; 13] = [
    "Traceback (",
    "During handling of",
    "The above exception",
    "stack backtrace",
    "stack traceback",
    "Stack trace",
    "note: ",
    "goroutine ",
    "[signal ",
    "exit status",
    "--- End of",
    "thrown in ",
    "Node.js v",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Title,
    Prose,
    Code,
    /// The message of an error or a panic.
    Failure,
    Frame,
    /// The text of a form, a list of versions, a log or a link.
    Noise,
}

impl Part {
    /// How much each word counts.
    pub fn weight(self) -> f32 {
        match self {
            Self::Title => weights::TITLE_WORD,
            Self::Prose => 1.0,
            Self::Code => weights::CODE_WORD,
            Self::Failure => weights::FAILURE_WORD,
            Self::Frame => weights::FRAME_WORD,
            Self::Noise => weights::NOISE_WORD,
        }
    }
}

#[derive(Default)]
pub struct Report<'a> {
    /// The text in order. A line that only repeats another, with other numbers at most, is left out.
    pub pieces: Vec<(Part, &'a str)>,
    /// The innermost frame comes first.
    pub places: Vec<Place>,
}

/// What is known of a line from those above it.
#[derive(Default)]
struct Context<'a> {
    line_above: &'a str,
    part_above: Option<Part>,
    is_fenced: bool,
    is_in_comment: bool,
    is_about_surroundings: bool,
}

impl<'a> Report<'a> {
    /// `None` if `text` is too short to be a report.
    pub fn of(text: &'a str) -> Option<Self> {
        let text = text.trim();
        // A language without spaces has a word in every few characters.
        let words = text
            .split_whitespace()
            .map(|word| if word.is_ascii() { 1 } else { word.len().div_ceil(12) })
            .sum::<usize>();
        let has_frames = || text.lines().flat_map(|line| Place::all_in(line, "")).any(|place| place.is_exact());
        let is_report =
            if text.contains('\n') { words >= WORDS_IN_LINES || has_frames() } else { words >= WORDS_IN_ONE_LINE };
        is_report.then(|| Self::read(text))
    }

    pub fn title(&self) -> &'a str {
        self.pieces.iter().find(|(part, _)| *part == Part::Title).map_or("", |(_, text)| text)
    }

    /// Whether the report wants code to change. Most do, but not one that asks a question, or for docs or tests.
    pub fn wants_change(&self) -> bool {
        let title = self.title().to_lowercase();
        let mut words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let is_label = title.split([':', '(', ']']).next().is_some_and(|label| label.trim_matches(['[', ' ']) == first);
        let is_about_others = |word| is_among(word, "doc docs documentation readme tests");
        // "WHERE is dropped" and "describe() fails" are no questions.
        let written = self.title().split_whitespace().next().unwrap_or_default();
        let is_plain =
            written.chars().skip(1).all(|c| c.is_lowercase() || c == '\'') && written.starts_with(char::is_alphabetic);
        let is_question = is_among(first, "how explain summarize summarise")
            || is_among(first, "what where which who")
                && (title.contains('?') || is_among(second, "is are s do does can should"))
            || first == "describe" && is_among(second, "how what the");
        !(is_plain && is_question
            || is_among(first, "test tests") && is_among(second, "cases coverage for")
            || is_label && is_about_others(first)
            || is_among(first, "add write update improve") && is_about_others(second))
    }

    /// Whether the report is only a stack trace, with at most a few words around it.
    pub fn is_bare_trace(&self) -> bool {
        let is_written =
            |(part, text): &&(Part, &str)| matches!(part, Part::Title | Part::Prose) && !FAILURE.is_match(text);
        let written = self.pieces.iter().filter(is_written).flat_map(|(_, text)| text.split_whitespace());
        self.places.iter().any(Place::is_exact) && written.count() < WORDS_IN_LINES
    }

    fn read(text: &'a str) -> Self {
        let mut report = Self::default();
        let mut context = Context::default();
        let mut seen = HashSet::default();
        let mut traces = Traces::default();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let places = Place::all_in(line, context.line_above);
            let part = context.classify(line, &places);
            traces.add(line.trim(), places, part == Part::Frame);
            if seen.insert(line.trim().replace(|c: char| c.is_ascii_digit(), "")) {
                report.add(part, line.trim());
            }
        }
        report.places = traces.into_places();
        report.choose_title();
        report
    }

    /// Adds a line, with each of its links as a piece of its own.
    fn add(&mut self, part: Part, mut line: &'a str) {
        while let Some(start) = line.find("://") {
            let start = line[..start].trim_end_matches(|c: char| c.is_ascii_lowercase()).len();
            let end = line[start..].find([' ', ')', '>', '"', '\'']).map_or(line.len(), |length| start + length);
            self.pieces.extend([(part, &line[..start]), (Part::Noise, &line[start..end])]);
            line = &line[end..];
        }
        self.pieces.push((part, line));
    }

    /// The title is the first thing that the author says, or else the first error.
    fn choose_title(&mut self) {
        let says = |(part, text): &(Part, &str)| {
            matches!(part, Part::Prose | Part::Failure) && text.contains(char::is_alphabetic)
        };
        let Some(first) = self.pieces.iter().position(says) else { return };
        let (_, line) = self.pieces[first];
        let start = &line[..line.floor_char_boundary(MAX_TITLE_BYTES)];
        let sentence_end = [". ", "? ", "。"].iter().filter_map(|end| start.find(end)).min();
        let end = sentence_end.or(start.rfind(' ')).filter(|_| start.len() < line.len()).unwrap_or(start.len());
        self.pieces.splice(first..=first, [(Part::Title, &line[..end]), (Part::Prose, &line[end..])]);
    }
}

impl<'a> Context<'a> {
    fn classify(&mut self, line: &'a str, places: &[Place]) -> Part {
        let part = self.part_of(line, places);
        (self.line_above, self.part_above) = (line, Some(part));
        part
    }

    fn part_of(&mut self, line: &str, places: &[Place]) -> Part {
        let text = line.trim();
        if self.is_in_comment || text.starts_with("<!--") {
            self.is_in_comment = !text.contains("-->");
            return Part::Noise;
        }
        if text.starts_with("```") || text.starts_with("~~~") {
            self.is_fenced ^= text.matches("```").count() < 2;
            return if text.len() > 20 { Part::Code } else { Part::Noise };
        }
        let words = || text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_heading =
            text.starts_with("# ") || text.starts_with("##") || text.starts_with("**") && text.ends_with("**");
        // A form's headings are short. A first one is the author's title, unless it has only a form's words.
        let is_title = self.part_above.is_none() && !words().all(|word| is_among(&word.to_lowercase(), FORM_WORDS));
        if is_heading && !self.is_fenced && words().count() < 6 && !is_title {
            self.is_about_surroundings = words().any(|word| is_among(&word.to_lowercase(), SURROUNDINGS));
            return Part::Noise;
        }
        let is_frame =
            |place: &Place| !place.function.is_empty() || place.line.is_some() && text.split(' ').count() < 8;
        let continues_list = self.part_above == Some(Part::Noise) && VERSION.is_match(self.line_above.trim());
        // A runtime's own frames have no file, and Go and Rust give a function a line of its own.
        let is_bare_frame = self.part_above == Some(Part::Frame)
            && (text.starts_with("at ")
                || text.ends_with(" more")
                || text.starts_with('#')
                || text.contains("::")
                || !text.contains(". ") && text.ends_with(')') && !line.starts_with(' '));
        if FAILURE.is_match(text) {
            Part::Failure
        } else if places.iter().any(is_frame)
            || is_bare_frame
            || AROUND_FRAMES.iter().any(|start| text.starts_with(start))
        {
            Part::Frame
        } else if self.part_above.is_none() && !LOG.is_match(text) {
            Part::Prose
        } else if self.is_about_surroundings && words().count() < 12
            || ["- [ ]", "- [x]", "- [X]", "_No response_"].iter().any(|mark| text.starts_with(mark))
            || VERSION.is_match(text)
            || LOG.is_match(text)
            || continues_list && SETTING.is_match(text)
        {
            Part::Noise
        } else if self.is_fenced || line.starts_with("  ") || line.starts_with('\t') || text.starts_with(">>>") {
            Part::Code
        } else {
            Part::Prose
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn lines_count_by_what_they_are() {
        let lines = [
            (Part::Noise, "<!-- Please fill in\nthe whole form. -->\n### Describe the bug"),
            (Part::Title, "Coupons are rounded down"),
            (Part::Prose, "Every second guest loses a cent."),
            (Part::Noise, "```python"),
            (Part::Code, "settle(order)"),
            (Part::Frame, "File \"shop/desk.py\", line 2, in close\nFile \"shop/till.py\", line 9, in settle"),
            (Part::Failure, "ValueError: a cent is missing"),
            (Part::Noise, "```\n2026-01-02 10:00:00 retrying\nnumpy: 1.26.4\nLANG: en_US\n### Operating system\nLinux"),
        ];
        let text = lines.map(|(_, text)| text).join("\n");
        let report = Report::of(&text).unwrap();
        let expected = lines.iter().flat_map(|(part, text)| text.lines().map(|line| (*part, line)));
        assert_eq!(
            Vec::from_iter(report.pieces.iter().copied().filter(|(_, text)| !text.is_empty())),
            Vec::from_iter(expected)
        );
        assert_eq!(Vec::from_iter(report.places.iter().map(|place| &place.path)), ["shop/till.py", "shop/desk.py"]);
        assert!(Report::of("how are coupons rounded?").is_none());
    }

    #[test]
    fn titles_tell_tasks_from_questions_and_traces_from_reports() {
        let body = "\nHello all. It has been like this for some days, on each of my machines.";
        for (title, is_task) in [
            ("WHERE is dropped in a join", true),
            ("describe() drops a column", true),
            ("### Version check drops rows", true),
            ("Where is the join made?", false),
            ("docs: explain joins", false),
        ] {
            let text = format!("{title}{body}");
            let report = Report::of(&text).unwrap();
            assert_eq!((report.title(), report.wants_change()), (title, is_task));
        }
        for trace in [
            "thread 'main' panicked at src/till.rs:12:5:\ncalled `Option::unwrap()` on a `None` value\nnote: run with `RUST_BACKTRACE=1` environment variable to display a backtrace",
            "panic: runtime error: invalid memory address\n[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x4]\n\ngoroutine 1 [running]:\nmain.settle(0x0, {0x1, 0x2})\n\t/go/till.go:12 +0x1d\nexit status 2",
            "Exception in thread \"main\" java.lang.NullPointerException: Cannot invoke \"a.b()\" because the value of it is null\n\tat shop.Till.settle(Till.java:12)\n\tat java.base/Thread.run(Native Method)\n\t... 9 more",
        ] {
            assert!(Report::of(trace).unwrap().is_bare_trace(), "{trace}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn no_word_is_lost(lines in prop::collection::vec("(|  |# |<!--|```|https://)[a貘. ]{0,300}(|-->|\\. )", 2..12)) {
            let text = lines.join("\n");
            let report = Report::read(&text);
            let kept: String = report.pieces.iter().map(|(_, piece)| *piece).collect();
            let mut seen = HashSet::default();
            prop_assert_eq!(kept, text.lines().map(str::trim).filter(|line| seen.insert(*line)).collect::<String>());
        }
    }
}
