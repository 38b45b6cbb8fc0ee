//! Record files: a JSON array, or JSON Lines. Both are streamed, so a file's size costs no memory.

mod array;
mod failure;
mod record;

use std::{
    fmt,
    io::{self, BufRead, BufReader},
};

use self::record::{Flaw, parse};
pub use self::{failure::Failure, record::Record};
use super::listing::SIZE_LIMIT;
use crate::support::{cache::Progress, files::Location, text::quoted, warnings::Warnings};

pub struct RecordFile<'a> {
    pub file: &'a Location,
    /// The prefix of the generated id of a record that has none.
    pub name: &'a str,
    pub progress: &'a Progress,
    pub warnings: &'a mut Warnings,
}

/// Receives the records that are read from a file.
pub trait Taker {
    /// Reserves `id`. Returns false if another document already has it.
    fn claim(&mut self, id: &str) -> bool;

    fn take(&mut self, record: Record);
}

impl RecordFile<'_> {
    /// Sends each record to `taker`, and warns of bad ones. Returns how many may have had text but were unreadable.
    pub fn read(self, taker: &mut dyn Taker) -> Result<usize, Failure> {
        let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(self.file.open_exactly()?);
        let input = BufReader::with_capacity(1 << 16, decoder);
        let is_array = self.file.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let mut reader =
            RecordReader { file: self, taker, position: 0, taken: 0, unreadable: 0, repeats: 0, held: None };
        if is_array {
            array::read(input, &mut |json| reader.record(json, None))?;
        } else {
            reader.read_lines(input)?;
        }
        if let Some(last) = reader.held {
            reader.taker.take(last);
        }
        if let (0, Some(first)) = (reader.taken, reader.file.warnings.first()) {
            return Err(Failure::Malformed(format!("it has no usable record. The first: {first}")));
        }
        Ok(reader.unreadable)
    }
}

struct RecordReader<'a, 'b> {
    file: RecordFile<'a>,
    taker: &'b mut dyn Taker,
    /// The current record's position in the file, counting from 1.
    position: usize,
    taken: usize,
    unreadable: usize,
    repeats: usize,
    /// The previous record, held back until the next one is read, because the two may be linked as neighbours.
    held: Option<Record>,
}

impl RecordReader<'_, '_> {
    fn read_lines(&mut self, mut input: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        for number in 1.. {
            if !read_line(&mut input, &mut line)? {
                break;
            }
            // Files that were joined with `cat` keep their byte-order marks.
            let json = String::from_utf8_lossy(&line);
            let json = json.trim_start_matches('\u{feff}');
            if !json.trim().is_empty() {
                self.record(json, Some(number));
            }
        }
        Ok(())
    }

    fn record(&mut self, json: &str, line: Option<usize>) {
        self.position += 1;
        self.file.progress.advance(json.len() as u64);
        let path = self.file.file;
        let position = self.position;
        let mut warn = |what: &dyn fmt::Display| {
            let place = line.map_or(format!("record {position}"), |line| format!("line {line}"));
            self.file.warnings.push(format!("{path}, {place}: {what}"));
        };
        let mut record = match parse(json, || format!("{}#{position}", self.file.name)) {
            Ok(record) => record,
            Err(flaw) => {
                self.unreadable += usize::from(matches!(flaw, Flaw::Unreadable(_)));
                return warn(&format_args!("skipped, because {flaw}"));
            }
        };
        if json.contains('\u{fffd}') {
            warn(&"some characters are lost, as happens when a file is not saved as UTF-8");
        }
        if !self.taker.claim(&record.id) {
            let repeated = record.id.clone();
            while !self.taker.claim(&record.id) {
                self.repeats += 1;
                record.id = format!("{repeated}~{}", self.repeats + 1);
            }
            warn(&format_args!("the id {} is repeated, so this record is {}", quoted(&repeated), quoted(&record.id)));
        }
        self.taken += 1;
        if let Some(mut previous) = self.held.take() {
            if !previous.parent().is_empty() && previous.parent() == record.parent() {
                previous.neighbors[1] = Some(record.id.clone());
                record.neighbors[0] = Some(previous.id.clone());
            }
            self.taker.take(previous);
        }
        self.held = Some(record);
    }
}

/// Reads a line that ends in LF, CRLF or CR, keeping at most `SIZE_LIMIT + 1` bytes. Returns false at end of file.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    loop {
        let available = input.fill_buf()?;
        if available.is_empty() {
            return Ok(!line.is_empty());
        }
        let end = memchr::memchr2(b'\n', b'\r', available);
        let length = end.unwrap_or(available.len());
        let is_return = available.get(length) == Some(&b'\r');
        line.extend_from_slice(&available[..length.min(SIZE_LIMIT + 1 - line.len())]);
        input.consume(length + usize::from(end.is_some()));
        if is_return && input.fill_buf()?.starts_with(b"\n") {
            input.consume(1);
        }
        if end.is_some() {
            return Ok(true);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::document::Document;

    impl Taker for (HashSet<String>, Vec<Document>) {
        fn claim(&mut self, id: &str) -> bool {
            self.0.insert(id.to_owned())
        }

        fn take(&mut self, record: Record) {
            self.1.push(record.into_document());
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn both_formats_give_every_record_that_has_text_a_distinct_id(
            records in prop::collection::vec((prop::option::of("[ab](~[23])?"), prop::option::of("x\\PC{0,12}\n?")), 0..12),
        ) {
            let texts: Vec<_> = records.iter().filter_map(|(_, text)| text.as_ref()).chain([&"last".to_owned()]).cloned().collect();
            let values: Vec<_> = records.iter().map(|(id, text)| json!({"id": id, "text": text})).chain([json!({"text": "last"})]).collect();
            let lines: String = values.iter().map(|value| format!("{value}\r\n\r\n")).collect();
            let folder = tempfile::tempdir().unwrap();
            for (name, content) in [("c.json", format!("\u{feff}{:#}", json!(values))), ("c.jsonl", lines)] {
                let path = folder.path().join(name);
                std::fs::write(&path, content).unwrap();
                let mut taken = (HashSet::new(), Vec::new());
                RecordFile { file: &path.into(), name, progress: &Progress::default(), warnings: &mut Warnings::default() }.read(&mut taken).unwrap();
                let documents = taken.1;
                prop_assert_eq!(&documents.iter().map(|document| document.text.clone()).collect::<Vec<_>>(), &texts);
                prop_assert_eq!(documents.iter().map(|document| &document.id).collect::<HashSet<_>>().len(), texts.len());
                prop_assert_eq!(&documents[texts.len() - 1].id, &format!("{name}#{}", values.len()));
            }
        }
    }
}
