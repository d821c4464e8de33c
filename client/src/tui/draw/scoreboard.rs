//! The players, best first. The viewer is always among those shown.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use sweepers_api::pb;

use crate::situation;
use crate::tui::game::Game;
use crate::words::{self, fit};

/// With `shares`, it leaves half of `area` to the log. Returns what it did not use.
pub fn draw(game: &Game, area: Rect, shares: bool, buffer: &mut Buffer) -> Rect {
    let (theme, view) = (&game.look.theme, &game.view);
    let area = area.inner(Margin::new(u16::from(shares), 0));
    let players = situation::standings(view);
    let room = usize::from(if shares { area.height / 2 } else { area.height }).saturating_sub(1);
    let mut shown: Vec<_> = (1..).zip(players.iter().copied()).take(room).collect();
    let own = (1..).zip(players.iter().copied()).skip(room).find(|(_, player)| player.id == game.me());
    if let Some((last, own)) = shown.last_mut().zip(own) {
        *last = own;
    }
    let locked = if view.is_locked() { ", locked" } else { "" };
    let title =
        Line::styled(format!(" {}{locked}", words::count(players.len() as u64, "player")), theme.dim());
    let numbered = players.len() > room;
    let rows =
        shown.iter().map(|&(place, player)| row(game, player, numbered.then_some(place), area.width.into()));
    super::lines([title].into_iter().chain(rows), area, buffer);
    let used = (shown.len() as u16 + 2).min(area.height);
    Rect { y: area.y + used, height: area.height - used, ..area }
}

fn row(game: &Game, player: &pb::Player, place: Option<usize>, width: usize) -> Line<'static> {
    let (theme, is_me) = (&game.look.theme, player.id == game.me());
    let points =
        compact(situation::points(&game.view, player)).unwrap_or_else(|| words::standing(&game.view, player));
    let wins = if player.wins > 0 { words::count(player.wins, "win") } else { String::new() };
    let (view, duels) = (&game.view, !player.side.is_empty());
    let frozen = !player.out && view.phase().takes_moves() && view.wait_ms(player.id, game.now) > 0;
    let traits = [
        (player.out, "out"),
        (player.away, "away"),
        (frozen, "frozen"),
        (duels, &player.side[..]),
        (duels && !player.bomb_used, "bomb"),
        (player.wins > 0, &wins),
        (player.bot, "bot"),
        (player.host, "host"),
    ];
    let name = place.map_or_else(|| player.name.clone(), |place| format!("{place} {}", player.name));
    let room = width.saturating_sub(points.len() + 2);
    let name_width = Span::raw(&name).width();
    // Being out or away is shown even at the name's cost. The rest is shown if it fits.
    let mut notes = String::new();
    for (_, note) in traits.into_iter().filter(|(on, _)| *on) {
        if (notes.is_empty() && (player.out || player.away || frozen || duels))
            || name_width + notes.len() + note.len() < room
        {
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
