//! Questions about a [`View`] of a room, such as who leads and what the viewer can do. The screen
//! and line mode share them. `now` is always the server's time, in milliseconds.

use std::cmp::Reverse;

use sweepers_api::{View, pb};
use sweepers_game::{Mode, Phase, may_bomb};

use crate::room::modes;
use crate::text::words;

/// A game shorter than this is given up without a question, so that a quick restart is one key.
const WORTH_KEEPING_MS: u64 = 10_000;

/// A stage that is about to end by idling counts down for this long, or for half of its limit.
const IDLE_WARNING_MS: u64 = 10_000;

/// Whether players share the marks and the result, and may pause and take hints.
pub fn is_cooperative(view: &View) -> bool {
    view.mode().is_some_and(Mode::is_cooperative)
}

/// Whether the aim is to find the mines, instead of avoiding them.
pub fn seeks_mines(view: &View) -> bool {
    view.mode().is_some_and(Mode::seeks_mines)
}

pub fn is_solo(view: &View) -> bool {
    words::is_solo(&view.settings())
}

/// Whether the server has made the room for one game, which nobody can restart or change.
pub fn is_arranged(view: &View) -> bool {
    view.settings().occasion != pb::Occasion::Unspecified as i32
}

pub fn is_rated(view: &View) -> bool {
    view.settings().occasion() == pb::Occasion::RatedRace
}

/// The viewer's opponent in a rated race, once the viewer may offer them a rematch. The loser need
/// not finish their board first.
pub fn rematch_opponent(view: &View) -> Option<&pb::Player> {
    let me = view.me().filter(|_| is_rated(view))?;
    let has_lost = view.progress().winner_ids.iter().any(|&id| id != me.id);
    let opponent = view.players().find(|player| player.id != me.id);
    opponent.filter(|_| view.phase().is_over() || has_lost)
}

/// Such as "Paused by ann", without a full stop.
pub fn paused_by(view: &View) -> String {
    match view.progress().paused_by {
        Some(0) => "Paused by the referee".to_owned(),
        Some(id) if !is_solo(view) => match view.player(id) {
            Some(player) => format!("Paused by {}", player.name),
            None => "Paused".to_owned(),
        },
        _ => "Paused".to_owned(),
    }
}

/// A sentence for the moments after a server's restart, in which its timers stand still.
pub fn restart_notice(view: &View) -> Option<String> {
    let text = "The server has restarted. Bots and timers wait a moment for the others.";
    (view.progress().awaiting_players && has_other_players(view)).then(|| text.to_owned())
}

/// In a challenge, the time to beat, or whether it has been beaten.
pub fn challenge(view: &View) -> Option<String> {
    let target_ms = view.challenge_ms()?;
    let target = words::final_time(target_ms);
    Some(match view.phase() {
        Phase::Cleared if view.progress().elapsed_ms < target_ms => {
            format!("You have beaten the challenge's {target}!")
        }
        Phase::Cleared | Phase::Lost => format!("The challenge's {target} stands."),
        _ => format!("The time to beat is {target}."),
    })
}

/// Where the viewer stands in the room's table, such as "You are 2nd in the table, with 7 points."
pub fn place_in_table(view: &View) -> Option<String> {
    let me = view.me()?;
    let row = view
        .table()?
        .rows
        .iter()
        .find(|row| row.player_id == me.id)?;
    let (rank, points) = (words::ordinal(row.rank), words::count(row.points, "point"));
    Some(format!("You are {rank} in the table, with {points}."))
}

/// The seats whose points the host can give to a player who has come back, each with its name: those
/// that are away, and the rows of the table whose seat has been freed.
pub fn vacant_seats(view: &View) -> Vec<(u32, &str)> {
    let away = view.players().filter(|player| player.away && !player.bot);
    let rows = view.table().into_iter().flat_map(|table| &table.rows);
    let freed = rows.filter(|row| view.player(row.player_id).is_none());
    away.map(|player| (player.id, player.name.as_str()))
        .chain(freed.map(|row| (row.player_id, row.name.as_str())))
        .collect()
}

