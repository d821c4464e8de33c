//! What can be opened from a row in a table of scores, games or players: a replay, and profiles.

use sweepers_api::{pb, printable};
use sweepers_core::records::lists::Entry;
use sweepers_core::records::profile;

use crate::widgets::TableScreen;

#[derive(Clone, Default)]
pub struct RowLinks {
    /// The row's replay, as [`Entry::replay_id`] gives it.
    pub replay_id: Option<String>,
    /// The name of each player in the row, and the request that fetches their profile.
    pub profiles: Vec<(String, pb::GetProfileRequest)>,
}

impl RowLinks {
    pub fn of(entry: &impl Entry) -> Self {
        let mut profiles = Vec::new();
        for member in entry.people() {
            // Somebody without a tag has no profile.
            if !member.tag.is_empty() {
                let request = profile::of_tag(profile::id_of(&member.full_id, &member.tag));
                profiles.push((printable(&member.name), request));
            }
        }
        Self {
            replay_id: entry.replay_id(),
            profiles,
        }
    }

    /// Makes a table of `entries`, in which Enter watches a replay and `p` opens a profile. The
    /// caller may add an item of its own, which answers with `None`.
    pub fn table<E: Entry>(title: impl Into<String>, entries: &[E]) -> TableScreen<Option<Self>> {
        let mut table = TableScreen::of(title, entries, |entry| Some(Self::of(entry)));
        if entries.iter().all(|entry| entry.replay_id().is_none()) {
            table.enter_label = "profile";
            return table;
        }
        table.enter_label = "watch the replay";
        if entries.iter().any(|entry| !entry.people().is_empty()) {
            table.alternate_key = Some(('p', "profile"));
        }
        table
    }
}
