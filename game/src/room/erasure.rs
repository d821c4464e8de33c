//! Taking a player out of a room, and out of its history.

use super::{Draft, Event, Line, LineKind, Room, Step};
use crate::{Identity, Member, PlayerId, PlayerName, Seat};

impl Room {
    /// Puts a placeholder for the name of the player with this id, and drops their chat. It is for a
    /// stored checkpoint: a room that is being played takes [`Command::Erase`](super::Command::Erase).
    /// Returns whether the room had anything of theirs.
    pub fn erase(&mut self, player: PlayerId) -> bool {
        let had_any = self.knows(player);
        if let Some(seat) = self.seats.remove(player) {
            self.seats.insert(Seat {
                name: PlayerName::erased(),
                ..seat
            });
        }
        for members in [&mut self.stage.crew, &mut self.stage.deserters] {
            members
                .entry(player)
                .and_modify(|member| *member = Member::erased());
        }
        self.drop_chat(player);
        self.log
            .iter_mut()
            .filter(|line| line.player == player)
            .for_each(|line| line.name = PlayerName::erased());
        had_any
    }

    pub(super) fn drop_chat(&mut self, player: PlayerId) {
        self.log.retain(
            |Line {
                 player: author,
                 kind,
                 ..
             }| { *author != player || !matches!(kind, LineKind::Chat(_)) },
        );
    }

    fn knows(&self, player: PlayerId) -> bool {
        self.seat(player).is_some()
            || self.stage.crew.contains_key(&player)
            || self.stage.deserters.contains_key(&player)
            || self.log.iter().any(|line| line.player == player)
    }
}

impl Step {
    /// As [`Room::erase`], for the seat with this id, whose identity `is_theirs` knows. The step keeps
    /// its place in the log. Returns whether it has changed.
    pub fn erase(&mut self, player: PlayerId, is_theirs: impl Fn(Identity) -> bool) -> bool {
        let mut has_changed = false;
        for fact in &mut self.facts {
            let name = match fact {
                Event::Joined { identity, name, .. } if is_theirs(*identity) => name,
                Event::Renamed {
                    player: renamed,
                    name,
                    ..
                } if *renamed == player => name,
                Event::Said { player: author, .. } if *author == player => {
                    (*fact, has_changed) = (Event::Idled, true);
                    continue;
                }
                _ => continue,
            };
            has_changed |= std::mem::replace(name, PlayerName::erased()) != *name;
        }
        has_changed
    }

    /// Whether the seat with this id is freed in it, so that no later step can name its player.
    pub fn frees(&self, seat: PlayerId) -> bool {
        self.facts
            .iter()
            .any(|fact| matches!(fact, Event::Left { player, .. } if *player == seat))
    }
}

impl Draft<'_> {
    pub(super) fn erase_player(&mut self, player: PlayerId) {
        if self.knows(player) {
            self.record(Event::Erased { player });
        }
        self.unseat_without_score(player);
    }

    pub(super) fn expel(&mut self, player: PlayerId) {
        if self.seat(player).is_some() {
            self.record(Event::Silenced { player });
        }
        self.unseat_without_score(player);
    }

    fn unseat_without_score(&mut self, player: PlayerId) {
        if let Some(identity) = self.seat(player).map(|seat| seat.identity) {
            self.free_seat(player, false);
            self.executed.scores.retain(|score| {
                score
                    .members
                    .iter()
                    .all(|member| member.identity != identity)
            });
        }
    }
}
