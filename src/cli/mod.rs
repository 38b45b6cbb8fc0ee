//! The command line: a file for each command, and output for people.

mod build;
mod call;
mod compact;
mod context;
mod eval;
mod hook;
mod index;
mod init;
mod mcp;
mod memory;
mod output;
mod read;
mod results;
mod search;
mod serve;
mod status;
mod usages;
mod view;

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::{
    config::{Flags, variable},
    corpus::worker,
};

/// Gives AI agents their context, over MCP.
///
/// With no command, boop serves MCP on stdio when a client starts it, and prints this help in a terminal.
#[derive(Parser)]
#[command(name = "boop", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Example:\n  boop search --corpus docs \"database failover\"")]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    mcp: mcp::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Write boop.json, and print the set-up for your MCP client
    #[command(after_help = "Example:\n  boop init docs writeups.json --client cursor")]
    Init(init::Arguments),
    /// Serve MCP on stdio
    #[command(after_help = "Example:\n  boop mcp --corpus docs --corpus writeups.json")]
    Mcp(mcp::Arguments),
    /// Serve many clients over HTTP
    #[command(after_help = "Example:\n  boop serve --corpus docs --port 8090")]
    Serve(serve::Arguments),
    /// Rank documents for a query
    #[command(after_help = "Example:\n  boop search --corpus docs --top-k 3 \"database failover\"")]
    Search(search::Arguments),
    /// Show what an agent would be given for a query
    #[command(after_help = "Example:\n  boop context --corpus docs --max-tokens 1000 \"how do we fail over?\"")]
    Context(context::Arguments),
    /// List where a symbol is defined and used, apart from its namesakes
    #[command(after_help = "Example:\n  boop usages Client.send --depth 2")]
    Usages(usages::Arguments),
    /// Print a document, one of its definitions, its outline, or a map of a folder
    #[command(after_help = "Example:\n  boop read src/client.py --outline")]
    Read(read::Arguments),
    /// List, correct or forget what agents have saved
    #[command(after_help = "Example:\n  boop memory --changed")]
    Memory(memory::Arguments),
    /// Show a person what the agents see, in a browser
    #[command(after_help = "Example:\n  boop view --corpus docs")]
    View(view::Arguments),
    /// Print context for a Claude Code hook, whose JSON is on stdin; always exits 0
    #[command(after_help = "Example:\n  boop hook < event.json")]
    Hook(Flags),
    /// Call any tool once, and print its JSON
    #[command(after_help = "Example:\n  boop call --corpus docs read '{\"id\": \"docs/failover.md\"}'")]
    Call(call::Arguments),
    /// Bring the indexes up to date now, rather than on first use
    #[command(after_help = "Example:\n  boop index --corpus docs")]
    Index(index::Arguments),
    /// Check health without building anything; exits 1 on a problem
    #[command(after_help = "Example:\n  boop status --json")]
    Status(status::Arguments),
    /// Measure `search` against your own relevance labels
    #[command(
        after_help = "Example:\n  boop eval --corpus corpus.jsonl --queries queries.jsonl --qrels qrels/test.tsv"
    )]
    Eval(eval::Arguments),
    /// Build a graph snapshot from JSON, documents and PostgreSQL
    #[command(after_help = "Example:\n  boop build --config booboo.config.yaml")]
    Build(build::Arguments),
    /// Rewrite the journal without the entries that were forgotten
    #[command(after_help = "Example:\n  boop compact --snapshot brain.json")]
    Compact(Flags),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  boop completions bash > ~/.local/share/bash-completion/completions/boop")]
    Completions { shell: clap_complete::Shell },
    #[command(name = worker::COMMAND, hide = true)]
    Worker,
}

/// The `boop` binary. Not part of the library's interface.
pub fn run_command_line() -> ExitCode {
    let command_line = match CommandLine::try_parse() {
        Ok(command_line) => command_line,
        // A usage error exits with 2, which from a hook would make Claude Code block the user's prompt.
        Err(error) if std::env::args_os().nth(1).is_some_and(|command| command == "hook") => {
            error.print().ok();
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    start_logging();
    worker::use_own_program();
    match run(command_line) {
        Ok(code) => code,
        Err(error)
            if error.downcast_ref().is_some_and(|cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            output::tell(format_args!("boop: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(command_line: CommandLine) -> Result<ExitCode> {
    match command_line.command {
        None if io::stdin().is_terminal() => CommandLine::command().print_help()?,
        None => mcp::run(&command_line.mcp)?,
        Some(Command::Mcp(arguments)) => mcp::run(&arguments)?,
        Some(Command::Search(arguments)) => search::run(&arguments)?,
        Some(Command::Context(arguments)) => context::run(&arguments)?,
        Some(Command::Usages(arguments)) => usages::run(&arguments)?,
        Some(Command::Read(arguments)) => read::run(&arguments)?,
        Some(Command::Call(arguments)) => call::run(&arguments)?,
        Some(Command::Eval(arguments)) => eval::run(&arguments)?,
        Some(Command::Init(arguments)) => init::run(arguments)?,
        Some(Command::Serve(arguments)) => serve::run(arguments)?,
        Some(Command::Completions { shell }) => {
            // The script is buffered, because `generate` panics if it writes to a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut CommandLine::command(), "boop", &mut script);
            io::Write::write_all(&mut io::stdout(), &script)?;
        }
        Some(Command::Memory(arguments)) => memory::run(arguments)?,
        Some(Command::View(arguments)) => view::run(&arguments)?,
        Some(Command::Hook(flags)) => hook::run(flags),
        Some(Command::Worker) => worker::serve()?,
        Some(Command::Build(arguments)) => build::run(&arguments)?,
        Some(Command::Compact(flags)) => compact::run(&flags)?,
        Some(Command::Index(arguments)) => return index::run(&arguments),
        Some(Command::Status(arguments)) => return status::run(&arguments),
    }
    Ok(ExitCode::SUCCESS)
}

fn start_logging() {
    let usual = || Targets::new().with_target("boop", tracing::Level::WARN);
    let filter = variable("BOOP_LOG").map_or_else(usual, |written| {
        written.parse().unwrap_or_else(|error| {
            output::tell(format_args!("boop: BOOP_LOG is ignored: {error}. Try debug, or boop=debug"));
            usual()
        })
    });
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(io::stderr).log_internal_errors(false))
        .with(filter)
        .init();
}
