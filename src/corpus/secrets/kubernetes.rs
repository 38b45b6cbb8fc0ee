//! Finds the `data` values of a Kubernetes `Secret`, which are all secrets whatever their keys.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{pattern::pattern, values::is_literal};

static DATA: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^data:\ *\n((?:\ .*\n?|\n)+)"));
static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^\ +[\w.-]+:\ +["']?([[:alnum:]+/]+=*)["']?\ *$"#));

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let manifests = text.split("\n---").filter(|manifest| manifest.lines().any(|line| line == "kind: Secret"));
    for manifest in manifests {
        let Some(data) = DATA.captures(manifest.as_bytes()).and_then(|groups| groups.get(1)) else { continue };
        let start = manifest.as_ptr().addr() - text.as_ptr().addr() + data.start();
        let values = VALUE.captures_iter(data.as_bytes()).filter_map(|groups| groups.get(1));
        secrets.extend(values.map(|value| start + value.start()..start + value.end()));
    }
    secrets.retain(|range| is_literal(&text[range.clone()]));
    secrets
}
