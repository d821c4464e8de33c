//! The state of the world's screen, and what input and news do to it.

use std::collections::VecDeque;
use std::time::Duration;

use crossterm::event::{KeyCode, MouseEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_api::pb::DigOutcome;
use sweepers_core::text::words;
use sweepers_core::world::entry::WorldEntry;
use sweepers_core::world::{NextCellFinder, WorldEvent, WorldSession};
use sweepers_game::Tile;
use sweepers_game::world::{Claim, WorldCell};
use tokio::time::Instant;

use super::controls::{self, Action, Errand};
use super::field::{Field, Stroke};
use super::frame::{self, Areas};
use super::map::Map;
use super::notes::Topic;
use super::scenery::{Scenery, WAVE_STEP, Wave};
use crate::cells::wheel;
use crate::theme::Theme;
use crate::ui::{Input, Look, Screen};
use crate::widgets::{Buttons, click};

const EVENTS_KEPT: usize = 20;
const SAID_FOR: Duration = Duration::from_secs(8);
const FREEZE_TICK: Duration = Duration::from_millis(100);
/// The sectors on each side of the cursor's that the board keeps a chart of.
const CHARTED: (i32, i32) = (15, 15);
/// The zoom of the minimap, and that at which the map first opens.
const ZOOMS: (usize, usize) = (1, 2);

pub struct WorldScreen<'a> {
    /// Whether the machine is shared with other players, where animations cost too much.
    pub draws_remotely: bool,
    entry: &'a WorldEntry,
    pub session: WorldSession,
    pub field: Field,
    map: Map,
    shows_map: bool,
    minimap: Map,
    pub note: Option<Topic>,
    next_cell_finder: NextCellFinder,
    /// The status line, and since when it stands.
    said: Option<(String, Instant)>,
    /// Why the feed is down.
    outage: Option<String>,
    events: VecDeque<String>,
    waves: Vec<Wave>,
    areas: Areas,
}

impl<'a> WorldScreen<'a> {
    pub fn new(entry: &'a WorldEntry, session: WorldSession) -> Self {
        let start = session.start;
        Self {
            draws_remotely: false,
            entry,
            session,
            field: Field::at(start),
            map: Map::around(start.sector(), ZOOMS.1),
            shows_map: false,
            minimap: Map::around(start.sector(), ZOOMS.0),
            note: None,
            next_cell_finder: NextCellFinder::default(),
            said: entry.notice.clone().map(|notice| (notice, Instant::now())),
            outage: None,
            events: VecDeque::new(),
            waves: Vec::new(),
            areas: Areas::default(),
        }
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.said = Some((text.into(), Instant::now()));
    }

    pub fn go_to(&mut self, spot: WorldCell) {
        self.shows_map = false;
        self.field.go_to(spot);
    }

    pub fn hear(&mut self, news: &WorldEvent, animates: bool) {
        let words = self.session.describe(news);
        let wave = |sector, is_cleared| {
            animates.then(|| Wave {
                sector,
                is_cleared,
                began: Instant::now(),
            })
        };
        match *news {
            WorldEvent::Opened | WorldEvent::Interrupted(_) => return self.outage = words,
            WorldEvent::Dug(.., DigOutcome::OutOfReach) => {
                return words.into_iter().for_each(|text| self.say(text));
            }
            WorldEvent::Woke(sector) => self.waves.extend(wave(sector, false)),
            WorldEvent::Cleared(sector, _) => self.waves.extend(wave(sector, true)),
            _ => {}
        }
        if let Some(text) = words {
            self.events.push_front(text.clone());
            self.events.truncate(EVENTS_KEPT);
            self.say(text);
        }
    }

    /// In how long the screen changes by itself.
    pub fn next_change(&self) -> Option<Duration> {
        let waves = (!self.waves.is_empty()).then_some(WAVE_STEP);
        let freeze =
            Some(self.session.moves.frozen_for().min(FREEZE_TICK)).filter(|it| !it.is_zero());
        let said = self
            .said
            .as_ref()
            .map(|(_, since)| SAID_FOR.saturating_sub(since.elapsed()));
        [waves, freeze, said].into_iter().flatten().min()
    }

    fn buttons(&self, look: &Look) -> Buttons<Action> {
        if self.shows_map {
            controls::on_map(&look.keys)
        } else {
            controls::on_board(&look.keys)
        }
    }

    pub fn input(&mut self, input: Input, look: &Look) -> Option<Errand> {
        // The key that closes a note does nothing else, since the cursor may be under it.
        if self.note.is_some() {
            self.note
                .take_if(|_| matches!(input, Input::Key(_)) || click(&input).is_some());
            return None;
        }
        let action = match input {
            Input::Key(key) if key.code == KeyCode::Enter && self.shows_map => Some(Action::Open),
            Input::Key(key) => Action::of(key, &look.keys),
            Input::Mouse(mouse) => {
                let button = self.buttons(look).clicked(self.areas.footer, &input);
                button.or_else(|| self.mouse(mouse, click(&input).is_some()))
            }
            _ => None,
        };
        self.act(action?)
    }

