//! Converts PDF to plain text, page by page. pdf_oxide's Markdown output would scramble some tables.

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

/// Returns a page's text, except text in fonts that cannot be decoded. Returns `None` if no readable text is left.
fn page_text(document: &PdfDocument, page: usize) -> Result<Option<String>, Error> {
    // Table detection duplicates some rows, and rows stay together without it.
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

/// Returns the regions in fonts that have no Unicode map and whose text looks like glyph numbers rather than words.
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

/// Whether `text` has enough vowels: Latin-script text has about a third. Other scripts and numeric tables pass.
fn could_be_words(text: &str) -> bool {
    let count = |test: fn(char) -> bool| text.chars().filter(|&c| test(c)).count();
    let others = count(|c| c.is_ascii() && !c.is_ascii_digit() && c != ' ');
    others < 12 || others * 3 < count(|c| c != ' ') * 2 || count(|c| "aeiouAEIOU".contains(c)) * 5 > others
}

/// Appends `page` to `text`, collapsing the runs of layout spaces, which would waste tokens.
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

/// Whether over a tenth of `text` is unprintable, as happens when a font has a wrong Unicode map.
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
    /// Returns the refusal for a PDF in which no page gave text.
    fn refusal(&self) -> Conversion {
        if self.garbled > 0 {
            Conversion::refused("its fonts do not say which letters they draw. Export it again, or run OCR on it")
        } else if self.blank > 0 {
            Conversion::refused("it has no text, so it is probably scanned. Run OCR on it")
        } else {
            Conversion::damaged("none of its pages can be read")
        }
    }

    /// Describes the pages that gave no text. Blank pages are common, so they count only above a quarter of all pages.
    fn warning(&self, page_count: usize) -> Option<String> {
        let blank = if self.blank * 4 > page_count { self.blank } else { 0 };
        let causes = [(blank, "blank or scanned"), (self.garbled, "in a broken font"), (self.damaged, "damaged")];
        let parts: Vec<_> =
            causes.iter().filter(|(count, _)| *count > 0).map(|(count, cause)| format!("{count} {cause}")).collect();
        (!parts.is_empty()).then(|| format!("some of its {page_count} pages give no text: {}", parts.join(", ")))
    }
}
