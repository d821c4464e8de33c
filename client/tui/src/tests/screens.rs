//! Compares each screen with its snapshot, and checks that it can be drawn at any size.

use sweepers_core::coach::Figures;
use sweepers_core::room::plan;

use super::*;
use crate::coach::StatisticsScreen;
use crate::form::{FormPurpose, RulesForm};
use crate::home;
use crate::projector::ProjectorScreen;
use crate::widgets::{Chart, TableScreen, Tabs};

/// Draws one screen into a buffer of any size.
type Drawing = Box<dyn FnMut(&mut Buffer)>;

/// The game screen for `room`, after `then` has been done to it.
fn after(room: pb::Snapshot, then: impl FnOnce(&mut GameScreen)) -> Drawing {
    let mut game = game(room);
    then(&mut game);
    shown(game, LookAndFeel::default())
}

fn projector(room: pb::Snapshot) -> ProjectorScreen {
    let mut screen = ProjectorScreen::new(Role::Reviewer, &LookAndFeel::default());
    screen.game = game(room);
    screen
}

/// A race whose boards the host shows.
fn projected_race() -> ProjectorScreen {
    let mut room = versus();
    room.settings.as_mut().unwrap().mode = pb::Mode::Race.into();
    room.shows_boards = true;
    for player in &mut room.players {
        (player.opened, player.safe_left) = (9, 8);
    }
    let boards = room.players.iter().map(|player| pb::RaceBoard {
        player_id: player.id,
        rows: room.rows.clone(),
    });
    let race_boards = pb::GetRaceBoardsResponse {
        boards: boards.collect(),
        stage: room.progress.as_ref().unwrap().stage,
    };
    let mut screen = projector(room);
    screen.race_boards = race_boards;
    screen
}

fn shown(mut screen: impl Screen + 'static, look: LookAndFeel) -> Drawing {
    Box::new(move |buffer| paint(&mut screen, &look, buffer))
}

fn plain_look() -> LookAndFeel {
    LookAndFeel::default().with(Preferences {
        theme: Some(ThemeName::Mono),
        ascii: Some(true),
        ..Default::default()
    })
}

/// A dialog after the keys `typed`.
fn dialog(mut dialog: impl Dialog + 'static, typed: &[KeyCode]) -> Drawing {
    for &code in typed {
        dialog.input(key(code), &LookAndFeel::default());
    }
    shown(dialog, LookAndFeel::default())
}

/// A hidden board with `OPENED` in its top left corner.
fn large_board(width: usize, height: usize) -> Vec<String> {
    let row = |y| {
        if y < 4 {
            format!("{}{}", OPENED[y], "#".repeat(width - 5))
        } else {
            "#".repeat(width)
        }
    };
    (0..height).map(row).collect()
}

fn expert_crowd() -> pb::Snapshot {
    changed(
        room(pb::Mode::Versus, pb::Phase::Playing, &large_board(30, 16)),
        |settings, _, players| {
            settings.mines = 99;
            players.extend(
                (3..=1_000).map(|id| player(id, &format!("player-{id}"), u64::from(id) * 2_000)),
            );
            players[999].name = "鳩でもわかる名前".into();
            players[998].out = true;
            players[997].away = true;
            players[996].bot = true;
        },
    )
}

fn match_won_by_bob() -> pb::Snapshot {
    let mut snapshot = changed(versus(), |settings, progress, players| {
        settings.stages = 3;
        progress.phase = pb::Phase::Cleared.into();
        progress.round = 3;
        progress.winner_ids = vec![2];
        players[0].points = Some(2_000);
        players[1].points = Some(3_100);
        players[1].wins = 1;
    });
    let result = |(place, player): (u32, &pb::Player)| pb::PlayerResult {
        player_id: player.id,
        name: player.name.clone(),
        place,
        won: place == 1,
        score: player.points(),
        opened: player.opened,
        ..Default::default()
    };
    snapshot.results = (1..)
        .zip(snapshot.players.iter().rev())
        .map(result)
        .collect();
    snapshot
}

/// The statistics of twelve wins and a loss.
fn statistics() -> StatisticsScreen {
    let game = |index: u64| pb::Game {
        finished_at_ms: 1_900_000_000_000 - 600_000 * index,
        end: if index == 2 {
            pb::GameEnd::ForcedLoss
        } else {
            pb::GameEnd::Won
        }
        .into(),
        elapsed_ms: 9_000 + 700 * index + 2_300 * (index % 3),
        bbbv: 14 + index as u32 % 5,
        bbbv_solved: if index == 2 { 6 } else { 14 + index as u32 % 5 },
        clicks: Some(22),
        ..Default::default()
    };
    let recent: Vec<_> = (0..13).map(game).collect();
    let wins: Vec<_> = (0..13).filter(|&index| index != 2).map(game).collect();
    let figures = Figures {
        tally: pb::Tally {
            games: 13,
            wins: 12,
            forced_losses: 1,
            streak: 2,
            best_streak: 10,
            ..Default::default()
        },
        best: wins[..1].to_vec(),
        best_by_speed: wins[..1].to_vec(),
        best_without_flags: Vec::new(),
        recent: recent.clone(),
        recent_wins: wins,
    };
    StatisticsScreen::new(Tabs::new(["beginner", "expert"], 0), figures, recent)
}

