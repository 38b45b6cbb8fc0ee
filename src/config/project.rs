//! Finds the project that boop was started for.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{
    expand::{Trust, home},
    flags::{Flags, variable},
};
use crate::{git::Checkout, support::files};

/// The config file that is used without being named.
pub const DEFAULT_FILE: &str = "boop.json";

#[derive(Clone, Debug, Default)]
pub struct Project {
    /// The base folder for relative paths in flags.
    pub working_folder: PathBuf,
    /// The canonical path of the config file's folder, else of the checkout's root, else of the working folder.
    pub root: PathBuf,
    pub config_file: Option<(PathBuf, Trust)>,
    pub checkout: Option<Checkout>,
}

impl Project {
    pub fn find(flags: &Flags) -> Result<Self> {
        let here = working_folder(flags)?;
        if let Some(named) = flags.config.clone().or_else(|| variable("BOOP_CONFIG").map(PathBuf::from)) {
            return Ok(Self::of_config_file(here.join(home(&named)), Trust::Named, here));
        }
        let project = Self::without_config_file(flags)?;
        let top = if flags.names_something_to_search() { &here } else { &project.root };
        let folders = here.ancestors().take_while(|folder| *folder == here || folder.starts_with(top));
        Ok(match folders.map(|folder| folder.join(DEFAULT_FILE)).find(|file| file.exists()) {
            Some(found) => Self::of_config_file(found, Trust::Found, here),
            None => project,
        })
    }

    pub fn of_config_file(file: PathBuf, trust: Trust, working_folder: PathBuf) -> Self {
        let root = files::resolve(file.parent().unwrap_or(&file));
        Self { working_folder, checkout: Checkout::around(&root), root, config_file: Some((file, trust)) }
    }

    pub fn without_config_file(flags: &Flags) -> Result<Self> {
        let here = working_folder(flags)?;
        // A desktop client starts boop in an arbitrary folder, so fall back to the checkout that holds all sources.
        let of_sources = || {
            let mut checkouts = flags.corpus_paths().into_iter().map(|path| Checkout::around(&here.join(home(&path))));
            let first = checkouts.next()?;
            first.clone().filter(|_| checkouts.all(|other| other == first))
        };
        let checkout = Checkout::around(&here).or_else(of_sources);
        let root = checkout.as_ref().map_or_else(|| here.clone(), |checkout| checkout.root.clone());
        Ok(Self { working_folder: here, root, config_file: None, checkout })
    }

    /// Makes a path from a flag absolute.
    pub fn locate(&self, path: &Path) -> PathBuf {
        self.working_folder.join(home(path))
    }
}

/// Returns the canonical working folder: `BOOP_PROJECT_DIR`, else the client's project, else the current directory.
pub fn working_folder(flags: &Flags) -> Result<PathBuf> {
    let started_in = env::current_dir().context("cannot find the working folder")?;
    let named = variable("BOOP_PROJECT_DIR").map(PathBuf::from).or_else(|| flags.clients_project.clone());
    let folder = files::resolve(&named.map_or_else(|| started_in.clone(), |named| started_in.join(home(&named))));
    ensure!(
        folder.is_dir(),
        "the project's folder {} does not exist. Correct BOOP_PROJECT_DIR or CLAUDE_PROJECT_DIR",
        folder.display()
    );
    Ok(folder)
}
