//! Tests of quick matches, the daily board and profiles, starting from the home screen of a player
//! who has a server.

use sweepers_api::{Client, View, pb};
use sweepers_core::context::ClientContext;
use sweepers_core::games::search::OFFER_AFTER;
use sweepers_game::RoomName;
use sweepers_server::Server;

use crate::client::{TestClient, skip_time, with_timeout};
use crate::platform::{MemoryPlatform, start_server};

/// Starts a client on the home screen. Also returns a second connection with the same identity.
pub fn at_home(name: &'static str, server: &Server) -> (TestClient, Client) {
    let context = ClientContext {
        server: Some(server.address().into()),
        ..MemoryPlatform::new(name, server).context()
    };
    let client = context
        .client(&sweepers_api::Address::from(server.address()).into())
        .unwrap();
    (TestClient::start_screen(80, 24, context), client)
}

/// Waits for the game in `room` to begin, and clears its board by opening only safe cells.
pub async fn solve(room: &Client) {
    let mut feed = room.follow();
    with_timeout(feed.until(|view| view.phase().takes_moves()))
        .await
        .unwrap();
    drop(feed);
    loop {
        let mut view = View::default();
        view.apply(room.look().await.unwrap(), 0).unwrap();
        let odds = view.position().odds().unwrap();
        let safe = odds.iter().find(|(_, risk)| *risk == 0.0).unwrap().0;
        let (x, y) = view.size().xy(safe);
        let request = pb::OpenCellRequest {
            x,
            y,
            ..Default::default()
        };
        if room.call(request).await.unwrap().outcome() == pb::Outcome::Cleared {
            return;
        }
    }
}

#[tokio::test]
async fn a_person_interrupts_the_race_with_a_bot_and_the_result_shows_in_the_profile() {
    let server = start_server().await;
    let (mut ann, _) = at_home("ann", &server);
    ann.shows("Nobody is in a game")
        .await
        .type_in("\n")
        .shows("Nobody else is searching")
        .await;
    skip_time(OFFER_AFTER).await;
    ann.choose("Race a bot while you wait")
        .await
        .shows("easy@0.4")
        .await;
    let (mut bob, _) = at_home("bob", &server);
    bob.shows("1 searching").await.type_in("\n");
    ann.shows("An opponent was found")
        .await
        .shows("against bob, rated about 1500")
        .await;

    bob.shows("00:00")
        .await
        .shows("Space open")
        .await
        .type_in("q")
        .shows("You will lose the race")
        .await
        .type_in("y");
    ann.shows("1500 to 1662")
        .await
        .type_in("r")
        .shows("Searching for")
        .await
        .type_in("q");
    bob.choose("Profile")
        .await
        .shows("Rated 1338")
        .await
        .shows("beat bob")
        .await;
    bob.type_in("p")
        .shows("Whose profile?")
        .await
        .choose("ann ")
        .await
        .shows("Won 1 of 1 race")
        .await;
    ann.choose("Profile")
        .await
        .choose("erase me")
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
    let server = start_server().await;
    let daily_room = async |client: &Client| {
        let reply = client.call(pb::JoinDailyRequest::default()).await.unwrap();
        client.in_room(RoomName::new(&reply.room).unwrap())
    };
    let (mut ann, ann_connection) = at_home("ann", &server);
    let (mut bob, _) = at_home("bob", &server);
    ann.choose("Daily")
        .await
        .choose("Play today's board")
        .await
        .shows("daily · intermediate")
        .await;
    ann.type_in("i").shows("The daily board has no").await;
    solve(&daily_room(&ann_connection).await).await;
    ann.shows("Press r to see")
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
