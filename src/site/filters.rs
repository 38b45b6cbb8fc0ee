//! Search forms: their fields, and which of those is to blame when nothing matches.

use maud::{Markup, html};
use serde_json::Value;

use super::{address::PageAddress, parts::empty};

/// A form's field. Its `name` is that of the URL's parameter.
pub struct Field {
    pub name: &'static str,
    pub label: &'static str,
    pub input: Input,
}

pub enum Input {
    /// Holds an example.
    Text(&'static str),
    Date,
    /// Holds each choice's value and label.
    Choice(&'static [[&'static str; 2]]),
}

pub const SINCE: Field = Field { name: "since", label: "Since", input: Input::Date };
pub const UNTIL: Field = Field { name: "until", label: "Until", input: Input::Date };

impl Field {
    fn shown_value<'a>(&self, address: &'a PageAddress) -> &'a str {
        let value = address.get(self.name);
        let Input::Choice(choices) = self.input else { return value };
        choices.iter().find(|[choice, _]| *choice == value).map_or(value, |[_, shown]| shown)
    }

    /// Renders the field with the value that `address` has for it.
    pub fn filled(&self, address: &PageAddress) -> Markup {
        let value = address.get(self.name);
        html! {
            label {
                span { (self.label) }
                @match self.input {
                    Input::Text(example) => input type="text" name=(self.name) value=(value) placeholder=(example);,
                    Input::Date => input type="date" name=(self.name) value=(value);,
                    Input::Choice(choices) => select name=(self.name) {
                        option value="" { "Any" }
                        @for [choice, shown] in choices { option value=(choice) selected[value == *choice] { (shown) } }
                    },
                }
            }
        }
    }
}

/// Renders a search form. Its `filters` are collapsed unless the URL sets one.
pub fn query_form<'a>(address: &PageAddress, hint: &str, filters: impl IntoIterator<Item = &'a Field>) -> Markup {
    let page = if address.page.is_empty() { "search" } else { &address.page };
    let filters = Vec::from_iter(filters);
    html! {
        // Without `autocomplete`, Back would restore what was typed later, beside the earlier results.
        form.query action=(page) role="search" autocomplete="off" {
            .row {
                input type="search" name="q" value=(address.get("q")) placeholder=(hint) aria-label=(hint) accesskey="/"
                    autofocus[page == "search" && !address.has("q")];
                button.primary { "Search" }
            }
            @if !filters.is_empty() {
                details open[filters.iter().any(|filter| address.has(filter.name))] {
                    summary { "Filters" }
                    .fields { @for filter in &filters { (filter.filled(address)) } }
                }
            }
        }
    }
}

/// Adds to a tool's `arguments` the value that `address` has for each of `filters`.
pub fn with_filters(mut arguments: Value, address: &PageAddress, filters: &[Field]) -> Value {
    for filter in filters {
        arguments[filter.name] = address.get(filter.name).into();
    }
    arguments
}

/// Says why nothing matches. `has_matches` runs the search of an address that has fewer filters.
pub fn why_nothing(address: &PageAddress, filters: &[Field], has_matches: impl Fn(&PageAddress) -> bool) -> Markup {
    let set: Vec<_> = filters.iter().filter(|filter| address.has(filter.name)).collect();
    let without =
        |filters: &[&Field]| filters.iter().fold(address.clone(), |address, filter| address.with(filter.name, ""));
    if set.is_empty() || !has_matches(&without(&set)) {
        return empty("Nothing matches", "Try the words that the answer would use.");
    }
    let to_blame: Vec<_> = set.iter().filter(|filter| has_matches(&without(&[filter]))).collect();
    html! {
        .empty {
            h2 { "The filters leave out every match" }
            @for filter in &to_blame {
                p { a href=(without(&[filter])) { "Search without “" (filter.label) ": " (filter.shown_value(address)) "”" } }
            }
            @if to_blame.is_empty() { p { a href=(without(&set)) { "Search without filters" } } }
        }
    }
}
