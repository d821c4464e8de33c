//! Events as JSON, with the field names of `proto/`.

use serde_json::{Value, json};
use sweepers_api::pb;
use sweepers_api::pb::watch_response::Event;

/// Compact, and with nothing in it that a terminal would act on.
pub fn line(value: &Value) -> String {
    let escape = |it: char| {
        if sweepers_game::is_unprintable(it) { format!("\\u{:04x}", it as u32) } else { it.into() }
    };
    value.to_string().chars().map(escape).collect()
}

/// `PHASE_READY` as `ready`, and an unspecified value as null.
pub fn name(constant: &str) -> Value {
    let name = constant.strip_prefix("LOG_KIND_").or(constant.split_once('_').map(|(_, name)| name));
    name.filter(|&name| name != "UNSPECIFIED").map(str::to_lowercase).into()
}

/// An object of the listed fields. Those in brackets are enums.
macro_rules! fields {
    ($of:expr; $($field:ident),* $([$($enum:ident),*])?) => {
        json!({$(stringify!($field): $of.$field,)* $($(stringify!($enum): name($of.$enum().as_str_name()),)*)?})
    };
}

pub fn settings(settings: Option<pb::Settings>) -> Value {
    settings.map_or(Value::Null, |it| {
        fields!(it; width, height, mines, lives, no_flood, no_chord, no_guess, intermission_ms, max_players,
            unlisted, rejoin_ms, prepared, wait_for_host, stages, freeze_ms, finish_ms, turn_ms [mode])
    })
}

fn progress(progress: Option<&pb::Progress>) -> Value {
    progress.map_or(Value::Null, |it| {
        fields!(it; stage, safe_left, lives, elapsed_ms, countdown_ms, round, winner_ids, moves, turn_player_id [phase, unranked])
    })
}

fn players(players: &[pb::Player]) -> Value {
    players
        .iter()
        .map(|it| fields!(it; id, name, score, best, out, opened, host, away, bot, wait_ms, banked, wins, safe_left, place, finish_ms, faults, side, bomb_used))
        .collect()
}

fn log(lines: &[pb::LogLine]) -> Value {
    lines.iter().map(|it| fields!(it; player_id, name, text [kind])).collect()
}

fn cells(runs: &[pb::CellRun]) -> Value {
    runs.iter().map(|it| fields!(it; x, y, cells, player_id)).collect()
}

pub fn event(event: &Event) -> Value {
    match event {
        Event::Snapshot(it) => json!({
            "event": "snapshot", "version": it.version, "room": it.room, "you": it.you, "locked": it.locked,
            "settings": settings(it.settings), "next_settings": settings(it.next_settings),
            "progress": progress(it.progress.as_ref()), "rows": it.rows, "opened_by": it.opened_by,
            "players": players(&it.players), "log": log(&it.log),
        }),
        Event::Delta(it) => json!({
            "event": "delta", "version": it.version, "cells": cells(&it.cells), "players": players(&it.players),
            "left_player_ids": it.left_player_ids, "progress": progress(it.progress.as_ref()), "log": log(&it.log),
        }),
        Event::Cursors(it) => {
            let cursors: Value = it.cursors.iter().map(|it| fields!(it; player_id, x, y, ping)).collect();
            json!({"event": "cursors", "cursors": cursors})
        }
        Event::Record(it) => {
            json!({"event": "record", "table": it.table, "rank": it.rank, "score": it.score, "time_ms": it.time_ms})
        }
        _ => json!({"event": null}),
    }
}

pub fn reply(reply: &pb::PlayResponse) -> Value {
    let outcome = name(reply.outcomes().next().unwrap_or_default().as_str_name());
    json!({"event": "reply", "version": reply.version, "outcome": outcome, "cells": cells(&reply.cells), "score": reply.score})
}
