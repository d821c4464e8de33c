//! What the organiser of a competition relies on: a referee, repeatable boards, full results, and
//! bots that play at a known pace.

use rand::SeedableRng;
use rand::rngs::ChaCha12Rng;
use sweepers_game::*;

use crate::support::*;

#[test]
fn a_referee_is_host_without_a_seat_and_no_player_ever_is() {
    let options = Options {
        refereed: true,
        wait_for_host: true,
        countdown_ms: Some(0),
        ..coop()
    };
    let mut game =
        TestGame::without_players(options, Source::Layout(Layout::from_rows(SMALL).unwrap()));
    assert_eq!(game.join(ANN), Err(Refusal::Referee));
    game.join(BOB).unwrap();
    game.act(ANN, Action::Start).unwrap();
    assert_eq!(
        game.act(ANN, Action::Open { x: 0, y: 0 }),
        Err(Refusal::NotSeated)
    );
    game.open(BOB, 3, 0);
    for action in [
        Action::Restart,
        Action::Lock(true),
        Action::Configure(coop()),
        Action::PassHost(1),
    ] {
        assert!(matches!(game.act(BOB, action), Err(Refusal::NotHost(_))));
    }
    game.act(BOB, Action::Ready(true)).unwrap();
    assert!(game.act(ANN, Action::PassHost(1)).is_err());
    assert_eq!(game.phase(), Phase::Lost);
    assert_eq!(game.room.host(), None);

    for action in [
        Action::Configure(coop()),
        Action::Lock(true),
        Action::Remove(1),
    ] {
        game.act(ANN, action).unwrap();
    }
    assert!(game.room.settings().refereed);
    assert!(game.room.is_locked());
}

#[test]
fn a_seed_with_a_starting_area_repeats_boards_whatever_is_played() {
    let options = Options {
        starting_area: true,
        ..coop()
    }
    .on(Preset::EXPERT);
    let mut one = TestGame::with_source(options, Source::Seed(7));
    let mut other = TestGame::with_source(options, Source::Seed(7));
    for _ in 0..20 {
        assert_eq!(&one.dealt_layout, &other.dealt_layout);
        assert_eq!(one.rows(ANN), other.rows(ANN));
        one.hit_a_dealt_mine(ANN);
        other.clear(BOB);
        one.act(ANN, Action::Restart).unwrap();
        other.act(ANN, Action::Restart).unwrap();
    }
}

/// The results of the last stage that ended: each player's id, score and place, and whether they
/// won.
fn results(game: &TestGame) -> Vec<(u32, u64, u32, bool)> {
    let finished = game.finished_stages().pop().unwrap();
    finished
        .results
        .iter()
        .map(|result| (result.player.get(), result.score, result.place, result.won))
        .collect()
}

#[test]
fn results_name_everybody_who_took_part_with_the_best_first() {
    let mut race = TestGame::new(mode(Mode::Race), SMALL);
    race.join(CAT).unwrap();
    race.wait(3_000);
    race.join(DAN).unwrap();
    race.open(ANN, 0, 0);
    race.clear(CAT);
    race.clear(ANN);
    race.act(ANN, Action::Leave).unwrap();
    race.wait(60_000);
    assert_eq!(
        results(&race),
        [(3, 17, 1, true), (1, 17, 2, false), (2, 0, 3, false)]
    );

    let mut duel = TestGame::new(mode(Mode::Flags), SMALL);
    duel.wait(3_000);
    duel.open(ANN, 3, 0);
    duel.wait(5 * 30_000);
    assert_eq!(results(&duel), [(2, 0, 1, true), (1, 1, 2, false)]);

    let mut team = TestGame::new(coop(), SMALL);
    team.clear(BOB);
    assert_eq!(
        Vec::from_iter(
            results(&team)
                .iter()
                .map(|&(player, _, _, won)| (player, won))
        ),
        [(2, true), (1, true)]
    );
}

/// Lets a bot play in Ann's seat until the stage ends, and returns the sum of its delays.
fn play_as_bot(game: &mut TestGame, level: Level, rng: &mut ChaCha12Rng) -> Millis {
    let size = game.room.settings().size();
    let mut last_cell = size.cell(0, 0);
    let mut total_delay = 0;
    while !game.phase().is_over() {
        let view = game.room.bot_view(game.seat(ANN));
        let plan = Skill::of(level).next_move(&view, last_cell, rng).unwrap();
        last_cell = Some(plan.cell);
        total_delay += plan.delay;
        let (x, y) = size.xy(plan.cell);
        game.open(ANN, x, y);
    }
    total_delay
}

#[test]
fn a_bot_clears_boards_at_its_level_s_pace() {
    let rng = &mut ChaCha12Rng::seed_from_u64(1);
    for preset in [Preset::BEGINNER, Preset::INTERMEDIATE, Preset::EXPERT] {
        for &level in Level::ALL {
            let options = Options {
                starting_area: true,
                no_guess: true,
                lives: 999,
                ..coop()
            }
            .on(preset);
            let mut bbbv = 0;
            let mut ms = 0;
            // Larger boards take longer to play, so they get fewer games.
            let games = 2_000 / preset.size.area().max(200);
            for seed in 0..games {
                let mut game = TestGame::with_source(options, Source::Seed(seed.into()));
                ms += play_as_bot(&mut game, level, rng);
                bbbv += game.dealt_layout.unwrap().figures().bbbv;
            }
            let bbbv_per_second = f64::from(bbbv) / (ms as f64 / 1_000.0);
            let ratio = bbbv_per_second / level.pace();
            assert!(
                (0.85..1.15).contains(&ratio),
                "{level:?} on {}: {ratio}",
                preset.name
            );
        }
    }
}