fn table_with_chart() -> TableScreen<()> {
    let player = |rank| pb::Profile {
        rank,
        name: format!("player-{rank}"),
        rating: 2_000.0 - 90.0 * f64::from(rank),
        ..Default::default()
    };
    let mut table = TableScreen::of("Players", &Vec::from_iter((1..=20).map(player)), |_| ());
    table
        .notes
        .push("A note that is too long for one line of its box.".to_owned());
    table.chart = Some(Chart {
        title: "Rating",
        values: vec![1_500.0, 1_620.0, 1_580.0],
        unit: "races",
        decimals: 0,
    });
    table.prepend("An item of its own", ());
    table
}

fn solo_won_with_a_record() -> Drawing {
    let room = changed(solo(), |_, progress, _| {
        progress.phase = pb::Phase::Cleared.into();
        progress.safe_left = 0;
        progress.clicks = Some(5);
    });
    let rows = ["001F1", "00111", "11111", "*11*1"]
        .map(String::from)
        .into();
    after(pb::Snapshot { rows, ..room }, |game| {
        game.banner.record = Some(pb::Record {
            table: "solo-beginner".into(),
            rank: 1,
            time_ms: Some(61_500),
            ..Default::default()
        });
    })
}

/// Every screen, with the name of its snapshot.
fn every_screen() -> Vec<(&'static str, Drawing)> {
    use pb::Phase::*;
    let staged = |phase: pb::Phase, countdown_ms| {
        changed(versus(), |_, progress, _| {
            progress.phase = phase.into();
            progress.countdown_ms = countdown_ms;
        })
    };
    let waiting = || {
        changed(
            room(pb::Mode::Versus, Waiting, &["#####"; 4]),
            |settings, _, _| {
                settings.wait_for_host = true;
                settings.stages = 3;
            },
        )
    };
    let progress = |room: pb::Snapshot, phase: pb::Phase| {
        room.progress.map(|progress| pb::Progress {
            phase: phase.into(),
            moves: 4,
            ..progress
        })
    };
    let hinted = || {
        changed(solo(), |_, progress, _| {
            progress.unranked = pb::Unranked::Hint.into()
        })
    };
    let mut replay = playback();
    for typed in "..o".chars() {
        replay.input(key(KeyCode::Char(typed)), &LookAndFeel::default());
    }
    run_solver(&mut replay.game);
    vec![
        (
            "start",
            dialog(
                home::Home::new(
                    &PlayerName::new("ann").unwrap(),
                    false,
                    true,
                    &Default::default(),
                ),
                &[],
            ),
        ),
        (
            "form",
            dialog(
                RulesForm::new(FormPurpose::Bots, plan::multiplayer_defaults()),
                &[],
            ),
        ),
        (
            "form_with_an_error",
            dialog(
                RulesForm::new(
                    FormPurpose::Create,
                    Options {
                        mines: 200,
                        ..plan::multiplayer_defaults()
                    },
                ),
                &[KeyCode::Down; 5],
            ),
        ),
        (
            "first_game",
            after(waiting(), |game| {
                game.phase_popup.introduction = home::FIRST_GAME;
                game.state.role = Role::Private;
            }),
        ),
        (
            "hosting",
            after(waiting(), |game| {
                game.state.role = hosting();
            }),
        ),
        ("countdown", after(staged(Countdown, 2_100), |_| {})),
        (
            "expert_with_1000_players",
            after(expert_crowd(), |game| {
                game.on_session_event(SessionEvent::RoundTrip(std::time::Duration::from_millis(
                    23,
                )))
                .unwrap()
            }),
        ),
        (
            "scrolling",
            after(
                room(pb::Mode::Coop, Playing, &large_board(120, 90)),
                |game| keys(game, "LLJ"),
            ),
        ),
        ("chat", after(versus(), |game| keys(game, "tgood game"))),
        (
            "out",
            after(versus(), |game| {
                let players = vec![pb::Player {
                    out: true,
                    wait_ms: 4_200,
                    ..player(1, "ann", 9)
                }];
                feed(
                    game,
                    pb::Delta {
                        players,
                        ..cells(&[(3, 3, "X", 1)])
                    },
                );
            }),
        ),
        ("cleared", after(staged(Cleared, 4_000), |_| {})),
        ("match_won", after(match_won_by_bob(), |_| {})),
        (
            "classic_lost",
            after(solo(), |game| {
                let runs = [(0, 3, "X", 1), (3, 3, "*", 0)];
                feed(
                    game,
                    pb::Delta {
                        progress: progress(solo(), Lost),
                        ..cells(&runs)
                    },
                );
            }),
        ),
        ("solo_won", solo_won_with_a_record()),
        ("statistics", dialog(statistics(), &[])),
        ("table", dialog(table_with_chart(), &[KeyCode::End])),
        ("hint_and_odds", after(hinted(), |game| keys(game, "io"))),
        (
            "race",
            after(
                changed(
                    room(pb::Mode::Race, Playing, &OPENED),
                    |_, progress, players| {
                        progress.countdown_ms = 41_000;
                        progress.winner_ids = vec![2];
                        players[0].safe_left = 8;
                        players[0].wait_ms = 4_500;
                        players[1].place = 1;
                        players[1].wins = 1;
                    },
                ),
                |_| {},
            ),
        ),
        (
            "flags",
            after(
                changed(
                    room(
                        pb::Mode::Flags,
                        Playing,
                        &["001B#", "001##", "111##", "#####"],
                    ),
                    |_, progress, players| {
                        progress.countdown_ms = 21_000;
                        progress.turn_player_id = 1;
                        players[0].side = "A".into();
                        players[0].score = 0;
                        players[1].side = "B".into();
                        players[1].score = 1;
                    },
                ),
                |game| keys(game, "b"),
            ),
        ),
        (
            "paused",
            after(room(pb::Mode::Coop, Paused, &["#####"; 4]), |_| {}),
        ),
        (
            "reconnecting",
            after(versus(), |game| {
                let status = sweepers_api::Status::unavailable(
                    "cannot reach 192.0.2.7:50051: Connection refused",
                );
                game.on_session_event(SessionEvent::Feed(FeedEvent::Interrupted(status)))
                    .unwrap();
            }),
        ),
        ("help", after(versus(), |game| keys(game, "?"))),
        ("host_menu", after(versus(), |game| keys(game, "c"))),
        ("confirm_restart", after(versus(), |game| keys(game, "r"))),
        (
            "projector",
            shown(projector(versus()), LookAndFeel::default()),
        ),
        (
            "projector_race",
            shown(projected_race(), LookAndFeel::default()),
        ),
        ("ascii", shown(game(expert_crowd()), plain_look())),
        ("replay", shown(replay, LookAndFeel::default())),
    ]
}

