//! A first lesson of about a minute, which is played on a real board.

/// A cell's column and row.
type Coordinates = (u32, u32);

/// A board, and the steps that lead a beginner through it.
pub struct Tutorial {
    /// The board, as rows of `*` for a mine and `.` for a safe cell.
    pub layout: &'static [&'static str],
    /// The steps, in order.
    pub steps: &'static [TutorialStep],
    /// What to say once every step is done, while the player clears the rest.
    pub closing: &'static str,
}

/// One move that the tutorial asks for.
pub struct TutorialStep {
    /// The kind of move.
    pub action: TutorialAction,
    /// The cell on which to make it.
    pub target: Coordinates,
    /// The number that explains it.
    pub number: Option<Coordinates>,
    /// The cells that it must open, or flag.
    pub decides: &'static [Coordinates],
    /// Why to make it. It does not say how, because that depends on the device.
    pub text: &'static str,
}

/// The kinds of move that the tutorial teaches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TutorialAction {
    /// Open a hidden cell.
    Open,
    /// Flag a hidden cell.
    Flag,
    /// Open all the unflagged cells around a number.
    Chord,
}

impl Tutorial {
    /// Teaches numbers, flags and chords.
    pub const BASICS: Self = Self {
        layout: &[
            "......*..",
            ".........",
            ".......*.",
            "*......*.",
            ".........",
            ".....*..*",
            "....*....",
        ],
        steps: &[
            TutorialStep {
                action: TutorialAction::Open,
                target: (4, 3),
                number: None,
                decides: &[(4, 3)],
                text: "Some cells hide a mine. You win by opening all the others. \
                    Start with the highlighted cell.",
            },
            TutorialStep {
                action: TutorialAction::Flag,
                target: (5, 5),
                number: Some((4, 4)),
                decides: &[(5, 5)],
                text: "A number counts the mines in the eight cells around it, corners too. \
                    The highlighted 1 touches only one hidden cell, so that is a mine. Mark it with a flag.",
            },
            TutorialStep {
                action: TutorialAction::Open,
                target: (6, 5),
                number: Some((5, 4)),
                decides: &[(6, 5)],
                text: "The highlighted 1 touches your flag, so you have found its mine. \
                    Its other hidden cell must be safe. Open it.",
            },
            TutorialStep {
                action: TutorialAction::Chord,
                target: (6, 5),
                number: None,
                decides: &[(7, 4), (7, 5), (5, 6), (6, 6), (7, 6)],
                text: "This new 1 touches the flag too, so all five hidden cells around it are \
                    safe. Choose the 1 itself to open them at once. That is called a chord.",
            },
            TutorialStep {
                action: TutorialAction::Flag,
                target: (4, 6),
                number: Some((5, 6)),
                decides: &[(4, 6)],
                text: "The highlighted 2 touches two mines. One has your flag, so its last hidden \
                    cell is the other. Flag it.",
            },
        ],
        closing: "That is all there is to it. Now clear the rest. \
            Look for a 1 with only one hidden cell around it, or a 1 that has its flag.",
    };
}
