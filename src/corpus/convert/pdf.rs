//! PDF, as plain text a page at a time. The library's Markdown would scramble some tables.

use std::collections::BTreeMap;

use pdf_oxide::{
    Error, PdfDocument, converters::ConversionOptions, extractors::warnings::WarningCategory, geometry::Rect,
};

use super::outcome::{Conversion, Converted};

pub fn convert(bytes: Vec<u8>) -> Conversion {
    match read(bytes) {
        Ok(conversion) => conversion,
        Err(Error::EncryptedPdf) => Conversion::encrypted(),
        Err(error) => Conversion::damaged(error),
    }
}

fn read(bytes: Vec<u8>) -> Result<Conversion, Error> {
    let document = PdfDocument::from_bytes(bytes)?;
    let page_count = document.page_count()?;
    if !document.is_authenticated() {
        return Err(Error::EncryptedPdf);
    }
    let mut converted = Converted { is_named_by_file: true, ..Converted::default() };
    let mut lost = LostPages::default();
    for page in 0..page_count {
        converted.pages.push(converted.text.len());
        match page_text(&document, page) {
            Err(_) => lost.damaged += 1,
            Ok(None) => lost.garbled += 1,
            Ok(Some(text)) if text.trim().is_empty() => lost.blank += 1,
            Ok(Some(text)) => push_page(&text, &mut converted.text),
        }
    }
    if converted.text.is_empty() {
        return Ok(lost.refusal());
    }
    converted.warning = lost.warning(page_count);
    Ok(Conversion::Text(converted))
}

/// Without what is in a font that does not say which letters it draws. `None` if that is all of it.
fn page_text(document: &PdfDocument, page: usize) -> Result<Option<String>, Error> {
    // Rows stay together without the search for tables, and with it some are given twice.
    let mut options = ConversionOptions { extract_tables: false, ..ConversionOptions::default() };
    let mut text = document.extract_text_with_options(page, &options)?;
    options.exclude_regions = in_broken_fonts(document, page)?;
    let has_broken_font = !options.exclude_regions.is_empty();
    if has_broken_font {
        text = document.extract_text_with_options(page, &options)?;
    }
    let is_lost = is_garbled(&text) || has_broken_font && text.trim().is_empty();
    Ok((!is_lost).then_some(text))
}

/// A font without a map to Unicode may still be readable by other means. If it is not, its glyphs' numbers pass for letters.
fn in_broken_fonts(document: &PdfDocument, page: usize) -> Result<Vec<Rect>, Error> {
    let mut warnings = document.structured_warnings();
    warnings.retain(|warning| warning.category == WarningCategory::ToUnicodeMissing);
    if warnings.is_empty() {
        return Ok(Vec::new());
    }
    let mut by_font = BTreeMap::<String, (String, Vec<Rect>)>::new();
    for span in document.extract_spans(page)? {
        let (text, regions) = by_font.entry(span.font_name).or_default();
        text.push_str(&span.text);
        regions.push(span.bbox);
    }
    let is_unmapped = |font: &str| warnings.iter().any(|warning| warning.message.contains(&format!("'{font}'")));
    let broken = by_font.into_iter().filter(|(font, (text, _))| is_unmapped(font) && !could_be_words(text));
    Ok(broken.flat_map(|(_, (_, regions))| regions).collect())
}

/// In any language that is written in Latin letters, about a third are vowels. Other scripts and tables of figures get the benefit of the doubt.
fn could_be_words(text: &str) -> bool {
    let count = |test: fn(char) -> bool| text.chars().filter(|&c| test(c)).count();
    let others = count(|c| c.is_ascii() && !c.is_ascii_digit() && c != ' ');
    others < 12 || others * 3 < count(|c| c != ' ') * 2 || count(|c| "aeiouAEIOU".contains(c)) * 5 > others
}

/// Without the runs of spaces that lay a page out, which would cost a reader's tokens.
fn push_page(page: &str, text: &mut String) {
    for line in page.trim().lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        if !(words.is_empty() && text.ends_with("\n\n")) {
            text.push_str(&words.join(" "));
            text.push('\n');
        }
    }
    text.push('\n');
}

/// A font with a wrong map to Unicode gives much that is no printable character.
fn is_garbled(text: &str) -> bool {
    let is_unprintable = |c: &char| c.is_control() || matches!(c, '\u{fffd}' | '\u{e000}'..='\u{f8ff}');
    let visible = || text.chars().filter(|c| !c.is_ascii_whitespace());
    visible().filter(is_unprintable).count() * 10 > visible().count()
}

#[derive(Default)]
struct LostPages {
    blank: usize,
    garbled: usize,
    damaged: usize,
}

impl LostPages {
    /// For a file that has no other pages.
    fn refusal(&self) -> Conversion {
        if self.garbled > 0 {
            Conversion::refused("its fonts do not say which letters they draw. Export it again, or run OCR on it")
        } else if self.blank > 0 {
            Conversion::refused("it has no text, so it is probably scanned. Run OCR on it")
        } else {
            Conversion::damaged("none of its pages can be read")
        }
    }

    /// A few blank pages are usual.
    fn warning(&self, page_count: usize) -> Option<String> {
        let blank = if self.blank * 4 > page_count { self.blank } else { 0 };
        let causes = [(blank, "blank or scanned"), (self.garbled, "in a broken font"), (self.damaged, "damaged")];
        let parts: Vec<_> =
            causes.iter().filter(|(count, _)| *count > 0).map(|(count, cause)| format!("{count} {cause}")).collect();
        (!parts.is_empty()).then(|| format!("some of its {page_count} pages give no text: {}", parts.join(", ")))
    }
}
