//! A working tree in a scratch project, driven by the real git.

use std::{fs, path::PathBuf, process::Command};

use serde_json::{Value, json};

use crate::support::*;

/// A folder of a project, whose user's home is the project itself.
#[derive(Clone)]
pub struct Tree<'a> {
    pub project: &'a Project,
    folder: String,
}

impl Project {
    pub fn tree(&self, folder: &str) -> Tree<'_> {
        fs::create_dir_all(self.path(folder)).unwrap();
        Tree { project: self, folder: folder.to_owned() }
    }

    /// A new repository with `files` in its first commit.
    pub fn checkout(&self, folder: &str, files: &[(&str, &str)]) -> Tree<'_> {
        let tree = self.tree(folder);
        tree.git("init -b main");
        for (name, text) in files {
            tree.write(name, text);
        }
        tree.commit();
        tree
    }

    /// A repository that is set up to share memories.
    pub fn team_checkout(&self, folder: &str) -> Tree<'_> {
        self.checkout(folder, &[("boop.json", r#"{"corpus": [{"path": ".", "name": ""}]}"#), ("app.py", "okapi = 1\n")])
    }
}

impl<'a> Tree<'a> {
    pub fn path(&self, name: &str) -> PathBuf {
        self.project.path(&self.folder).join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        self.project.write(&format!("{}/{name}", self.folder), content);
        self
    }

    pub fn within(&self, folder: &str) -> Tree<'a> {
        self.project.tree(&format!("{}/{folder}", self.folder))
    }

    /// `words` are separated by spaces. The command must succeed.
    #[track_caller]
    pub fn git(&self, words: &str) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "gc.auto=0"];
        let mut git = self.project.command_of("git", &identity);
        succeeded(git.args(words.split(' ')).current_dir(self.path("")).env("GIT_CONFIG_NOSYSTEM", "1"))
    }

    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit --allow-empty -m Work");
    }

    /// A clone in the project's folder `name`.
    pub fn clone_to(&self, name: &str) -> Tree<'a> {
        let clone = self.project.tree(name);
        clone.git(&format!("clone ../{} .", self.folder));
        clone
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.project.command(arguments);
        command.current_dir(self.path(""));
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        succeeded(&mut self.command(arguments))
    }

    pub fn serve(&self) -> Server {
        Server::start(&mut self.command(&["mcp"]))
    }

    /// The path and text of each shared file, in order.
    pub fn shared_files(&self) -> Vec<(PathBuf, String)> {
        let entries = fs::read_dir(self.path(".boop/memories")).into_iter().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
    }
}

impl Server {
    /// Every live entry, page by page.
    pub fn live_entries(&mut self) -> Vec<Value> {
        let mut entries = Vec::new();
        loop {
            let page = self.call("recall", json!({"limit": 500, "max_tokens": 25_000, "offset": entries.len()}));
            entries.extend_from_slice(page["entries"].as_array().unwrap());
            if page["total"] == entries.len() {
                return entries;
            }
        }
    }

    /// The texts of the live entries, in alphabetical order.
    pub fn live_texts(&mut self) -> Vec<String> {
        let mut texts: Vec<_> =
            self.live_entries().iter().map(|entry| entry["text"].as_str().unwrap().to_owned()).collect();
        texts.sort();
        texts
    }

    /// The new memory's id.
    pub fn save(&mut self, arguments: Value) -> String {
        self.call("booboo_remember", arguments)["node"]["id"].as_str().unwrap().to_owned()
    }

    /// The ids of all the documents that have `word`, in alphabetical order.
    pub fn holders_of(&mut self, word: &str) -> Vec<String> {
        let mut ids = self.search(json!({"query": word, "top_k": 100, "kind": "document"}));
        ids.sort();
        ids
    }
}
