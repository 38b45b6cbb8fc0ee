//! Converts PDF, Office, HTML, mail and notebook files to text. [`convert`] runs only in a child process.

mod format;
mod grid;
mod html;
mod html_depth;
mod html_table;
mod mail;
mod notebook;
mod office;
mod outcome;
mod pdf;

use self::outcome::Refusal;
pub use self::{
    format::{Format, OPENING_BYTES},
    outcome::{Conversion, Converted},
};

/// The version of the converters' output. Files are converted again when it changes.
/// Raise the first number with any change to this module's output, or to what counts as a secret.
pub const VERSION: &str = "4 anydoc=0.2.4 htmd=0.6.0 pdf-inspector=1.27.2";

pub fn convert(format: Format, bytes: &[u8]) -> Conversion {
    try_to_convert(format, bytes).unwrap_or_else(|refusal| Conversion::Refused(refusal.to_string()))
}

fn try_to_convert(format: Format, bytes: &[u8]) -> Result<Conversion, Refusal> {
    if bytes.starts_with(b"version https://git-lfs.") {
        return Err(Refusal::Other("it is only a Git LFS pointer. Run `git lfs pull`"));
    }
    let converted = match format.of_content(bytes) {
        Some(Format::Pdf) => Some(pdf::convert(bytes)?),
        Some(Format::Notebook) => Some(notebook::convert(bytes)?),
        Some(Format::Mail) => Some(mail::convert(bytes, try_to_convert)?),
        Some(Format::Office | Format::LegacyOffice) => Some(office::convert(bytes)?),
        Some(Format::Html) if format == Format::LegacyOffice => Some(html::page(&html::decode(bytes).0)?),
        Some(Format::Html) => html::convert(bytes)?,
        Some(Format::Unsupported) => return Err(Refusal::Other("boop cannot read its format. Export it as PDF")),
        None => None,
    };
    let Some(converted) = converted else { return Ok(Conversion::Verbatim) };
    Refusal::check_length(converted.text.len())?;
    Ok(Conversion::Text(converted))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_version_names_the_libraries_in_use() {
        let lock = include_str!("../../../Cargo.lock").replace('\r', "");
        for (name, version) in super::VERSION.split(' ').filter_map(|library| library.split_once('=')) {
            assert!(lock.contains(&format!("name = \"{name}\"\nversion = \"{version}\"")), "{name} has changed");
        }
    }
}
