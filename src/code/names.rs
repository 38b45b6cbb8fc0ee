//! Extracts the name, owner and kind of the definition at a syntax node.

use tree_sitter::Node;

use super::grammar::{Construct, Language};
use crate::document::DefinitionKind;

const MAX_NAME_BYTES: usize = 120;

pub struct Named<'a> {
    pub offset: usize,
    pub name: &'a str,
    /// An owner that is written with the name, as in `Client::send`, rather than around it.
    pub owner: Option<&'a str>,
    /// `None` for a [`Construct::Scope`], which defines nothing.
    pub kind: Option<DefinitionKind>,
}

/// The context of a syntax node: its source file and the kind of definition that encloses it.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub language: Language,
    pub text: &'a str,
    /// Whether the node is inside a function, where variables are local.
    pub is_in_function: bool,
    pub is_in_type: bool,
}

impl<'a> Setting<'a> {
    pub fn named(self, node: Node, construct: Construct) -> Option<Named<'a>> {
        let is_c = matches!(self.language, Language::C | Language::Cpp);
        let kind = match construct {
            // `struct point origin` only uses the type.
            Construct::Type if node.kind().ends_with("_specifier") && node.child_by_field_name("body").is_none() => {
                return None;
            }
            // After a parse error in one member, a whole class can be misparsed as a later member's return type.
            Construct::Function
                if is_c
                    && node
                        .child_by_field_name("type")
                        .is_some_and(|returned| self.text_of(returned).contains('{')) =>
            {
                return None;
            }
            Construct::Type => Some(DefinitionKind::Type),
            Construct::Function => Some(DefinitionKind::Function),
            Construct::Declaration => Some(DefinitionKind::Declaration),
            Construct::Variable if is_c => Some(self.c_variable(node)?),
            Construct::Variable => Some(self.variable(node)?),
            Construct::Scope => node.child_by_field_name("body").map(|_| None)?,
            Construct::Closure => return None,
        };
        let (name, owner) = self.name_and_owner(written_name(node)?)?;
        let receiver = node.child_by_field_name("receiver").and_then(|receiver| self.receiver_type(receiver));
        let text = self.text_of(name);
        let is_name = text.len() <= MAX_NAME_BYTES && text.contains(char::is_alphabetic) && !text.contains('\n');
        is_name.then_some(Named { offset: name.start_byte(), name: text, owner: receiver.or(owner), kind })
    }

    fn text_of(self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn variable(self, node: Node) -> Option<DefinitionKind> {
        let mut value = node.child_by_field_name("value").or_else(|| node.child_by_field_name("right"));
        // As in `res.header = res.set = function …`.
        while let Some(assignment) = value.filter(|value| value.kind() == "assignment_expression") {
            value = assignment.child_by_field_name("right");
        }
        match value.and_then(|value| self.language.construct(value.kind())) {
            Some(Construct::Closure) => return Some(DefinitionKind::Function),
            Some(Construct::Type) => return Some(DefinitionKind::Type),
            _ => {}
        }
        let name = written_name(node)?;
        let is_shouted = !self.text_of(name).contains(char::is_lowercase);
        let is_constant = match (self.language, node.kind()) {
            (_, "assignment_expression" | "pair") => false,
            (Language::Java | Language::CSharp, "field_declaration") => {
                let modifiers = self.text.get(node.start_byte()..name.start_byte())?;
                let has = |wanted: &str| modifiers.split_whitespace().any(|word| word == wanted);
                has("const") || has("static") && (has("final") || has("readonly"))
            }
            (Language::Ruby, _) => name.kind() == "constant",
            (Language::Python, _) => name.kind() == "identifier" && (is_shouted || !self.is_in_type),
            (_, "field_definition" | "public_field_definition") => is_shouted,
            (_, "variable_declarator") => value.is_some_and(|value| !self.text_of(value).starts_with("require(")),
            _ => true,
        };
        (is_constant && !self.is_in_function).then_some(DefinitionKind::Constant)
    }

    fn c_variable(self, node: Node) -> Option<DefinitionKind> {
        let declarators =
            || std::iter::successors(node.child_by_field_name("declarator"), |&inner| inner_declarator(inner));
        // `int (*callback)(void)` is a variable, not a prototype.
        let is_prototype = declarators().any(|inner| inner.kind() == "function_declarator")
            && declarators().all(|inner| inner.kind() != "parenthesized_declarator");
        let has_value = match node.kind() {
            "enumerator" => true,
            "preproc_def" => node.child_by_field_name("value").is_some(),
            "field_declaration" => {
                node.child_by_field_name("default_value").is_some() && self.text_of(node).starts_with("static")
            }
            _ => declarators().any(|inner| inner.kind() == "init_declarator"),
        };
        let kind = if is_prototype {
            Some(DefinitionKind::Declaration)
        } else {
            has_value.then_some(DefinitionKind::Constant)
        };
        kind.filter(|_| !self.is_in_function)
    }

    /// Unwraps pointers, generics and qualifiers until a bare name is left.
    fn name_and_owner<'t>(self, mut node: Node<'t>) -> Option<(Node<'t>, Option<&'a str>)> {
        let mut owner = None;
        loop {
            let field = |names: &[&str]| names.iter().find_map(|name| node.child_by_field_name(name));
            if let Some(scope) = field(&["scope", "object"]) {
                let written = self.text_of(scope).trim_end_matches(".prototype");
                let last = written.split('<').next()?.rsplit(['.', ':']).next()?;
                let is_owner = !["module", "exports", "this", "self"].contains(&last) && last.len() <= MAX_NAME_BYTES;
                owner = Some(last)
                    .filter(|last| is_owner && last.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$')));
            }
            node = match node.kind() {
                "destructor_name" | "operator_name" | "setter" => return Some((node, owner)),
                _ if node.named_child_count() == 0 => return Some((node, owner)),
                "generic_type" | "reference_type" | "pointer_type" | "type" => {
                    field(&["type"]).or(node.named_child(0))?
                }
                _ => field(&["name", "property"]).or_else(|| inner_declarator(node))?,
            };
        }
    }

    /// Returns the type name of a Go receiver: `Client` in `func (c *Client) Send()`.
    fn receiver_type(self, receiver: Node) -> Option<&'a str> {
        let (name, _) = self.name_and_owner(receiver.named_child(0)?.child_by_field_name("type")?)?;
        Some(self.text_of(name))
    }
}

fn written_name(node: Node) -> Option<Node> {
    let child_of_kind = |node: Node<'_>, kind: &str| {
        (0..node.named_child_count().min(20) as u32)
            .find(|&index| node.named_child(index).is_some_and(|child| child.kind() == kind))
    };
    match node.kind() {
        "impl_item" => node.child_by_field_name("type"),
        "const_element" => node.named_child(0),
        _ => ["name", "declarator", "left", "key", "property"]
            .iter()
            .find_map(|field| node.child_by_field_name(field))
            .or_else(|| {
                let declaration = node.named_child(child_of_kind(node, "variable_declaration")?)?;
                declaration.named_child(child_of_kind(declaration, "variable_declarator")?)
            }),
    }
}

fn inner_declarator(node: Node) -> Option<Node> {
    let has_no_field =
        matches!(node.kind(), "reference_declarator" | "parenthesized_declarator" | "attributed_declarator");
    node.child_by_field_name("declarator").or_else(|| node.named_child(0).filter(|_| has_no_field))
}
