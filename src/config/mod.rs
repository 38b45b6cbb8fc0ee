//! Flags, variables and the config file, resolved once into [`Settings`].

mod adapters;
mod embeddings;
mod expand;
mod file;
mod flags;
mod project;
mod settings;
mod source;

pub use self::{
    adapters::{OpenSearch, Server, TelemetryFile},
    embeddings::{Embeddings, ModelSource, OpenAi},
    expand::{Expander, Trust, home},
    file::typed,
    flags::{Flags, token, variable},
    project::{DEFAULT_FILE, Project, working_folder},
    settings::{Settings, cache_folder},
    source::{Source, child_id},
};
