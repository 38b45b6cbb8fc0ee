use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::contracts::{CallError, Excerpt, MAX_TOKENS, McpHost};

pub fn call<T: DeserializeOwned>(host: &dyn McpHost, tool: &str, arguments: Value) -> Result<T, CallError> {
    // Another version of boop may be answering, so an unparsable answer is a server error rather than a bug here.
    crate::support::json::parse(&host.call(tool, arguments)?)
        .map_err(|error| CallError::Unavailable(format!("the answer of {tool} cannot be read: {error}")))
}

/// Reads the document `id` from `first_line` on, over as many calls as it takes to reach its end or to have enough.
pub fn read_on(
    host: &dyn McpHost,
    id: &str,
    first_line: usize,
    is_enough: impl Fn(&Excerpt) -> bool,
) -> Result<Excerpt, CallError> {
    let from = |line: usize, column: usize| {
        call::<Excerpt>(
            host,
            "read",
            json!({"id": id, "from_line": line, "from_column": column, "max_tokens": MAX_TOKENS}),
        )
    };
    let mut read = from(first_line, 1)?;
    while let Some(line) = read.next_line.filter(|_| !is_enough(&read)) {
        let rest = from(line, read.next_column.unwrap_or(1))?;
        read.text.extend([if read.next_column.is_none() { "\n" } else { "" }, &rest.text]);
        read.lines[1] = rest.lines[1];
        read.next_line = rest.next_line;
        read.next_column = rest.next_column;
    }
    Ok(read)
}

/// Whether `read` failed because a source is broken or still loading, so that the id may exist after all.
pub fn is_for_want_of_a_source(error: &CallError) -> bool {
    !matches!(error, CallError::Invalid(message) if !message.contains(", but: "))
}
