//! Terminal output. Control characters are escaped, because the text may be untrusted.

use std::{
    fmt::{Display, Write as _},
    io::{self, Write},
    sync::mpsc::{RecvTimeoutError, channel},
    time::Duration,
};

use anyhow::Result;
use console::StyledObject;
use indicatif::{ProgressBar, ProgressStyle};

use crate::{Boop, support::text::printable};

/// Prints a line on stdout.
pub fn line(text: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", printable(&text.to_string()))?)
}

/// Prints a styled line on stdout. The caller must have escaped its control characters.
pub fn styled_line(text: StyledObject<String>) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// Prints a line on stderr.
pub fn tell(text: impl Display) {
    writeln!(io::stderr(), "{}", printable(&text.to_string())).ok();
}

/// Prints compact JSON with its remaining control characters escaped. They can only be in strings, so no value changes.
pub fn json(compact: &str) -> Result<()> {
    let escaped = compact.chars().fold(String::new(), |mut escaped, c| {
        if c.is_control() { write!(escaped, "\\u{:04x}", c as u32) } else { escaped.write_char(c) }.ok();
        escaped
    });
    Ok(writeln!(io::stdout(), "{escaped}")?)
}

/// Returns a progress bar that draws on stderr, and only if stderr is a terminal.
pub fn progress_bar(label: &'static str, length: u64) -> ProgressBar {
    let look = ProgressStyle::with_template("{msg} {bar:40} {percent}% {elapsed}").expect("the template is fixed");
    ProgressBar::new(length).with_style(look).with_message(label)
}

/// Runs `work`, and shows the progress of any indexing that it waits for.
pub fn with_progress<T>(boop: &Boop, work: impl FnOnce() -> T) -> T {
    showing(|| boop.workspace.activity(), work)
}

/// Runs `work` with a progress bar. `activity` is polled for the bar's label and percentage.
pub fn showing<T>(activity: impl Fn() -> Option<(&'static str, u64)> + Send, work: impl FnOnce() -> T) -> T {
    let (working, done) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut bar = None;
            while done.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                if let Some((label, percent)) = activity() {
                    let bar = bar.get_or_insert_with(|| progress_bar(label, 100));
                    bar.set_message(label);
                    bar.set_position(percent);
                }
            }
            if let Some(bar) = bar {
                bar.finish_and_clear();
            }
        });
        let _working = working;
        work()
    })
}
