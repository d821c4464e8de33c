//! The whole of a board that scrolls, with the part in view marked.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;

use crate::tui::game::Game;

const TALLEST: u16 = 10;
/// Cells looked at along each side of one spot, so that a huge board costs no more than a large one.
const SAMPLES: u32 = 4;

/// Takes the bottom of `side` if the board scrolls, and returns the rest.
pub fn draw(game: &mut Game, side: Rect, buffer: &mut Buffer) -> Rect {
    let (size, theme) = (game.view.size(), game.look.theme);
    let (most_columns, most_rows) =
        (side.width.saturating_sub(3), (side.height / 2).saturating_sub(2).min(TALLEST));
    if !game.viewport.scrolls() || most_columns == 0 || most_rows == 0 {
        return side;
    }
    // A spot is half as wide as it is high.
    let cells_a_row =
        size.height().div_ceil(most_rows.into()).max((2 * size.width()).div_ceil(most_columns.into()));
    let (columns, rows) = ((2 * size.width()).div_ceil(cells_a_row), size.height().div_ceil(cells_a_row));
    let area = Rect::new(side.x + 1, side.bottom() - rows as u16 - 2, columns as u16 + 2, rows as u16 + 2);
    let frame = super::frame(&theme);
    let map = frame.inner(area);
    frame.render(area, buffer);
    game.viewport.map = map;

    let (origin, span) = (game.viewport.origin, game.viewport.span());
    let share =
        |spot: u32, spots: u32, cells: u32| spot * cells / spots..((spot + 1) * cells).div_ceil(spots);
    for position in map.positions() {
        let xs = share((position.x - map.x).into(), columns, size.width());
        let ys = share((position.y - map.y).into(), rows, size.height());
        let in_view = xs.start < origin.0 + span.0
            && origin.0 < xs.end
            && ys.start < origin.1 + span.1
            && origin.1 < ys.end;
        let sampled =
            |range: std::ops::Range<u32>| range.clone().step_by(range.len().div_ceil(SAMPLES as usize));
        let cells: Vec<_> =
            sampled(ys).flat_map(|y| sampled(xs.clone()).filter_map(move |x| size.cell(x, y))).collect();
        let done = cells.iter().filter(|&&cell| !game.view.tile(cell).can_open()).count();
        let shade =
            theme.glyphs.shades[if done == cells.len() { 3 } else { (2 * done).div_ceil(cells.len()) }];
        let style = if in_view { theme.inverse(theme.accent()) } else { theme.dim() };
        buffer.cell_mut(position).map(|spot| spot.set_char(shade).set_style(style));
    }
    Rect { height: side.height - area.height, ..side }
}
