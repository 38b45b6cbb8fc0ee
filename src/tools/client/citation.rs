use crate::contracts::ContextDocument;

/// Where a person finds a result. The lines of a converted text are not its file's, so they are left out.
pub fn citation(result: &ContextDocument) -> String {
    let id = &result.id;
    match (result.page, result.lines) {
        (Some(page), _) => format!("{id}, page {page}"),
        (None, Some([first, last])) if !result.converted => format!("{id}:{first}-{last}"),
        _ => id.clone(),
    }
}
