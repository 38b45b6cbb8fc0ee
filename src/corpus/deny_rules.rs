//! The rules in Claude Code's settings that forbid agents to read a project's files.

use std::{
    io,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::{ignore_rules::RuleReader, skip::Skip};
use crate::{
    config::Project,
    git::Patterns,
    support::{files, json},
};

const SHARED_SETTINGS: &str = ".claude/settings.json";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// The `Read(…)` rules under `permissions.deny`, each as written and as a pattern.
#[derive(Debug, Default)]
pub struct DenyRules(Vec<(String, Patterns)>);

/// The settings files that may have rules for `project`, each with the folder that its rules are relative to.
pub fn settings_files(project: &Project) -> Vec<(PathBuf, &Path)> {
    let top = project.checkout.as_ref().map_or(&project.root, |checkout| &checkout.root);
    // The client may have been started in any folder between `top` and the working folder.
    let lowest =
        if project.working_folder.starts_with(&project.root) { &project.working_folder } else { &project.root };
    let folders = lowest.ancestors().take_while(|folder| folder.starts_with(top));
    let in_folder = |folder| [SHARED_SETTINGS, LOCAL_SETTINGS].map(|name| (Path::join(folder, name), folder));
    let mut files: Vec<_> = folders.flat_map(in_folder).collect();
    files.extend(std::env::home_dir().map(|home| (home.join(SHARED_SETTINGS), project.root.as_path())));
    // Claude Code keeps one `settings.local.json` for all worktrees, in the main worktree.
    if let Some(checkout) = &project.checkout {
        files.extend(checkout.main_worktree().map(|main| (main.join(LOCAL_SETTINGS), checkout.root.as_path())));
    }
    files
}

impl DenyRules {
    pub fn of(project: &Project, reader: &mut RuleReader) -> io::Result<Self> {
        let mut rules = Vec::new();
        for (file, folder) in settings_files(project) {
            let Some(text) = reader.read(&file)? else { continue };
            let denied = denied_in(&text).unwrap_or_else(|error| {
                let remedy = "so boop goes by whatever follows \"deny\" in it. Mend the file";
                reader.warnings.push(format!("{} is not valid JSON ({error}), {remedy}", file.display()));
                let rest = text.split_once("\"deny\"").map_or("", |(_, rest)| rest);
                rest.split('"').map(str::to_owned).collect()
            });
            for rule in denied {
                let Some(path) = denied_path(rule.trim()) else { continue };
                let (base, pattern) = as_pattern(path.trim(), folder);
                rules.push((rule.clone(), Patterns::parse(&pattern, &file, &base)));
            }
        }
        Ok(Self(rules))
    }

    pub fn skips_with_folders(&self, path: &Path) -> Option<Skip> {
        path.ancestors().find_map(|part| self.skips(part, part != path || path.is_dir()))
    }

    /// Returns the rule that denies `path` itself, if any. Its parent folders are not checked.
    pub fn skips(&self, path: &Path, is_folder: bool) -> Option<Skip> {
        // On a case-insensitive file system, Claude Code applies a rule even if its case differs from the file's.
        let ignores_case = !cfg!(target_os = "linux");
        let denies = |patterns: &Patterns| {
            patterns.deciding(path, is_folder, ignores_case).is_some_and(|rule| !rule.is_negative())
        };
        let (rule, patterns) = self.0.iter().find(|(_, patterns)| denies(patterns))?;
        Some(Skip::Ignored { pattern: rule.clone(), file: patterns.file.display().to_string() })
    }
}

/// Returns the path in a `Read(…)` rule. A bare `Read` denies every file.
fn denied_path(rule: &str) -> Option<&str> {
    if rule == "Read" { Some("//**") } else { rule.strip_prefix("Read(")?.strip_suffix(')') }
}

fn denied_in(settings: &str) -> Result<Vec<String>, jsonc_parser::errors::ParseError> {
    let settings = json::parse_commented(settings)?;
    Ok(json::members(&settings["permissions"]["deny"]).iter().filter_map(Value::as_str).map(str::to_owned).collect())
}

/// Converts a rule's path to a base folder and a `.gitignore` pattern. A leading `//` marks an absolute path, and a
/// single `/` marks a path from the project's folder.
fn as_pattern(path: &str, project: &Path) -> (PathBuf, String) {
    let (start, rest) = match (path.strip_prefix("//"), path.strip_prefix("~/")) {
        (Some(rest), _) => (project.ancestors().last().unwrap_or(project).to_owned(), rest),
        (_, Some(rest)) => (std::env::home_dir().unwrap_or_default(), rest),
        _ if path.starts_with('/') || path.starts_with("./") || path.starts_with("../") => {
            (project.to_owned(), path.trim_start_matches('/'))
        }
        _ => return (project.to_owned(), path.to_owned()),
    };
    // Files are listed by their real paths, so the folders before the first wildcard are resolved.
    let literal_end = rest.find(['*', '?', '[', '\\']).unwrap_or(rest.trim_end_matches('/').len());
    let (folders, pattern) = rest.split_at(rest[..literal_end].rfind('/').map_or(0, |slash| slash + 1));
    (files::resolve(&start.join(folders)), format!("/{pattern}"))
}
