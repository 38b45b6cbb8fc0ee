//! `xls` and `xlsb` files. anydoc leaves out what is hidden, so it reads a copy in which nothing is.
//!
//! The names of records are those of [MS-XLS] and [MS-XLSB].

use std::io::{Cursor, Write};

use anydoc::{Format, model::Block};

use super::{
    asides::Asides,
    comments::comment,
    markdown, model,
    package::Package,
    records::{characters, stream, u16_at, u32_at},
};
use crate::corpus::convert::outcome::{Converted, Refusal};

/// What anydoc does not give of a workbook.
#[derive(Default)]
struct Extras {
    /// It names sheets only where there are several.
    first_sheet: Option<String>,
    asides: Asides,
}

pub fn read_xls(bytes: &[u8]) -> Result<Converted, Refusal> {
    let Ok(mut records) = stream(bytes, &["Workbook", "Book"]) else {
        // anydoc can tell an encrypted `xlsx` file, which has this form too, from a damaged one.
        return read(bytes, Extras::default());
    };
    let extras = reveal_xls(&mut records);
    let copy = || {
        let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new()))?;
        file.create_stream("Workbook")?.write_all(&records)?;
        file.flush().map(|()| file.into_inner().into_inner())
    };
    read(&copy().map_err(Refusal::damaged)?, extras)
}

pub fn read_xlsb(package: &Package) -> Result<Converted, Refusal> {
    let mut extras = Extras::default();
    let copy = package.edited(".bin", |part, records| {
        if ["workbook", "sheet", "comments"].iter().any(|kind| part.contains(kind)) {
            reveal_xlsb(records, &mut extras);
        }
    })?;
    read(&copy, extras)
}

fn read(bytes: &[u8], Extras { first_sheet, asides }: Extras) -> Result<Converted, Refusal> {
    let (document, mut warnings) = model::parse(bytes, Format::Excel)?;
    // That is said of a chart's sheet too.
    warnings.retain(|warning| !warning.contains("unreadable sheet") || document.blocks.is_empty());
    let name = first_sheet.filter(|_| matches!(document.blocks.first(), Some(Block::Table(_))));
    let blocks = name.map(|name| format!("## {name}")).into_iter().chain(markdown::blocks_of(&document)?);
    Ok(Converted { text: asides.around(blocks.collect()), warnings, ..Converted::default() })
}

fn clear(record: &mut [u8], offset: usize, bits: u8) {
    if let Some(flags) = record.get_mut(offset) {
        *flags &= !bits;
    }
}

fn reveal_xls(mut records: &mut [u8]) -> Extras {
    const CONTINUE: usize = 0x3c;
    const OBJ: usize = 0x5d;
    const COL_INFO: usize = 0x7d;
    const BOUND_SHEET: usize = 0x85;
    const TXO: usize = 0x1b6;
    const ROW: usize = 0x208;
    const BOF: usize = 0x809;
    const NOTE_OBJECT: usize = 0x19;
    let mut extras = Extras::default();
    let (mut is_biff8, mut is_note) = (true, false);
    // How many characters of a comment or a text box are still to come, in Continue records.
    let mut awaited = 0;
    while let Some((kind, length)) = u16_at(records, 0).zip(u16_at(records, 2)) {
        let Some((record, rest)) = records[4..].split_at_mut_checked(length) else { break };
        match (kind, &*record) {
            (BOF, _) => is_biff8 = u16_at(record, 0) == Some(0x600),
            (ROW, _) => clear(record, 12, 0x20),
            (COL_INFO, _) => clear(record, 8, 0x01),
            (BOUND_SHEET, [_, _, _, _, _, _, length, name @ ..]) => {
                let (is_wide, name) = match name {
                    [flags, name @ ..] if is_biff8 => (flags & 1 != 0, name),
                    name => (false, name),
                };
                extras.first_sheet.get_or_insert_with(|| characters(name, (*length).into(), is_wide));
                clear(record, 4, 0x03);
            }
            (OBJ, _) => is_note = u16_at(record, 4) == Some(NOTE_OBJECT),
            (TXO, _) => {
                awaited = u16_at(record, 10).unwrap_or(0);
                let opening = if is_note { comment(None, "") } else { String::new() };
                extras.asides.comments.extend((awaited > 0).then_some((None, opening)));
            }
            (CONTINUE, [flags, text @ ..]) if awaited > 0 => {
                let text = characters(text, awaited, flags & 1 != 0);
                awaited = awaited.saturating_sub(text.encode_utf16().count());
                extras.asides.comments.last_mut().into_iter().for_each(|(_, whole)| *whole += &text);
            }
            _ => awaited = 0,
        }
        records = rest;
    }
    extras
}

fn reveal_xlsb(mut records: &mut [u8], extras: &mut Extras) -> Option<()> {
    const ROW_HDR: usize = 0;
    const COL_INFO: usize = 60;
    const BUNDLE_SH: usize = 156;
    const COMMENT_TEXT: usize = 637;
    let string_at =
        |record: &[u8], offset: usize| Some(characters(record.get(offset + 4..)?, u32_at(record, offset)?, true));
    loop {
        let (kind, length) = (take_number(&mut records)?, take_number(&mut records)?);
        let record = records.split_off_mut(..length)?;
        match kind {
            ROW_HDR => clear(record, 11, 0x10),
            COL_INFO => clear(record, 16, 0x01),
            BUNDLE_SH => {
                clear(record, 0, 0x03);
                // The name follows the id of the sheet's relationship.
                let name =
                    u32_at(record, 8).and_then(|length| string_at(record, length.checked_mul(2)?.checked_add(12)?));
                extras.first_sheet = extras.first_sheet.take().or(name);
            }
            COMMENT_TEXT => {
                extras.asides.comments.extend(string_at(record, 1).map(|text| (None, comment(None, &text))))
            }
            _ => {}
        }
    }
}

/// Takes a number of up to four bytes, with seven bits in each. The eighth says that another byte follows.
fn take_number(bytes: &mut &mut [u8]) -> Option<usize> {
    let last = bytes.iter().take(4).position(|byte| byte & 0x80 == 0)?;
    Some(bytes.split_off_mut(..=last)?.iter().rev().fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(512))]

        #[test]
        fn only_flags_are_cleared_whatever_the_records_hold(
            records in prop::collection::vec((prop::sample::select(vec![0u16, 0x3c, 0x5d, 0x7d, 0x85, 0x9c, 0x1b6, 0x208, 0x27d]), prop::collection::vec(any::<u8>(), 0..24)), 0..6),
        ) {
            let written = |header: fn(u16, u8) -> [u8; 4]| {
                Vec::from_iter(records.iter().flat_map(|(kind, body)| [&header(*kind, body.len() as u8)[..], body].concat()))
            };
            let xls = written(|kind, length| [kind as u8, (kind >> 8) as u8, length, 0]);
            let xlsb = written(|kind, length| [kind as u8 | 0x80, (kind >> 7) as u8, length | 0x80, 0]);
            let (mut revealed_xls, mut revealed_xlsb) = (xls.clone(), xlsb.clone());
            reveal_xls(&mut revealed_xls);
            reveal_xlsb(&mut revealed_xlsb, &mut Extras::default());
            for (old, new) in [(xls, revealed_xls), (xlsb, revealed_xlsb)] {
                prop_assert!(old.iter().zip(&new).filter(|(old, new)| old != new).count() <= records.len());
                prop_assert!(old.iter().zip(&new).all(|(old, new)| new & !old == 0));
            }
        }
    }
}
