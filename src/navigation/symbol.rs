//! A symbol as somebody writes it, and the definitions that it fits.

use unicode_normalization::char::is_combining_mark;

use crate::code::{Defined, module_path};

pub struct Symbol<'a> {
    /// What is written before the name: the definitions or modules around it, outermost first.
    pub owners: Vec<&'a str>,
    pub name: &'a str,
}

/// How well a definition fits a symbol, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The owners are partly the names of its file and folders.
    Module,
    /// The owners are among the definitions around it.
    Owner,
    /// The symbol is its whole heading.
    Exact,
}

impl<'a> Symbol<'a> {
    /// Reads `name`, `Owner.name`, `Owner::name`, `Owner#name` or `name()`. Anything else is no symbol.
    pub fn parse(written: &'a str) -> Option<Self> {
        let path = written.trim().trim_end_matches("()");
        let is_name = |name: &str| {
            let letters = name.trim_start_matches(['$', '#', '~']).trim_end_matches(['?', '!']);
            letters.starts_with(|c: char| !c.is_ascii_digit())
                && letters.chars().all(|c| c.is_alphanumeric() || is_combining_mark(c) || matches!(c, '_' | '$'))
        };
        let parts = path.split("::").flat_map(|part| part.split(['.', '\\']));
        let split_at_hash = |part: &'a str| match part.split_once('#') {
            Some((owner, name)) if !owner.is_empty() => vec![owner, name],
            _ => vec![part],
        };
        let mut owners: Vec<_> = parts.flat_map(split_at_hash).collect();
        owners.iter().all(|name| is_name(name)).then(|| Some(Self { name: owners.pop()?, owners }))?
    }

    /// How `defined`, which has the symbol's name and is in the file `id`, fits the symbol.
    pub fn fit(&self, id: &str, defined: Defined) -> Option<Fit> {
        let mut around = defined.path();
        around.pop();
        let are_among = |names: &[&str]| {
            let mut names = names.iter();
            self.owners.iter().all(|owner| names.any(|name| name == owner))
        };
        let modules = module_path(id).split('/');
        if self.owners == around {
            Some(Fit::Exact)
        } else if are_among(&around) {
            Some(Fit::Owner)
        } else {
            let whole = Vec::from_iter(modules.chain(around.iter().copied()));
            // `post.send` is the module's own function rather than a method of one of its classes.
            let is_direct = around.last().is_none_or(|owner| self.owners.last() == Some(owner));
            (is_direct && are_among(&whole)).then_some(Fit::Module)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_s_way_to_write_a_member_is_read() {
        let parts =
            |written| Symbol::parse(written).map(|symbol| [symbol.owners, vec![symbol.name]].concat().join(" "));
        for written in ["net.Client.send", "net::Client::send()", " net::Client#send", "net\\Client::send"] {
            assert_eq!(parts(written).as_deref(), Some("net Client send"), "{written}");
        }
        assert_eq!(parts("Client.#key").as_deref(), Some("Client #key"));
        assert_eq!(parts("$ZodType.empty?").as_deref(), Some("$ZodType empty?"));
        for text in ["two words", "a..b", "1.2", "", "send(a)", "--force", "."] {
            assert_eq!(parts(text), None, "{text}");
        }
    }
}
