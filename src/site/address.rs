//! Page URLs. Every page is directly under the secret path prefix, so links are relative and never contain the secret.

use std::fmt;

use maud::Render;

use crate::{
    contracts::{ContextDocument, Kind},
    support::text::stretch_around,
};

/// How much of a passage a link quotes, so that the document's page can find the place.
const QUOTE_BYTES: usize = 120;

#[derive(Clone, Default)]
pub struct PageAddress {
    pub page: String,
    parameters: Vec<(String, String)>,
}

impl PageAddress {
    pub fn of(page: &str) -> Self {
        Self { page: page.to_owned(), parameters: Vec::new() }
    }

    /// `encoded` is a query string, or a form's body.
    pub fn parse(page: &str, encoded: &[u8]) -> Self {
        let mut parameters: Vec<(String, String)> = serde_urlencoded::from_bytes(encoded).unwrap_or_default();
        parameters.retain(|(_, value)| !value.is_empty());
        Self { page: page.to_owned(), parameters }
    }

    /// Returns a parameter's value, or "" if it is absent. The tools treat an empty argument as absent.
    pub fn get(&self, name: &str) -> &str {
        self.parameters.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
    }

    pub fn has(&self, name: &str) -> bool {
        !self.get(name).trim().is_empty()
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.get(name).trim().parse::<u32>().ok().map(|number| number as usize)
    }

    /// Returns a copy with the parameter set. An empty value removes the parameter.
    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut address = self.clone();
        address.parameters.retain(|(known, _)| known != name);
        address.parameters.extend(Some((name.to_owned(), value.to_string())).filter(|(_, value)| !value.is_empty()));
        address
    }

    pub fn with_some(&self, name: &str, value: Option<impl ToString>) -> Self {
        self.with(name, value.map(|value| value.to_string()).unwrap_or_default())
    }

    /// Returns the URL of this document's page, scrolled to the first and last of `lines`.
    pub fn citing<N: ToString>(&self, lines: Option<[N; 2]>) -> String {
        let (first, last) = lines.map(Into::into).unzip();
        format!("{}#cited", self.with_some("first", first).with_some("last", last))
    }

    pub fn usages(symbol: &str, defined_in: &str) -> Self {
        Self::of("usages").with("q", symbol).with("defined_in", defined_in)
    }

    pub fn document(id: &str) -> Self {
        Self::of("document").with("id", id)
    }

    pub fn entry(id: &str) -> Self {
        Self::of("entry").with("id", id)
    }

    pub fn node(id: &str) -> Self {
        Self::of("graph").with("id", id)
    }

    pub fn agent(id: &str) -> Self {
        Self::of("org").with("id", id)
    }
}

/// Returns the URL of a result's page. A document opens at the byte `focus` of the result's text.
pub fn link_to(result: &ContextDocument, focus: usize) -> String {
    match result.kind {
        Kind::Memory | Kind::Report => PageAddress::entry(&result.id).to_string(),
        Kind::Node => PageAddress::node(&result.id).to_string(),
        Kind::Document | Kind::Commit => {
            let quote = &result.text[stretch_around(&result.text, focus, |part| part.len() <= QUOTE_BYTES)];
            let address = PageAddress::document(&result.id).with_some("page", result.page);
            address.with("quote", quote.trim()).citing(result.lines)
        }
    }
}

impl fmt::Display for PageAddress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = serde_urlencoded::to_string(&self.parameters).map_err(|_| fmt::Error)?;
        write!(out, "{}{}{query}", self.page, if query.is_empty() { "" } else { "?" })
    }
}

impl Render for PageAddress {
    fn render_to(&self, buffer: &mut String) {
        self.to_string().render_to(buffer);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]
        #[test]
        fn any_text_comes_back_from_a_link(id in "[a &=+%#?/\"\n貘]{1,12}", other in "[b&=]{0,4}") {
            let written = PageAddress::document("old").with("other", &other).with("id", &id).to_string();
            prop_assert!(written.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'#'));
            let read = PageAddress::parse("document", written.strip_prefix("document?").unwrap().as_bytes());
            prop_assert_eq!((read.get("id"), read.get("other")), (&*id, &*other));
        }
    }
}
