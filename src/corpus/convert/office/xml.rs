//! Reads XML as a stream, and builds a tree of only the elements that are asked for. Namespaces are ignored.

use std::io::{BufReader, Read};

use quick_xml::{
    XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event},
};

use super::markdown::struck_out;
use crate::{corpus::convert::outcome::Refusal, support::text::is_among};

const MAX_DEPTH: usize = 256;
/// Phonetic guides, older programs' copies of a shape, a chart's ranges, and comments, which are read apart.
const UNSEEN: &str = "rPh Fallback desc annotation";
/// The elements that white space follows, or that stand for it.
const SPACED: &str = "p h div br tab ptab s line-break";

#[derive(Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    nodes: Vec<Node>,
}

enum Node {
    Text(String),
    Element(Element),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Text {
    All,
    /// In Office Open XML, any other text is numbers and field codes.
    OfRuns,
}

/// Which elements to visit, each as names with spaces between.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    /// These come with all that is in them.
    pub whole: &'a str,
    /// These come as they start, with only their attributes.
    pub tags: &'a str,
}

impl<'a> From<&'a str> for Wanted<'a> {
    fn from(whole: &'a str) -> Self {
        Self { whole, tags: "" }
    }
}

pub fn visit(
    source: impl Read,
    wanted: Wanted,
    mut visit: impl FnMut(Element) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(encoding_rs_io::DecodeReaderBytes::new(source)));
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let mut open = Vec::<Element>::new();
    loop {
        buffer.clear();
        let text = match reader.read_event_into(&mut buffer).map_err(Refusal::damaged)? {
            Event::Eof if open.is_empty() => return Ok(()),
            Event::Eof => return Err(Refusal::damaged("its XML breaks off")),
            Event::Start(_) if open.len() >= MAX_DEPTH => {
                return Err(Refusal::OverLimit(format!("its XML is nested over the limit of {MAX_DEPTH} levels")));
            }
            Event::Start(tag) => {
                let name = str::from_utf8(tag.local_name().into_inner()).unwrap_or_default();
                if !open.is_empty() || is_among(name, wanted.whole) {
                    open.push(Element::new(name, &tag));
                } else if is_among(name, wanted.tags) {
                    visit(Element::new(name, &tag))?;
                }
                continue;
            }
            Event::End(_) => {
                match (open.pop(), open.last_mut()) {
                    (Some(closed), Some(parent)) => parent.nodes.push(Node::Element(closed)),
                    (Some(closed), None) => visit(closed)?,
                    (None, _) => {}
                }
                continue;
            }
            Event::Text(text) => String::from_utf8_lossy(&text).into_owned(),
            Event::CData(text) => String::from_utf8_lossy(&text).into_owned(),
            Event::GeneralRef(reference) => match reference.resolve_char_ref() {
                Ok(Some(character)) => character.into(),
                _ => resolve_predefined_entity(&String::from_utf8_lossy(&reference)).unwrap_or_default().into(),
            },
            _ => continue,
        };
        if let Some(parent) = open.last_mut() {
            match parent.nodes.last_mut() {
                Some(Node::Text(before)) => before.push_str(&text),
                _ => parent.nodes.push(Node::Text(text)),
            }
        }
    }
}

impl Element {
    fn new(name: &str, tag: &BytesStart) -> Self {
        let mut attributes = tag.attributes();
        let attributes = attributes.with_checks(false).flatten().filter_map(|attribute| {
            let name = str::from_utf8(attribute.key.local_name().into_inner()).ok()?;
            Some((name.to_owned(), attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned()))
        });
        Self { name: name.to_owned(), attributes: attributes.collect(), nodes: Vec::new() }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// The values of all its attributes.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().map(|(_, value)| value.as_str())
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.attribute(name)?.trim().parse().ok()
    }

    /// The children with one of these `names`.
    pub fn children<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Self> {
        self.elements().filter(move |child| is_among(&child.name, names))
    }

    /// The outermost elements within this one that have one of these `names`.
    pub fn descendants(&self, names: &str) -> Vec<&Self> {
        let mut found = Vec::new();
        for child in self.elements().filter(|child| child.name != "Fallback") {
            if is_among(&child.name, names) { found.push(child) } else { found.extend(child.descendants(names)) }
        }
        found
    }

    fn elements(&self) -> impl Iterator<Item = &Self> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Element(child) => Some(child),
            Node::Text(_) => None,
        })
    }

    /// All the text within this element, as OpenDocument has it.
    pub fn text(&self) -> String {
        self.marked_text(Text::All, false, &|_| None)
    }

    /// The text of the runs within this element, as Office Open XML has it.
    pub fn text_of_runs(&self) -> String {
        self.marked_text(Text::OfRuns, false, &|_| None)
    }

    /// The text within this element, with what is struck out marked. `own_strike` is `None` for an element that has the
    /// font of the one around it.
    pub fn marked_text(&self, which: Text, is_struck: bool, own_strike: &dyn Fn(&Self) -> Option<bool>) -> String {
        let mut text = String::new();
        self.append_text(which, is_struck, own_strike, &mut text);
        text.trim().to_owned()
    }

    fn append_text(&self, which: Text, is_struck: bool, own_strike: &dyn Fn(&Self) -> Option<bool>, all: &mut String) {
        for node in &self.nodes {
            match node {
                Node::Text(_) if which == Text::OfRuns && self.name != "t" => {}
                Node::Text(text) if is_struck => all.push_str(&struck_out(text)),
                Node::Text(text) => all.push_str(text),
                Node::Element(child) if is_among(&child.name, UNSEEN) => {}
                Node::Element(child) => {
                    child.append_text(which, own_strike(child).unwrap_or(is_struck), own_strike, all)
                }
            }
        }
        if self.name == "noBreakHyphen" {
            all.push('-');
        } else if is_among(&self.name, SPACED) && !all.ends_with(' ') {
            all.push(' ');
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn texts(xml: &[u8]) -> Result<Vec<String>, Refusal> {
        let mut texts = Vec::new();
        visit(xml, "si".into(), |element| {
            texts.push(element.text_of_runs());
            Ok(())
        })?;
        Ok(texts)
    }

    #[test]
    fn broken_or_very_deep_xml_is_refused() {
        assert!(matches!(texts(b"<si><t>a"), Err(Refusal::Damaged(_))));
        assert!(matches!(texts("<si>".repeat(100_000).as_bytes()), Err(Refusal::OverLimit(_))));
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn runs_read_back_as_they_were_typed(strings in prop::collection::vec(prop::collection::vec("[a<&é貘\"]{1,3}", 0..4), 0..4), is_utf16: bool) {
            let run = |text: &String| format!("\n <x:r><x:t>{}</x:t><rPh><t>no</t></rPh></x:r>", quick_xml::escape::escape(text).replace('é', "&#233;"));
            let items: String = strings.iter().map(|runs| format!("<x:si>{}</x:si>", runs.iter().map(run).collect::<String>())).collect();
            let xml = format!("\u{feff}<sst>{items}</sst>");
            let bytes = if is_utf16 { xml.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { xml.into_bytes() };
            prop_assert_eq!(texts(&bytes).unwrap(), Vec::from_iter(strings.iter().map(|runs| runs.concat())));
        }
    }
}
