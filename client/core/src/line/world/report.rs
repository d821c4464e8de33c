//! Writes the world's board, map, players and events to a transcript, as text or as JSON.

use serde_json::json;
use sweepers_api::{pb, reason};
use sweepers_game::Tile;
use sweepers_game::world::WorldCell;

use crate::line::grid::grid_from;
use crate::line::transcript::Transcript;
use crate::text::json::{Json, enum_value};
use crate::world::{WorldEvent, WorldSession, percent_open};

/// Stands for a cell or a sector that has not woken yet.
const ASLEEP: char = '~';
/// Stands for a cleared sector on the map.
const CLEARED: char = '*';
/// How many columns a printed grid has on each side of its centre.
const HALF_WIDTH: i32 = 15;
/// How many rows a printed grid has above and below its centre.
const HALF_HEIGHT: i32 = 7;
/// The columns and rows of sectors that the map needs on each side of its centre.
pub const MAP_REACH: (i32, i32) = (HALF_WIDTH, HALF_HEIGHT);

/// The top left and bottom right cells of the board that is printed around `centre`.
pub fn corners(centre: WorldCell) -> (WorldCell, WorldCell) {
    (
        centre.offset(-HALF_WIDTH, -HALF_HEIGHT),
        centre.offset(HALF_WIDTH, HALF_HEIGHT),
    )
}

/// The rows of a grid. `char_at` is given each position's offset from the centre.
fn grid_rows(char_at: impl Fn(i32, i32) -> char) -> Vec<String> {
    (-HALF_HEIGHT..=HALF_HEIGHT)
        .map(|dy| {
            (-HALF_WIDTH..=HALF_WIDTH)
                .map(|dx| char_at(dx, dy))
                .collect()
        })
        .collect()
}

fn cell_char(session: &WorldSession, cell: WorldCell) -> char {
    session.terrain().tile(cell).map_or(ASLEEP, Tile::to_char)
}

/// A digit for the tenths of a sector that are open.
fn sector_char(sector: &pb::SectorSummary) -> char {
    char::from_digit(percent_open(sector) / 10, 10).unwrap_or(CLEARED)
}

pub fn board(transcript: &mut Transcript, session: &WorldSession, centre: WorldCell) {
    let (WorldCell { x, y }, _) = corners(centre);
    let rows = grid_rows(|dx, dy| cell_char(session, centre.offset(dx, dy)));
    let grid = grid_from((x, y), &rows);
    let sector = centre.sector();
    let score = session.score;
    transcript.say(
        &format!("{grid}around {centre}, in sector {sector}, score {score}"),
        || json!({"event": "board", "x": x, "y": y, "rows": rows, "score": score}),
    );
}

/// Says what a cell and its neighbours show.
pub fn cell(transcript: &mut Transcript, session: &WorldSession, cell: WorldCell) {
    let describe =
        |cell: WorldCell| format!("{} {} is {}", cell.x, cell.y, cell_char(session, cell));
    let neighbors: Vec<_> = cell.neighbors().map(describe).collect();
    transcript.note(&format!(
        "{}. Around it: {}.",
        describe(cell),
        neighbors.join(", ")
    ));
}

pub fn map(transcript: &mut Transcript, session: &WorldSession, centre: WorldCell) {
    let here = centre.sector();
    let sectors = &session.sector_map.sectors;
    let rows = grid_rows(|dx, dy| {
        sectors
            .get(&here.offset(dx, dy))
            .map_or(ASLEEP, sector_char)
    });
    let top_left = (here.x - HALF_WIDTH, here.y - HALF_HEIGHT);
    let text = grid_from(top_left, &rows) + &session.describe_sector(here);
    transcript.say(&text, || {
        let sectors: Vec<_> = sectors.values().map(Json::json).collect();
        json!({"event": "map", "sectors": sectors})
    });
}

/// Lists the other players, starting with the nearest to `centre`.
pub fn players(transcript: &mut Transcript, session: &WorldSession, centre: WorldCell) {
    let others = session.nearby.around(centre);
    let mut lines = Vec::new();
    for digger in &others {
        let bot = if digger.bot { " (bot)" } else { "" };
        lines.push(format!(
            "{}{bot}, at {} {}",
            digger.name, digger.x, digger.y
        ));
    }
    if lines.is_empty() {
        lines.push("Nobody else is playing.".to_owned());
    }
    transcript.say(&lines.join("\n"), || {
        let players: Vec<_> = others.iter().map(|digger| digger.json()).collect();
        json!({"event": "players", "players": players})
    });
}

/// Lists the latest chat, with each line's number.
pub fn chat(transcript: &mut Transcript, session: &WorldSession) {
    if session.chat.lines().next().is_none() {
        transcript.note("Nobody nearby has said anything.");
    }
    for line in session.chat.lines() {
        let text = format!("> {}. {}: {}", line.id, line.name, line.text);
        transcript.say(&text, || chat_json(line));
    }
}

fn chat_json(line: &pb::WorldChatLine) -> serde_json::Value {
    let pb::WorldChatLine {
        id,
        digger_id,
        name,
        text,
        ..
    } = line;
    json!({"event": "chat", "id": id, "digger_id": digger_id, "name": name, "text": text})
}

pub fn event(transcript: &mut Transcript, session: &WorldSession, event: &WorldEvent) {
    let description = session.describe(event);
    let text = description.as_deref().unwrap_or_default();
    match event {
        WorldEvent::Dug(_, WorldCell { x, y }, outcome) => {
            let text = match &description {
                Some(text) => text,
                None if *outcome == pb::DigOutcome::Right => "Right.",
                None => "Nothing changes.",
            };
            let outcome = enum_value(outcome.as_str_name(), "DIG_OUTCOME_");
            let score = session.score;
            transcript.say(
                text,
                || json!({"event": "reply", "x": x, "y": y, "outcome": outcome, "score": score}),
            );
        }
        WorldEvent::Woke(id) => {
            transcript.say(text, || json!({"event": "woke", "x": id.x, "y": id.y}))
        }
        WorldEvent::Cleared(id, digger) => transcript.say(
            text,
            || json!({"event": "cleared", "x": id.x, "y": id.y, "credited_id": digger}),
        ),
        WorldEvent::Announcement(announcement) => transcript.say(text, || {
            pb::watch_response::Event::Announcement(announcement.clone()).json()
        }),
        WorldEvent::Said(line) => transcript.say(text, || chat_json(line)),
        WorldEvent::Pinged(id, WorldCell { x, y }) => transcript.say(
            text,
            || json!({"event": "ping", "digger_id": id, "x": x, "y": y}),
        ),
        WorldEvent::Refused(status) | WorldEvent::NotSaid(status) => {
            transcript.error(status.message(), reason(status).as_deref())
        }
        WorldEvent::Interrupted(status) => transcript.disconnected(status),
        WorldEvent::Opened => transcript.connected(),
        WorldEvent::MapUpdated { .. } | WorldEvent::MapFailed(_) => {
            if let Some(text) = &description {
                transcript.note(text);
            }
        }
    }
}
