//! Boxes over the board: waiting, results, help and questions.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_game::{Mode, Phase};

use super::wrap;
use crate::situation;
use crate::tui::game::{Game, Overlay};
use crate::tui::keys::Action;
use crate::tui::menus::Dialog;
use crate::words::{self, fit};

const PLACES_SHOWN: usize = 6;
const TEXT_WIDTH: u16 = 56;

type Content = (String, Vec<Line<'static>>);

pub fn draw(game: &mut Game, board: Rect, window: Rect, buffer: &mut Buffer) {
    let theme = game.look.theme;
    let content = match &mut game.overlay {
        Some(Overlay::Host(menu)) => return menu.draw(&theme, window, buffer),
        Some(Overlay::Settings(form)) => return form.draw(&theme, window, buffer),
        Some(Overlay::Help) => Some(("Keys".to_owned(), super::help::lines(&game.look))),
        Some(Overlay::Invite) => Some(("Invite friends".to_owned(), invitation(game))),
        Some(Overlay::ConfirmRestart) => Some(question(
            game,
            "Start again?",
            "Others are playing. This wipes the board and everybody's score.",
        )),
        Some(Overlay::ConfirmQuit(_)) => {
            let guests = words::count(situation::guests(&game.view) as u64, "guest");
            let text = format!(
                "You are the server of {guests}. Their game stops until you host again, and then goes on as it was."
            );
            Some(question(game, "Stop hosting?", &text))
        }
        Some(Overlay::Chat(_)) | None => of_phase(game),
    };
    let Some((title, lines)) = content else { return };
    let width =
        lines.iter().map(Line::width).chain([Span::raw(&title).width() + 2]).max().unwrap_or(0).min(500)
            as u16
            + 4;
    let height = lines.len().min(500) as u16 + 2;
    // Over the board's middle, so that the scoreboard stays in view if it can.
    let corner = |start: u16, length: u16, own: u16| (start + length / 2).saturating_sub(own / 2);
    let area =
        Rect::new(corner(board.x, board.width, width), corner(board.y, board.height, height), width, height)
            .clamp(window);
    super::lines(lines, super::panel(&theme, &title, area, buffer), buffer);
}

fn paragraph(text: &str) -> impl Iterator<Item = Line<'static>> + use<> {
    wrap(text, TEXT_WIDTH).into_iter().map(Line::from)
}

fn question(game: &Game, title: &str, text: &str) -> Content {
    let keys = Line::styled("y does it; any other key goes back.", game.look.theme.accent());
    (title.to_owned(), paragraph(text).chain([Line::default(), keys]).collect())
}

fn invitation(game: &Game) -> Vec<Line<'static>> {
    let theme = &game.look.theme;
    let mut lines: Vec<_> = game.invitation.exposure.iter().flat_map(|text| paragraph(text)).collect();
    lines.push(Line::from("Friends type:"));
    for (line, network) in &game.invitation.lines {
        let network = if network.is_empty() { String::new() } else { format!("  on {network}") };
        lines.push(Line::from(vec![
            Span::styled(format!("  {line}"), theme.strong()),
            Span::styled(network, theme.dim()),
        ]));
    }
    lines
}

fn of_phase(game: &Game) -> Option<Content> {
    let (view, theme) = (&game.view, &game.look.theme);
    let key = |action| game.look.keys.key(action);
    match view.phase() {
        Phase::Waiting => {
            let mut lines: Vec<_> = game.introduction.iter().map(|&line| Line::from(line)).collect();
            if !game.invitation.lines.is_empty() {
                lines.extend(invitation(game));
            }
            let wait = match view.players().find(|player| player.host) {
                _ if !view.settings().wait_for_host => "It starts when a second player is here.".to_owned(),
                Some(host) if host.id != game.me() => format!("{} starts the game.", host.name),
                Some(_) => format!(
                    "{} starts the game. {} has the host's menu.",
                    key(Action::Start),
                    key(Action::HostMenu)
                ),
                None => "Waiting for a host.".to_owned(),
            };
            lines.extend([Line::default(), Line::styled(wait, theme.accent().bold())]);
            Some((if game.introduction.is_empty() { "Waiting" } else { "How to play" }.to_owned(), lines))
        }
        Phase::Countdown => {
            let seconds = words::seconds(view.countdown_ms(game.now)).max(1);
            Some(("Get ready".to_owned(), vec![Line::styled(seconds.to_string(), theme.strong()).centered()]))
        }
        Phase::Paused => {
            Some(("Paused".to_owned(), vec![Line::from(format!("{} goes on.", key(Action::Pause)))]))
        }
        phase if phase.is_over() && !game.is_coop() && !game.results_hidden => Some(results(game)),
        _ => None,
    }
}

fn results(game: &Game) -> Content {
    let (view, theme) = (&game.view, &game.look.theme);
    let (finished, is_match) = (situation::is_finished(view), situation::is_match(view));
    let title = match (view.phase(), is_match) {
        _ if finished => words::winners(view).unwrap_or("Nobody wins".to_owned()),
        (Phase::Lost, _) => "Everyone is out".to_owned(),
        (_, true) => format!("Stage {} of {} cleared", view.progress().round, view.settings().stages),
        (_, false) => format!("Stage {} cleared", view.progress().stage),
    };
    let players = if finished || is_match { situation::standings(view) } else { situation::survivors(view) };
    let columns = match view.mode() {
        Some(Mode::Race) => ["result", "wins"],
        Some(Mode::Flags) => ["mines", "wins"],
        _ => ["cells", if is_match { "banked" } else { "score" }],
    };
    let mut lines = vec![Line::styled(format!("{:>27} {:>7}", columns[0], columns[1]), theme.dim())];
    for (place, player) in
        (1..).zip(players).filter(|(place, player)| *place <= PLACES_SHOWN || player.id == game.me())
    {
        let (first, second) = match columns[1] {
            "wins" if player.place > 0 => (words::final_time(player.finish_ms), player.wins.into()),
            "wins" => (words::standing(view, player), player.wins.into()),
            _ => (player.opened.to_string(), situation::points(view, player)),
        };
        let text = format!(
            "{place:>2} {} {:>9} {second:>7}",
            fit(&player.name, 14),
            if player.out { "out" } else { &first }
        );
        lines.push(Line::styled(
            text,
            if player.id == game.me() { theme.player(player.id).bold() } else { theme.player(player.id) },
        ));
    }
    let next = match words::seconds(view.countdown_ms(game.now)) {
        _ if finished && game.me() != 0 && game.replay_bar.is_none() => {
            format!("{} for a rematch", game.look.keys.key(Action::Again))
        }
        _ if finished => String::new(),
        seconds => format!("Next stage in {seconds}"),
    };
    lines.extend([
        Line::default(),
        Line::from(vec![
            Span::styled(fit(&next, 26), theme.accent().bold()),
            Span::styled("Esc hides", theme.dim()),
        ]),
    ]);
    (title, lines)
}
