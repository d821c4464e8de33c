//! What follows from a view: who leads, and what the viewer can do.

use std::cmp::Reverse;

use sweepers_api::{View, pb};
use sweepers_game::Mode;

pub fn is_solo(settings: &pb::Settings) -> bool {
    settings.mode() == pb::Mode::Coop && settings.max_players == 1
}

pub fn is_match(view: &View) -> bool {
    view.settings().stages > 0
}

/// How many other people are here now.
pub fn guests(view: &View) -> usize {
    let me = view.me().map_or(0, |me| me.id);
    view.players().filter(|player| player.id != me && !player.bot && !player.away).count()
}

/// What a player is ranked by. In a match, that includes the points which a clear would bank.
pub fn points(view: &View, player: &pb::Player) -> u64 {
    if !is_match(view) {
        return player.score;
    }
    player.banked.saturating_add(if player.out || view.phase().is_over() { 0 } else { player.score })
}

/// The safe cells still hidden on the board that the viewer sees.
pub fn safe_left(view: &View) -> u32 {
    let racer = view.me().filter(|me| me.safe_left > 0 || me.place > 0);
    racer.map_or(view.progress().safe_left, |me| me.safe_left)
}

/// Whether the game is over and nothing follows by itself.
pub fn is_finished(view: &View) -> bool {
    view.phase().is_over() && view.progress().countdown_ms == 0
}

/// Whether a new run is one Join away.
pub fn can_rejoin(view: &View) -> bool {
    view.mode() == Some(Mode::Versus) && !is_match(view) && view.me().is_some_and(|me| me.out)
}

/// In Flags, the mines that the viewer and their rival still need to win.
pub fn needs(view: &View) -> Option<(u32, u32)> {
    let need =
        |player: &pb::Player| u64::from(view.settings().mines / 2 + 1).saturating_sub(player.score) as u32;
    let me = view.me().filter(|_| view.mode() == Some(Mode::Flags))?;
    Some((need(me), need(view.players().find(|player| player.id != me.id)?)))
}

pub fn can_bomb(view: &View) -> bool {
    view.me().is_some_and(|me| !me.bomb_used) && needs(view).is_some_and(|(own, rivals)| own > rivals)
}

/// The scoreboard, best first.
pub fn standings(view: &View) -> Vec<&pb::Player> {
    let mut players: Vec<_> = view.players().collect();
    players.sort_by_key(|player| (player.place.wrapping_sub(1), Reverse(points(view, player))));
    players
}

/// Those who are not out, by the cells that they opened.
pub fn survivors(view: &View) -> Vec<&pb::Player> {
    let mut players: Vec<_> = view.players().filter(|player| !player.out).collect();
    players.sort_by_key(|player| Reverse(player.opened));
    players
}
