//! What somebody who runs a competition relies on.

use rand::SeedableRng;
use sweepers_game::*;

use crate::table::*;

#[test]
fn a_referee_is_host_without_a_seat_and_no_player_ever_is() {
    let options = Options {
        refereed: true,
        wait_for_host: true,
        countdown_ms: Some(0),
        ..coop()
    };
    let mut table = Table::empty(options, Source::Layout(Layout::from_rows(SMALL).unwrap()));
    assert_eq!(table.join(ANN), Err(Refusal::Referee));
    table.join(BOB).unwrap();
    table.act(ANN, Action::Start).unwrap();
    assert_eq!(
        table.act(ANN, Action::Open { x: 0, y: 0 }),
        Err(Refusal::NotSeated)
    );
    table.open(BOB, 3, 0);
    for action in [
        Action::Restart,
        Action::Lock(true),
        Action::Configure(coop()),
        Action::PassHost(1),
    ] {
        assert!(matches!(table.act(BOB, action), Err(Refusal::NotHost(_))));
    }
    table.act(BOB, Action::Ready(true)).unwrap();
    assert!(table.act(ANN, Action::PassHost(1)).is_err());
    assert_eq!((table.phase(), table.room.host()), (Phase::Lost, None));

    for action in [
        Action::Configure(coop()),
        Action::Lock(true),
        Action::Remove(1),
    ] {
        table.act(ANN, action).unwrap();
    }
    assert!(table.room.settings().refereed && table.room.is_locked());
}

#[test]
fn a_seed_with_a_starting_area_repeats_boards_whatever_is_played() {
    let options = Options {
        starting_area: true,
        ..coop()
    }
    .on(Preset::EXPERT);
    let [mut one, mut other] = [(); 2].map(|()| Table::with(options, Source::Seed(7)));
    for _ in 0..20 {
        assert_eq!((&one.dealt, one.rows(ANN)), (&other.dealt, other.rows(ANN)));
        one.hit_a_dealt_mine(ANN);
        other.clear(BOB);
        one.act(ANN, Action::Restart).unwrap();
        other.act(ANN, Action::Restart).unwrap();
    }
}

fn results(table: &Table) -> Vec<(u32, u64, u32, bool)> {
    let finished = table
        .history
        .iter()
        .rev()
        .find_map(|step| step.finished.as_ref())
        .unwrap();
    finished
        .results
        .iter()
        .map(|it| (it.player.get(), it.score, it.place, it.won))
        .collect()
}

#[test]
fn results_name_everybody_who_took_part_with_the_best_first() {
    let mut race = Table::new(mode(Mode::Race), SMALL);
    race.join(CAT).unwrap();
    race.wait(3_000);
    race.join(Identity([4; 32])).unwrap();
    race.open(ANN, 0, 0);
    race.clear(CAT);
    race.clear(ANN);
    race.act(ANN, Action::Leave).unwrap();
    race.wait(60_000);
    assert_eq!(
        results(&race),
        [(3, 17, 1, true), (1, 17, 2, false), (2, 0, 3, false)]
    );

    let mut duel = Table::new(mode(Mode::Flags), SMALL);
    duel.wait(3_000);
    duel.open(ANN, 3, 0);
    duel.wait(5 * 30_000);
    assert_eq!(results(&duel), [(2, 0, 1, true), (1, 1, 2, false)]);

    let mut team = Table::new(coop(), SMALL);
    team.clear(BOB);
    assert_eq!(
        Vec::from_iter(results(&team).iter().map(|it| (it.0, it.3))),
        [(2, true), (1, true)]
    );
}

#[test]
fn a_bot_clears_boards_at_its_level_s_pace() {
    let rng = &mut rand_chacha::ChaCha12Rng::seed_from_u64(1);
    for preset in [Preset::BEGINNER, Preset::INTERMEDIATE, Preset::EXPERT] {
        for &level in Level::ALL {
            let options = Options {
                starting_area: true,
                no_guess: true,
                lives: 999,
                ..coop()
            }
            .on(preset);
            let (mut bbbv, mut ms) = (0, 0);
            for seed in 0..2_000 / preset.size.area().max(200) {
                let mut table = Table::with(options, Source::Seed(seed.into()));
                let mut last = preset.size.cell(0, 0).unwrap();
                while !table.phase().is_over() {
                    let tiles: Vec<_> = table
                        .rows(ANN)
                        .concat()
                        .chars()
                        .flat_map(Tile::from_char)
                        .collect();
                    let position =
                        Position::new(preset.size, preset.mines, |cell| tiles[cell.index()]);
                    let plan = level.sweep(&position, last, rng).unwrap();
                    (last, ms) = (plan.cell, ms + plan.delay);
                    table.open(ANN, preset.size.xy(last).0, preset.size.xy(last).1);
                }
                bbbv += table.dealt.unwrap().figures().bbbv;
            }
            let ratio = f64::from(bbbv) / (ms as f64 / 1_000.0) / level.pace();
            assert!(
                (0.85..1.15).contains(&ratio),
                "{level:?} on {}: {ratio}",
                preset.name
            );
        }
    }
}
