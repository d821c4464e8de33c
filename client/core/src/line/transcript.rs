//! Lines that are waiting to be written, as text or as JSON.

use serde_json::{Value, json};

use crate::invitation::Invitation;
use crate::json;
use crate::sitting::Role;

#[derive(Default)]
pub struct Transcript {
    pub is_json: bool,
    lines: String,
}

impl Transcript {
    pub fn new(is_json: bool) -> Self {
        Self {
            is_json,
            lines: String::new(),
        }
    }

    pub fn say(&mut self, text: &str, json: impl FnOnce() -> Value) {
        if self.is_json {
            self.lines += &json::line(&json());
        } else {
            self.lines += text;
        }
        self.lines.push('\n');
    }

    pub fn note(&mut self, text: &str) {
        self.say(text, || json!({"event": "note", "text": text}));
    }

    /// Tells a host how friends get in.
    pub fn invite(&mut self, role: &Role) {
        if let Role::Hosting(invitation, exposure) = role {
            self.note(&exposure.to_string());
            self.ways_in(invitation);
        }
    }

    pub fn ways_in(&mut self, invitation: &Invitation) {
        for way in &invitation.0 {
            let network = way
                .network
                .as_ref()
                .map(|network| format!("   # {network}"))
                .unwrap_or_default();
            self.note(&format!("{}{network}", way.command));
        }
    }

    pub fn complain(&mut self, message: &str, reason: Option<&str>) {
        self.say(
            &format!("Error: {message}"),
            || json!({"event": "error", "message": message, "reason": reason}),
        );
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.lines).into_bytes()
    }
}
