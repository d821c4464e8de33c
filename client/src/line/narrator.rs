//! Tells what happens on a feed, live or in a replay.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Value, json};
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{FeedEvent, View, pb};
use sweepers_game::{Cell, Phase, Position};

use super::{json, text};
use crate::replay::Replay;
use crate::{advice, words};

/// A larger board is printed only when it is asked for.
const PRINTED_CELLS: u32 = 2_500;

/// Folds a feed, and says what happens on it.
#[derive(Default)]
pub struct Narrator {
    pub json: bool,
    pub muted: bool,
    is_replay: bool,
    offline: bool,
    /// Whether the viewer could not move after the last message.
    waited: bool,
    /// The last mine in view and the position before it, to review when the stage ends.
    death: Option<(Position, Cell)>,
    pub view: View,
}

impl Narrator {
    pub fn new(json: bool) -> Self {
        Self { json, ..Self::default() }
    }

    pub fn say(&self, text: &str, json: impl FnOnce() -> Value) -> Result<()> {
        Ok(writeln!(io::stdout(), "{}", if self.json { json::line(&json()) } else { text.to_owned() })?)
    }

    pub fn note(&self, text: &str) -> Result<()> {
        self.say(text, || json!({"event": "note", "text": text}))
    }

    pub fn complain(&self, message: &str, reason: Option<String>) -> Result<()> {
        self.say(
            &format!("Error: {message}"),
            || json!({"event": "error", "message": message, "reason": reason}),
        )
    }

    pub fn show_board(&self, now: u64) -> Result<()> {
        let small = self.view.size().area() <= PRINTED_CELLS;
        if self.json {
            Ok(())
        } else if small {
            self.note(&text::board(&self.view, now))
        } else {
            self.note("`board` prints the board.")
        }
    }

    pub fn take(&mut self, event: FeedEvent, now: u64) -> Result<()> {
        let was_offline = std::mem::replace(&mut self.offline, matches!(event, FeedEvent::Interrupted(_)));
        match event {
            FeedEvent::Interrupted(_) if was_offline => Ok(()),
            FeedEvent::Interrupted(status) => self.say(
                &format!("Reconnecting: {}.", status.message()),
                || json!({"event": "disconnected", "message": status.message()}),
            ),
            FeedEvent::Message(message) => {
                if was_offline {
                    self.say("Connected again.", || json!({"event": "reconnected"}))?;
                }
                message.event.map_or(Ok(()), |event| self.narrate(event, now))
            }
            _ => Ok(()),
        }
    }

    fn narrate(&mut self, event: Event, now: u64) -> Result<()> {
        let (stage, phase) = (self.view.progress().stage, self.view.phase());
        let contest = words::contest(&self.view, now);
        if let Some((mine, _)) = advice::new_mine(&self.view, &event) {
            self.death = Some((self.view.position(), mine));
        }
        self.view.apply(pb::WatchResponse { event: Some(event.clone()) }, now)?;
        if self.json {
            return self.say("", || json::event(&event));
        }
        let view = &self.view;
        let new_stage = view.progress().stage != stage;
        let new_lines = match &event {
            Event::Record(record) => return self.note(&words::record(record)),
            Event::Cursors(cursors) => {
                let mut pings = cursors
                    .cursors
                    .iter()
                    .filter(|it| it.ping)
                    .filter_map(|it| Some((view.player(it.player_id)?, it)));
                return pings.try_for_each(|(player, at)| {
                    self.note(&format!("* {} points at {} {}", player.name, at.x, at.y))
                });
            }
            Event::Delta(delta) => delta.log.len(),
            Event::Snapshot(_) if stage == 0 => 5,
            _ => 0,
        };
        if new_stage {
            self.note(&text::heading(view))?;
        }
        for line in view.log().iter().rev().take(new_lines).rev() {
            // The prefixes keep a name or a line of chat from passing for the game's own words.
            let prefix = if line.kind() == pb::LogKind::Chat { "> " } else { "* " };
            if let Some(deed) =
                words::deed(line).filter(|_| !(self.muted && line.kind() == pb::LogKind::Chat))
            {
                self.note(&format!("{prefix}{}{deed}", line.name))?;
            }
        }
        let moved_on = new_stage || view.phase() != phase;
        if moved_on
            && (view.phase().is_over()
                || (view.phase().takes_moves() && (new_stage || phase != Phase::Ready)))
        {
            self.show_board(now)?;
        }
        let over = moved_on && view.phase().is_over();
        let review = self
            .death
            .take_if(|_| over || new_stage)
            .filter(|_| over)
            .and_then(|(position, mine)| advice::review(&position, mine));
        let is_classic = view.mode() == Some(sweepers_game::Mode::Coop);
        let figures = (over && is_classic)
            .then(|| advice::solution(view))
            .flatten()
            .map(|solution| advice::figures(view, &solution));
        let contest = words::contest(view, now).filter(|text| Some(text) != contest.as_ref());
        if contest.is_some()
            && !moved_on
            && view.progress().turn_player_id != 0
            && view.can_move(now)
            && self.waited
        {
            self.show_board(now)?;
        }
        self.waited = !view.can_move(now);
        let texts = [
            contest,
            review.map(|review| review.text),
            figures,
            text::phase(view, now, !self.is_replay).filter(|_| moved_on),
        ];
        texts.into_iter().flatten().try_for_each(|text| self.note(&text))
    }
}

pub fn print_replay(replay: &Replay, json: bool) -> Result<()> {
    let mut narrator = Narrator { is_replay: true, ..Narrator::new(json) };
    for (at_ms, event) in
        replay.frames().iter().filter_map(|frame| Some((frame.at_ms, frame.event.clone()?.event?)))
    {
        if json {
            let mut line = json::event(&event);
            line["at_ms"] = at_ms.into();
            narrator.say("", || line)?;
            continue;
        }
        if let Event::Delta(delta) = &event
            && let Some((run, player)) =
                delta.cells.first().and_then(|run| Some((run, narrator.view.player(run.player_id)?)))
        {
            let cells =
                delta.cells.iter().filter(|it| it.player_id == run.player_id).map(|it| it.cells.len() as u64);
            let (time, cells) = (words::final_time(at_ms), words::count(cells.sum::<u64>(), "cell"));
            narrator.note(&format!("{time} {}: {cells} from {} {}", player.name, run.x, run.y))?;
        }
        narrator.narrate(event, at_ms)?;
    }
    Ok(())
}
