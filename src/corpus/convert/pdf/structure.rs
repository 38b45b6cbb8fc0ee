//! What pdf-inspector does not give, read with the parser that it is built on.

use std::collections::{BTreeMap, HashSet};

use lopdf::{Dictionary, Document};

use super::{names::name_at, repairs};
use crate::support::text::single_spaced;

#[derive(Default)]
pub struct Structure {
    pub page_count: u32,
    /// The texts of the notes on each page.
    pub comments: BTreeMap<u32, Vec<String>>,
    /// The names of the fonts that number their glyphs and have no map to Unicode.
    pub unmapped_fonts: HashSet<String>,
    /// The names of the fonts whose lines run down the page.
    pub vertical_fonts: HashSet<String>,
    /// A copy of the file for pdf-inspector to read instead, if it would lose some of the file's own text.
    pub repaired: Option<Vec<u8>>,
}

impl Structure {
    /// It is empty for a damaged file, which pdf-inspector may still be able to read.
    pub fn of(bytes: &[u8]) -> Self {
        let Ok(mut document) = Document::load_mem(bytes) else { return Self::default() };
        let mut structure = Self::default();
        for (number, page) in document.get_pages() {
            structure.page_count = number;
            let annotations = document.get_page_annotations(page).into_iter().flatten();
            structure.comments.insert(number, annotations.filter_map(|note| comment(note, &document)).collect());
            for (tag, font) in document.get_page_fonts(page).into_iter().flatten() {
                // A text item has one of these as its font's name.
                let names = [name_at(font, "BaseFont").to_owned(), String::from_utf8_lossy(&tag).into_owned()];
                if name_at(font, "Encoding").ends_with("-V") {
                    structure.vertical_fonts.extend(names.clone());
                }
                if name_at(font, "Encoding").starts_with("Identity") && !font.has(b"ToUnicode") {
                    structure.unmapped_fonts.extend(names);
                }
            }
        }
        let mut copy = Vec::new();
        structure.repaired = (repairs::make(&mut document) && document.save_to(&mut copy).is_ok()).then_some(copy);
        structure
    }
}

fn comment(annotation: &Dictionary, document: &Document) -> Option<String> {
    let text = annotation.get_deref(b"Contents", document).and_then(lopdf::decode_text_string).ok()?;
    let words = single_spaced(&text);
    let is_note = !matches!(name_at(annotation, "Subtype"), "Link" | "Widget" | "Popup");
    (is_note && !words.is_empty()).then(|| format!("Comment: {words}"))
}
