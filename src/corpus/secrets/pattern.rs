use regex::bytes::{Regex, RegexBuilder};

/// Compiles a regex, ignoring white space and comments. Unicode is off, which makes compiling many times faster.
pub fn pattern(verbose: &str) -> Regex {
    RegexBuilder::new(verbose).unicode(false).ignore_whitespace(true).build().expect("the patterns are fixed")
}
