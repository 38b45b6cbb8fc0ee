//! Converts HTML tables to Markdown. htmd's handler drops row headers and shifts the cells after a spanning cell.

use htmd::{
    Element,
    element_handler::{HandlerResult, Handlers},
    node::Node,
};

use super::grid::Grid;

const MAX_SPAN: u32 = 1000;

pub fn table(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let content = |node: &Node| handlers.walk_children(node, element.context).content;
    let mut rows = Vec::new();
    let mut caption = String::new();
    for child in children(element.node) {
        match child.tag_name() {
            Some("caption") => caption = content(&child),
            Some("thead" | "tbody" | "tfoot") => {
                rows.extend(children(&child).filter(|row| row.tag_name() == Some("tr") && !is_hidden(row)))
            }
            _ => {}
        }
    }
    let cells_of = |row| children(row).filter(|cell| matches!(cell.tag_name(), Some("td" | "th")));
    // Older pages are laid out with tables, which then hold whole articles.
    let is_block = |node: &Node| matches!(node.tag_name(), Some("table" | "h1" | "h2" | "h3" | "pre"));
    if rows.iter().any(|row| row.find(is_block).is_some()) {
        let blocks: Vec<_> = rows.iter().flat_map(cells_of).map(|cell| content(&cell).trim().to_owned()).collect();
        return Some(format!("\n\n{caption}\n\n{}\n\n", blocks.join("\n\n")).into());
    }

    let mut grid = Grid::default();
    // For each column, the first row that no cell from above covers.
    let mut free_from = Vec::<u32>::new();
    for (number, row) in (0..).zip(&rows) {
        let mut column = 0;
        for cell in cells_of(row) {
            column += free_from.iter().skip(column).take_while(|&&free| free > number).count();
            let span =
                |name| cell.attrs().get(name).and_then(|count| count.parse().ok()).unwrap_or(1).clamp(1, MAX_SPAN);
            // A table that is over the limit gives a text that is, which is refused.
            grid.add((number, column as u32), &content(&cell).replace(r"\|", "|")).ok();
            grid.merge((number, column as u32), span("rowspan"));
            let end = column + span("colspan") as usize;
            free_from.resize(free_from.len().max(end), 0);
            free_from[column..end].fill(number + span("rowspan"));
            column = end;
        }
    }
    let lines = grid.into_markdown().unwrap_or_else(|_| rows.iter().map(content).collect());
    Some(format!("\n\n{caption}\n\n{lines}\n").into())
}

pub fn is_hidden(node: &Node) -> bool {
    let attributes = node.attrs();
    attributes.get("hidden").is_some_and(|value| value != "until-found")
        || attributes.get("style").is_some_and(|style| style.replace(' ', "").contains("display:none"))
}

fn children<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    std::iter::successors(node.first_child(), Node::next_sibling)
}
