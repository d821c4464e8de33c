//! The screen, through ratatui's test backend.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use sweepers_api::FeedEvent;
use sweepers_api::pb::{self, MoveKind};
use sweepers_core::replay::Replay;
use sweepers_core::room::entry::Role;
use sweepers_core::room::invitation::{BoundAddrs, Invitation, ListenAddrs, join_line};
use sweepers_core::room::request::RoomRequest;
use sweepers_core::room::session::{Outgoing, SessionEvent};
use sweepers_game::{Options, PlayerName};

use crate::game::{Effect, GameScreen};
use crate::playback::Playback;
use crate::ui::{Dialog, Screen, paint};
use crate::{Input, Look, Preferences, ThemeName};

mod events;
mod fairness;
mod input;
mod screens;

const OPENED: [&str; 4] = ["001F#", "001##", "111##", "#?###"];

fn player(id: u32, name: &str, score: u64) -> pb::Player {
    pb::Player {
        id,
        name: name.into(),
        score,
        opened: score as u32 / 3,
        host: id == 1,
        ..Default::default()
    }
}

fn line(kind: pb::LogKind, name: &str, text: &str) -> pb::LogLine {
    pb::LogLine {
        kind: kind.into(),
        player_id: 2,
        name: name.into(),
        text: text.into(),
    }
}

/// Ann's view of a room with Bob.
fn room(mode: pb::Mode, phase: pb::Phase, rows: &[impl ToString]) -> pb::Snapshot {
    let rows: Vec<_> = rows.iter().map(ToString::to_string).collect();
    let (width, height, lives) = (
        rows[0].len() as u32,
        rows.len() as u32,
        u32::from(mode == pb::Mode::Coop),
    );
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
        opened_by: (0..width * height)
            .map(|at| u32::from(at % width < 2) + 1)
            .collect(),
        log: vec![
            line(pb::LogKind::Joined, "bob", ""),
            line(pb::LogKind::Chat, "bob", "good luck"),
        ],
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

fn game(snapshot: pb::Snapshot) -> GameScreen {
    let invitation = Invitation::by(join_line(&"192.0.2.7/friday".parse().unwrap()));
    let mut game = GameScreen::new(Role::Guest(invitation), &Look::default());
    feed(&mut game, snapshot);
    screen(&mut game);
    game.take_effects();
    game
}

fn hosting() -> Role {
    let (listen, room) = (
        "192.0.2.7:50051".parse().unwrap(),
        sweepers_game::RoomName::new("party").unwrap(),
    );
    let bound_addrs = BoundAddrs {
        listen_addrs: ListenAddrs::at(listen),
        ssh_failure: None,
        networks: Vec::new(),
    };
    Role::Hosting(bound_addrs.invitation(&room), bound_addrs.exposure())
}

fn playback() -> Playback {
    let replay =
        Replay::decode(include_bytes!("../../core/tests/fixtures/format-1.replay").into()).unwrap();
    Playback::new(&Look::default(), replay)
}

fn consult_solver(game: &mut GameScreen) {
    while let Some(question) = game.question() {
        game.learn(question.answer(&Default::default()));
    }
}

fn input(game: &mut GameScreen, input: Input) {
    game.input(input, &Look::default());
    consult_solver(game);
}

fn feed(game: &mut GameScreen, message: impl Into<pb::WatchResponse>) {
    game.news(SessionEvent::Feed(FeedEvent::Message(message.into())))
        .unwrap();
    consult_solver(game);
}

fn cells(runs: &[(u32, u32, &str, u32)]) -> pb::Delta {
    let cells = runs
        .iter()
        .map(|&(x, y, cells, player_id)| pb::CellRun {
            x,
            y,
            cells: cells.into(),
            player_id,
        })
        .collect();
    pb::Delta {
        version: 2,
        cells,
        ..Default::default()
    }
}

fn key(code: KeyCode) -> Input {
    Input::Key(KeyEvent::from(code))
}

fn keys(game: &mut GameScreen, typed: &str) {
    typed.chars().for_each(|it| {
        input(
            game,
            key(if it == '\n' {
                KeyCode::Enter
            } else {
                KeyCode::Char(it)
            }),
        )
    });
}

fn mouse(game: &mut GameScreen, kind: MouseEventKind, x: u16, y: u16) {
    let (area, scale) = (game.board.viewport.area, game.board.viewport.scale);
    let (column, row) = (area.x + scale.width * x, area.y + scale.height * y);
    input(
        game,
        Input::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }),
    );
}

/// Takes the moves that were made.
fn moves(game: &mut GameScreen) -> Vec<(MoveKind, u32, u32)> {
    let moves = game
        .take_effects()
        .into_iter()
        .filter_map(|effect| match effect {
            Effect::Send(Outgoing::Move { play, .. }) => Some((play.kind(), play.x, play.y)),
            _ => None,
        });
    moves.collect()
}

fn requests(game: &mut GameScreen) -> Vec<RoomRequest> {
    let requests = game
        .take_effects()
        .into_iter()
        .filter_map(|effect| match effect {
            Effect::Send(Outgoing::Request(request)) => Some(request),
            _ => None,
        });
    requests.collect()
}

fn drawn(width: u16, height: u16, draw: impl FnOnce(&mut Buffer)) -> TestBackend {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| draw(frame.buffer_mut())).unwrap();
    terminal.backend().clone()
}

fn text(backend: &TestBackend) -> String {
    let rows = backend
        .buffer()
        .content
        .chunks(backend.buffer().area.width.max(1).into());
    rows.map(|row| {
        row.iter()
            .map(|cell| cell.symbol())
            .collect::<String>()
            .trim_end()
            .to_owned()
            + "\n"
    })
    .collect()
}

fn screen(game: &mut GameScreen) -> String {
    text(&drawn(80, 24, |buffer| {
        paint(game, &Look::default(), buffer)
    }))
}

fn changed(
    mut room: pb::Snapshot,
    change: impl FnOnce(&mut pb::Settings, &mut pb::Progress, &mut Vec<pb::Player>),
) -> pb::Snapshot {
    change(
        room.settings.as_mut().unwrap(),
        room.progress.as_mut().unwrap(),
        &mut room.players,
    );
    room
}
