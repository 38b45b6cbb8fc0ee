//! Runs other people's parsers in a child process, since a crafted file can make one abort, swell or never return.

mod child;
mod process;

use std::{fs::File, time::Duration};

use self::{child::ParseJob, process::Process};
pub use self::{
    child::{COMMAND, MEMORY_LIMIT_MIB, serve},
    process::{NoAnswer, use_own_program},
};
use super::convert::{Conversion, Format};
use crate::{
    code::{self, Language},
    document::Outline,
};

/// Many times what the largest source file that is parsed takes on a busy machine.
const PARSING_TIME: Duration = Duration::from_secs(10);
pub const CONVERSION_TIME: Duration = Duration::from_secs(120);

/// Its process starts when it is first needed, and again after each file that ends it.
#[derive(Default)]
pub struct CodeParser {
    process: Option<Process>,
    is_unavailable: bool,
}

impl CodeParser {
    /// `None` if the text is to be read as plain text.
    pub fn outline(&mut self, language: Language, text: &str) -> Result<Option<Outline>, NoAnswer> {
        if self.process.is_none() && !self.is_unavailable {
            self.process = Process::start().map_err(|stop| tracing::debug!("parsing in this process: {stop:?}")).ok();
            self.is_unavailable = self.process.is_none();
        }
        let Some(process) = &mut self.process else { return Ok(code::outline(language, text)) };
        let job = ParseJob::Outline(language);
        process.ask(job, text.as_bytes(), text.len() as u64, PARSING_TIME).inspect_err(|_| self.process = None)
    }
}

/// Each file gets a process of its own, so that the memory that one leaves behind does not count against the next.
pub fn convert(format: Format, file: &File, length: u64) -> Result<Conversion, NoAnswer> {
    Process::start()?.ask(ParseJob::Convert(format), file, length, CONVERSION_TIME)
}
