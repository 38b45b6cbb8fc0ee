//! `init --write`: settings that a team can commit.

use std::{
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{clients::Client, edits, entry::keep_what_is_set, instructions};
use crate::{
    cli::output::{line, tell},
    config::{DEFAULT_FILE, Flags, Settings, Source, working_folder},
    memory::{Places, has_entries},
    support::{
        files::{self, Location},
        json,
    },
};

pub struct ClientSetUp {
    root: PathBuf,
    client: Client,
    wants_hooks: bool,
    /// How many files could not be changed.
    failures: usize,
}

/// Whether `flags` only repeat the settings in `boop.json`, as when `init` is run again for another client.
pub fn has_only_sources(flags: &Flags) -> bool {
    let paths = |settings: Settings| {
        let journal = Places::of(&settings).ok().map(|places| places.journal);
        let sources = settings.corpus.into_iter().map(|source| source.location);
        sources
            .chain(settings.snapshot)
            .chain(settings.org)
            .chain(journal)
            .map(|file| files::resolve(&file.path))
            .collect::<Vec<_>>()
    };
    let [given, written] = [flags, &Flags::default()]
        .map(|flags| Settings::found(flags).map(|settings| (settings.read_only, paths(settings))).ok());
    given == written
}

impl ClientSetUp {
    pub fn new(client: Client, wants_hooks: bool) -> Result<Self> {
        ensure!(
            !client.project_files().is_empty(),
            "Claude Desktop has no settings for a project. Leave out --write, and paste what is printed"
        );
        ensure!(!wants_hooks || client == Client::ClaudeCode, "--hooks is for --client claude-code alone");
        Ok(Self { root: working_folder(&Flags::default())?, client, wants_hooks, failures: 0 })
    }

    /// `arguments` are those that the client is to start boop with.
    pub fn set_up(mut self, arguments: &[String], is_bridge: bool) -> Result<()> {
        if !is_bridge {
            let settings = Settings::found(&Flags::default())
                .context("--write never passes --config, so boop.json must work without it")?;
            self.prepare_for_clones(&settings)?;
        }
        let names = self.client.project_files();
        let name = names.iter().find(|name| self.root.join(name).exists()).unwrap_or(&names[0]);
        let mut wanted = self.client.project_settings(arguments, is_bridge);
        let is_opencode = self.client == Client::Opencode;
        if self.client == Client::Codex {
            self.edit(name, &edits::merge_toml("", &wanted)?, |text| {
                keep_what_is_set(&mut wanted, &edits::toml_as_json(text))?;
                edits::merge_toml(text, &wanted)
            })?;
        } else {
            self.edit(name, &format!("{wanted:#}"), |text| {
                // opencode 2 prefers an entry under `mcp.servers`, so if there is one, it must be the one to change.
                let known = json::parse_commented(text).unwrap_or_default();
                if is_opencode && known["mcp"]["servers"]["boop"].is_object() {
                    wanted["mcp"] = serde_json::json!({"servers": wanted["mcp"].take()});
                }
                keep_what_is_set(&mut wanted, &known)?;
                edits::merge_json(text, &wanted)
            })?;
        }
        if self.wants_hooks {
            self.edit(".claude/settings.json", &format!("{:#}", edits::hook_settings()), edits::add_hooks)?;
        }
        self.edit(self.instructions_file(), &instructions::block(), instructions::with_block)?;
        ensure!(
            self.failures == 0,
            "the set-up is not complete. Add what is printed above, or mend those files and run this again"
        );
        tell(
            "Commit these files. Everyone needs `boop` on their PATH, and the client asks each of them to trust it once.",
        );
        Ok(())
    }

    fn prepare_for_clones(&mut self, settings: &Settings) -> Result<()> {
        let root = self.root.clone();
        let name = Source::at(root.clone().into()).name;
        let is_project = |path: &str| files::resolve(&root.join(path)) == root;
        let advice = serde_json::json!({"corpus": [{"path": ".", "name": name}]}).to_string();
        self.edit(DEFAULT_FILE, &advice, |text| edits::name_corpus(text, &name, is_project))?;

        let places = Places::of(settings)?;
        if places.sharing.is_some() {
            return Ok(());
        }
        let below = places.journal.path.strip_prefix(&root).unwrap_or(&places.journal.path);
        if settings.project.checkout.is_some() {
            let rule = format!("{} merge=union", git_pattern(below));
            self.edit(".gitattributes", &rule, |text| Ok(edits::add_line(text, &rule)))?;
        }
        for other in places.unused.iter().filter(|other| has_entries(&other.path)) {
            tell(format_args!(
                "{other} has entries, and is not in use. To share them, look them over and run: cat '{other}' >> '{}'",
                below.display()
            ));
        }
        Ok(())
    }

    /// Returns the client's instructions file. Many projects symlink CLAUDE.md and AGENTS.md, so the target is used.
    fn instructions_file(&self) -> &'static str {
        let own = self.client.instructions_file();
        let target = files::resolve(&self.root.join(own));
        ["AGENTS.md", "CLAUDE.md"].into_iter().find(|other| target == self.root.join(other)).unwrap_or(own)
    }

    /// Applies `change` to the file `name`. On failure, leaves the file alone and prints `advice`, the text to add.
    fn edit(&mut self, name: &str, advice: &str, change: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        match rewrite(&Location::from(self.root.join(name)).within(&self.root), change) {
            Ok(true) => tell(format_args!("Updated {name}.")),
            Ok(false) => {}
            Err(error) => {
                self.failures += 1;
                tell(format_args!("{name} is left as it is: {error:#}. Add this to it:"));
                line(advice.trim_end())?;
            }
        }
        Ok(())
    }
}

/// Returns a `.gitattributes` pattern for the journal. `?` replaces spaces (which end a pattern) and glob characters.
fn git_pattern(journal: &Path) -> String {
    if journal.to_string_lossy().ends_with(".journal.jsonl") {
        return "*.journal.jsonl".into();
    }
    let parts = journal
        .iter()
        .map(|part| part.to_string_lossy().replace(|c: char| c.is_whitespace() || "*[\\".contains(c), "?"));
    parts.map(|part| format!("/{part}")).collect()
}

/// Applies `change` to a file, and returns whether it changed. Keeps the BOM and line endings, and follows no symlink.
pub fn rewrite(file: &Location, change: impl FnOnce(&str) -> Result<String>) -> Result<bool> {
    let mut old = String::new();
    match file.open_exactly() {
        Ok(mut opened) => _ = opened.read_to_string(&mut old)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
    }
    let body = old.trim_start_matches('\u{feff}');
    let mark = &old[..old.len() - body.len()];
    let plain = body.replace("\r\n", "\n");
    let new = change(&plain)?;
    if new == plain {
        return Ok(false);
    }
    let new = if body.contains("\r\n") { new.replace('\n', "\r\n") } else { new };
    files::replace_users_file(file, |mut draft| write!(draft, "{mark}{new}"))?;
    Ok(true)
}
