//! Builds the outline and title of a converted file.

use std::path::Path;

use super::parsed::Parsed;
use crate::{
    corpus::convert::Converted,
    document::{Outline, Section, markdown},
    support::warnings::Warnings,
};

pub fn read(path: &Path, converted: Converted, warnings: &mut Warnings) -> Parsed {
    let Converted { text, title, is_named_by_file, pages, warning, is_masked } = converted;
    if let Some(warning) = warning {
        warnings.push(format!("{}: {warning}", path.display()));
    }
    let outline = if pages.is_empty() {
        Outline { tags: Vec::new(), ..markdown::outline(&text, 0) }
    } else {
        let sections = (1..).zip(pages).map(|(page, start)| Section { start, page: Some(page), ..Section::default() });
        Outline { sections: sections.collect(), ..Outline::default() }
    };
    let file_name = path.file_name().filter(|_| is_named_by_file).map(|name| name.to_string_lossy().into_owned());
    Parsed { text, outline, title: title.or(file_name), is_converted: true, is_masked, ..Parsed::default() }
}
