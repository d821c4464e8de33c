//! The command-line flags that every command takes, both locally and over SSH. The doc comments on
//! the flags are the text of `--help`.

use serde::{Deserialize, Serialize};
use sweepers_core::context::ClientContext;
use sweepers_game::PlayerName;

use crate::cells::CellSize;
use crate::theme::ThemeName;

#[derive(clap::Args)]
#[command(next_help_heading = "For every command")]
pub struct CommonFlags {
    /// The name that other players see. Default: the last one that you used, or your login.
    #[arg(long, global = true, value_parser = PlayerName::new)]
    pub name: Option<PlayerName>,
    /// Uses typed commands and plain text instead of the full screen. Good for screen readers.
    #[arg(long, global = true)]
    pub plain: bool,
    /// Prints one JSON object on each line, for scripts.
    #[arg(long, global = true)]
    pub json: bool,
    #[command(flatten)]
    pub preferences: Preferences,
}

/// What a player has chosen about the screen.
#[derive(Clone, Copy, Default, PartialEq, clap::Args, Serialize, Deserialize)]
pub struct Preferences {
    /// The colours. Default: dark, or mono if NO_COLOR is set or the terminal has no colours.
    #[arg(long, global = true, ignore_case = true)]
    pub theme: Option<ThemeName>,
    /// Uses only ASCII characters.
    #[arg(long, global = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub ascii: Option<bool>,
    /// Rings the terminal's bell when a game starts or ends, and for mines, chat and pings.
    #[arg(long, global = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub bell: Option<bool>,
    /// Dragging the mouse opens every cell that it passes over.
    #[arg(long, global = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub drag: Option<bool>,
    /// Shows short animations. Default: true.
    #[arg(long, global = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub animation: Option<bool>,
    /// How large cells are drawn. A board that does not fit then scrolls. Default: auto.
    #[arg(long, global = true, ignore_case = true, value_name = "SIZE")]
    pub cell_size: Option<CellSize>,
    /// Asks before a restart gives up a game that you play alone. Default: true.
    #[arg(long, global = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = yes_or_no())]
    pub confirm_restart: Option<bool>,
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
            cell_size: self.cell_size.or(fallback.cell_size),
            confirm_restart: self.confirm_restart.or(fallback.confirm_restart),
        }
    }
}
