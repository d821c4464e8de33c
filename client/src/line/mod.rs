//! Line mode, for scripts and screen readers: commands in, text or JSON out.

pub mod json;
mod parse;
mod text;

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, Feed, FeedEvent, View, pb};
use sweepers_game::{Cell, Phase, Position};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tonic::{Code, Status};

use crate::bots::Bots;
use crate::order::{self, Order};
use crate::replay::Replay;
use crate::table::Table;
use crate::{advice, files, words};
use parse::Line;

/// The rest of a longer line is skipped.
const MAX_LINE_BYTES: u64 = 4_096;
/// How long a command waits for the feed to show it.
const CATCH_UP: Duration = Duration::from_secs(15);
/// Longer than any intermission, countdown or turn.
const LONGEST_WAIT: Duration = Duration::from_secs(60 * 60);
/// A larger board is printed only when it is asked for.
const PRINTED_CELLS: u32 = 2_500;

/// Folds a feed, and says what happens on it.
#[derive(Default)]
struct Narrator {
    json: bool,
    muted: bool,
    offline: bool,
    /// Whether the viewer could not move after the last message.
    waited: bool,
    /// The last mine in view and the position before it, to review when the stage ends.
    death: Option<(Position, Cell)>,
    view: View,
}

impl Narrator {
    fn say(&self, text: &str, json: impl FnOnce() -> Value) -> Result<()> {
        Ok(writeln!(io::stdout(), "{}", if self.json { json::line(&json()) } else { text.to_owned() })?)
    }

    fn note(&self, text: &str) -> Result<()> {
        self.say(text, || json!({"event": "note", "text": text}))
    }

    fn complain(&self, message: &str, reason: Option<String>) -> Result<()> {
        self.say(
            &format!("Error: {message}"),
            || json!({"event": "error", "message": message, "reason": reason}),
        )
    }

    fn show_board(&self, now: u64) -> Result<()> {
        let small = self.view.size().area() <= PRINTED_CELLS;
        if self.json {
            Ok(())
        } else if small {
            self.note(&text::board(&self.view, now))
        } else {
            self.note("`board` prints the board.")
        }
    }

    fn take(&mut self, event: FeedEvent, now: u64) -> Result<()> {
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
            Event::Snapshot(_) => 0,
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
        let texts =
            [contest, review.map(|review| review.text), figures, text::phase(view, now).filter(|_| moved_on)];
        texts.into_iter().flatten().try_for_each(|text| self.note(&text))
    }
}

struct Game {
    client: Client,
    feed: Feed,
    narrator: Narrator,
    bots: Bots,
}

pub async fn play(table: Table, json: bool) -> Result<()> {
    let narrator = Narrator { json, ..Narrator::default() };
    if let Some(exposure) = &table.invitation.exposure {
        narrator.note(exposure)?;
        for (line, network) in &table.invitation.lines {
            narrator.note(&if network.is_empty() {
                line.clone()
            } else {
                format!("{line}   # {network}")
            })?;
        }
    }
    table.notice.iter().try_for_each(|notice| narrator.note(notice))?;
    let mut game = Game {
        feed: table.client.follow(),
        client: table.client.clone(),
        narrator,
        bots: table.old_bots().await,
    };
    // A spectator has nothing to type, and a host has guests, so they outlast their input.
    let (stays, hosts) = (table.client.token().is_none(), table.invitation.exposure.is_some());
    let stop = sweepers_server::stop_signal()?;
    let played = tokio::select! {
        played = game.run(stays || hosts, hosts) => played,
        () = stop => Ok(()),
    };
    game.bots.dismiss().await;
    played
}

impl Game {
    async fn run(&mut self, outlasts_input: bool, mut warns: bool) -> Result<()> {
        self.until(CATCH_UP, |view, _| view.progress().stage > 0).await?;
        anyhow::ensure!(self.narrator.view.progress().stage > 0, "{} sent no board", self.client.address());
        if io::stdin().is_terminal() && !self.narrator.json {
            self.narrator.note("Type `help` for the commands.")?;
        }
        let (mut lines, mut reading) = (read_lines(), true);
        while reading || outlasts_input {
            let text = tokio::select! {
                biased;
                event = self.feed.next() => {
                    self.narrator.take(event?, self.feed.now_ms())?;
                    continue;
                }
                text = lines.recv(), if reading => text,
            };
            reading = text.is_some();
            let view = &self.narrator.view;
            match parse::parse(&text.unwrap_or_default(), view) {
                Ok(Line::Quit) if warns && words::guests(view) > 0 => {
                    warns = false;
                    self.narrator
                        .note("Your guests' game stops until you host again. `quit` once more to do that.")?;
                }
                Ok(Line::Quit) => break,
                Ok(line) => self.obey(line).await?,
                Err(why) => self.narrator.complain(&why, Some("BAD_LINE".to_owned()))?,
            }
        }
        Ok(())
    }

    /// Narrates until `condition` holds, or for `patience`.
    async fn until(&mut self, patience: Duration, condition: impl Fn(&View, u64) -> bool) -> Result<()> {
        let wait = async {
            while !condition(&self.narrator.view, self.feed.now_ms()) {
                // A wait can end by the clock alone.
                if let Ok(event) = timeout(Duration::from_millis(100), self.feed.next()).await {
                    self.narrator.take(event?, self.feed.now_ms())?;
                }
            }
            Ok(())
        };
        timeout(patience, wait).await.unwrap_or(Ok(()))
    }

