//! Line mode, for scripts and screen readers: commands in, text or JSON out.

pub mod json;
mod narrator;
mod parse;
mod text;

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::time::Duration;

use anyhow::Result;
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, Feed, View, pb};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tonic::{Code, Status};

use crate::bots::Bots;
use crate::order::{self, Order};
use crate::table::Table;
use crate::{advice, files, situation};
use narrator::Narrator;
pub use narrator::print_replay;
use parse::Line;

/// The rest of a longer line is skipped.
const MAX_LINE_BYTES: u64 = 4_096;
/// How long a command waits for the feed to show it.
const CATCH_UP: Duration = Duration::from_secs(15);
/// Longer than any intermission, countdown or turn.
const LONGEST_WAIT: Duration = Duration::from_secs(60 * 60);

struct Game {
    client: Client,
    feed: Feed,
    narrator: Narrator,
    bots: Bots,
}

pub async fn play(table: Table, json: bool) -> Result<()> {
    let narrator = Narrator::new(json);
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
                Ok(Line::Quit) if warns && situation::guests(view) > 0 => {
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
                    situation::is_finished(view)
                        || view.can_move(now)
                        || view
                            .me()
                            .is_none_or(|me| situation::can_rejoin(view) && view.wait_ms(me.id, now) == 0)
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
        if situation::can_rejoin(view) && !self.narrator.json {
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
