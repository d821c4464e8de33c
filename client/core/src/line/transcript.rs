//! Lines that are waiting to be written, as text or as JSON.

use serde_json::{Value, json};
use sweepers_api::Status;

use crate::room::entry::Role;
use crate::room::invitation::Invitation;
use crate::text::json;

#[derive(Default)]
pub struct Transcript {
    pub is_json: bool,
    lines: String,
    /// Whether the player was last told that the connection is lost.
    is_offline: bool,
}

impl Transcript {
    pub fn new(is_json: bool) -> Self {
        Self {
            is_json,
            ..Self::default()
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

    /// Says that the connection is lost, once for an outage however often reconnecting fails.
    pub fn disconnected(&mut self, status: &Status) {
        if !self.is_offline {
            self.is_offline = true;
            self.say(
                &format!("Reconnecting: {}.", status.message()),
                || json!({"event": "disconnected", "message": status.message()}),
            );
        }
    }

    /// Says that the connection is back, if it was lost.
    pub fn connected(&mut self) {
        if self.is_offline {
            self.is_offline = false;
            self.say("Connected again.", || json!({"event": "reconnected"}));
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outage_is_told_once_however_many_retries_it_takes() {
        let mut transcript = Transcript::new(false);
        transcript.connected();
        for _ in 0..3 {
            transcript.disconnected(&Status::unavailable("no answer"));
        }
        transcript.connected();
        transcript.connected();
        assert_eq!(
            transcript.take(),
            b"Reconnecting: no answer.\nConnected again.\n"
        );
    }
}
