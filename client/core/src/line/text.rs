//! The room as plain text.

use std::fmt::Write;

use sweepers_api::{View, pb};
use sweepers_game::Phase;

use crate::room::modes;
use crate::room::situation;
use crate::text::words;

/// Rows of cells, with their coordinates.
pub fn grid(rows: &[String]) -> String {
    grid_from((0, 0), rows)
}

/// The same, where the first cell has these.
pub fn grid_from((left, top): (i32, i32), rows: &[String]) -> String {
    let labels = |first: i32, count: usize| {
        let numbers = Vec::from_iter((first..).take(count).map(|number| number.to_string()));
        let width = numbers.iter().map(String::len).max().unwrap_or(0);
        (
            width,
            Vec::from_iter(numbers.iter().map(|number| format!("{number:>width$}"))),
        )
    };
    let ((margin, ys), (digits, xs)) = (
        labels(top, rows.len()),
        labels(left, rows.first().map_or(0, String::len)),
    );
    let mut text = String::new();
    // Column numbers read downwards, so that each cell stays two characters wide.
    for digit in 0..digits {
        let numbers = xs.iter().map(|x| format!(" {}", &x[digit..=digit]));
        _ = writeln!(text, "{:margin$} {}", "", numbers.collect::<String>());
    }
    for (y, row) in ys.iter().zip(rows) {
        _ = writeln!(
            text,
            "{y} {}",
            row.chars().flat_map(|cell| [' ', cell]).collect::<String>()
        );
    }
    text
}

/// The board, and a line of figures.
pub fn board(view: &View, now: u64) -> String {
    let (mut text, progress) = (grid(&view.rows()), view.progress());
    _ = write!(
        text,
        "mines left {}, safe cells left {}",
        view.mines_left(),
        modes::current(view).safe_left(view)
    );
    if view.settings().lives > 0 {
        _ = write!(text, ", lives {}", progress.lives);
    }
    if let Some(me) = view.me() {
        _ = write!(text, ", score {}", me.score);
    }
    text + ", time " + &words::clock(view.elapsed_ms(now))
}

pub fn cell(view: &View, x: u32, y: u32) -> String {
    let size = view.size();
    let shown = |cell| {
        format!(
            "{} {} is {}",
            size.xy(cell).0,
            size.xy(cell).1,
            view.tile(cell).to_char()
        )
    };
    let Some(cell) = size.cell(x, y) else {
        return String::new();
    };
    format!(
        "{}. Around it: {}.",
        shown(cell),
        size.neighbors(cell)
            .map(shown)
            .collect::<Vec<_>>()
            .join(", ")
    )
}

pub fn players(view: &View) -> String {
    let line = |(place, player): (u32, &pb::Player)| {
        let me = view.me().is_some_and(|me| me.id == player.id);
        let traits = [
            (me, ", you"),
            (player.host, ", host"),
            (player.bot, ", bot"),
            (player.out, ", out"),
            (player.away, ", away"),
            (player.ready, ", ready"),
        ];
        let mut traits: String = traits
            .into_iter()
            .filter_map(|(on, text)| on.then_some(text))
            .collect();
        traits.extend(
            player
                .rating
                .map(|rating| format!(", rated {}", words::rating(&rating))),
        );
        let wins = if player.wins > 0 {
            format!(", {}", words::count(player.wins, "win"))
        } else {
            String::new()
        };
        format!(
            "{place}. {} (id {}{traits}): {}{wins}",
            player.name,
            player.id,
            modes::current(view).standing(view, player)
        )
    };
    let lines: Vec<_> = (1..).zip(situation::standings(view)).map(line).collect();
    if lines.is_empty() {
        "Nobody is seated.".to_owned()
    } else {
        lines.join("\n")
    }
}

pub fn heading(view: &View) -> String {
    let room = if situation::is_solo(view) || situation::is_arranged(view) || view.room().is_empty()
    {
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

/// What to say when the stage enters its phase.
pub fn phase(view: &View, now: u64, is_live: bool) -> Option<String> {
    let (time, countdown) = (
        words::final_time(view.elapsed_ms(now)),
        words::seconds(view.countdown_ms(now)),
    );
    let mut text = match view.phase() {
        Phase::Waiting if view.settings().wait_for_host => {
            return Some("Waiting for the host to `start`.".to_owned());
        }
        Phase::Waiting => return Some("Waiting for another player.".to_owned()),
        Phase::Countdown if situation::is_arranged(view) => {
            return Some(format!("{}\nStarting in {countdown} s.", players(view)));
        }
        Phase::Lost if view.settings().occasion() == pb::Occasion::RatedRace => return None,
        Phase::Countdown => return Some(format!("Starting in {countdown} s.")),
        Phase::Paused => return Some("Paused; `resume` goes on.".to_owned()),
        Phase::Cleared => format!("The stage is cleared, in {time}."),
        Phase::Lost if situation::has_idled(view) => {
            format!("Nobody opened a cell, and the stage ends at {time}.")
        }
        Phase::Lost => format!("The stage is lost, after {time}."),
        _ => return None,
    };
    if let Some(winners) = words::winners(view) {
        _ = write!(text, " {winners}.\n{}", players(view));
    } else if view.players().len() > 1 {
        let survivors = situation::survivors(view)
            .into_iter()
            .take(10)
            .map(|it| format!("{} {}", it.name, it.opened));
        _ = write!(
            text,
            " Cells opened: {}.",
            survivors.collect::<Vec<_>>().join(", ")
        );
    }
    if countdown > 0 {
        _ = write!(text, "\nThe next starts in {countdown} s.");
    } else if is_live && situation::is_arranged(view) {
        text += "\n`quit` leaves.";
    } else if is_live && view.me().is_some() && !view.settings().refereed {
        let is_alone = situation::guests(view) == 0;
        text += if is_alone {
            "\n`restart` plays again."
        } else {
            "\n`ready` asks for a rematch."
        };
    }
    Some(text)
}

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
