//! The form in which a player chooses a room's rules. It validates them as the server will, so that
//! errors are shown in the form. This file holds its state, `fields` says what each row shows and
//! how it changes, and `dialog` draws it and handles input.

mod dialog;
mod fields;

use ratatui::layout::Rect;
use sweepers_core::context::ClientContext;
use sweepers_core::room::modes;
use sweepers_game::Skill;
use sweepers_game::{Level, Options, Preset, RoomName, Setting, Settings, Source};

use crate::widgets::TextField;

/// What the rules are for. This decides the form's title and which fields it has.
#[derive(Clone, Copy, PartialEq)]
pub enum FormPurpose {
    /// A local game against bots.
    Bots,
    Solo,
    /// A game that the player hosts for friends.
    Host,
    /// A new room on a server.
    Create,
    /// New rules for the current room.
    Change,
}

impl FormPurpose {
    /// The key under which the last values for this purpose are stored in the player's `Memory`.
    fn memory_key(self) -> &'static str {
        match self {
            Self::Bots => "form_bots",
            Self::Solo => "form_solo",
            Self::Host => "form_host",
            Self::Create | Self::Change => "form_room",
        }
    }
}

/// What the player has chosen in the form.
#[derive(Clone)]
pub struct FormValues {
    pub options: Options,
    /// The room's name. If it is empty, a name is made up.
    pub room: String,
    pub bots: u32,
    pub skill: Skill,
}

/// What is stored in the player's `Memory`: the rules, the number of bots and their skill.
type SavedValues = (Options, u32, String);

pub struct RulesForm {
    purpose: FormPurpose,
    values: FormValues,
    room: TextField,
    /// Whether the board has fields for its width, height and mines, rather than being a preset.
    is_custom_board: bool,
    /// Whether the game was endless, with zero stages, before the player changed that field.
    was_endless: bool,
    /// Whether the rules that are seldom changed are shown.
    shows_more: bool,
    /// The index of the selected row in [`RulesForm::fields`].
    selected: usize,
    /// Whether the next digit is appended to the selected number. Otherwise it replaces it.
    is_typing_number: bool,
    /// A failure to show, such as a refusal by the server. The next key clears it.
    pub error: Option<String>,
    /// How many players the room has already. A change of mode leaves them their seats.
    pub seated: u32,
    area: Rect,
}

impl RulesForm {
    pub fn new(purpose: FormPurpose, options: Options) -> Self {
        let values = FormValues {
            options,
            room: String::new(),
            bots: 1,
            skill: Skill::of(Level::Medium),
        };
        let room = TextField::new("", RoomName::MAX);
        let mut form = Self {
            purpose,
            values,
            room,
            is_custom_board: false,
            was_endless: options.stages == 0,
            // An unusual rule is never left out of sight.
            shows_more: options.no_flood || options.no_chord,
            selected: 0,
            is_typing_number: false,
            error: None,
            seated: 0,
            area: Rect::ZERO,
        };
        form.is_custom_board =
            form.preset_index().is_none() || !modes::of(options.mode).form().has_presets;
        form
    }

    /// Makes a form with the values that the player last chose for this purpose. If there are none,
    /// or they are no longer valid, it starts from `defaults`.
    pub fn load_saved(purpose: FormPurpose, defaults: Options, context: &ClientContext) -> Self {
        let saved: Option<SavedValues> = context.platform.memory().get(purpose.memory_key());
        if let Some((options, bots, skill)) = saved {
            let mut form = Self::new(purpose, options);
            form.values.bots = bots;
            if let Ok(skill) = skill.parse() {
                form.values.skill = skill;
            }
            if form.validate().is_ok() {
                return form;
            }
        }
        Self::new(purpose, defaults)
    }

    /// Saves the values, if they are valid, for [`RulesForm::load_saved`].
    pub fn remember(&self, context: &ClientContext) {
        let Ok(values) = self.validate() else {
            return;
        };
        let saved: SavedValues = (values.options, values.bots, values.skill.to_string());
        context.remember(|memory| memory.set(self.purpose.memory_key(), &saved));
    }

    /// The board's index in [`Preset::ALL`], or `None` for a custom board.
    fn preset_index(&self) -> Option<usize> {
        if self.is_custom_board {
            return None;
        }
        let options = self.values.options;
        Preset::ALL
            .iter()
            .position(|&preset| options.on(preset) == options)
    }

    /// Returns the values as they will be sent to the server, or the reason why they are invalid.
    fn validate(&self) -> Result<FormValues, String> {
        let options = self.completed_options();
        // The server would take a zero as a request for its default.
        let has_zero = [options.width, options.height, options.mines].contains(&0)
            || (options.mode.has(Setting::Lives) && options.lives == 0);
        if has_zero {
            return Err(
                "the width, the height, the mines and the lives must be at least 1".to_owned(),
            );
        }
        RoomName::new(self.room.text()).map_err(|error| error.to_string())?;
        let settings =
            Settings::new(options, &Source::Random).map_err(|error| error.to_string())?;
        let max_bots = settings.max_players - 1;
        if self.purpose == FormPurpose::Bots && !(1..=max_bots).contains(&self.values.bots) {
            return Err(format!("the number of bots must be from 1 to {max_bots}"));
        }
        Ok(FormValues {
            options,
            room: self.room.text().to_owned(),
            ..self.values
        })
    }

    /// The chosen rules, together with those that have no field and follow from the others.
    fn completed_options(&self) -> Options {
        let mut options = self.values.options;
        // A match has an idle limit, and an endless game has none. `with_stages` adjusts the
        // limit, given the rules as they were before the stages changed.
        let stages = options.stages;
        if options.mode.has(Setting::Stages) && (stages == 0) != self.was_endless {
            options.stages = if self.was_endless { 0 } else { 1 };
            options = options.with_stages(stages);
        }
        // In a game of turns against bots, everybody gets a seat so that nobody has to queue.
        if self.purpose == FormPurpose::Bots && options.mode.has(Setting::Turn) {
            options.max_players = self.values.bots.saturating_add(1).max(2);
        }
        options
    }
}
