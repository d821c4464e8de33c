//! Statistics, reviews, drills and videos, in line mode.

use serde_json::{Value, json};

use crate::*;

impl Home {
    fn json(&self, arguments: &str, typed: &str) -> Vec<Value> {
        let printed = self.run(&format!("{arguments} --json"), typed);
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn error(&self, arguments: &str) -> String {
        String::from_utf8(self.try_run(arguments, "").stderr).unwrap()
    }
}

/// An EVF file of version 3 on `small.txt`, with a left click each second.
fn video(clicks: &[(u16, u16)]) -> Vec<u8> {
    let time = |second: usize| (second as u32 * 1_000).to_be_bytes()[1..].to_vec();
    let mut bytes = [vec![3, 0, 0, 4, 5, 0, 3, 16, 0, 0, 0, 9], time(clicks.len() - 1)].concat();
    bytes.extend([0; 8]);
    bytes.extend([0b0001_0000, 0b0000_0001, 0b0010_0000]);
    for (second, (x, y)) in clicks.iter().enumerate() {
        for button in [2, 3] {
            bytes.extend(
                [&[button][..], &time(second), &(x * 16).to_be_bytes(), &(y * 16).to_be_bytes()].concat(),
            );
        }
    }
    bytes.push(255);
    bytes
}

#[test]
fn a_video_is_a_board_a_replay_and_a_review() {
    let (home, whole) = (Home::new(), video(&[(0, 0), (0, 0), (3, 0)]));
    let write = |name: &str, bytes: &[u8]| std::fs::write(home.0.path().join(name), bytes).unwrap();
    write("game.evf", &whole);
    assert_eq!(home.run("board game.evf --to text", ""), SMALL);
    assert!(home.run("replay game.evf", "").contains("The stage is lost, after 00:02.000"));
    let review = &home.json("review game.evf", "")[0];
    assert_eq!((&review["clicks"], &review["completed"]), (&json!(3), &json!(false)));
    assert_eq!(
        (&review["moves"][0]["verdict"], &review["moves"][1]["verdict"]),
        (&json!("first"), &json!("needless"))
    );

    for length in (0..whole.len()).step_by(7) {
        write("cut.evf", &whole[..length]);
        assert_eq!(
            home.error("review cut.evf"),
            "sweepers: cannot play cut.evf: this EVF video is damaged or cut short\n"
        );
    }
    write("other.mvf", &[0x11, 0x4d, 0, 0xff]);
    for command in ["review", "replay", "board", "solo --board"] {
        assert!(
            home.error(&format!("{command} other.mvf")).contains("MVF videos cannot be played"),
            "{command}"
        );
    }
}

#[test]
fn a_lost_game_is_explained_and_can_be_played_on_from_before_its_mine() {
    let home = Home::new();
    let told = home.run("solo --board small.txt", "review\nopen 0 0\nopen 3 0\nreview\n");
    assert!(
        told.contains("a review comes once") && told.contains("A needless guess: 3,0 had a risk of 56%"),
        "{told}"
    );
    assert!(home.run("review", "").contains("Most worth practising: 1-1."));
    assert!(home.run("review --before-mine", "board").contains("safe cells left 8,"));
    assert_eq!(home.json("stats", ""), [] as [Value; 0], "prepared boards do not count");
}

#[test]
fn a_replay_of_the_first_release_is_reviewed_from_its_cells() {
    let home = Home::new();
    std::fs::write(home.0.path().join("old"), include_bytes!("../../play/tests/fixtures/format-1.replay"))
        .unwrap();
    let moves = home.json("review old", "")[0]["moves"].clone();
    assert_eq!(
        (&moves[0]["verdict"], &moves[2]["x"], &moves[2]["y"]),
        (&json!("first"), &json!(0), &json!(3))
    );
}

#[test]
fn a_replay_with_moves_keeps_its_wasted_click_and_its_fatal_chord() {
    let home = Home::new();
    let kept = include_bytes!("../../play/tests/fixtures/format-1-with-moves.replay");
    std::fs::write(home.0.path().join("kept"), kept).unwrap();
    home.run("solo --board small.txt", "open 0 0\nopen 0 0\nflag 3 1\nchord 2 0\n");
    for command in ["review kept", "review"] {
        let review = &home.json(command, "")[0];
        let fatal = &review["moves"][1];
        assert_eq!(
            (&review["clicks"], &fatal["x"], &fatal["verdict"]),
            (&json!(4), &json!(3), &json!("needless"))
        );
    }
}

#[test]
fn games_in_a_second_database_count_and_a_name_stays_text() {
    let home = Home::new();
    let win = || home.run("solo 3x3 --mines 8 --new --name =cmd", "open 1 1\nrestart\nrestart\n");
    win();
    let mut other = home.command("solo beginner --new").spawn().unwrap();
    std::io::Read::read_exact(other.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    assert!(win().contains("kept apart"));
    drop(other.stdin.take());
    other.wait().unwrap();
    let tally = &home.json("stats", "")[0];
    assert_eq!(
        (&tally["games"], &tally["streak"], &tally["history"][1]["end"]),
        (&json!(2), &json!(2), &json!("won"))
    );
    assert_eq!(home.run("stats --csv", "").matches("3x3 with 8 mines,'=cmd,").count(), 2);
}

#[test]
fn the_last_game_is_found_in_a_second_database() {
    let home = Home::new();
    let mut other = home.command("solo beginner --new").spawn().unwrap();
    std::io::Read::read_exact(other.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    home.run("solo 3x3 --mines 8 --new", "open 1 1\n");
    drop(other.stdin.take());
    other.wait().unwrap();
    assert!(home.run("review", "").contains("1 move"));
}

#[test]
fn a_newcomers_drills_teach_the_game_and_are_remembered() {
    let home = Home::new();
    let told = home.run("drill", "nonsense\nskip\n");
    assert!(told.contains("A number counts the mines") && told.contains("Satisfied number:"), "{told}");
    assert!(home.json("drill", "")[0]["question"].as_str().unwrap().contains("Satisfied number:"));
    assert!(home.run("drill 1-2-1", "").contains("1-2-1: The mines lie"));
    assert!(home.error("drill 3-3").contains("reduced-1-2"));
}
