//! Tests of the world's screen.

use sweepers_api::{Address, Lookout};
use sweepers_core::context::ClientContext;
use sweepers_core::games;
use sweepers_core::records::archive::Archive;
use sweepers_game::world::{Claim, SectorId};

use crate::client::{TestClient, with_timeout};
use crate::platform::{MemoryPlatform, start_server};

#[tokio::test(flavor = "multi_thread")]
async fn two_people_dig_find_each_other_and_come_back() {
    let server = start_server().await;
    let address = Address::from(server.address());
    let origin = SectorId::default();
    let at_home = |name, width, height| {
        let context = ClientContext {
            server: Some(address.clone()),
            ..MemoryPlatform::new(name, &server).context()
        };
        TestClient::start_screen(width, height, context)
    };
    let mut ann = at_home("ann", 80, 24);
    let mut bob = at_home("bob", 120, 35);
    for player in [&mut ann, &mut bob] {
        player
            .choose("World")
            .await
            .shows("You get 1 point")
            .await
            .type_in(" ")
            .shows("hidden")
            .await;
    }

    // Find a safe cell, on which a flag is certain to be a mistake.
    let client = sweepers_api::Client::new(&address, None).unwrap();
    let mut lookout = Lookout::new(client, origin.centre(), origin.centre());
    with_timeout(lookout.next()).await.unwrap();
    let mut safe = lookout
        .terrain()
        .certain_moves(origin)
        .into_iter()
        .filter(|(claim, _)| *claim == Claim::Open);
    let cell = safe.next().unwrap().1;

    ann.type_in(&format!("g{cell}\n"))
        .shows(&format!("· {cell} ·"))
        .await;
    ann.shows_cursor()
        .await
        .type_in("f")
        .shows("That cell has no mine")
        .await
        .shows("Frozen for")
        .await;
    ann.type_in("u")
        .shows(&format!("sweepers world {} --at {cell}", address.server()))
        .await
        .type_in(" ");
    bob.type_in("g-5000,70\n")
        .shows("-5000,70 · this sector is locked")
        .await
        .shows_cursor()
        .await
        .type_in(" ")
        .shows("That sector is locked")
        .await;
    bob.shows("ann")
        .await
        .type_in("p")
        .shows("cells away")
        .await
        .type_in("\n");
    bob.shows(&format!("· {cell} ·"))
        .await
        .type_in("m")
        .shows("Sector 0,0 is")
        .await;
    bob.type_in("l")
        .shows("Sector 1,0 is locked")
        .await
        .type_in("\n")
        .shows("· 48,16 ·")
        .await;

    ann.type_in("q").choose("Daily").await;
    ann.shows("The daily board of")
        .await
        .type_in("q")
        .choose("World")
        .await;
    ann.shows("You last played just now")
        .await
        .shows(&format!("· {cell} ·"))
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn no_window_is_too_small_and_no_place_too_far() {
    let server = start_server().await;
    let context = MemoryPlatform::new("ann", &server).context();
    let far_corner = "1073741823,-1073741824".parse().ok();
    let archive = Archive::Server(server.address().into());
    let mut ann = TestClient::open(80, 24, async move |mut ui| {
        games::world(&mut ui, &context, archive, far_corner).await
    });
    ann.shows("You get 1 point").await;
    // Go through the popups, the zoom levels and the map at each size. The key x closes a popup.
    for size in [(1, 1), (3, 4), (12, 5), (400, 200)] {
        ann.type_at_size(size, "xLK f++++-----?xuxm---LKcc+++ ")
            .await;
    }
    ann.type_at_size((80, 24), "x").await;
    ann.shows("this sector is locked")
        .await
        .type_in("n")
        .shows(" hidden")
        .await
        .type_in("q");
    ann.ends().await;
}
