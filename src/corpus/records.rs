//! Record files: a JSON array, or JSON Lines. Both are streamed, so a file's size costs no memory.

use std::{
    borrow::Cow,
    fmt,
    io::{self, BufRead, BufReader, Read},
};

use borsh::{BorshDeserialize, BorshSerialize};
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::{Map, Value, value::RawValue};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::read::SIZE_LIMIT;
use crate::{
    cache::Progress,
    document::Document,
    files::Location,
    json::{self, scalar_text},
    text::{Warnings, quoted},
};

const NO_TEXT: &str = "it has no `text`";

pub struct RecordFile<'a> {
    pub file: &'a Location,
    /// What a record without an id is named after.
    pub name: &'a str,
    pub progress: &'a Progress,
    pub warnings: &'a mut Warnings,
}

/// What becomes of the records.
pub trait Taker {
    /// Reserves `id`, unless another document has it.
    fn claim(&mut self, id: &str) -> bool;

    fn take(&mut self, record: Record);
}

/// Why a file as a whole is of no use.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub enum Failure {
    /// This may pass.
    Unreadable(String),
    Malformed(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

/// A record that has been parsed, but not yet cut into passages.
pub struct Record {
    id: String,
    title: String,
    text: String,
    metadata: Map<String, Value>,
    neighbors: [Option<String>; 2],
    json_hash: u64,
}

impl Record {
    /// Stands for everything that its document depends on.
    pub fn fingerprint(&self, source_name: &str) -> u64 {
        let [before, after] = self.neighbors.each_ref().map(|id| id.as_deref().unwrap_or_default());
        [source_name, &self.id, before, after]
            .iter()
            .fold(self.json_hash, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
    }

    pub fn into_document(self) -> Document {
        Document { neighbors: self.neighbors, ..Document::new(self.id, self.title, self.text, self.metadata) }
    }

    fn parent(&self) -> Vec<Cow<'_, str>> {
        let members = self.metadata.get("parent").into_iter().flat_map(json::members);
        members.filter_map(scalar_text).filter(|name| !name.is_empty()).collect()
    }
}

impl RecordFile<'_> {
    /// A bad record is a warning. Gives the number of those that may have had a text, but could not be read.
    pub fn read(self, taker: &mut dyn Taker) -> Result<usize, Failure> {
        let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(self.file.open_exactly()?);
        let input = BufReader::with_capacity(1 << 16, decoder);
        let is_array = self.file.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let mut reader = Reader { file: self, taker, position: 0, taken: 0, unreadable: 0, repeats: 0, held: None };
        if is_array {
            let mut json = serde_json::Deserializer::from_reader(input);
            json.deserialize_seq(&mut reader).and_then(|()| json.end()).map_err(|error| {
                if error.is_io() {
                    return Failure::Unreadable(error.to_string());
                }
                let hint = if error.is_eof() {
                    ""
                } else {
                    ". A .json corpus is one array of records; with one record a line, name it .jsonl"
                };
                Failure::Malformed(format!("{error}{hint}"))
            })?;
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

struct Reader<'a, 'b> {
    file: RecordFile<'a>,
    taker: &'b mut dyn Taker,
    /// The current record's place in the file, from 1.
    position: usize,
    taken: usize,
    unreadable: usize,
    repeats: usize,
    /// A record waits for the next, which may be its neighbour.
    held: Option<Record>,
}

impl Reader<'_, '_> {
    fn read_lines(&mut self, mut input: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        for number in 1.. {
            line.clear();
            if input.by_ref().take(SIZE_LIMIT as u64 + 1).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            if !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
            }
            // Files that were joined with `cat` keep their byte-order marks.
            let json = String::from_utf8_lossy(&line);
            let json = json.trim_start_matches('\u{feff}');
            // A file whose lines end in a lone CR is all one line.
            let line_end = if number == 1 && !json.ends_with('\n') { '\r' } else { '\n' };
            for (number, json) in (number..).zip(json.split(line_end)).filter(|(_, json)| !json.trim().is_empty()) {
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
            Err(reason) => {
                self.unreadable += usize::from(reason != NO_TEXT);
                return warn(&format_args!("skipped, because {reason}"));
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

impl<'de> Visitor<'de> for &mut Reader<'_, '_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut records: A) -> Result<(), A::Error> {
        while let Some(record) = records.next_element::<Box<RawValue>>()? {
            self.record(record.get(), None);
        }
        Ok(())
    }
}

fn parse(json: &str, default_id: impl FnOnce() -> String) -> Result<Record, String> {
    if json.len() > SIZE_LIMIT {
        return Err("it is over the limit of 16 MiB".into());
    }
    let mut keys: Map<String, Value> = match json::parse(json) {
        Ok(Value::Object(keys)) => keys,
        Ok(Value::Array(_)) => return Err("it is a list. An array of records belongs in a .json file".into()),
        Ok(_) => return Err("it is not an object with a `text`".into()),
        Err(error) => {
            return Err(format!("it is not one JSON object ({} of the record)", json::explain(&error)));
        }
    };
    keys.retain(|_, value| !value.is_null());
    let mut take = |key: &str| {
        let text = scalar_text(keys.get(key)?)?.into_owned();
        keys.shift_remove(key);
        Some(text)
    };
    let is_filled = |text: &String| !text.trim().is_empty();
    let id = take("id").filter(is_filled).or_else(|| take("_id").filter(is_filled));
    let title = take("title").unwrap_or_default();
    match take("text") {
        Some(text) if is_filled(&text) || is_filled(&title) => Ok(Record {
            id: id.unwrap_or_else(default_id),
            title,
            text,
            metadata: keys,
            neighbors: [None, None],
            json_hash: xxh3_64(json.trim().as_bytes()),
        }),
        None if keys.contains_key("text") => Err("its `text` is not a string".into()),
        _ => Err(NO_TEXT.into()),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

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
