//! The world, from the home screen.

use sweepers_api::{Address, Lookout};
use sweepers_core::context::ClientContext;
use sweepers_core::games;
use sweepers_core::records::archive::Archive;
use sweepers_game::world::{Claim, SectorId};

use crate::platform::{Visitor, server};
use crate::window::{Window, soon};

#[tokio::test(flavor = "multi_thread")]
async fn two_people_dig_find_each_other_and_come_back() {
    let server = server().await;
    let (address, origin) = (Address::from(server.address()), SectorId::default());
    let at_home = |name, width, height| {
        let context = ClientContext {
            server: Some(address.clone()),
            ..Visitor::new(name, &server).context()
        };
        Window::start_screen(width, height, context)
    };
    let (mut ann, mut bob) = (at_home("ann", 80, 24), at_home("bob", 120, 35));
    for window in [&mut ann, &mut bob] {
        window
            .choose("World")
            .await
            .shows("Flags are checked here")
            .await
            .type_in(" ")
            .shows("hidden")
            .await;
    }
    let client = sweepers_api::Client::new(&address, None).unwrap();
    let mut lookout = Lookout::new(client, origin.centre(), origin.centre());
    soon(lookout.next()).await.unwrap();
    let mut safe = lookout
        .terrain()
        .certain_moves(origin)
        .into_iter()
        .filter(|(claim, _)| *claim == Claim::Open);
    let spot = safe.next().unwrap().1;

    ann.type_in(&format!("g{spot}\n"))
        .shows(&format!("· {spot} ·"))
        .await;
    ann.insist("f", &format!("No mine is at {spot}"))
        .await
        .shows("Frozen for")
        .await;
    ann.type_in("u")
        .shows(&format!("sweepers world {} --at {spot}", address.server()))
        .await
        .type_in(" ");
    bob.type_in("g-5000,70\n")
        .shows("sector -157,2 sleeps")
        .await
        .insist(" ", "That sector sleeps")
        .await;
    bob.shows("ann")
        .await
        .type_in("p")
        .shows(&format!("at {spot}"))
        .await
        .type_in("\n");
    bob.shows(&format!("· {spot} ·"))
        .await
        .type_in("m")
        .shows("Sector 0,0 is")
        .await;
    bob.type_in("l")
        .shows("Sector 1,0 sleeps")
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
    ann.shows("You last dug just now")
        .await
        .shows(&format!("· {spot} ·"))
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn no_window_is_too_small_and_no_place_too_far() {
    let server = server().await;
    let (context, at) = (
        Visitor::new("ann", &server).context(),
        "1073741823,-1073741824".parse().ok(),
    );
    let archive = Archive::Server(server.address().into());
    let mut ann = Window::open(80, 24, async move |mut ui| {
        games::world(&mut ui, &context, archive, at).await
    });
    ann.shows("Flags are checked here").await;
    for size in [(1, 1), (3, 4), (12, 5), (400, 200)] {
        ann.type_slowly(size, "xLK f++++-----?xuxm---LKcc+++ ")
            .await;
    }
    ann.type_slowly((80, 24), "x").await;
    ann.shows("sector 33554431,-33554432 sleeps")
        .await
        .type_in("n")
        .shows("sector 0,0")
        .await
        .type_in("q");
    ann.ends().await;
}
