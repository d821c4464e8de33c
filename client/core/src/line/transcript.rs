//! Lines that are waiting to be written, as text or as JSON.

use serde_json::{Value, json};
use sweepers_api::Status;

use crate::room::entry::Role;
use crate::room::invitation::Invitation;
use crate::text::json;

/// A buffer of output. Adding to it never waits, so code that must be cancel-safe can use it.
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

    /// Adds a line: `text`, or the value that `json` returns if the output is JSON.
    pub fn say(&mut self, text: &str, json: impl FnOnce() -> Value) {
        if self.is_json {
            self.lines += &json::line(&json());
        } else {
            self.lines += text;
        }
        self.lines.push('\n');
    }

    /// Adds text that has no JSON form of its own. In JSON it becomes a `note` event.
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

    /// Tells a host who can reach their game, and how friends get in. Other roles are told nothing.
    pub fn hosting_details(&mut self, role: &Role) {
        if let Role::Hosting(invitation, exposure) = role {
            self.note(&exposure.to_string());
            self.invitation(invitation);
        }
    }

    /// Adds each link and each command of an invitation, with its network as a shell comment.
    pub fn invitation(&mut self, invitation: &Invitation) {
        for link in &invitation.links {
            self.way_to_join(&link.url, link.network.as_deref());
        }
        for way in &invitation.commands {
            self.way_to_join(&way.command, way.network.as_deref());
        }
    }

    fn way_to_join(&mut self, text: &str, network: Option<&str>) {
        match network {
            Some(network) => self.note(&format!("{text}   # {network}")),
            None => self.note(text),
        }
    }

    /// Adds an error. `reason` is its code for scripts, such as `BAD_LINE`.
    pub fn error(&mut self, message: &str, reason: Option<&str>) {
        self.say(
            &format!("Error: {message}"),
            || json!({"event": "error", "message": message, "reason": reason}),
        );
    }

    /// How many bytes are waiting.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Returns the waiting output, and empties the buffer.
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
