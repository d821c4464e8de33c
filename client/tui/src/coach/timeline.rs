//! A game's moves in one row, with a mark for each that stands out.

use ratatui::text::{Line, Span};
use sweepers_core::coach::GameReview;
use sweepers_game::Verdict;

use crate::theme::Theme;

pub const LEGEND: &str = "Marks: ! mistake, ? guess, ~ slow";

/// The moves that one of `width` columns stands for. In a short game, several columns have the same.
pub fn moves_at(game: &GameReview, column: u16, width: u16) -> std::ops::Range<usize> {
    let first = |column: usize| column * game.moves().len() / usize::from(width.max(1));
    first(column.into())..first(usize::from(column) + 1).max(first(column.into()) + 1)
}

pub fn line(game: &GameReview, place: usize, width: u16, theme: &Theme) -> Line<'static> {
    let hesitations = game.review.hesitations();
    let column = |column: u16| {
        let places = moves_at(game, column, width);
        let is_repeated = column > 0 && moves_at(game, column - 1, width) == places;
        let mut verdicts = game.moves()[places.clone()]
            .iter()
            .map(|it| it.judgement.verdict);
        let (glyph, style) = match () {
            () if is_repeated => {
                return Span::styled(theme.glyphs.bar[1].to_string(), theme.faint());
            }
            () if verdicts.clone().any(Verdict::is_mistake) => ('!', theme.bad().bold()),
            () if verdicts.any(|it| it == Verdict::Forced) => ('?', theme.accent().bold()),
            () if hesitations.iter().any(|it| places.contains(it)) => ('~', theme.strong()),
            () => (theme.glyphs.bar[1], theme.faint()),
        };
        Span::styled(
            glyph.to_string(),
            if places.contains(&place) {
                theme.inverse(style.patch(theme.strong()))
            } else {
                style
            },
        )
    };
    (0..width).map(column).collect()
}
