//! What each cell of the board shows.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_core::room::modes::{self, Authorship};
use sweepers_core::room::situation;
use sweepers_core::text::odds::percent;
use sweepers_game::{BOMB_RADIUS, Cell, Tile};

use super::animations::Animations;
use super::pending::Predictions;
use super::pointers::{Pointer, Pointers};
use crate::cells::{Face, Viewport, paint};
use crate::game::insight::Insight;
use crate::game::scene::Scene;
use crate::theme::Theme;
use crate::widgets::frame;

/// All that shows on the board.
pub struct Picture<'a> {
    pub scene: &'a Scene,
    pub insight: &'a Insight,
    pub theme: &'a Theme,
    pub viewport: &'a Viewport,
    pub pointers: &'a Pointers,
    pub animations: &'a Animations,
    pub predictions: Predictions<'a>,
    pub cursor: (u32, u32),
    pub aims_bomb: bool,
}

/// What holds for every cell of one frame.
struct Facts {
    me: u32,
    authorship: Authorship,
    is_cleared: bool,
    shows_cursor: bool,
}

impl Picture<'_> {
    /// `area` includes the edge.
    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        let (
            &Self {
                scene,
                theme,
                viewport,
                ..
            },
            view,
        ) = (self, &self.scene.view);
        if !theme.has_surfaces {
            frame(theme).render(area, buffer);
        }
        let facts = Facts {
            me: scene.me(),
            authorship: modes::current(view).authorship(view),
            is_cleared: situation::is_cleared(view),
            shows_cursor: self.insight.shows_odds
                || (!scene.is_replay() && view.phase().is_committing_moves()),
        };
        let (pointers, mut faces) = (
            self.pointers.by_cell(),
            Vec::with_capacity(viewport.cells().count()),
        );
        for (x, y) in viewport.cells() {
            let Some(cell) = view.size().cell(x, y) else {
                continue;
            };
            let mut face = self.face(cell, (x + y) % 2 == 1, &facts);
            face.surface = self
                .animations
                .surface(view.size(), cell, scene.now, theme)
                .unwrap_or(face.surface);
            self.mark(&mut face, cell, (x, y), pointers.get(&cell), &facts);
            faces.push(face);
        }
        paint(&faces, viewport, theme, buffer);
        self.animations
            .draw_points(viewport, scene.now, theme, buffer);
        let caption = Line::styled(self.caption(), theme.base().patch(theme.dim())).right_aligned();
        let last_row = area.rows().next_back().unwrap_or_default();
        let width = (caption.width() as u16).min(last_row.width.saturating_sub(2));
        caption.render(
            Rect {
                x: last_row.right().saturating_sub(width + 1),
                width,
                ..last_row
            },
            buffer,
        );
    }

    /// Where the cursor is on a board that scrolls, and whose cell is under it, which a tint alone
    /// would not tell everybody.
    fn caption(&self) -> String {
        let ((x, y), view) = (self.cursor, &self.scene.view);
        let opener = view
            .size()
            .cell(x, y)
            .and_then(|cell| view.player(view.opened_by(cell)));
        let parts = [
            opener
                .filter(|player| player.id != self.scene.me())
                .map(|player| format!(" opened by {} ", player.name)),
            self.viewport.scrolls().then(|| format!(" {x},{y} ")),
        ];
        parts.into_iter().flatten().collect()
    }

    /// Gives the whole cell the colour of `style`.
    fn light(&self, face: &mut Face, style: Style, marks: [char; 2]) {
        *face = face.lit(style, marks, self.viewport.scale, self.theme);
    }

    /// Adds whatever points at a cell: a rival's move, a hint, the bomb's aim, the cursor or a partner.
    fn mark(
        &self,
        face: &mut Face,
        cell: Cell,
        at: (u32, u32),
        pointer: Option<&Pointer>,
        facts: &Facts,
    ) {
        let (
            &Self {
                scene,
                theme,
                cursor,
                ..
            },
            view,
        ) = (self, &self.scene.view);
        if let Some((_, rival)) = self.pointers.last_move.filter(|&(moved, _)| moved == cell) {
            let is_lit = face.style.fg == Some(theme.background());
            face.marks = Some((
                ['>', '<'],
                if is_lit {
                    face.style
                } else {
                    theme.player(rival).bold()
                },
            ));
        }
        match self.insight.remark() {
            Some(remark) if remark.cell == Some(cell) => self.light(face, theme.good(), [' ', '<']),
            Some(remark) if remark.clues.contains(&cell) => {
                self.light(face, theme.accent(), ['(', ')'])
            }
            _ => {}
        }
        if self.aims_bomb && at.0.abs_diff(cursor.0).max(at.1.abs_diff(cursor.1)) <= BOMB_RADIUS {
            self.light(face, theme.bad(), [' ', ' ']);
        }
        match pointer {
            Some(pointer) if pointer.ping_until > scene.now => {
                self.light(face, theme.player(pointer.player), [' ', '!'])
            }
            _ if at == cursor && facts.shows_cursor => {
                let is_hinted = self
                    .insight
                    .remark()
                    .is_some_and(|remark| remark.cell == Some(cell));
                self.light(
                    face,
                    if is_hinted {
                        theme.good()
                    } else {
                        theme.strong()
                    },
                    ['[', ']'],
                );
            }
            Some(&Pointer { player, .. }) if player != facts.me => {
                let initial = view
                    .player(player)
                    .and_then(|it| it.name.chars().next())
                    .filter(char::is_ascii_alphabetic);
                self.light(face, theme.player(player), [' ', initial.unwrap_or('<')]);
            }
            _ => {}
        }
    }

    fn face(&self, cell: Cell, is_odd: bool, facts: &Facts) -> Face {
        let (theme, view) = (self.theme, &self.scene.view);
        let flat = |glyph, style| Face::flat(glyph, style, is_odd, theme);
        // A cell that is pressed is being opened, and what it holds is not known yet.
        let Some(tile) = self.predictions.tile(cell) else {
            return flat(theme.glyphs.pressed, theme.dim());
        };
        let mut face = match (tile, self.insight.solution()) {
            (Tile::Open(number), _) => return self.open(cell, number, is_odd, facts),
            (Tile::Exploded, _) => return Face::of(tile, is_odd, theme),
            (Tile::Found(_), _) => {
                let finder = view
                    .players()
                    .find(|player| player.side.starts_with(tile.to_char()));
                let style = finder.map_or(theme.dim(), |player| theme.player(player.id));
                return flat(tile.to_char(), style).lit(
                    style,
                    Face::UNMARKED,
                    self.viewport.scale,
                    theme,
                );
            }
            (Tile::Mine, _) if facts.is_cleared => Face::of(Tile::Flag, is_odd, theme),
            (Tile::Hidden | Tile::Question, Some(layout)) => {
                return flat(
                    Tile::Open(layout.number(cell)).to_char(),
                    theme.dim().italic(),
                );
            }
            _ => Face::of(tile, is_odd, theme),
        };
        if let Some(chance) = self.insight.chance(cell) {
            let (glyph, style, surface) = theme.heat(percent(chance));
            (face.glyph, face.style, face.surface) = (
                if tile.can_open() { glyph } else { face.glyph },
                style,
                surface,
            );
        }
        face
    }

    fn open(&self, cell: Cell, number: u8, is_odd: bool, facts: &Facts) -> Face {
        let (theme, opener) = (self.theme, self.scene.view.opened_by(cell));
        let face = Face::of(Tile::Open(number), is_odd, theme);
        let tinted = || Face {
            surface: theme.tint(opener, is_odd),
            ..face
        };
        match facts.authorship {
            Authorship::AllMine => Face {
                style: face.style.bold(),
                ..face
            },
            Authorship::Nobodys => face,
            Authorship::Openers if opener == 0 => face,
            Authorship::Openers if opener != facts.me => tinted(),
            Authorship::Openers if number == 0 => Face {
                glyph: theme.glyphs.own_zero,
                style: theme.dim().add_modifier(theme.own()),
                ..tinted()
            },
            Authorship::Openers => Face {
                style: face.style.add_modifier(theme.own()),
                ..tinted()
            },
        }
    }
}
