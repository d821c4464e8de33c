//! The top line, with the counters, and the bottom one, with the keys.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use crate::tui::game::{Game, Overlay};
use crate::tui::keys::Action;
use crate::{situation, words};

/// Draws `right`, and then as many of `left`'s parts as fit before it.
fn spread(left: Vec<Vec<Span>>, right: Line, area: Rect, buffer: &mut Buffer) {
    let mut room = usize::from(area.width).saturating_sub(right.width() + 1);
    let fitting = left.into_iter().filter(|part| {
        let left_over = room.checked_sub(part.iter().map(Span::width).sum());
        room = left_over.unwrap_or(room);
        left_over.is_some()
    });
    Line::from_iter(fitting.flatten()).render(area, buffer);
    let fits = right.width() <= area.width.into();
    if fits { right.right_aligned() } else { right }.render(area, buffer);
}

pub fn header(game: &Game, area: Rect, buffer: &mut Buffer) {
    let (theme, view) = (&game.look.theme, &game.view);
    let (settings, progress) = (view.settings(), view.progress());
    let elapsed = view.elapsed_ms(game.offline.as_ref().map_or(game.now, |_| game.offline_since));
    let mut counters =
        vec![("mines ", view.mines_left().to_string()), ("  safe ", situation::safe_left(view).to_string())];
    if settings.lives > 0 {
        counters.push(("  lives ", progress.lives.to_string()));
    }
    counters.push((
        "  ",
        if view.phase().is_over() { words::final_time(elapsed) } else { words::clock(elapsed) },
    ));
    let counters = counters
        .into_iter()
        .flat_map(|(label, value)| [Span::styled(label, theme.dim()), Span::styled(value, theme.strong())]);

    let mut parts = Vec::new();
    if settings.stages > 0 {
        parts.push(format!("stage {} of {}", progress.round, settings.stages));
    }
    parts.extend(
        words::rules(&sweepers_api::pb::Settings { stages: 0, lives: 0, ..settings })
            .split(", ")
            .map(str::to_owned),
    );
    if !situation::is_solo(&settings) && !view.room().is_empty() && !game.invitation.lines.is_empty() {
        parts.push(view.room().to_owned());
    }
    let parts = parts.into_iter().enumerate().map(|(at, part)| match at {
        0 => vec![Span::styled(format!(" {part}"), theme.accent().bold())],
        _ => vec![Span::styled(theme.glyphs.separator, theme.dim()), Span::raw(part)],
    });
    spread(parts.collect(), Line::from_iter(counters.chain([Span::raw(" ")])), area, buffer);
}

pub fn footer(game: &Game, area: Rect, buffer: &mut Buffer) {
    let (theme, view) = (&game.look.theme, &game.view);
    if let Some(Overlay::Chat(text)) = &game.overlay {
        // Right-aligned text that is too long loses its start, which keeps the caret in view.
        let line = Line::from(vec![
            Span::styled(" say: ", theme.accent()),
            Span::raw(text),
            Span::styled(" ", theme.inverse(theme.accent())),
        ]);
        return if line.width() > area.width.into() { line.right_aligned() } else { line }
            .render(area, buffer);
    }
    if let Some(bar) = &game.replay_bar {
        return Line::styled(bar, theme.accent()).render(area, buffer);
    }
    let round_trip = game.round_trip.map(|time| format!("{} ms", time.as_millis().max(1)));
    let ranking = if view.me().is_some_and(|me| me.bot) { "unranked: a bot" } else { words::ranking(view) };
    let modes =
        [(game.flag_mode, "flag mode"), (game.look.drag, "drag"), (game.muted, "muted"), (true, ranking)];
    let states: Vec<_> =
        modes.into_iter().filter_map(|(on, text)| on.then_some(text)).chain(round_trip.as_deref()).collect();

    let (seated, social) = (view.me().is_some(), !situation::is_solo(&view.settings()));
    let keys = [
        (true, Action::Help, "keys"),
        (true, Action::Quit, "quit"),
        (seated, Action::Open, "open"),
        (seated, Action::Flag, "flag"),
        (seated && social, Action::Chat, "chat"),
        (social && view.me().is_some_and(|me| me.host), Action::HostMenu, "host"),
        (seated && !social, Action::Again, "new"),
        (seated && game.is_coop(), Action::Hint, "hint"),
        (seated && game.is_coop(), Action::Odds, "odds"),
        (seated && game.is_coop(), Action::Pause, "pause"),
        (seated && social && game.is_coop(), Action::Ping, "ping"),
    ];
    let keys = keys.into_iter().filter(|(shown, ..)| *shown).map(|(_, action, label)| {
        vec![
            Span::styled(format!(" {}", game.look.keys.key(action)), theme.accent()),
            Span::styled(format!(" {label} "), theme.dim()),
        ]
    });
    spread(
        keys.collect(),
        Span::styled(states.join(theme.glyphs.separator) + " ", theme.dim()).into(),
        area,
        buffer,
    );
}
