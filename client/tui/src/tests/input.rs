//! Tests of what keys and mouse buttons do.

use MouseButton::{Left, Middle, Right};
use MouseEventKind::{Down, Drag, Up};
use MoveKind::{Chord, Flag, Open, Question, Unflag};

use super::*;

#[test]
fn keys_move_open_chord_and_toggle_marks() {
    let mut game = game(versus());
    keys(&mut game, "HK lld ff");
    keys(&mut game, "s aaaasje");
    input(&mut game, key(KeyCode::Right));
    keys(&mut game, "e");
    assert_eq!(
        moves(&mut game),
        [
            (Chord, 0, 0),
            (Unflag, 3, 0),
            (Flag, 3, 0),
            (Open, 3, 1),
            (Question, 0, 3),
            (Unflag, 1, 3)
        ]
    );
}

#[test]
fn the_next_undecided_cell_is_an_unmarked_one_beside_an_open_cell() {
    let mut game = game(versus());
    let stops = "nnnN".chars().map(|typed| {
        keys(&mut game, &typed.to_string());
        game.board.cursor()
    });
    assert_eq!(stops.collect::<Vec<_>>(), [(3, 2), (0, 3), (1, 3), (0, 3)]);
}

#[test]
fn left_opens_on_release_and_right_flags_on_the_press() {
    let mut game = game(versus());
    mouse(&mut game, Down(Left), 4, 0);
    mouse(&mut game, Drag(Left), 4, 1);
    assert_eq!(moves(&mut game), [], "dragging is off unless asked for");
    mouse(&mut game, Up(Left), 4, 1);
    mouse(&mut game, Down(Right), 4, 3);
    assert_eq!(moves(&mut game), [(Open, 4, 1), (Flag, 4, 3)]);
}

#[test]
fn middle_both_buttons_or_a_click_on_a_number_chord_once() {
    let gestures: [&[_]; 4] = [
        &[Down(Middle), Up(Middle)],
        &[Down(Left), Down(Right), Up(Left), Up(Right)],
        &[Down(Right), Down(Left), Up(Right), Up(Left)],
        &[Down(Left), Up(Left)],
    ];
    for gesture in gestures {
        let mut game = game(versus());
        for &kind in gesture {
            mouse(&mut game, kind, 2, 0);
        }
        assert_eq!(moves(&mut game), [(Chord, 2, 0)]);
    }
}

#[test]
fn a_click_that_loses_the_race_for_its_cell_does_not_chord() {
    let mut game = game(versus());
    mouse(&mut game, Down(Left), 3, 1);
    feed(&mut game, cells(&[(3, 1, "1", 2)]));
    mouse(&mut game, Up(Left), 3, 1);
    assert_eq!(moves(&mut game), []);
}

#[test]
fn a_fast_drag_opens_every_cell_on_the_way_and_flag_mode_flags() {
    let mut game = game(versus());
    keys(&mut game, "z");
    for (kind, y) in [(Down(Left), 0), (Drag(Left), 3), (Up(Left), 3)] {
        mouse(&mut game, kind, 4, y);
    }
    assert_eq!(moves(&mut game), [0, 1, 2, 3].map(|y| (Open, 4, y)));
    keys(&mut game, "v");
    for kind in [Down(Left), Up(Left)] {
        mouse(&mut game, kind, 0, 3);
    }
    assert_eq!(moves(&mut game), [(Flag, 0, 3)]);
}

#[test]
fn a_flag_shows_at_once_and_the_server_settles_it() {
    let flags = |game: &mut GameScreen| screen(game).matches('⚑').count();
    let mut game = game(versus());
    keys(&mut game, "LJfkf");
    assert_eq!(flags(&mut game), 3);
    game.on_session_event(SessionEvent::Settled {
        moves: 1,
        version: 2,
    })
    .unwrap();
    assert_eq!(flags(&mut game), 3, "answered, but not yet in the feed");
    feed(&mut game, cells(&[(4, 3, "F", 1)]));
    game.on_session_event(SessionEvent::Settled {
        moves: 1,
        version: 0,
    })
    .unwrap();
    assert_eq!(flags(&mut game), 2, "the second was refused");
}

#[test]
fn playing_again_asks_only_before_it_wipes_the_game_of_others() {
    let mut out = versus();
    out.players[0].out = true;
    for (room, typed, expected) in [
        (solo(), "r", vec![]),
        (solo(), "ry", vec![RoomRequest::Restart(1)]),
        (versus(), "rn", vec![]),
        (versus(), "ry", vec![RoomRequest::Restart(1)]),
        (out, "r", vec![RoomRequest::Join(String::new())]),
    ] {
        let mut game = game(room);
        keys(&mut game, typed);
        assert_eq!(requests(&mut game), expected);
    }
}

