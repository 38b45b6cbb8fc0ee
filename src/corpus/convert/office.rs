//! Word, PowerPoint, Excel, OpenDocument, RTF and EPUB.

use std::io::Cursor;

use anydoc::{ConvertError, Format};
use calamine::{Reader, SheetVisible};

use super::outcome::{Conversion, Converted};

pub fn convert(bytes: &[u8]) -> Conversion {
    // Detect the format from the content, since files are often saved under another format's extension.
    // A file with no known signature goes to the DOCX reader, which can tell encryption from damage.
    let format = Format::from_bytes(bytes).unwrap_or(Format::Docx);
    match anydoc::to_markdown_bytes(bytes, format) {
        Ok(text) if !text.contains(char::is_alphanumeric) => {
            Conversion::refused("it has no text. If it holds pictures of text, run OCR on it")
        }
        Ok(text) => {
            let is_workbook = matches!(format, Format::Excel | Format::Ods);
            // anydoc names sheets only where there are several.
            let name = (is_workbook && !text.starts_with('#')).then(|| first_sheet(bytes)).flatten();
            let text = name.map(|name| format!("## {name}\n\n")).unwrap_or_default() + &text;
            Conversion::Text(Converted { text, is_named_by_file: is_workbook, ..Converted::default() })
        }
        Err(ConvertError::Encrypted) => Conversion::encrypted(),
        Err(ConvertError::ResourceLimit { detail, .. }) => Conversion::refused(format!(
            "it unpacks to more than the converter's limit ({detail}). Split it, or exclude it"
        )),
        Err(error) => Conversion::damaged(error),
    }
}

fn first_sheet(bytes: &[u8]) -> Option<String> {
    let workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).ok()?;
    Some(workbook.sheets_metadata().iter().find(|sheet| sheet.visible == SheetVisible::Visible)?.name.clone())
}
