//! Converts a mounted server's tool result to one JSON value.

use anyhow::{Result, bail};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::json;

pub fn answer(result: CallToolResult) -> Result<String> {
    let mut parts: Vec<_> = result.content.iter().map(text_of).collect();
    if result.is_error == Some(true) {
        bail!("{}", parts.join("\n"));
    }
    // Structured content duplicates the text blocks, but does not include the resources.
    let has_resource =
        result.content.iter().any(|block| matches!(block, ContentBlock::Resource(_) | ContentBlock::ResourceLink(_)));
    match result.structured_content {
        Some(structured) if !has_resource => return Ok(structured.to_string()),
        Some(structured) if result.content.iter().all(|block| block.as_text().is_none()) => {
            parts.insert(0, structured.to_string())
        }
        _ => {}
    }
    let text = parts.join("\n");
    Ok(crate::support::json::parse(&text).ok().filter(|_| !has_resource).unwrap_or_else(|| json!(text)).to_string())
}

fn text_of(block: &ContentBlock) -> String {
    match block {
        ContentBlock::Text(content) => content.text.clone(),
        ContentBlock::ResourceLink(link) => {
            let description = link.description.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
            format!("[{}]({}){description}", link.name, link.uri)
        }
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { uri, text, .. } => format!("[{uri}]\n{text}"),
            ResourceContents::BlobResourceContents { uri, .. } => format!("[{uri}: not text]"),
            _ => "[not text]".into(),
        },
        _ => "[not text]".into(),
    }
}