pub fn is_daily(view: &View) -> bool {
    view.settings().occasion() == pb::Occasion::Daily
}

/// Whether leaving now would lose a rated race, or walk out of it.
pub fn rating_is_at_stake(view: &View) -> bool {
    !view.phase().is_over()
        && view
            .me()
            .and_then(|me| me.rating)
            .is_some_and(|rating| rating.change.is_none())
}

/// Whether the game has a fixed number of stages.
pub fn is_match(view: &View) -> bool {
    view.settings().stages > 0
}

/// How many other people are in the room now, not counting bots or those who are away.
pub fn guests(view: &View) -> usize {
    let me = view.me().map_or(0, |me| me.id);
    view.players()
        .filter(|player| player.id != me && !player.bot && !player.away)
        .count()
}

/// Whether anybody else is in the room now, counting bots.
pub fn has_other_players(view: &View) -> bool {
    view.players()
        .any(|player| !player.away && view.me().is_none_or(|me| me.id != player.id))
}

/// Whether the board that the viewer sees has been cleared, so that its mines can be shown as
/// flags.
pub fn is_cleared(view: &View) -> bool {
    view.phase() == Phase::Cleared
        && !seeks_mines(view)
        && modes::current(view).safe_left(view) == 0
}

/// Whether the viewer has just won, alone or with others.
pub fn has_won(view: &View) -> bool {
    let is_winner = view
        .me()
        .is_some_and(|me| view.progress().winner_ids.contains(&me.id));
    view.phase().is_over() && (is_winner || (is_cooperative(view) && is_cleared(view)))
}

/// Whether the game is over and nothing follows by itself.
pub fn is_finished(view: &View) -> bool {
    view.phase().is_over() && view.progress().countdown_ms == 0
}

/// Whether the stage ended because nobody opened a cell.
pub fn ended_idle(view: &View) -> bool {
    view.progress().ending() == pb::Ending::Idle
}

/// Whether a player is still playing this stage: not out, not away, and not finished.
fn is_in_play(player: &pb::Player) -> bool {
    !player.out && !player.away && player.place == 0
}

/// The milliseconds until [`idle_warning`] has a warning, or 0 if it has one now. Returns `None`
/// if the stage cannot end by idling.
pub fn idle_warning_in(view: &View, now: u64) -> Option<u64> {
    let lasts = IDLE_WARNING_MS.min(u64::from(view.settings().idle_ms) / 2);
    Some(view.idle_left_ms(now)?.saturating_sub(lasts))
}

/// A sentence that counts down to the end of a stage in which nobody is moving.
pub fn idle_warning(view: &View, now: u64) -> Option<String> {
    if idle_warning_in(view, now)? > 0 {
        return None;
    }
    let left = view.idle_left_ms(now)?;
    Some(format!(
        "The stage ends in {} s, unless somebody opens a cell.",
        words::seconds(left).max(1)
    ))
}

/// A sentence that counts down to the forfeit of another racer, who has lost their connection.
pub fn forfeit_warning(view: &View, now: u64) -> Option<String> {
    let (player, left) = view
        .players()
        .find_map(|player| Some((player, view.forfeit_ms(player.id, now)?)))?;
    if Some(player) == view.me() {
        return None;
    }
    let seconds = words::seconds(left).max(1);
    Some(format!(
        "{} has lost the connection, and loses in {seconds} s.",
        player.name
    ))
}

/// Whether the viewer only waits for their own bots, so that skipping is worth offering.
pub fn can_skip(view: &View) -> bool {
    let me = view.me().map_or(0, |me| me.id);
    let mut in_play = view
        .players()
        .filter(|player| is_in_play(player))
        .peekable();
    view.phase().takes_moves()
        && !can_rejoin(view)
        && in_play.peek().is_some()
        && in_play.all(|player| player.added_by == Some(me))
}

