use sweepers_game::*;

use crate::table::*;

#[test]
fn each_mine_costs_one_shared_life() {
    let mut table = Table::new(Options { lives: 2, ..coop() }, SMALL);
    assert_eq!(
        [table.open(ANN, 3, 0), table.open(BOB, 3, 0)],
        [Outcome::Mine, Outcome::Unchanged]
    );
    assert_eq!(
        (table.room.stage().lives, table.phase()),
        (1, Phase::Playing)
    );
    table.open(BOB, 0, 3);
    assert_eq!(table.phase(), Phase::Lost);
    let last = table.room.log().last().unwrap();
    assert_eq!(
        (last.player, &last.kind),
        (table.seat(BOB).id, &LineKind::Mine)
    );
}

#[test]
fn marks_stay_when_their_author_leaves() {
    let mut table = Table::new(coop(), SMALL);
    table.flag(BOB, 3, 0);
    table.act(BOB, Action::Leave).unwrap();
    assert_eq!(table.rows(ANN)[0], "###F#");
}

#[test]
fn anyone_may_restart_once_the_stage_is_over() {
    let mut table = Table::new(coop(), SMALL);
    assert!(matches!(
        table.act(BOB, Action::Restart),
        Err(Refusal::NotHost(_))
    ));
    table.open(ANN, 3, 0);
    table.act(BOB, Action::Restart).unwrap();
    assert_eq!(
        (table.room.stage().number, table.phase()),
        (2, Phase::Ready)
    );
}

#[test]
fn a_pause_stops_the_clock_and_hides_the_board() {
    let mut table = Table::new(coop(), SMALL);
    table.open(ANN, 0, 0);
    table.wait(100);
    table.act(BOB, Action::Pause(true)).unwrap();
    table.wait(9_000);
    assert_eq!(table.rows(ANN), ["#####"; 4]);
    assert!(table.act(ANN, Action::Open { x: 4, y: 0 }).is_err());
    table.act(ANN, Action::Pause(false)).unwrap();
    assert_eq!(
        (
            table.room.stage().elapsed(table.now),
            table.rows(ANN)[0].as_str()
        ),
        (100, "001##")
    );
}

fn timed_game(meanwhile: impl FnOnce(&mut Table)) -> Table {
    let mut table = Table::with(coop().on(Preset::EXPERT), Source::Random);
    table.open(ANN, 0, 0);
    table.wait(42_000);
    meanwhile(&mut table);
    table.clear(ANN);
    table
}

#[test]
fn a_clear_is_timed_with_solo_apart_from_teams() {
    assert_eq!(timed_game(|_| {}).scores(), [("solo-expert", 42_000)]);
    let helped = timed_game(|table| {
        let (x, y) = Preset::EXPERT
            .size
            .xy(table.dealt.as_ref().unwrap().mines().next().unwrap());
        table.flag(BOB, x, y);
        table.act(BOB, Action::Leave).unwrap();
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
        let table = timed_game(|table| {
            commands
                .iter()
                .for_each(|command| _ = table.run(command).unwrap())
        });
        assert_eq!(
            (table.scores(), table.room.stage().unranked),
            (vec![], Some(why))
        );
    }
}

#[test]
fn a_board_that_falls_to_one_click_is_too_easy() {
    let mut room = Table::with(coop(), Source::Random).room;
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
    assert_eq!(
        (executed.outcome, executed.scores),
        (Outcome::Cleared, vec![])
    );
    assert_eq!(room.stage().unranked, Some(Unranked::TooEasy));
}

#[test]
fn a_solo_game_waits_for_its_player_however_long_and_leaving_gives_it_up() {
    let solo = Options {
        max_players: 1,
        ..coop()
    }
    .on(Preset::EXPERT);
    let mut table =
        Table::of(Room::new(sweepers_game::RoomKind::Created(ANN), solo, Source::Random).unwrap());
    table.join(ANN).unwrap();
    table.open(ANN, 4, 4);
    table.go_away(ANN);
    table.wait(Day::MS);
    table.run(&Command::Expire).unwrap();

    table.act(ANN, Action::Leave).unwrap();
    let finished = table
        .history
        .iter()
        .filter_map(|step| step.finished.as_ref());
    assert_eq!(
        Vec::from_iter(finished.map(|stage| (stage.phase, stage.crew.len()))),
        [(Phase::Playing, 1)]
    );
}
