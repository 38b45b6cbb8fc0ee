//! Rewrites what anydoc would misread, in a file's own terms.

use std::sync::LazyLock;

use anydoc::Format;
use memchr::memmem::find;
use regex::bytes::Regex;

use super::package::Package;
use crate::support::text::pattern;

/// A copy of the file for anydoc to read instead. A damaged file gets none, since anydoc may still read parts of it.
pub fn repaired(bytes: &[u8], format: Format) -> Option<Vec<u8>> {
    let (ending, repair): (_, fn(&str, &mut Vec<u8>)) = match format {
        Format::Odt => ("content.xml", remove_annotations),
        Format::Docx => ("document.xml", mark_raised_numbers),
        Format::Pptx => (".xml", title_slide),
        _ => return None,
    };
    Package::open(bytes).ok()?.edited(ending, repair).ok()
}

/// anydoc would run a comment into the words that it is on.
fn remove_annotations(_: &str, xml: &mut Vec<u8>) {
    static ANNOTATION: LazyLock<Regex> =
        LazyLock::new(|| pattern("(?s-u)<office:annotation[ >].*?</office:annotation>"));
    *xml = ANNOTATION.replace_all(xml, b"").into_owned();
}

/// Otherwise 10⁶ would read as 106.
fn mark_raised_numbers(_: &str, xml: &mut Vec<u8>) {
    static RAISED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?-u)(<w:vertAlign w:val="superscript" ?/>(?:<[^<>]*/>)*</w:rPr><w:t\b[^<>]*>)(-?\d)"#)
    });
    *xml = RAISED.replace_all(xml, b"$1^$2").into_owned();
}

/// A slide without a title would read as a part of the one before.
fn title_slide(part: &str, xml: &mut Vec<u8>) {
    static TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?-u)<p:ph [^<>]*type="(?:title|ctrTitle)""#));
    static FIRST_SHAPE: LazyLock<Regex> = LazyLock::new(|| pattern("(?-u)<p:(?:sp|grpSp|graphicFrame|pic)[ >]"));
    const SHAPE: &str = r#"<p:sp><p:nvSpPr><p:nvPr><p:ph type="title"/></p:nvPr></p:nvSpPr>
        <p:txBody><a:p><a:r><a:t>Untitled slide</a:t></a:r></a:p></p:txBody></p:sp>"#;
    let lacks_title = part.contains("/slides/") && find(xml, b"<a:t>").is_some() && !TITLE.is_match(xml);
    if lacks_title && let Some(start) = FIRST_SHAPE.find(xml).map(|shape| shape.start()) {
        xml.splice(start..start, SHAPE.bytes());
    }
}
