use crate::contracts::ContextDocument;

/// Returns a result's id with its page or lines. A converted text's lines differ from its file's, so they are omitted.
pub fn citation(result: &ContextDocument) -> String {
    let id = &result.id;
    match (result.page, result.lines) {
        (Some(page), _) => format!("{id}, page {page}"),
        (None, Some([first, last])) if !result.converted => format!("{id}:{first}-{last}"),
        _ => id.clone(),
    }
}
