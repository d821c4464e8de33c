//! What takes minutes or a panic, tested below the socket with a clock that can be moved.

use std::net::Ipv4Addr;

use sweepers_game::{Action, Command, Identity, Layout, Options, Room, Source};

use super::*;
use crate::Config;
use crate::caller::{Caller, Peer};
use crate::room::{Ask, RoomHandle};
use crate::transport::Link;

struct Fixture {
    context: Arc<Context>,
}

fn caller(number: u8) -> Caller {
    let address = Ipv4Addr::LOCALHOST.into();
    Caller {
        peer: Peer { address, link: Link::new(address), is_forwarded: false },
        identity: Some(Identity([number; 32])),
        token: None,
    }
}

impl Fixture {
    async fn new(rooms: &[&str]) -> Self {
        let context = Context::open(&Config::new("127.0.0.1:0".parse().unwrap(), ":memory:")).await.unwrap();
        for name in rooms {
            let source = Source::Layout(Layout::from_rows(&[".*."]).unwrap());
            let room = Room::new(Options::default(), source, caller(1).identity).unwrap();
            assert!(context.create_room(&RoomName::new(name).unwrap(), &room).await.unwrap());
        }
        Self { context }
    }

    async fn room(&self, name: &str) -> RoomHandle {
        self.context.find_room(&RoomName::new(name).unwrap()).await.unwrap()
    }

    async fn run(&self, name: &str, player: u8, command: impl FnOnce(Identity) -> Command) {
        let ask = Ask::new(&caller(player)).with_commands(vec![command(Identity([player; 32]))]);
        self.room(name).await.ask(ask).await.unwrap();
    }

    async fn join(&self, name: &str, player: u8) {
        self.run(name, player, |who| Command::Join { who, name: None, bot: false }).await;
    }

    async fn look(&self, name: &str) -> sweepers_api::pb::Snapshot {
        *self.room(name).await.ask(Ask::new(&caller(0)).with_snapshot()).await.unwrap().snapshot.unwrap()
    }

    /// Moves the clock a sweep at a time, and lets `room` finish what each leads to.
    async fn pass(&self, seconds: u64, room: Option<&str>) {
        for _ in 0..seconds / SWEEP.as_secs() {
            tokio::time::pause();
            tokio::time::advance(SWEEP).await;
            tokio::time::resume();
            match room {
                Some(name) => _ = self.look(name).await,
                None => self.context.store.probe().await,
            }
        }
    }
}

#[tokio::test]
async fn a_seat_without_a_feed_goes_away_and_expires() {
    let fixture = Fixture::new(&["a"]).await;
    fixture.join("a", 1).await;
    fixture.join("a", 2).await;
    let permit = fixture.context.limits.feeds.force(1);
    let feed = fixture.room("a").await.watch(caller(2), permit).await.unwrap();
    tokio::spawn(futures_util::StreamExt::count(feed));
    let seats = async || -> Vec<_> {
        fixture.look("a").await.players.iter().map(|it| (it.id, it.away, it.host)).collect()
    };

    fixture.pass(50, Some("a")).await;
    assert_eq!(seats().await, [(1, false, true), (2, false, false)]);
    fixture.pass(20, Some("a")).await;
    assert_eq!(seats().await, [(1, true, false), (2, false, true)]);
    fixture.pass(3_610, Some("a")).await;
    assert_eq!((seats().await, fixture.context.limits.seats.used()), (vec![(2, false, true)], 1));
}

#[tokio::test]
async fn only_a_room_without_seats_unloads_and_it_comes_back() {
    let fixture = Fixture::new(&["empty", "seated"]).await;
    fixture.join("seated", 1).await;
    let before = fixture.look("empty").await;
    fixture.pass(50, None).await;
    assert_eq!(fixture.context.limits.rooms.used(), 1);
    assert_eq!(fixture.look("empty").await, before);
}

#[tokio::test]
async fn a_room_that_panics_reloads_and_takes_down_no_other() {
    let fixture = Fixture::new(&["a", "b"]).await;
    for name in ["a", "b"] {
        fixture.join(name, 1).await;
        fixture.run(name, 1, |who| Command::Act { who, stage: 0, action: Action::Open { x: 0, y: 0 } }).await;
    }
    let room = fixture.room("a").await;
    assert!(room.mailbox.send(Letter::Panic).await.is_ok());
    // The first call may share the batch that is lost.
    _ = room.ask(Ask::new(&caller(0))).await;
    for name in ["a", "b"] {
        assert_eq!(fixture.look(name).await.rows, ["1##"]);
    }
}
