//! Reads one memory or report through the tools, and saves it again.

use serde_json::{Value, json};

use super::call::{call, is_for_want_of_a_source, read_on};
use crate::{
    contracts::{CallError, ContextDocument, Excerpt, Kind, McpHost},
    support::{json::scalar_text, text::quoted},
};

/// A memory or report as `read` returns it, with its whole text.
pub struct Entry(pub Excerpt);

/// What to set besides the text.
#[derive(Default)]
pub struct Edit {
    pub title: Option<String>,
    pub about: Option<Vec<String>>,
    pub pin: Option<bool>,
}

pub struct Resaved {
    /// The new entry's id, or the old id if the text was unchanged.
    pub id: String,
    pub warnings: Vec<String>,
}

impl Entry {
    pub fn read(host: &dyn McpHost, id: &str) -> Result<Self, CallError> {
        let is_entry = |read: &Excerpt| matches!(read.kind, Kind::Memory | Kind::Report);
        match read_on(host, id, 1, |read| !is_entry(read)) {
            Ok(whole) if is_entry(&whole) => Ok(Self(whole)),
            Err(error) if is_for_want_of_a_source(&error) => Err(error),
            _ => Err(CallError::Invalid(format!(
                "no memory or report has the id {}. It may have been forgotten",
                quoted(id)
            ))),
        }
    }

    /// Returns a metadata field as text, or "" if the entry lacks it.
    pub fn field(&self, key: &str) -> String {
        self.0.metadata.get(key).and_then(scalar_text).unwrap_or_default().into_owned()
    }

    /// Returns the entry in the form in which `recall` lists it.
    pub fn as_listed(&self) -> ContextDocument {
        let Self(excerpt) = self;
        ContextDocument {
            id: excerpt.id.clone(),
            kind: excerpt.kind,
            title: excerpt.title.clone(),
            text: excerpt.text.clone(),
            category: self.field("kind"),
            date: self.field("date"),
            author: excerpt.author.clone(),
            status: excerpt.status.clone(),
            observation: self.field("type") == "observation",
            in_snapshot: excerpt.in_snapshot,
            pinned: excerpt.pinned,
            personal: excerpt.personal,
            about: excerpt.about.clone(),
            changed: excerpt.changed.clone(),
            changes: excerpt.changes.clone(),
            conflicts: excerpt.conflicts.clone(),
            ..ContextDocument::default()
        }
    }

    pub fn check_live(&self) -> Result<(), CallError> {
        if !self.0.superseded {
            return Ok(());
        }
        let remedy = match &self.0.superseded_by {
            Some(successor) => format!("Edit {} instead", quoted(successor)),
            None => "Its successor is forgotten, so save a new one".into(),
        };
        Err(CallError::Invalid(format!("{} has been superseded. {remedy}", quoted(&self.0.id))))
    }

    /// Supersedes the entry with `text`, keeping its other fields but its title. Unchanged text confirms a memory instead.
    pub fn save(&self, host: &dyn McpHost, text: &str, edit: &Edit) -> Result<Resaved, CallError> {
        self.check_live()?;
        let Excerpt { id, kind, status, text: old_text, .. } = &self.0;
        let agent = self.field("agent");
        let answer: Value = if *kind == Kind::Memory {
            let arguments = json!({
                "text": text, "supersedes": id, "agent": agent, "bucket": self.field("cluster"),
                "title": edit.title, "pin": edit.pin, "about": edit.about,
            });
            call(host, "booboo_remember", arguments)?
        } else if edit.title.is_some() || edit.about.is_some() {
            return Err(CallError::Invalid("a report has no title, and is about no file. Give only its text".into()));
        } else if text.trim() == old_text {
            return Ok(Resaved { id: id.clone(), warnings: Vec::new() });
        } else {
            call(host, "booboo_report", json!({"text": text, "supersedes": id, "agent": agent, "status": status}))?
        };
        let warnings = answer["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Ok(Resaved {
            id: answer["node"]["id"].as_str().unwrap_or(id).to_owned(),
            warnings: warnings.map(str::to_owned).collect(),
        })
    }
}
