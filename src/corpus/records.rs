//! Record files: a JSON array, or JSON Lines. Both are streamed, so a file's size costs no memory.

use std::{
    fmt,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use anyhow::{Result, anyhow, bail};
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::{Map, Value, value::RawValue};

use super::read::SIZE_LIMIT;
use crate::{
    cache::Progress,
    document::Document,
    json::scalar_text,
    text::{Warnings, quoted},
};

pub struct RecordFile<'a> {
    pub path: &'a Path,
    /// What a record without an id is named after.
    pub name: &'a str,
    pub progress: &'a Progress,
    pub warnings: &'a mut Warnings,
}

/// What becomes of the records.
pub trait Taker {
    /// Reserves `id`, unless another document has it.
    fn claim(&mut self, id: &str) -> bool;

    fn take(&mut self, document: Document);
}

impl RecordFile<'_> {
    /// A bad record is a warning. An error means that the file as a whole cannot be trusted.
    pub fn read(self, taker: &mut dyn Taker) -> Result<()> {
        let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(File::open(self.path)?);
        let input = BufReader::with_capacity(1 << 16, decoder);
        let is_array = self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let mut reader = Reader { file: self, taker, position: 0, taken: 0, repeats: 0, held: None };
        if is_array {
            let mut json = serde_json::Deserializer::from_reader(input);
            json.deserialize_seq(&mut reader).and_then(|()| json.end()).map_err(|error| {
                anyhow!("{error}. A .json corpus is one array of records; with one record a line, name it .jsonl")
            })?;
        } else {
            reader.read_lines(input)?;
        }
        reader.held.into_iter().for_each(|last| reader.taker.take(last));
        if let (0, Some(first)) = (reader.taken, reader.file.warnings.first()) {
            bail!("it has no usable record. The first: {first}");
        }
        Ok(())
    }
}

struct Reader<'a, 'b> {
    file: RecordFile<'a>,
    taker: &'b mut dyn Taker,
    /// Of the current record, from 1.
    position: usize,
    taken: usize,
    repeats: usize,
    /// A record waits for the next, which may be its neighbour.
    held: Option<Document>,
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
            if !json.trim().is_empty() {
                self.record(json, Some(number));
            }
        }
        Ok(())
    }

    fn record(&mut self, json: &str, line: Option<usize>) {
        self.position += 1;
        self.file.progress.advance(json.len() as u64);
        let (path, position) = (self.file.path.display(), self.position);
        let mut warn = |what: &dyn fmt::Display| {
            let place = line.map_or(format!("record {position}"), |line| format!("line {line}"));
            self.file.warnings.push(format!("{path}, {place}: {what}"));
        };
        let mut document = match parse(json, || format!("{}#{position}", self.file.name)) {
            Ok(document) => document,
            Err(reason) => return warn(&format_args!("skipped, because {reason}")),
        };
        if json.contains('\u{fffd}') {
            warn(&"some characters are lost, as happens when a file is not saved as UTF-8");
        }
        if !self.taker.claim(&document.id) {
            let repeated = document.id.clone();
            while !self.taker.claim(&document.id) {
                self.repeats += 1;
                document.id = format!("{repeated}~{}", self.repeats + 1);
            }
            warn(&format_args!("the id {} is repeated, so this record is {}", quoted(&repeated), quoted(&document.id)));
        }
        self.taken += 1;
        if let Some(mut previous) = self.held.take() {
            if !previous.field("parent").is_empty() && previous.field("parent") == document.field("parent") {
                (previous.neighbors[1], document.neighbors[0]) = (Some(document.id.clone()), Some(previous.id.clone()));
            }
            self.taker.take(previous);
        }
        self.held = Some(document);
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

fn parse(json: &str, default_id: impl FnOnce() -> String) -> Result<Document, String> {
    if json.len() > SIZE_LIMIT {
        return Err("it is over the limit of 16 MiB".into());
    }
    let mut keys: Map<String, Value> = match serde_json::from_str(json) {
        Ok(Value::Object(keys)) => keys,
        Ok(Value::Array(_)) => return Err("it is a list. An array of records belongs in a .json file".into()),
        Ok(_) => return Err("it is not an object with a `text`".into()),
        Err(error) => {
            return Err(format!("it is not one JSON object, at most 128 levels deep ({error} of the record)"));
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
        Some(text) if is_filled(&text) || is_filled(&title) => {
            Ok(Document::new(id.unwrap_or_else(default_id), title, text, keys))
        }
        None if keys.contains_key("text") => Err("its `text` is not a string".into()),
        _ => Err("it has no `text`".into()),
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

        fn take(&mut self, document: Document) {
            self.1.push(document);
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
                RecordFile { path: &path, name, progress: &Progress::default(), warnings: &mut Warnings::default() }.read(&mut taken).unwrap();
                let documents = taken.1;
                prop_assert_eq!(&documents.iter().map(|document| document.text.clone()).collect::<Vec<_>>(), &texts);
                prop_assert_eq!(documents.iter().map(|document| &document.id).collect::<HashSet<_>>().len(), texts.len());
                prop_assert_eq!(&documents[texts.len() - 1].id, &format!("{name}#{}", values.len()));
            }
        }
    }
}
