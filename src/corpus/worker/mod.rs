//! Runs third-party parsers in a child process, since a crafted file can make one crash, hang or exhaust memory.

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

/// The timeout for parsing one source file: many times what the largest allowed file takes on a busy machine.
const PARSING_TIME: Duration = Duration::from_secs(10);
pub const CONVERSION_TIME: Duration = Duration::from_secs(120);

/// Parses source code in a worker process, which starts on first use and restarts after a crash or a timeout.
#[derive(Default)]
pub struct CodeParser {
    process: Option<Process>,
    is_unavailable: bool,
}

impl CodeParser {
    /// Returns the outline of `text`, or `None` if it does not parse and should be read as plain text.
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

/// Converts `file` in a new process, so that memory left over from one file does not count against the next.
pub fn convert(format: Format, file: &File, length: u64) -> Result<Conversion, NoAnswer> {
    Process::start()?.ask(ParseJob::Convert(format), file, length, CONVERSION_TIME)
}