#[test]
fn each_screen_looks_as_it_did() {
    for (name, draw) in every_screen() {
        insta::assert_snapshot!(name, text(&drawn(80, 24, draw)));
    }
    for (width, height) in [(120, 35), (200, 50)] {
        let is_shown = |name: &str| {
            [
                "start",
                "expert_with_1000_players",
                "classic_lost",
                "match_won",
                "race",
                "statistics",
            ]
            .contains(&name)
        };
        for (name, draw) in every_screen()
            .into_iter()
            .filter(|(name, _)| is_shown(name))
        {
            insta::assert_snapshot!(
                format!("{name}_{width}x{height}"),
                text(&drawn(width, height, draw))
            );
        }
    }
}

#[test]
fn each_screen_is_drawn_at_any_size_down_to_nothing() {
    for (_, mut draw) in every_screen() {
        for (width, height) in [0, 1, 2, 3, 5, 9, 20, 51, 64]
            .into_iter()
            .flat_map(|width| [0, 1, 2, 3, 4, 7, 12, 15].map(|height| (width, height)))
        {
            let backend = drawn(width, height, &mut draw);
            assert!(width < 20 || height < 7 || !text(&backend).trim().is_empty());
        }
    }
}

#[test]
fn the_plain_look_uses_only_ascii_and_no_colour_but_still_tells_own_cells_apart() {
    let mut game = game(versus());
    for (width, height) in [(40, 10), (200, 50)] {
        let backend = drawn(width, height, |buffer| {
            paint(&mut game, &plain_look(), buffer)
        });
        let cells = &backend.buffer().content;
        assert!(
            text(&backend).is_ascii()
                && cells
                    .iter()
                    .all(|cell| (cell.fg, cell.bg) == Default::default())
        );
        let Viewport { area, scale, .. } = game.board.viewport;
        let style = |x, y| {
            backend.buffer()[(
                area.x + scale.width * x + scale.middle().0,
                area.y + scale.height * y + scale.middle().1,
            )]
                .modifier
        };
        assert_ne!(style(2, 0), style(0, 2), "Ann's 1 and Bob's 1");
    }
}

#[test]
fn a_result_never_covers_the_board() {
    for (width, height) in [(60, 20), (80, 24), (120, 35), (200, 50)] {
        for room in [match_won_by_bob(), expert_crowd(), solo()] {
            let mut game = game(changed(room, |_, progress, _| {
                progress.phase = pb::Phase::Cleared.into()
            }));
            drawn(width, height, |buffer| {
                paint(&mut game, &LookAndFeel::default(), buffer)
            });
            let layout = &game.layout;
            assert!(!layout.result.is_empty() && !layout.result.intersects(layout.board));
        }
    }
}
