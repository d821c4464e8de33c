//! The chat panel, and the panel of events such as joins. Both show lines of the room's log.

use sweepers_api::{View, pb};
use sweepers_core::room::chat::ChatFilter;
use sweepers_core::text::words;

use crate::game::layout::GameLayout;
use crate::scene::Scene;
use crate::theme::Theme;
use crate::widgets::{ChatChoice, ChatEntry, LogEntry, Menu, add_log, chat_menu};

#[derive(Default)]
pub struct Logs {
    pub filter: ChatFilter<u32>,
    /// How many of the latest lines of chat are scrolled out of view.
    scrolled: usize,
}

fn is_chat(line: &pb::LogLine) -> bool {
    line.kind() == pb::LogKind::Chat
}

impl Logs {
    /// Scrolls the chat towards older lines, or towards newer ones if `by` is negative.
    pub fn scroll(&mut self, view: &View, by: isize) {
        let oldest = view.chat().len().saturating_sub(1);
        self.scrolled = self.scrolled.saturating_add_signed(by).min(oldest);
    }

    /// Accounts for new lines of chat, so that somebody who is reading older ones stays where they
    /// are.
    pub fn keep_scroll_position(&mut self, delta: &pb::Delta) {
        if self.scrolled > 0 {
            self.scrolled += delta.log.iter().filter(|line| is_chat(line)).count();
        }
    }

    /// The menu for hiding a player's chat, or reporting a line.
    pub fn menu(&self, view: &View) -> Menu<ChatChoice<u32>> {
        let me = view.me().map(|me| me.id);
        let by_others = view
            .chat()
            .iter()
            .rev()
            .filter(|line| Some(line.player_id) != me);
        let lines = by_others.map(|line| ChatEntry {
            line_id: line.id,
            author: line.player_id,
            name: line.name.clone(),
            text: line.text.clone(),
        });
        chat_menu(lines, self.filter.hides_somebody())
    }

    pub fn add_to<'a>(
        &self,
        view: &'a View,
        theme: &Theme,
        layout: &GameLayout,
        scene: &mut Scene<'a>,
    ) {
        let title = match self.scrolled {
            _ if self.filter.hides_all => "Chat, hidden".to_owned(),
            0 => "Chat".to_owned(),
            newer => format!("Chat, {newer} newer"),
        };
        let is_shown = |line: &&pb::LogLine| !is_chat(line) || self.filter.shows(line.player_id);
        // Where the events have no panel of their own, they fill that of the chat until somebody speaks.
        let shows_events = layout.events.is_empty() && view.chat().is_empty();
        let source = if shows_events {
            view.log()
        } else {
            view.chat()
        };
        let chat_lines = source.iter().rev().filter(is_shown).skip(self.scrolled);
        let chat = chat_lines.filter_map(|line| entry(line, theme));
        add_log(title, chat, layout.chat, scene);
        let event_lines = view.log().iter().rev().filter(|line| !is_chat(line));
        let events = event_lines.filter_map(|line| entry(line, theme));
        add_log("Events".to_owned(), events, layout.events, scene);
    }
}

/// `None` for a kind of line that is newer than this client.
fn entry<'a>(line: &'a pb::LogLine, theme: &Theme) -> Option<LogEntry<'a>> {
    Some(LogEntry {
        player: line.player_id,
        name: &line.name,
        rest: words::log_action(line)?,
        style: if is_chat(line) {
            theme.base()
        } else {
            theme.dim()
        },
    })
}
