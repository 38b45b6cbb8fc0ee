//! libpq's password file.

use std::{fs, path::PathBuf};

use super::options::{UrlOptions, item_at, users_file};

/// Returns the password on the first line that matches the host at this `place`, its port, the database and the user.
/// As in libpq, a file that other users can access is ignored.
pub fn stored_password(options: &UrlOptions, place: usize) -> Option<String> {
    let path = options.get("passfile").map_or_else(|| users_file(".pgpass", "pgpass.conf"), PathBuf::from);
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&path.metadata().ok()?) & 0o077 != 0 {
        return None;
    }
    let own = |key| options.get(key).map(|list| item_at(list, place)).filter(|value| !value.is_empty());
    let host = own("host").or(own("hostaddr")).filter(|host| !host.starts_with('/')).unwrap_or("localhost");
    let user = options.get("user")?;
    let wanted = [host, own("port").unwrap_or("5432"), options.get("dbname").unwrap_or(user), user];
    let fits = |fields: &Vec<String>| {
        fields.len() > 4 && wanted.iter().zip(fields).all(|(wanted, field)| field == "*" || field == wanted)
    };
    Some(fs::read_to_string(path).ok()?.lines().map(fields_of).find(fits)?.remove(4))
}

/// Splits a line of the password file at its colons. A backslash escapes the next character.
fn fields_of(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut characters = line.chars();
    while let Some(c) = characters.next() {
        match c {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or(c)),
            _ => field.push(c),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]
        #[test]
        fn escaped_fields_come_back(fields in prop::collection::vec(r"[a:\\é]{0,4}", 1..6)) {
            let escaped: Vec<_> = fields.iter().map(|field| field.replace('\\', r"\\").replace(':', r"\:")).collect();
            prop_assert_eq!(super::fields_of(&escaped.join(":")), fields);
        }
    }
}
