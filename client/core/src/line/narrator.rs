//! Tells what happens on a feed, live or in a replay.

use std::time::Duration;

use sweepers_api::pb::watch_response::Event;
use sweepers_api::{FeedEvent, MalformedFeed, View, pb};
use sweepers_game::{Cell, Phase, Position};

use super::text;
use super::transcript::Transcript;
use crate::coach::Best;
use crate::room::situation;
use crate::text::advice;
use crate::text::json::Json;
use crate::text::words;

/// A larger board is printed only when it is asked for.
const PRINTED_CELLS: u32 = 2_500;
/// How many lines of the room's log a newcomer is told.
const EARLIER_LINES: usize = 5;

/// Folds a feed, and says what happens on it.
#[derive(Default)]
pub struct Narrator {
    pub told: Transcript,
    pub view: View,
    pub muted: bool,
    pub best: Option<Best>,
    is_replay: bool,
    /// Whether the viewer could not move after the last message.
    waited: bool,
    /// The version at which the viewer was last warned of idling.
    warned_at: u64,
    /// The last mine in view and the position before it, to review when the stage ends.
    death: Option<(Position, Cell)>,
}

/// What the viewer had been told before a message.
struct Before {
    stage: u32,
    phase: Phase,
    status: Option<String>,
    rating_news: Option<String>,
    was_a_racer_missing: bool,
}

impl Narrator {
    pub fn live(json: bool) -> Self {
        Self {
            told: Transcript::new(json),
            ..Self::default()
        }
    }

    pub fn of_replay(json: bool) -> Self {
        Self {
            is_replay: true,
            ..Self::live(json)
        }
    }

    pub fn show_board(&mut self, now: u64) {
        match self.view.size().area() {
            _ if self.told.is_json => {}
            ..=PRINTED_CELLS => self.told.note(&text::board(&self.view, now)),
            _ => self.told.note("`board` prints the board."),
        }
    }

    /// How long until [`Narrator::warn`] has something to say. No message tells of that.
    pub fn next_warning(&self, now: u64) -> Option<Duration> {
        let is_new = !self.told.is_json && self.warned_at != self.view.version();
        situation::idle_warning_in(&self.view, now)
            .filter(|_| is_new)
            .map(Duration::from_millis)
    }

    pub fn warn(&mut self, now: u64) {
        if let Some(warning) = situation::idle_warning(&self.view, now) {
            self.warned_at = self.view.version();
            self.told.note(&warning);
        }
    }

    pub fn take(&mut self, event: FeedEvent, now: u64) -> Result<(), MalformedFeed> {
        match event {
            FeedEvent::Interrupted(status) => self.told.disconnected(&status),
            FeedEvent::Message(message) => {
                self.told.connected();
                message
                    .event
                    .map_or(Ok(()), |event| self.narrate(event, now))?;
            }
        }
        Ok(())
    }

    pub fn replay(&mut self, frame: pb::ReplayFrame) -> Result<(), MalformedFeed> {
        let pb::ReplayFrame {
            at_ms,
            event,
            moves,
        } = frame;
        let Some(event) = event.and_then(|message| message.event) else {
            return Ok(());
        };
        if self.told.is_json {
            let mut line = event.json();
            line["at_ms"] = at_ms.into();
            line["moves"] = moves.json();
            self.told.say("", || line);
            return Ok(());
        }
        if let Event::Delta(delta) = &event
            && let Some(run) = delta.cells.first()
            && let Some(player) = self.view.player(run.player_id)
        {
            let cells = delta
                .cells
                .iter()
                .filter(|it| it.player_id == run.player_id)
                .map(|it| it.cells.len() as u64);
            let (time, cells) = (
                words::final_time(at_ms),
                words::count(cells.sum::<u64>(), "cell"),
            );
            self.told.note(&format!(
                "{time} {}: {cells} from {} {}",
                player.name, run.x, run.y
            ));
        }
        self.narrate(event, at_ms)
    }

