//! The plain text that line mode prints about a room: its board, players, phase and moves.

use std::fmt::Write;

use sweepers_api::{View, pb};
use sweepers_game::Phase;

use crate::line::grid::grid;
use crate::room::chat::ChatFilter;
use crate::room::modes;
use crate::room::situation;
use crate::text::words;

/// How many players are named with their cells at the end of a stage that has no winner.
const MAX_SURVIVORS_NAMED: usize = 10;

/// The board, followed by a line with the counters and the time.
pub fn board(view: &View, now: u64) -> String {
    let mut text = grid(&view.rows());
    _ = write!(
        text,
        "mines left {}, safe cells left {}",
        view.mines_left(),
        modes::current(view).safe_left(view)
    );
    if view.settings().lives > 0 {
        _ = write!(text, ", lives {}", view.progress().lives);
    }
    if let Some(me) = view.me() {
        _ = write!(text, ", score {}", me.score);
    }
    text + ", time " + &words::clock(view.elapsed_ms(now))
}

/// What a cell and its neighbours show. It is empty for a cell that is off the board.
pub fn cell(view: &View, x: u32, y: u32) -> String {
    let size = view.size();
    let Some(cell) = size.cell(x, y) else {
        return String::new();
    };
    let describe = |cell| {
        let (x, y) = size.xy(cell);
        format!("{x} {y} is {}", view.tile(cell).to_char())
    };
    let neighbors: Vec<_> = size.neighbors(cell).map(describe).collect();
    format!("{}. Around it: {}.", describe(cell), neighbors.join(", "))
}

/// The scoreboard, with a line for each player.
pub fn players(view: &View) -> String {
    let lines: Vec<_> = (1..)
        .zip(situation::standings(view))
        .map(|(index, player)| {
            let place = if player.rank > 0 { player.rank } else { index };
            player_line(view, place, player)
        })
        .collect();
    if lines.is_empty() {
        "Nobody is playing.".to_owned()
    } else {
        lines.join("\n")
    }
}

/// The room's table, with a line for each player.
pub fn table(view: &View) -> String {
    let Some(table) = view.table().filter(|table| table.games > 0) else {
        return "The table is empty. It counts games of two or more players.".to_owned();
    };
    let mut text = format!("The table, after {}:", words::count(table.games, "game"));
    for row in &table.rows {
        let points = words::count(row.points, "point");
        let pb::TableRow {
            rank,
            name,
            player_id,
            last_points,
            ..
        } = row;
        _ = write!(
            text,
            "\n{rank}. {name} (id {player_id}): {points} (+{last_points})"
        );
    }
    text
}

/// The latest chat, with each line's number.
pub fn chat(view: &View, filter: &ChatFilter<u32>) -> String {
    let shown = view
        .chat()
        .iter()
        .filter(|line| filter.shows(line.player_id));
    let lines: Vec<_> = shown
        .map(|line| format!("> {}. {}: {}", line.id, line.name, line.text))
        .collect();
    if lines.is_empty() {
        "Nobody has said anything.".to_owned()
    } else {
        lines.join("\n")
    }
}

/// Sentences that are each told once, when they first apply.
pub fn notices(view: &View) -> [Option<String>; 3] {
    let rematch = situation::rematch_opponent(view).map(|opponent| {
        if opponent.ready {
            format!(
                "* {} offers a rematch. Type `rematch` to accept.",
                opponent.name
            )
        } else {
            "Type `rematch` to offer another race, which is not rated.".to_owned()
        }
    });
    [
        rematch,
        situation::challenge(view),
        situation::restart_notice(view),
    ]
}

/// The results of a game, with a line for each player.
fn results(view: &View) -> String {
    let line = |result: pb::PlayerResult| match view.player(result.player_id) {
        Some(player) => player_line(view, result.place, player),
        None => {
            let figure = result
                .time_ms
                .map_or(result.score.to_string(), words::final_time);
            format!(
                "{}. {} (id {}, left): {figure}",
                result.place, result.name, result.player_id
            )
        }
    };
    let lines: Vec<_> = situation::results(view).into_iter().map(line).collect();
    lines.join("\n")
}

