//! Tests of solver answers that arrive after the game has moved on. Each test holds an answer back,
//! as a slow solver would.

use super::*;

/// A solo game at `stage` in which help has been taken before.
fn unranked(stage: u32) -> pb::Snapshot {
    changed(solo(), |_, progress, _| {
        progress.stage = stage;
        progress.unranked = pb::Unranked::Hint.into();
    })
}

/// Presses a key and solves the query that it causes, but does not give the screen the answer.
fn hold_answer(game: &mut GameScreen, typed: char) -> SolverAnswer {
    game.input(key(KeyCode::Char(typed)), &LookAndFeel::default());
    let query = game.next_solver_query().expect("the key asks the solver");
    solve(query)
}

/// Returns a hint that the screen has not seen yet, and the cell that it points at.
fn hold_hint(game: &mut GameScreen) -> (SolverAnswer, (u32, u32)) {
    let answer = hold_answer(game, 'i');
    let SolverAnswer::Hint(Some(hint)) = &answer else {
        panic!("the answer is not a hint");
    };
    let cell = game.state.view.size().xy(hint.cell.unwrap());
    (answer, cell)
}

/// Passes `answer` to the screen, and checks that nothing changes.
#[track_caller]
fn assert_dropped(game: &mut GameScreen, answer: SolverAnswer) {
    let cursor = game.board.cursor();
    let shown = screen(game);
    game.on_solver_answer(answer);
    assert_eq!(game.board.cursor(), cursor);
    assert_eq!(screen(game), shown);
}

#[test]
fn keys_wait_for_a_hint_because_it_moves_the_cursor_but_not_for_the_odds() {
    let mut game = game(unranked(1));
    let (hint, _) = hold_hint(&mut game);
    assert!(game.is_solving_hint());
    game.on_solver_answer(hint);
    assert!(!game.is_solving_hint());

    hold_answer(&mut game, 'o');
    assert!(!game.is_solving_hint());
    game.input(key(KeyCode::Char('i')), &LookAndFeel::default());
    assert!(game.is_solving_hint(), "the hint is next in line");
}

#[test]
fn a_late_hint_is_shown_while_its_cell_is_still_hidden() {
    let mut game = game(unranked(1));
    let (answer, cell) = hold_hint(&mut game);
    feed_without_solver(&mut game, cells(&[]));
    game.on_solver_answer(answer);
    assert_eq!(game.board.cursor(), cell);
    assert!(screen(&mut game).contains("is safe"));
}

#[test]
fn a_hint_for_a_cell_that_was_opened_meanwhile_is_dropped() {
    let mut game = game(unranked(1));
    let (answer, (x, y)) = hold_hint(&mut game);
    feed_without_solver(&mut game, cells(&[(x, y, "1", 1)]));
    assert_dropped(&mut game, answer);
}

#[test]
fn a_hint_that_arrives_after_the_stage_has_ended_is_dropped() {
    let mut game = game(unranked(1));
    let (answer, _) = hold_hint(&mut game);
    let lost = changed(unranked(1), |_, progress, _| {
        progress.phase = pb::Phase::Lost.into();
    });
    feed_without_solver(&mut game, lost);
    assert_dropped(&mut game, answer);
}

#[test]
fn a_hint_for_an_earlier_stage_is_dropped_and_the_next_one_is_shown() {
    let mut game = game(unranked(1));
    let (answer, _) = hold_hint(&mut game);
    // The new stage has the same tiles, so only its number makes the hint stale.
    feed_without_solver(&mut game, unranked(2));
    assert_dropped(&mut game, answer);

    keys(&mut game, "i");
    assert!(screen(&mut game).contains("is safe"));
}

#[test]
fn odds_for_an_earlier_stage_are_dropped_and_asked_for_again() {
    let mut game = game(unranked(1));
    let answer = hold_answer(&mut game, 'o');
    assert!(matches!(answer, SolverAnswer::Odds(Some(_))));
    // Stage 2 is over, so the key switches the odds on although the solver is still busy.
    let lost = changed(unranked(2), |_, progress, _| {
        progress.phase = pb::Phase::Lost.into();
    });
    feed_without_solver(&mut game, lost);
    game.input(key(KeyCode::Char('o')), &LookAndFeel::default());
    assert_dropped(&mut game, answer);

    let without_odds = screen(&mut game);
    run_solver(&mut game);
    assert_ne!(screen(&mut game), without_odds);
}

#[test]
fn a_wrong_flag_never_has_the_colour_of_a_safe_cell() {
    let mut game = game(room(
        pb::Mode::Coop,
        pb::Phase::Playing,
        &["001##", "001F#", "111##", "#####"],
    ));
    let progress = solo().progress.map(|progress| pb::Progress {
        phase: pb::Phase::Lost.into(),
        ..progress
    });
    let runs = [
        (3, 0, "X", 1),
        (3, 1, "!", 0),
        (0, 3, "*", 0),
        (3, 3, "*", 0),
    ];
    feed(
        &mut game,
        pb::Delta {
            progress,
            ..cells(&runs)
        },
    );
    let look = LookAndFeel::default();
    let backend = drawn(80, 24, |buffer| paint(&mut game, &look, buffer));
    let flag = game.board.viewport.corner_of((3, 1)).unwrap();
    assert_eq!(Some(backend.buffer()[flag].bg), look.theme.bad().fg);
}
