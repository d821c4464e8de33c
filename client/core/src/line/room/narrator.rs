//! Turns a room's feed into lines of text or JSON, both in a live game and in a replay.

use std::time::Duration;

use sweepers_api::pb::watch_response::Event;
use sweepers_api::{FeedEvent, MalformedFeed, View, pb, review_mine};
use sweepers_game::{Budget, Cell, Mode, Phase};

use super::text;
use crate::coach::{BestTime, new_mine};
use crate::line::explain;
use crate::line::transcript::Transcript;
use crate::room::chat::ChatFilter;
use crate::room::{modes, situation};
use crate::text::json::Json;
use crate::text::words;

/// A larger board is printed only when it is asked for.
const MAX_PRINTED_CELLS: u32 = 2_500;
/// How many lines of the room's log a newcomer is told.
const EARLIER_LOG_LINES: usize = 5;

/// Applies a feed's messages to its view of the room, and writes what changed to its transcript.
#[derive(Default)]
pub struct Narrator {
    pub transcript: Transcript,
    pub view: View,
    pub chat_filter: ChatFilter<u32>,
    /// In a solo game, the player's best time, which each result is compared with.
    pub best: Option<BestTime>,
    is_replay: bool,
    /// Whether the viewer could not move after the last message.
    could_not_move: bool,
    /// The version at which the viewer was last warned of idling.
    idle_warning_version: u64,
    /// The room before the last mine went off, and that mine. It is reviewed when the stage
    /// ends.
    last_mine: Option<(View, Cell)>,
}

/// The state of the room before a message, so that only what changed is told.
struct PreviousState {
    stage: u32,
    phase: Phase,
    status: Option<String>,
    rating_change: Option<String>,
    was_a_racer_missing: bool,
    mode: Option<Mode>,
    games_in_table: u32,
    notices: [Option<String>; 3],
}

impl Narrator {
    pub fn live(is_json: bool) -> Self {
        Self {
            transcript: Transcript::new(is_json),
            ..Self::default()
        }
    }

    pub fn of_replay(is_json: bool) -> Self {
        Self {
            is_replay: true,
            ..Self::live(is_json)
        }
    }

    /// Prints the board, unless it is large. JSON output has the feed's events instead.
    pub fn show_board(&mut self, now: u64) {
        if self.transcript.is_json {
            return;
        }
        if self.view.size().area() <= MAX_PRINTED_CELLS {
            self.transcript.note(&text::board(&self.view, now));
        } else {
            self.transcript.note("Type `board` to see the board.");
        }
    }

    /// How long until [`Narrator::warn_of_idling`] should be called. The feed sends no message at
    /// that moment, so the caller needs a timer.
    pub fn next_idle_warning(&self, now: u64) -> Option<Duration> {
        if self.transcript.is_json || self.idle_warning_version == self.view.version() {
            return None;
        }
        situation::idle_warning_in(&self.view, now).map(Duration::from_millis)
    }

    /// Warns that the stage is about to end because nobody is moving, if that is so.
    pub fn warn_of_idling(&mut self, now: u64) {
        if let Some(warning) = situation::idle_warning(&self.view, now) {
            self.idle_warning_version = self.view.version();
            self.transcript.note(&warning);
        }
    }

    /// Narrates one event of a live feed. `now` is the server's time.
    pub fn narrate_feed(&mut self, event: FeedEvent, now: u64) -> Result<(), MalformedFeed> {
        match event {
            FeedEvent::Interrupted(status) => self.transcript.disconnected(&status),
            FeedEvent::Message(message) => {
                self.transcript.connected();
                if let Some(event) = message.event {
                    self.narrate(event, now)?;
                }
            }
        }
        Ok(())
    }

    /// Narrates one frame of a replay.
    pub fn narrate_frame(&mut self, frame: pb::ReplayFrame) -> Result<(), MalformedFeed> {
        let pb::ReplayFrame {
            at_ms,
            event,
            moves,
        } = frame;
        let Some(event) = event.and_then(|message| message.event) else {
            return Ok(());
        };
        if self.transcript.is_json {
            let mut line = event.json();
            line["at_ms"] = at_ms.into();
            line["moves"] = moves.json();
            self.transcript.say("", || line);
            return Ok(());
        }
        if let Event::Delta(delta) = &event {
            self.report_replayed_move(delta, at_ms);
        }
        self.narrate(event, at_ms)
    }

    /// Says who changed the first cell of a delta, when, and how many of its cells are theirs.
    fn report_replayed_move(&mut self, delta: &pb::Delta, at_ms: u64) {
        let Some(first) = delta.cells.first() else {
            return;
        };
        let Some(player) = self.view.player(first.player_id) else {
            return;
        };
        let cells: u64 = delta
            .cells
            .iter()
            .filter(|run| run.player_id == first.player_id)
            .map(|run| run.cells.len() as u64)
            .sum();
        let cells = words::count(cells, "cell");
        let time = words::final_time(at_ms);
        self.transcript.note(&format!(
            "{time} {}: {cells} from {} {}",
            player.name, first.x, first.y
        ));
    }

