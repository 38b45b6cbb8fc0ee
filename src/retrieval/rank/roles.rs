//! The score factor for a file's role, such as code, test or changelog, given the roles that the query asks for.

use super::weights;
use crate::{document::Role, retrieval::query::Intent};

pub fn factor(role: Role, intent: &Intent) -> f32 {
    match role {
        Role::Code if intent.asks_for(Role::Text) => weights::CODE_WHEN_DOCS_ARE_ASKED_FOR,
        Role::Code if intent.asks_how_to => weights::CODE_FOR_HOW_TO,
        Role::Code => weights::CODE,
        Role::Text | Role::Bulk => 1.0,
        Role::Test if intent.asks_for(role) => weights::TEST_ASKED_FOR,
        Role::Fixture if intent.asks_for(Role::Test) => 1.0,
        _ if intent.asks_for(role) => weights::OTHER_ROLE_ASKED_FOR,
        Role::Test | Role::Fixture | Role::Example => weights::TEST_OR_EXAMPLE,
        Role::Changelog => weights::CHANGELOG,
        Role::LockFile | Role::Licence => weights::LOCK_OR_LICENCE,
    }
}
