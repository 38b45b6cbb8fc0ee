//! The entries of a corpus.

use anyhow::{Result, bail};

use crate::{
    files::{self, Location},
    text::quoted,
};

/// One entry of the corpus.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub location: Location,
    pub name: String,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub converts: bool,
    pub follows_links: bool,
}

impl Source {
    /// A source that takes everything at the absolute `location`, and is named after it.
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
        }
    }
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