#[test]
fn a_host_is_warned_before_quitting_under_guests() {
    let mut game = game(versus());
    game.state.role = hosting();
    keys(&mut game, "qn");
    input(&mut game, Input::Interrupt);
    assert!(game.take_effects().is_empty() && screen(&mut game).contains("Stop hosting?"));
    keys(&mut game, "y");
    assert_eq!(game.take_effects(), [Effect::Quit]);
}

#[test]
fn chat_is_typed_without_playing_and_can_be_muted() {
    let mut game = game(versus());
    keys(&mut game, "tf q\nm");
    assert_eq!(
        game.take_effects(),
        [Effect::Send(Outgoing::Request(RoomRequest::Say(
            "f q".into()
        )))]
    );
    assert!(!screen(&mut game).contains("good luck"));
}

#[test]
fn help_that_the_server_refuses_is_explained_and_not_asked_for_again() {
    let mut game = game(versus());
    game.input(key(KeyCode::Char('o')), &LookAndFeel::default());
    assert!(matches!(
        game.next_solver_query(),
        Some(SolverQuery::Server(_))
    ));
    let refusal = sweepers_api::Status::failed_precondition("hints are for solo games");
    game.on_solver_answer(SolverAnswer::Refused(refusal));
    assert!(screen(&mut game).contains("Hints are for solo games."));
    feed_without_solver(&mut game, cells(&[(4, 0, "1", 2)]));
    assert!(game.next_solver_query().is_none());
}

#[test]
fn a_hint_waits_until_the_feed_shows_the_moves_before_it() {
    let mut game = game(solo());
    game.board.go_to((4, 0));
    keys(&mut game, " i");
    assert!(!screen(&mut game).contains("is safe"));
    let settled = SessionEvent::Settled {
        moves: 1,
        version: 2,
    };
    game.on_session_event(settled).unwrap();
    feed(&mut game, cells(&[(4, 0, "1", 1)]));
    assert!(screen(&mut game).contains("is safe"));
}

#[test]
fn a_review_waits_while_others_still_compete() {
    let mut game = game(versus());
    feed(&mut game, cells(&[(3, 3, "X", 1)]));
    assert!(!screen(&mut game).contains("orced"));
    let progress = versus().progress.map(|progress| pb::Progress {
        phase: pb::Phase::Cleared.into(),
        countdown_ms: 1,
        ..progress
    });
    feed(
        &mut game,
        pb::Delta {
            progress,
            ..cells(&[])
        },
    );
    assert!(screen(&mut game).contains("A needless guess"));
}

#[test]
fn the_screen_changes_by_itself_only_for_a_clock() {
    assert_eq!(
        game(room(pb::Mode::Coop, pb::Phase::Ready, &OPENED)).next_change(),
        None
    );
    let mut game = game(versus());
    assert_eq!(game.next_change(), Some(500));
    game.state.now = 3_600_000;
    assert!(screen(&mut game).contains("1:01:01"));
}

#[test]
fn the_wheel_scrolls_and_clicks_follow_it() {
    let mut game = game(room(
        pb::Mode::Coop,
        pb::Phase::Ready,
        &vec!["#".repeat(100); 100],
    ));
    let (x, y) = game.board.viewport.origin;
    for kind in [MouseEventKind::ScrollDown, Down(Left), Up(Left)] {
        mouse(&mut game, kind, 0, 0);
    }
    assert_eq!(moves(&mut game), [(Open, x, y + 3)]);
}

#[test]
fn a_replay_steps_seeks_and_runs_to_its_end() {
    let mut replay = playback();
    let top_row_after = |replay: &mut ReplayScreen, code| {
        replay.input(key(code), &LookAndFeel::default());
        replay.game.state.view.rows()[0].clone()
    };
    assert_eq!(top_row_after(&mut replay, KeyCode::End), "001F#");
    assert_eq!(
        [(); 3].map(|()| top_row_after(&mut replay, KeyCode::Left)),
        ["001F#", "001F#", "001##"]
    );
    assert_eq!(top_row_after(&mut replay, KeyCode::Home), "#####");
    replay.input(key(KeyCode::Char(' ')), &LookAndFeel::default());
    replay.advance(std::time::Duration::from_secs(60));
    assert!(replay.game.state.view.phase().is_over());
}

#[test]
fn whose_cell_it_is_can_be_read_without_colour() {
    let mut game = game(versus());
    mouse(&mut game, MouseEventKind::Moved, 0, 0);
    assert!(screen(&mut game).contains(" opened by bob "));
    for x in [2, 4] {
        mouse(&mut game, MouseEventKind::Moved, x, 0);
        assert!(
            !screen(&mut game).contains("opened by"),
            "it is Ann's own, or hidden"
        );
    }
}

