//! The bots that the server runs, and what one of them sees.

use serde::{Deserialize, Serialize};

use crate::{BotView, Duel, Identity, Position, Room, Seat, Skill};

/// What a room knows about a bot that the server runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ServerBot {
    /// Who added it. It leaves when their seat is freed.
    pub added_by: Identity,
    /// How it plays.
    pub skill: Skill,
}

impl Room {
    /// The seats that the server plays, each with its bot.
    pub fn server_bots(&self) -> impl Iterator<Item = (&Seat, ServerBot)> {
        self.seats()
            .filter_map(|seat| Some((seat, seat.server_bot?)))
    }

    /// What a bot in this seat has to go on. It is built from what any player in that seat is shown.
    pub fn bot_view(&self, seat: &Seat) -> BotView {
        let mines = self.settings.mines;
        let is_rival = |other: &&Seat| other.id != seat.id && other.contest.side.is_some();
        let rival = seat.contest.side.and_then(|_| self.seats().find(is_rival));
        let bomb_used = seat.contest.bomb_used;
        BotView {
            position: Position::new(self.settings.size(), mines, self.sight(Some(seat.id))),
            rules: *self.settings,
            duel: rival.map(|rival| Duel::new(mines, seat.score, rival.score, bomb_used)),
        }
    }

    /// Whether `who` can only wait for their own bots to finish the stage.
    pub fn is_left_to_bots_of(&self, who: Identity) -> bool {
        let is_playing = |seat: &&Seat| seat.is_in_play() && seat.is_present();
        let mut playing = self.seats().filter(is_playing).peekable();
        self.stage.phase.takes_moves()
            && !self.seat_of(who).is_some_and(|seat| self.may_rejoin(seat))
            && playing.peek().is_some()
            && playing.all(|seat| seat.is_bot_of(who))
    }
}