    fn narrate(&mut self, event: Event, now: u64) -> Result<(), MalformedFeed> {
        let view = &self.view;
        let before = PreviousState {
            stage: view.progress().stage,
            phase: view.phase(),
            status: situation::status(view, now),
            rating_change: words::rating_change(view),
            was_a_racer_missing: situation::forfeit_warning(view, now).is_some(),
            mode: view.mode().filter(|_| view.progress().stage > 0),
            games_in_table: view.table().map_or(0, |table| table.games),
            notices: text::notices(view),
        };
        if let Some((mine, _)) = new_mine(view, &event) {
            self.last_mine = Some((view.clone(), mine));
        }
        let message = pb::WatchResponse {
            event: Some(event.clone()),
        };
        self.view.apply(message, now)?;

        if self.transcript.is_json {
            self.transcript.say("", || event.json());
            return Ok(());
        }
        match &event {
            Event::Record(record) => self.transcript.note(&words::record(record)),
            Event::Announcement(announcement) => {
                self.transcript.note(&words::announcement(announcement))
            }
            Event::Cursors(cursors) => self.report_pings(cursors),
            Event::Delta(delta) => self.report_changes(&before, delta.log.len(), now),
            Event::Snapshot(_) | Event::Spectators(_) | Event::Heartbeat(_) => {
                let is_first_message = before.stage == 0;
                let log_lines = if is_first_message {
                    EARLIER_LOG_LINES
                } else {
                    0
                };
                self.report_changes(&before, log_lines, now);
            }
        }
        Ok(())
    }

    fn report_pings(&mut self, cursors: &pb::Cursors) {
        for ping in cursors
            .cursors
            .iter()
            .filter(|cursor| cursor.ping && self.chat_filter.shows(cursor.player_id))
        {
            if let Some(player) = self.view.player(ping.player_id) {
                self.transcript.note(&format!(
                    "* {} points at {} {}",
                    player.name, ping.x, ping.y
                ));
            }
        }
    }

    /// Tells how the room differs from `before`, together with the last `log_lines` of its log.
    fn report_changes(&mut self, before: &PreviousState, log_lines: usize, now: u64) {
        let phase = self.view.phase();
        let is_new_stage = self.view.progress().stage != before.stage;
        let is_new_phase = is_new_stage || phase != before.phase;
        let has_ended = is_new_phase && phase.is_over();
        // The first move turns `Ready` into `Playing`, and the board was printed before that.
        let has_begun =
            is_new_phase && phase.takes_moves() && (is_new_stage || before.phase != Phase::Ready);
        let new_status = situation::status(&self.view, now)
            .filter(|status| Some(status) != before.status.as_ref());
        let can_move = self.view.can_move(now);
        let has_got_the_turn = new_status.is_some()
            && !is_new_phase
            && self.view.progress().turn_player_id != 0
            && can_move
            && self.could_not_move;
        self.could_not_move = !can_move;

        if is_new_stage {
            self.transcript.note(&text::heading(&self.view));
        }
        let is_open_room = !situation::is_solo(&self.view) && !situation::is_arranged(&self.view);
        if self.view.mode() != before.mode && is_open_room && !self.is_replay {
            let rules = modes::current(&self.view).rules(&self.view.settings());
            self.transcript.note(&rules.join(" "));
        }
        self.report_log(log_lines);
        if has_ended || has_begun || has_got_the_turn {
            self.show_board(now);
        }
        if let Some(status) = &new_status {
            self.transcript.note(status);
        }
        if is_new_stage || has_ended {
            self.compare_with_best(now);
        }
        if has_ended {
            self.report_analysis();
        } else if is_new_stage {
            self.last_mine = None;
        }
        if is_new_phase && let Some(text) = text::phase(&self.view, now, !self.is_replay) {
            self.transcript.note(&text);
        }
        self.report_race_changes(before, now);
        if self
            .view
            .table()
            .is_some_and(|table| table.games != before.games_in_table)
        {
            self.transcript.note(&text::table(&self.view));
        }
        for (notice, earlier) in text::notices(&self.view).iter().zip(&before.notices) {
            if let Some(text) = notice
                .as_ref()
                .filter(|_| notice != earlier && !self.is_replay)
            {
                self.transcript.note(text);
            }
        }
    }

    fn compare_with_best(&mut self, now: u64) {
        let Some(best) = &mut self.best else { return };
        best.follow(&self.view);
        if let Some(text) = best.compare(&self.view, self.view.elapsed_ms(now)) {
            self.transcript.note(&text);
        }
    }

    /// In a rated race, tells when a racer loses or regains their connection, and the new rating.
    fn report_race_changes(&mut self, before: &PreviousState, now: u64) {
        let is_undecided =
            !self.view.phase().is_over() && self.view.progress().winner_ids.is_empty();
        match situation::forfeit_warning(&self.view, now) {
            Some(warning) if !before.was_a_racer_missing => {
                self.transcript.note(&format!("* {warning}"))
            }
            None if before.was_a_racer_missing && is_undecided => {
                self.transcript.note("Both racers are connected again.");
            }
            _ => {}
        }
        if before.rating_change.is_none()
            && let Some(news) = words::rating_change(&self.view)
        {
            self.transcript.note(&news);
        }
    }

    /// Tells the last `count` lines of the room's log.
    fn report_log(&mut self, count: usize) {
        for line in self.view.log().iter().rev().take(count).rev() {
            let is_chat = line.kind() == pb::LogKind::Chat;
            if is_chat && !self.chat_filter.shows(line.player_id) {
                continue;
            }
            if let Some(action) = words::log_action(line) {
                // The prefixes keep a name or a line of chat from passing for the game's own words.
                let prefix = if is_chat { '>' } else { '*' };
                self.transcript
                    .note(&format!("{prefix} {}{action}", line.name));
            }
        }
    }

    /// At the end of a stage, says whether its last mine was a forced guess, and how fast it was
    /// played.
    fn report_analysis(&mut self) {
        if let Some((before, mine)) = self.last_mine.take()
            && let Some(played) = review_mine(&before, mine, &Budget::default())
        {
            let mut lines = vec![explain::verdict(&played)];
            lines.extend(played.proof.as_ref().map(explain::proof));
            self.transcript.note(&lines.join("\n"));
        }
        if let Some(performance) = self.view.performance() {
            self.transcript.note(&performance.describe());
        }
    }
}
