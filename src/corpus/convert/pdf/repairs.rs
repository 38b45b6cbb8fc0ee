//! Rewrites what pdf-inspector would drop or misread, in a file's own terms.

use std::{borrow::Cow, collections::HashMap, sync::LazyLock};

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GB18030, SHIFT_JIS, UTF_8, UTF_16BE};
use hayro_cmap::{BfString, CMap, CidFamily, load_embedded};
use lopdf::{Dictionary, Document, Object, ObjectId, Stream, content::Content};
use regex::bytes::{Captures, Regex};

use super::names::name_at;
use crate::support::text::pattern;

/// The most that one stream of operators may unpack to.
const STREAM_LIMIT: usize = 64 << 20;

/// The East Asian fonts of a page or a form, by their tags.
type Encodings = HashMap<Vec<u8>, &'static Encoding>;

/// Returns whether anything needed repair.
pub fn make(document: &mut Document) -> bool {
    let mut is_repaired = false;
    for (streams, encodings) in drawings(document) {
        // A page's later stream goes on in the font of the one before.
        let mut encoding = None;
        for id in streams {
            let Ok(stream) = document.get_object_mut(id).and_then(Object::as_stream_mut) else { continue };
            let Ok(original) = stream.get_plain_content_with_limit(STREAM_LIMIT) else { continue };
            let mut operators = with_text_layer_shown(&original).into_owned();
            if name_at(&stream.dict, "Subtype") == "Form" && memchr::memmem::find(&operators, b"BT").is_some() {
                operators = with_white_text_shown(&operators).into_owned();
            }
            if !encodings.is_empty() {
                operators = in_utf_16(&operators, &encodings, &mut encoding).unwrap_or(operators);
            }
            if operators != original {
                stream.set_plain_content(operators);
                is_repaired = true;
            }
        }
    }
    give_fonts_maps(document) || is_repaired
}

/// The streams of each page and each form. One that several pages share comes once.
fn drawings(document: &Document) -> Vec<(Vec<ObjectId>, Encodings)> {
    let encoded = |(tag, font): (Vec<u8>, &Dictionary)| Some((tag, encoding_of(font)?));
    let pages = document.page_iter().map(|page| {
        let fonts = document.get_page_fonts(page).into_iter().flatten();
        (document.get_page_contents(page), fonts.filter_map(encoded).collect())
    });
    let forms = document.objects.iter().filter_map(|(&id, object)| {
        let form = object.as_stream().ok().filter(|stream| name_at(&stream.dict, "Subtype") == "Form")?;
        let resources = document.get_dict_in_dict(&form.dict, b"Resources");
        let fonts = resources.and_then(|resources| document.get_dict_in_dict(resources, b"Font")).ok();
        let fonts = fonts
            .into_iter()
            .flat_map(|fonts| fonts.iter().map(move |(tag, _)| (tag, document.get_dict_in_dict(fonts, tag))));
        Some((vec![id], fonts.filter_map(|(tag, font)| encoded((tag.clone(), font.ok()?))).collect()))
    });
    HashMap::<_, _>::from_iter(pages.chain(forms)).into_iter().collect()
}

/// OCR lays its text over a scan in rendering mode 3, which is invisible.
fn with_text_layer_shown(operators: &[u8]) -> Cow<'_, [u8]> {
    static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| operator(r"3\s+Tr"));
    replaced(operators, &INVISIBLE, b" 0 Tr")
}

/// pdf-inspector takes white text in a form for hidden, though it mostly stands on a diagram's coloured shapes.
fn with_white_text_shown(operators: &[u8]) -> Cow<'_, [u8]> {
    static WHITE: LazyLock<Regex> = LazyLock::new(|| {
        let (full, none) = (r"(?:(?:1\.?0*|0?\.9[5-9]\d*)\s+)", r"(?:(?:0\.?0*|0?\.0[0-4]\d*)\s+)");
        operator(&format!("{full}g|{full}{{3}}(?:rg|scn?)|{none}{{4}}(?:k|scn?)"))
    });
    replaced(operators, &WHITE, b" 0 g")
}

/// Matches an operator with its operands, or else a string, in which the same bytes are text.
fn operator(written: &str) -> Regex {
    pattern(&format!(r"(?s-u)\((?:\\.|[^\\()])*\)|(?:^|\s)(?:{written})\b"))
}

fn replaced<'a>(operators: &'a [u8], operator: &Regex, with: &[u8]) -> Cow<'a, [u8]> {
    operator.replace_all(operators, |found: &Captures| if found[0][0] == b'(' { &found[0] } else { with }.to_vec())
}

/// The encoding of a font that has one of the predefined East Asian CMaps, and no map of its own.
fn encoding_of(font: &Dictionary) -> Option<&'static Encoding> {
    let marks = [
        ("UCS2", UTF_16BE),
        ("UTF16", UTF_16BE),
        ("UTF8", UTF_8),
        ("RKSJ", SHIFT_JIS),
        ("GB", GB18030),
        ("B5", BIG5),
        ("KSC", EUC_KR),
        ("EUC", EUC_JP),
    ];
    let name =
        Some(name_at(font, "Encoding")).filter(|_| name_at(font, "Subtype") == "Type0" && !font.has(b"ToUnicode"))?;
    marks.into_iter().find(|(mark, _)| name.contains(mark)).map(|(_, encoding)| encoding)
}

