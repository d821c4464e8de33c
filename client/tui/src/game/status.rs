//! The top line, with the counters, and the bottom one, with the keys.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget};
use sweepers_api::pb;
use sweepers_play::{modes, situation, words};

use super::board::Mouse;
use super::scene::{Link, Scene};
use crate::keys::Control;
use crate::theme::Theme;
use crate::ui::Look;
use crate::widgets::TextField;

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

pub fn header(scene: &Scene, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let view = &scene.view;
    let (settings, progress) = (view.settings(), view.progress());
    let elapsed = scene.elapsed_ms();
    let mut counters = vec![
        ("mines ", view.mines_left().to_string()),
        ("  safe ", modes::current(view).safe_left(view).to_string()),
    ];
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
    // The stages and the lives are shown as they stand, and not as rules.
    parts.extend(words::each_rule(&pb::Settings { stages: 0, lives: 0, ..settings }));
    if !situation::is_solo(view) && !view.room().is_empty() && scene.role.invitation().is_some() {
        parts.push(view.room().to_owned());
    }
    let parts = parts.into_iter().enumerate().map(|(at, part)| match at {
        0 => vec![Span::styled(format!(" {part}"), theme.accent().bold())],
        _ => vec![Span::styled(theme.glyphs.separator, theme.dim()), Span::raw(part)],
    });
    spread(parts.collect(), Line::from_iter(counters.chain([Span::raw(" ")])), area, buffer);
}

/// The footer, while a line of chat is typed.
pub fn chat(field: &TextField, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let prompt = Span::styled(" say: ", theme.accent());
    let hidden = (prompt.width() + field.caret_column() + 1).saturating_sub(area.width.into());
    let typed = field.rows(theme, theme.base(), u16::MAX).into_iter().flatten();
    Paragraph::new(Line::from_iter([prompt].into_iter().chain(typed)))
        .scroll((0, hidden as u16))
        .render(area, buffer);
}

pub fn footer(scene: &Scene, mouse: &Mouse, muted: bool, look: &Look, area: Rect, buffer: &mut Buffer) {
    let (theme, view) = (&look.theme, &scene.view);
    let round_trip = match scene.link {
        Link::Up { round_trip: Some(time) } => Some(format!("{} ms", time.as_millis().max(1))),
        _ => None,
    };
    let ranking = if view.me().is_some_and(|me| me.bot) { "unranked: a bot" } else { words::ranking(view) };
    let switches =
        [(mouse.flag_mode, "flag mode"), (mouse.drag_opens, "drag"), (muted, "muted"), (true, ranking)];
    let states: Vec<_> = switches
        .into_iter()
        .filter_map(|(on, text)| on.then_some(text))
        .chain(round_trip.as_deref())
        .collect();

    let (seated, social) = (view.me().is_some(), !situation::is_solo(view));
    let cooperates = seated && situation::is_cooperative(view);
    let keys = [
        (true, Control::Help, "keys"),
        (true, Control::Quit, "quit"),
        (seated, Control::Open, "open"),
        (seated, Control::Flag, "flag"),
        (seated && social, Control::Chat, "chat"),
        (social && scene.is_host(), Control::HostMenu, "host"),
        (seated && !social, Control::Again, "new"),
        (cooperates, Control::Hint, "hint"),
        (cooperates, Control::Odds, "odds"),
        (cooperates, Control::Pause, "pause"),
        (cooperates && social, Control::Ping, "ping"),
    ];
    let keys = keys.into_iter().filter(|(shown, ..)| *shown).map(|(_, control, label)| {
        vec![
            Span::styled(format!(" {}", look.keys.key(control)), theme.accent()),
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
