//! Reads a file into anydoc's model of a document.

use anydoc::{ConvertError, Format, model::Document};
use parking_lot::Mutex;

use crate::{corpus::convert::outcome::Refusal, support::text::shorten};

/// anydoc passes over a damaged slide, chapter or chart, and says so only in its log. A worker converts one file at a time.
static LOG: Log = Log(Mutex::new(Vec::new()));

struct Log(Mutex<Vec<String>>);

/// Returns the document, and a warning if parts of it were passed over.
pub fn parse(bytes: &[u8], format: Format) -> Result<(Document, Vec<String>), Refusal> {
    if log::set_logger(&LOG).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    let outcome = anydoc::to_document(bytes, format);
    let messages = std::mem::take(&mut *LOG.0.lock());
    let warning = messages.first().map(|first| {
        let others = if messages.len() > 1 { format!(", and {} more", messages.len() - 1) } else { String::new() };
        format!("parts of it are damaged ({}{others}). Restore it, or save it again", shorten(first, 150))
    });
    match outcome {
        Ok(document) => Ok((document, Vec::from_iter(warning))),
        Err(ConvertError::Encrypted) => Err(Refusal::Encrypted),
        Err(ConvertError::ResourceLimit { detail, .. }) => {
            Err(Refusal::OverLimit(format!("it unpacks to more than the converter's limit ({detail})")))
        }
        Err(error) => Err(Refusal::damaged(error)),
    }
}

impl log::Log for Log {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("anydoc")
    }

    fn log(&self, record: &log::Record) {
        let message = record.args().to_string();
        let is_loss = message.starts_with("skipping") && !message.contains("image") || message.contains("partial");
        if self.enabled(record.metadata()) && is_loss {
            self.0.lock().push(message);
        }
    }

    fn flush(&self) {}
}
