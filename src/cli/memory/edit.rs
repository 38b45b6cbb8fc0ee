use std::{io::Write, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::{
    Boop,
    cli::{call::call, output},
    config::variable,
    contracts::Kind,
    files,
    graph::Node,
    text::{first_chars, quoted},
};

pub fn run(boop: &Boop, id: &str, text: Option<String>) -> Result<()> {
    ensure!(!boop.workspace.settings.read_only, "boop is read-only here, so nothing can be edited");
    let json = boop.view().with_graph(|graph| Ok(graph.find(id).map(|node| graph.node_json(node).into_owned())))?;
    let node = json.as_deref().map(Node::parse).transpose()?.filter(|node| node.kind() != Kind::Node);
    let old =
        node.with_context(|| format!("no memory or report has the id {}. `boop memory` lists them", quoted(id)))?;
    if let Some((successor, _)) =
        boop.workspace.journal.entries()?.supersessions(id).find(|(_, superseded)| *superseded == id)
    {
        anyhow::bail!("{} has been superseded. Edit {} instead", quoted(id), quoted(successor));
    }
    let text = text.map_or_else(|| ask_editor(&old.text()), Ok)?;
    ensure!(
        !text.trim().is_empty(),
        "the text is empty, so nothing has changed. To retract it, run `boop memory forget`"
    );
    if old.kind() == Kind::Report && text.trim() == old.text() {
        return output::line("The text is the same, so nothing has changed.");
    }

    let (tool, arguments) = correction(&old, &text);
    let answer = call(boop, tool, arguments).with_context(|| format!("this text was not saved:\n{text}\n"))?;
    let answer: Value = serde_json::from_str(&answer)?;
    for warning in answer["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        output::tell(warning);
    }
    match answer["node"]["id"].as_str().unwrap_or_default() {
        same if same == id => output::line(format_args!("The text is the same, so {id} is confirmed.")),
        new => output::line(format_args!("{new} supersedes {id}.")),
    }
}

/// The tool that saves it, and its arguments. A pin and what it is about pass to a successor by themselves.
fn correction(old: &Node, text: &str) -> (&'static str, Value) {
    let agent = old.field("data.agent");
    if old.kind() == Kind::Report {
        return (
            "booboo_report",
            json!({"text": text, "supersedes": old.id(), "agent": agent, "status": old.field("data.status")}),
        );
    }
    let title = Some(old.label()).filter(|label| label != first_chars(&old.text(), 80));
    let arguments = json!({
        "text": text, "supersedes": old.id(), "agent": agent, "kind": old.field("data.kind"), "bucket": old.field("cluster"), "title": title,
    });
    ("booboo_remember", arguments)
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

/// As for git, the editor is a piece of shell, and may have flags.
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
