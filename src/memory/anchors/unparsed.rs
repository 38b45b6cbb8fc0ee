//! What can be told of a file without a parse, which takes a new process ten times as long as all else.

use std::cell::OnceCell;

use xxhash_rust::xxh3::xxh3_64;

use super::{
    anchor::{Anchor, hex_hash},
    runs::Runs,
};

pub struct Unparsed {
    text: String,
    hash: String,
    lines: OnceCell<Runs>,
}

impl Unparsed {
    pub fn new(text: String) -> Self {
        Self { hash: hash_of_text(&text), text, lines: OnceCell::new() }
    }

    pub fn is_as_anchored(&self, anchor: &Anchor) -> bool {
        anchor.whole == self.hash
    }

    /// Whether the lines of the anchor's run are here to the letter, from the word before it to the word after it.
    pub fn has_lines_of(&self, anchor: &Anchor) -> bool {
        let (count, hash) = anchor.place.lines;
        count > 0 && self.lines.get_or_init(|| lines_of(&self.text)).all_of(count).any(|(_, own)| own as u32 == hash)
    }

    /// Whether the line that names the anchor's definition is here, however it is indented.
    pub fn has_head_of(&self, anchor: &Anchor) -> bool {
        self.text.lines().any(|line| line.contains(&anchor.cue) && hash_of_line(line) == anchor.place.head)
    }
}

pub fn hash_of_line(line: &str) -> u32 {
    xxh3_64(line.trim().as_bytes()) as u32
}

pub fn hash_of_text(text: &str) -> String {
    hex_hash(xxh3_64(text.as_bytes()))
}

/// The number and the hash of the lines from the one that the offset `before` is in to the one that `after` is in. `None`
/// stands for an end of the text. Lines that come twice tell nothing, and give zeros.
pub fn lines_between(text: &str, before: Option<usize>, after: Option<usize>) -> (usize, u32) {
    let lines = lines_of(text);
    let number_at = |offset: usize| filled_lines(&text[..text.ceil_char_boundary(offset + 1)]).count();
    let run = before.map_or(0, number_at)..after.map_or(lines.words(), |offset| number_at(offset) + 1);
    let hash = lines.hash(run.clone());
    let is_unique = lines.all_of(run.len()).filter(|(_, own)| *own == hash).nth(1).is_none();
    if is_unique { (run.len(), hash as u32) } else { (0, 0) }
}

/// An empty line stands for each end of the text.
fn lines_of(text: &str) -> Runs {
    let mut runs = Runs::default();
    [""].into_iter().chain(filled_lines(text)).chain([""]).for_each(|line| runs.push(line));
    runs
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_s_head_is_told_from_a_call() {
        let mut anchor = Anchor { cue: "save".into(), ..Anchor::default() };
        anchor.place.head = hash_of_line("def save(self):");
        let has_head = |text: &str| Unparsed::new(text.into()).has_head_of(&anchor);
        assert_eq!(["a\n    def save(self):\n", "form.save()\n"].map(has_head), [true, false]);
    }

    #[test]
    fn lines_stand_only_between_the_same_neighbours() {
        let text = "a\n\nb\n  def f():\n    c\n";
        let mut anchor = Anchor::default();
        anchor.place.lines = lines_between(text, text.find('b'), None);
        assert_eq!(lines_between("a\nb\na\nb\n", Some(0), Some(2)), (0, 0));
        for (edited, stands) in [
            (text.to_owned(), true),
            (text.replace("a\n", "x\ny\n"), true),
            (text.replace("b\n", "b\n@cached\n"), false),
            (text.replace('c', "d"), false),
            (format!("{text}    more\n"), false),
        ] {
            assert_eq!(Unparsed::new(edited.clone()).has_lines_of(&anchor), stands, "{edited}");
        }
    }
}
