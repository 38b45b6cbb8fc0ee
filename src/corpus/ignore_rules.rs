//! Applies `.gitignore`, `.ignore` and the ignore files of coding agents.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::skip::Skip;
use crate::{
    git::{Checkout, GitConfig, Pattern, Patterns, TrackedFiles},
    support::files::{self, Location},
};

/// Ignore files that hide paths from agents. A negated rule in one cannot re-include what another excludes. Their rules
/// override `.ignore`, which overrides git's rules, whichever folders the files are in.
const FOR_AGENTS: [&str; 5] = [".boopignore", ".cursorignore", ".aiignore", ".aiexclude", ".geminiignore"];
const DOT_IGNORE: &str = ".ignore";
const GITIGNORE: &str = ".gitignore";
const MAX_BYTES: u64 = 4 << 20;

/// The ignore rules that apply in one folder.
#[derive(Clone, Debug, Default)]
pub struct IgnoreRules {
    /// The ignore files, lowest precedence first, each with its kind. git's exclude files count as `.gitignore`.
    files: Vec<(&'static str, Arc<Patterns>)>,
    repository: Option<Arc<Repository>>,
    /// Set if git ignores this folder, and therefore every untracked file in it.
    ignored_folder: Option<Skip>,
}

#[derive(Debug)]
struct Repository {
    checkout: Checkout,
    ignores_case: bool,
    tracked: TrackedFiles,
}

/// What the rule that matches a path says of it.
enum Verdict {
    Skipped(Skip),
    /// The rule is negated.
    Included,
}

impl Verdict {
    fn skip(self) -> Option<Skip> {
        match self {
            Self::Skipped(skip) => Some(skip),
            Self::Included => None,
        }
    }
}

/// Reads the ignore files and deny rules of one source.
pub struct RuleReader<'a> {
    /// The source's location. A rule file may not be a symlink that leads outside the folder it is confined to.
    pub source: &'a Location,
    pub warnings: &'a mut Vec<String>,
}

pub fn ignore_file_names() -> impl Iterator<Item = &'static str> {
    FOR_AGENTS.into_iter().chain([DOT_IGNORE, GITIGNORE])
}

/// Returns the ancestors of `root` whose ignore files apply to it, innermost first, up to the checkout's root.
fn folders_above(root: &Path) -> impl Iterator<Item = &Path> {
    let count = root.ancestors().position(Checkout::is_root).unwrap_or(usize::MAX);
    root.ancestors().skip(1).take(count)
}

/// The files outside the folder `root` that decide what is left out of it, whether or not they exist.
pub fn rule_files_outside(root: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        folders_above(root).flat_map(|folder| ignore_file_names().map(|name| folder.join(name))).collect();
    if let Some(checkout) = root.ancestors().find_map(Checkout::at) {
        let config = GitConfig::of(&checkout);
        files.extend(exclude_files(&checkout, &config));
        files.extend(checkout.dirs.iter().map(TrackedFiles::index_file));
    }
    files
}

/// Returns git's global excludes file and then `info/exclude`, which takes precedence.
fn exclude_files(checkout: &Checkout, config: &GitConfig) -> impl Iterator<Item = PathBuf> {
    let of_clone = checkout.dirs.iter().map(|dirs| dirs.common.join("info").join("exclude"));
    config.global_excludes.clone().into_iter().chain(of_clone)
}

impl IgnoreRules {
    /// Returns the rules that the source at `root` inherits from its ancestors.
    pub fn above(root: &Path, reader: &mut RuleReader) -> Self {
        let folders: Vec<_> = folders_above(root).collect();
        // An ancestor may belong to another user and be unreadable, so errors are ignored.
        let enter = |rules: Self, folder| rules.with_rules_of(folder, Checkout::at(folder), reader).unwrap_or(rules);
        folders.into_iter().rev().fold(Self::default(), enter)
    }

    /// Returns the rules that apply inside `folder`, or the reason to skip the folder. `is_named` marks a source's
    /// root, which is never skipped. An I/O error means that the rules are unknown.
    pub fn entering(&self, folder: &Path, is_named: bool, reader: &mut RuleReader) -> io::Result<Result<Self, Skip>> {
        let checkout = Checkout::at(folder);
        let checkouts = checkout.as_ref().zip(self.repository.as_ref());
        if !is_named && checkouts.is_some_and(|(inner, outer)| inner.is_worktree_of_same_clone(&outer.checkout)) {
            return Ok(Err(Skip::OtherWorktree));
        }
        let is_in_same_checkout = checkout.is_none();
        let mut rules = self.with_rules_of(folder, checkout, reader)?;
        if !is_named && is_in_same_checkout {
            rules.ignored_folder =
                self.own_verdict(folder, true).map_or_else(|| self.gits_skip(folder, true), Verdict::skip);
        }
        Ok(Ok(rules))
    }

