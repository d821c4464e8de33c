//! A challenge: the board of somebody's solo win, to be played against their time.

use crate::{HeadStart, Identity, Layout, Millis, Options, Room, RoomKind, SettingsError, Source};

impl Room {
    /// Creates a room in which `who` plays `layout` against `time`, once they have started it.
    ///
    /// `rules` are those of the game that was won, and `head_start` is what it showed when its clock
    /// started.
    pub fn challenge(
        who: Identity,
        rules: &Options,
        layout: Layout,
        head_start: HeadStart,
        time: Millis,
    ) -> Result<Self, SettingsError> {
        let options = Options {
            lives: rules.lives,
            no_flood: rules.no_flood,
            no_chord: rules.no_chord,
            wait_for_host: true,
            ..Options::solo()
        };
        let room = Self::new(RoomKind::Created(who), options, Source::Layout(layout))?;
        Ok(Self {
            challenge_time: Some(time),
            ..room.with_head_start(head_start)?
        })
    }

    /// In a challenge, the time to beat.
    pub fn challenge_time(&self) -> Option<Millis> {
        self.challenge_time
    }
}
