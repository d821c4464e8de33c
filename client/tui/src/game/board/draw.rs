//! Decides how each cell of the board looks: first its tile, then any animation, then highlights
//! such as the cursor.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use sweepers_core::coach::ProofMark;
use sweepers_core::room::modes::{self, CellOwnership};
use sweepers_core::room::situation;
use sweepers_game::words::percent;
use sweepers_game::{BOMB_RADIUS, Cell, Tile};

use super::animations::Animations;
use super::pending::Predictions;
use super::pointers::{Pointer, Pointers};
use crate::cells::{CellLook, Viewport, add_cells};
use crate::game::lesson::LessonMove;
use crate::game::solver::SolverState;
use crate::game::state::RoomState;
use crate::scene::Scene;
use crate::theme::Theme;
use crate::widgets::{add_section, last_row};

/// Borrows everything that shows on the board, in order to draw one frame.
pub struct BoardRenderer<'a> {
    pub state: &'a RoomState,
    pub solver: &'a SolverState,
    pub theme: &'a Theme,
    pub viewport: &'a Viewport,
    pub pointers: &'a Pointers,
    pub animations: &'a Animations,
    pub predictions: Predictions<'a>,
    pub cursor: (u32, u32),
    pub aims_bomb: bool,
}

/// Values that are the same for every cell, and so are computed once for each frame.
struct FrameInfo {
    me: u32,
    cell_ownership: CellOwnership,
    is_cleared: bool,
    shows_cursor: bool,
    lesson_move: Option<LessonMove>,
    /// Whether the coach or the tutorial may mark a cell.
    has_coaching: bool,
}

