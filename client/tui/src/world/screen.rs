//! The state of the world's screen: how input and the server's events change it, and how it is laid
//! out and drawn.

use std::collections::VecDeque;
use std::time::Duration;

use crossterm::event::{KeyCode, MouseEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_api::pb::DigOutcome;
use sweepers_core::room::entry::Role;
use sweepers_core::text::words;
use sweepers_core::world::entry::WorldEntry;
use sweepers_core::world::{NextCellFinder, WorldEvent, WorldSession};
use sweepers_game::Tile;
use sweepers_game::world::{Claim, DiggerId, WorldCell};
use tokio::time::Instant;

use super::board_painter::{BoardPainter, SectorWave, WAVE_STEP};
use super::board_view::{BoardView, DigInput};
use super::controls::{self, WorldAction, WorldExit};
use super::map::SectorMap;
use super::panels::{self, WorldLayout};
use super::popups::WorldPopup;
use crate::cells::wheel;
use crate::theme::Theme;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen};
use crate::widgets::{Buttons, ChatLine, click, lines};

const MAX_EVENTS: usize = 20;
const MESSAGE_DURATION: Duration = Duration::from_secs(8);
/// How often the screen is redrawn while a freeze counts down.
const FREEZE_TICK: Duration = Duration::from_millis(100);
/// While the board is shown, summaries are fetched for this many columns and rows of sectors on
/// each side of the cursor.
const MAP_REACH: (i32, i32) = (15, 15);
const MINIMAP_ZOOM: usize = 1;
const INITIAL_MAP_ZOOM: usize = 2;

pub struct WorldScreen<'a> {
    /// Whether this machine also draws for other players, so that animations would cost too much.
    pub draws_remotely: bool,
    entry: &'a WorldEntry,
    pub session: WorldSession,
    pub board: BoardView,
    map: SectorMap,
    shows_map: bool,
    minimap: SectorMap,
    pub popup: Option<WorldPopup>,
    /// The chat that the player is typing.
    chat_line: Option<ChatLine>,
    /// The latest cell that somebody has pointed at. It is marked for as long as the message shows.
    ping: Option<(DiggerId, WorldCell)>,
    next_cell_finder: NextCellFinder,
    /// The message on the status line, and when it appeared.
    message: Option<(String, Instant)>,
    /// Why the feed from the server is down, while it is.
    outage: Option<String>,
    /// The descriptions of recent events, the latest first.
    events: VecDeque<String>,
    waves: Vec<SectorWave>,
    layout: WorldLayout,
}

impl<'a> WorldScreen<'a> {
    pub fn new(entry: &'a WorldEntry, session: WorldSession) -> Self {
        let start = session.start;
        Self {
            draws_remotely: false,
            entry,
            session,
            board: BoardView::at(start),
            map: SectorMap::around(start.sector(), INITIAL_MAP_ZOOM),
            shows_map: false,
            minimap: SectorMap::around(start.sector(), MINIMAP_ZOOM),
            popup: None,
            chat_line: None,
            ping: None,
            next_cell_finder: NextCellFinder::default(),
            message: entry.notice.clone().map(|notice| (notice, Instant::now())),
            outage: None,
            events: VecDeque::new(),
            waves: Vec::new(),
            layout: WorldLayout::default(),
        }
    }

    pub fn show_message(&mut self, text: impl Into<String>) {
        self.message = Some((text.into(), Instant::now()));
    }

    /// Shows the board, centred on `cell`.
    pub fn go_to(&mut self, cell: WorldCell) {
        self.shows_map = false;
        self.board.go_to(cell);
    }

    /// Reports an event on the status line and in the list of events. If `animates` is set, a
    /// sector that wakes or is cleared also gets a wave.
    pub fn apply_event(&mut self, event: &WorldEvent, animates: bool) {
        let description = self.session.describe_in_view(event);
        match *event {
            // The feed's opening has no description, which ends the outage.
            WorldEvent::Opened | WorldEvent::Interrupted(_) => {
                self.outage = description;
                return;
            }
            // This refusal is not worth a place in the list of events.
            WorldEvent::Dug(.., DigOutcome::OutOfReach) => {
                if let Some(text) = description {
                    self.show_message(text);
                }
                return;
            }
            // The chat has a panel of its own.
            WorldEvent::Said(_) => return self.show_message(description.unwrap_or_default()),
            WorldEvent::Pinged(player, cell) => self.ping = Some((player, cell)),
            WorldEvent::Woke(sector) if animates => self.waves.push(SectorWave::woken(sector)),
            WorldEvent::Cleared(sector, _) if animates => {
                self.waves.push(SectorWave::cleared(sector))
            }
            _ => {}
        }
        if let Some(text) = description {
            self.events.push_front(text.clone());
            self.events.truncate(MAX_EVENTS);
            self.show_message(text);
        }
    }

