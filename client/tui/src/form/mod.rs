//! The form for a room's rules. It checks them as the server will, and shows errors in place.

mod dialog;

use ratatui::layout::Rect;
use sweepers_core::bots::skill::Skill;
use sweepers_core::context::ClientContext;
use sweepers_core::room::modes;
use sweepers_core::room::plan;
use sweepers_core::text::words;
use sweepers_game::{Level, Mode, Options, Preset, RoomName, Scoring, Setting, Settings, Source};

use crate::widgets::TextField;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Bots,
    Solo,
    Host,
    Create,
    Change,
}

impl Purpose {
    /// The key of its last choice in a player's memory.
    fn note(self) -> &'static str {
        match self {
            Self::Bots => "form_bots",
            Self::Solo => "form_solo",
            Self::Host => "form_host",
            Self::Create | Self::Change => "form_room",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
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
}

#[derive(Clone)]
pub struct Filled {
    pub options: Options,
    /// Empty for a made-up name.
    pub room: String,
    pub bots: u32,
    pub skill: Skill,
}

pub struct RulesForm {
    purpose: Purpose,
    filled: Filled,
    room: TextField,
    custom: bool,
    /// Whether the rules had no stages before that field was touched.
    was_endless: bool,
    selected: usize,
    /// Whether a digit goes on the number, or replaces it.
    typing: bool,
    pub error: Option<String>,
    area: Rect,
}

impl RulesForm {
    pub fn new(purpose: Purpose, options: Options) -> Self {
        let filled = Filled {
            options,
            room: String::new(),
            bots: 1,
            skill: Skill::of(Level::Medium),
        };
        let room = TextField::new("", RoomName::MAX);
        let mut form = Self {
            purpose,
            filled,
            room,
            custom: false,
            was_endless: options.stages == 0,
            selected: 0,
            typing: false,
            error: None,
            area: Rect::ZERO,
        };
        form.custom = form.preset().is_none() || !modes::of(options.mode).form().has_presets;
        form
    }

    /// As `person` last filled it in, or else with the `usual` rules.
    pub fn recalled(purpose: Purpose, usual: Options, context: &ClientContext) -> Self {
        let last: Option<(Options, u32, String)> = context.platform.memory().note(purpose.note());
        let Some((options, count, skill)) = last else {
            return Self::new(purpose, usual);
        };
        let mut form = Self::new(purpose, options);
        (form.filled.bots, form.filled.skill) = (count, skill.parse().unwrap_or(form.filled.skill));
        if form.check().is_ok() {
            form
        } else {
            Self::new(purpose, usual)
        }
    }

    pub fn remember(&self, context: &ClientContext) {
        let Ok(Filled {
            options,
            bots,
            skill,
            ..
        }) = self.check()
        else {
            return;
        };
        context.remember(|memory| {
            memory.set_note(self.purpose.note(), &(options, bots, skill.to_string()))
        });
    }

    fn preset(&self) -> Option<usize> {
        Preset::ALL
            .iter()
            .position(|&preset| self.filled.options.on(preset) == self.filled.options)
            .filter(|_| !self.custom)
    }

    fn fields(&self) -> Vec<Field> {
        let (mode, solo, create) = (
            self.filled.options.mode,
            self.purpose == Purpose::Solo,
            self.purpose == Purpose::Create,
        );
        let offered = modes::of(mode).form();
        let fields = [
            (Field::Room, create),
            (Field::Level, self.purpose == Purpose::Bots),
            (Field::Bots, self.purpose == Purpose::Bots),
            (Field::Mode, !solo),
            (Field::Board, offered.has_presets),
            (Field::Width, self.custom),
            (Field::Height, self.custom),
            (Field::Mines, self.custom),
            (Field::Lives, mode.has(Setting::Lives)),
            (Field::Stages, mode.has(Setting::Stages)),
            (Field::Rules, mode.has(Setting::Scoring)),
            (
                Field::Seats,
                mode.has(Setting::Turn) && self.purpose != Purpose::Bots,
            ),
            (
                Field::Freeze,
                mode.has(Setting::Freeze) && !mode.has(Setting::Scoring),
            ),
            (Field::Turn, mode.has(Setting::Turn)),
            (Field::NoGuess, offered.no_guess.is_some()),
            (Field::Flood, true),
            (Field::Chords, !mode.seeks_mines()),
            (Field::Wait, !solo && self.purpose != Purpose::Bots),
            (Field::Listed, create),
        ];
        fields
            .into_iter()
            .filter_map(|(field, shown)| shown.then_some(field))
            .collect()
    }