/// Such as "1. ann (id 1, you, host): 12, 2 wins".
fn player_line(view: &View, place: u32, player: &pb::Player) -> String {
    let mut line = format!("{place}. {} (id {}", player.name, player.id);
    let is_me = view.me().is_some_and(|me| me.id == player.id);
    for (applies, label) in [
        (is_me, ", you"),
        (player.host, ", host"),
        (player.bot, ", bot"),
        (player.out, ", out"),
        (player.away, ", away"),
        (player.ready, ", ready"),
        (player.muted, ", muted"),
    ] {
        if applies {
            line += label;
        }
    }
    if let Some(rating) = &player.rating {
        _ = write!(line, ", rated {}", words::rating(rating));
    }
    _ = write!(line, "): {}", modes::current(view).standing(view, player));
    if player.wins > 0 {
        _ = write!(line, ", {}", words::count(player.wins, "win"));
    }
    line
}

/// The line that introduces a stage, with its rules and whether it is ranked.
pub fn heading(view: &View) -> String {
    let hides_name =
        situation::is_solo(view) || situation::is_arranged(view) || view.room().is_empty();
    let room = if hides_name {
        String::new()
    } else {
        format!(" of {}", view.room())
    };
    format!(
        "Stage {}{room}: {}; {}.",
        view.progress().stage,
        words::rules(&view.settings()),
        words::ranking(view)
    )
}

/// What to say when the stage has entered a new phase. `is_live` is false in a replay.
pub fn phase(view: &View, now: u64, is_live: bool) -> Option<String> {
    let countdown = words::seconds(view.countdown_ms(now));
    let text = match view.phase() {
        Phase::Waiting if view.settings().wait_for_host => {
            "Waiting for the host to `start`.".to_owned()
        }
        Phase::Waiting => "Waiting for another player.".to_owned(),
        Phase::Countdown if situation::is_arranged(view) => {
            format!("{}\nStarting in {countdown} s.", players(view))
        }
        Phase::Countdown => format!("Starting in {countdown} s."),
        Phase::Ready | Phase::Playing => return None,
        Phase::Paused if situation::is_cooperative(view) => {
            format!("{}. Type `resume` to continue.", situation::paused_by(view))
        }
        Phase::Paused => format!("{}. The host can `resume`.", situation::paused_by(view)),
        Phase::Lost if situation::is_rated(view) => return None,
        Phase::Cleared | Phase::Lost => end_of_stage(view, now, is_live),
    };
    Some(text)
}

/// How a stage ended, how the players did, and what comes next.
fn end_of_stage(view: &View, now: u64, is_live: bool) -> String {
    let time = words::final_time(view.elapsed_ms(now));
    let mut text = if view.phase() == Phase::Cleared {
        format!("The stage is cleared, in {time}.")
    } else if situation::ended_idle(view) {
        format!("Nobody opened a cell, and the stage ends at {time}.")
    } else {
        format!("The stage is lost, after {time}.")
    };

    if let Some(winners) = words::winners(view) {
        _ = write!(text, " {winners}.\n{}", results(view));
    } else if view.players().len() > 1 {
        let survivors: Vec<_> = situation::survivors(view)
            .into_iter()
            .take(MAX_SURVIVORS_NAMED)
            .map(|player| format!("{} {}", player.name, player.opened))
            .collect();
        _ = write!(text, " Cells opened: {}.", survivors.join(", "));
    }

    let countdown = words::seconds(view.countdown_ms(now));
    if countdown > 0 {
        _ = write!(text, "\nThe next starts in {countdown} s.");
    } else if is_live && situation::is_arranged(view) {
        text += "\n`quit` leaves.";
    } else if is_live && view.me().is_some() && !view.settings().refereed {
        let is_alone = situation::guests(view) == 0;
        text += if is_alone {
            "\nType `restart` to play again."
        } else {
            "\nType `ready` to play again."
        };
    }
    text
}

/// What a single move did, according to the server's reply.
pub fn reply(play: &pb::Move, reply: &pb::PlayResponse) -> String {
    let cells: usize = reply.cells.iter().map(|run| run.cells.len()).sum();
    match (reply.outcomes().next(), reply.cells.first()) {
        (_, None) => format!("Nothing changes at {} {}.", play.x, play.y),
        (Some(pb::Outcome::Mine), Some(mine)) => format!("A mine, at {} {}!", mine.x, mine.y),
        (Some(pb::Outcome::Found), _) => {
            format!("Found; you have {}.", words::count(reply.score, "mine"))
        }
        (Some(pb::Outcome::Unchanged), _) => format!("Marked {} {}.", play.x, play.y),
        _ => format!("Opened {}.", words::count(cells as u64, "cell")),
    }
}
