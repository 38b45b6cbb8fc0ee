mod clients;
mod config_file;
mod edits;
mod entry;
mod instructions;
mod project;
mod semantic;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use self::{clients::Client, config_file::utf8};
use super::output::{line, tell};
use crate::{
    config::{DEFAULT_FILE, Flags, working_folder},
    git::Checkout,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Folders and files to search [default: this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Set up this client alone
    #[arg(long, value_name = "NAME", ignore_case = true)]
    client: Option<Client>,
    /// Add boop to the client's settings for this project, in a form that can be committed
    #[arg(long, requires = "client", conflicts_with_all = ["config", "index_dir"])]
    write: bool,
    /// Also add Claude Code's hooks, which bring memories and context unasked
    #[arg(long, requires = "write", conflicts_with = "url")]
    hooks: bool,
    /// Set up the bridge to the `boop serve` at this URL instead
    #[arg(long, conflicts_with_all = ["paths", "config", "corpus", "snapshot", "org", "journal", "index_dir", "semantic"])]
    url: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(Arguments { paths, client, write, hooks, url, mut flags }: Arguments) -> Result<()> {
    flags.corpus.extend(paths);
    let file = working_folder(&flags)?.join(flags.config.take().unwrap_or_else(|| DEFAULT_FILE.into()));
    let shared = client.filter(|_| write).map(|client| project::ClientSetUp::new(client, hooks)).transpose()?;
    let mut arguments = vec!["mcp".to_owned()];
    if let Some(url) = &url {
        check_url(url)?;
        arguments.extend(["--url".into(), url.clone()]);
        arguments.extend(flags.no_write.then(|| "--no-write".into()));
    } else if file.symlink_metadata().is_ok() {
        ensure!(
            !flags.names_a_source() && !flags.no_write || write && project::has_only_sources(&flags),
            "{} already exists, and is left as it is. Edit it to add sources, or name none to print the set-up",
            file.display()
        );
        if !write && !flags.semantic {
            tell(format_args!("{} already exists, and is left as it is.\n", file.display()));
        }
    } else {
        config_file::write(&file, &flags, write)?;
        if let Some(checkout) =
            file.parent().and_then(Checkout::around).filter(|checkout| Some(&*checkout.root) != file.parent())
        {
            tell(format_args!(
                "This folder is now a project with memories of its own. For the whole checkout, and the memories that it \
                 has, delete that file and run `boop init` in {}.\n",
                checkout.root.display()
            ));
        }
        if !flags.semantic {
            tell("If people will ask in other words than the documents use, run `boop init --semantic` too.\n");
        }
    }
    if flags.semantic {
        semantic::turn_on(&file)?;
    }
    if let Some(project) = shared {
        return project.set_up(&arguments, url.is_some());
    }

    if url.is_none() {
        arguments.extend(["--config".into(), utf8(&file)?]);
    }
    if let Some(folder) = flags.index_dir.map(std::path::absolute).transpose()? {
        arguments.extend(["--index-dir".into(), utf8(&folder)?]);
    }
    print_set_up(client, &[vec![utf8(&std::env::current_exe()?)?], arguments].concat())
}

fn print_set_up(client: Option<Client>, command: &[String]) -> Result<()> {
    let Some(client) = client else {
        for client in Client::value_variants() {
            line(format_args!("{}\n{}\n", client.instruction(), client.set_up(command)))?;
        }
        return line(instructions::advice());
    };
    // Only the set-up goes to stdout, so that it can be piped to a file or a shell.
    tell(client.instruction());
    line(client.set_up(command))?;
    tell(format_args!("\n{}", instructions::advice()));
    Ok(())
}

fn check_url(written: &str) -> Result<()> {
    let url = reqwest::Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    ensure!(url.is_some(), "--url takes an address such as http://127.0.0.1:8090");
    ensure!(
        url.is_some_and(|url| url.username().is_empty() && url.password().is_none()),
        "--url may not hold a login, which would end up in a settings file. Set BOOP_TOKEN instead"
    );
    Ok(())
}
