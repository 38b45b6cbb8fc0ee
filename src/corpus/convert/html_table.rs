//! Converts HTML tables to Markdown. htmd's handler drops row headers and shifts the cells after a spanning cell.

use htmd::{
    Element,
    element_handler::{HandlerResult, Handlers},
    node::Node,
};

const MAX_SPAN: usize = 100;

pub fn table(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let content = |node: &Node| handlers.walk_children(node, element.context).content;
    let mut rows = Vec::new();
    let mut caption = String::new();
    for child in children(element.node) {
        match child.tag_name() {
            Some("caption") => caption = content(&child),
            Some("thead" | "tbody" | "tfoot") => {
                rows.extend(children(&child).filter(|row| row.tag_name() == Some("tr")))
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

    let mut grid = Vec::new();
    // For each column, how many more rows a cell from above covers.
    let mut covered = Vec::<usize>::new();
    for row in &rows {
        let mut line = Vec::new();
        for cell in cells_of(row) {
            while covered.get(line.len()).is_some_and(|&rows| rows > 0) {
                line.push(String::new());
            }
            let span =
                |name| cell.attrs().get(name).and_then(|count| count.parse().ok()).unwrap_or(1usize).clamp(1, MAX_SPAN);
            let columns = line.len()..line.len() + span("colspan");
            line.push(
                content(&cell).split_whitespace().collect::<Vec<_>>().join(" ").replace(r"\|", "|").replace('|', r"\|"),
            );
            line.resize(columns.end, String::new());
            covered.resize(covered.len().max(columns.end), 0);
            covered[columns].fill(span("rowspan"));
        }
        for rows in &mut covered {
            *rows = rows.saturating_sub(1);
        }
        grid.push(line);
    }
    grid.first_mut()?.resize(covered.len(), String::new());
    grid.insert(1, vec!["---".into(); covered.len()]);
    let lines: String =
        grid.iter().filter(|line| !line.is_empty()).map(|line| format!("| {} |\n", line.join(" | "))).collect();
    Some(format!("\n\n{caption}\n\n{lines}\n").into())
}

fn children<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    std::iter::successors(node.first_child(), Node::next_sibling)
}
