//! Tests reading boards and positions from files.

use proptest::prelude::*;
use sweepers_game::*;

use crate::seeded;

const BOARD: &str = "..*.\n*...\n...*\n";

/// The ways in which people save the same rows.
fn variants(text: &str) -> Vec<Vec<u8>> {
    let spaced: String = text
        .chars()
        .flat_map(|character| [character, ' '])
        .collect();
    let with_bom_and_crlf = format!("\u{feff}{text}").replace('\n', "\r\n");
    let mut texts = vec![
        text.to_owned(),
        text.trim_end().to_owned(),
        text.replace('\n', " \t\n\n"),
        text.replace('\n', "\r"),
        spaced,
        with_bom_and_crlf.clone(),
    ];
    for title in [
        "Board:",
        "# Game 12",
        "Sunday's 2nd try...",
        "Tests",
        "盤面",
    ] {
        texts.push(format!("\n{title}\n{text}"));
    }
    let mut files: Vec<_> = texts.into_iter().map(String::into_bytes).collect();
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        files.push(
            with_bom_and_crlf
                .encode_utf16()
                .flat_map(to_bytes)
                .collect(),
        );
    }
    let latin1_title = b"Zo\xeb's game\n";
    files.push([latin1_title, text.as_bytes()].concat());
    files
}

fn layout_error(bytes: &[u8]) -> String {
    Layout::read(bytes).unwrap_err().to_string()
}

fn position_error(bytes: &[u8]) -> String {
    PositionFile::read(bytes).unwrap_err().to_string()
}

#[test]
fn every_form_of_a_board_reads_the_same() {
    let layout = Layout::from_rows(&["..*.", "*...", "...*"]).unwrap();
    let rawvf = format!(
        "RawVF_Version: Rev5\nWidth: 4\nHeight: 3\n\nMines: 3\nBoard:\n{}Events:\n0.00 lc 1 1\n",
        BOARD.replace('.', "0")
    );
    let others = [
        rawvf.replace("Events:\n", "").into_bytes(),
        rawvf.into_bytes(),
        vec![4, 3, 0, 3, 2, 0, 0, 1, 3, 2],
        b"My board\n04 03 00 03\n02 00 00 01 03 02 ".to_vec(),
    ];
    for bytes in variants(BOARD)
        .into_iter()
        .chain(others)
        .chain(layout.to_mbf())
    {
        assert_eq!(
            Layout::read(&bytes),
            Ok(layout.clone()),
            "{:?}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn every_form_of_a_position_reads_the_same() {
    let clean = PositionFile::read(b"01F#\n012#\n").unwrap();
    for bytes in variants("01F#\n012#\n") {
        assert_eq!(
            PositionFile::read(&bytes),
            Ok(clean.clone()),
            "{:?}",
            String::from_utf8_lossy(&bytes)
        );
    }
    let with_header = PositionFile::read(b"4x2x2\n01FH\n012H\n").unwrap();
    assert_eq!(with_header.mines, Some(2));
    assert_eq!(with_header.position(2), clean.position(2));
    assert_eq!(
        PositionFile::read(b"4x2x2\n01Fm\n012M\nGame created by X\n"),
        Ok(with_header)
    );
}

#[test]
fn an_invalid_board_is_reported_with_its_line_and_column() {
    for (text, location) in [
        ("..x.\n*...", "line 1, column 3"),
        ("xoxo.\n*....", "line 1, column 1"),
        ("..*.\n\n* . o .", "line 3, column 5"),
        ("..*.\n*..", "line 2, column 4"),
        ("..*.\n*....", "line 2, column 5"),
        ("..*.\n*...\nThe end", "line 3, column 1"),
        ("", "line 1, column 1"),
        ("OOOO\n..*.", "line 1, column 1"),
        (
            "Width: 2\nHeight: 1\nBoard:\n0*\n00\n0.0 start",
            "line 2, column 9",
        ),
        (&".\n".repeat(1 << 20), "line 513, column 1"),
        (&"01 ".repeat(1 << 18), "line 1, column 393223"),
        ("Width: 3\nBoard:\n0*\n00", "line 1, column 8"),
        ("04 03 00 01\n09 00", "line 2, column 1"),
        ("04 03 00 01 0g 00", "line 1, column 13"),
        (&".".repeat(513), "line 1, column 513"),
    ] {
        assert!(
            layout_error(text.as_bytes()).starts_with(location),
            "{text:?}"
        );
    }
}

#[test]
fn an_invalid_binary_board_is_reported_with_its_byte() {
    let error = layout_error(&[4, 3, 0, 2, 1, 1, 1, 1]);
    assert!(error.contains("byte 7, the mine at 1,1 is listed twice"));
}

#[test]
fn an_invalid_position_is_reported_with_its_line_and_column() {
    assert!(position_error(b"19#\n###").starts_with("line 1, column 2"));
    assert!(position_error(b"UUU\n1##").contains("title"));
    assert!(position_error(b"2x1x1\n1H\nUU").starts_with("line 3, column 1"));
    assert!(position_error(b"9x9x1\n1H").starts_with("line 1, column 1"));
}

proptest! {
    #![proptest_config(seeded(3_000))]

    #[test]
    fn no_input_panics(
        bytes in prop_oneof![
            prop::collection::vec(any::<u8>(), 0..40),
            prop::collection::vec(0..4_u8, 0..12),
            // Fragments of every text format, in any order.
            "(Width: ?[0-9é]?\n|Board:\n|Events:\n|[0-3]x[0-3]x[0-9]{1,11}\n|0[0-3] |[*.0-9#FHXé \u{a0}\r\n]){0,24}".prop_map(String::into_bytes),
            "([0-3#]{4}\n){1,4}".prop_map(String::into_bytes),
        ],
        mines in prop_oneof![0..9_u32, any::<u32>()],
    ) {
        if let Ok(layout) = Layout::read(&bytes) {
            prop_assert_eq!(Layout::read(layout.to_rows().join("\n").as_bytes()), Ok(layout));
        }
        if let Ok(file) = PositionFile::read(&bytes)
            && let Ok(odds) = file.position(mines).odds()
        {
            prop_assert!(odds.iter().all(|(_, chance)| (0.0..=1.0).contains(&chance)));
        }
    }
}
