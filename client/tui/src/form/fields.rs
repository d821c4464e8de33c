//! The rows of the rules form: which ones apply, what each shows, and how the arrow keys change it.

use sweepers_core::room::{modes, plan};
use sweepers_core::text::words;
use sweepers_game::{Level, Skill};
use sweepers_game::{Mode, Preset, Scoring, Setting};

use super::{FormPurpose, RulesForm};

/// The step by which the length of a freeze changes, which is also its minimum.
const FREEZE_STEP_MS: u32 = 1_000;
/// The step by which the length of a turn changes, which is also its minimum.
const TURN_STEP_MS: u32 = 5_000;

/// One row of the form.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FormField {
    Room,
    Level,
    Bots,
    Mode,
    Board,
    Width,
    Height,
    Mines,
    Lives,
    Stages,
    Rules,
    Seats,
    Freeze,
    Turn,
    NoGuess,
    Flood,
    Chords,
    Wait,
    Listed,
    /// Shows or hides the rules that are seldom changed.
    More,
}

/// The text of one row.
pub(super) struct FieldText {
    pub label: &'static str,
    pub value: String,
    /// A few words on what the value means.
    pub help: String,
}

impl FieldText {
    fn new(label: &'static str, value: impl ToString, help: &str) -> Self {
        Self {
            label,
            value: value.to_string(),
            help: help.to_owned(),
        }
    }

    fn yes_or_no(label: &'static str, is_on: bool, help: &str) -> Self {
        Self::new(label, if is_on { "yes" } else { "no" }, help)
    }

    fn seconds(label: &'static str, ms: u32, help: &str) -> Self {
        Self::new(label, format!("{} s", ms / 1_000), help)
    }
}

impl RulesForm {
    /// The rows that apply to the form's purpose and the chosen mode, from the top.
    pub(super) fn fields(&self) -> Vec<FormField> {
        let mode = self.values.options.mode;
        let offered = modes::of(mode).form();
        let is_solo = self.purpose == FormPurpose::Solo;
        let is_new_room = self.purpose == FormPurpose::Create;
        let has_bots = self.purpose == FormPurpose::Bots;
        let has_scoring = mode.has(Setting::Scoring);
        let fields = [
            (FormField::Room, is_new_room),
            (FormField::Level, has_bots),
            (FormField::Bots, has_bots),
            (FormField::Mode, !is_solo),
            (FormField::Board, offered.has_presets),
            (FormField::Width, self.is_custom_board),
            (FormField::Height, self.is_custom_board),
            (FormField::Mines, self.is_custom_board),
            (FormField::Lives, mode.has(Setting::Lives)),
            (FormField::Stages, mode.has(Setting::Stages)),
            (FormField::Rules, has_scoring),
            (FormField::Seats, mode.has(Setting::Turn) && !has_bots),
            (FormField::NoGuess, offered.offers_no_guess),
            (FormField::Wait, !is_solo && !has_bots),
            (FormField::Listed, is_new_room),
            (FormField::More, true),
            (
                FormField::Freeze,
                self.shows_more && mode.has(Setting::Freeze) && !has_scoring,
            ),
            (FormField::Turn, self.shows_more && mode.has(Setting::Turn)),
            (FormField::Flood, self.shows_more),
            (FormField::Chords, self.shows_more && !mode.seeks_mines()),
        ];
        fields
            .into_iter()
            .filter_map(|(field, applies)| applies.then_some(field))
            .collect()
    }

    pub(super) fn describe(&self, field: FormField) -> FieldText {
        let options = &self.values.options;
        let skill = self.values.skill;
        match field {
            FormField::Room if self.room.text().is_empty() => {
                FieldText::new("Name", "", "leave empty for a random one")
            }
            FormField::Room => FieldText::new("Name", self.room.text(), ""),
            FormField::Level => FieldText::new("Level", skill, &skill.describe()),
            FormField::Bots => FieldText::new("Bots", self.values.bots, ""),
            FormField::Mode => FieldText::new(
                "Game",
                options.mode.name(),
                modes::of(options.mode).tagline(),
            ),
            FormField::Board => {
                let name = match self.preset_index() {
                    Some(index) => Preset::ALL[index].name,
                    None => "custom",
                };
                let mines = words::count(options.mines, "mine");
                let help = format!("{}x{}, {mines}", options.width, options.height);
                FieldText::new("Board", name, &help)
            }
            FormField::Width => FieldText::new("  Width", options.width, "type a number"),
            FormField::Height => FieldText::new("  Height", options.height, ""),
            FormField::Mines => FieldText::new("  Mines", options.mines, ""),
            FormField::Lives => FieldText::new("Lives", options.lives, "each mine costs one"),
            FormField::Stages if options.stages == 0 => {
                FieldText::new("Stages", "endless", "come and go; nobody wins")
            }
            FormField::Stages => {
                FieldText::new("Stages", options.stages, "boards to play for the win")
            }
            FormField::Rules if options.scoring == Scoring::Even => {
                FieldText::new("Scoring", "even", "1 point a cell; mines freeze you")
            }
            FormField::Rules => {
                FieldText::new("Scoring", "rising", "late cells pay; mines put you out")
            }
            FormField::Seats => FieldText::new(
                "Players",
                options.max_players,
                "two play, and the others wait",
            ),
            FormField::Freeze => {
                FieldText::seconds("  Freeze", options.freeze_ms, "after your first mine")
            }
            FormField::Turn => {
                FieldText::seconds("  Turn", options.turn_ms, "miss three turns and you lose")
            }
            FormField::NoGuess if options.hard => {
                FieldText::new("No guessing", "hard", "needs advanced logic")
            }
            FormField::NoGuess => FieldText::yes_or_no(
                "No guessing",
                options.no_guess,
                "logic alone can clear the board",
            ),
            FormField::Flood => FieldText::yes_or_no(
                "  Flood",
                !options.no_flood,
                "empty areas open by themselves",
            ),
            FormField::Chords => FieldText::yes_or_no(
                "  Chords",
                !options.no_chord,
                "a number opens its neighbours",
            ),
            FormField::Wait => FieldText::yes_or_no(
                "Wait for host",
                options.wait_for_host,
                "the host starts the game",
            ),
            FormField::More if self.shows_more => FieldText::new("More rules", "shown", ""),
            FormField::More => {
                FieldText::new("More rules", "hidden", "those that are seldom changed")
            }
            FormField::Listed => {
                FieldText::yes_or_no("Listed", !options.unlisted, "in the server's list of rooms")
            }
        }
    }

