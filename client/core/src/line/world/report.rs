//! The world as lines of text or of JSON.

use serde_json::json;
use sweepers_api::{pb, reason};
use sweepers_game::Tile;
use sweepers_game::world::WorldCell;

use crate::line::text::grid_from;
use crate::line::transcript::Transcript;
use crate::text::json::{Json, constant};
use crate::world::{WorldEvent, WorldSession, percent_open};

const ASLEEP: char = '~';
/// The columns and rows on each side of the middle, of cells on a board and of sectors on a map.
pub const REACH: (i32, i32) = (15, 7);

/// The first and the last cell of the board around `middle`.
pub fn view(middle: WorldCell) -> (WorldCell, WorldCell) {
    (
        middle.offset(-REACH.0, -REACH.1),
        middle.offset(REACH.0, REACH.1),
    )
}

fn rows(character: impl Fn(i32, i32) -> char) -> Vec<String> {
    (-REACH.1..=REACH.1)
        .map(|dy| (-REACH.0..=REACH.0).map(|dx| character(dx, dy)).collect())
        .collect()
}

fn shown(session: &WorldSession, spot: WorldCell) -> char {
    session.terrain().tile(spot).map_or(ASLEEP, Tile::to_char)
}

pub fn board(told: &mut Transcript, session: &WorldSession, middle: WorldCell) {
    let (WorldCell { x, y }, score) = (view(middle).0, session.score);
    let rows = rows(|dx, dy| shown(session, middle.offset(dx, dy)));
    let text = format!(
        "{}around {middle}, in sector {}, score {score}",
        grid_from((x, y), &rows),
        middle.sector()
    );
    told.say(
        &text,
        || json!({"event": "board", "x": x, "y": y, "rows": rows, "score": score}),
    );
}

pub fn cell(told: &mut Transcript, session: &WorldSession, spot: WorldCell) {
    let words = |spot: WorldCell| format!("{} {} is {}", spot.x, spot.y, shown(session, spot));
    told.note(&format!(
        "{}. Around it: {}.",
        words(spot),
        Vec::from_iter(spot.neighbors().map(words)).join(", ")
    ));
}

pub fn map(told: &mut Transcript, session: &WorldSession, middle: WorldCell) {
    let (here, sectors) = (middle.sector(), &session.chart.sectors);
    let tenths = |sector| char::from_digit(percent_open(sector) / 10, 10).unwrap_or('*');
    let rows = rows(|dx, dy| sectors.get(&here.offset(dx, dy)).map_or(ASLEEP, tenths));
    let text =
        grid_from((here.x - REACH.0, here.y - REACH.1), &rows) + &session.describe_sector(here);
    told.say(
        &text,
        || json!({"event": "map", "sectors": Vec::from_iter(sectors.values().map(Json::json))}),
    );
}

pub fn players(told: &mut Transcript, session: &WorldSession, middle: WorldCell) {
    let others = session.nearby.around(middle);
    let line = |it: &&pb::Digger| {
        format!(
            "{}{}, at {} {}",
            it.name,
            if it.bot { " (bot)" } else { "" },
            it.x,
            it.y
        )
    };
    let text = match others.is_empty() {
        true => "Nobody else is digging.".to_owned(),
        false => Vec::from_iter(others.iter().map(line)).join("\n"),
    };
    told.say(
        &text,
        || json!({"event": "players", "players": Vec::from_iter(others.iter().map(|it| it.json()))}),
    );
}

pub fn news(told: &mut Transcript, session: &WorldSession, news: &WorldEvent) {
    let words = session.describe(news);
    let text = |usual: &str| words.clone().unwrap_or_else(|| usual.to_owned());
    match *news {
        WorldEvent::Dug(_, WorldCell { x, y }, outcome) => {
            let usual = if outcome == pb::DigOutcome::Right {
                "Right."
            } else {
                "Nothing changes."
            };
            let (outcome, score) = (
                constant(outcome.as_str_name(), "DIG_OUTCOME_"),
                session.score,
            );
            told.say(
                &text(usual),
                || json!({"event": "reply", "x": x, "y": y, "outcome": outcome, "score": score}),
            );
        }
        WorldEvent::Woke(id) => {
            told.say(&text(""), || json!({"event": "woke", "x": id.x, "y": id.y}))
        }
        WorldEvent::Cleared(id, digger) => told.say(
            &text(""),
            || json!({"event": "cleared", "x": id.x, "y": id.y, "credited_id": digger}),
        ),
        WorldEvent::Announcement(ref announcement) => told.say(&text(""), || {
            pb::watch_response::Event::Announcement(announcement.clone()).json()
        }),
        WorldEvent::Refused(ref status) => {
            told.complain(status.message(), reason(status).as_deref())
        }
        WorldEvent::Interrupted(ref status) => told.disconnected(status),
        WorldEvent::Opened => told.connected(),
        WorldEvent::MapUpdated { .. } | WorldEvent::MapFailed(_) => {
            if let Some(text) = &words {
                told.note(text);
            }
        }
    }
}
