//! How friends get in.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_play::invitation::Invitation;
use sweepers_play::sitting::Role;

use super::text::paragraph;
use crate::theme::Theme;

/// Empty where there is nobody to invite.
pub fn invitation(role: &Role, theme: &Theme, over: Rect) -> Vec<Line<'static>> {
    role.invitation().map_or_else(Vec::new, |ways| ways_in(role, ways, theme, over))
}

/// With other lines to type than the role's own.
pub fn ways_in(role: &Role, invitation: &Invitation, theme: &Theme, over: Rect) -> Vec<Line<'static>> {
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
        let network = way.network.as_ref().map(|network| format!("  on {network}")).unwrap_or_default();
        let command = Span::styled(format!("  {}", way.command), theme.strong());
        lines.push(Line::from(vec![command, Span::styled(network, theme.dim())]));
    }
    lines
}
