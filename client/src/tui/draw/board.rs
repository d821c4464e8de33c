//! The board.

use std::collections::BTreeMap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_game::{BOMB_RADIUS, Cell, Mode, Tile};

use crate::situation;
use crate::tui::Theme;
use crate::tui::game::Game;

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

pub fn draw(game: &mut Game, area: Rect, scale: u16, buffer: &mut Buffer) {
    game.refresh_odds();
    let theme = game.look.theme;
    let frame = super::frame(&theme);
    let inside = frame.inner(area);
    let inside = Rect { x: inside.x.saturating_add(1), width: inside.width.saturating_sub(1), ..inside };
    game.viewport.place(inside, scale, game.view.size(), game.cursor);
    frame.title_bottom(Line::from(caption(game)).right_aligned()).render(area, buffer);

    let (viewport, predictions) = (&game.viewport, game.predictions());
    let pointers: BTreeMap<_, _> =
        game.pointers.iter().map(|(&player, pointer)| (pointer.cell, (player, pointer.ping_until))).collect();
    let (columns, rows) = viewport.span();
    for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
        let at = (viewport.origin.0 + column, viewport.origin.1 + row);
        let Some(cell) = game.view.size().cell(at.0, at.1) else { continue };
        let mut face =
            face(game, cell, predictions.get(&cell).copied().unwrap_or(Some(game.view.tile(cell))));
        if game.insight.remark.as_ref().is_some_and(|remark| remark.cell == Some(cell)) && face.badge == ' ' {
            (face.badge, face.style) = ('<', theme.inverse(theme.good()));
        }
        if game.aims_bomb && at.0.abs_diff(game.cursor.0).max(at.1.abs_diff(game.cursor.1)) <= BOMB_RADIUS {
            face.style = theme.inverse(theme.bad());
        }
        match pointers.get(&cell) {
            Some(&(player, until)) if until > game.now => {
                (face.badge, face.style) = ('!', theme.inverse(theme.player(player)))
            }
            _ if at == game.cursor && game.replay_bar.is_none() && game.view.phase().takes_moves() => {
                face.style = theme
                    .inverse(if face.glyph.is_ascii_digit() { face.style } else { theme.accent() })
                    .bold();
            }
            Some(&(player, _)) if player != game.me() => {
                let initial = game
                    .view
                    .player(player)
                    .and_then(|it| it.name.chars().next())
                    .filter(char::is_ascii_alphabetic);
                (face.badge, face.style) = (initial.unwrap_or('<'), theme.inverse(theme.player(player)));
            }
            _ => {}
        }
        let place =
            Rect::new(inside.x + column as u16 * 2 * scale, inside.y + row as u16 * scale, 2 * scale, scale);
        paint(&theme, face, place, buffer);
    }
}

/// Where the cursor is on a board that scrolls, and whose cell is under it, which a tint alone
/// would not tell everybody.
fn caption(game: &Game) -> String {
    let ((x, y), view) = (game.cursor, &game.view);
    let opener = view.size().cell(x, y).and_then(|cell| view.player(view.opened_by(cell)));
    let parts = [
        opener.filter(|player| player.id != game.me()).map(|player| format!(" opened by {} ", player.name)),
        game.viewport.scrolls().then(|| format!(" {x},{y} ")),
    ];
    parts.into_iter().flatten().collect()
}

/// `tile` is `None` for a cell that is pressed.
fn face(game: &Game, cell: Cell, tile: Option<Tile>) -> Face {
    let (theme, view) = (&game.look.theme, &game.view);
    let flat = |glyph, style| Face { glyph, badge: ' ', style, raised: false };
    let raised = |glyph, style| Face { raised: true, ..flat(glyph, style) };
    let digit = |number: u8| if number == 0 { ' ' } else { Tile::Open(number).to_char() };
    if let Some(chance) = tile.and_then(|tile| game.chance(cell, tile)) {
        let digit = |number| char::from_digit(number % 10, 10).unwrap_or(' ');
        let (glyph, badge, style) = match crate::advice::percent(chance) {
            0 => ('o', 'k', theme.good().bold()),
            100 => ('*', '*', theme.bad()),
            risk => (digit(risk / 10), digit(risk), if risk < 25 { theme.strong() } else { theme.accent() }),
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
            if situation::is_solo(&view.settings()) || view.mode() == Some(Mode::Race) {
                flat(digit(number), style.bold())
            } else if opener == 0 || view.mode() == Some(Mode::Flags) {
                flat(digit(number), style)
            } else if opener == game.me() {
                let (glyph, style) =
                    if number == 0 { (theme.glyphs.own_zero, theme.dim()) } else { (digit(number), style) };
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
        Some(tile) => match (&game.insight.solution, tile) {
            (Some(layout), _) => flat(Tile::Open(layout.number(cell)).to_char(), theme.dim().italic()),
            (None, Tile::Question) => raised('?', theme.accent().bold()),
            (None, _) => raised(theme.glyphs.hidden, Style::new().fg(theme.tile())),
        },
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
