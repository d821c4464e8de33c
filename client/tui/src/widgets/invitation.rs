//! Formats an invitation: the links, the QR code and the commands with which friends join a game.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_core::room::entry::Role;
use sweepers_core::room::invitation::{Invitation, JoinCommand, JoinLink};
use unicode_width::UnicodeWidthStr;

use super::frames::PANEL_MARGIN;
use super::qr::qr_code;
use super::text::paragraph;
use crate::theme::Theme;

/// The columns that the popup's frame and padding and a command's indent take.
const COMMAND_MARGIN: usize = 6;
/// The columns between the text and a QR code beside it.
const QR_GAP: usize = 2;

/// The invitation of `role`, for a popup over the area `over`. It is empty if nobody can be
/// invited.
pub fn invitation(role: &Role, theme: &Theme, over: Rect) -> Vec<Line<'static>> {
    match role.invitation() {
        Some(invitation) => join_commands(role, invitation, theme, over),
        None => Vec::new(),
    }
}

/// Like [`invitation`], for a popup that stays open and so must not cover the chat. A command that
/// is too long is continued on a second line, as in a shell.
pub fn narrow_invitation(role: &Role, theme: &Theme, over: Rect) -> Vec<Line<'static>> {
    let Some(invitation) = role.invitation() else {
        return Vec::new();
    };
    let mut rows = Vec::new();
    for way in &invitation.commands {
        match way.command.rsplit_once(' ') {
            Some((first_line, last_word)) if !fits(&way.command, way.network.as_deref(), over) => {
                rows.push(JoinCommand {
                    command: format!("{first_line} \\"),
                    network: None,
                });
                rows.push(JoinCommand {
                    command: format!("  {last_word}"),
                    network: way.network.clone(),
                });
            }
            _ => rows.push(way.clone()),
        }
    }
    let narrow = Invitation {
        links: narrow_links(&invitation.links, over),
        commands: rows,
    };
    join_commands(role, &narrow, theme, over)
}

/// The links as they are, if they all fit. Otherwise only the first is shown: without its network
/// if that keeps it in one piece, and else on two lines.
fn narrow_links(links: &[JoinLink], over: Rect) -> Vec<JoinLink> {
    let all_fit = links
        .iter()
        .all(|link| fits(&link.url, link.network.as_deref(), over));
    let Some(first) = links.first().filter(|_| !all_fit) else {
        return links.to_vec();
    };
    if fits(&first.url, None, over) {
        return vec![JoinLink {
            url: first.url.clone(),
            network: None,
        }];
    }
    let (start, room) = first.url.rsplit_once('/').unwrap_or_default();
    vec![
        JoinLink {
            url: format!("{start}/"),
            network: None,
        },
        JoinLink {
            url: room.to_owned(),
            network: first.network.clone(),
        },
    ]
}

/// Whether a link or a command, and the name of its network, fit on one line of a popup.
fn fits(text: &str, network: Option<&str>, over: Rect) -> bool {
    let network_width = network.map_or(0, |network| network.width() + "  on ".len());
    text.width() + network_width + COMMAND_MARGIN <= usize::from(over.width)
}

/// Formats the links and commands of `invitation`, which may differ from those of `role`, under
/// headings that suit the role.
pub fn join_commands(
    role: &Role,
    invitation: &Invitation,
    theme: &Theme,
    over: Rect,
) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    if let Role::Hosting(_, exposure) = role {
        lines.extend(paragraph(&exposure.to_string(), over));
    }
    if !invitation.links.is_empty() {
        lines.push(Line::from("Friends open this in a browser:"));
    }
    for link in &invitation.links {
        lines.push(way_to_join(&link.url, link.network.as_deref(), theme));
    }
    lines.push(Line::from(if matches!(role, Role::Private) {
        "To come back here, type:"
    } else if invitation.links.is_empty() {
        "Friends type:"
    } else {
        "Or they type:"
    }));
    for way in &invitation.commands {
        lines.push(way_to_join(&way.command, way.network.as_deref(), theme));
    }
    lines
}

