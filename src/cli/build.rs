use std::path::PathBuf;

use anyhow::Result;

use super::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// The build file
    #[arg(long, value_name = "FILE", default_value = "booboo.config.yaml")]
    config: PathBuf,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let built = crate::graph::build::build(&std::path::absolute(&arguments.config)?)?;
    for warning in built.warnings.iter() {
        output::tell(format_args!("warning: {warning}"));
    }
    output::line(format_args!(
        "{}: {} nodes and {} links. Left out {} walled nodes, {} repeated ids and {} links with a missing end.",
        built.snapshot.display(),
        built.nodes,
        built.links,
        built.dropped.walled,
        built.dropped.repeated,
        built.dropped.dangling,
    ))
}
