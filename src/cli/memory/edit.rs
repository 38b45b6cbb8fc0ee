use std::{io::Write, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

use crate::{
    Boop,
    cli::output,
    config::variable,
    contracts::Kind,
    support::files,
    tools::client::{Edit, Entry},
};

pub fn run(boop: &Boop, id: &str, text: Option<String>, edit: &Edit) -> Result<()> {
    ensure!(!boop.workspace.settings.read_only, "boop is read-only here, so nothing can be edited");
    let entry = output::with_progress(boop, || Entry::read(boop, id))?;
    entry.check_live()?;
    let text = text.or_else(|| (edit.title.is_some() || edit.about.is_some()).then(|| entry.0.text.clone()));
    let text = text.map_or_else(|| ask_editor(&entry.0.text), Ok)?;
    ensure!(
        !text.trim().is_empty(),
        "the text is empty, so nothing has changed. To retract it, run `boop memory forget`"
    );
    let saved = entry.save(boop, &text, edit).with_context(|| format!("this text was not saved:\n{text}\n"))?;
    for warning in &saved.warnings {
        output::tell(warning);
    }
    match entry.0.kind {
        _ if saved.id != id => output::line(format_args!("{} supersedes {id}.", saved.id)),
        Kind::Report => output::line("The text is the same, so nothing has changed."),
        _ => output::line(format_args!("The text is the same, so {id} is confirmed.")),
    }
}

pub fn pin(boop: &Boop, id: &str, pin: bool) -> Result<()> {
    let entry = output::with_progress(boop, || Entry::read(boop, id))?;
    ensure!(entry.0.kind == Kind::Memory, "{id} is a report, and only a memory can be pinned");
    // Only a call that changes the pin leaves a flag as it is.
    if entry.0.pinned != pin {
        entry
            .save(boop, &entry.0.text, &Edit { pin: Some(pin), ..Edit::default() })?
            .warnings
            .iter()
            .for_each(output::tell);
    }
    output::line(format_args!("{id} is {}.", if pin { "pinned" } else { "not pinned" }))
}

fn ask_editor(text: &str) -> Result<String> {
    let mut draft = tempfile::Builder::new().prefix("boop-memory-").suffix(".md").tempfile()?;
    writeln!(draft, "{text}")?;
    let path = draft.into_temp_path();
    let usual = if cfg!(windows) { "notepad" } else { "vi" };
    let editor = variable("VISUAL").or_else(|| variable("EDITOR")).unwrap_or_else(|| usual.into());
    let status =
        editor_command(&editor, &path).status().with_context(|| format!("cannot start {editor}. Set EDITOR"))?;
    ensure!(status.success(), "the editor ({editor}) ended with {status}, so nothing has changed");
    Ok(files::read_text(&path.to_path_buf().into())?.replace("\r\n", "\n"))
}

/// As in git, `editor` is a shell command, so it may include flags.
#[cfg(not(windows))]
fn editor_command(editor: &str, file: &Path) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("{editor} \"$1\"")).arg("sh").arg(file);
    command
}

#[cfg(windows)]
fn editor_command(editor: &str, file: &Path) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.raw_arg(format!("/s /c \"{editor} \"{}\"\"", file.display()));
    command
}
