//! The menus with which a player hides somebody's chat or reports a line, in a room or in the world.

use super::Menu;

/// `Id` is the type of a player's id.
#[derive(Clone)]
pub struct ChatEntry<Id> {
    pub line_id: u64,
    pub author: Id,
    pub name: String,
    pub text: String,
}

#[derive(Clone)]
pub enum ChatChoice<Id> {
    /// Opens [`line_menu`].
    Line(ChatEntry<Id>),
    Hide(Id),
    Report(u64),
    ShowEverybody,
}

/// Lists the lines that others have said, which come latest first.
pub fn chat_menu<Id>(
    lines: impl Iterator<Item = ChatEntry<Id>>,
    hides_somebody: bool,
) -> Menu<ChatChoice<Id>> {
    let mut menu = Menu::new("Hide or report which line?");
    for line in lines {
        menu.add(line.name.clone(), line.text.clone(), ChatChoice::Line(line));
    }
    if hides_somebody {
        menu.add("Show everybody again", "", ChatChoice::ShowEverybody);
    }
    if menu.selected().is_none() {
        menu.heading.push("Nobody else has said anything.".into());
    }
    menu
}

/// Offers what can be done about one line.
pub fn line_menu<Id>(line: ChatEntry<Id>) -> Menu<ChatChoice<Id>> {
    let mut menu = Menu::new(line.name);
    menu.heading.push(line.text.into());
    menu.add(
        "Hide their chat",
        "only for you",
        ChatChoice::Hide(line.author),
    );
    menu.add(
        "Report this line",
        "to whoever runs the server",
        ChatChoice::Report(line.line_id),
    );
    menu
}
