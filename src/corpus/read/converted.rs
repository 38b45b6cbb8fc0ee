//! Builds the outline and title of a converted file.

use std::path::Path;

use super::parsed::Parsed;
use crate::{
    corpus::convert::Converted,
    document::{Outline, Section, markdown},
    support::warnings::Warnings,
};

pub fn read(path: &Path, converted: Converted, warnings: &mut Warnings) -> Parsed {
    let Converted { text, title, is_named_by_file, metadata, pages, warnings: own_warnings, is_masked, .. } = converted;
    for warning in own_warnings {
        warnings.push(format!("{}: {warning}", path.display()));
    }
    let outline = if pages.is_empty() {
        Outline { tags: Vec::new(), ..markdown::outline(&text, 0) }
    } else {
        let sections = (1..).zip(pages).map(|(page, start)| Section { start, page: Some(page), ..Section::default() });
        Outline { sections: sections.collect(), ..Outline::default() }
    };
    let file_name = path.file_name().filter(|_| is_named_by_file).map(|name| name.to_string_lossy().into_owned());
    let metadata = metadata.into_iter().map(|(key, value)| (key, value.into())).collect();
    Parsed { text, outline, metadata, title: title.or(file_name), is_converted: true, is_masked, ..Parsed::default() }
}