#[test]
fn a_line_is_edited_anywhere_and_holds_no_more_than_its_limit() {
    let mut game = game(versus());
    keys(&mut game, "tgod game");
    let edits = [
        KeyCode::Home,
        KeyCode::Right,
        KeyCode::Char('o'),
        KeyCode::Char('\u{202e}'),
        KeyCode::End,
    ];
    for code in edits {
        input(&mut game, key(code));
    }
    keys(&mut game, &"!".repeat(300));
    assert!(
        !screen(&mut game).contains("good game"),
        "the end, with the caret, is in view"
    );
    input(&mut game, key(KeyCode::Home));
    assert!(screen(&mut game).contains("say: good game!"));
    keys(&mut game, "\n");
    assert_eq!(
        requests(&mut game),
        [RoomRequest::Say(format!("good game{}", "!".repeat(191)))]
    );
}

#[test]
fn both_buttons_never_open_wherever_they_went_down() {
    const OFF_BOARD: u16 = 9;
    let gestures: [&[_]; 4] = [
        &[
            (Down(Right), OFF_BOARD),
            (Drag(Right), 4),
            (Down(Left), 4),
            (Up(Left), 4),
        ],
        &[
            (Down(Left), 4),
            (Drag(Left), OFF_BOARD),
            (Down(Right), OFF_BOARD),
            (Drag(Left), 4),
            (Up(Left), 4),
        ],
        &[
            (Down(Right), 2),
            (Down(Left), 2),
            (Up(Left), 2),
            (Down(Left), 4),
            (Up(Left), 4),
        ],
        &[(Down(Middle), 4), (Down(Left), 4), (Up(Left), 4)],
    ];
    for gesture in gestures {
        let mut game = game(versus());
        for &(kind, x) in gesture {
            mouse(&mut game, kind, x, 0);
        }
        assert!(
            moves(&mut game).iter().all(|(kind, ..)| *kind == Chord),
            "{gesture:?}"
        );
    }
}

#[test]
fn a_paste_goes_into_the_chat_or_nowhere() {
    let mut game = game(versus());
    let paste = || Input::Paste("hello\r\nsee you \x1ball f\n".to_owned());
    input(&mut game, paste());
    keys(&mut game, "t");
    input(&mut game, paste());
    assert_eq!(game.take_effects(), []);
    keys(&mut game, "\n");
    assert_eq!(
        requests(&mut game),
        [RoomRequest::Say("hello see you all f".to_owned())]
    );
}

#[test]
fn leaving_and_restarting_ask_once_something_is_at_stake() {
    let just_started = |mut room: pb::Snapshot| {
        room.progress.as_mut().unwrap().elapsed_ms = 9_000;
        room
    };
    for (room, typed, expected) in [
        (just_started(solo()), "r", Some(RoomRequest::Restart(1))),
        (just_started(solo()), "Q", Some(RoomRequest::Leave)),
        (solo(), "QQ", None),
        (just_started(versus()), "Q", None),
        (just_started(versus()), "QY", Some(RoomRequest::Leave)),
    ] {
        let mut game = game(room);
        keys(&mut game, typed);
        assert_eq!(requests(&mut game), Vec::from_iter(expected), "{typed}");
    }
}

#[test]
fn a_letter_of_another_script_says_why_it_does_nothing() {
    let mut game = game(versus());
    keys(&mut game, "а");
    assert!(screen(&mut game).contains("Try switching to a"));
}

#[test]
fn a_setting_turns_off_the_question_before_a_restart_but_not_among_people() {
    let look = LookAndFeel::default().with(Preferences {
        confirm_restart: Some(false),
        ..Default::default()
    });
    for (room, expected) in [(solo(), vec![RoomRequest::Restart(1)]), (versus(), vec![])] {
        let mut game = game(room);
        game.input(key(KeyCode::Char('r')), &look);
        assert_eq!(requests(&mut game), expected);
    }
}

#[test]
fn the_help_scrolls_and_lists_only_the_keys_that_work() {
    let help = |room| {
        let mut game = game(room);
        keys(&mut game, "?");
        let mut text = screen(&mut game);
        for _ in 0..3 {
            keys(&mut game, " ");
            text += &screen(&mut game);
        }
        text
    };
    let alone = help(solo());
    assert!(alone.contains("why it is safe") && alone.contains("3BV/s") && !alone.contains("chat"));
    let against_bob = help(versus());
    assert!(against_bob.contains("say something") && !against_bob.contains("why it is safe"));
}
