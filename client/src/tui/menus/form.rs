//! The form for a room's rules. It checks them as the server will, and shows errors in place.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_game::{Level, Mode, Options, Preset, RoomName, Settings, Source};

use super::{Dialog, Step, edit};
use crate::tui::draw::{centred, lines, panel, wrap};
use crate::tui::terminal::Input;
use crate::tui::{Look, Theme};
use crate::words;

const WIDTH: u16 = 70;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Bots,
    Solo,
    Host,
    Create,
    Change,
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
    pub level: Level,
}

pub struct RulesForm {
    purpose: Purpose,
    filled: Filled,
    custom: bool,
    selected: usize,
    /// Whether a digit goes on the number, or replaces it.
    typing: bool,
    pub error: Option<String>,
}

impl RulesForm {
    pub fn new(purpose: Purpose, options: Options) -> Self {
        let filled = Filled { options, room: String::new(), bots: 1, level: Level::Medium };
        let mut form = Self { purpose, filled, custom: false, selected: 0, typing: false, error: None };
        form.custom = form.preset().is_none() || options.mode == Mode::Flags;
        form
    }

    fn preset(&self) -> Option<usize> {
        Preset::ALL
            .iter()
            .position(|&preset| self.filled.options.on(preset) == self.filled.options)
            .filter(|_| !self.custom)
    }

    fn fields(&self) -> Vec<Field> {
        let (mode, solo, create) =
            (self.filled.options.mode, self.purpose == Purpose::Solo, self.purpose == Purpose::Create);
        let fields = [
            (Field::Room, create),
            (Field::Level, self.purpose == Purpose::Bots),
            (Field::Bots, self.purpose == Purpose::Bots),
            (Field::Mode, !solo),
            (Field::Board, mode != Mode::Flags),
            (Field::Width, self.custom),
            (Field::Height, self.custom),
            (Field::Mines, self.custom),
            (Field::Lives, mode == Mode::Coop),
            (Field::Stages, mode == Mode::Versus),
            (Field::Freeze, mode == Mode::Race),
            (Field::Turn, mode == Mode::Flags),
            (Field::NoGuess, matches!(mode, Mode::Versus | Mode::Coop)),
            (Field::Flood, true),
            (Field::Chords, mode != Mode::Flags),
            (Field::Wait, !solo && self.purpose != Purpose::Bots),
            (Field::Listed, create),
        ];
        fields.into_iter().filter_map(|(field, shown)| shown.then_some(field)).collect()
    }

    /// The label, the value and a word on what it means.
    fn describe(&self, field: Field) -> (&'static str, String, String) {
        let it = &self.filled.options;
        let switch = |on| if on { "yes" } else { "no" }.to_owned();
        let (label, value, note) = match field {
            Field::Room => (
                "Name",
                self.filled.room.clone(),
                if self.filled.room.is_empty() { "empty gets a made-up one" } else { "" },
            ),
            Field::Level => ("Level", self.filled.level.name().to_owned(), ""),
            Field::Bots => ("Bots", self.filled.bots.to_string(), ""),
            Field::Mode => ("Game", it.mode.name().to_owned(), words::tagline(it.mode)),
            Field::Board => {
                let name = self.preset().map_or("custom", |at| Preset::ALL[at].name);
                return (
                    "Board",
                    name.to_owned(),
                    format!("{}x{}, {}", it.width, it.height, words::count(it.mines, "mine")),
                );
            }
            Field::Width => ("  Width", it.width.to_string(), "type a number"),
            Field::Height => ("  Height", it.height.to_string(), ""),
            Field::Mines => ("  Mines", it.mines.to_string(), ""),
            Field::Lives => ("Lives", it.lives.to_string(), "mines that it takes to lose"),
            Field::Stages if it.stages == 0 => ("Stages", "endless".to_owned(), "drop in and out; no winner"),
            Field::Stages => ("Stages", it.stages.to_string(), "a match, with a winner"),
            Field::Freeze => {
                ("Freeze", format!("{} s", it.freeze_ms / 1_000), "for a first mine; then longer")
            }
            Field::Turn => ("Turn", format!("{} s", it.turn_ms / 1_000), "three missed turns forfeit"),
            Field::NoGuess => ("No guessing", switch(it.no_guess), "deduction alone clears the board"),
            Field::Flood => ("Flood", switch(!it.no_flood), "a zero opens its neighbours"),
            Field::Chords => ("Chords", switch(!it.no_chord), "a number opens around its flags"),
            Field::Wait => ("Wait for host", switch(it.wait_for_host), "nobody has a head start"),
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
            _ => None,
        }
    }

