//! Writes a new `boop.json`.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use crate::{
    cli::output::tell,
    config::{Flags, Settings},
    memory::{Places, has_entries},
};

/// Writes the config file. If `is_shared`, it will be committed, so it may name no path outside its folder.
pub fn write(file: &Path, flags: &Flags, is_shared: bool) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    let mut settings = Settings::without_file(flags)?;
    let places = Places::of(&settings)?;
    if settings.corpus.is_empty() && settings.snapshot.is_none() {
        settings = Settings::without_file(&Flags { corpus: vec![folder.into()], ..flags.clone() })?;
    }
    let sources = settings.corpus.iter().map(|source| &source.location.path);
    let [snapshot, org] = [&settings.snapshot, &settings.org].map(|file| file.as_ref().map(|file| &file.path));
    for path in sources.clone().chain(snapshot).chain(org) {
        ensure!(path.exists(), "{} does not exist", path.display());
    }
    // Outside git, a config file changes the default journal. Name the old one, so that saved memories stay visible.
    let is_in_use = |path: &&PathBuf| has_entries(path) && (!is_shared || path.starts_with(folder));
    let moved = [&places.journal].into_iter().chain(&places.unused).filter(|_| places.sharing.is_none());
    let journal = settings.named_journal.as_ref().map(|named| &named.path);
    let journal = journal.or_else(|| moved.map(|journal| &journal.path).find(is_in_use));

    let mut is_confined = true;
    let mut written = |path: &PathBuf| {
        let below = path.strip_prefix(folder).ok();
        is_confined &= below.is_some();
        ensure!(
            is_confined || !is_shared,
            "{} is outside this folder, so --write cannot name it. Leave out one of the two",
            path.display()
        );
        let text = utf8(below.unwrap_or(path))?;
        ensure!(!text.contains("${"), "{text} cannot go in a config file, where ${{ starts a variable. Rename it");
        Ok(Value::from(if text.is_empty() || text.starts_with('~') { format!("./{text}") } else { text }))
    };
    // With an empty source name, document ids are plain relative paths, and so the same in every clone.
    let source = |path: &PathBuf| if path == folder { Ok(json!({"path": ".", "name": ""})) } else { written(path) };
    let mut config = json!({"corpus": sources.map(source).collect::<Result<Vec<_>>>()?});
    let mut graph = Map::new();
    for (key, path) in [("snapshot", snapshot), ("org", org), ("journal", journal)] {
        graph.extend(path.map(&mut written).transpose()?.map(|path| (key.to_owned(), path)));
    }
    graph.extend(flags.no_write.then(|| ("read_only".to_owned(), true.into())));
    if !graph.is_empty() {
        config["graph"] = graph.into();
    }
    File::create_new(file)
        .and_then(|mut out| writeln!(out, "{config:#}"))
        .with_context(|| format!("cannot write {}", file.display()))?;
    let hint =
        if is_confined { "" } else { " It names paths outside its folder, so commands need --config to use it." };
    tell(format_args!("Wrote {}.{hint}\n", file.display()));
    Ok(())
}

pub fn utf8(path: &Path) -> Result<String> {
    path.to_str()
        .map(str::to_owned)
        .with_context(|| format!("{} is not UTF-8, which JSON needs. Rename it", path.display()))
}
