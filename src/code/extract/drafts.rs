//! Merges the matches of a query into one draft for each name that is bound.

use foldhash::HashMap;
use tree_sitter::Node;

use super::{
    captures::{Captures, Construct, Form},
    paths::segments,
};
use crate::code::{rules::Rules, symbols::BindingKind};

const MAX_NAME_BYTES: usize = 120;

pub struct Draft<'a, 'tree> {
    pub construct: Construct<'tree, BindingKind>,
    pub name: WrittenName<'a, 'tree>,
    /// A variable is in scope only after its name and its value.
    pub visible_from: usize,
}

#[derive(Clone, Copy)]
pub struct WrittenName<'a, 'tree> {
    pub text: &'a str,
    pub offset: usize,
    /// The name with its qualifier, if it has one.
    pub node: Node<'tree>,
    /// What is written before the name, as `Client::` is in `Client::send`.
    pub qualifier: &'a str,
    /// The name is one part of a pattern, so the pattern's type and value are not its own.
    pub is_destructured: bool,
}

/// The drafts in the order of their names.
pub fn drafts<'a, 'tree>(text: &'a str, rules: &Rules, captures: &Captures<'tree>) -> Vec<Draft<'a, 'tree>> {
    let mut drafts = HashMap::<_, Draft>::default();
    for construct in &captures.definitions {
        for name in names_in(text, captures, construct) {
            let is_capital = name.text.starts_with(char::is_uppercase);
            if construct.kind == BindingKind::Local && rules.patterns_match_capitals && is_capital {
                continue;
            }
            let mut construct = *construct;
            let mut visible_from = construct.value.map_or(0, |(value, _)| value.end_byte()).max(name.node.end_byte());
            if name.is_destructured {
                (construct.declared_type, construct.value) = (None, None);
            }
            // One name can be a parameter and a field at once, or a definition and an export.
            let is_second_role = matches!(construct.kind, BindingKind::Attribute | BindingKind::Export);
            if let Some(draft) = drafts.get(&(name.offset, is_second_role)) {
                let earlier = draft.construct;
                visible_from = visible_from.max(draft.visible_from);
                construct.owner = construct.owner.or(earlier.owner);
                construct.declared_type = construct.declared_type.or(earlier.declared_type);
                construct.value = construct.value.or(earlier.value);
                construct.body = construct.body.or(earlier.body);
            }
            drafts.insert((name.offset, is_second_role), Draft { construct, name, visible_from });
        }
    }
    let mut drafts = Vec::from_iter(drafts);
    drafts.sort_unstable_by_key(|(key, _)| *key);
    drafts.into_iter().map(|(_, draft)| draft).collect()
}

/// The names that `construct` binds, found by unwrapping its declarators and patterns.
fn names_in<'a, 'tree>(
    text: &'a str,
    captures: &Captures<'tree>,
    construct: &Construct<'tree, BindingKind>,
) -> Vec<WrittenName<'a, 'tree>> {
    let mut names = Vec::new();
    let mut pending = Vec::from_iter(construct.name.map(|node| (node, false, false)));
    while let Some((node, is_destructured, is_unwrapped)) = pending.pop() {
        let written = text.get(node.byte_range()).unwrap_or_default();
        let shape = captures.shapes.get(&node.id());
        let is_nested = Some(node) != construct.name;
        let last_segment = match shape.map(|shape| (shape.form, shape)) {
            _ if construct.kind == BindingKind::Test => Some((0, title_in(written))),
            Some((Form::Wrapper | Form::Generic, shape)) => {
                pending.extend(shape.operand.map(|inner| (inner, is_destructured, true)));
                None
            }
            Some((Form::Pattern, shape)) => {
                pending.extend(shape.arguments.iter().map(|&part| (part, true, false)));
                None
            }
            Some((Form::Module, _)) => package_name(written),
            Some((Form::Path(_) | Form::AbsolutePath, _)) => segments(written).last(),
            // Assigning to `a.b` makes no variable `b`.
            Some((Form::Member(_), _)) if is_unwrapped && construct.kind.is_data() => None,
            Some((Form::Name(_) | Form::Member(_) | Form::Label, _)) => Some((0, written)),
            _ if node.child_count() > 0 || is_nested && !node.kind().contains("identifier") => None,
            _ => Some((0, written.trim_start_matches(':'))),
        };
        let is_name = |(_, name): &(usize, &str)| {
            name.len() <= MAX_NAME_BYTES && name.contains(char::is_alphabetic) && !name.contains('\n')
        };
        names.extend(last_segment.filter(is_name).map(|(start, name)| WrittenName {
            text: name,
            offset: node.start_byte() + start + written[start..].find(name).unwrap_or(0),
            node,
            qualifier: &written[..start],
            is_destructured,
        }));
    }
    names
}

/// The start of a test's quoted title.
fn title_in(quoted: &str) -> &str {
    const MAX_TITLE_BYTES: usize = 80;
    let title = quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default().lines().next().unwrap_or_default();
    &title[..title.floor_char_boundary(MAX_TITLE_BYTES)]
}

/// The name that importing a module binds: `yaml` for `"gopkg.in/yaml.v3"`, and `redis` for `"example.com/go-redis/v9"`.
fn package_name(module: &str) -> Option<(usize, &str)> {
    let is_version = |name: &str| name.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    let (start, name) = segments(module).filter(|(start, name)| *start == 0 || !is_version(name)).last()?;
    Some((start, name.trim_start_matches("go-").trim_end_matches("-go")))
}
