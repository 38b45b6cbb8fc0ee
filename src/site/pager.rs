//! The buttons that lead through a long list.

use maud::{Markup, html};

use super::{address::PageAddress, parts::number};

/// A list that is shown `size` rows at a time.
pub struct Pager {
    address: PageAddress,
    /// The URL's parameter that holds the offset. It is also the HTML id to scroll to, if the page has that.
    parameter: &'static str,
    pub offset: usize,
    pub size: usize,
}

impl Pager {
    pub fn new(address: &PageAddress, parameter: &'static str, size: usize) -> Self {
        Self { address: address.clone(), parameter, offset: address.number(parameter).unwrap_or(0), size }
    }

    pub fn of_total(&self, shown: usize, total: usize) -> Markup {
        self.buttons(shown, self.offset + shown < total, Some(total))
    }

    /// For a list whose length is not known. A full page is taken to have another after it.
    pub fn open_ended(&self, shown: usize) -> Markup {
        self.buttons(shown, shown >= self.size, None)
    }

    fn buttons(&self, shown: usize, has_more: bool, total: Option<usize>) -> Markup {
        let end = self.offset + shown;
        let from = |offset: usize| format!("{}#{}", self.address.with(self.parameter, offset), self.parameter);
        html! {
            @if self.offset > 0 || has_more {
                p.pager {
                    @if self.offset > 0 { a.button href=(from(self.offset.saturating_sub(self.size))) rel="prev" { "Previous" } }
                    span {
                        @if shown == 0 { "There are no more" } @else {
                            (number(self.offset + 1)) " to " (number(end)) @if let Some(total) = total { " of " (number(total)) }
                        }
                    }
                    @if has_more && shown > 0 { a.button href=(from(end)) rel="next" { "Next" } }
                }
            }
        }
    }
}

/// The buttons for a list whose pages are as long as a budget allows. `next` is where the tool says to go on.
pub fn onward(address: &PageAddress, parameter: &str, next: Option<usize>) -> Markup {
    html! {
        @if address.has(parameter) || next.is_some() {
            p.pager {
                @if address.has(parameter) { a.button href=(address.with(parameter, "")) { "Back to the start" } }
                @if let Some(next) = next { a.button href=(address.with(parameter, next)) rel="next" { "Next" } }
            }
        }
    }
}
