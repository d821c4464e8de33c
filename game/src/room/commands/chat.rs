//! Chat, and keeping order in it.

use super::RoomDraft;
use super::hosting::SeatOrReferee;
use crate::room::Event;
use crate::{ChatText, Identity, PlayerId, Refusal};

impl RoomDraft<'_> {
    pub(super) fn say(
        &mut self,
        who: Identity,
        caller: SeatOrReferee,
        text: &ChatText,
    ) -> Result<(), Refusal> {
        if self.is_muted(who) {
            return Err(Refusal::Muted);
        }
        self.record(Event::Said {
            player: caller.id(),
            text: text.clone(),
        });
        Ok(())
    }

    /// Mutes a player for the host, which also drops their chat, or lifts that.
    pub(super) fn mute(
        &mut self,
        caller: SeatOrReferee,
        other: u32,
        muted: bool,
    ) -> Result<(), Refusal> {
        self.require_host(caller, "mute a player")?;
        let seat = self.seat_by_number(other)?;
        let player = seat.id;
        // A guest who is host while the owner is away can neither unmute themselves nor mute the owner.
        if caller.id() == player || Some(seat.identity) == self.owner {
            return Err(Refusal::NotInThisMode(
                "the host cannot be muted or unmuted",
            ));
        }
        if muted != self.is_muted(seat.identity) {
            self.record(Event::Muted { player, muted });
            if muted {
                self.record(Event::ChatDropped { player });
            }
        }
        Ok(())
    }

    pub(super) fn delete_line(&mut self, id: u64) -> Result<(), Refusal> {
        if id == 0 || self.chat().all(|line| line.id != id) {
            return Err(Refusal::NoSuchLine);
        }
        self.record(Event::LineDeleted(id));
        Ok(())
    }

    /// Gives a seat, or a row of the table whose seat is gone, a made-up name. Its chat is dropped too,
    /// since every line shows the old one.
    pub(super) fn hide_name(&mut self, player: PlayerId) {
        match (self.seat(player), self.table.row(player)) {
            (Some(seat), _) if !seat.name.is_generated() => {
                let bot = seat.bot;
                let name = self.unused_name(player);
                self.record(Event::Renamed { player, name, bot });
            }
            (None, Some(row)) if !row.member.name.is_generated() => {}
            _ => return,
        }
        self.record(Event::ChatDropped { player });
        self.record(Event::NameHidden { player });
    }
}
