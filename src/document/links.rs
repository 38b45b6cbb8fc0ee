//! Turns links into lookup keys, called addresses, and resolves those to documents or graph nodes.

use std::{ops::Range, path::Path};

use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use super::{markdown::is_markdown, outline::WrittenLink};
use crate::support::{files, text::composed};

/// A key under which a link can find a document or a graph node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    Id(String),
    /// A path on disk, without the extension if the file is Markdown or HTML.
    File(String),
    /// A file's name with its extension, in lower case.
    FileName(String),
    /// A title, alias or file name, whatever its case and punctuation.
    Name(String),
    /// A node's label, exactly.
    Label(String),
}

impl Address {
    pub(super) fn file(path: &Path) -> Self {
        let path = files::tidy(path);
        let is_page = is_markdown(&path) || path.extension().is_some_and(|extension| extension == "html");
        let path = if is_page { path.with_extension("") } else { path };
        Self::File(composed(&path.to_string_lossy()).into_owned())
    }

    pub fn file_name(name: &str) -> Self {
        Self::FileName(composed(name).to_lowercase())
    }

    pub(super) fn name(name: &str) -> Self {
        let lower = composed(name).to_lowercase();
        Self::Name(lower.split([' ', '-', '_']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
    }
}

/// The addresses that a link may mean, likeliest first. An index stores them as its own keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct LinkTargets<A = Address>(pub Vec<A>);

impl<A> LinkTargets<A> {
    /// Returns the first target that `holder_of` finds, trying the addresses in order.
    pub fn resolve<T>(&self, holder_of: impl FnMut(&A) -> Option<T>) -> Option<T> {
        self.0.iter().find_map(holder_of)
    }
}

impl LinkTargets {
    /// Returns the targets of `[[name]]` in a graph: the node with that id, else the node with that label.
    pub fn node_named(name: &str) -> Self {
        Self(vec![Address::Id(name.to_owned()), Address::Label(name.to_owned())])
    }
}

/// An in-memory map from address to document or node id. The first id added for an address keeps it.
#[derive(Default)]
pub struct AddressBook(HashMap<Address, String>);

impl AddressBook {
    pub fn add(&mut self, id: &str, other_addresses: impl IntoIterator<Item = Address>) {
        for address in other_addresses.into_iter().chain([Address::Id(id.to_owned())]) {
            self.0.entry(address).or_insert_with(|| id.to_owned());
        }
    }

    pub fn target_of(&self, targets: &LinkTargets) -> Option<&str> {
        targets.resolve(|address| self.0.get(address).map(String::as_str))
    }
}

#[derive(Clone, Debug)]
pub struct Link {
    /// The link's byte range in the text, or `None` if the link is not written in the text.
    pub span: Option<Range<usize>>,
    pub targets: LinkTargets,
}

impl Link {
    pub fn to_id(id: &str) -> Self {
        Self { span: None, targets: LinkTargets(vec![Address::Id(id.to_owned())]) }
    }

    /// Works out the targets of `written`. `file` and `path_in_source` locate the linking document, if it is a file.
    pub(super) fn new(written: &WrittenLink, path_in_source: &str, file: Option<&Path>) -> Option<Self> {
        let link = |targets| Self { span: Some(written.span.clone()), targets: LinkTargets(targets) };
        let whole = written.target.trim().trim_end_matches('\\');
        let page = whole.split(['#', '?']).next().filter(|page| !page.is_empty())?;
        let mut targets = vec![Address::Id(whole.to_owned())];
        if page.contains("://") || page.starts_with("mailto:") {
            // Records are often named by their URL, but a file never is.
            return file.is_none().then(|| link(targets));
        }
        let page = percent_decode_str(page).decode_utf8_lossy();
        if let Some(path) = file {
            let root = path.ancestors().nth(path_in_source.split('/').count())?;
            if !written.is_wiki {
                targets.clear();
            }
            if !page.starts_with('/') {
                targets.push(Address::file(&path.parent()?.join(&*page)));
            }
            if written.is_wiki || page.starts_with('/') {
                targets.push(Address::file(&root.join(page.trim_start_matches('/'))));
            }
            // Note-taking apps link to a file by its name alone, whatever folder it is in.
            if page.contains('.') && !page.contains('/') {
                targets.push(Address::file_name(&page));
            }
        }
        if written.is_wiki {
            let name = whole.split('#').next().unwrap_or_default();
            let last = name.rsplit('/').next().unwrap_or_default();
            targets.extend([name, last.strip_suffix(".md").unwrap_or(last)].map(Address::name));
        }
        targets.dedup();
        Some(link(targets))
    }
}

/// Returns the byte range and the name of each `[[name]]` or `[[name|shown]]` in plain text.
pub fn wikilinks(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut done = 0;
    text.match_indices("]]").filter_map(move |(close, _)| {
        let from = std::mem::replace(&mut done, close + 2);
        let open = from + text[from..close].rfind("[[")?;
        let name = text[open + 2..close].split('|').next()?.trim();
        (!name.is_empty() && !name.contains('\n')).then_some((open..close + 2, name))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn wikilinks_are_found_among_stray_brackets(parts in prop::collection::vec(("( |é|\\[|\\] |\\[\\[){0,3}", "[a-c:é]{1,5}", "(\\|x y)?"), 0..6)) {
            let text: String = parts.iter().map(|(noise, name, shown)| format!("{noise}[[{name}{shown}]]")).collect();
            let names: Vec<_> = parts.iter().map(|(_, name, _)| name.as_str()).collect();
            prop_assert_eq!(wikilinks(&text).map(|(_, name)| name).collect::<Vec<_>>(), names);
        }
    }
}
