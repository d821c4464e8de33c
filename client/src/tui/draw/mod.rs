//! Draws the game screen, at any size down to nothing.

mod board;
mod help;
mod messages;
mod minimap;
mod panels;
mod scoreboard;
mod status;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Padding, Widget};

use super::Theme;
use super::game::Game;
use crate::{situation, words};

/// What is left of 80 columns beside an expert board.
const NARROWEST_SIDE: u16 = 17;
const WIDEST_SIDE: u16 = 40;
/// A side this wide has the log too.
const SIDE_WITH_LOG: u16 = 30;
const LARGEST_SCALE: u16 = 3;
/// Lines of text want this much, however small the board is.
const TEXT_WIDTH: u16 = 78;
/// The fewest and the most rows under the board.
const MESSAGE_ROWS: (u16, u16) = (2, 8);

struct Areas {
    header: Rect,
    board: Rect,
    scale: u16,
    side: Rect,
    messages: Rect,
    footer: Rect,
}

/// Gives the board the largest scale that fits, and centres the whole.
fn arrange(window: Rect, game: &Game) -> Areas {
    let size = game.view.size();
    // With its frame, and a column of air on the left to match the gap on the right.
    let framed = |scale: u16| (size.width() as u16 * 2 * scale + 3, size.height() as u16 * scale + 2);
    let solo = situation::is_solo(&game.view.settings());
    let reserved = |rows: u16| window.height.saturating_sub(2 + if window.height >= 12 { rows } else { 0 });
    let fits = |scale, side: u16| {
        framed(scale).0 + side <= window.width && framed(scale).1 <= reserved(MESSAGE_ROWS.0)
    };
    let has_side = window.width >= 3 * NARROWEST_SIDE && !(solo && fits(1, 0));
    let least_side = if has_side { NARROWEST_SIDE } else { 0 };
    let scale = (2..=LARGEST_SCALE).rev().find(|&scale| fits(scale, least_side)).unwrap_or(1);

    let width = framed(scale).0.min(window.width - least_side);
    let height = if framed(scale).1 <= reserved(MESSAGE_ROWS.0) {
        framed(scale).1
    } else {
        reserved(MESSAGE_ROWS.0 + 1)
    };
    let side = if has_side { (window.width - width).min(WIDEST_SIDE) } else { 0 };
    let middle = if has_side { height.max(reserved(MESSAGE_ROWS.0 + 2).min(14)) } else { height };
    let messages = (reserved(0) - middle).min(MESSAGE_ROWS.1);

    let whole = centred(window, (width + side).max(TEXT_WIDTH), 2 + middle + messages);
    let [header, middle, messages, footer] =
        Layout::vertical([1, middle, messages, 1].map(Constraint::Length)).areas(whole);
    let [board, side] = Layout::horizontal([width, side].map(Constraint::Length)).areas(centred(
        middle,
        width + side,
        middle.height,
    ));
    Areas { header, board: Rect { height: height.min(board.height), ..board }, scale, side, messages, footer }
}

pub fn game(frame: &mut Frame, game: &mut Game) {
    let (window, theme) = (frame.area(), game.look.theme);
    let buffer = frame.buffer_mut();
    buffer.set_style(window, theme.base());
    if game.view.progress().stage == 0 {
        let text = game.offline.as_ref().map_or("Connecting...".to_owned(), |why| words::sentence(why));
        return Line::from(text).centered().render(centred(window, window.width, 1), buffer);
    }
    let Areas { header, board, scale, side, messages, footer } = arrange(window, game);
    status::header(game, header, buffer);
    board::draw(game, board, scale, buffer);
    let side = minimap::draw(game, side, buffer);
    let solo = situation::is_solo(&game.view.settings());
    let below = messages::banner(game, messages, buffer);
    if !solo {
        // The invitation is wide enough to cover the side, just when people want to talk.
        let beside = side.width >= SIDE_WITH_LOG && game.view.phase() != sweepers_game::Phase::Waiting;
        let rest = scoreboard::draw(game, side, side.width >= SIDE_WITH_LOG, buffer);
        messages::log(game, if beside { rest } else { below }, buffer);
    }
    status::footer(game, footer, buffer);
    panels::draw(game, board, window, buffer);
}

pub fn centred(area: Rect, width: u16, height: u16) -> Rect {
    let (width, height) = (width.min(area.width), height.min(area.height));
    Rect::new(area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height)
}

pub fn frame(theme: &Theme) -> Block<'static> {
    Block::bordered().border_set(theme.glyphs.border).border_style(theme.dim())
}

/// Clears `area` for a titled box, and returns its inside.
pub fn panel(theme: &Theme, title: &str, area: Rect, buffer: &mut Buffer) -> Rect {
    let title = Line::styled(format!(" {title} "), theme.accent().patch(Style::new().bold()));
    let block = frame(theme)
        .border_style(theme.accent())
        .title(title)
        .style(theme.base())
        .padding(Padding::horizontal(1));
    let inside = block.inner(area);
    Clear.render(area, buffer);
    block.render(area, buffer);
    inside
}

/// One line a row, from the top.
pub fn lines<'a>(lines: impl IntoIterator<Item = Line<'a>>, area: Rect, buffer: &mut Buffer) {
    lines.into_iter().zip(area.rows()).for_each(|(line, row)| line.render(row, buffer));
}

/// Breaks `text` at spaces, and within words that are longer than `width`. Every space is kept,
/// so that a caret can follow what is typed.
pub fn wrap(text: &str, width: u16) -> Vec<String> {
    use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};
    let (width, mut rows, mut row) = (usize::from(width).max(2), Vec::new(), String::new());
    for word in text.split_inclusive(' ') {
        if !row.is_empty() && row.width() + word.trim_end().width() > width && word.width() <= width {
            rows.push(std::mem::take(&mut row));
        }
        for character in word.chars() {
            if character != ' ' && row.width() + character.width().unwrap_or(0) > width {
                rows.push(std::mem::take(&mut row));
            }
            row.push(character);
        }
    }
    rows.push(row);
    rows
}
