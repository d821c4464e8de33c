//! What the client remembers about a player between runs.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Conveniences only. If they cannot be read or written, that is no reason not to play.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub name: Option<String>,
    /// The latest first.
    pub servers: Vec<String>,
    pub has_played_bots: bool,
    /// What other parts of the client keep, each under its own key.
    #[serde(flatten)]
    notes: serde_json::Map<String, serde_json::Value>,
}

impl Memory {
    /// `None` also if it no longer makes sense.
    pub fn note<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.notes.get(key)?).ok()
    }

    pub fn set_note(&mut self, key: &str, note: &impl Serialize) {
        self.notes.insert(
            key.to_owned(),
            serde_json::to_value(note).unwrap_or_default(),
        );
    }
}
