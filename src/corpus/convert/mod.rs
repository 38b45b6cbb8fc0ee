//! Converts PDF, Office, HTML and notebook files to text. [`convert`] runs only in a child process.

mod format;
mod html;
mod html_table;
mod notebook;
mod office;
mod outcome;
mod pdf;

pub use self::{
    format::Format,
    outcome::{Conversion, Converted},
};

/// The version of the converters' output. Files are converted again when it changes.
/// Raise the first number with any change to this module's output, or to what counts as a secret.
pub const VERSION: &str = "2 anydoc-0.2.4 htmd-0.6.0 pdf_oxide-0.3.78";

const TEXT_LIMIT_MIB: usize = 16;

pub fn convert(format: Format, bytes: Vec<u8>) -> Conversion {
    let conversion = match format {
        _ if bytes.starts_with(b"version https://git-lfs.") => {
            Conversion::refused("it is only a Git LFS pointer. Run `git lfs pull`")
        }
        Format::Pdf => pdf::convert(bytes),
        Format::Notebook => notebook::convert(&bytes),
        Format::Html => html::convert(&bytes),
        Format::LegacyOffice if html::is_whole_page(&bytes) => html::convert(&bytes),
        Format::Office | Format::LegacyOffice => office::convert(&bytes),
    };
    match conversion {
        Conversion::Text(converted) if converted.text.len() > TEXT_LIMIT_MIB << 20 => {
            Conversion::refused(format!("its text is over the limit of {TEXT_LIMIT_MIB} MiB. Split it, or exclude it"))
        }
        other => other,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_version_names_the_libraries_in_use() {
        let lock = include_str!("../../../Cargo.lock").replace('\r', "");
        for (name, version) in super::VERSION.split(' ').filter_map(|library| library.split_once('-')) {
            assert!(lock.contains(&format!("name = \"{name}\"\nversion = \"{version}\"")), "{name} has changed");
        }
    }
}
