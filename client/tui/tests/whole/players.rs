//! Quick matches, the daily board and profiles, from a server's home screen.

use sweepers_api::{Client, View, pb};
use sweepers_core::context::ClientContext;
use sweepers_game::RoomName;
use sweepers_server::Server;

use crate::platform::{Visitor, server};
use crate::window::{Window, soon};

/// The window, and a second connection of the same player.
fn at_home(name: &'static str, server: &Server) -> (Window, Client) {
    let context = ClientContext {
        server: Some(server.address().into()),
        ..Visitor::new(name, server).context()
    };
    let client = context
        .client(&sweepers_api::Address::from(server.address()).into())
        .unwrap();
    (Window::start_screen(80, 24, context), client)
}

pub async fn solve(room: &Client) {
    soon(
        room.follow()
            .until(|view| view.phase().is_committing_moves()),
    )
    .await
    .unwrap();
    loop {
        let mut view = View::default();
        view.apply(room.look().await.unwrap(), 0).unwrap();
        let (x, y) = view.size().xy(view
            .position()
            .odds()
            .unwrap()
            .iter()
            .find(|(_, risk)| *risk == 0.0)
            .unwrap()
            .0);
        if room
            .call(pb::OpenCellRequest {
                x,
                y,
                ..Default::default()
            })
            .await
            .unwrap()
            .outcome()
            == pb::Outcome::Cleared
        {
            return;
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_person_interrupts_the_race_with_a_bot_and_the_result_shows_in_the_profile() {
    let server = server().await;
    let (mut ann, _) = at_home("ann", &server);
    ann.shows("Nobody is in a game")
        .await
        .type_in("\n")
        .shows("Nobody else is searching")
        .await;
    ann.choose("Race a bot meanwhile")
        .await
        .shows("easy@0.4")
        .await;
    let (mut bob, _) = at_home("bob", &server);
    bob.shows("1 searching").await.type_in("\n");
    ann.shows("the bot steps aside")
        .await
        .shows("against bob, rated 1500?")
        .await;

    bob.shows("00:00")
        .await
        .shows("Space open")
        .await
        .type_in("q")
        .shows("You lose it")
        .await
        .type_in("y");
    ann.shows("Your rating goes from 1500 to 1662")
        .await
        .type_in("r")
        .shows("Searching for")
        .await
        .type_in("q");
    bob.choose("Profile")
        .await
        .shows("Rated 1338")
        .await
        .choose("Recent games")
        .await
        .shows("beat bob")
        .await;
    bob.type_in("p")
        .choose("ann ")
        .await
        .shows("Won 1 of 1 race")
        .await;
    ann.choose("Profile")
        .await
        .choose("Forget me")
        .await
        .choose("Erase me")
        .await;
    ann.shows("About")
        .await
        .choose("Profile")
        .await
        .shows("No rated race yet")
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_daily_board_ends_in_a_line_to_share_and_opens_the_replays_of_others() {
    let server = server().await;
    let daily_room = async |client: &Client| {
        client.in_room(
            RoomName::new(
                &client
                    .call(pb::JoinDailyRequest::default())
                    .await
                    .unwrap()
                    .room,
            )
            .unwrap(),
        )
    };
    let ((mut ann, ann_s), (mut bob, _)) = (at_home("ann", &server), at_home("bob", &server));
    ann.choose("Daily")
        .await
        .choose("Play it")
        .await
        .shows("daily · intermediate")
        .await;
    ann.type_in("i").shows("The daily board has no").await;
    solve(&daily_room(&ann_s).await).await;
    ann.shows("shows the day's table")
        .await
        .type_in("r")
        .shows("[##########] cleared it in")
        .await;

    bob.choose("Daily")
        .await
        .choose("ann #")
        .await
        .shows("Space pause")
        .await;
}
