//! Word, PowerPoint, Excel, OpenDocument, RTF and EPUB.
//!
//! anydoc reads them, and the modules here add what it leaves out: comments, headers, footers and hidden cells. It would
//! hold a sheet's whole XML as a tree, so the sheets of `xlsx` and `ods` files are read row by row instead.

mod asides;
mod binary_asides;
mod binary_workbook;
mod comments;
mod markdown;
mod model;
mod number_formats;
mod ods;
mod package;
mod records;
mod repairs;
mod rtf_asides;
mod xlsx;
mod xml;
mod xml_asides;

use anydoc::Format;

use self::{asides::Asides, model::parse, package::Package, repairs::repaired};
use super::outcome::{Converted, Refusal};

pub fn convert(bytes: &[u8]) -> Result<Converted, Refusal> {
    // Detect the format from the content, since files are often saved under another format's extension.
    // A file with no known signature goes to the DOCX reader, which can tell encryption from damage.
    let converted = match Format::from_bytes(bytes).unwrap_or(Format::Docx) {
        format @ (Format::Excel | Format::Ods) => Converted { is_named_by_file: true, ..workbook(bytes, format)? },
        Format::Pdf => return super::pdf::convert(bytes),
        format => document(bytes, format)?,
    };
    if !converted.text.contains(char::is_alphanumeric) {
        return Err(Refusal::Other("it has no text. If it holds pictures of text, run OCR on it"));
    }
    Ok(converted)
}

fn workbook(bytes: &[u8], format: Format) -> Result<Converted, Refusal> {
    if !bytes.starts_with(b"PK") {
        return binary_workbook::read_xls(bytes);
    }
    let package = Package::open(bytes)?;
    if format == Format::Ods {
        return ods::read(&package);
    }
    let main_part = package.main_part()?.unwrap_or_else(|| "xl/workbook.xml".into());
    if main_part.ends_with(".bin") { binary_workbook::read_xlsb(&package) } else { xlsx::read(&package, &main_part) }
}

fn document(bytes: &[u8], format: Format) -> Result<Converted, Refusal> {
    let (document, mut warnings) = parse(repaired(bytes, format).as_deref().unwrap_or(bytes), format)?;
    let asides = asides_of(bytes, format).unwrap_or_else(|refusal| {
        warnings.push(format!("its comments, headers and footers are not read: {refusal}"));
        Asides::default()
    });
    Ok(Converted { text: asides.around(markdown::blocks_of(&document)?), warnings, ..Converted::default() })
}

fn asides_of(bytes: &[u8], format: Format) -> Result<Asides, Refusal> {
    match format {
        Format::Docx => xml_asides::of_docx(&Package::open(bytes)?),
        Format::Pptx => xml_asides::of_pptx(&Package::open(bytes)?),
        Format::Odt | Format::Odp => xml_asides::of_open_document(&Package::open(bytes)?),
        Format::Rtf => rtf_asides::of_rtf(bytes),
        Format::Doc => binary_asides::of_doc(bytes),
        Format::Ppt => binary_asides::of_ppt(bytes),
        _ => Ok(Asides::default()),
    }
}
