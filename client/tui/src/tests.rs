//! Helpers for the tests of the screens, which draw on ratatui's test backend. No test waits for
//! real time: the game screen's clock is a field that a test sets, and the solver runs only when a
//! test calls it.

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

use crate::cells::Viewport;
use crate::game::{Effect, GameScreen, SolverAnswer, SolverQuery};
use crate::playback::ReplayScreen;
use crate::ui::{Dialog, Screen, compose};
use crate::{Input, LookAndFeel, Preferences, ThemeName};

mod events;
mod fairness;
mod input;
mod screens;
mod solver;

/// The board of most tests, in the characters of the feed.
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

fn log_line(kind: pb::LogKind, name: &str, text: &str) -> pb::LogLine {
    pb::LogLine {
        id: 0,
        kind: kind.into(),
        player_id: 2,
        name: name.into(),
        text: text.into(),
    }
}

/// Ann's view of a room with Bob. Ann is the host, and Bob has opened the first two columns.
fn room(mode: pb::Mode, phase: pb::Phase, rows: &[impl ToString]) -> pb::Snapshot {
    let rows: Vec<_> = rows.iter().map(ToString::to_string).collect();
    let width = rows[0].len() as u32;
    let height = rows.len() as u32;
    let lives = u32::from(mode == pb::Mode::Coop);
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
            log_line(pb::LogKind::Joined, "bob", ""),
            log_line(pb::LogKind::Chat, "bob", "good luck"),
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
    room.settings.as_mut().unwrap().max_players = 1;
    room.players.truncate(1);
    room
}

/// A guest's screen that has received `snapshot` and has been drawn once, so that clicks find their
/// targets.
fn game(snapshot: pb::Snapshot) -> GameScreen {
    let invitation = Invitation::by(join_line(&"192.0.2.7/friday".parse().unwrap()));
    let mut game = GameScreen::new(Role::Guest(invitation), &LookAndFeel::default());
    feed(&mut game, snapshot);
    screen(&mut game);
    game.take_effects();
    game
}

fn hosting() -> Role {
    let listen = "192.0.2.7:50051".parse().unwrap();
    let room = sweepers_game::RoomName::new("party").unwrap();
    let bound_addrs = BoundAddrs {
        listen_addrs: ListenAddrs::at(listen),
        ssh_failure: None,
        networks: Vec::new(),
    };
    Role::Hosting(bound_addrs.invitation(&room), bound_addrs.exposure())
}

fn playback() -> ReplayScreen {
    let replay =
        Replay::decode(include_bytes!("../../core/tests/fixtures/format-1.replay").into()).unwrap();
    ReplayScreen::new(&LookAndFeel::default(), replay)
}

/// Answers every query that the screen has for the solver.
fn run_solver(game: &mut GameScreen) {
    while let Some(query) = game.next_solver_query() {
        game.on_solver_answer(solve(query));
    }
}

/// Answers a query. One for the server is answered as a server would, which always allows help.
fn solve(query: SolverQuery) -> SolverAnswer {
    let help = match query {
        SolverQuery::Local(query) => return query.solve(&Default::default()),
        SolverQuery::Server(help) => help,
    };
    let size = help.position.size();
    let odds = help.position.odds().unwrap();
    let near = help.request.near.unwrap_or_default().on(size).unwrap();
    let hint = help.position.hint(&odds, near);
    help.answer(pb::UseHintResponse {
        hint: hint.map(|hint| pb::Hint::of(size, &hint)),
        odds: size
            .cells()
            .map(|cell| odds.chance(cell).unwrap_or(0.0))
            .collect(),
        ..Default::default()
    })
}

/// Fills in what a server works out about each player from the rest of a snapshot.
fn fill_in_permissions(snapshot: &mut pb::Snapshot) {
    let progress = snapshot.progress.clone().unwrap_or_default();
    let takes_moves = progress
        .phase()
        .known()
        .is_some_and(|phase| phase.takes_moves());
    let rules = Options::try_from(snapshot.settings.unwrap_or_default()).unwrap();
    for player in &mut snapshot.players {
        let has_turn = [0, player.id].contains(&progress.turn_player_id);
        player.may_move = takes_moves && has_turn && !player.out && player.place == 0;
        player.may_rejoin = player.out && !rules.is_contest();
    }
}

fn input(game: &mut GameScreen, input: Input) {
    game.input(input, &LookAndFeel::default());
    run_solver(game);
}

/// Passes a message of the feed to the screen, without running the solver.
fn feed_without_solver(game: &mut GameScreen, message: impl Into<pb::WatchResponse>) {
    let mut message = message.into();
    if let Some(pb::watch_response::Event::Snapshot(snapshot)) = &mut message.event {
        fill_in_permissions(snapshot);
    }
    game.on_session_event(SessionEvent::Feed(FeedEvent::Message(message)))
        .unwrap();
}

fn feed(game: &mut GameScreen, message: impl Into<pb::WatchResponse>) {
    feed_without_solver(game, message);
    run_solver(game);
}

/// A delta that changes cells. Each run is a column, a row, the new tiles and the id of the player.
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

/// Types each character as a key. A newline is Enter.
fn keys(game: &mut GameScreen, typed: &str) {
    for character in typed.chars() {
        let code = if character == '\n' {
            KeyCode::Enter
        } else {
            KeyCode::Char(character)
        };
        input(game, key(code));
    }
}

/// Sends a mouse event at a cell, counted from the top left one in view.
fn mouse(game: &mut GameScreen, kind: MouseEventKind, x: u16, y: u16) {
    let Viewport { area, scale, .. } = game.board.viewport;
    let column = area.x + scale.width * x;
    let row = area.y + scale.height * y;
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

/// Takes the queued effects, and returns the moves among them.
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

/// Takes the queued effects, and returns the requests among them.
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

/// The text of the screen at 80 by 24.
fn screen(game: &mut GameScreen) -> String {
    text(&drawn(80, 24, |buffer| {
        paint(game, &LookAndFeel::default(), buffer)
    }))
}

/// Returns `room` after `change` has edited its settings, progress and players.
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

/// Lays out `screen`, and paints all of it.
fn paint(screen: &mut impl Screen, look: &LookAndFeel, buffer: &mut Buffer) {
    compose(screen, None, look, buffer.area).paint(buffer);
}
