//! The comments, headers and footers of `doc` and `ppt` files. The names in comments are those of [MS-DOC] and [MS-PPT].

use super::{
    asides::Asides,
    comments::comment,
    records::{characters, stream, u16_at, u32_at},
};
use crate::corpus::convert::outcome::Refusal;

pub fn of_doc(bytes: &[u8]) -> Result<Asides, Refusal> {
    let main = stream(bytes, &["WordDocument"])?;
    // The text has these parts one after another: ccpText, ccpFtn, ccpHdd, a reserved one, and ccpAtn.
    let [body, footnotes, margins, reserved, comments] =
        [0x4c, 0x50, 0x54, 0x58, 0x5c].map(|offset| u32_at(&main, offset).unwrap_or(0));
    if margins + comments == 0 {
        return Ok(Asides::default());
    }
    let is_second_table = u16_at(&main, 0x0a).is_some_and(|flags| flags & 0x200 != 0);
    let table = stream(bytes, &[if is_second_table { "1Table" } else { "0Table" }])?;
    let text = |start, length| {
        let text = text_in_pieces(&main, &table, start, length).ok_or_else(|| Refusal::damaged("its piece table"))?;
        Ok(without_field_codes(&text))
    };
    let plain = |text: &str| text.replace(char::is_control, " ").trim().to_owned();
    let margins_text: String = text(body + footnotes, margins)?;
    let comments_text = text(body + footnotes + margins + reserved, comments)?;
    // Each comment starts with this character.
    let comments = comments_text.split('\u{5}').map(plain).filter(|text| !text.is_empty());
    Ok(Asides {
        margins: margins_text.split('\r').map(plain).collect(),
        comments: comments.map(|text| (None, comment(None, &text))).collect(),
        ..Asides::default()
    })
}

/// `length` characters of a document from the one numbered `start`, gathered from the pieces that its Clx lists.
fn text_in_pieces(main: &[u8], table: &[u8], start: usize, length: usize) -> Option<String> {
    let mut list = table.get(u32_at(main, 0x1a2)?..)?;
    while *list.first()? == 1 {
        list = list.get(3 + u16_at(list, 1)?..)?;
    }
    let pieces = u32_at(list, 1)?.checked_sub(4)? / 12;
    let (bounds, descriptors) = list.get(5..)?.split_at_checked(4 * (pieces + 1))?;
    let mut text = String::new();
    for piece in 0..pieces {
        let (first, end) = (u32_at(bounds, 4 * piece)?, u32_at(bounds, 4 * piece + 4)?);
        let wanted = start.max(first)..end.min(start + length);
        if !wanted.is_empty() {
            let place = u32_at(descriptors, 8 * piece + 2)?;
            let is_wide = place & 1 << 30 == 0;
            let skipped = wanted.start - first;
            let offset = if is_wide { place + 2 * skipped } else { (place ^ 1 << 30) / 2 + skipped };
            text += &characters(main.get(offset..)?, wanted.len(), is_wide);
        }
    }
    Some(text)
}

/// A field is its code and then its result, between the characters 0x13, 0x14 and 0x15.
fn without_field_codes(text: &str) -> String {
    let mut fields = text.split('\u{13}');
    let results =
        fields.next().into_iter().chain(fields.filter_map(|field| Some(field.split_once(['\u{14}', '\u{15}'])?.1)));
    results.collect()
}

pub fn of_ppt(bytes: &[u8]) -> Result<Asides, Refusal> {
    const STRING: usize = 0x0fba;
    const HEADERS_AND_FOOTERS: usize = 0x0fd9;
    const COMMENT: usize = 0x2ee0;
    /// This holds records, though its header does not say so.
    const BINARY_TAG_DATA: usize = 0x138b;
    let records = stream(bytes, &["PowerPoint Document"])?;
    let mut asides = Asides::default();
    // The type and the end of the container that was opened last.
    let mut container = (0, 0);
    let mut offset = 0;
    while let Some([header, kind, length]) = ppt_header(&records, offset) {
        offset += 8;
        if header & 0xf == 0xf || kind == BINARY_TAG_DATA {
            container = (kind, offset.saturating_add(length));
            continue;
        }
        let text = || characters(&records[offset..], length / 2, true);
        match (container, kind, header >> 4) {
            ((HEADERS_AND_FOOTERS, end), STRING, 1 | 2) if offset <= end => drop(asides.margins.insert(text())),
            ((COMMENT, end), STRING, 1) if offset <= end => asides.comments.push((None, comment(None, &text()))),
            _ => {}
        }
        offset = offset.saturating_add(length);
    }
    Ok(asides)
}

/// A record's version and instance, its type, and its length.
fn ppt_header(records: &[u8], offset: usize) -> Option<[usize; 3]> {
    let header = records.get(offset..)?;
    Some([u16_at(header, 0)?, u16_at(header, 2)?, u32_at(header, 4)?])
}
