//! Videos that other programs have recorded.

use crate::support::{SMALL_BOARD, TempHome};

/// The kinds of EVF event that make up a click with each button: its press and its release.
const LEFT: [u8; 2] = [2, 3];
const RIGHT: [u8; 2] = [4, 5];
/// The mines of `small.txt`, with one bit for each cell.
const MINES: [u8; 3] = [0b0001_0000, 0b0000_0001, 0b0010_0000];
/// The part of the header that both versions share: 4 rows, 5 columns, 3 mines, cells of 16 pixels,
/// the standard mode and a 3BV of 9.
const BOARD_HEADER: [u8; 9] = [4, 5, 0, 3, 16, 0, 0, 0, 9];

/// An EVF file of version 3 on `small.txt`, with a left click each second.
fn evf_3(clicks: &[(u16, u16)]) -> Vec<u8> {
    // A time is in milliseconds, and takes three bytes.
    let time = |second: usize| (second as u32 * 1_000).to_be_bytes()[1..].to_vec();
    let mut bytes = vec![3, 0, 0];
    bytes.extend(BOARD_HEADER);
    bytes.extend(time(clicks.len() - 1));
    bytes.extend([0; 8]);
    bytes.extend(MINES);
    for (second, (x, y)) in clicks.iter().enumerate() {
        for kind in LEFT {
            bytes.push(kind);
            bytes.extend(time(second));
            bytes.extend((x * 16).to_be_bytes());
            bytes.extend((y * 16).to_be_bytes());
        }
    }
    bytes.push(255);
    bytes
}

#[test]
fn a_video_is_a_board_a_replay_and_a_review() {
    let home = TempHome::new();
    let whole = evf_3(&[(0, 0), (0, 0), (3, 0)]);
    home.write("game.evf", &whole);
    assert_eq!(home.run("board game.evf --to text", ""), SMALL_BOARD);
    assert!(
        home.run("replay game.evf", "")
            .contains("The stage is lost, after 00:02.000")
    );
    let review = &home.json("review game.evf", "")[0];
    assert_eq!(review["clicks"], 3);
    assert_eq!(review["completed"], false);
    assert_eq!(review["moves"][0]["verdict"], "first");
    assert_eq!(review["moves"][1]["verdict"], "needless");

    // The video library panics on some of these files, which must print nothing but our message.
    for length in (0..whole.len()).step_by(7) {
        home.write("cut.evf", &whole[..length]);
        assert_eq!(
            home.stderr_of("review cut.evf"),
            "sweepers: cannot play cut.evf: this EVF video is damaged or cut short\n"
        );
    }
    home.write("other.mvf", [0x11, 0x4d, 0, 0xff]);
    for command in ["review", "replay", "board", "solo --board"] {
        assert!(
            home.stderr_of(&format!("{command} other.mvf"))
                .contains("MVF videos cannot be played"),
            "{command}"
        );
    }
}

/// These clear `small.txt`, and end with the cell at 4,3.
const SAFE_CELLS: [(i16, i16); 9] = [
    (0, 0),
    (4, 0),
    (3, 1),
    (4, 1),
    (3, 2),
    (4, 2),
    (1, 3),
    (2, 3),
    (4, 3),
];

/// An EVF file of version 4 on `small.txt`. `other_event` comes after every click.
fn evf_4(is_won: bool, clicks: &[([u8; 2], (i16, i16))], other_event: &[u8]) -> Vec<u8> {
    let mut bytes = vec![4, u8::from(is_won) << 7, 0];
    bytes.extend(BOARD_HEADER);
    // The duration in milliseconds, and the country.
    bytes.extend(1_024_u32.to_be_bytes());
    bytes.extend(b"XX");
    // Two timestamps, four empty texts and no device id. Then the mines, and no metrics.
    bytes.extend([0; 22]);
    bytes.extend(MINES);
    bytes.extend([0, 0]);
    let mut mouse = (0, 0);
    for &(button, (x, y)) in clicks {
        for kind in button {
            bytes.extend([kind, 50]);
            bytes.extend(((x - mouse.0) * 16).to_be_bytes());
            bytes.extend(((y - mouse.1) * 16).to_be_bytes());
            mouse = (x, y);
        }
        bytes.extend(other_event);
    }
    bytes.extend([0, 0, 0]);
    bytes
}

fn home_with(video: &[u8]) -> TempHome {
    let home = TempHome::new();
    home.write("game.evf", video);
    home
}

#[test]
fn events_that_are_not_the_mouse_s_do_not_change_the_result() {
    let board_event = [101, 0, 0, 0].to_vec();
    let number_metric = [200, 0, 39, 16, 0, 0, 0, 0, 0, 0, 0, 0].to_vec();
    let text_metric = [201, 0, 39, 16, b'a', 0].to_vec();
    for event in [Vec::new(), board_event, number_metric, text_metric] {
        let home = home_with(&evf_4(true, &SAFE_CELLS.map(|cell| (LEFT, cell)), &event));
        let review = &home.json("review game.evf", "")[0];
        assert_eq!(review["completed"], true, "{event:?}");
        assert_eq!(review["clicks"], 9, "{event:?}");
    }
}

#[test]
fn a_third_right_click_clears_a_question_mark() {
    let mut clicks = SAFE_CELLS.map(|cell| (LEFT, cell)).to_vec();
    clicks.splice(1..1, [(RIGHT, (4, 3)); 3]);
    let home = home_with(&evf_4(true, &clicks, &[]));
    assert_eq!(home.json("review game.evf", "")[0]["completed"], true);
    let frames = home.json("replay game.evf", "");
    let kinds = Vec::from_iter(frames[2..5].iter().map(|frame| &frame["moves"][0]["kind"]));
    assert_eq!(kinds, ["flag", "question", "unflag"]);
}

#[test]
fn a_video_that_disagrees_with_its_clicks_or_is_newer_is_refused_with_a_reason() {
    let winning = SAFE_CELLS.map(|cell| (LEFT, cell));
    let mut newer = evf_4(true, &winning, &[]);
    newer[0] = 5;
    for (video, why) in [
        (evf_4(true, &winning[..8], &[]), "says that it was won"),
        (evf_4(false, &winning, &[]), "says that it was not won"),
        (newer, "has version 5, which is newer"),
    ] {
        let home = home_with(&video);
        for command in ["review", "replay", "board"] {
            assert!(
                home.stderr_of(&format!("{command} game.evf")).contains(why),
                "{command}: {why}"
            );
        }
    }
}