/// The links and the commands of `invitation`, without headings.
pub fn ways_to_join(invitation: &Invitation, theme: &Theme) -> Vec<Line<'static>> {
    let links = invitation
        .links
        .iter()
        .map(|link| (&link.url, &link.network));
    let commands = invitation
        .commands
        .iter()
        .map(|way| (&way.command, &way.network));
    let line =
        |(text, network): (&String, &Option<String>)| way_to_join(text, network.as_deref(), theme);
    links.chain(commands).map(line).collect()
}

fn way_to_join(text: &str, network: Option<&str>, theme: &Theme) -> Line<'static> {
    let network = network
        .map(|network| format!("  on {network}"))
        .unwrap_or_default();
    Line::from(vec![
        Span::styled(format!("  {text}"), theme.strong()),
        Span::styled(network, theme.dim()),
    ])
}

/// Adds a QR code of the role's first link to a popup's `text`, beside it or else below it. The
/// code is left out unless the whole popup then fits in `space`, as half a code is of no use.
pub fn with_qr_code(
    mut text: Vec<Line<'static>>,
    role: &Role,
    theme: &Theme,
    space: Rect,
) -> Vec<Line<'static>> {
    let link = role
        .invitation()
        .and_then(|invitation| invitation.links.first());
    let Some(code) = link.and_then(|link| qr_code(&link.url, theme)) else {
        return text;
    };
    let inside = space.inner(PANEL_MARGIN);
    let has_room =
        |width, height| width <= usize::from(inside.width) && height <= usize::from(inside.height);
    let text_width = text.iter().map(Line::width).max().unwrap_or(0);
    let code_width = code.first().map_or(0, Line::width);

    if has_room(text_width + QR_GAP + code_width, text.len().max(code.len())) {
        text.resize(text.len().max(code.len()), Line::default());
        for (line, code_row) in text.iter_mut().zip(code) {
            // A style of the whole line would reach the code too, so it moves to the text's spans.
            let style = std::mem::take(&mut line.style);
            for span in &mut line.spans {
                span.style = style.patch(span.style);
            }
            line.push_span(" ".repeat(text_width + QR_GAP - line.width()));
            line.spans.extend(code_row.spans);
        }
    } else if has_room(code_width, text.len() + 1 + code.len()) {
        text.push(Line::default());
        text.extend(code.into_iter().map(Line::centered));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::theme::{ColourDepth, ThemeName};

    /// The width and the height of one line of text with its QR code, in a window of this size.
    fn size_in_window(width: u16, height: u16, is_ascii: bool) -> (usize, usize) {
        let link = "http://192.0.2.7:50051/room/friday".to_owned();
        let role = Role::Guest(Invitation::by(String::new()).with_link(Some(link)));
        let theme = Theme::new(ThemeName::default(), is_ascii, ColourDepth::default());
        let window = Rect::new(0, 0, width, height);
        let lines = with_qr_code(vec!["0123456789".into()], &role, &theme, window);
        (lines.iter().map(Line::width).max().unwrap(), lines.len())
    }

    #[test]
    fn a_qr_code_is_shown_whole_or_not_at_all() {
        let beside = (45, 17);
        let below = (33, 19);
        let left_out = (10, 1);
        assert_eq!(size_in_window(49, 19, false), beside);
        assert_eq!(size_in_window(49, 18, false), left_out);
        assert_eq!(size_in_window(37, 21, false), below);
        assert_eq!(size_in_window(37, 20, false), left_out);
        assert_eq!(size_in_window(36, 50, false), left_out);
        assert_eq!(size_in_window(0, 0, false), left_out);
    }

    #[test]
    fn in_ascii_a_qr_code_needs_a_window_twice_as_large() {
        assert_eq!(size_in_window(80, 24, true), (10, 1));
        assert_eq!(size_in_window(80, 40, true), (66, 35));
    }
}
