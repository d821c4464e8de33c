//! What the client remembers about a player between runs.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A player's saved preferences and history. They are only conveniences, so a failure to read or
/// write them never stops a game.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The name that the player last chose.
    pub name: Option<String>,
    /// The servers that the player has joined, the latest first.
    pub servers: Vec<String>,
    pub has_played_bots: bool,
    pub has_seen_tutorial: bool,
    /// Values that other modules store, each under its own key.
    #[serde(flatten)]
    extra: serde_json::Map<String, serde_json::Value>,
}

impl Memory {
    /// The value stored under `key`. Returns `None` if there is none, or if it is not a valid `T`.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.extra.get(key)?).ok()
    }

    /// Stores `value` under `key`, replacing what was there.
    pub fn set(&mut self, key: &str, value: &impl Serialize) {
        let value = serde_json::to_value(value).unwrap_or_default();
        self.extra.insert(key.to_owned(), value);
    }
}
