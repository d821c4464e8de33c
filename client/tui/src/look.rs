//! How the screens look and behave for one player: the theme, the keys and a few switches. It
//! combines the terminal's capabilities, saved preferences, and flags or config.

use crate::args::Preferences;
use crate::cells::CellSize;
use crate::keys::Keymap;
use crate::terminal::Capabilities;
use crate::theme::{Theme, ThemeName};

/// The settings in effect. Every screen gets them for drawing and for reading keys.
#[derive(Clone)]
pub struct LookAndFeel {
    pub theme: Theme,
    pub keys: Keymap,
    pub theme_name: ThemeName,
    pub ascii: bool,
    /// Whether the terminal's bell may ring.
    pub bell: bool,
    /// Whether dragging the mouse opens every cell on the way.
    pub drag: bool,
    pub animation: bool,
    pub cell_size: CellSize,
    /// Whether restarting asks first, in a game that nobody else plays.
    pub confirm_restart: bool,
    /// The preferences that a flag, an environment variable or the config file sets. At each start
    /// they override whatever was chosen on the Settings screen.
    pub(crate) overrides: Preferences,
    terminal: Capabilities,
}

impl Default for LookAndFeel {
    fn default() -> Self {
        Self::new(
            Preferences::default(),
            Capabilities::default(),
            Keymap::default(),
        )
    }
}

impl LookAndFeel {
    pub fn new(overrides: Preferences, terminal: Capabilities, keys: Keymap) -> Self {
        let theme_name = if terminal.colour {
            ThemeName::Dark
        } else {
            ThemeName::Mono
        };
        let mut look = Self {
            theme: Theme::default(),
            keys,
            theme_name,
            ascii: !terminal.unicode,
            bell: false,
            drag: false,
            animation: true,
            cell_size: CellSize::Auto,
            confirm_restart: true,
            overrides,
            terminal,
        };
        look.apply(overrides);
        look
    }

    /// Applies the player's `saved` preferences, except where they are overridden.
    pub fn with(mut self, saved: Preferences) -> Self {
        self.apply(self.overrides.or(saved));
        self
    }

    /// Applies the preferences that are set in `chosen`, and rebuilds the theme.
    pub(crate) fn apply(&mut self, chosen: Preferences) {
        self.theme_name = chosen.theme.unwrap_or(self.theme_name);
        self.ascii = chosen.ascii.unwrap_or(self.ascii);
        self.bell = chosen.bell.unwrap_or(self.bell);
        self.drag = chosen.drag.unwrap_or(self.drag);
        self.animation = chosen.animation.unwrap_or(self.animation);
        self.cell_size = chosen.cell_size.unwrap_or(self.cell_size);
        self.confirm_restart = chosen.confirm_restart.unwrap_or(self.confirm_restart);
        self.theme = Theme::new(self.theme_name, self.ascii, self.terminal.depth);
    }
}
