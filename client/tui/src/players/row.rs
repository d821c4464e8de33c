//! A row of a table, and what can be opened from it.

use sweepers_api::{pb, printable};
use sweepers_core::records::lists::Entry;
use sweepers_core::records::profile;

use crate::widgets::Menu;

#[derive(Clone, Default)]
pub struct Row {
    /// As [`Entry::replay_id`].
    pub replay_id: Option<String>,
    /// Each name, and how to ask for its profile.
    pub people: Vec<(String, pb::GetProfileRequest)>,
}

impl Row {
    pub fn of(entry: &impl Entry) -> Self {
        let known = entry
            .people()
            .into_iter()
            .filter(|member| !member.tag.is_empty());
        Self {
            replay_id: entry.replay_id(),
            people: known
                .map(|it| {
                    (
                        printable(&it.name),
                        profile::of_tag(profile::id_of(&it.full_id, &it.tag)),
                    )
                })
                .collect(),
        }
    }

    /// A table in which Enter watches a replay and `p` opens a profile. An item that is `None` is the caller's own.
    pub fn table<E: Entry>(title: impl Into<String>, entries: &[E]) -> Menu<Option<Self>> {
        let menu = Menu::of(title, entries, |entry| Some(Self::of(entry)));
        let has_both = |entry: &E| entry.replay_id().is_some() && !entry.people().is_empty();
        if entries.iter().any(has_both) {
            menu.with_other_key('p', "opens a profile")
        } else {
            menu
        }
    }
}
