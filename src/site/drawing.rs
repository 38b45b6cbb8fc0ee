//! Graphs as SVG. Every label has a row or a box of its own and is clipped to it, so none can overlap another.

use maud::{Markup, html};

use super::{address::PageAddress, parts::number};
use crate::support::text::shorten;

/// The style sheet has this many colours for layers.
const COLORS: usize = 8;
/// More neighbours than this are only counted.
pub const MAX_DRAWN: usize = 20;
const BOX_HEIGHT: i32 = 32;
const WIDE: i32 = 1100;
const NARROW: i32 = 340;

pub struct Figure {
    pub label: String,
    pub layer: String,
    pub address: PageAddress,
}

/// A node, and its link to the previous node: a neighbourhood's centre, or the node before it on a path.
pub struct Step {
    pub shape: Figure,
    pub link_type: String,
    /// Whether this node is a link's target. With links in both directions, `is_source` is true as well.
    pub is_target: bool,
    pub is_source: bool,
}

/// The layers in the order of their colours.
pub struct Legend(Vec<String>);

impl Legend {
    /// Assigns colours. The `declared` layers keep theirs in every drawing, if there are enough colours.
    pub fn new<'a>(declared: &[String], shapes: impl IntoIterator<Item = &'a Figure>) -> Self {
        let mut layers = if declared.len() < COLORS { declared.to_vec() } else { Vec::new() };
        for shape in shapes {
            if !layers.contains(&shape.layer) {
                layers.push(shape.layer.clone());
            }
        }
        Self(layers)
    }

    /// Returns a layer's CSS class. The last colour is a grey, which all further layers share.
    pub fn class_of(&self, layer: &str) -> String {
        format!("layer-{}", self.0.iter().position(|known| known == layer).unwrap_or(0).min(COLORS - 1))
    }

    fn key<'a>(&self, shapes: impl Iterator<Item = &'a Figure> + Clone) -> Markup {
        html! {
            ul.legend aria-label="Layers" {
                @for layer in self.0.iter().filter(|&layer| shapes.clone().any(|shape| shape.layer == *layer)) {
                    li { span.dot.(self.class_of(layer)) {} (if layer.is_empty() { "no layer".into() } else { shorten(layer, 40) }) }
                }
            }
        }
    }
}

/// Draws a node and its neighbours in two layouts, and CSS shows the one that fits. `more` counts those not drawn.
pub fn neighborhood(center: &Figure, steps: &[Step], more: usize, legend: &Legend) -> Markup {
    html! {
        figure.drawing {
            (two_sided(center, steps, legend))
            (one_sided(center, steps, legend))
            figcaption {
                (legend.key(steps.iter().map(|step| &step.shape).chain([center])))
                @if more > 0 { a.button href="#neighbors" { (number(more)) " more" } }
            }
        }
    }
}

pub fn chain(start: &Figure, steps: &[Step], legend: &Legend) -> Markup {
    const PITCH: i32 = 80;
    const LINE: i32 = 40;
    html! {
        figure.drawing {
            svg.chain viewBox=(view_box(NARROW, PITCH * steps.len() as i32 + BOX_HEIGHT)) role="group" aria-label="The path" {
                (node(start, 0, 0, NARROW, legend))
                @for (top, step) in (1..).map(|row| row * PITCH).zip(steps) {
                    @let above = top - PITCH + BOX_HEIGHT;
                    path.link d=(format!("M{LINE} {above}V{top}")) {}
                    @if step.is_target { path.arrow d=(format!("M{LINE} {top}l-4 -9h8z")) {} }
                    @if step.is_source { path.arrow d=(format!("M{LINE} {above}l-4 9h8z")) {} }
                    (label(&step.link_type, "link-type", LINE + 12, above + 8, NARROW - LINE - 12))
                    (node(&step.shape, 0, top, NARROW, legend))
                }
            }
            figcaption { (legend.key(steps.iter().map(|step| &step.shape).chain([start]))) }
        }
    }
}