    /// The value of a field that takes typed digits.
    pub(super) fn number_mut(&mut self, field: FormField) -> Option<&mut u32> {
        let options = &mut self.values.options;
        match field {
            FormField::Bots => Some(&mut self.values.bots),
            FormField::Width => Some(&mut options.width),
            FormField::Height => Some(&mut options.height),
            FormField::Mines => Some(&mut options.mines),
            FormField::Lives => Some(&mut options.lives),
            FormField::Stages => Some(&mut options.stages),
            FormField::Seats => Some(&mut options.max_players),
            _ => None,
        }
    }

    /// Changes a field to its next value if `step` is 1, or to its previous one if it is -1.
    pub(super) fn adjust(&mut self, field: FormField, step: i32) {
        let options = &mut self.values.options;
        match field {
            FormField::Room => {}
            FormField::More => self.shows_more = !self.shows_more,
            FormField::Mode => self.cycle_mode(step),
            FormField::Board => self.cycle_board(step),
            FormField::Level => self.cycle_skill(step),
            FormField::Rules => {
                let is_fair = options.scoring == Scoring::Even;
                *options = options.with_fair_rules(!is_fair);
            }
            FormField::NoGuess => {
                // The three values are no, yes and hard.
                let current = usize::from(options.no_guess) + usize::from(options.hard);
                let next = cycle(current, step, 3);
                options.no_guess = next >= 1;
                options.hard = next == 2;
            }
            FormField::Freeze => {
                options.freeze_ms = step_time(options.freeze_ms, step, FREEZE_STEP_MS)
            }
            FormField::Turn => options.turn_ms = step_time(options.turn_ms, step, TURN_STEP_MS),
            FormField::Flood => options.no_flood = !options.no_flood,
            FormField::Chords => options.no_chord = !options.no_chord,
            FormField::Wait => options.wait_for_host = !options.wait_for_host,
            FormField::Listed => options.unlisted = !options.unlisted,
            FormField::Bots
            | FormField::Width
            | FormField::Height
            | FormField::Mines
            | FormField::Lives
            | FormField::Stages
            | FormField::Seats => {
                if let Some(number) = self.number_mut(field) {
                    *number = number.saturating_add_signed(step);
                }
            }
        }
    }

    fn cycle_mode(&mut self, step: i32) {
        let options = self.values.options;
        let current = Mode::ALL.iter().position(|&mode| mode == options.mode);
        let mode = Mode::ALL[cycle(current.unwrap_or(0), step, Mode::ALL.len())];
        self.values.options = plan::switch_mode(options, mode);
        if self.values.options.max_players < self.seated {
            self.values.options.max_players = options.max_players;
        }
        self.was_endless = self.values.options.stages == 0;
        // Clear the flag first, because `preset_index` finds nothing while it is set.
        self.is_custom_board = false;
        self.is_custom_board = self.preset_index().is_none();
    }

    /// Steps through the presets, which are followed by the custom board.
    fn cycle_board(&mut self, step: i32) {
        let custom_index = Preset::ALL.len();
        let current = self.preset_index().unwrap_or(custom_index);
        let next = cycle(current, step, custom_index + 1);
        self.is_custom_board = next == custom_index;
        if let Some(&preset) = Preset::ALL.get(next) {
            self.values.options = self.values.options.on(preset);
        }
    }

    fn cycle_skill(&mut self, step: i32) {
        let level = self.values.skill.level;
        let current = Level::ALL.iter().position(|&other| other == level);
        let next = cycle(current.unwrap_or(0), step, Level::ALL.len());
        self.values.skill = Skill::of(Level::ALL[next]);
    }
}

/// Moves `index` by `step` among `count` values, wrapping around at both ends.
pub(super) fn cycle(index: usize, step: i32, count: usize) -> usize {
    (index + count).saturating_add_signed(step as isize) % count
}

/// Changes a time by `step` times `step_ms`, but not to less than one such step.
fn step_time(ms: u32, step: i32, step_ms: u32) -> u32 {
    ms.saturating_add_signed(step * step_ms as i32).max(step_ms)
}
