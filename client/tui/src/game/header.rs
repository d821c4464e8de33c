//! The top line, with the rules, the counters and the face.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_api::pb;
use sweepers_core::room::modes;
use sweepers_core::room::situation;
use sweepers_core::text::words;
use sweepers_game::Phase;

use super::board::Mouse;
use super::scene::Scene;
use crate::theme::Theme;

const FACE_WIDTH: u16 = 4;

/// Draws `right`, and then as many of `left`'s parts as fit before it.
fn spread(left: Vec<Vec<Span>>, right: Line, area: Rect, buffer: &mut Buffer) {
    let mut room = usize::from(area.width).saturating_sub(right.width() + 2);
    let fitting = left.into_iter().filter(|part| {
        let left_over = room.checked_sub(part.iter().map(Span::width).sum());
        room = left_over.unwrap_or(room);
        left_over.is_some()
    });
    Line::from_iter(fitting.flatten()).render(area, buffer);
    let fits = right.width() <= area.width.into();
    if fits { right.right_aligned() } else { right }.render(area, buffer);
}

/// Where the face is, which restarts when it is clicked.
pub fn face_area(header: Rect) -> Rect {
    Rect {
        x: header.right().saturating_sub(FACE_WIDTH),
        width: FACE_WIDTH,
        ..header
    }
    .intersection(header)
}

fn face(scene: &Scene, mouse: &Mouse, theme: &Theme) -> Span<'static> {
    let view = &scene.view;
    let (face, style) = match () {
        () if situation::has_won(view) => ("B)", theme.good()),
        () if view.phase() == Phase::Lost || view.me().is_some_and(|me| me.out) => {
            ("X(", theme.bad())
        }
        () if mouse.held().is_some() => (":o", theme.accent()),
        () => (":)", theme.accent()),
    };
    Span::styled(format!(" {face} "), theme.inverse(style).bold())
}

pub fn draw(scene: &Scene, mouse: &Mouse, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let view = &scene.view;
    let (settings, progress) = (view.settings(), view.progress());
    let elapsed = scene.elapsed_ms();
    let mut counters = vec![
        (
            "mines ",
            if situation::is_cleared(view) {
                0
            } else {
                view.mines_left()
            }
            .to_string(),
        ),
        ("  safe ", modes::current(view).safe_left(view).to_string()),
    ];
    if settings.lives > 0 {
        counters.push(("  lives ", progress.lives.to_string()));
    }
    counters.push((
        "  ",
        if view.phase().is_over() {
            words::final_time(elapsed)
        } else {
            words::clock(elapsed)
        },
    ));
    let counters = counters.into_iter().flat_map(|(label, value)| {
        [
            Span::styled(label, theme.dim()),
            Span::styled(value, theme.strong()),
        ]
    });

    let mut parts = Vec::new();
    if settings.stages > 0 {
        parts.push(format!("stage {} of {}", progress.round, settings.stages));
    }
    // The stages and the lives are shown as they stand, and not as rules.
    parts.extend(words::each_rule(&pb::Settings {
        stages: 0,
        lives: 0,
        ..settings
    }));
    if !situation::is_solo(view) && !view.room().is_empty() && scene.role.invitation().is_some() {
        parts.push(view.room().to_owned());
    }
    let parts = parts.into_iter().enumerate().map(|(at, part)| match at {
        0 => vec![Span::styled(format!(" {part}"), theme.accent().bold())],
        _ => vec![
            Span::styled(theme.glyphs.separator, theme.dim()),
            Span::raw(part),
        ],
    });
    let face = scene.role.plays().then(|| face(scene, mouse, theme));
    spread(
        parts.collect(),
        Line::from_iter(counters.chain([Span::raw(" ")]).chain(face)),
        area,
        buffer,
    );
}
