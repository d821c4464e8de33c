//! The review's timeline: a game's moves in one row, with marks for mistakes, guesses and slow
//! moves.

use std::ops::Range;

use ratatui::text::{Line, Span};
use sweepers_api::pb::Verdict;
use sweepers_core::coach::GameReview;

use crate::theme::Theme;

pub const LEGEND: &str = "Under the board, ! marks a mistake, ? a guess, and ~ a slow move.";

/// The indices of the moves in one `column` of a timeline that is `width` wide. The range is never
/// empty, so in a short game several columns stand for the same move.
pub fn moves_at(game: &GameReview, column: u16, width: u16) -> Range<usize> {
    let first_move = |column: usize| column * game.moves().len() / usize::from(width.max(1));
    let start = first_move(column.into());
    let end = first_move(usize::from(column) + 1);
    start..end.max(start + 1)
}

/// The timeline, with the move at `current` highlighted.
pub fn line(game: &GameReview, current: usize, width: u16, theme: &Theme) -> Line<'static> {
    let track = theme.glyphs.bar[1];
    let mut line = Line::default();
    for column in 0..width {
        let moves = moves_at(game, column, width);
        // A move that spans several columns is marked only in the first.
        if column > 0 && moves_at(game, column - 1, width) == moves {
            line.push_span(Span::styled(track.to_string(), theme.faint()));
            continue;
        }
        let played = &game.moves()[moves.clone()];
        let (glyph, mut style) = if moves.clone().any(|index| game.is_mistake(index)) {
            ('!', theme.bad().bold())
        } else if played.iter().any(|it| it.verdict() == Verdict::Forced) {
            ('?', theme.accent().bold())
        } else if played.iter().any(|it| it.hesitation) {
            ('~', theme.strong())
        } else {
            (track, theme.faint())
        };
        if moves.contains(&current) {
            style = theme.inverse(style.patch(theme.strong()));
        }
        line.push_span(Span::styled(glyph.to_string(), style));
    }
    line
}
