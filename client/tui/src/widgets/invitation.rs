//! How friends get in.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_core::room::entry::Role;
use sweepers_core::room::invitation::{Invitation, WayIn};
use unicode_width::UnicodeWidthStr;

use super::text::paragraph;
use crate::theme::Theme;

/// The box's frame and padding, and a command's indent.
const EDGES: usize = 6;

/// Empty where there is nobody to invite.
pub fn invitation(role: &Role, theme: &Theme, over: Rect) -> Vec<Line<'static>> {
    role.invitation()
        .map_or_else(Vec::new, |ways| ways_in(role, ways, theme, over))
}

/// The same for a box that stays, and so must not cover the chat. A command that is too long is continued
/// on a second line, as in a shell.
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
        let fits = way.command.width() + network_width + EDGES <= usize::from(over.width);
        match way.command.rsplit_once(' ').filter(|_| !fits) {
            Some((start, rest)) => {
                rows.push(WayIn {
                    command: format!("{start} \\"),
                    network: None,
                });
                rows.push(WayIn {
                    command: format!("  {rest}"),
                    network: way.network.clone(),
                });
            }
            None => rows.push(way.clone()),
        }
    }
    ways_in(role, &Invitation(rows), theme, over)
}

/// With other lines to type than the role's own.
pub fn ways_in(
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
