//! How a comment is written, and who wrote it.

use foldhash::HashMap;

use super::{
    package::{Package, Relationship, of_kinds},
    xml::Element,
};
use crate::corpus::convert::outcome::Refusal;

pub fn comment(author: Option<&str>, text: &str) -> String {
    match author.map(str::trim).filter(|author| !author.is_empty()) {
        Some(author) => format!("Comment by {author}: {text}"),
        None => format!("Comment: {text}"),
    }
}

/// The names of those who have commented on a presentation or a workbook, by their ids. `related` are its main part's.
pub fn authors(package: &Package, related: &[Relationship]) -> Result<HashMap<String, String>, Refusal> {
    let mut names = HashMap::default();
    for part in of_kinds(related, "commentAuthors authors person") {
        names.extend(package.collect(part, "cmAuthor author person", |author| {
            let name = author.attribute("name").or(author.attribute("displayName"))?;
            Some((author.attribute("id")?.to_owned(), name.to_owned()))
        })?);
    }
    Ok(names)
}

/// An OpenDocument comment.
pub fn annotation(element: &Element) -> String {
    let author = element.children("creator").next().map(Element::text);
    comment(author.as_deref(), &Vec::from_iter(element.descendants("p").into_iter().map(Element::text)).join(" "))
}
