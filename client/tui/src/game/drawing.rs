//! Lays out the parts of the game screen, and draws them.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_core::room::modes;
use sweepers_core::room::situation;
use sweepers_core::text::words;
use sweepers_game::Phase;

use super::layout::GameLayout;
use super::panels::footer::Footer;
use super::panels::result::ResultCard;
use super::panels::{header, keys, progress};
use super::popups::overlay::Overlay;
use super::screen::GameScreen;
use crate::scene::Scene;
use crate::theme::Theme;
use crate::ui::{LookAndFeel, Screen};
use crate::widgets::{add_section, centred, wrap};

/// Caps the height of the banner's text, so that the layout's arithmetic fits into `u16`.
const MAX_BANNER_ROWS: usize = 100;

impl GameScreen {
    pub(super) fn footer(&self, look: &LookAndFeel) -> Footer {
        Footer::new(
            &self.state,
            &self.board.mouse,
            self.logs.filter.hides_all,
            look,
            self.layout.footer,
        )
    }

    fn wrap_banner(&self, look: &LookAndFeel) -> Vec<Line<'static>> {
        let width = self.layout.banner_width();
        let rows = self
            .banner
            .rows(&self.state, &self.solver, &self.board, look, width);
        let view = &self.state.view;
        let is_solo = situation::is_solo(view);
        let is_before_first_move = is_solo && view.phase() == Phase::Ready;
        // In the side column an empty banner shows the aim of the game, because a panel that came
        // and went would shift those under it.
        if !rows.is_empty() || !(self.layout.is_banner_in_side || is_before_first_move) {
            return rows;
        }
        let aim = if is_solo {
            "open every cell that has no mine. A number counts the mines around it"
        } else {
            modes::current(view).tagline()
        };
        wrap(&words::sentence(aim), width)
            .into_iter()
            .map(|row| Line::styled(row, look.theme.dim()))
            .collect()
    }

    /// Draws the rules, the counters and the clock on one row.
    pub fn draw_header(&self, theme: &Theme, area: Rect, buffer: &mut Buffer) {
        for line in header::lines(&self.state, &self.board.mouse, theme, area.width) {
            line.render(area, buffer);
        }
    }

    /// Paints the whole window, with `footer_override` in place of the footer if there is one.
    pub fn draw_with(
        &self,
        footer_override: Option<Line>,
        look: &LookAndFeel,
        buffer: &mut Buffer,
    ) {
        let mut scene = Scene::new(buffer.area, &look.theme);
        self.add_parts(footer_override, look, &mut scene);
        scene.paint(buffer);
    }

    fn add_parts<'a>(
        &'a self,
        footer_override: Option<Line<'a>>,
        look: &'a LookAndFeel,
        scene: &mut Scene<'a>,
    ) {
        let Self {
            state,
            board,
            solver,
            layout,
            ..
        } = self;
        // Stage 0 means that the first snapshot has not arrived.
        if state.view.progress().stage == 0 {
            let text = state
                .connection_error()
                .map_or("Connecting...".to_owned(), words::sentence);
            let middle_row = centred(scene.window(), scene.window().width, 1);
            return scene.add_lines([Line::from(text).centered()], middle_row);
        }
        let theme = &look.theme;
        for line in header::lines(state, &board.mouse, theme, layout.header.width) {
            scene.add_lines([line], layout.header);
        }
        board.add_to(state, solver, theme, layout.board, scene);
        self.logs.add_to(&state.view, theme, layout, scene);
        if !layout.keys.is_empty() && !state.is_replay() {
            keys::add_to(state, look, layout.keys, scene);
        }
        match (&self.overlay, footer_override) {
            (Some(Overlay::Chat(line)), _) => {
                scene.add_uncached(layout.footer, |buffer| {
                    line.draw(theme, layout.footer, buffer)
                });
            }
            (_, Some(footer_override)) => scene.add_lines([footer_override], layout.footer),
            (_, None) => self.footer(look).add_to(theme, scene),
        }
        progress::add_to(&state.view, theme, layout.progress, scene);
        if !layout.standings.is_empty() {
            self.standings
                .add_to(state, &board.animations, theme, layout.standings, scene);
        }
        if let Some(result) = &self.result {
            scene.add(layout.result, result, |result, theme, area, buffer| {
                result.draw(theme, area, buffer);
            });
        }
        let banner = if layout.is_banner_in_side {
            add_section("Now", layout.banner, scene)
        } else {
            layout.banner
        };
        scene.add_lines(self.banner_rows.iter().cloned(), banner);
        self.add_popup(look, scene);
    }

    fn add_popup<'a>(&'a self, look: &'a LookAndFeel, scene: &mut Scene<'a>) {
        let over = self.layout.board_space;
        match &self.overlay {
            Some(Overlay::Chat(_)) | None => {
                if let Some(popup) = self.phase_popup.current(&self.state, look, over) {
                    scene.add_uncached(scene.window(), move |buffer| {
                        popup.draw(&look.theme, over, buffer);
                    });
                }
            }
            Some(overlay) => scene.add_uncached(scene.window(), move |buffer| {
                overlay.draw(&self.state, look, over, buffer);
            }),
        }
    }
}

impl Screen for GameScreen {
    fn arrange(&mut self, window: Rect, look: &LookAndFeel) {
        let view = &self.state.view;
        if view.progress().stage > 0 {
            let is_solo = situation::is_solo(view);
            self.layout = GameLayout::new(window, view.size(), is_solo, look.cell_size);
            let side = self.board.arrange(
                view.size(),
                self.layout.board,
                self.layout.scale,
                self.layout.side,
            );
            self.solver.give_up_late_hint(self.state.now);
            self.banner_rows = self.wrap_banner(look);
            let banner_rows = self.banner_rows.len().min(MAX_BANNER_ROWS) as u16;
            let side = self.layout.place_banner(side, is_solo, banner_rows);
            let space = self.layout.result_space(side, view);
            let performance = self.solver.performance();
            self.result =
                ResultCard::new(&self.state, &self.banner, performance, &look.theme, space);
            self.layout
                .place_panels(side, view, self.result.as_ref().map(ResultCard::height));
            self.standings.update_order(&self.state);
            self.board.animations.forget_finished(self.state.now);
        }
        match &mut self.overlay {
            Some(Overlay::Help(page)) => page.arrange(window, look),
            Some(Overlay::Host(menu)) => menu.arrange(window, look),
            Some(Overlay::ChatMenu(menu)) => menu.arrange(window, look),
            Some(Overlay::Rules(form)) => form.arrange(window, look),
            _ => {}
        }
    }

    fn draw(&self, look: &LookAndFeel, buffer: &mut Buffer) {
        self.draw_with(None, look, buffer);
    }

    fn add_to<'a>(&'a self, scene: &mut Scene<'a>, look: &'a LookAndFeel) {
        self.add_parts(None, look, scene);
    }
}