    fn narrate(&mut self, event: Event, now: u64) -> Result<(), MalformedFeed> {
        let view = &self.view;
        let before = Before {
            stage: view.progress().stage,
            phase: view.phase(),
            status: situation::status(view, now),
            rating_news: words::rating_news(view),
            was_a_racer_missing: situation::forfeit_warning(view, now).is_some(),
        };
        if let Some((mine, _)) = advice::new_mine(view, &event) {
            self.death = Some((view.position(), mine));
        }
        self.view.apply(
            pb::WatchResponse {
                event: Some(event.clone()),
            },
            now,
        )?;
        match &event {
            _ if self.told.is_json => self.told.say("", || event.json()),
            Event::Record(record) => self.told.note(&words::record(record)),
            Event::Announcement(announcement) => self.told.note(&words::announcement(announcement)),
            Event::Cursors(cursors) => {
                for ping in cursors.cursors.iter().filter(|cursor| cursor.ping) {
                    let Some(player) = self.view.player(ping.player_id) else {
                        continue;
                    };
                    self.told.note(&format!(
                        "* {} points at {} {}",
                        player.name, ping.x, ping.y
                    ));
                }
            }
            Event::Delta(delta) => self.tell_changes(&before, delta.log.len(), now),
            _ => self.tell_changes(
                &before,
                if before.stage == 0 { EARLIER_LINES } else { 0 },
                now,
            ),
        }
        Ok(())
    }

    fn tell_changes(&mut self, before: &Before, new_lines: usize, now: u64) {
        let (phase, new_stage) = (
            self.view.phase(),
            self.view.progress().stage != before.stage,
        );
        let moved_on = new_stage || phase != before.phase;
        let has_ended = moved_on && phase.is_over();
        let has_begun =
            moved_on && phase.is_committing_moves() && (new_stage || before.phase != Phase::Ready);
        let status = situation::status(&self.view, now)
            .filter(|status| Some(status) != before.status.as_ref());
        let can_move = self.view.can_move(now);
        let has_got_the_turn = status.is_some()
            && !moved_on
            && self.view.progress().turn_player_id != 0
            && can_move
            && self.waited;
        self.waited = !can_move;

        if new_stage {
            self.told.note(&text::heading(&self.view));
        }
        self.tell_log(new_lines);
        if has_ended || has_begun || has_got_the_turn {
            self.show_board(now);
        }
        status.iter().for_each(|status| self.told.note(status));
        if let Some(best) = self.best.as_mut().filter(|_| new_stage || has_ended) {
            best.follow(&self.view);
            best.compare(&self.view, self.view.elapsed_ms(now))
                .iter()
                .for_each(|text| self.told.note(text));
        }
        if has_ended {
            self.tell_how_it_went();
        } else if new_stage {
            self.death = None;
        }
        if let Some(text) = text::phase(&self.view, now, !self.is_replay).filter(|_| moved_on) {
            self.told.note(&text);
        }
        match (
            before.was_a_racer_missing,
            situation::forfeit_warning(&self.view, now),
        ) {
            (false, Some(warning)) => self.told.note(&format!("* {warning}")),
            (true, None) if !phase.is_over() && self.view.progress().winner_ids.is_empty() => {
                self.told.note("Both racers are connected again.");
            }
            _ => {}
        }
        if let Some(news) = words::rating_news(&self.view).filter(|_| before.rating_news.is_none())
        {
            self.told.note(&news);
        }
    }

    fn tell_log(&mut self, count: usize) {
        for line in self.view.log().iter().rev().take(count).rev() {
            let is_chat = line.kind() == pb::LogKind::Chat;
            if let Some(deed) = words::deed(line).filter(|_| !(is_chat && self.muted)) {
                // The prefixes keep a name or a line of chat from passing for the game's own words.
                self.told.note(&format!(
                    "{} {}{deed}",
                    if is_chat { '>' } else { '*' },
                    line.name
                ));
            }
        }
    }

    fn tell_how_it_went(&mut self) {
        if let Some(review) = self
            .death
            .take()
            .and_then(|(position, mine)| advice::review(&position, mine))
        {
            self.told.note(&review.text);
        }
        if let Some(performance) = self
            .view
            .solution()
            .and_then(|mines| advice::performance(&self.view, &mines))
        {
            self.told.note(&advice::figures(&performance));
        }
    }
}