    fn turn(&mut self, field: Field, by: i32) {
        let cycle = |at: usize, length: usize| (at + length).saturating_add_signed(by as isize) % length;
        let (preset, it) = (self.preset(), &mut self.filled.options);
        match field {
            Field::Mode => {
                let at = Mode::ALL.iter().position(|&mode| mode == it.mode).unwrap_or(0);
                *it = crate::rules::switch_mode(*it, Mode::ALL[cycle(at, Mode::ALL.len())]);
                self.custom = false;
                self.custom = self.preset().is_none();
            }
            Field::Board => {
                let preset =
                    Preset::ALL.get(cycle(preset.unwrap_or(Preset::ALL.len()), Preset::ALL.len() + 1));
                (*it, self.custom) = (preset.map_or(*it, |&preset| it.on(preset)), preset.is_none());
            }
            Field::Level => {
                self.filled.level = Level::ALL[cycle(self.filled.level as usize, Level::ALL.len())]
            }
            Field::NoGuess => it.no_guess ^= true,
            Field::Freeze => it.freeze_ms = it.freeze_ms.saturating_add_signed(by * 1_000).max(1_000),
            Field::Turn => it.turn_ms = it.turn_ms.saturating_add_signed(by * 5_000).max(5_000),
            Field::Flood => it.no_flood ^= true,
            Field::Chords => it.no_chord ^= true,
            Field::Wait => it.wait_for_host ^= true,
            Field::Listed => it.unlisted ^= true,
            _ => self.number(field).into_iter().for_each(|number| *number = number.saturating_add_signed(by)),
        }
    }

    fn check(&self) -> Result<Filled, String> {
        let it = self.filled.options;
        // To the server, zero would mean its default.
        if [it.width, it.height, it.mines].contains(&0) || (it.mode == Mode::Coop && it.lives == 0) {
            return Err("the width, the height, the mines and the lives must be at least 1".to_owned());
        }
        RoomName::new(&self.filled.room).map_err(|error| error.to_string())?;
        let most = Settings::new(it, &Source::Random).map_err(|error| error.to_string())?.max_players - 1;
        if self.purpose == Purpose::Bots && !(1..=most).contains(&self.filled.bots) {
            return Err(format!("the number of bots must be from 1 to {most}"));
        }
        Ok(self.filled.clone())
    }
}

impl Dialog for RulesForm {
    type Answer = Filled;

    fn draw(&mut self, theme: &Theme, window: Rect, buffer: &mut Buffer) {
        let mut rows = Vec::new();
        for (at, field) in self.fields().into_iter().enumerate() {
            let ((label, value, note), selected) = (self.describe(field), at == self.selected);
            let (pointer, style) =
                if selected { (theme.glyphs.pointer, theme.accent().bold()) } else { (' ', theme.base()) };
            let value = match (selected, field) {
                (true, Field::Room) => format!("  {value}_"),
                (true, _) => format!("< {value} >"),
                (false, _) => format!("  {value}"),
            };
            rows.push(Line::from(vec![
                Span::styled(format!("{pointer} {label:<14}{value:<17}"), style),
                Span::styled(note, theme.dim()),
            ]));
        }
        rows.push(Line::default());
        let error =
            self.error.clone().or(self.check().err().map(|why| words::sentence(&why))).unwrap_or_default();
        rows.extend(
            wrap(&error, WIDTH.min(window.width).saturating_sub(4))
                .into_iter()
                .map(|row| Line::styled(row, theme.bad().bold())),
        );
        let (title, verb) = match self.purpose {
            Purpose::Bots => ("Play against bots", "plays"),
            Purpose::Solo => ("Solo", "plays"),
            Purpose::Host => ("Host a game", "hosts"),
            Purpose::Create => ("New room", "makes it"),
            Purpose::Change => ("Change the rules", "applies"),
        };
        rows.push(Line::styled(format!("Arrows change, Enter {verb}, Esc goes back"), theme.dim()));
        let inside = panel(theme, title, centred(window, WIDTH, rows.len() as u16 + 2), buffer);
        lines(
            rows.into_iter().skip((self.selected + 1).saturating_sub(inside.height.into())),
            inside,
            buffer,
        );
    }

    fn input(&mut self, input: Input, _: &Look) -> Step<Filled> {
        let Input::Key(key) = input else { return Step::Stay };
        let fields = self.fields();
        let (field, typing) = (fields[self.selected.min(fields.len() - 1)], std::mem::take(&mut self.typing));
        self.error = None;
        match key.code {
            KeyCode::Esc => return Step::Back,
            KeyCode::Enter => return self.check().map_or(Step::Stay, Step::Done),
            KeyCode::Up | KeyCode::BackTab => {
                self.selected = (self.selected + fields.len() - 1) % fields.len()
            }
            KeyCode::Down | KeyCode::Tab => self.selected = (self.selected + 1) % fields.len(),
            _ if field == Field::Room => edit(&mut self.filled.room, key, RoomName::MAX),
            KeyCode::Left => self.turn(field, -1),
            KeyCode::Right | KeyCode::Char(' ') => self.turn(field, 1),
            code => {
                self.typing = true;
                match (self.number(field), code.as_char().and_then(|it| it.to_digit(10))) {
                    (Some(number), Some(digit)) => {
                        *number = if typing { (*number).min(999_999) * 10 + digit } else { digit }
                    }
                    (Some(number), None) if code == KeyCode::Backspace => *number /= 10,
                    _ => {}
                }
            }
        }
        Step::Stay
    }
}
