//! Formats an invitation: the commands that friends type to join a game.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_core::room::entry::Role;
use sweepers_core::room::invitation::{Invitation, JoinCommand};
use unicode_width::UnicodeWidthStr;

use super::text::paragraph;
use crate::theme::Theme;

/// The columns that the popup's frame and padding and a command's indent take.
const COMMAND_MARGIN: usize = 6;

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
    for way in &invitation.0 {
        let network_width = way
            .network
            .as_ref()
            .map_or(0, |network| network.width() + "  on ".len());
        let fits = way.command.width() + network_width + COMMAND_MARGIN <= usize::from(over.width);
        match way.command.rsplit_once(' ') {
            Some((first_line, last_word)) if !fits => {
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
    join_commands(role, &Invitation(rows), theme, over)
}

/// Formats the commands of `invitation`, which may differ from those of `role`, under a heading
/// that suits the role.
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
    lines.push(Line::from(if matches!(role, Role::Private) {
        "To come back here, type:"
    } else {
        "Friends type:"
    }));
    for way in &invitation.0 {
        let network = way
            .network
            .as_ref()
            .map(|network| format!("  on {network}"))
            .unwrap_or_default();
        let command = Span::styled(format!("  {}", way.command), theme.strong());
        lines.push(Line::from(vec![
            command,
            Span::styled(network, theme.dim()),
        ]));
    }
    lines
}