impl BoardRenderer<'_> {
    /// Adds the board in `area`, which includes its edge.
    pub fn add_to(&self, area: Rect, scene: &mut Scene) {
        let Self {
            state,
            theme,
            viewport,
            ..
        } = *self;
        let view = &state.view;
        if !theme.has_surfaces {
            add_section("", area, scene);
        }
        let lesson_move = LessonMove::current(state);
        let info = FrameInfo {
            me: state.me(),
            cell_ownership: modes::current(view).cell_ownership(view),
            is_cleared: situation::is_cleared(view),
            shows_cursor: self.solver.shows_odds
                || (!state.is_replay() && view.me().is_some() && view.phase().takes_moves()),
            lesson_move,
            has_coaching: lesson_move.is_some() || self.solver.remark().is_some(),
        };
        let pointers = self.pointers.by_cell();
        let face_at = |x, y| {
            // The viewport lies within the board, so the cell always exists.
            let Some(cell) = view.size().cell(x, y) else {
                return CellLook::of(Tile::Hidden, false, theme);
            };
            let mut face = self.face(cell, (x + y) % 2 == 1, &info);
            if let Some(surface) = self.animations.surface(view.size(), cell, state.now, theme) {
                face.surface = surface;
            }
            self.add_highlights(&mut face, cell, (x, y), pointers.get(&cell), &info);
            face
        };
        add_cells(face_at, viewport, scene);
        self.animations
            .add_points(viewport, state.now, theme, scene);
        self.add_caption(area, scene);
    }

    /// Adds the caption at the right end of the board's bottom edge.
    fn add_caption(&self, area: Rect, scene: &mut Scene) {
        let style = self.theme.base().patch(self.theme.dim());
        let caption = Line::styled(self.caption(), style).right_aligned();
        let last_row = last_row(area);
        let width = (caption.width() as u16).min(last_row.width.saturating_sub(2));
        let place = Rect {
            x: last_row.right().saturating_sub(width + 1),
            width,
            ..last_row
        };
        scene.add_lines([caption], place);
    }

    /// Says who opened the cell under the cursor, for players who cannot tell the colours apart.
    fn caption(&self) -> String {
        let view = &self.state.view;
        let (x, y) = self.cursor;
        let cell = view.size().cell(x, y);
        match cell.and_then(|cell| view.player(view.opened_by(cell))) {
            Some(opener)
                if view.me().is_some_and(|me| me.id != opener.id) && !self.state.is_replay() =>
            {
                format!(" opened by {} ", opener.name)
            }
            _ => String::new(),
        }
    }

    /// Gives the whole cell the colour of `style`, and puts `marks` around its glyph.
    fn highlight(&self, face: &mut CellLook, style: Style, marks: [char; 2]) {
        *face = face.highlighted_with(style, marks, self.viewport.scale, self.theme);
    }

    /// Adds the highlights of a cell: a rival's last move, a hint, the bomb's target, the cursor,
    /// or a partner's pointer. Later ones cover earlier ones.
    fn add_highlights(
        &self,
        face: &mut CellLook,
        cell: Cell,
        at: (u32, u32),
        pointer: Option<&Pointer>,
        info: &FrameInfo,
    ) {
        let Self {
            state,
            theme,
            cursor,
            ..
        } = *self;
        let view = &state.view;
        if let Some((moved, rival)) = self.pointers.last_move
            && moved == cell
        {
            if state.is_replay() {
                self.highlight(face, theme.player(rival), CellLook::UNMARKED);
            }
            let is_highlighted = face.style.fg == Some(theme.background());
            let style = if is_highlighted {
                face.style
            } else {
                theme.player(rival).bold()
            };
            face.marks = Some((['>', '<'], style));
        }
        if info.has_coaching {
            self.add_coaching(face, cell, at, info);
        }
        if self.aims_bomb && at.0.abs_diff(cursor.0).max(at.1.abs_diff(cursor.1)) <= BOMB_RADIUS {
            self.highlight(face, theme.bad(), CellLook::UNMARKED);
        }
        match pointer {
            Some(pointer) if pointer.ping_until > state.now => {
                self.highlight(face, theme.player(pointer.player), [' ', '!'])
            }
            _ if at == cursor && info.shows_cursor => {
                let style = self.pointed_style(cell, info).unwrap_or(theme.strong());
                self.highlight(face, style, ['[', ']']);
            }
            Some(&Pointer { player, .. }) if player != info.me => {
                let initial = view
                    .player(player)
                    .and_then(|player| player.name.chars().next())
                    .filter(char::is_ascii_alphabetic);
                self.highlight(face, theme.player(player), [' ', initial.unwrap_or('<')]);
            }
            _ => {}
        }
    }

    /// Marks a cell that the coach or the tutorial points at, or that is part of a proof.
    fn add_coaching(&self, face: &mut CellLook, cell: Cell, at: (u32, u32), info: &FrameInfo) {
        let remark = self
            .solver
            .remark()
            .filter(|_| self.solver.solution().is_none());
        let proof = remark.and_then(|remark| remark.proof.as_ref());
        let is_lesson_number = info.lesson_move.is_some_and(|it| it.number == Some(cell));
        let mark = proof
            .and_then(|proof| proof.mark(at.0, at.1))
            .or(is_lesson_number.then_some(ProofMark::Number));
        if let Some(style) = self.pointed_style(cell, info) {
            self.highlight(face, style, [' ', '<']);
        } else if let Some(mark) = mark {
            *face = face.in_proof(
                mark,
                self.state.view.tile(cell),
                self.viewport.scale,
                self.theme,
            );
        }
    }

    /// The colour of `cell` if the tutorial or the coach points at it. The coach points at a safe
    /// cell, or at a flag that is wrong.
    fn pointed_style(&self, cell: Cell, info: &FrameInfo) -> Option<Style> {
        if info.lesson_move.is_some_and(|wanted| wanted.target == cell) {
            return Some(self.theme.number(1));
        }
        if self.solver.remark()?.cell != Some(cell) || self.solver.solution().is_some() {
            return None;
        }
        Some(match self.state.view.tile(cell) {
            Tile::Flag | Tile::WrongFlag => self.theme.bad(),
            _ => self.theme.good(),
        })
    }

    /// How a cell looks without highlights. `is_odd` picks its shade in the chequered pattern.
    fn face(&self, cell: Cell, is_odd: bool, info: &FrameInfo) -> CellLook {
        let theme = self.theme;
        let view = &self.state.view;
        let flat = |glyph, style| CellLook::flat(glyph, style, is_odd, theme);
        // A cell that is being opened looks pressed until its content is known.
        let Some(tile) = self.predictions.tile(cell) else {
            return flat(theme.glyphs.pressed, theme.dim());
        };
        let mut face = match (tile, self.solver.solution()) {
            (Tile::Open(number), _) => return self.open_face(cell, number, is_odd, info),
            (Tile::Exploded, _) => return CellLook::of(tile, is_odd, theme),
            (Tile::Found(_), _) => {
                let finder = view
                    .players()
                    .find(|player| player.side.starts_with(tile.to_char()));
                let style = finder.map_or(theme.dim(), |player| theme.player(player.id));
                return flat(tile.to_char(), style).highlighted_with(
                    style,
                    CellLook::UNMARKED,
                    self.viewport.scale,
                    theme,
                );
            }
            (Tile::Mine, _) if info.is_cleared => CellLook::of(Tile::Flag, is_odd, theme),
            (Tile::Hidden | Tile::Question, Some(layout)) => {
                return flat(
                    Tile::Open(layout.number(cell)).to_char(),
                    theme.dim().italic(),
                );
            }
            _ => CellLook::of(tile, is_odd, theme),
        };
        if let Some(chance) = self.solver.shown_chance(cell) {
            let (glyph, style, surface) = theme.risk_look(percent(chance));
            if tile.can_open() {
                face.glyph = glyph;
                face.percent = Some(percent(chance)).filter(|risk| (1..100).contains(risk));
            }
            face.style = style;
            face.surface = surface;
        }
        face
    }

    /// How an open cell looks. Depending on the mode, it shows who opened it.
    fn open_face(&self, cell: Cell, number: u8, is_odd: bool, info: &FrameInfo) -> CellLook {
        let theme = self.theme;
        let opener = self.state.view.opened_by(cell);
        let face = CellLook::of(Tile::Open(number), is_odd, theme);
        let tinted = || CellLook {
            surface: theme.tint(opener, is_odd),
            ..face
        };
        match info.cell_ownership {
            CellOwnership::AllMine => CellLook {
                style: face.style.bold(),
                ..face
            },
            CellOwnership::Nobodys => face,
            CellOwnership::Openers if opener == 0 => face,
            CellOwnership::Openers if opener != info.me => tinted(),
            CellOwnership::Openers if number == 0 => CellLook {
                glyph: theme.glyphs.own_zero,
                style: theme.dim().add_modifier(theme.own()),
                ..tinted()
            },
            CellOwnership::Openers => CellLook {
                style: face.style.add_modifier(theme.own()),
                ..tinted()
            },
        }
    }
}
