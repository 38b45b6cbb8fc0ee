//! Expands `~`, `${VAR}` and relative paths in a config file, and restricts what an untrusted file may do.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::support::{
    files::{self, Location},
    text::quoted,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// The user named the file.
    Named,
    /// boop found the file in or above the working folder, which may be an untrusted repository.
    Found,
}

/// Expands the strings and paths of one config file.
pub struct Expander {
    folder: PathBuf,
    trust: Trust,
}

impl Expander {
    pub fn new(file: &Path, trust: Trust) -> Self {
        Self { folder: file.parent().unwrap_or(file).to_owned(), trust }
    }

    /// Refuses `action` unless the user named the file.
    pub fn require_trust(&self, action: &str) -> Result<()> {
        ensure!(
            self.trust == Trust::Named,
            "a config file that was only found in the working folder may not {action}. \
             If you trust it, pass it with --config"
        );
        Ok(())
    }

    pub fn text(&self, written: &str) -> Result<String> {
        if written.contains("${") {
            self.require_trust("read ${VARIABLES}")?;
        }
        substitute(written, |name| std::env::var(name).ok())
    }

    pub fn path(&self, written: &str) -> Result<Location> {
        ensure!(!written.trim().is_empty(), "a path is blank. Use \".\" for this file's folder");
        if Path::new(written).starts_with("~") {
            self.require_trust("use ~")?;
        }
        self.confine(self.locate(self.text(written)?.as_ref()))
    }

    /// Validates a file to append to. An untrusted config may name only `.jsonl`, so it cannot alter a git hook or doc.
    pub fn log(&self, file: Location) -> Result<Location> {
        if self.trust == Trust::Named {
            return Ok(file);
        }
        let pinned = file.pinned();
        if pinned.path.extension().is_none_or(|extension| extension != "jsonl") {
            self.require_trust(&format!("write to {file}, which is not a .jsonl file"))?;
        }
        Ok(pinned)
    }

    /// Resolves `path` against the config file's folder and expands `~`. Does not expand variables.
    pub fn locate(&self, path: &Path) -> PathBuf {
        self.folder.join(home(path))
    }

    /// Confines a path from an untrusted config file to that file's folder. The check is repeated at each use.
    pub fn confine(&self, path: PathBuf) -> Result<Location> {
        if self.trust == Trust::Named {
            return Ok(path.into());
        }
        let location = Location::from(path).within(&files::resolve(&self.folder));
        if location.check().is_err() {
            self.require_trust(&format!("reach outside its folder, as {location} does"))?;
        }
        Ok(location)
    }
}

/// Expands a leading `~`. Paths in flags need this too, because MCP clients start servers without a shell.
pub fn home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

/// Replaces each `${NAME}`. A bare `$` is kept, because passwords and SQL may contain one.
fn substitute(mut written: &str, value_of: impl Fn(&str) -> Option<String>) -> Result<String> {
    let mut text = String::new();
    while let Some((before, rest)) = written.split_once("${") {
        let (name, after) = rest.split_once('}').context("a ${ has no closing }")?;
        let Some(value) = value_of(name) else {
            bail!("the environment variable {} is not set. Set it, or write the value in its place", quoted(name));
        };
        text.push_str(before);
        text.push_str(&value);
        written = after;
    }
    Ok(text + written)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::substitute;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn variables_are_replaced_once(parts in prop::collection::vec(("[a-z}é ]{0,4}\\$?", "[A-Z]{1,3}"), 0..5)) {
            let written: String = parts.iter().map(|(plain, name)| format!("{plain}${{{name}}}")).collect();
            let expected: String = parts.iter().map(|(plain, name)| format!("{plain}${{not {name}}}")).collect();
            prop_assert_eq!(substitute(&written, |name| Some(format!("${{not {name}}}"))).unwrap(), expected);
        }
    }
}
