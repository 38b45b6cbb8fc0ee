mod clients;

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::{Map, Value, json};

use self::clients::Client;
use super::output::{line, tell};
use crate::config::{DEFAULT_FILE, Flags, Settings, has_entries};

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders and files to search [default: this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the set-up of this client alone
    #[arg(long, value_name = "NAME", ignore_case = true)]
    client: Option<Client>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(Arguments { paths, client, mut flags }: Arguments) -> Result<()> {
    let file = std::path::absolute(flags.config.take().unwrap_or_else(|| DEFAULT_FILE.into()))?;
    flags.corpus.extend(paths);
    if file.symlink_metadata().is_ok() {
        ensure!(
            !flags.names_a_source() && !flags.no_write,
            "{} already exists, and is left as it is. Edit it to add sources",
            file.display()
        );
        tell(format_args!("{} already exists, and is left as it is.\n", file.display()));
    } else {
        write_config(&file, &flags)?;
    }

    let index_dir = flags.index_dir.map(std::path::absolute).transpose()?;
    let mut command = vec![utf8(&std::env::current_exe()?)?, "mcp".into(), "--config".into(), utf8(&file)?];
    if let Some(folder) = index_dir {
        command.extend(["--index-dir".into(), utf8(&folder)?]);
    }
    match client {
        // Alone on stdout, so that it can be sent straight to a file or a shell.
        Some(client) => {
            tell(client.instruction());
            line(client.set_up(&command))
        }
        None => Client::value_variants()
            .iter()
            .try_for_each(|client| line(format_args!("{}\n{}\n", client.instruction(), client.set_up(&command)))),
    }
}

fn write_config(file: &Path, flags: &Flags) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    let mut settings = Settings::without_file(flags)?;
    let journals: Vec<_> = std::iter::once(&settings.journal)
        .chain(&settings.other_journals)
        .map(|journal| journal.path.clone())
        .collect();
    if settings.corpus.is_empty() && settings.snapshot.is_none() {
        settings = Settings::without_file(&Flags { corpus: vec![".".into()], ..flags.clone() })?;
    }
    let sources = settings.corpus.iter().map(|source| &source.location.path);
    let [snapshot, org] = [&settings.snapshot, &settings.org].map(|file| file.as_ref().map(|file| &file.path));
    for path in sources.clone().chain(snapshot).chain(org) {
        ensure!(path.exists(), "{} does not exist", path.display());
    }
    // A config file moves the default journal, which must not hide what agents have already saved.
    let journal =
        if flags.journal.is_some() { journals.first() } else { journals.iter().find(|path| has_entries(path)) };

    let mut is_confined = true;
    let mut written = |path: &PathBuf| {
        let below = path.strip_prefix(folder).ok();
        is_confined &= below.is_some();
        let text = utf8(below.unwrap_or(path))?;
        ensure!(!text.contains("${"), "{text} cannot go in a config file, where ${{ starts a variable. Rename it");
        Ok(Value::from(if text.is_empty() || text.starts_with('~') { format!("./{text}") } else { text }))
    };
    let mut config = json!({"corpus": sources.map(&mut written).collect::<Result<Vec<_>>>()?});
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

fn utf8(path: &Path) -> Result<String> {
    path.to_str()
        .map(str::to_owned)
        .with_context(|| format!("{} is not UTF-8, which JSON needs. Rename it", path.display()))
}