/// The wide layout. Nodes that link to the centre go on the left where possible, so that most arrows point right.
fn two_sided(center: &Figure, steps: &[Step], legend: &Legend) -> Markup {
    const PITCH: i32 = 44;
    const BOX: i32 = 250;
    const LANE: i32 = 120;
    let mut steps: Vec<_> = steps.iter().collect();
    steps.sort_by_key(|step| step.is_target);
    let sources = steps.iter().filter(|step| !step.is_target).count();
    let half = MAX_DRAWN / 2;
    let on_left = if sources > half || steps.len() - sources > half { steps.len() / 2 } else { sources };
    let (left, right) = steps.split_at(on_left);
    let middle = PITCH * left.len().max(right.len()).max(2) as i32 / 2;
    html! {
        svg.wide viewBox=(view_box(WIDE, middle * 2)) role="group" aria-label="The neighbourhood" {
            @for (side, direction) in [(left, -1), (right, 1)] {
                @let across = |distance: i32| WIDE / 2 + direction * distance;
                @let [start, bend, lane, end] = [BOX / 2, WIDE / 2 - BOX - LANE - 28, WIDE / 2 - BOX - LANE, WIDE / 2 - BOX].map(across);
                @for (row, step) in (0..).zip(side) {
                    @let y = middle + (2 * row + 1 - side.len() as i32) * PITCH / 2;
                    g.step {
                        path.link d=(format!("M{start} {middle}C{bend} {middle} {bend} {y} {lane} {y}H{end}")) {}
                        (arrows(step, end, y, direction))
                        // Further link types go under the line, since there is room for only one above it.
                        @for (types, top) in step.link_type.splitn(2, ", ").zip([y - 29, y - 4]) {
                            (label(types, "link-type", lane.min(end) + 8, top, LANE - 16))
                        }
                        (node(&step.shape, end.min(across(WIDE / 2)), y - BOX_HEIGHT / 2, BOX, legend))
                    }
                }
            }
            g.center { (node(center, (WIDE - BOX) / 2, middle - BOX_HEIGHT / 2, BOX, legend)) }
        }
    }
}

fn one_sided(center: &Figure, steps: &[Step], legend: &Legend) -> Markup {
    const PITCH: i32 = 58;
    const TRUNK: i32 = 16;
    const INDENT: i32 = 52;
    html! {
        svg.narrow viewBox=(view_box(NARROW, PITCH * steps.len() as i32 + BOX_HEIGHT)) role="group" aria-label="The neighbourhood" {
            g.center { (node(center, 0, 0, NARROW, legend)) }
            @for (top, step) in (1..).map(|row| row * PITCH).zip(steps) {
                @let y = top + BOX_HEIGHT / 2;
                g.step {
                    path.link d=(format!("M{TRUNK} {BOX_HEIGHT}V{}q0 8 8 8H{INDENT}", y - 8)) {}
                    (arrows(step, INDENT, y, 1))
                    (label(&step.link_type, "link-type", INDENT + 2, top - 25, NARROW - INDENT - 2))
                    (node(&step.shape, INDENT, top, NARROW - INDENT, legend))
                }
            }
        }
    }
}

/// Returns an SVG `viewBox` with a margin for outlines.
fn view_box(width: i32, height: i32) -> String {
    format!("-3 -8 {} {}", width + 6, height + 16)
}

/// Draws the arrowheads of a horizontal line that meets its node at `x`. `direction` is 1 for rightward, or -1.
fn arrows(step: &Step, x: i32, y: i32, direction: i32) -> Markup {
    html! {
        @if step.is_target { path.arrow d=(format!("M{x} {y}l{} -4v8z", -9 * direction)) {} }
        @if step.is_source { path.arrow d=(format!("M{} {y}l{} -4v8z", x - 24 * direction, 9 * direction)) {} }
    }
}

fn node(shape: &Figure, x: i32, y: i32, width: i32, legend: &Legend) -> Markup {
    html! {
        a.node.(legend.class_of(&shape.layer)) href=(shape.address) aria-label=(shorten(&shape.label, 300)) {
            rect x=(x) y=(y) width=(width) height=(BOX_HEIGHT) rx="8" {}
            circle cx=(x + 15) cy=(y + BOX_HEIGHT / 2) r="5" {}
            (label(&shape.label, "label", x + 28, y, width - 34))
        }
    }
}

/// Draws text in a nested `svg`, which clips it if the font is wider than estimated.
fn label(text: &str, class: &str, x: i32, y: i32, width: i32) -> Markup {
    html! {
        svg x=(x) y=(y) width=(width) height=(BOX_HEIGHT) {
            title { (shorten(text, 300)) }
            text.(class) y=(BOX_HEIGHT / 2) { (fitted(text, width)) }
        }
    }
}

/// As much of `text` as fits in `width` pixels of a usual 13-pixel font.
fn fitted(text: &str, width: i32) -> String {
    let width_of = |c: char| match c {
        'i' | 'l' | 'j' | 't' | 'f' | 'r' | 'I' | ' ' | '.' | ',' | ':' | '-' | '/' => 5,
        'm' | 'w' | 'M' | 'W' => 12,
        _ if c.len_utf8() > 2 => 14,
        _ if c.is_uppercase() => 10,
        _ => 8,
    };
    let mut used = 0;
    let fitting = text.chars().take_while(|&c| {
        used += width_of(c);
        used <= width
    });
    shorten(text, fitting.count())
}
