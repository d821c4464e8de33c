//! Several racers' boards side by side.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_api::{View, pb};
use sweepers_core::room::modes;
use sweepers_core::text::columns::fit;
use sweepers_game::{Size, Tile};

use super::{CellSize, Diagram, Scale};
use crate::theme::Theme;
use crate::widgets::{centred, take_top};

/// One board of the wall.
pub struct RacerBoard<'a> {
    pub player: &'a pb::Player,
    /// Row by row. There is one for each cell.
    pub tiles: Vec<Tile>,
}

/// Draws the boards of the race in `view`, each under its racer's name, as large as they fit.
pub fn board_wall(
    view: &View,
    boards: &[RacerBoard],
    theme: &Theme,
    area: Rect,
    buffer: &mut Buffer,
) {
    let size = view.size();
    let count = boards.len().max(1) as u16;
    let slot_size = |columns: u16| (area.width / columns, area.height / count.div_ceil(columns));
    // A character is about twice as high as it is wide, and a row goes to the name.
    let cell_width = |&columns: &u16| {
        let (width, height) = slot_size(columns);
        let by_width = 1_000 * u32::from(width.saturating_sub(1)) / size.width();
        by_width.min(2_000 * u32::from(height.saturating_sub(1)) / size.height())
    };
    let columns = (1..=count).max_by_key(cell_width).unwrap_or(1);
    let (width, height) = slot_size(columns);
    let (full_width, full_height) = Scale::default().framed(size.into());
    for (index, board) in (0..).zip(boards) {
        let x = area.x + index % columns * width;
        let y = area.y + index / columns * height;
        let slot = Rect::new(x, y, width.saturating_sub(1), height);
        let mut below_name = slot;
        take_top(&mut below_name, 1);
        let colour = theme.player(board.player.id);
        let drawn = if full_width <= below_name.width && full_height <= below_name.height {
            let mut diagram = Diagram::default();
            diagram.arrange(below_name, size, (0, 0), CellSize::Auto);
            diagram.draw((size, &board.tiles), None, &[], theme, buffer);
            diagram.area()
        } else {
            outline(size, &board.tiles, colour, theme, below_name, buffer)
        };
        let standing = format!(" {}", modes::current(view).standing(view, board.player));
        let name = fit(
            &board.player.name,
            usize::from(slot.width).saturating_sub(standing.len()),
        );
        let label = Line::styled(name.trim_end().to_owned() + &standing, colour.bold()).centered();
        label.render(
            Rect {
                y: drawn.y.saturating_sub(1),
                height: 1,
                ..slot
            }
            .intersection(slot),
            buffer,
        );
    }
}

/// Draws only which cells are still to be opened, two to a character. A board that is too large
/// even for that is sampled. Returns the area that it took.
fn outline(
    size: Size,
    tiles: &[Tile],
    colour: Style,
    theme: &Theme,
    space: Rect,
    buffer: &mut Buffer,
) -> Rect {
    let step = size
        .width()
        .div_ceil(space.width.max(1).into())
        .max(size.height().div_ceil(2 * u32::from(space.height.max(1))));
    let columns = size.width().div_ceil(step) as u16;
    let area = centred(space, columns, size.height().div_ceil(2 * step) as u16);
    let is_covered = |x: u32, y: u32| {
        let cell = size.cell(x * step, y * step);
        cell.is_some_and(|cell| !tiles[cell.index()].is_open())
    };
    let [upper, lower, both] = theme.glyphs.dots;
    for position in area.positions() {
        let (x, y) = (
            u32::from(position.x - area.x),
            2 * u32::from(position.y - area.y),
        );
        let glyph = match (is_covered(x, y), is_covered(x, y + 1)) {
            (true, true) => both,
            (true, false) => upper,
            (false, true) => lower,
            (false, false) => ' ',
        };
        if let Some(cell) = buffer.cell_mut(position) {
            cell.set_char(glyph)
                .set_style(colour.bg(theme.open_surface(true)));
        }
    }
    area
}