    fn mouse(&mut self, event: MouseEvent, is_a_click: bool) -> Option<Action> {
        let at = Position::new(event.column, event.row);
        if !self.shows_map {
            self.minimap
                .sector_under(at)
                .filter(|_| is_a_click)
                .into_iter()
                .for_each(|id| self.go_to(id.centre()));
            let stroke = self.field.mouse(event)?;
            self.dig(stroke);
            return None;
        }
        match wheel(event) {
            Some((dx, dy)) => self.map.scroll(dx, dy),
            None => self.map.chosen = self.map.sector_under(at)?,
        }
        is_a_click.then_some(Action::Open)
    }

    fn act(&mut self, action: Action) -> Option<Errand> {
        let cursor = self.field.cursor;
        match (action, self.shows_map) {
            (Action::Errand(errand), _) => return Some(errand),
            (Action::Help, _) => self.note = Some(Topic::Keys),
            (Action::Invite, _) => self.note = Some(Topic::Invitation),

            (Action::Step(dx, dy), true) => self.map.step(dx, dy),
            (Action::Zoom(by), true) => self.map.zoom(by),
            (Action::Colours, true) => self.map.recolour(),
            (Action::Open, true) => self.go_to(self.map.chosen.centre()),
            (Action::Map | Action::Back, true) => self.shows_map = false,
            (_, true) | (Action::Colours, false) => {}

            (Action::Step(dx, dy), false) => self.field.move_to(cursor.offset(dx, dy)),
            (Action::Zoom(by), false) => self.field.zoom(by),
            (Action::Open, false) => self.dig(Stroke::Open),
            (Action::Flag, false) => self.dig(Stroke::Flag),
            (Action::NextCell, false) => self
                .field
                .move_to(self.next_cell_finder.cell(&self.session, cursor)),
            (Action::NextSector, false) => self
                .field
                .go_to(self.next_cell_finder.sector(&self.session, cursor)),
            (Action::Map, false) => {
                (self.shows_map, self.map.middle, self.map.chosen) =
                    (true, cursor.sector(), cursor.sector());
                self.session.chart.hurry();
            }
            (Action::Back, false) => return Some(Errand::Leave),
        }
        None
    }

    fn dig(&mut self, stroke: Stroke) {
        self.field.follow(&mut self.session.lookout);
        let spot = self.field.cursor;
        let claim = match (self.session.lookout.terrain().tile(spot), stroke) {
            _ if !self.field.shows_cursor() => return,
            (None | Some(Tile::Hidden), Stroke::Open) => Claim::Open,
            (None | Some(Tile::Hidden), Stroke::Flag) => Claim::Flag,
            (Some(Tile::Open(1..)), Stroke::Open | Stroke::Chord) => Claim::Chord,
            _ => return,
        };
        // The status line tells of a freeze by itself.
        if let Err(why) = self.session.dig(claim, spot)
            && self.session.moves.frozen_for().is_zero()
        {
            self.say(why);
        }
    }

    fn status(&self, theme: &Theme) -> Line<'_> {
        let (frozen, said) = (
            self.session.moves.frozen_for(),
            self.said.as_ref().map_or("", |(text, _)| text),
        );
        match &self.outage {
            Some(why) => Line::styled(why, theme.bad().bold()),
            None if self.shows_map => Line::from(self.session.describe_sector(self.map.chosen)),
            None if !frozen.is_zero() => {
                let seconds = words::seconds(frozen.as_millis() as u64);
                Line::styled(
                    format!("{said} Frozen for {seconds} s."),
                    theme.bad().bold(),
                )
            }
            None => Line::from(said),
        }
    }
}

impl Screen for WorldScreen<'_> {
    fn arrange(&mut self, window: Rect, look: &Look) {
        self.areas = Areas::of(window);
        self.field.arrange(self.areas.board);
        self.field.follow(&mut self.session.lookout);
        let here = self.field.cursor.sector();
        (self.minimap.middle, self.minimap.chosen) = (here, here);
        self.minimap
            .arrange(self.areas.minimap.inner(Margin::new(1, 1)), &look.theme);
        self.map.arrange(self.areas.middle, &look.theme);
        match self.shows_map {
            true => self.session.chart.keep(self.map.middle, self.map.reach()),
            false => self.session.chart.keep(here, CHARTED),
        }
        self.waves.retain(|wave| !wave.is_over());
        self.said.take_if(|(_, since)| since.elapsed() >= SAID_FOR);
    }

    fn draw(&self, look: &Look, buffer: &mut Buffer) {
        let (
            Self {
                session,
                field,
                areas,
                waves,
                ..
            },
            theme,
        ) = (self, &look.theme);
        if self.shows_map {
            frame::header(
                frame::title("The map", theme),
                self.map.legend(theme),
                areas.header,
                buffer,
            );
            self.map.draw(session, field.cursor, theme, buffer);
        } else {
            let whereabouts = frame::whereabouts(session, field.cursor, theme);
            frame::header(
                whereabouts,
                frame::score(session, theme),
                areas.header,
                buffer,
            );
            Scenery {
                field,
                session,
                waves,
                theme,
            }
            .draw(buffer);
            frame::side(areas, session, field.cursor, &self.events, theme, buffer);
            self.minimap.draw(session, field.cursor, theme, buffer);
        }
        self.status(theme).render(areas.status, buffer);
        self.buttons(look)
            .line(theme, areas.footer.width)
            .render(areas.footer, buffer);
        if let Some(topic) = self.note {
            topic
                .note(self.entry, field.cursor, look, areas.board)
                .draw(theme, areas.board, buffer);
        }
    }
}
