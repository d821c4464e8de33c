//! The host's menu, and the choice of a bot.

use sweepers_api::View;
use sweepers_core::bots::skill::Skill;
use sweepers_core::room::request::RoomRequest;

use crate::widgets::Menu;

#[derive(Clone)]
pub enum HostChoice {
    Request(RoomRequest),
    Rules,
    Bots,
    Bot(Skill),
    /// Asks which player under this title, and then makes this request about them.
    Player(&'static str, fn(u32) -> RoomRequest),
}

pub fn choices(view: &View) -> Menu<HostChoice> {
    let mut menu = Menu::new("Host");
    menu.add("Change the rules", "from the next stage", HostChoice::Rules);
    menu.add("Add a bot", "it plays while you are here", HostChoice::Bots);
    let (label, detail) = if view.is_locked() {
        ("Unlock the room", "lets newcomers in")
    } else {
        ("Lock the room", "keeps newcomers out")
    };
    menu.add(
        label,
        detail,
        HostChoice::Request(RoomRequest::Lock(!view.is_locked())),
    );
    if view.players().any(|player| Some(player) != view.me()) {
        menu.add(
            "Remove a player",
            "their token cannot come back",
            HostChoice::Player("Remove whom?", RoomRequest::Remove),
        );
        if !view.settings().refereed {
            menu.add(
                "Pass the role on",
                "",
                HostChoice::Player("Who shall be host?", RoomRequest::PassHost),
            );
        }
    }
    menu
}

pub fn bots() -> Menu<HostChoice> {
    let mut menu = Menu::new("Add a bot");
    for (skill, _) in Skill::LADDER {
        menu.add(skill.to_string(), skill.describe(), HostChoice::Bot(skill));
    }
    menu
}

/// Everybody but the viewer.
pub fn players(view: &View, title: &str, request: fn(u32) -> RoomRequest) -> Menu<HostChoice> {
    let mut menu = Menu::new(title);
    for player in view.players().filter(|&player| Some(player) != view.me()) {
        menu.add(
            &player.name,
            if player.bot { "bot" } else { "" },
            HostChoice::Request(request(player.id)),
        );
    }
    menu
}
