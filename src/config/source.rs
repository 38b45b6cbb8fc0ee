//! The sources of a corpus, and the document ids within each.

use std::{ffi::OsStr, path::Path};

use anyhow::{Result, bail};

use crate::support::{
    files::{self, Location},
    text::quoted,
};

/// A folder or file that is part of the corpus.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub location: Location,
    /// The prefix of this source's document ids. If it is empty, an id is just the path relative to the source.
    pub name: String,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub converts: bool,
    pub follows_links: bool,
    pub masks_secrets: bool,
    /// Whether the commits that touch the source are searched too.
    pub has_history: bool,
}

impl Source {
    /// Creates an unfiltered source for the absolute `location`, named after its last path component.
    pub fn at(location: Location) -> Self {
        let path = &location.path;
        let goes_up = path.components().any(|part| part == std::path::Component::ParentDir);
        let path = if goes_up { files::resolve(path) } else { files::tidy(path) };
        let name = path.file_name().map_or("root".into(), |name| name.to_string_lossy().into_owned());
        Self {
            location: location.with_path(path),
            name,
            include: Vec::new(),
            exclude: Vec::new(),
            converts: true,
            follows_links: false,
            masks_secrets: true,
            has_history: true,
        }
    }

    /// Returns the id of the file or folder at `below`, a path relative to this source.
    pub fn id_of(&self, below: &Path) -> String {
        below.iter().fold(self.name.clone(), |folder, name| child_id(&folder, name))
    }

    /// Returns the `/`-separated path of `id` relative to this source, or `None` if `id` is not in this source.
    pub fn path_in<'a>(&self, id: &'a str) -> Option<&'a str> {
        let rest = id.strip_prefix(&self.name)?;
        if self.name.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }
}

/// Returns the id of `name` in a folder. Non-UTF-8 bytes are escaped as in `\xe9`, so that ids stay distinct.
pub fn child_id(folder_id: &str, name: &OsStr) -> String {
    let mut id = if folder_id.is_empty() { String::new() } else { format!("{folder_id}/") };
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        id.push_str(chunk.valid());
        id.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    id
}

/// Drops exact repeats, and refuses two sources whose documents would share ids.
pub fn distinct(sources: Vec<Source>) -> Result<Vec<Source>> {
    let mut kept: Vec<Source> = Vec::new();
    for source in sources {
        match kept.iter().find(|other| other.name == source.name) {
            None => kept.push(source),
            Some(other) if *other == source => {}
            Some(other) => bail!(
                "two sources are named {}: {} and {}. Set a `name` for one in the config file: \
                 \"corpus\": [{{\"path\": \"…\", \"name\": \"other\"}}]",
                quoted(&source.name),
                other.location,
                source.location,
            ),
        }
    }
    Ok(kept)
}
