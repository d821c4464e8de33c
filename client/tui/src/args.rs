//! The command-line flags that every command takes, both locally and over SSH. The doc comments on
//! the flags are the text of `--help`.

use serde::{Deserialize, Serialize};
use sweepers_core::context::ClientContext;
use sweepers_game::PlayerName;

use crate::theme::ThemeName;

#[derive(clap::Args)]
#[command(next_help_heading = "For every command")]
pub struct CommonFlags {
    /// Your name in a room. Default: the last one that you used, or your login.
    #[arg(long, global = true, value_parser = PlayerName::new)]
    pub name: Option<PlayerName>,
    /// Plain lines in place of the screen, as without a terminal.
    #[arg(long, global = true)]
    pub plain: bool,
    /// One JSON object a line, in place of the screen or of text.
    #[arg(long, global = true)]
    pub json: bool,
    #[command(flatten)]
    pub preferences: Preferences,
}

/// What a player has chosen about the screen.
#[derive(Clone, Copy, Default, PartialEq, clap::Args, Serialize, Deserialize)]
pub struct Preferences {
    /// Default: dark, or mono if NO_COLOR is set or the terminal has no colours.
    #[arg(long, global = true, ignore_case = true)]
    pub theme: Option<ThemeName>,
    /// Draws with ASCII only.
    #[arg(long, global = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub ascii: Option<bool>,
    /// Rings the bell for a start, a mine, an end, chat and pings.
    #[arg(long, global = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub bell: Option<bool>,
    /// Dragging opens every cell on the way.
    #[arg(long, global = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub drag: Option<bool>,
    /// Floods spread, mines burst and points rise. Default: true.
    #[arg(long, global = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub animation: Option<bool>,
}

fn yes_or_no() -> clap::builder::BoolishValueParser {
    clap::builder::BoolishValueParser::new()
}

impl Preferences {
    /// The key under which the preferences are stored in the player's `Memory`.
    const MEMORY_KEY: &str = "preferences";

    /// Loads the preferences that the player has saved.
    pub fn load(context: &ClientContext) -> Self {
        context
            .platform
            .memory()
            .get(Self::MEMORY_KEY)
            .unwrap_or_default()
    }

    /// Saves the preferences that are set in `self`. Saved values for the others stay as they are.
    pub fn save(self, context: &ClientContext) {
        if self != Self::default() {
            let merged = self.or(Self::load(context));
            context.remember(|memory| memory.set(Self::MEMORY_KEY, &merged));
        }
    }

    /// Fills each preference that is not set from `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            theme: self.theme.or(fallback.theme),
            ascii: self.ascii.or(fallback.ascii),
            bell: self.bell.or(fallback.bell),
            drag: self.drag.or(fallback.drag),
            animation: self.animation.or(fallback.animation),
        }
    }
}
