//! Draws the board.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_game::{BOMB_RADIUS, Cell, Tile};
use sweepers_play::modes::{self, Authorship};
use sweepers_play::odds::percent;

use super::pending::Predictions;
use super::pointers::{Pointer, Pointers};
use super::viewport::Viewport;
use crate::game::insight::Insight;
use crate::game::scene::Scene;
use crate::theme::Theme;
use crate::widgets::frame;

/// How one cell looks.
#[derive(Clone, Copy)]
struct Face {
    glyph: char,
    /// Beside the glyph: whose cursor is here.
    badge: char,
    style: Style,
    /// Whether it is still covered.
    raised: bool,
}

/// All that shows on the board.
pub struct Picture<'a> {
    pub scene: &'a Scene,
    pub insight: &'a Insight,
    pub theme: &'a Theme,
    pub viewport: &'a Viewport,
    pub pointers: &'a Pointers,
    pub predictions: Predictions<'a>,
    pub cursor: (u32, u32),
    pub aims_bomb: bool,
}

impl Picture<'_> {
    /// `area` includes the frame.
    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        frame(self.theme).title_bottom(Line::from(self.caption()).right_aligned()).render(area, buffer);
        let (&Viewport { area, origin, scale, .. }, (columns, rows)) = (self.viewport, self.viewport.span());
        let pointers = self.pointers.by_cell();
        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            let Some(cell) = self.scene.view.size().cell(origin.0 + column, origin.1 + row) else { continue };
            let face = self.marked(self.face(cell, self.predictions.tile(cell)), cell, pointers.get(&cell));
            let place =
                Rect::new(area.x + column as u16 * 2 * scale, area.y + row as u16 * scale, 2 * scale, scale);
            paint(self.theme, face, place, buffer);
        }
    }

    /// Where the cursor is on a board that scrolls, and whose cell is under it, which a tint alone
    /// would not tell everybody.
    fn caption(&self) -> String {
        let ((x, y), view) = (self.cursor, &self.scene.view);
        let opener = view.size().cell(x, y).and_then(|cell| view.player(view.opened_by(cell)));
        let parts = [
            opener
                .filter(|player| player.id != self.scene.me())
                .map(|player| format!(" opened by {} ", player.name)),
            self.viewport.scrolls().then(|| format!(" {x},{y} ")),
        ];
        parts.into_iter().flatten().collect()
    }

    /// Adds whatever points at a cell: a hint, the bomb's aim, the cursor or a partner.
    fn marked(&self, mut face: Face, cell: Cell, pointer: Option<&Pointer>) -> Face {
        let (&Self { scene, theme, cursor, .. }, view) = (self, &self.scene.view);
        let at = view.size().xy(cell);
        if self.insight.remark().is_some_and(|remark| remark.cell == Some(cell)) && face.badge == ' ' {
            (face.badge, face.style) = ('<', theme.inverse(theme.good()));
        }
        if self.aims_bomb && at.0.abs_diff(cursor.0).max(at.1.abs_diff(cursor.1)) <= BOMB_RADIUS {
            face.style = theme.inverse(theme.bad());
        }
        match pointer {
            Some(pointer) if pointer.ping_until > scene.now => {
                (face.badge, face.style) = ('!', theme.inverse(theme.player(pointer.player)));
            }
            _ if at == cursor && !scene.is_replay() && view.phase().takes_moves() => {
                face.style = theme
                    .inverse(if face.glyph.is_ascii_digit() { face.style } else { theme.accent() })
                    .bold();
            }
            Some(&Pointer { player, .. }) if player != scene.me() => {
                let initial = view
                    .player(player)
                    .and_then(|it| it.name.chars().next())
                    .filter(char::is_ascii_alphabetic);
                (face.badge, face.style) = (initial.unwrap_or('<'), theme.inverse(theme.player(player)));
            }
            _ => {}
        }
        face
    }

    /// `tile` is `None` for a cell that is pressed.
    fn face(&self, cell: Cell, tile: Option<Tile>) -> Face {
        let (theme, view) = (self.theme, &self.scene.view);
        let flat = |glyph, style| Face { glyph, badge: ' ', style, raised: false };
        let raised = |glyph, style| Face { raised: true, ..flat(glyph, style) };
        let digit = |number: u8| if number == 0 { ' ' } else { Tile::Open(number).to_char() };
        if let Some(chance) = tile.and_then(|tile| self.insight.chance(view, cell, tile)) {
            let digit = |number| char::from_digit(number % 10, 10).unwrap_or(' ');
            let (glyph, badge, style) = match percent(chance) {
                0 => ('o', 'k', theme.good().bold()),
                100 => ('*', '*', theme.bad()),
                risk => {
                    (digit(risk / 10), digit(risk), if risk < 25 { theme.strong() } else { theme.accent() })
                }
            };
            // Two digits fill a small cell, so neighbours differ in shade.
            let (x, y) = view.size().xy(cell);
            let style = if (x + y) % 2 == 0 { style.bg(theme.marked_tile()) } else { style };
            return Face { badge, ..raised(glyph, style) };
        }
        match tile {
            None => flat(theme.glyphs.pressed, theme.dim()),
            Some(Tile::Open(number)) => {
                let (opener, style) = (view.opened_by(cell), theme.number(number));
                let authorship = modes::current(view).authorship(view);
                if authorship == Authorship::AllMine {
                    flat(digit(number), style.bold())
                } else if opener == 0 || authorship == Authorship::Nobodys {
                    flat(digit(number), style)
                } else if opener == self.scene.me() {
                    let (glyph, style) = if number == 0 {
                        (theme.glyphs.own_zero, theme.dim())
                    } else {
                        (digit(number), style)
                    };
                    flat(glyph, style.bg(theme.tint(opener)).add_modifier(theme.own()))
                } else {
                    flat(digit(number), style.bg(theme.tint(opener)))
                }
            }
            Some(Tile::Flag) => raised(theme.glyphs.flag, theme.bad().bold()),
            Some(Tile::Exploded) => flat('X', theme.inverse(theme.bad()).bold()),
            Some(Tile::Mine) => flat(theme.glyphs.mine, theme.strong()),
            Some(Tile::WrongFlag) => flat(theme.glyphs.wrong_flag, theme.accent().bold()),
            Some(Tile::Found(side)) => {
                let tile = Tile::Found(side);
                let finder = view.players().find(|player| player.side.starts_with(tile.to_char()));
                flat(
                    tile.to_char(),
                    theme.inverse(finder.map_or(theme.dim(), |player| theme.player(player.id))).bold(),
                )
            }
            // Once the mines are known, so is every number. These were never opened.
            Some(tile) => match (self.insight.solution(), tile) {
                (Some(layout), _) => flat(Tile::Open(layout.number(cell)).to_char(), theme.dim().italic()),
                (None, Tile::Question) => raised('?', theme.accent().bold()),
                (None, _) => raised(theme.glyphs.hidden, Style::new().fg(theme.tile())),
            },
        }
    }
}

