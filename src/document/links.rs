//! Links, as addresses, and the one rule by which they find their targets.

use std::{ops::Range, path::Path};

use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use super::{markdown::is_markdown, outline::WrittenLink};
use crate::support::{files, text::composed};

/// What a link asks for, and what a document or node answers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    Id(String),
    /// A path on disk, without a page's extension.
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
    /// A link leads to whatever is at the first of its addresses that has anything.
    pub fn resolve<T>(&self, holder_of: impl FnMut(&A) -> Option<T>) -> Option<T> {
        self.0.iter().find_map(holder_of)
    }
}

impl LinkTargets {
    /// What `[[name]]` means in a graph.
    pub fn node_named(name: &str) -> Self {
        Self(vec![Address::Id(name.to_owned()), Address::Label(name.to_owned())])
    }
}

/// The id that answers to each address, for documents or nodes that are all in memory. The first to claim one keeps it.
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
    /// Where it is in the text, if it is there at all.
    pub span: Option<Range<usize>>,
    pub targets: LinkTargets,
}

impl Link {
    pub fn to_id(id: &str) -> Self {
        Self { span: None, targets: LinkTargets(vec![Address::Id(id.to_owned())]) }
    }

    /// What `written` means in a document, which may be a `file` that has `path_in_source`.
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
            // Editors for notes write only a file's name, wherever the file lies.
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

/// Each `[[name]]` or `[[name|shown]]` in plain text: where it is, and the name.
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