    /// How long it is until the screen changes by itself, if it will.
    pub fn next_change(&self) -> Option<Duration> {
        let wave_step = (!self.waves.is_empty()).then_some(WAVE_STEP);
        let frozen_for = self.session.moves.frozen_for();
        let freeze_tick = (!frozen_for.is_zero()).then_some(frozen_for.min(FREEZE_TICK));
        let message_expiry = self
            .message
            .as_ref()
            .map(|(_, since)| MESSAGE_DURATION.saturating_sub(since.elapsed()));
        [wave_step, freeze_tick, message_expiry]
            .into_iter()
            .flatten()
            .min()
    }

    /// Whether other players have moved lately. What concerns them is hidden otherwise.
    fn has_company(&self) -> bool {
        !self.session.nearby.around(self.board.cursor).is_empty()
    }

    fn buttons(&self, look: &LookAndFeel) -> Buttons<WorldAction> {
        if self.shows_map {
            controls::map_buttons(&look.keys)
        } else {
            let can_invite = !matches!(self.entry.role, Role::Private);
            controls::board_buttons(&look.keys, self.has_company(), can_invite)
        }
    }

    /// Handles an input, and returns why the event loop must stop, if it must.
    pub fn input(&mut self, input: Input, look: &LookAndFeel) -> Option<WorldExit> {
        // The key or click that closes a popup does nothing else, since the popup may hide the cursor.
        if let Some(popup) = &mut self.popup {
            let closes = match popup {
                WorldPopup::Help(page) => !matches!(page.input(input, look), DialogStep::Stay),
                _ => matches!(input, Input::Key(_)) || click(&input).is_some(),
            };
            if closes {
                self.popup = None;
            }
            return None;
        }
        if let Some(line) = self
            .chat_line
            .as_mut()
            .filter(|_| !matches!(input, Input::Mouse(_)))
        {
            match line.input(input) {
                DialogStep::Stay => return None,
                DialogStep::Back => {}
                DialogStep::Done(text) => self.session.chat.say(text, self.board.cursor),
            }
            self.chat_line = None;
            return None;
        }
        let action = match input {
            Input::Key(key) if key.code == KeyCode::Enter && self.shows_map => {
                Some(WorldAction::Open)
            }
            Input::Key(key) => WorldAction::of(key, &look.keys),
            Input::Mouse(mouse) => {
                let button = self.buttons(look).clicked(self.layout.footer, &input);
                button.or_else(|| self.on_mouse(mouse, click(&input).is_some()))
            }
            Input::Paste(_) | Input::Interrupt | Input::Redraw => None,
        };
        self.perform(action?, look)
    }

    fn on_mouse(&mut self, event: MouseEvent, is_click: bool) -> Option<WorldAction> {
        let position = Position::new(event.column, event.row);
        if self.shows_map {
            match wheel(event) {
                Some((dx, dy)) => self.map.scroll(dx, dy),
                None => self.map.selected = self.map.sector_under(position)?,
            }
            return is_click.then_some(WorldAction::Open);
        }
        if is_click && let Some(sector) = self.minimap.sector_under(position) {
            self.go_to(sector.centre());
        }
        if let Some(dig_input) = self.board.on_mouse(event) {
            self.dig(dig_input);
        }
        None
    }

    fn perform(&mut self, action: WorldAction, look: &LookAndFeel) -> Option<WorldExit> {
        let cursor = self.board.cursor;
        match action {
            WorldAction::Exit(exit) => return Some(exit),
            WorldAction::Help => {
                self.popup = Some(WorldPopup::help(&look.keys, self.has_company()))
            }
            WorldAction::Invite => self.popup = Some(WorldPopup::Invitation),
            _ if self.shows_map => self.perform_on_map(action),
            WorldAction::MoveCursor(dx, dy) => self.board.move_to(cursor.offset(dx, dy)),
            WorldAction::Zoom(steps) => self.board.zoom(steps),
            WorldAction::Open => self.dig(DigInput::Open),
            WorldAction::Flag => self.dig(DigInput::Flag),
            WorldAction::Chat => self.chat_line = Some(ChatLine::new()),
            WorldAction::Ping => self.session.chat.ping(cursor),
            WorldAction::NextCell => {
                let cell = self.next_cell_finder.cell(&self.session, cursor);
                self.board.move_to(cell);
            }
            WorldAction::NextSector => {
                let cell = self.next_cell_finder.sector(&self.session, cursor);
                self.board.go_to(cell);
            }
            WorldAction::ToggleMap => {
                self.shows_map = true;
                self.map.centre_on(cursor.sector());
                self.session.sector_map.refresh_soon();
            }
            WorldAction::NextColouring | WorldAction::CloseMap => {}
            WorldAction::Back => return Some(WorldExit::Leave),
        }
        None
    }