fn paint(theme: &Theme, face: Face, place: Rect, buffer: &mut Buffer) {
    let mut put = |x: u16, y: u16, glyph: char, style: Style| {
        buffer.cell_mut((place.x + x, place.y + y)).map(|spot| spot.set_char(glyph).set_style(style));
    };
    let hidden = face.glyph == theme.glyphs.hidden;
    let inverse = face.style.add_modifier.contains(Modifier::REVERSED);
    let blank = face.style.remove_modifier(Modifier::UNDERLINED);
    if place.height == 1 {
        put(0, 0, face.glyph, face.style);
        return put(1, 0, face.badge, blank);
    }
    // A large cell is a square with a gap of one column to its right and half a row above it.
    let (width, middle) = (place.width - 1, (place.width / 2 - 1, place.height / 2));
    let body: Option<Color> = match () {
        () if inverse => face.style.fg,
        () if face.raised && hidden => Some(theme.tile()),
        () if face.raised => Some(theme.marked_tile()),
        () => face.style.bg,
    };
    let (fill, filled, ink) = match body.filter(|_| theme.has_blocks) {
        Some(body) => {
            (0..width).for_each(|x| put(x, 0, '▄', Style::new().fg(body)));
            let ink = if inverse { Style::new().fg(theme.background()).bold() } else { face.style };
            (' ', Style::new().bg(body), ink.bg(body))
        }
        None => (if hidden { face.glyph } else { ' ' }, blank, face.style),
    };
    (1..place.height).for_each(|y| (0..width).for_each(|x| put(x, y, fill, filled)));
    if !hidden {
        put(middle.0, middle.1, face.glyph, ink);
    }
    if face.badge != ' ' {
        put(middle.0 + 1, middle.1, face.badge, ink);
    }
}
