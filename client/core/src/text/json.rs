//! Converts the API's messages to JSON for `--json`, with the field names of `proto/`.

use serde_json::{Value, json};
use sweepers_api::pb;
use sweepers_api::pb::watch_response::Event;

/// A value as one compact line. Characters that a terminal would act on are escaped.
pub fn line(value: &Value) -> String {
    let escape = |character: char| {
        if sweepers_game::is_unprintable(character) {
            format!("\\u{:04x}", character as u32)
        } else {
            character.into()
        }
    };
    value.to_string().chars().map(escape).collect()
}

/// A type that can be written as JSON.
pub trait Json {
    fn json(&self) -> Value;
}

impl<T: Json> Json for Option<T> {
    fn json(&self) -> Value {
        self.as_ref().map_or(Value::Null, Json::json)
    }
}

impl<T: Json> Json for Vec<T> {
    fn json(&self) -> Value {
        self.iter().map(Json::json).collect()
    }
}

macro_rules! impl_json_for_scalars {
    ($($type:ty),*) => {$(
        impl Json for $type {
            fn json(&self) -> Value {
                json!(self)
            }
        }
    )*};
}

impl_json_for_scalars!(bool, u32, u64, i32, f64, String);

/// The JSON for a value of a proto enum: its name in lower case without the prefix, so that
/// `PHASE_READY` becomes `ready`. An unspecified value becomes null.
pub(crate) fn enum_value(name: &str, prefix: &str) -> Value {
    name.strip_prefix(prefix)
        .filter(|&name| name != "UNSPECIFIED")
        .map(str::to_lowercase)
        .into()
}

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields.into_iter().collect()
}

/// Implements [`Json`] for each message, as an object of its fields. The fields in brackets are
/// enums, each with the prefix of its values. Every field must be named, so a new one in the proto
/// fails the build until it is added here.
macro_rules! impl_json_for_messages {
    ($($message:ident: $($field:ident),* $([$($enum:ident $prefix:literal),*])?;)*) => {$(
        impl Json for pb::$message {
            fn json(&self) -> Value {
                let pb::$message { $($field,)* $($($enum: _,)*)? } = self;
                object([
                    $((stringify!($field), $field.json()),)*
                    $($((stringify!($enum), enum_value(self.$enum().as_str_name(), $prefix)),)*)?
                ])
            }
        }
    )*};
}

impl_json_for_messages! {
    Settings: width, height, mines, lives, no_flood, no_chord, no_guess, intermission_ms, max_players, unlisted,
        rejoin_ms, prepared, wait_for_host, stages, freeze_ms, finish_ms, turn_ms, idle_ms, starting_area,
        countdown_ms, refereed, hard [mode "MODE_", scoring "SCORING_", occasion "OCCASION_"];
    Progress: stage, safe_left, lives, elapsed_ms, countdown_ms, round, winner_ids, moves, turn_player_id,
        idle_left_ms, clicks, paused_by, awaiting_players [phase "PHASE_", unranked "UNRANKED_", ending "ENDING_"];
    Player: id, name, score, best, out, opened, host, away, bot, wait_ms, banked, wins, safe_left, place,
        finish_ms, faults, side, bomb_used, opened_earlier, ready, ticket, rating, forfeit_ms, points, rank,
        may_move, may_rejoin, added_by, absent, muted;
    RaceRating: before, change, provisional;
    Announcement: text, made_at_ms;
    Heartbeat: feed_id;
    Spectators: count;
    RoomTable: games, rows;
    TableRow: player_id, name, rank, points, games, wins, last_points;
    RaceBoard: player_id, rows;
    Place: x, y;
    Visitor: id, name, place, ping;
    WorldChatLine: id, digger_id, name, text, place;
    LogLine: id, player_id, name, text [kind "LOG_KIND_"];
    CellRun: x, y, cells, player_id;
    Snapshot: version, room, you, locked, settings, next_settings, progress, rows, opened_by, players, log, results, chat, table,
        shows_boards, challenge_ms;
    Delta: version, cells, players, left_player_ids, progress, log, results, table;
    Cursor: player_id, x, y, ping;
    Cursors: cursors;
    Record: table, rank, score, time_ms;
    Member: name, tag, full_id, player_id;
    RoomSummary: room, players, settings;
    HighScore: rank, score, time_ms, set_at_ms, members, holder, replay_id;
    ReplaySummary: id, room, stage, settings, elapsed_ms, finished_at_ms, members, results
        [phase "PHASE_", ending "ENDING_"];
    PlayerResult: tag, full_id, name, score, place, won, player_id, time_ms, rating_change, opened, safe_left, wins;
    Profile: tag, full_id, name, rating, deviation, rated_games, provisional, rated_wins, rank, streak, bot;
    Game: replay_id, finished_at_ms, elapsed_ms, bbbv, bbbv_solved, moves, clicks, unranked, used_flags, name [end "GAME_END_"];
    Tally: board, games, wins, forced_losses, avoidable_losses, streak, best_streak, last_played_at_ms;
    PersonalBest: table, score;
    Searcher: name, rating, waited_ms;
    DailyResult: cleared, elapsed_ms, percent;
    GetDailyResponse: day, ends_in_ms, started, result, streak, bbbv, openings;
    Digger: id, name, bot, x, y, dug_at_ms;
    SectorSummary: x, y, mines, safe_left, credited_id, changed_at_ms;
    ReplayMove: player_id, x, y [kind "MOVE_KIND_"];
}

impl Json for Event {
    /// The message's fields, and its kind as `event`.
    fn json(&self) -> Value {
        let (kind, mut object) = match self {
            Event::Snapshot(snapshot) => ("snapshot", snapshot.json()),
            Event::Delta(delta) => ("delta", delta.json()),
            Event::Cursors(cursors) => ("cursors", cursors.json()),
            Event::Record(record) => ("record", record.json()),
            Event::Spectators(spectators) => ("spectators", spectators.json()),
            Event::Announcement(announcement) => ("announcement", announcement.json()),
            Event::Heartbeat(heartbeat) => ("heartbeat", heartbeat.json()),
        };
        object["event"] = kind.into();
        object
    }
}

impl Json for pb::PlayResponse {
    /// The reply to a single move.
    fn json(&self) -> Value {
        let Self {
            version,
            outcomes: _,
            cells,
            score,
        } = self;
        let outcome = enum_value(
            self.outcomes().next().unwrap_or_default().as_str_name(),
            "OUTCOME_",
        );
        json!({"event": "reply", "version": version, "outcome": outcome, "cells": cells.json(), "score": score})
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;

    /// The compiler checks that every event has a name, but not that it is the one in the proto.
    #[test]
    fn every_event_of_the_proto_goes_by_its_name() {
        let files = prost_types::FileDescriptorSet::decode(pb::DESCRIPTORS)
            .unwrap()
            .file;
        let mut messages = files.iter().flat_map(|file| &file.message_type);
        for field in &messages
            .find(|message| message.name() == "WatchResponse")
            .unwrap()
            .field
        {
            // The field's key, with wire type 2 for a message, followed by a length of 0.
            let empty = [(field.number() << 3 | 2) as u8, 0];
            let event = pb::WatchResponse::decode(&empty[..])
                .unwrap()
                .event
                .unwrap();
            assert_eq!(event.json()["event"], field.name());
        }
    }
}