/// Writes the strings that are shown in those fonts as UTF-16. `current` is that of the font that is selected.
fn in_utf_16(operators: &[u8], encodings: &Encodings, current: &mut Option<&'static Encoding>) -> Option<Vec<u8>> {
    let mut content = Content::decode(operators).ok()?;
    let mut saved = Vec::new();
    for operation in &mut content.operations {
        match (&*operation.operator, &mut operation.operands[..]) {
            ("q", _) => saved.push(*current),
            ("Q", _) => *current = saved.pop().unwrap_or(*current),
            ("Tf", [Object::Name(tag), ..]) => *current = encodings.get(tag).copied(),
            ("TJ", [Object::Array(shown)]) => shown.iter_mut().for_each(|string| transcode(string, *current)),
            ("Tj" | "'" | "\"", [.., string]) => transcode(string, *current),
            _ => {}
        }
    }
    content.encode().ok()
}

fn transcode(string: &mut Object, encoding: Option<&'static Encoding>) {
    if let (Object::String(bytes, _), Some(encoding)) = (string, encoding) {
        *bytes = encoding.decode_without_bom_handling(bytes).0.encode_utf16().flat_map(u16::to_be_bytes).collect();
    }
}

/// Gives a map to Unicode to each East Asian font that lacks one. Returns whether there are any.
fn give_fonts_maps(document: &mut Document) -> bool {
    let lacks_map = |font: &Dictionary| name_at(font, "Subtype") == "Type0" && !font.has(b"ToUnicode");
    let fonts = document
        .objects
        .iter()
        .filter_map(|(&id, font)| Some((id, font.as_dict().ok().filter(|font| lacks_map(font))?.clone())));
    // By the name of a collection of glyphs, or "" for UTF-16.
    let mut maps = HashMap::<Vec<u8>, Option<ObjectId>>::new();
    for (id, mut font) in Vec::from_iter(fonts) {
        let Ok(mut descendant) = descendant_of(&font, document).cloned() else { continue };
        let system = document.get_dict_in_dict(&descendant, b"CIDSystemInfo");
        let mut collection = system.and_then(|system| system.get(b"Ordering")?.as_str()).unwrap_or(b"none").to_vec();
        if encoding_of(&font).is_some() {
            collection.clear();
            // Latin letters are half as wide as the others.
            descendant.set("W", vec![0.into(), 255.into(), 500.into()]);
            font.set("DescendantFonts", vec![descendant.into()]);
            font.set("Encoding", "Identity-H");
        } else if !name_at(&font, "Encoding").starts_with("Identity") {
            continue;
        }
        let add = |name: &Vec<u8>| Some(document.add_object(Stream::new(Dictionary::new(), map_of(name)?.into())));
        if let Some(map) = *maps.entry(collection).or_insert_with_key(add) {
            font.set("ToUnicode", map);
            document.set_object(id, font);
        }
    }
    maps.values().any(Option::is_some)
}

fn descendant_of<'a>(font: &'a Dictionary, document: &'a Document) -> lopdf::Result<&'a Dictionary> {
    let descendants = font.get_deref(b"DescendantFonts", document)?.as_array()?;
    document.dereference(descendants.first().unwrap_or(&Object::Null))?.1.as_dict()
}

/// The text of a map to Unicode from the glyphs of one of Adobe's collections, such as `Japan1`, or else from UTF-16.
fn map_of(collection: &[u8]) -> Option<String> {
    const CODES: &str = "1 begincodespacerange <0000> <ffff> endcodespacerange";
    if collection.is_empty() {
        return Some(format!("{CODES} 1 beginbfrange <0020> <ffff> <0020> endbfrange"));
    }
    let name = CidFamily::from_registry_ordering(b"Adobe", collection).ucs2_cmap()?;
    let map = CMap::parse(load_embedded(name)?, load_embedded)?;
    let pair = |glyph| {
        let character = match map.lookup_bf_string(glyph)? {
            BfString::Char(character) => character,
            // The rest selects a variant of its shape.
            BfString::String(text) => text.chars().next()?,
        };
        let units: String = character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("{unit:04x}")).collect();
        Some(format!("<{glyph:04x}> <{units}>"))
    };
    let pairs: Vec<_> = (1..=u16::MAX.into()).filter_map(pair).collect();
    Some(format!("{CODES} {} beginbfchar {} endbfchar", pairs.len(), pairs.join("\n")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn white_becomes_black_except_within_a_string() {
        let shown = with_white_text_shown(b"BT 1 1 1 rg (a 1 g) Tj 0 0 0 0 k 1 0 0 rg 1.0 g ET");
        assert_eq!(&*shown, b"BT 0 g (a 1 g) Tj 0 g 1 0 0 rg 0 g ET");
    }
}
