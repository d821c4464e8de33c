//! Lays out and draws the projector's screen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_api::{View, pb};
use sweepers_core::room::entry::Role;
use sweepers_core::room::invitation::Invitation;
use sweepers_core::room::{modes, race_boards, situation};
use sweepers_core::text::words;
use sweepers_game::{Mode, Phase, Tile};

use super::standings::Standings;
use crate::cells::{CellSize, Diagram, RacerBoard, board_wall};
use crate::game::GameScreen;
use crate::theme::Theme;
use crate::ui::{LookAndFeel, Screen};
use crate::widgets::{centred, large_text, lines, qr_code, take_top, wrap_styled};

const MIN_SIDE_WIDTH: u16 = 24;
const MAX_POSTER_WIDTH: u16 = 70;

pub struct ProjectorScreen {
    /// Keeps the room's state. It is not drawn.
    pub game: GameScreen,
    pub race_boards: pb::GetRaceBoardsResponse,
    window: Rect,
}

impl ProjectorScreen {
    pub fn new(role: Role, look: &LookAndFeel) -> Self {
        // Nothing here is animated, so no frames are drawn for that.
        let mut look = look.clone();
        look.animation = false;
        let game = GameScreen::new(role, &look);
        Self {
            game,
            race_boards: Default::default(),
            window: Rect::ZERO,
        }
    }

    fn view(&self) -> &View {
        &self.game.state.view
    }

    /// `None` while the room is locked.
    fn invitation(&self) -> Option<&Invitation> {
        self.game
            .state
            .role
            .invitation()
            .filter(|_| !self.view().is_locked())
    }

    fn link(&self) -> Option<&str> {
        Some(&self.invitation()?.links.first()?.url)
    }

    /// The link, or else the command, with which people join.
    fn way_to_join(&self) -> Option<&str> {
        self.link()
            .or(Some(&self.invitation()?.commands.first()?.command))
    }

    /// The link's QR code, if it fits in so many columns and rows.
    fn code(&self, width: u16, height: u16, theme: &Theme) -> Option<Vec<Line<'static>>> {
        let code = qr_code(self.link()?, theme)?;
        let fits = code[0].width() <= width.into() && code.len() <= height.into();
        fits.then(|| code.into_iter().map(Line::centered).collect())
    }

    /// A sentence on what the audience cannot see on the board.
    fn status(&self) -> Option<String> {
        let state = &self.game.state;
        let view = self.view();
        if let Some(why) = state.connection_error() {
            return Some(format!("Reconnecting... {}", words::sentence(why)));
        }
        let turn = situation::status(view, state.now).filter(|_| situation::seeks_mines(view));
        let winners = words::winners(view).map(|winners| format!("{winners}."));
        situation::restart_notice(view).or(turn).or(winners)
    }

    /// The racers' boards, if the host shows them.
    fn boards(&self) -> Vec<RacerBoard<'_>> {
        let view = self.view();
        if !race_boards::shows_boards(view) || self.race_boards.stage != view.progress().stage {
            return Vec::new();
        }
        let boards = self.race_boards.boards.iter().filter_map(|board| {
            let tiles: Vec<_> = board
                .rows
                .concat()
                .chars()
                .filter_map(Tile::from_char)
                .collect();
            let player = view.player(board.player_id)?;
            (tiles.len() == view.size().area() as usize).then_some(RacerBoard { player, tiles })
        });
        boards.collect()
    }

    /// Draws `heading` in the middle of `area`, with the rules under it as far as they fit.
    fn draw_poster(
        &self,
        mut heading: Vec<Line<'static>>,
        theme: &Theme,
        area: Rect,
        buffer: &mut Buffer,
    ) {
        let view = self.view();
        let rules = modes::current(view).rules(&view.settings()).join(" ");
        let width = area.width.min(MAX_POSTER_WIDTH);
        heading.push(Line::default());
        heading.extend(
            wrap_styled(&rules, width, theme.base())
                .into_iter()
                .map(Line::centered),
        );
        let height = heading.len() as u16;
        lines(heading, centred(area, width, height), buffer);
    }

    /// Draws the large part of the screen. Returns the standings to show beside it.
    fn draw_main(&self, theme: &Theme, area: Rect, buffer: &mut Buffer) -> Option<Standings> {
        let view = self.view();
        let table = Standings::of_table(view);
        let game = Standings::of_game(view);
        let boards = self.boards();
        match view.phase() {
            Phase::Waiting => {
                let code = self.code(area.width, area.height, theme);
                self.draw_poster(code.unwrap_or_default(), theme, area, buffer);
                return table.or(Some(game));
            }
            Phase::Countdown => {
                let seconds = words::seconds(view.countdown_ms(self.game.state.now)).max(1);
                let digits = large_text(theme, &seconds.to_string(), 4, |_| theme.accent());
                self.draw_poster(digits, theme, area, buffer);
            }
            Phase::Paused => {
                let heading = Line::styled(situation::paused_by(view), theme.accent().bold());
                self.draw_poster(vec![heading.centered()], theme, area, buffer);
            }
            _ if !boards.is_empty() => board_wall(view, &boards, theme, area, buffer),
            _ if situation::is_finished(view) && table.is_some() => {
                table?.draw(theme, area, buffer)
            }
            _ if view.mode() == Some(Mode::Race) => {
                game.draw(theme, area, buffer);
                return table;
            }
            _ => {
                let size = view.size();
                let tiles: Vec<_> = size.cells().map(|cell| view.tile(cell)).collect();
                let mut diagram = Diagram::default();
                diagram.arrange(
                    area,
                    size,
                    (size.width() / 2, size.height() / 2),
                    CellSize::Auto,
                );
                diagram.draw((size, &tiles), None, &[], theme, buffer);
            }
        }
        Some(game)
    }
}

impl Screen for ProjectorScreen {
    fn arrange(&mut self, window: Rect, _: &LookAndFeel) {
        self.window = window;
    }

    fn draw(&self, LookAndFeel { theme, .. }: &LookAndFeel, buffer: &mut Buffer) {
        let row = Constraint::Length(1);
        let [header, body, status, footer] =
            Layout::vertical([row, Constraint::Fill(1), row, row]).areas(self.window);
        if let Some(text) = self.status() {
            Line::styled(text, theme.accent().bold())
                .centered()
                .render(status, buffer);
        }
        // Stage 0 means that the first snapshot has not arrived.
        if self.view().progress().stage == 0 {
            return;
        }
        self.game.draw_header(theme, header, buffer);
        if let Some(way) = self.way_to_join() {
            Line::styled(format!("Join: {way}"), theme.strong())
                .centered()
                .render(footer, buffer);
        }

        let side_width = (body.width * 3 / 10).max(MIN_SIDE_WIDTH);
        let [main, mut side] =
            Layout::horizontal([Constraint::Fill(1), Constraint::Length(side_width)]).areas(body);
        let standings = self.draw_main(theme, main.inner(Margin::new(1, 0)), buffer);
        // The code gets only the rows that the standings can spare.
        let wanted_rows = standings.as_ref().map_or(0, Standings::min_height);
        // While the room waits, the code is in the large part instead.
        let code = if self.view().phase() == Phase::Waiting {
            None
        } else {
            self.code(side.width, side.height.saturating_sub(wanted_rows), theme)
        };
        let code = code.unwrap_or_default();
        let rows = side.height - code.len() as u16;
        let above_code = take_top(&mut side, rows);
        if let Some(standings) = standings {
            standings.draw(theme, above_code, buffer);
        }
        lines(code, side, buffer);
    }
}
