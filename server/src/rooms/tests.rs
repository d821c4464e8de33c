//! What takes minutes, tested below the socket with a clock that can be moved.

use sweepers_game::{Command, Identity, Layout};

use super::*;
use crate::durable::SWEEP;
use crate::identity::{Caller, Peer};
use crate::metrics::Metrics;
use crate::store::Store;

struct Fixture {
    rooms: Rooms,
    limits: Arc<Limits>,
    store: Arc<Store>,
}

fn caller(number: u8) -> Caller {
    Caller { peer: Peer::local(), identity: Some(Identity([number; 32])), token: None }
}

impl Fixture {
    async fn new(names: &[&str]) -> Self {
        let store = Arc::new(Store::open(":memory:", Arc::new(Metrics::new())).unwrap());
        let limits = Arc::new(Limits::new(Default::default()));
        let base = Base {
            store: store.clone(),
            lease: None,
            tasks: Default::default(),
            stopping: Default::default(),
        };
        let rooms = Rooms::new(base, limits.clone(), Options::default());
        for name in names {
            let source = Source::Layout(Layout::from_rows(&[".*."]).unwrap());
            let room = Room::new(Options::default(), source, caller(1).identity).unwrap();
            rooms.create(&RoomName::new(name).unwrap(), &room).await.unwrap();
        }
        Self { rooms, limits, store }
    }

    async fn room(&self, name: &str) -> RoomHandle {
        self.rooms.find(&RoomName::new(name).unwrap()).await.unwrap()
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
                None => self.store.probe().await,
            }
        }
    }
}

#[tokio::test]
async fn a_seat_without_a_feed_goes_away_and_expires() {
    let fixture = Fixture::new(&["a"]).await;
    fixture.join("a", 1).await;
    fixture.join("a", 2).await;
    let permit = fixture.limits.feeds.force(1);
    let feed = Watcher::open(fixture.room("a").await, caller(2), permit).await.unwrap();
    tokio::spawn(futures_util::StreamExt::count(feed));
    let seats = async || -> Vec<_> {
        fixture.look("a").await.players.iter().map(|it| (it.id, it.away, it.host)).collect()
    };

    fixture.pass(50, Some("a")).await;
    assert_eq!(seats().await, [(1, false, true), (2, false, false)]);
    fixture.pass(20, Some("a")).await;
    assert_eq!(seats().await, [(1, true, false), (2, false, true)]);
    fixture.pass(3_610, Some("a")).await;
    assert_eq!((seats().await, fixture.limits.seats.used()), (vec![(2, false, true)], 1));
}

#[tokio::test]
async fn only_a_room_without_seats_unloads_and_it_comes_back() {
    let fixture = Fixture::new(&["empty", "seated"]).await;
    fixture.join("seated", 1).await;
    let before = fixture.look("empty").await;
    fixture.pass(50, None).await;
    assert_eq!(fixture.limits.rooms.used(), 1);
    assert_eq!(fixture.look("empty").await, before);
}

#[tokio::test]
async fn players_who_are_away_are_not_listed_and_leave_room_for_their_address() {
    let fixture = Fixture::new(&["a"]).await;
    let address = Peer::local().address;
    fixture.join("a", 1).await;
    let mut others = Vec::from_iter(std::iter::from_fn(|| fixture.limits.admit_seat(address).ok()));
    let listed = async || fixture.store.list_rooms((false, String::new()), 1).await.unwrap()[0].players;
    assert_eq!(listed().await, 1);

    fixture.pass(70, Some("a")).await;
    others.push(fixture.limits.admit_seat(address).unwrap());
    assert_eq!(listed().await, 0);
    fixture.join("a", 1).await;
    assert_eq!(listed().await, 1);
}
