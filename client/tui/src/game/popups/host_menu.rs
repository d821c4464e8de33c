//! The host's menu, and its submenus for choosing a bot or a player.

use sweepers_api::View;
use sweepers_core::room::request::RoomRequest;
use sweepers_game::{Level, Skill};

use crate::widgets::Menu;

/// What an entry of these menus does.
#[derive(Clone)]
pub enum HostChoice {
    Request(RoomRequest),
    /// Opens the form for the rules.
    Rules,
    /// Opens the menu of bots' levels.
    Bots,
    /// Opens a menu of players with this title. The function makes the request about the chosen
    /// one.
    Player(&'static str, fn(u32) -> RoomRequest),
}

/// The top level of the host's menu.
pub fn choices(view: &View) -> Menu<HostChoice> {
    let mut menu = Menu::new("Host");
    menu.add(
        "Change the rules",
        "they apply from the next stage",
        HostChoice::Rules,
    );
    menu.add("Add a bot", "a computer player", HostChoice::Bots);
    let (label, detail) = if view.is_locked() {
        ("Unlock the room", "let new players join")
    } else {
        ("Lock the room", "stop new players from joining")
    };
    menu.add(
        label,
        detail,
        HostChoice::Request(RoomRequest::Lock(!view.is_locked())),
    );
    if view.players().any(|player| Some(player) != view.me()) {
        menu.add(
            "Remove a player",
            "they cannot join again",
            HostChoice::Player("Remove which player?", RoomRequest::Remove),
        );
        if !view.settings().refereed {
            menu.add(
                "Make somebody else host",
                "",
                HostChoice::Player("Who should be host?", RoomRequest::PassHost),
            );
        }
    }
    menu
}

pub fn bots() -> Menu<HostChoice> {
    let mut menu = Menu::new("Add a bot");
    for skill in Level::ALL.iter().copied().map(Skill::of) {
        let choice = HostChoice::Request(RoomRequest::AddBot(skill));
        menu.add(skill.to_string(), skill.describe(), choice);
    }
    menu
}

/// A menu of everybody but the viewer. Choosing a player sends `request` with their id.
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
