//! Erases a player's name and chat from a room and from its stored steps.

use super::{Event, Step};
use crate::{Identity, Member, PlayerId, PlayerName, REFEREE, Room, Seat};

impl Room {
    /// Replaces the name of the player with this id by a placeholder, and drops their chat. Returns
    /// whether the room had any record of them.
    ///
    /// Use this on a stored checkpoint. For a room that is being played, execute
    /// [`Command::Erase`](crate::Command::Erase) instead.
    pub fn erase(&mut self, player: PlayerId) -> bool {
        let had_record = self.has_record_of(player);
        if let Some(seat) = self.seats.remove(player) {
            self.seats.insert(Seat {
                name: PlayerName::erased(),
                ..seat
            });
        }
        for members in [
            &mut self.stage.participants,
            &mut self.stage.left_before_moving,
        ] {
            if let Some(member) = members.get_mut(&player) {
                *member = Member::erased();
            }
        }
        for placing in self.stage.results.iter_mut().flatten() {
            if placing.player == player {
                placing.member = Member::erased();
            }
        }
        self.table.erase(player);
        self.drop_chat(|line| line.player == player);
        for line in &mut self.log {
            if line.player == player {
                line.name = PlayerName::erased();
            }
        }
        had_record
    }

    /// Replaces a player's name, wherever the room shows it apart from their seat, by a made-up one.
    pub(super) fn hide_name(&mut self, player: PlayerId) {
        let seat_name = self.seat(player).map(|seat| seat.name.clone());
        let name = seat_name.unwrap_or_else(|| PlayerName::generated(player.get().into()));
        self.table.rename(player, &name);
        for placing in self.stage.results.iter_mut().flatten() {
            if placing.player == player {
                placing.member.name = name.clone();
            }
        }
        for line in self.log.iter_mut().filter(|line| line.player == player) {
            line.name = name.clone();
        }
    }

    /// Whether the player has a seat, took part in this stage, or appears in the results, the table or
    /// the log. A referee may speak at any time, and so always counts.
    pub(in crate::room) fn has_record_of(&self, player: PlayerId) -> bool {
        let mut results = self.stage.results.iter().flatten();
        self.seat(player).is_some()
            || results.any(|placing| placing.player == player)
            || self.stage.participants.contains_key(&player)
            || self.stage.left_before_moving.contains_key(&player)
            || self.table.row(player).is_some()
            || self
                .log
                .iter()
                .chain(&self.earlier_chat)
                .any(|line| line.player == player)
            || (player == REFEREE && self.settings.refereed)
    }
}

impl Step {
    /// Does to a stored step what [`Room::erase`] does to a checkpoint, and returns whether the
    /// step changed. The step keeps its place in the log.
    ///
    /// The event that seats a player holds their identity but not their id, so `is_theirs` must
    /// recognise that identity.
    pub fn erase(&mut self, player: PlayerId, is_theirs: impl Fn(Identity) -> bool) -> bool {
        let mut has_changed = false;
        for event in &mut self.events {
            let name = match event {
                Event::Joined { identity, name, .. } if is_theirs(*identity) => name,
                Event::Renamed {
                    player: renamed,
                    name,
                    ..
                } if *renamed == player => name,
                Event::Said { player: author, .. } if *author == player => {
                    *event = Event::TimeRecorded;
                    has_changed = true;
                    continue;
                }
                _ => continue,
            };
            let placeholder = PlayerName::erased();
            if *name != placeholder {
                *name = placeholder;
                has_changed = true;
            }
        }
        has_changed
    }

    /// Whether this step frees the seat with this id. If so, no later step can name its player.
    pub fn frees(&self, seat: PlayerId) -> bool {
        self.events
            .iter()
            .any(|event| matches!(event, Event::Left { player, .. } if *player == seat))
    }
}