    fn with_rules_of(&self, folder: &Path, checkout: Option<Checkout>, reader: &mut RuleReader) -> io::Result<Self> {
        let mut rules = self.clone();
        if let Some(checkout) = checkout {
            rules.start_checkout(checkout, reader.warnings)?;
        }
        for name in ignore_file_names() {
            let file = folder.join(name);
            // git does not read a `.gitignore` that is a symlink.
            if let Some(text) = reader.read(&file)?.filter(|_| name != GITIGNORE || !file.is_symlink()) {
                // To git, a lone carriage return is part of a name.
                let text = if name == GITIGNORE { text } else { text.replace('\r', "\n") };
                rules.files.push((name, Arc::new(Patterns::parse(&text, &file, folder))));
            }
        }
        Ok(rules)
    }

    /// Resets git's rules at the root of a checkout. Rules from other ignore files still apply in nested checkouts.
    fn start_checkout(&mut self, checkout: Checkout, warnings: &mut Vec<String>) -> io::Result<()> {
        let config = GitConfig::of(&checkout);
        self.ignored_folder = None;
        self.files.retain(|(name, _)| *name != GITIGNORE);
        for file in exclude_files(&checkout, &config).filter(|file| file.is_file()) {
            self.files.push((GITIGNORE, Arc::new(Patterns::parse(&read_text(&file)?, &file, &checkout.root))));
        }
        let tracked = checkout.dirs.as_ref().map_err(|cause| format!("git's own rules are unknown, because {cause}"));
        let tracked = tracked.and_then(|dirs| TrackedFiles::read(&checkout.root, dirs, &config));
        warnings.extend(tracked.as_ref().err().into_iter().chain(&config.warnings).cloned());
        if config.is_bare {
            warnings
                .push(format!("{} is a bare repository. Start boop in one of its worktrees", checkout.root.display()));
        }
        let tracked = tracked.unwrap_or_default();
        self.repository = Some(Arc::new(Repository { checkout, ignores_case: config.ignores_case, tracked }));
        Ok(())
    }

    pub fn skips(&self, path: &Path, is_folder: bool) -> Option<Skip> {
        let gits_skip = || self.gits_skip(path, is_folder).filter(|_| !self.is_tracked(path));
        self.own_verdict(path, is_folder).map_or_else(gits_skip, Verdict::skip)
    }

    /// Whether git tracks the file at `path` or, if it is a folder, any file in it.
    pub fn is_tracked(&self, path: &Path) -> bool {
        self.repository.as_ref().is_some_and(|repository| repository.tracked.has(path))
    }

    /// Returns the verdict of the ignore files other than git's, if any of their rules matches.
    fn own_verdict(&self, path: &Path, is_folder: bool) -> Option<Verdict> {
        let for_agents = FOR_AGENTS.into_iter().filter_map(|name| self.verdict(name, path, is_folder));
        let strictest = for_agents.min_by_key(|verdict| matches!(verdict, Verdict::Included));
        strictest.or_else(|| self.verdict(DOT_IGNORE, path, is_folder))
    }

    fn gits_skip(&self, path: &Path, is_folder: bool) -> Option<Skip> {
        self.ignored_folder.clone().or_else(|| self.verdict(GITIGNORE, path, is_folder)?.skip())
    }

    /// Returns the verdict of the ignore files called `name`, if any of their rules matches.
    fn verdict(&self, name: &str, path: &Path, is_folder: bool) -> Option<Verdict> {
        let ignores_case = self.repository.as_ref().is_some_and(|repository| repository.ignores_case);
        let mut strongest_first = self.files.iter().rev().filter(|(other, _)| *other == name);
        strongest_first.find_map(|(_, file)| Some(verdict_of(file.deciding(path, is_folder, ignores_case)?, file)))
    }
}

fn verdict_of(pattern: &Pattern, patterns: &Patterns) -> Verdict {
    if pattern.is_negative() {
        return Verdict::Included;
    }
    Verdict::Skipped(Skip::Ignored { pattern: pattern.to_string(), file: patterns.file.display().to_string() })
}

impl RuleReader<'_> {
    /// Returns the text of a rule file, or `None` if it is missing or is a symlink that leads outside the project.
    pub fn read(&mut self, file: &Path) -> io::Result<Option<String>> {
        if !file.is_file() {
            return Ok(None);
        }
        // A symlink in a folder above the project was made by the user, and is trusted.
        if self.source.fences_in(file) && self.source.with_path(file.to_owned()).check().is_err() {
            self.warnings.push(format!(
                "the rules in {} do not count, as it is a link that leads outside the project. Copy them there",
                file.display()
            ));
            return Ok(None);
        }
        read_text(file).map(Some)
    }
}

fn read_text(file: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    let outcome = Location::from(file).open_exactly().and_then(|opened| opened.take(MAX_BYTES).read_to_end(&mut bytes));
    outcome.map_err(|error| io::Error::other(format!("{}: {error}", file.display())))?;
    Ok(files::decode(&bytes).0.into_owned())
}
