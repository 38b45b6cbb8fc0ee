//! Puts a word that is hyphenated at a line's end on one line.
//!
//! Its hyphen goes only if the document also has the word without one. Otherwise it stays, as it must in `well-known`:
//! a search finds such a word both whole and by its parts.

use std::collections::HashSet;

const HYPHENS: [char; 2] = ['-', '\u{2010}'];

pub fn rejoin(pages: &mut [Vec<String>]) {
    let is_in_word = |c: char| c.is_alphabetic() || HYPHENS.contains(&c);
    let words = pages.iter().flatten().flat_map(|line| line.split(|c| !is_in_word(c)));
    let known: HashSet<_> = words.collect::<HashSet<_>>().into_iter().map(str::to_lowercase).collect();
    for lines in pages {
        let mut joined = Vec::<String>::new();
        for line in lines.drain(..) {
            let start = joined
                .last()
                .and_then(|above| above.strip_suffix(HYPHENS)?.rsplit(|c: char| !c.is_alphabetic()).next());
            let end = line.split(|c: char| !c.is_alphabetic()).next().filter(|end| !end.is_empty());
            // After a capital, the hyphen may be a dash, and the line a table's next row.
            let is_split = |(start, end): &(&str, &str)| {
                !start.is_empty() && (!end.starts_with(char::is_uppercase) || !start.contains(char::is_lowercase))
            };
            let Some((start, end)) = start.zip(end).filter(is_split) else {
                joined.push(line);
                continue;
            };
            let is_known = |between: &str| known.contains(&format!("{start}{between}{end}").to_lowercase());
            let is_one_word = is_known("") && !is_known("-");
            let (word, rest) = line.split_once(' ').unwrap_or((&line, ""));
            if let Some(above) = joined.last_mut() {
                if is_one_word {
                    above.pop();
                }
                above.push_str(word);
            }
            joined.extend((!rest.is_empty()).then(|| rest.to_owned()));
        }
        *lines = joined;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_word_comes_together_and_keeps_a_hyphen_that_may_be_its_own() {
        let lines = ["The reim-", "bursement is well-", "known.", "Reimbursement -", "none", "Sub-", "Total"];
        let mut pages = [lines.map(String::from).to_vec()];
        rejoin(&mut pages);
        assert_eq!(pages[0], ["The reimbursement", "is well-known.", "Reimbursement -", "none", "Sub-", "Total"]);
    }
}
