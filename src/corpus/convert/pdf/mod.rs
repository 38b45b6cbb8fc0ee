//! Converts PDF to plain text, page by page. pdf-inspector gives the positioned text, and boop puts it in reading order.

mod broken_fonts;
mod columns;
mod hyphens;
mod lines;
mod names;
mod piece;
mod repairs;
mod right_to_left;
mod structure;

use std::collections::BTreeMap;

use pdf_inspector::{PdfError, TextItem, types::ItemType};

use self::{lines::Line, structure::Structure};
use super::outcome::{Converted, Refusal};

pub fn convert(bytes: &[u8]) -> Result<Converted, Refusal> {
    let Structure { mut comments, page_count, unmapped_fonts, vertical_fonts, repaired } = Structure::of(bytes);
    let items = match pdf_inspector::extract_text_with_positions_mem(repaired.as_deref().unwrap_or(bytes)) {
        Ok(items) => items,
        Err(PdfError::Encrypted) => return Err(Refusal::Encrypted),
        Err(error) => return Err(Refusal::damaged(error)),
    };
    let page_count = items.iter().map(|item| item.page).fold(page_count, u32::max);
    let mut lost = LostText::default();
    let mut by_page = BTreeMap::<u32, Vec<TextItem>>::new();
    for item in items.into_iter().filter(|item| !matches!(item.item_type, ItemType::Link(_))) {
        by_page.entry(item.page).or_default().push(item);
    }

    let mut pages = Vec::new();
    for number in 1..=page_count {
        let (pictures, mut items): (Vec<_>, Vec<_>) =
            by_page.remove(&number).into_iter().flatten().partition(|item| matches!(item.item_type, ItemType::Image));
        if broken_fonts::remove(&mut items, &unmapped_fonts) {
            lost.in_broken_fonts.push(number);
        } else if items.is_empty() && !pictures.is_empty() {
            lost.scanned.push(number);
        }
        let mut lines = lines::of_page(items, &vertical_fonts);
        lines.extend(comments.remove(&number).into_iter().flatten().map(Line::from));
        pages.push(lines);
    }

    let mut converted = Converted { is_named_by_file: true, warnings: lost.warnings(), ..Converted::default() };
    for lines in hyphens::rejoined(pages) {
        converted.pages.push(converted.text.len());
        converted.text.extend((!lines.is_empty()).then(|| lines.join("\n") + "\n\n"));
    }
    if converted.text.is_empty() {
        return Err(lost.refusal(page_count));
    }
    Ok(converted)
}

/// The numbers of the pages whose text is not read, or not all of it.
#[derive(Default)]
struct LostText {
    scanned: Vec<u32>,
    in_broken_fonts: Vec<u32>,
}

impl LostText {
    /// Returns the refusal for a PDF in which no page gave text.
    fn refusal(&self, page_count: u32) -> Refusal {
        if !self.in_broken_fonts.is_empty() {
            Refusal::Other("its fonts do not say which letters they draw. Export it again, or run OCR on it")
        } else if page_count > 0 {
            Refusal::Other("it has no text, so it is probably scanned. Run OCR on it")
        } else {
            Refusal::damaged("none of its pages can be read")
        }
    }

    fn warnings(&self) -> Vec<String> {
        let losses = [
            (&self.scanned, "pictures but no text, as when it is scanned"),
            (&self.in_broken_fonts, "text in a broken font, which does not say which letters it draws"),
        ];
        let described = |(pages, loss): (&Vec<u32>, &str)| match pages[..] {
            [] => None,
            [page] => Some(format!("page {page} has {loss}. Run OCR on it")),
            [first, ..] => Some(format!("page {first} and {} more have {loss}. Run OCR on it", pages.len() - 1)),
        };
        losses.into_iter().filter_map(described).collect()
    }
}
