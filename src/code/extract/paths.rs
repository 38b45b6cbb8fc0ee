//! Splits a written path, such as `net::Client<T>::send`, into its names.

/// Each name of `path` with its offset. Whatever is in brackets is left out.
pub fn segments(path: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut depth = 0usize;
    let mut start = 0;
    let ends = path.char_indices().chain([(path.len(), ' ')]);
    ends.filter_map(move |(at, c)| {
        let was_outside = depth == 0;
        match c {
            '<' | '[' | '(' => depth += 1,
            '>' | ']' | ')' => depth = depth.saturating_sub(1),
            '.' | ':' | '\\' | '/' | '"' | '\'' => {}
            _ if c.is_whitespace() => {}
            _ => return None,
        }
        let name = std::mem::replace(&mut start, at + c.len_utf8())..at;
        (was_outside && !name.is_empty()).then(|| (name.start, &path[name]))
    })
}

/// `path` with a dot between its names, whatever the language writes there.
pub fn dotted(path: &str) -> String {
    Vec::from_iter(segments(path).map(|(_, name)| name)).join(".")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn a_path_gives_back_the_names_that_it_was_joined_from(
            parts in prop::collection::vec(("[a-cé_]{1,4}", "(<a::b<c>>|\\[a.b\\])?", "(\\.|::|\\\\| \\. )"), 0..6),
        ) {
            let path: String = parts.iter().map(|(name, arguments, separator)| format!("{name}{arguments}{separator}")).collect();
            let found: Vec<_> = segments(&path).collect();
            prop_assert!(found.iter().all(|(offset, name)| path[*offset..].starts_with(name)));
            prop_assert!(found.iter().map(|(_, name)| name).eq(parts.iter().map(|(name, ..)| name)));
        }
    }
}