    /// A server that stays out of reach ends the game; any other refusal is only reported.
    fn refused(&self, status: Status) -> Result<()> {
        if status.code() == Code::Unavailable && !io::stdin().is_terminal() {
            return Err(status.into());
        }
        self.narrator.complain(status.message(), sweepers_api::reason(&status))
    }

    async fn obey(&mut self, line: Line) -> Result<()> {
        let (narrator, now) = (&mut self.narrator, self.feed.now_ms());
        let view = &narrator.view;
        match line {
            Line::Blank | Line::Quit => Ok(()),
            Line::Help => narrator.note(parse::HELP),
            Line::Board => {
                narrator.say(&text::board(view, now), || json::event(&Event::Snapshot(view.snapshot())))
            }
            Line::Players => narrator.note(&text::players(view)),
            Line::Cell(x, y) => narrator.note(&text::cell(view, x, y)),
            Line::Mute => {
                narrator.muted = !narrator.muted;
                narrator.note(if narrator.muted { "Chat is muted." } else { "Chat is on." })
            }
            Line::Wait => {
                let can_go_on = |view: &View, now| {
                    let stands = view.phase().is_over() && view.progress().countdown_ms == 0;
                    stands
                        || view.can_move(now)
                        || view.me().is_none_or(|me| words::can_rejoin(view) && view.wait_ms(me.id, now) == 0)
                };
                self.until(LONGEST_WAIT, can_go_on).await
            }
            Line::Move(_) | Line::Order(_) | Line::Hint | Line::Odds | Line::Bot(_)
                if self.client.token().is_none() =>
            {
                narrator
                    .complain("you are only watching; `sweepers join` plays", Some("NOT_SEATED".to_owned()))
            }
            Line::Move(play) => self.play(play).await,
            Line::Order(order) => self.order(order).await,
            Line::Hint | Line::Odds => self.help(line == Line::Odds).await,
            Line::Bot(level) => match self.bots.add(&self.client, level).await {
                Ok(name) => {
                    self.until(CATCH_UP, |view, _| view.players().any(|player| player.name == name)).await
                }
                Err(status) => self.refused(status),
            },
        }
    }

    async fn play(&mut self, play: pb::Move) -> Result<()> {
        let stage = self.narrator.view.progress().stage;
        let reply = match order::play(&self.client, stage, vec![play]).await {
            Ok(reply) => reply,
            Err(status) => return self.refused(status),
        };
        self.narrator.say(&text::reply(&play, &reply), || json::reply(&reply))?;
        self.until(CATCH_UP, |view, _| view.version() >= reply.version).await?;
        // The end of a stage prints the board by itself.
        let view = &self.narrator.view;
        if !reply.cells.is_empty() && view.phase().takes_moves() && view.progress().stage == stage {
            self.narrator.show_board(self.feed.now_ms())?;
        }
        if words::can_rejoin(view) && !self.narrator.json {
            self.narrator.note("You are out; `join` starts a new run.")?;
        }
        Ok(())
    }

    async fn help(&mut self, odds: bool) -> Result<()> {
        let (narrator, view) = (&self.narrator, &self.narrator.view);
        if let Err(status) = Order::UseHint(view.progress().stage).send(&self.client).await {
            return self.refused(status);
        }
        let position = view.position();
        match position.odds().ok().filter(|_| odds) {
            Some(odds) => narrator.say(&files::odds_grid(&position, &odds, false), || {
                let mut line = files::odds_json(&position, &odds);
                line["event"] = "odds".into();
                line
            }),
            None => view
                .size()
                .cell(0, 0)
                .map_or(Ok(()), |corner| narrator.note(&advice::hint(view, corner).text)),
        }
    }

    async fn order(&mut self, order: Order) -> Result<()> {
        // Not every reply has a version, and the next line may depend on this one's effect.
        let sent = async { order.send(&self.client).await.and(self.client.look().await) };
        match sent.await {
            Ok(room) => self.until(CATCH_UP, |view, _| view.version() >= room.version).await,
            Err(status) => self.refused(status),
        }
    }
}

/// Standard input's lines, read on a thread that is left behind at exit.
fn read_lines() -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        let (mut input, mut line) = (io::stdin().lock(), Vec::new());
        while let Ok(length @ 1..) = input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
            if length as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
                _ = input.skip_until(b'\n');
            }
            if sender.blocking_send(String::from_utf8_lossy(&std::mem::take(&mut line)).into_owned()).is_err()
            {
                return;
            }
        }
    });
    lines
}

/// Asks a person. A script's input is its moves, so a script is only told.
pub fn offer_to_resume(game: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        writeln!(io::stderr(), "Starting a new game. With --resume, an unfinished one goes on.")?;
        return Ok(false);
    }
    writeln!(io::stderr(), "Go on with your unfinished game ({game})? [Y/n]")?;
    let mut answer = String::new();
    io::stdin().lock().take(MAX_LINE_BYTES).read_line(&mut answer)?;
    Ok(!answer.trim().to_lowercase().starts_with('n'))
}

pub fn print_replay(replay: &Replay, json: bool) -> Result<()> {
    let mut narrator = Narrator { json, ..Narrator::default() };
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