    fn perform_on_map(&mut self, action: WorldAction) {
        match action {
            WorldAction::MoveCursor(dx, dy) => self.map.move_selection(dx, dy),
            WorldAction::Zoom(steps) => self.map.zoom(steps),
            WorldAction::NextColouring => self.map.next_colouring(),
            WorldAction::Open => self.go_to(self.map.selected.centre()),
            WorldAction::ToggleMap | WorldAction::CloseMap | WorldAction::Back => {
                self.shows_map = false
            }
            // These need the board.
            WorldAction::Flag
            | WorldAction::NextCell
            | WorldAction::NextSector
            | WorldAction::Chat
            | WorldAction::Ping => {}
            // `perform` handles these, on the map as on the board.
            WorldAction::Exit(_) | WorldAction::Help | WorldAction::Invite => {}
        }
    }

    /// Sends the move that `dig_input` means for the cell under the cursor, if it means any.
    fn dig(&mut self, dig_input: DigInput) {
        self.board.sync_lookout(&mut self.session.lookout);
        if !self.board.shows_cursor() {
            return self.show_message("That part of the board is still loading.");
        }
        let cell = self.board.cursor;
        let claim = match (self.session.lookout.terrain().tile(cell), dig_input) {
            (None | Some(Tile::Hidden), DigInput::Open) => Claim::Open,
            (None | Some(Tile::Hidden), DigInput::Flag) => Claim::Flag,
            (Some(Tile::Open(1..)), DigInput::Open | DigInput::Chord) => Claim::Chord,
            _ => return,
        };
        // A refusal during a freeze needs no message, because the status line shows the freeze.
        if let Err(why) = self.session.dig(claim, cell)
            && self.session.moves.frozen_for().is_zero()
        {
            self.show_message(why);
        }
    }

    fn status(&self, theme: &Theme) -> Line<'_> {
        let frozen = self.session.moves.frozen_for();
        let message = self.message.as_ref().map_or("", |(text, _)| text);
        match &self.outage {
            Some(why) => Line::styled(why, theme.bad().bold()),
            None if self.shows_map => Line::from(self.session.describe_sector(self.map.selected)),
            None if !frozen.is_zero() => {
                let seconds = words::seconds(frozen.as_millis() as u64);
                Line::styled(
                    format!("{message} Frozen for {seconds} s."),
                    theme.bad().bold(),
                )
            }
            None => Line::from(message),
        }
    }

    fn draw_map(&self, theme: &Theme, buffer: &mut Buffer) {
        let title = panels::title("The map", theme);
        title.render(self.layout.header, buffer);
        let legend = self.map.legend(self.has_company(), theme);
        lines(legend, self.layout.legend, buffer);
        self.map
            .draw(&self.session, self.board.cursor, theme, buffer);
    }

    fn draw_board(&self, theme: &Theme, buffer: &mut Buffer) {
        let session = &self.session;
        let cursor = self.board.cursor;
        let location = panels::location(session, cursor, theme);
        let score = panels::score(session, theme);
        panels::draw_header(location, score, self.layout.header, buffer);
        let painter = BoardPainter {
            board: &self.board,
            session,
            waves: &self.waves,
            ping: self.ping,
            theme,
        };
        painter.draw(buffer);
        panels::draw_side(&self.layout, session, cursor, &self.events, theme, buffer);
        self.minimap.draw(session, cursor, theme, buffer);
    }
}

impl Screen for WorldScreen<'_> {
    fn arrange(&mut self, window: Rect, look: &LookAndFeel) {
        self.layout = WorldLayout::of(window, self.has_company());
        self.board.arrange(self.layout.board, look.cell_size);
        if let Some(WorldPopup::Help(page)) = &mut self.popup {
            page.arrange(window, look);
        }
        self.board.sync_lookout(&mut self.session.lookout);
        if !matches!(self.entry.role, Role::Private) {
            self.session.chat.look_at(self.board.cursor);
        }
        let here = self.board.cursor.sector();
        self.minimap.centre_on(here);
        self.minimap
            .arrange(self.layout.minimap.inner(Margin::new(1, 1)), &look.theme);
        self.map.arrange(self.layout.map, &look.theme);
        if self.shows_map {
            self.session
                .sector_map
                .set_window(self.map.centre, self.map.reach());
        } else {
            self.session.sector_map.set_window(here, MAP_REACH);
        }
        self.waves.retain(|wave| !wave.is_over());
        self.message
            .take_if(|(_, since)| since.elapsed() >= MESSAGE_DURATION);
        self.ping.take_if(|_| self.message.is_none());
    }

    fn draw(&self, look: &LookAndFeel, buffer: &mut Buffer) {
        let theme = &look.theme;
        let layout = &self.layout;
        if self.shows_map {
            self.draw_map(theme, buffer);
        } else {
            self.draw_board(theme, buffer);
        }
        self.status(theme).render(layout.status, buffer);
        match &self.chat_line {
            Some(line) => line.draw(theme, layout.footer, buffer),
            None => self
                .buttons(look)
                .line(theme, layout.footer.width)
                .render(layout.footer, buffer),
        }
        if let Some(popup) = &self.popup {
            popup.draw(self.entry, self.board.cursor, look, layout.board, buffer);
        }
    }
}
