//! Puts a word that is hyphenated at a line's end on one line.
//!
//! Its hyphen goes only if the document also has the word without one. Otherwise it stays, as it must in `well-known`:
//! a search finds such a word both whole and by its parts.

use std::collections::HashSet;

use super::lines::Line;

const HYPHENS: [char; 2] = ['-', '\u{2010}'];
/// What follows a hyphen that waits for a later word, as in `pre- and post-war`.
const CONJUNCTIONS: [&str; 4] = ["and", "or", "und", "oder"];

/// The texts of each page's lines.
pub fn rejoined(pages: Vec<Vec<Line>>) -> Vec<Vec<String>> {
    let is_in_word = |c: char| c.is_alphabetic() || HYPHENS.contains(&c);
    let words = pages.iter().flatten().flat_map(|line| line.text.split(|c| !is_in_word(c)));
    let known: HashSet<_> = words.collect::<HashSet<_>>().into_iter().map(str::to_lowercase).collect();
    pages.into_iter().map(|lines| rejoined_page(lines, &known)).collect()
}

fn rejoined_page(lines: Vec<Line>, known: &HashSet<String>) -> Vec<String> {
    let mut joined = Vec::<Line>::new();
    for mut line in lines {
        if let Some(above) = joined.last_mut().filter(|above| !above.is_table_row)
            && let Some((start, end)) = halves(&above.text, &line.text)
        {
            let is_known = |between: &str| known.contains(&format!("{start}{between}{end}").to_lowercase());
            let is_one_word = is_known("") && !is_known("-");
            if is_one_word || !CONJUNCTIONS.contains(&end) {
                if is_one_word {
                    above.text.pop();
                }
                let (word, rest) = line.text.split_once(' ').unwrap_or((&line.text, ""));
                above.text += word;
                line.text = rest.to_owned();
                if line.text.is_empty() {
                    continue;
                }
            }
        }
        joined.push(line);
    }
    joined.into_iter().map(|line| line.text).collect()
}

/// The letters before the hyphen that ends `above` and those that begin `below`, if they may be one word.
fn halves<'a>(above: &'a str, below: &'a str) -> Option<(&'a str, &'a str)> {
    let start = above.strip_suffix(HYPHENS)?.rsplit(|c: char| !c.is_alphabetic()).next()?;
    let end = below.split(|c: char| !c.is_alphabetic()).next()?;
    // Before a capital, the hyphen may be a dash, and the line a list's next item.
    let is_in_capitals = !start.contains(char::is_lowercase) && !end.contains(char::is_lowercase);
    (!start.is_empty() && !end.is_empty() && (is_in_capitals || !end.starts_with(char::is_uppercase)))
        .then_some((start, end))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(text: &str) -> String {
        let lines = text.lines().map(|line| Line { text: line.into(), is_table_row: line.contains('|') });
        rejoined(vec![lines.collect()])[0].join("\n")
    }

    #[test]
    fn a_split_word_comes_together_and_keeps_a_hyphen_that_may_be_its_own() {
        assert_eq!(
            joined("The reim-\nbursement is well-\nknown.\nReimbursement"),
            "The reimbursement\nis well-known.\nReimbursement"
        );
    }

    #[test]
    fn other_hyphens_join_nothing() {
        for text in ["dash -\nnone", "Sub-\nTotal", "AA-\nBank", "ACME|AA-\nBETA|B", "pre-\nand post-war"] {
            assert_eq!(joined(text), text);
        }
    }
}