/// The people whom the next game waits for, other than the viewer.
pub fn players_not_ready(view: &View) -> Vec<&pb::Player> {
    let is_awaited = |player: &&pb::Player| !player.ready && !player.bot && !player.away;
    view.players()
        .filter(is_awaited)
        .filter(|&player| Some(player) != view.me())
        .collect()
}

/// What the viewer would lose by leaving or restarting now, in words, if it is worth a question.
pub fn cost_of_leaving(view: &View, now: u64) -> Option<String> {
    let me = view.me().filter(|_| !is_finished(view))?;
    let points = points(view, me);
    if points > 0 && !is_cooperative(view) && !can_rejoin(view) {
        Some(format!("your score of {points}"))
    } else {
        let is_long = view.phase().is_under_way() && view.elapsed_ms(now) >= WORTH_KEEPING_MS;
        (is_long && !me.out).then(|| "the game that you are playing".to_owned())
    }
}

/// Whether the viewer is out, and can start a new run by joining again.
pub fn can_rejoin(view: &View) -> bool {
    view.me().is_some_and(|me| me.may_rejoin)
}

/// A sentence on the viewer's state, such as whose turn it is. There is one only while the stage
/// takes moves, and only if the mode has something to say.
pub fn status(view: &View, now: u64) -> Option<String> {
    if !view.phase().takes_moves() {
        return None;
    }
    modes::current(view).status(view, now)
}

/// The viewer and their rival, if the viewer is one of the two who play a game of Flags.
pub(crate) fn viewer_and_rival(view: &View) -> Option<(&pb::Player, &pb::Player)> {
    let me = view.me().filter(|me| !me.side.is_empty())?;
    let rival = view
        .players()
        .find(|player| player.id != me.id && !player.side.is_empty())?;
    Some((me, rival))
}

/// Whether the viewer may use their bomb in a game of Flags.
pub fn can_bomb(view: &View) -> bool {
    viewer_and_rival(view).is_some_and(|(me, rival)| may_bomb(me.bomb_used, me.score, rival.score))
}

/// What a player is ranked by.
pub fn points(view: &View, player: &pb::Player) -> u64 {
    // A replay file from before the server sent points has only what they are made of.
    player.points.unwrap_or_else(|| {
        let is_lost_or_banked = is_match(view) && (player.out || view.phase().is_over());
        let unbanked = if is_lost_or_banked { 0 } else { player.score };
        player.banked.saturating_add(unbanked)
    })
}

/// The scoreboard, best first. Those who have been away for long are left out.
pub fn standings(view: &View) -> Vec<&pb::Player> {
    let mut players: Vec<_> = view.players().filter(|player| !player.absent).collect();
    // Partners are not ranked.
    if is_cooperative(view) {
        return players;
    }
    // A very large room has no ranks. There, racers who have finished come first.
    players.sort_by_key(|player| {
        let has_finished = player.place > 0;
        (
            player.rank,
            !has_finished,
            player.place,
            Reverse(points(view, player)),
        )
    });
    players
}

/// The table to show when a stage is over: the final results, or else how the players stand.
pub fn results(view: &View) -> Vec<pb::PlayerResult> {
    if !view.results().is_empty() {
        return view.results().to_vec();
    }
    let players = if is_finished(view) || is_match(view) {
        standings(view)
    } else {
        survivors(view)
    };
    let so_far = |(place, player): (u32, &pb::Player)| pb::PlayerResult {
        player_id: player.id,
        name: player.name.clone(),
        place,
        score: points(view, player),
        time_ms: (player.place > 0).then_some(player.finish_ms),
        opened: player.opened.saturating_add(player.opened_earlier),
        safe_left: player.safe_left,
        wins: player.wins,
        ..Default::default()
    };
    (1..).zip(players).map(so_far).collect()
}

/// The players who are not out, starting with the one who opened the most cells.
pub fn survivors(view: &View) -> Vec<&pb::Player> {
    let mut players: Vec<_> = view.players().filter(|player| !player.out).collect();
    players.sort_by_key(|player| Reverse(player.opened));
    players
}
