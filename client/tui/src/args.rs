//! The flags that every command takes, wherever the player is.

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
    const NOTE: &str = "preferences";

    /// Those that the player has kept.
    pub fn of(context: &ClientContext) -> Self {
        context
            .platform
            .memory()
            .note(Self::NOTE)
            .unwrap_or_default()
    }

    /// Keeps these for the next time, beside those that were kept before.
    pub fn keep(self, context: &ClientContext) {
        if self != Self::default() {
            let all = self.or(Self::of(context));
            context.remember(|memory| memory.set_note(Self::NOTE, &all));
        }
    }

    /// These, and `others` where these are silent.
    pub fn or(self, others: Self) -> Self {
        Self {
            theme: self.theme.or(others.theme),
            ascii: self.ascii.or(others.ascii),
            bell: self.bell.or(others.bell),
            drag: self.drag.or(others.drag),
            animation: self.animation.or(others.animation),
        }
    }
}
