//! The players, best first. The viewer is always among those shown.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use sweepers_api::pb;
use sweepers_play::columns::fit;
use sweepers_play::{modes, situation, words};

use super::scene::Scene;
use crate::theme::Theme;
use crate::widgets::lines;

/// With `shares`, it leaves half of `area` to the log. Returns what it did not use.
pub fn draw(scene: &Scene, theme: &Theme, area: Rect, shares: bool, buffer: &mut Buffer) -> Rect {
    let view = &scene.view;
    let area = area.inner(Margin::new(u16::from(shares), 0));
    let players = situation::standings(view);
    let room = usize::from(if shares { area.height / 2 } else { area.height }).saturating_sub(1);
    let mut shown: Vec<_> = (1..).zip(players.iter().copied()).take(room).collect();
    let own = (1..).zip(players.iter().copied()).skip(room).find(|(_, player)| player.id == scene.me());
    if let Some((last, own)) = shown.last_mut().zip(own) {
        *last = own;
    }
    let locked = if view.is_locked() { ", locked" } else { "" };
    let title =
        Line::styled(format!(" {}{locked}", words::count(players.len() as u64, "player")), theme.dim());
    let numbered = players.len() > room;
    let rows = shown
        .iter()
        .map(|&(place, player)| row(scene, theme, player, numbered.then_some(place), area.width.into()));
    lines([title].into_iter().chain(rows), area, buffer);
    let used = (shown.len() as u16 + 2).min(area.height);
    Rect { y: area.y + used, height: area.height - used, ..area }
}

fn row(
    scene: &Scene,
    theme: &Theme,
    player: &pb::Player,
    place: Option<usize>,
    width: usize,
) -> Line<'static> {
    let (view, mode, is_me) = (&scene.view, modes::current(&scene.view), player.id == scene.me());
    let points = compact(mode.points(view, player)).unwrap_or_else(|| mode.standing(view, player));
    let is_frozen = !player.out && view.phase().takes_moves() && view.wait_ms(player.id, scene.now) > 0;
    let that_hold =
        |notes: [(bool, _); 3]| notes.into_iter().filter_map(|(holds, note)| holds.then_some(note));
    let states = that_hold([(player.out, "out"), (player.away, "away"), (is_frozen, "frozen")]);
    let urgent: Vec<_> = states.chain(mode.badges(player)).collect();
    let wins = words::count(player.wins, "win");
    let others = that_hold([(player.wins > 0, &wins), (player.bot, "bot"), (player.host, "host")]);
    let name = place.map_or_else(|| player.name.clone(), |place| format!("{place} {}", player.name));
    let room = width.saturating_sub(points.len() + 2);
    let name_width = Span::raw(&name).width();
    // The first urgent note is shown even at the name's cost. The rest are shown if they fit.
    let mut notes = String::new();
    for note in urgent.iter().copied().chain(others) {
        if (notes.is_empty() && !urgent.is_empty()) || name_width + notes.len() + note.len() < room {
            notes = format!("{notes} {note}");
        }
    }
    let name_room = name_width.min(room.saturating_sub(notes.len()));
    let colour = theme.player(player.id);
    Line::from(vec![
        Span::styled(if is_me { theme.glyphs.pointer } else { theme.glyphs.chip }.to_string(), colour),
        Span::styled(fit(&name, name_room), if is_me { colour.bold() } else { colour }),
        Span::styled(fit(&notes, room - name_room), if player.out { theme.bad() } else { theme.dim() }),
        Span::styled(format!(" {points}"), if is_me { theme.strong() } else { theme.base() }),
    ])
}

/// `None` if it is short enough as it is.
fn compact(points: u64) -> Option<String> {
    match points {
        ..1_000_000 => None,
        1_000_000..1_000_000_000 => Some(format!("{:.1}M", points as f64 / 1e6)),
        _ => Some(format!("{:.1}G", points as f64 / 1e9)),
    }
}
