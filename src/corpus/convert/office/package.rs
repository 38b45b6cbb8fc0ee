//! The zip archive of an Office Open XML or OpenDocument file, and how its parts are related.

use std::io::{Cursor, Read, Write};

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::xml::{self, Element, Wanted};
use crate::{corpus::convert::outcome::Refusal, support::text::is_among};

const PART_LIMIT_MIB: u64 = 512;

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Each part's number in the archive, by its name in lower case.
    parts: IndexMap<String, usize>,
}

pub struct Relationship {
    pub id: String,
    /// The last segment of its type, such as `worksheet`.
    kind: String,
    pub part: String,
}

/// The parts that `relationships` of these `kinds` lead to.
pub fn of_kinds<'a>(relationships: &'a [Relationship], kinds: &'a str) -> impl Iterator<Item = &'a str> {
    relationships.iter().filter(move |related| is_among(&related.kind, kinds)).map(|related| related.part.as_str())
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Refusal> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(Refusal::damaged)?;
        let named = |number| Some((archive.name_for_index(number)?.replace('\\', "/").to_lowercase(), number));
        Ok(Self { parts: (0..archive.len()).filter_map(named).collect(), archive })
    }

    pub fn has(&self, part: &str) -> bool {
        self.parts.contains_key(&part.to_lowercase())
    }

    fn read<T>(&self, part: &str, read: impl FnOnce(&mut dyn Read) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let number =
            self.parts.get(&part.to_lowercase()).ok_or_else(|| Refusal::damaged(format!("{part} is missing")))?;
        let mut archive = self.archive.clone();
        let file = archive.by_index(*number).map_err(Refusal::damaged)?;
        let size = file.size();
        if size > PART_LIMIT_MIB << 20 {
            return Err(Refusal::OverLimit(format!("{part} unpacks to over the limit of {PART_LIMIT_MIB} MiB")));
        }
        // One byte more reaches the end, where the checksum is compared.
        read(&mut file.take(size + 1))
    }

    pub fn visit<'w>(
        &self,
        part: &str,
        wanted: impl Into<Wanted<'w>>,
        visit: impl FnMut(Element) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        self.read(part, |source| xml::visit(source, wanted.into(), visit))
    }

    /// What `pick` makes of each element with one of these `names`. A part that is missing has none.
    pub fn collect<T, Picked: IntoIterator<Item = T>>(
        &self,
        part: &str,
        names: &str,
        mut pick: impl FnMut(Element) -> Picked,
    ) -> Result<Vec<T>, Refusal> {
        let mut picked = Vec::new();
        if self.has(part) {
            self.visit(part, names, |element| {
                picked.extend(pick(element));
                Ok(())
            })?;
        }
        Ok(picked)
    }

    /// The parts that `part` refers to. The package's own name is empty.
    pub fn relationships(&self, part: &str) -> Result<Vec<Relationship>, Refusal> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        self.collect(&format!("{folder}_rels/{name}.rels"), "Relationship", |element| {
            Some(Relationship {
                id: element.attribute("Id")?.to_owned(),
                kind: element.attribute("Type")?.rsplit('/').next()?.to_owned(),
                part: resolve(folder, element.attribute("Target")?),
            })
        })
    }

    pub fn main_part(&self) -> Result<Option<String>, Refusal> {
        Ok(of_kinds(&self.relationships("")?, "officeDocument").next().map(str::to_owned))
    }

    /// A copy of the archive in which `edit` has changed each part whose name has this `ending`.
    pub fn edited(&self, ending: &str, mut edit: impl FnMut(&str, &mut Vec<u8>)) -> Result<Vec<u8>, Refusal> {
        let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
        let mut archive = self.archive.clone();
        for (name, &number) in &self.parts {
            let file = archive.by_index_raw(number).map_err(Refusal::damaged)?;
            if !name.ends_with(ending) {
                copy.raw_copy_file(file).map_err(Refusal::damaged)?;
                continue;
            }
            let mut bytes = Vec::new();
            self.read(name, |source| source.read_to_end(&mut bytes).map_err(Refusal::damaged))?;
            edit(name, &mut bytes);
            let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            copy.start_file(file.name(), options).map_err(Refusal::damaged)?;
            copy.write_all(&bytes).map_err(Refusal::damaged)?;
        }
        Ok(copy.finish().map_err(Refusal::damaged)?.into_inner())
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let target = percent_decode_str(target).decode_utf8_lossy().replace('\\', "/");
    let mut segments = Vec::new();
    for segment in if target.starts_with('/') { "" } else { folder }.split('/').chain(target.split('/')) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    segments.join("/")
}
