//! The keymap, which binds keys to actions. It starts from the default bindings, and the config
//! file can change them.

mod control;
mod key;
mod names;

use std::collections::BTreeMap;

use crossterm::event::KeyEvent;
use serde::Deserialize;

use control::CONTROLS;
pub use control::Control;
pub use key::Key;

/// One key or a list of them, in the config file.
#[derive(Deserialize)]
#[serde(untagged, expecting = "write a key, or a list of keys, in quotes")]
enum KeyNames {
    One(String),
    Several(Vec<String>),
}

/// The parsed keys that the config file gives for one action.
#[derive(Deserialize)]
#[serde(try_from = "KeyNames")]
struct KeyList(Vec<Key>);

impl TryFrom<KeyNames> for KeyList {
    type Error = String;

    fn try_from(names: KeyNames) -> Result<Self, String> {
        let names = match names {
            KeyNames::One(name) => vec![name],
            KeyNames::Several(names) => names,
        };
        names
            .iter()
            .map(|name| Key::parse(name))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

/// Every key that is bound, with its action.
#[derive(Clone, Deserialize)]
#[serde(try_from = "BTreeMap<Control, KeyList>")]
pub struct Keymap(Vec<(Key, Control)>);

impl Default for Keymap {
    fn default() -> Self {
        let mut bindings = Vec::new();
        for &(control, _, names) in CONTROLS {
            // A test checks that every default key parses.
            for key in names.split(' ').flat_map(Key::parse) {
                bindings.push((key, control));
            }
        }
        Self(bindings)
    }
}

/// Merges the config file's bindings with the defaults. An action that the file names loses its
/// default keys, and a key that the file names loses its default action.
impl TryFrom<BTreeMap<Control, KeyList>> for Keymap {
    type Error = String;

    fn try_from(chosen: BTreeMap<Control, KeyList>) -> Result<Self, String> {
        let mut map = Self(Vec::new());
        for (&control, keys) in &chosen {
            for &key in &keys.0 {
                if let Some(other) = map.find(key)
                    && other != control
                {
                    return Err(format!(
                        "{key} is the key of both {} and {}",
                        other.name(),
                        control.name()
                    ));
                }
                map.0.push((key, control));
            }
        }
        // An action keeps its default keys if none of its chosen keys can be typed. An empty list
        // unbinds it on purpose.
        let replaces_defaults =
            |keys: &KeyList| keys.0.is_empty() || keys.0.iter().any(|key| key.can_be_typed());
        for (key, control) in Self::default().0 {
            let is_replaced = chosen.get(&control).is_some_and(replaces_defaults);
            if !is_replaced && map.find(key).is_none() {
                map.0.push((key, control));
            }
        }
        Ok(map)
    }
}

impl Keymap {
    fn find(&self, key: Key) -> Option<Control> {
        self.0
            .iter()
            .find(|(bound, _)| *bound == key)
            .map(|(_, control)| *control)
    }

    /// The action of a key press. An unbound letter is also tried in the other case, because Caps
    /// Lock may be on, and because a terminal sends no capitals with Ctrl.
    pub fn control(&self, event: KeyEvent) -> Option<Control> {
        let key = Key::new(event.code, event.modifiers);
        self.find(key).or_else(|| self.find(key.in_other_case()?))
    }

    /// A warning for each bound key that a terminal cannot send.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .filter(|(key, _)| !key.can_be_typed())
            .map(|(key, control)| {
                format!(
                    "a terminal cannot tell {key} from another key; choose another for {}",
                    control.name()
                )
            })
    }

    /// The name of the action's first key, for a hint on the screen.
    pub fn key(&self, control: Control) -> String {
        self.keys(control)
            .next()
            .map_or("(no key)".to_owned(), |key| key.to_string())
    }

    /// The action's keys that can be typed.
    pub fn keys(&self, control: Control) -> impl Iterator<Item = Key> {
        self.0
            .iter()
            .filter(move |(key, bound)| *bound == control && key.can_be_typed())
            .map(|(key, _)| *key)
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::{KeyCode, KeyModifiers};

    use super::*;

    #[test]
    fn every_default_key_is_valid_and_has_one_action() {
        for &(control, _, keys) in CONTROLS {
            assert!(
                keys.split(' ')
                    .all(|key| Keymap::default().find(Key::parse(key).unwrap()) == Some(control))
            );
        }
    }

    #[test]
    fn case_matters_only_where_it_was_given_a_meaning() {
        let map: Keymap = toml::from_str("hint = \"ctrl-X\"\nodds = [\"щ\", \"O\"]").unwrap();
        let control = |key| map.control(KeyEvent::from(KeyCode::Char(key)));
        assert_eq!(
            ['F', 'H', 'Щ', 'o'].map(control),
            [
                Some(Control::Flag),
                Some(Control::JumpLeft),
                Some(Control::Odds),
                None
            ]
        );
        assert_eq!(
            map.control(KeyEvent::new(KeyCode::Char('x'), KeyModifiers::CONTROL)),
            Some(Control::Hint)
        );
        assert_eq!(map.warnings().count(), 0);
    }

    #[test]
    fn a_key_that_could_never_be_typed_is_named_and_its_action_keeps_the_usual_one() {
        for key in [
            "ctrl-i",
            "ctrl-M",
            "shift-enter",
            "ctrl-tab",
            "ctrl-1",
            "ctrl-Z",
        ] {
            let map: Keymap = toml::from_str(&format!("flag = {key:?}")).unwrap();
            assert_eq!(
                (map.warnings().count(), map.key(Control::Flag).as_str()),
                (1, "f"),
                "{key}"
            );
        }
    }

    #[test]
    fn a_chosen_key_replaces_the_default_ones() {
        let map: Keymap = toml::from_str("flag = [\"d\", \"Ctrl-x\"]").unwrap();
        let control = |key| map.control(KeyEvent::from(KeyCode::Char(key)));
        assert_eq!(
            ['d', 'f', 'l'].map(control),
            [Some(Control::Flag), None, Some(Control::Right)]
        );
        assert_eq!(
            map.keys(Control::Flag)
                .map(|key| key.to_string())
                .collect::<Vec<_>>(),
            ["d", "ctrl-x"]
        );
    }
}
