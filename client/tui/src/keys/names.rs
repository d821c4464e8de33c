//! Names a keymap's keys, for the help.

use crossterm::event::KeyCode;

use super::{Control, Keymap};

/// How many alternative sets of direction keys are listed.
const MAX_DIRECTION_SETS: usize = 3;

impl Keymap {
    /// All of an action's keys, such as "Tab n".
    pub fn all_keys(&self, control: Control) -> String {
        let names: Vec<_> = self.keys(control).map(|key| key.to_string()).collect();
        names.join(" ")
    }

    /// The keys that move a cursor, such as "arrows hjkl wasd".
    pub fn moving_keys(&self) -> String {
        self.direction_sets([Control::Left, Control::Down, Control::Up, Control::Right])
    }

    pub fn jumping_keys(&self) -> String {
        self.direction_sets([
            Control::JumpLeft,
            Control::JumpDown,
            Control::JumpUp,
            Control::JumpRight,
        ])
    }

    /// Names the sets of keys that are bound to `controls`, which are left, down, up and right.
    fn direction_sets(&self, controls: [Control; 4]) -> String {
        let mut names = Vec::new();
        for nth in 0..MAX_DIRECTION_SETS {
            let set: Vec<_> = controls
                .iter()
                .filter_map(|&control| self.keys(control).nth(nth)?.plain())
                .collect();
            names.extend(direction_set_name(&set));
        }
        names.join(" ")
    }
}

/// `None` if the keys have no short name.
fn direction_set_name(set: &[KeyCode]) -> Option<String> {
    if set == [KeyCode::Left, KeyCode::Down, KeyCode::Up, KeyCode::Right] {
        return Some("arrows".to_owned());
    }
    let letters: Vec<_> = set.iter().filter_map(KeyCode::as_char).collect();
    match letters[..] {
        ['a', 's', 'w', 'd'] => Some("wasd".to_owned()),
        ['A', 'S', 'W', 'D'] => Some("WASD".to_owned()),
        [_, _, _, _] => Some(String::from_iter(letters)),
        _ => None,
    }
}
