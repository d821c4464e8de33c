//! The screen, through ratatui's test backend.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::backend::TestBackend;
use ratatui::{Frame, Terminal};
use sweepers_api::FeedEvent;
use sweepers_api::pb::{self, MoveKind};
use sweepers_game::{Options, PlayerName};

use super::game::{Effect, Game};
use super::menus::{self, Purpose, RulesForm};
use super::playback::Playback;
use super::terminal::Input;
use super::{Look, Theme, ThemeName, draw};
use crate::invitation::Invitation;
use crate::order::Order;
use crate::replay::Replay;
use crate::rules;
use crate::session::{News, Request};

mod input;
mod screens;

const OPENED: [&str; 4] = ["001F#", "001##", "111##", "#?###"];

fn player(id: u32, name: &str, score: u64) -> pb::Player {
    pb::Player { id, name: name.into(), score, opened: score as u32 / 3, host: id == 1, ..Default::default() }
}

fn line(kind: pb::LogKind, name: &str, text: &str) -> pb::LogLine {
    pb::LogLine { kind: kind.into(), player_id: 2, name: name.into(), text: text.into() }
}

/// Ann's view of a room with Bob.
fn room(mode: pb::Mode, phase: pb::Phase, rows: &[impl ToString]) -> pb::Snapshot {
    let rows: Vec<_> = rows.iter().map(ToString::to_string).collect();
    let (width, height, lives) = (rows[0].len() as u32, rows.len() as u32, u32::from(mode == pb::Mode::Coop));
    let progress = pb::Progress {
        stage: 1,
        round: 1,
        phase: phase.into(),
        safe_left: 8,
        lives,
        elapsed_ms: 61_500,
        ..Default::default()
    };
    pb::Snapshot {
        version: 1,
        room: "friday".into(),
        settings: Some(pb::Settings {
            mode: mode.into(),
            width,
            height,
            mines: 3,
            lives,
            max_players: 64,
            ..Default::default()
        }),
        progress: Some(progress),
        players: vec![player(1, "ann", 9), player(2, "bob", 120)],
        you: 1,
        opened_by: (0..width * height).map(|at| u32::from(at % width < 2) + 1).collect(),
        log: vec![line(pb::LogKind::Joined, "bob", ""), line(pb::LogKind::Chat, "bob", "good luck")],
        rows,
        ..Default::default()
    }
}

fn versus() -> pb::Snapshot {
    room(pb::Mode::Versus, pb::Phase::Playing, &OPENED)
}

fn solo() -> pb::Snapshot {
    let mut room = room(pb::Mode::Coop, pb::Phase::Playing, &OPENED);
    room.settings.iter_mut().for_each(|it| it.max_players = 1);
    room.players.truncate(1);
    room
}

fn game(snapshot: pb::Snapshot) -> Game {
    let mut game = Game::new(Look::default(), Invitation::to(&"192.0.2.7/friday".parse().unwrap()));
    feed(&mut game, snapshot);
    screen(&mut game);
    game.effects.clear();
    game
}

fn feed(game: &mut Game, message: impl Into<pb::WatchResponse>) {
    game.news(News::Feed(FeedEvent::Message(message.into()))).unwrap();
}

fn cells(runs: &[(u32, u32, &str, u32)]) -> pb::Delta {
    let cells = runs
        .iter()
        .map(|&(x, y, cells, player_id)| pb::CellRun { x, y, cells: cells.into(), player_id })
        .collect();
    pb::Delta { version: 2, cells, ..Default::default() }
}

fn key(code: KeyCode) -> Input {
    Input::Key(KeyEvent::from(code))
}

fn keys(game: &mut Game, typed: &str) {
    typed.chars().for_each(|it| game.input(key(if it == '\n' { KeyCode::Enter } else { KeyCode::Char(it) })));
}

fn mouse(game: &mut Game, kind: MouseEventKind, x: u16, y: u16) {
    let (area, scale) = (game.viewport.area, game.viewport.scale);
    let (column, row) = (area.x + 2 * scale * x, area.y + scale * y);
    game.input(Input::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }));
}

/// Takes the moves that were made.
fn moves(game: &mut Game) -> Vec<(MoveKind, u32, u32)> {
    let moves = game.effects.drain(..).filter_map(|effect| match effect {
        Effect::Send(Request::Move { play, .. }) => Some((play.kind(), play.x, play.y)),
        _ => None,
    });
    moves.collect()
}

fn orders(game: &mut Game) -> Vec<Order> {
    let orders = game.effects.drain(..).filter_map(|effect| match effect {
        Effect::Send(Request::Order(order)) => Some(order),
        _ => None,
    });
    orders.collect()
}

fn drawn(width: u16, height: u16, draw: impl FnOnce(&mut Frame)) -> TestBackend {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(draw).unwrap();
    terminal.backend().clone()
}

fn text(backend: &TestBackend) -> String {
    let rows = backend.buffer().content.chunks(backend.buffer().area.width.max(1).into());
    rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n")
        .collect()
}

fn screen(game: &mut Game) -> String {
    text(&drawn(80, 24, |frame| draw::game(frame, game)))
}