    /// The label, the value and a word on what it means.
    fn describe(&self, field: Field) -> (&'static str, String, String) {
        let it = &self.filled.options;
        let switch = |on| if on { "yes" } else { "no" }.to_owned();
        let (label, value, note) = match field {
            Field::Room => (
                "Name",
                self.room.text().to_owned(),
                if self.room.text().is_empty() {
                    "empty gets a made-up one"
                } else {
                    ""
                },
            ),
            Field::Level => {
                return (
                    "Level",
                    self.filled.skill.to_string(),
                    self.filled.skill.describe(),
                );
            }
            Field::Bots => ("Bots", self.filled.bots.to_string(), ""),
            Field::Mode => (
                "Game",
                it.mode.name().to_owned(),
                modes::of(it.mode).tagline(),
            ),
            Field::Board => {
                let name = self.preset().map_or("custom", |at| Preset::ALL[at].name);
                return (
                    "Board",
                    name.to_owned(),
                    format!(
                        "{}x{}, {}",
                        it.width,
                        it.height,
                        words::count(it.mines, "mine")
                    ),
                );
            }
            Field::Width => ("  Width", it.width.to_string(), "type a number"),
            Field::Height => ("  Height", it.height.to_string(), ""),
            Field::Mines => ("  Mines", it.mines.to_string(), ""),
            Field::Lives => ("Lives", it.lives.to_string(), "mines that it takes to lose"),
            Field::Stages if it.stages == 0 => {
                ("Stages", "endless".to_owned(), "drop in and out; no winner")
            }
            Field::Stages => ("Stages", it.stages.to_string(), "a match, with a winner"),
            Field::Rules if it.scoring == Scoring::Even => {
                ("Rules", "fair".to_owned(), "even scores; a mine freezes")
            }
            Field::Rules => (
                "Rules",
                "classic".to_owned(),
                "rising scores; a mine is out",
            ),
            Field::Seats => (
                "Seats",
                it.max_players.to_string(),
                "beyond two, players queue",
            ),
            Field::Freeze => (
                "Freeze",
                format!("{} s", it.freeze_ms / 1_000),
                "for a first mine; then longer",
            ),
            Field::Turn => (
                "Turn",
                format!("{} s", it.turn_ms / 1_000),
                "three missed turns forfeit",
            ),
            Field::NoGuess if it.hard => (
                "No guessing",
                "hard".to_owned(),
                "three numbers at once, or more",
            ),
            Field::NoGuess => (
                "No guessing",
                switch(it.no_guess),
                "deduction alone clears the board",
            ),
            Field::Flood => ("Flood", switch(!it.no_flood), "a zero opens its neighbours"),
            Field::Chords => (
                "Chords",
                switch(!it.no_chord),
                "a number opens around its flags",
            ),
            Field::Wait => (
                "Wait for host",
                switch(it.wait_for_host),
                "nobody has a head start",
            ),
            Field::Listed => ("Listed", switch(!it.unlisted), "strangers can find it"),
        };
        (label, value, note.to_owned())
    }

    fn number(&mut self, field: Field) -> Option<&mut u32> {
        let it = &mut self.filled.options;
        match field {
            Field::Bots => Some(&mut self.filled.bots),
            Field::Width => Some(&mut it.width),
            Field::Height => Some(&mut it.height),
            Field::Mines => Some(&mut it.mines),
            Field::Lives => Some(&mut it.lives),
            Field::Stages => Some(&mut it.stages),
            Field::Seats => Some(&mut it.max_players),
            _ => None,
        }
    }

    fn turn(&mut self, field: Field, by: i32) {
        let cycle =
            |at: usize, length: usize| (at + length).saturating_add_signed(by as isize) % length;
        let (preset, it) = (self.preset(), &mut self.filled.options);
        match field {
            Field::Mode => {
                let at = Mode::ALL
                    .iter()
                    .position(|&mode| mode == it.mode)
                    .unwrap_or(0);
                *it = plan::switch_mode(*it, Mode::ALL[cycle(at, Mode::ALL.len())]);
                (self.custom, self.was_endless) = (false, it.stages == 0);
                self.custom = self.preset().is_none();
            }
            Field::Board => {
                let preset = Preset::ALL.get(cycle(
                    preset.unwrap_or(Preset::ALL.len()),
                    Preset::ALL.len() + 1,
                ));
                (*it, self.custom) = (
                    preset.map_or(*it, |&preset| it.on(preset)),
                    preset.is_none(),
                );
            }
            Field::Level => {
                let at = Skill::LADDER
                    .iter()
                    .position(|(skill, _)| *skill == self.filled.skill);
                self.filled.skill = Skill::LADDER[cycle(at.unwrap_or(0), Skill::LADDER.len())].0;
            }
            Field::Rules => *it = plan::with_fair_rules(*it, it.scoring != Scoring::Even),
            Field::NoGuess => {
                let level = cycle(usize::from(it.no_guess) + usize::from(it.hard), 3);
                (it.no_guess, it.hard) = (level > 0, level > 1);
            }
            Field::Freeze => {
                it.freeze_ms = it.freeze_ms.saturating_add_signed(by * 1_000).max(1_000)
            }
            Field::Turn => it.turn_ms = it.turn_ms.saturating_add_signed(by * 5_000).max(5_000),
            Field::Flood => it.no_flood ^= true,
            Field::Chords => it.no_chord ^= true,
            Field::Wait => it.wait_for_host ^= true,
            Field::Listed => it.unlisted ^= true,
            _ => self
                .number(field)
                .into_iter()
                .for_each(|number| *number = number.saturating_add_signed(by)),
        }
    }

    fn check(&self) -> Result<Filled, String> {
        let mut it = self.filled.options;
        // The limit on idling has no field. It comes and goes with the stages.
        if it.mode.has(Setting::Stages) && (it.stages == 0) != self.was_endless {
            it = plan::with_stages(
                Options {
                    stages: u32::from(!self.was_endless),
                    ..it
                },
                it.stages,
            );
        }
        if self.purpose == Purpose::Bots && it.mode.has(Setting::Turn) {
            it.max_players = self.filled.bots.saturating_add(1).max(2);
        }
        // To the server, zero would mean its default.
        if [it.width, it.height, it.mines].contains(&0)
            || (it.mode.has(Setting::Lives) && it.lives == 0)
        {
            return Err(
                "the width, the height, the mines and the lives must be at least 1".to_owned(),
            );
        }
        RoomName::new(self.room.text()).map_err(|error| error.to_string())?;
        let most = Settings::new(it, &Source::Random)
            .map_err(|error| error.to_string())?
            .max_players
            - 1;
        if self.purpose == Purpose::Bots && !(1..=most).contains(&self.filled.bots) {
            return Err(format!("the number of bots must be from 1 to {most}"));
        }
        Ok(Filled {
            options: it,
            room: self.room.text().to_owned(),
            ..self.filled
        })
    }
}
