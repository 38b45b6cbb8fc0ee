//! Reads the few git config values that boop needs.

use std::path::PathBuf;

use gix_config::{
    File, Source,
    file::{Metadata, includes, init},
    path::interpolate,
};

use super::checkout::Checkout;

#[derive(Clone, Debug, Default)]
pub struct GitConfig {
    pub ignores_case: bool,
    pub is_bare: bool,
    pub hash: gix_hash::Kind,
    pub user_name: Option<String>,
    /// The user's global ignore file, `core.excludesFile`, which applies to every checkout.
    pub global_excludes: Option<PathBuf>,
    /// One warning for each config file that cannot be read. The other files still apply.
    pub warnings: Vec<String>,
}

impl GitConfig {
    pub fn of(checkout: &Checkout) -> Self {
        let home = std::env::home_dir();
        let paths = interpolate::Context { home_dir: home.as_deref(), ..Default::default() };
        let git_dir = checkout.dirs.as_ref().ok().map(|dirs| dirs.worktree.as_path());
        let conditions = includes::conditional::Context { git_dir, branch_name: None };
        let options = init::Options { includes: includes::Options::follow(paths, conditions), ..Default::default() };

        let mut merged = File::default();
        let mut warnings = Vec::new();
        for (source, path) in config_files(checkout).iter().filter(|(_, path)| path.is_file()) {
            let read = File::from_paths_metadata([Metadata::from(*source).at(path)], options);
            if let Err(error) = read.and_then(|file| merged.append(file.unwrap_or_default()).map(drop)) {
                warnings.push(format!("git's settings in {} are passed over: {error}. Mend the file", path.display()));
            }
        }
        let is_set = |key: &str| merged.boolean(key).is_ok_and(|value| value == Some(true));
        let named_excludes = merged.path("core.excludesFile").and_then(|path| path.interpolate(paths).ok());
        let usual_excludes = || {
            let config_home = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
            Some(config_home.map(PathBuf::from).or_else(|| Some(home.as_ref()?.join(".config")))?.join("git/ignore"))
        };
        let is_sha256 = merged.string("extensions.objectFormat").is_some_and(|format| format == "sha256");
        Self {
            ignores_case: is_set("core.ignoreCase"),
            is_bare: is_set("core.bare") && checkout.dirs.as_ref().is_ok_and(|dirs| dirs.worktree == dirs.common),
            hash: if is_sha256 { gix_hash::Kind::Sha256 } else { gix_hash::Kind::Sha1 },
            user_name: merged.string("user.name").map(|name| name.to_string()).filter(|name| !name.trim().is_empty()),
            global_excludes: named_excludes.map(|path| checkout.root.join(path)).or_else(usual_excludes),
            warnings,
        }
    }
}

/// Returns git's config files, lowest precedence first.
fn config_files(checkout: &Checkout) -> Vec<(Source, PathBuf)> {
    let mut files = Vec::new();
    // The system config's path is set here, because gix would run `git` to find it.
    if cfg!(unix) && std::env::var_os("GIT_CONFIG_NOSYSTEM").is_none() {
        let path = std::env::var_os("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into());
        files.push((Source::System, path.into()));
    }
    for source in [Source::Git, Source::User] {
        files.extend(source.storage_location(&mut |name| std::env::var_os(name)).map(|path| (source, path)));
    }
    if let Ok(dirs) = &checkout.dirs {
        files.push((Source::Local, dirs.common.join("config")));
        files.push((Source::Worktree, dirs.worktree.join("config.worktree")));
    }
    files
}
