//! How much of what is indexed can be searched by meaning, and how answers and `status` say so.

use super::catalog::VectorCount;
use crate::support::text::shorten;

pub enum EmbeddingState {
    Loading,
    Failed(String),
    Working(VectorCount),
}

impl EmbeddingState {
    pub fn is_building(&self) -> bool {
        matches!(self, Self::Loading | Self::Working(VectorCount { missing: 1.., .. }))
    }

    pub fn problem(&self) -> Option<String> {
        let Self::Failed(cause) = self else { return None };
        Some(format!("search by meaning is out of service: {cause}"))
    }

    pub fn gap(&self) -> Option<String> {
        Some(match self {
            Self::Loading => "Only words were matched: the model is still being loaded, or its server is busy.".into(),
            // The cause's later sentences give a remedy, which only `status` shows.
            Self::Failed(cause) => format!("Only words were matched: {}.", shorten(cause.split(". ").next()?, 160)),
            Self::Working(VectorCount { missing: 0, .. }) => return None,
            Self::Working(VectorCount { total, missing }) => {
                format!("{} of {total} passages are embedded so far; the rest match only by words.", total - missing)
            }
        })
    }
}
