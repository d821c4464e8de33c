//! Tests of how events appear on the screen, and of clicks outside the board.

use super::*;
use crate::form::{FormPurpose, RulesForm};
use crate::ui::DialogStep;

/// A click on the first character of `label`, in the last row that contains it.
fn click_on(screen: &str, label: &str) -> Input {
    let (row, line) = screen
        .lines()
        .enumerate()
        .filter(|(_, line)| line.contains(label))
        .last()
        .unwrap();
    let column = line[..line.find(label).unwrap()].chars().count();
    let kind = MouseEventKind::Down(MouseButton::Left);
    Input::Mouse(MouseEvent {
        kind,
        column: column as u16,
        row: row as u16,
        modifiers: KeyModifiers::NONE,
    })
}

fn click(game: &mut GameScreen, label: &str) {
    let press = click_on(&screen(game), label);
    input(game, press);
}

/// The glyph that is drawn for each cell of the 5 by 4 board, in a window of the given size.
fn glyphs(game: &mut GameScreen, look: &LookAndFeel, (width, height): (u16, u16)) -> Vec<String> {
    let backend = drawn(width, height, |buffer| paint(game, look, buffer));
    let viewport = &game.board.viewport;
    let middle = viewport.scale.middle();
    let glyph = |(left, top)| {
        backend.buffer()[(left + middle.0, top + middle.1)]
            .symbol()
            .to_owned()
    };
    (0..4)
        .map(|y| {
            (0..5)
                .map(|x| glyph(viewport.corner_of((x, y)).unwrap()))
                .collect()
        })
        .collect()
}

fn ended_solo_game(phase: pb::Phase, runs: &[(u32, u32, &str, u32)]) -> GameScreen {
    let mut game = game(solo());
    let safe_left = if phase == pb::Phase::Cleared { 0 } else { 8 };
    let progress = solo().progress.map(|progress| pb::Progress {
        phase: phase.into(),
        safe_left,
        ..progress
    });
    feed(
        &mut game,
        pb::Delta {
            progress,
            ..cells(runs)
        },
    );
    game
}

#[test]
fn an_animation_hides_no_cell_and_ends_within_a_second() {
    for size in [(12, 8), (30, 14), (80, 24), (200, 50)] {
        let mut game = game(room(pb::Mode::Versus, pb::Phase::Ready, &["#####"; 4]));
        let runs = [
            (0, 0, "001", 2),
            (0, 1, "001", 2),
            (0, 2, "111", 2),
            (3, 3, "X", 1),
        ];
        feed(
            &mut game,
            pb::Delta {
                players: vec![player(2, "bob", 9_999)],
                ..cells(&runs)
            },
        );
        let mut frames = Vec::new();
        while let Some(wait) = game.next_change() {
            game.state.now += wait;
            assert_eq!(
                glyphs(&mut game, &LookAndFeel::default(), size),
                ["  1▪▪", "  1▪▪", "111▪▪", "▪▪▪X▪"]
            );
            frames.push(drawn(size.0, size.1, |buffer| {
                paint(&mut game, &LookAndFeel::default(), buffer)
            }));
        }
        frames.dedup();
        assert!(frames.len() > 3 && game.state.now < 1_000);
    }
}

#[test]
fn without_animation_a_move_asks_for_no_further_frame_and_the_move_of_a_rival_stays_marked() {
    let look = LookAndFeel::default().with(Preferences {
        animation: Some(false),
        ..Default::default()
    });
    let mut game = GameScreen::new(Role::Private, &look);
    feed(&mut game, room(pb::Mode::Versus, pb::Phase::Ready, &OPENED));
    feed(
        &mut game,
        pb::Delta {
            players: vec![player(2, "bob", 999)],
            ..cells(&[(4, 0, "1", 2)])
        },
    );
    feed(&mut game, cells(&[(4, 1, "1", 1)]));
    assert_eq!(
        (screen(&mut game).matches(">1<").count(), game.next_change()),
        (1, None)
    );
}

#[test]
fn a_win_flags_the_mines_and_a_loss_keeps_the_position_until_the_solution_is_asked_for() {
    let mut won = ended_solo_game(pb::Phase::Cleared, &[(0, 3, "*11*1", 0)]);
    assert_eq!(
        glyphs(&mut won, &LookAndFeel::default(), (80, 24))[3],
        "⚑11⚑1"
    );
    assert!(screen(&mut won).contains("mines 0"));
    let mut lost = ended_solo_game(pb::Phase::Lost, &[(0, 3, "X", 1), (3, 3, "*", 0)]);
    assert_eq!(
        glyphs(&mut lost, &LookAndFeel::default(), (80, 24))[3],
        "X?✓●▪"
    );
    click(&mut lost, "x solution");
    assert_eq!(
        glyphs(&mut lost, &LookAndFeel::default(), (80, 24))[3],
        "X11●1"
    );
}

#[test]
fn a_hint_marks_the_numbers_that_prove_it() {
    let mut game = game(changed(solo(), |_, progress, _| {
        progress.unranked = pb::Unranked::Hint.into()
    }));
    keys(&mut game, "i");
    assert!(screen(&mut game).contains("(1)"));
}

#[test]
fn the_smiley_the_footer_and_a_question_take_clicks() {
    let mut game = game(solo());
    click(&mut game, "i hint");
    assert!(screen(&mut game).contains("is safe"));
    click(&mut game, ":)");
    click(&mut game, "y yes");
    assert_eq!(requests(&mut game), [RoomRequest::Restart(1)]);
}

#[test]
fn a_form_is_filled_in_by_the_mouse() {
    let mut form = RulesForm::new(
        FormPurpose::Bots,
        sweepers_core::room::plan::multiplayer_defaults(),
    );
    let look = LookAndFeel::default();
    let mut click = |label| {
        let shown = text(&drawn(80, 24, |buffer| paint(&mut form, &look, buffer)));
        form.input(click_on(&shown, label), &look)
    };
    for label in ["< medium", "Bots  ", "1 >", "2 >"] {
        click(label);
    }
    let DialogStep::Done(filled) = click("Enter play") else {
        panic!("not done")
    };
    assert_eq!(
        (filled.skill.to_string().as_str(), filled.bots),
        ("easy", 3)
    );
}

#[test]
fn chat_scrolls_and_stays_put_while_more_is_said() {
    let said = |numbers: std::ops::Range<u32>| pb::Delta {
        log: numbers
            .map(|number| log_line(pb::LogKind::Chat, "bob", &format!("line {number}.")))
            .collect(),
        ..cells(&[])
    };
    let mut game = game(versus());
    feed(&mut game, said(0..30));
    keys(&mut game, &"[".repeat(20));
    feed(&mut game, said(30..32));
    let shown = screen(&mut game);
    assert!(
        shown.contains("line 9.") && !shown.contains("line 10.") && shown.contains("22 newer"),
        "{shown}"
    );
}
