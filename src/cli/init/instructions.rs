//! The block that tells agents how to use boop, in a client's instructions file.

use anyhow::{Result, bail};

const OPENING: &str = "<!-- boop: `boop init --write` replaces this block -->";
const CLOSING: &str = "<!-- /boop -->";
const TEXT: &str = "\
## Context and memory (boop)

- When you start or resume work, call boop's `recall`. Before a task, call `get_context`.
- For callers, implementors and the tests to run, call `usages` rather than grep. `read` gives a symbol, an outline or a map.
- Save lasting decisions and traps with `booboo_remember`, naming the files that they rest on in `about`. Pass
  `personal: true` for the user's own preferences.
- Check a memory that has `changed` before you rely on it. When you finish, file a `booboo_report`.
- Commit new files in `.boop/memories/` with your work, and never edit them.
- With only a shell: `boop context \"question\"`, `boop usages NAME`, `boop read FILE --outline`, `boop memory`, and
  `boop call booboo_remember '{\"text\": \"…\"}'`.";

pub fn advice() -> String {
    format!("So that agents use boop, add this to AGENTS.md, CLAUDE.md or GEMINI.md:\n\n{TEXT}")
}

pub fn block() -> String {
    format!("{OPENING}\n{TEXT}\n{CLOSING}")
}

/// Returns `text` with boop's block replacing an earlier one, or appended if there is none.
pub fn with_block(text: &str) -> Result<String> {
    let Some((before, rest)) = text.split_once(OPENING) else {
        let gap = if text.is_empty() || text.ends_with("\n\n") {
            ""
        } else if text.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        return Ok(format!("{text}{gap}{}\n", block()));
    };
    match rest.split_once(CLOSING) {
        Some((old, after)) if !old.contains(OPENING) => Ok(format!("{before}{}{after}", block())),
        _ => bail!("boop's block in it has lost its last line, {CLOSING}. Delete what is left of that block"),
    }
}
