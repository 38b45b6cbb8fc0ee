use regex::bytes::{Regex, RegexBuilder};

/// White space and comments in `verbose` do not count. It matches bytes rather than characters, which is many times
/// quicker to compile.
pub fn pattern(verbose: &str) -> Regex {
    RegexBuilder::new(verbose).unicode(false).ignore_whitespace(true).build().expect("the patterns are fixed")
}
