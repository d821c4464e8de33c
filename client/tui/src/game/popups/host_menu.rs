//! The host's menu, and its submenus for choosing a bot or a player.

use sweepers_api::{View, pb};
use sweepers_core::room::request::RoomRequest;
use sweepers_core::room::situation;
use sweepers_game::{Level, Mode, Skill};

use crate::game::state::RoomState;
use crate::widgets::Menu;

/// What an entry of these menus does.
#[derive(Clone)]
pub enum HostChoice {
    Request(RoomRequest),
    /// Opens the form for the rules.
    Rules,
    /// Says how to show the room on a projector.
    Projector,
    Submenu(Submenu),
    Nothing,
}

#[derive(Clone, Copy)]
pub enum Submenu {
    Bots,
    Remove,
    PassHost,
    Mute,
    /// Asks who has come back as a new player.
    WhoIsBack,
    /// Asks which seat the player with this id had before.
    OldSeat(u32),
    ConfirmReset,
}

/// The top level of the host's menu.
pub fn choices(state: &RoomState) -> Menu<HostChoice> {
    use HostChoice::Request;
    let view = &state.view;
    let mut menu = Menu::new("Host");
    menu.add(
        "Change the rules",
        "they apply from the next stage",
        HostChoice::Rules,
    );
    menu.add(
        "Add a bot",
        "a computer player",
        HostChoice::Submenu(Submenu::Bots),
    );
    let (label, detail) = if view.is_locked() {
        ("Unlock the room", "let new players join")
    } else {
        ("Lock the room", "stop new players from joining")
    };
    menu.add(label, detail, Request(RoomRequest::Lock(!view.is_locked())));

    let has_others = others(view).next().is_some();
    let has_people = others(view).any(|player| !player.bot);
    let can_pass = has_others && !view.settings().refereed;
    let can_return = has_people && !situation::vacant_seats(view).is_empty();
    let has_table = view.table().is_some_and(|table| table.games > 0);
    for (applies, label, detail, submenu) in [
        (
            has_others,
            "Remove a player",
            "they cannot join again",
            Submenu::Remove,
        ),
        (can_pass, "Make somebody else host", "", Submenu::PassHost),
        (
            has_people,
            "Mute a player",
            "or let them chat again",
            Submenu::Mute,
        ),
        (
            can_return,
            "Give a seat back",
            "to somebody who has returned",
            Submenu::WhoIsBack,
        ),
        (
            has_table,
            "Reset the table",
            "everybody starts from 0",
            Submenu::ConfirmReset,
        ),
    ] {
        if applies {
            menu.add(label, detail, HostChoice::Submenu(submenu));
        }
    }

    if state.role.invitation().is_some() {
        menu.add("Show on a projector", "", HostChoice::Projector);
        if view.shows_boards() {
            menu.add(
                "Hide the racers' boards",
                "",
                Request(RoomRequest::ShowBoards(false)),
            );
        } else if view.mode() == Some(Mode::Race) {
            let show = Request(RoomRequest::ShowBoards(true));
            menu.add(
                "Show the racers' boards",
                "a racer who looks can copy",
                show,
            );
        }
    }
    menu
}

/// Everybody but the viewer.
fn others(view: &View) -> impl Iterator<Item = &pb::Player> {
    view.players().filter(|&player| Some(player) != view.me())
}

impl Submenu {
    pub fn menu(self, view: &View) -> Menu<HostChoice> {
        use HostChoice::Request;
        match self {
            Self::Bots => {
                let mut menu = Menu::new("Add a bot");
                for skill in Level::ALL.iter().copied().map(Skill::of) {
                    menu.add(
                        skill.to_string(),
                        skill.describe(),
                        Request(RoomRequest::AddBot(skill)),
                    );
                }
                menu
            }
            Self::Remove => players(view, "Remove which player?", |player| {
                Some(Request(RoomRequest::Remove(player.id)))
            }),
            Self::PassHost => players(view, "Who should be host?", |player| {
                Some(Request(RoomRequest::PassHost(player.id)))
            }),
            Self::Mute => players(view, "Mute or unmute whom?", |player| match player {
                pb::Player { bot: true, .. } => None,
                pb::Player { muted: true, .. } => {
                    Some(Request(RoomRequest::UnmuteGuest(player.id)))
                }
                _ => Some(Request(RoomRequest::MuteGuest(player.id))),
            }),
            Self::WhoIsBack => players(view, "Who has come back?", |player| {
                (!player.bot && !player.away)
                    .then_some(HostChoice::Submenu(Self::OldSeat(player.id)))
            }),
            Self::OldSeat(player) => {
                let mut menu = Menu::new("Who were they before?");
                for (old, name) in situation::vacant_seats(view) {
                    menu.add(name, "", Request(RoomRequest::ReturnSeat { player, old }));
                }
                menu
            }
            Self::ConfirmReset => {
                let mut menu = Menu::new("Reset the table?");
                menu.add("Keep it", "", HostChoice::Nothing);
                menu.add(
                    "Reset it",
                    "this cannot be undone",
                    Request(RoomRequest::ResetTable),
                );
                menu
            }
        }
    }
}

/// A menu of the other players for whom `choice` returns something.
fn players(
    view: &View,
    title: &str,
    choice: impl Fn(&pb::Player) -> Option<HostChoice>,
) -> Menu<HostChoice> {
    let mut menu = Menu::new(title);
    for player in others(view) {
        let tags = [
            (player.bot, "bot"),
            (player.muted, "muted"),
            (player.away, "away"),
        ];
        let tags = Vec::from_iter(
            tags.into_iter()
                .filter_map(|(applies, tag)| applies.then_some(tag)),
        );
        if let Some(choice) = choice(player) {
            menu.add(&player.name, tags.join(", "), choice);
        }
    }
    menu
}
