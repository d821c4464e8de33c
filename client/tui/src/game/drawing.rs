//! Arranges the game screen's parts, and draws them.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_core::room::modes;
use sweepers_core::room::situation;
use sweepers_core::text::words;

use super::footer::{self, Footer};
use super::layout::Areas;
use super::overlay::Overlay;
use super::screen::GameScreen;
use super::{figures, header, help};
use crate::ui::{Look, Screen};
use crate::widgets::{centred, lines, section, wrap};

impl GameScreen {
    pub(super) fn footer(&self, look: &Look) -> Footer {
        Footer::new(
            &self.scene,
            &self.board.mouse,
            self.logs.muted,
            look,
            self.areas.footer,
        )
    }

    fn banner(&self, look: &Look) -> Vec<Line<'static>> {
        let width = self.areas.banner_width();
        let rows = self
            .messages
            .rows(&self.scene, &self.insight, &self.board, look, width);
        if !rows.is_empty() || !self.areas.is_banner_in_side {
            return rows;
        }
        // A panel that came and went would shift those under it.
        let view = &self.scene.view;
        let about = if situation::is_solo(view) {
            "open every safe cell"
        } else {
            modes::current(view).tagline()
        };
        wrap(&words::sentence(about), width)
            .into_iter()
            .map(|row| Line::styled(row, look.theme.dim()))
            .collect()
    }

    /// Draws the screen, with `bar` in place of the footer if there is one.
    pub fn draw_with(&self, bar: Option<Line>, look: &Look, buffer: &mut Buffer) {
        let Self {
            scene,
            board,
            insight,
            areas,
            ..
        } = self;
        if scene.view.progress().stage == 0 {
            let text = scene
                .outage()
                .map_or("Connecting...".to_owned(), words::sentence);
            return Line::from(text)
                .centered()
                .render(centred(buffer.area, buffer.area.width, 1), buffer);
        }
        let theme = &look.theme;
        header::draw(scene, &board.mouse, theme, areas.header, buffer);
        board.draw(scene, insight, theme, areas.board, buffer);
        let banner = if areas.is_banner_in_side {
            section(theme, "Now", areas.banner, buffer)
        } else {
            areas.banner
        };
        lines(self.banner(look), banner, buffer);
        if !areas.standings.is_empty() {
            self.standings
                .draw(scene, &board.animations, theme, areas.standings, buffer);
        }
        figures::draw(scene, insight, theme, areas.figures, buffer);
        self.logs.draw(&scene.view, theme, areas, buffer);
        if !areas.keys.is_empty() && !scene.is_replay() {
            let inside = section(theme, "Keys", areas.keys, buffer);
            help::basics(look, situation::is_daily(&scene.view)).draw(0, inside, buffer);
        }
        match (&self.overlay, bar) {
            (Some(Overlay::Chat(field)), _) => footer::chat(field, theme, areas.footer, buffer),
            (_, Some(bar)) => bar.render(areas.footer, buffer),
            (_, None) => self.footer(look).draw(theme, buffer),
        }
        match &self.overlay {
            Some(Overlay::Chat(_)) | None => self.panels.draw(scene, look, areas.arena, buffer),
            Some(overlay) => overlay.draw(scene, look, areas.arena, buffer),
        }
    }
}

impl Screen for GameScreen {
    fn arrange(&mut self, window: Rect, look: &Look) {
        let view = &self.scene.view;
        if view.progress().stage > 0 {
            let is_solo = situation::is_solo(view);
            self.areas = Areas::new(window, view.size(), is_solo);
            let side = self.board.arrange(
                view.size(),
                self.areas.board,
                self.areas.scale,
                self.areas.side,
            );
            self.areas.divide(
                side,
                view.players().len(),
                is_solo,
                self.banner(look).len().min(100) as u16,
            );
            self.standings.follow(&self.scene);
            self.board.animations.forget_finished(self.scene.now);
        }
        match &mut self.overlay {
            Some(Overlay::Host(menu)) => menu.arrange(window, look),
            Some(Overlay::Rules(form)) => form.arrange(window, look),
            _ => {}
        }
    }

    fn draw(&self, look: &Look, buffer: &mut Buffer) {
        self.draw_with(None, look, buffer);
    }
}
