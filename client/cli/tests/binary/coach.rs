//! Statistics, reviews and drills, in line mode.

use serde_json::Value;

use crate::support::TempHome;

#[test]
fn a_lost_game_is_explained_and_can_be_played_on_from_before_its_mine() {
    let home = TempHome::new();
    let printed = home.run(
        "solo --board small.txt",
        "review\nopen 0 0\nopen 3 0\nreview\n",
    );
    assert!(
        printed.contains("you can review a game once")
            && printed.contains("Cell 3,0: A needless guess: this cell had a 56% chance"),
        "{printed}"
    );
    assert!(
        home.run("review", "")
            .contains("The pattern to practise is: 1-1.")
    );
    assert!(
        home.run("review --before-mine", "board")
            .contains("safe cells left 8,")
    );
    assert_eq!(
        home.json("stats", ""),
        [] as [Value; 0],
        "prepared boards do not count"
    );
}

#[test]
fn a_replay_of_the_first_release_is_reviewed_from_its_cells() {
    let home = TempHome::new();
    home.write(
        "old",
        include_bytes!("../../../core/tests/fixtures/format-1.replay"),
    );
    let moves = home.json("review old", "")[0]["moves"].clone();
    assert_eq!(moves[0]["verdict"], "first");
    assert_eq!(moves[2]["x"], 0);
    assert_eq!(moves[2]["y"], 3);
}

#[test]
fn a_replay_with_moves_keeps_its_wasted_click_and_its_fatal_chord() {
    let home = TempHome::new();
    let kept = include_bytes!("../../../core/tests/fixtures/format-1-with-moves.replay");
    home.write("kept", kept);
    home.run(
        "solo --board small.txt",
        "open 0 0\nopen 0 0\nflag 3 1\nchord 2 0\n",
    );
    for command in ["review kept", "review"] {
        let review = &home.json(command, "")[0];
        let fatal = &review["moves"][1];
        assert_eq!(review["clicks"], 4);
        assert_eq!(fatal["x"], 3);
        assert_eq!(fatal["verdict"], "needless");
    }
}

#[test]
fn a_name_is_not_a_spreadsheet_formula_in_a_csv_export() {
    let home = TempHome::new();
    home.run("solo 3x3 --mines 8 --name =cmd", "open 1 1\n");
    assert_eq!(
        home.run("stats --csv", "")
            .matches("3x3 with 8 mines,'=cmd,")
            .count(),
        1
    );
}

#[test]
fn a_newcomers_drills_teach_the_game_and_are_remembered() {
    let home = TempHome::new();
    let printed = home.run("drill", "nonsense\nskip\n");
    assert!(
        printed.contains("A number counts the mines") && printed.contains("Satisfied number:"),
        "{printed}"
    );
    assert!(
        home.json("drill", "")[0]["question"]
            .as_str()
            .unwrap()
            .contains("Satisfied number:")
    );
    assert!(home.run("drill 1-2-1", "").contains("1-2-1: The mines lie"));
    assert!(home.stderr_of("drill 3-3").contains("reduced-1-2"));
}

#[test]
fn a_window_keeps_the_drills_that_another_has_saved_meanwhile() {
    let home = TempHome::new();
    let introduces_1_2_1 = || home.run("drill 1-2-1", "").contains("1-2-1: The mines lie");
    let mut first_window = home.start("drill 1-1");
    first_window.wait_for_line("The board has");

    home.run("drill 1-2-1", "skip\n");
    assert!(!introduces_1_2_1());

    first_window.type_line("skip");
    first_window.wait_for_line("Here is the answer");
    first_window.quit();
    assert!(!introduces_1_2_1());
}

#[test]
fn an_export_without_games_has_its_headings() {
    let csv = TempHome::new().run("stats --csv", "");
    assert!(
        csv.starts_with("board,name,") && csv.lines().count() == 1,
        "{csv}"
    );
}
