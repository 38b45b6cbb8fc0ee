use std::path::PathBuf;

use anyhow::Result;

use super::output;
use crate::support::text::counted;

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
        "{}: {} and {}. Left out {}, {} and {} with a missing end.",
        built.snapshot.display(),
        counted(built.nodes as usize, "node"),
        counted(built.links as usize, "link"),
        counted(built.dropped.walled, "walled node"),
        counted(built.dropped.repeated, "repeated id"),
        counted(built.dropped.dangling, "link"),
    ))
}
