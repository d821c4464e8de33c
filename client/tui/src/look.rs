//! How the player likes the screen to look and behave.

use crate::abilities::Abilities;
use crate::args::Preferences;
use crate::keys::Keymap;
use crate::theme::{Theme, ThemeName};

#[derive(Clone)]
pub struct Look {
    pub theme: Theme,
    pub keys: Keymap,
    pub theme_name: ThemeName,
    pub ascii: bool,
    pub bell: bool,
    pub drag: bool,
    pub animation: bool,
    /// What a flag, a variable or the config sets at each start, whatever is chosen in Settings.
    pub(crate) fixed: Preferences,
    terminal: Abilities,
}

impl Default for Look {
    fn default() -> Self {
        Self::new(
            Preferences::default(),
            Abilities::default(),
            Keymap::default(),
        )
    }
}

impl Look {
    pub fn new(fixed: Preferences, terminal: Abilities, keys: Keymap) -> Self {
        let theme_name = if terminal.colour {
            ThemeName::Dark
        } else {
            ThemeName::Mono
        };
        let (theme, ascii) = (Theme::default(), !terminal.unicode);
        let mut look = Self {
            theme,
            keys,
            theme_name,
            ascii,
            bell: false,
            drag: false,
            animation: true,
            fixed,
            terminal,
        };
        look.change(fixed);
        look
    }

    /// With what was `kept` from before, where nothing is fixed.
    pub fn with(mut self, kept: Preferences) -> Self {
        self.change(self.fixed.or(kept));
        self
    }

    pub(crate) fn change(&mut self, chosen: Preferences) {
        self.theme_name = chosen.theme.unwrap_or(self.theme_name);
        self.ascii = chosen.ascii.unwrap_or(self.ascii);
        self.bell = chosen.bell.unwrap_or(self.bell);
        self.drag = chosen.drag.unwrap_or(self.drag);
        self.animation = chosen.animation.unwrap_or(self.animation);
        self.theme = Theme::new(self.theme_name, self.ascii, self.terminal.depth);
    }
}
