//! The co-op mode: shared lives, pauses and timed high scores.

use sweepers_game::*;

use crate::support::*;

#[test]
fn each_mine_costs_one_shared_life() {
    let mut game = TestGame::new(Options { lives: 2, ..coop() }, SMALL);
    assert_eq!(
        [game.open(ANN, 3, 0), game.open(BOB, 3, 0)],
        [Outcome::Mine, Outcome::Unchanged]
    );
    assert_eq!(game.room.stage().lives, 1);
    assert_eq!(game.phase(), Phase::Playing);
    game.open(BOB, 0, 3);
    assert_eq!(game.phase(), Phase::Lost);
    let last = game.room.log().last().unwrap();
    assert_eq!(last.player, game.seat(BOB).id);
    assert_eq!(last.kind, RoomLogKind::Mine);
}

#[test]
fn marks_stay_when_their_author_leaves() {
    let mut game = TestGame::new(coop(), SMALL);
    game.flag(BOB, 3, 0);
    game.act(BOB, Action::Leave).unwrap();
    assert_eq!(game.rows(ANN)[0], "###F#");
}

#[test]
fn anyone_may_restart_once_the_stage_is_over() {
    let mut game = TestGame::new(coop(), SMALL);
    assert!(matches!(
        game.act(BOB, Action::Restart),
        Err(Refusal::NotHost(_))
    ));
    game.open(ANN, 3, 0);
    game.act(BOB, Action::Restart).unwrap();
    assert_eq!(game.room.stage().number, 2);
    assert_eq!(game.phase(), Phase::Ready);
}

#[test]
fn a_pause_stops_the_clock_and_hides_the_board() {
    let mut game = TestGame::new(coop(), SMALL);
    game.open(ANN, 0, 0);
    game.wait(100);
    game.act(BOB, Action::Pause(true)).unwrap();
    game.wait(9_000);
    assert_eq!(game.rows(ANN), ["#####"; 4]);
    assert!(game.act(ANN, Action::Open { x: 4, y: 0 }).is_err());
    game.act(ANN, Action::Pause(false)).unwrap();
    assert_eq!(game.room.stage().elapsed(game.now), 100);
    assert_eq!(game.rows(ANN)[0], "001##");
}

/// An expert game that Ann clears in 42 seconds. `meanwhile` runs between her first open and the
/// rest.
fn timed_game(meanwhile: impl FnOnce(&mut TestGame)) -> TestGame {
    let mut game = TestGame::with_source(coop().on(Preset::EXPERT), Source::Random);
    game.open(ANN, 0, 0);
    game.wait(42_000);
    meanwhile(&mut game);
    game.clear(ANN);
    game
}

#[test]
fn a_clear_is_timed_with_solo_apart_from_teams() {
    assert_eq!(timed_game(|_| {}).scores(), [("solo-expert", 42_000)]);
    let helped = timed_game(|game| {
        let mine = game.dealt_layout.as_ref().unwrap().mines().next().unwrap();
        let (x, y) = Preset::EXPERT.size.xy(mine);
        game.flag(BOB, x, y);
        game.act(BOB, Action::Leave).unwrap();
    });
    assert_eq!(helped.scores(), [("team-expert", 42_000)]);
}

#[test]
fn help_a_pause_or_an_outage_makes_the_stage_unranked() {
    let act = |who, action| Command::Act {
        who,
        stage: 0,
        action,
    };
    let bot = Command::Join {
        who: BOB,
        name: None,
        bot: true,
    };
    for (commands, why) in [
        (vec![act(BOB, Action::UseHint)], Unranked::Hint),
        (
            vec![
                act(ANN, Action::Pause(true)),
                act(ANN, Action::Pause(false)),
            ],
            Unranked::Paused,
        ),
        (vec![Command::Resume], Unranked::Interrupted),
        (
            vec![
                bot,
                act(
                    BOB,
                    Action::Mark {
                        x: 29,
                        y: 15,
                        mark: Mark::Question,
                    },
                ),
            ],
            Unranked::Bot,
        ),
    ] {
        let game = timed_game(|game| {
            for command in &commands {
                game.run(command).unwrap();
            }
        });
        assert_eq!(game.scores(), []);
        assert_eq!(game.room.stage().unranked, Some(why));
    }
}

#[test]
fn a_board_that_falls_to_one_click_is_too_easy() {
    let mut room = TestGame::with_source(coop(), Source::Random).room;
    let size = Preset::CLASSIC.size;
    let deal = Deal {
        layout: Layout::new(size, size.cells().rev().take(10)),
        start: None,
    };
    let open = Command::Act {
        who: ANN,
        stage: 0,
        action: Action::Open { x: 0, y: 0 },
    };
    let executed = room.execute(0, &open, Some(deal)).unwrap();
    assert_eq!(executed.outcome, Outcome::Cleared);
    assert_eq!(executed.scores, []);
    assert_eq!(room.stage().unranked, Some(Unranked::TooEasy));
}

#[test]
fn a_solo_game_waits_for_its_player_however_long_and_leaving_gives_it_up() {
    let solo = Options {
        max_players: 1,
        ..coop()
    }
    .on(Preset::EXPERT);
    let mut game =
        TestGame::from_room(Room::new(RoomKind::Created(ANN), solo, Source::Random).unwrap());
    game.join(ANN).unwrap();
    game.open(ANN, 4, 4);
    game.go_away(ANN);
    game.wait(Day::MS);
    game.run(&Command::Expire).unwrap();

    game.act(ANN, Action::Leave).unwrap();
    let finished = game.finished_stages();
    assert_eq!(finished.len(), 1);
    assert_eq!(finished[0].phase, Phase::Playing);
    assert_eq!(finished[0].participants.len(), 1);
}

#[test]
fn a_layout_can_begin_partly_played() {
    let create = |row: &str, options| {
        let (rows, head_start) = HeadStart::split(&[row.to_owned()]);
        let source = Source::Layout(Layout::from_rows(&rows).unwrap());
        let room = Room::new(RoomKind::Created(ANN), options, source).unwrap();
        room.with_head_start(head_start.unwrap())
    };
    let mut game = TestGame::from_room(create("Fo!.*", coop()).unwrap());
    game.join(ANN).unwrap();
    assert_eq!(game.rows(ANN), ["F1F##"]);
    assert_eq!(
        (game.phase(), game.room.stage().safe_left),
        (Phase::Ready, 2)
    );
    assert!(create("*oo", coop()).is_err());
    assert!(create("*o.", versus()).is_err());
}
