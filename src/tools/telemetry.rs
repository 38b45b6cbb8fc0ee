//! A line of JSON for each call.

use std::io::{self, Write};

use cap_std::fs::OpenOptions;
use serde_json::{Value, json};

use crate::{
    config,
    contracts::{CallRecord, Telemetry},
    support::text::{json_len, shorten},
};

/// At this size the file is rotated, and replaces the previous rotated file.
const ROTATE_AT: u64 = 16 << 20;
const MAX_CONTENT: usize = 20_000;

pub struct JsonlTelemetry(pub config::TelemetryFile);

impl JsonlTelemetry {
    /// The file is opened for each line, so that processes can share it and any of them can rotate it.
    fn append(&self, line: &str) -> io::Result<()> {
        let [current, previous] = self.0.files();
        // Windows cannot lock a file that is open only for appending.
        let open = || current.open_to_write(OpenOptions::new().read(true).append(true));
        let mut file = open()?;
        if file.metadata()?.len() >= ROTATE_AT {
            file.lock()?;
            // The process that had the lock before may have rotated the file already.
            if open()?.metadata()?.len() >= ROTATE_AT {
                let (folder, name) = current.entry(false)?;
                let (previous_folder, previous_name) = previous.entry(false)?;
                folder.rename(name, &previous_folder, previous_name)?;
            }
            file = open()?;
        }
        file.write_all(line.as_bytes())
    }
}

impl Telemetry for JsonlTelemetry {
    fn record(&self, call: CallRecord) {
        let text = call.outcome.clone().unwrap_or_else(|error| error.to_string());
        let answer =
            call.outcome.as_ref().ok().and_then(|json| serde_json::from_str::<Value>(json).ok()).unwrap_or_default();
        let hits = [&answer, &answer["results"], &answer["documents"]]
            .into_iter()
            .find_map(Value::as_array)
            .map_or(0, Vec::len);
        let mut line = json!({
            "at": format!("{:.3}", jiff::Timestamp::now()), "tool": shorten(call.tool, 100), "ok": call.outcome.is_ok(),
            "ms": call.elapsed.as_micros() as f64 / 1000.0, "bytes": text.len(), "hits": hits,
        });
        if self.0.content {
            let is_small = json_len(call.arguments) <= MAX_CONTENT;
            line["arguments"] = if is_small {
                call.arguments.clone()
            } else {
                shorten(&call.arguments.to_string(), MAX_CONTENT).into()
            };
            line[if call.outcome.is_ok() { "answer" } else { "error" }] = shorten(&text, MAX_CONTENT).into();
        }
        if let Err(error) = self.append(&format!("{line}\n")) {
            tracing::debug!("cannot write to {}: {error}", self.0.file);
        }
    }
}
