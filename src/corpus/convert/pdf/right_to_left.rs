//! Arabic and Hebrew. A PDF may list such a line's letters from either end, and pdf-inspector's guess can be wrong.

use super::piece::Piece;

/// Letters that only end a word: Arabic's ta marbuta and alef maksura, and Hebrew's five final forms.
const FINAL_LETTERS: [char; 7] = ['ة', 'ى', 'ך', 'ם', 'ן', 'ף', 'ץ'];

fn is_from_right(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{feff}') && !c.is_numeric()
}

/// How many more of the letters of `text` are written from the left than from the right.
pub fn direction(text: &str) -> i64 {
    text.chars().filter(|c| c.is_alphabetic()).map(|c| if is_from_right(c) { -1 } else { 1 }).sum()
}

/// Turns a page's text round if it is backwards, as its final letters tell.
pub fn put_in_order(pieces: &mut [Piece]) {
    let mut pieces: Vec<_> = pieces.iter_mut().filter(|piece| piece.text.contains(is_from_right)).collect();
    let words = || pieces.iter().flat_map(|piece| piece.text.split(|c: char| !c.is_alphabetic()));
    let is_backwards = words().filter(|word| word.starts_with(FINAL_LETTERS)).count()
        > words().filter(|word| word.ends_with(FINAL_LETTERS)).count();
    for piece in &mut pieces {
        let mut letters: Vec<_> = piece.text.chars().collect();
        if is_backwards {
            reverse(&mut letters);
        }
        // The space after a Latin word is often drawn at its other end.
        let words = letters.chunk_by(|before, after| !(before.is_ascii_alphabetic() && is_from_right(*after)));
        piece.text = Vec::from_iter(words.map(String::from_iter)).join(" ");
    }
}

/// Numbers and Latin phrases were in order, and stay so.
fn reverse(letters: &mut [char]) {
    letters.reverse();
    for run in letters.split_mut(|&c| is_from_right(c)) {
        let ends = run.iter().position(|c| c.is_alphanumeric()).zip(run.iter().rposition(|c| c.is_alphanumeric()));
        ends.into_iter().for_each(|(first, last)| run[first..=last].reverse());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backward_line_is_turned_and_a_forward_one_is_not() {
        let forward = "שלום Big Ben 2026 עולם.";
        for text in [forward, ".םלוע Big Ben 2026 םולש"] {
            let mut pieces = [Piece { text: text.into(), ..Piece::default() }];
            put_in_order(&mut pieces);
            assert_eq!(pieces[0].text, forward);
        }
    }
}
