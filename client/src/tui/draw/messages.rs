//! What is happening, in words: the banner under the board, and the room's log.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use sweepers_api::pb;
use sweepers_game::Phase;

use super::wrap;
use crate::tui::game::Game;
use crate::tui::keys::Action;
use crate::{situation, words};

/// Returns the rows that it did not use.
pub fn banner(game: &Game, area: Rect, buffer: &mut Buffer) -> Rect {
    let (theme, area) = (&game.look.theme, area.inner(Margin::new(1, 0)));
    let next = game.view.next_settings().map(|next| format!("Next stage: {}.", words::rules(&next)));
    let messages = [
        status(game).map(|(text, style)| {
            (game.insight.figures.iter().fold(text, |text, figures| format!("{text} {figures}")), style)
        }),
        game.notice().map(|notice| (notice.to_owned(), theme.accent())),
        game.record.as_ref().map(|record| (words::record(record), theme.good().bold())),
        game.insight.remark.as_ref().map(|remark| (remark.text.clone(), theme.base())),
        game.odds_legend().map(|legend| (legend, theme.dim())),
        next.map(|next| (next, theme.dim())),
        game.hint_line.map(|line| (line.to_owned(), theme.dim())),
    ];
    let rows = messages.into_iter().flatten().flat_map(|(text, style)| {
        wrap(&text, area.width).into_iter().map(move |row| Line::styled(row, style))
    });
    let rows: Vec<_> = rows.take(area.height.into()).collect();
    let used = rows.len() as u16;
    super::lines(rows, area, buffer);
    Rect { y: area.y + used, height: area.height - used, ..area }
}

/// Where the viewer stands, and what they can do about it.
fn status(game: &Game) -> Option<(String, Style)> {
    let (theme, view) = (&game.look.theme, &game.view);
    if let Some(why) = &game.offline {
        return Some((format!("Reconnecting... {}", words::sentence(why)), theme.bad().bold()));
    }
    let again = game.look.keys.key(Action::Again);
    let live = game.replay_bar.is_none();
    let play_again =
        if live && view.me().is_some() { format!(" {again} plays again.") } else { String::new() };
    let time = words::final_time(view.elapsed_ms(game.now));
    let mine = game.last_mine.map(|(cell, player)| {
        let who = if live && player == game.me() {
            "You"
        } else {
            view.player(player).map_or("Somebody", |it| &it.name)
        };
        format!("{who} hit the mine at {},{}", view.size().xy(cell).0, view.size().xy(cell).1)
    });
    let (bad, good) = (theme.bad().bold(), theme.good().bold());
    if let Some(text) = words::contest(view, game.now) {
        let bomb = match game.look.keys.key(Action::Bomb) {
            key if game.aims_bomb => format!(" Open a cell to drop the bomb; {key} puts it away."),
            key if live && situation::can_bomb(view) => format!(" {key} aims your bomb."),
            _ => String::new(),
        };
        return Some((text + &bomb, if view.can_move(game.now) { good } else { theme.accent() }));
    }
    match (view.phase(), view.me()) {
        (Phase::Cleared, _) if game.is_coop() => Some((format!("Cleared in {time}!{play_again}"), good)),
        (Phase::Lost, _) if game.is_coop() => {
            Some((format!("{}.{play_again}", mine.unwrap_or("The game is lost".to_owned())), bad))
        }
        (_, _) if situation::is_finished(view) => {
            Some((format!("{}.{play_again}", words::winners(view).unwrap_or("Nobody wins".to_owned())), good))
        }
        _ if !live => mine.map(|mine| (format!("{mine}."), bad)),
        (_, None) if game.can_sit => {
            Some((format!("You have no seat here any more. {again} takes one."), theme.accent()))
        }
        (_, None) => Some(("You are watching.".to_owned(), theme.dim())),
        (_, Some(me)) if me.out => {
            let back = match words::seconds(view.wait_ms(me.id, game.now)) {
                _ if !situation::can_rejoin(view) => "You are back in for the next stage.".to_owned(),
                0 => format!("{again} starts a new run."),
                wait => format!("You can rejoin in {wait} s."),
            };
            let score = words::count(me.score, "point");
            Some((format!("{}, with {score}. {back}", mine.unwrap_or("You are out".to_owned())), bad))
        }
        (Phase::Playing, _) if game.is_coop() => {
            mine.map(|mine| (format!("{mine}. Lives left: {}.", view.progress().lives), theme.bad()))
        }
        _ => None,
    }
}

/// The latest lines that fit.
pub fn log(game: &Game, area: Rect, buffer: &mut Buffer) {
    let (theme, mut rows) = (&game.look.theme, Vec::new());
    for line in game.view.log() {
        let chat = line.kind() == pb::LogKind::Chat;
        let Some(deed) = words::deed(line).filter(|_| !(chat && game.muted)) else { continue };
        let style = if chat { theme.base() } else { theme.dim() };
        for (at, row) in
            wrap(&format!("{}{deed}", line.name), area.width.saturating_sub(1)).into_iter().enumerate()
        {
            rows.push(match row.strip_prefix(&line.name).filter(|_| at == 0) {
                Some(rest) => Line::from(vec![
                    Span::styled(&line.name, theme.player(line.player_id)),
                    Span::styled(rest.to_owned(), style),
                ]),
                // Indented, so that nobody can make a line look like another player's.
                None => Line::styled(format!(" {row}"), style),
            });
        }
    }
    super::lines(rows.split_off(rows.len().saturating_sub(area.height.into())), area, buffer);
}
