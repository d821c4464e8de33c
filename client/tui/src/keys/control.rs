//! The actions that a key can be bound to, with their names in the config file and their default
//! keys.

use serde::Deserialize;

/// Defines [`Control`] and `CONTROLS` from one table, so that every action has a name and keys.
macro_rules! controls {
    ($($control:ident $name:literal $keys:literal;)*) => {
        /// What a key does. The config file calls it an action.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
        #[serde(try_from = "String")]
        pub enum Control { $($control),* }

        /// Each action with its name in the config file and its default keys,
        /// which are separated by spaces.
        pub(super) const CONTROLS: &[(Control, &str, &str)] = &[$((Control::$control, $name, $keys)),*];
    };
}

controls! {
    Left "left" "left h a";
    Down "down" "down j s";
    Up "up" "up k w";
    Right "right" "right l d";
    JumpLeft "jump_left" "H A shift-left";
    JumpDown "jump_down" "J S shift-down pagedown";
    JumpUp "jump_up" "K W shift-up pageup";
    JumpRight "jump_right" "L D shift-right";
    Next "next" "tab n";
    Previous "previous" "backtab N";
    Open "open" "space";
    Flag "flag" "f";
    Question "question" "e";
    Bomb "bomb" "b";
    Hint "hint" "i";
    Odds "odds" "o";
    Solution "solution" "x";
    Again "again" "r";
    Start "start" "enter";
    Pause "pause" "p";
    Chat "chat" "t";
    Mute "mute" "m";
    Report "report" "!";
    ChatUp "chat_up" "[";
    ChatDown "chat_down" "]";
    Ping "ping" "g";
    FlagMode "flag_mode" "v";
    Drag "drag" "z";
    ZoomIn "zoom_in" "+ =";
    ZoomOut "zoom_out" "-";
    HostMenu "host" "c";
    Invite "invite" "u";
    Profiles "profiles" "y";
    Table "table" "T";
    Help "help" "?";
    Leave "leave" "Q";
    Quit "quit" "q";
}

impl Control {
    /// Whether the action only changes what the viewer sees, and so also works in a replay.
    pub fn only_changes_view(self) -> bool {
        self.direction().is_some()
            || matches!(
                self,
                Self::Next | Self::Previous | Self::Odds | Self::Solution
            )
    }

    /// The columns and rows by which the action moves a cursor, if it moves one.
    pub fn direction(self) -> Option<(i32, i32)> {
        const JUMP_CELLS: i32 = 5;
        Some(match self {
            Self::Left => (-1, 0),
            Self::Down => (0, 1),
            Self::Up => (0, -1),
            Self::Right => (1, 0),
            Self::JumpLeft => (-JUMP_CELLS, 0),
            Self::JumpDown => (0, JUMP_CELLS),
            Self::JumpUp => (0, -JUMP_CELLS),
            Self::JumpRight => (JUMP_CELLS, 0),
            _ => return None,
        })
    }

    /// The action's name in the config file.
    pub(super) fn name(self) -> &'static str {
        CONTROLS
            .iter()
            .find(|(control, ..)| *control == self)
            .map_or("", |(_, name, _)| name)
    }
}

impl TryFrom<String> for Control {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        for &(control, name, _) in CONTROLS {
            if name == text {
                return Ok(control);
            }
        }
        let names: Vec<_> = CONTROLS.iter().map(|(_, name, _)| *name).collect();
        Err(format!(
            "{text:?} is not an action; the actions are {}",
            names.join(", ")
        ))
    }
}
