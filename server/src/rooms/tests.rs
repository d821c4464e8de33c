//! Tests of room behaviour that depends on time. They call the actors directly, on a paused clock,
//! so minutes of waiting take no real time.

use std::time::Duration;

use futures_util::StreamExt;
use sweepers_api::pb;
use sweepers_game::{Action, ChatText, Command, Entrant, Identity, Layout, Mode, Rating, RoomKind};
use tokio::time::{sleep, timeout};

use super::request::SERVER_ADDRESS;
use super::*;
use crate::actor::testing::{caller, decode, identity};
use crate::db::faulty::{Fault, Faulty};
use crate::identity::Peer;
use crate::queries::Store;
use crate::wire::heartbeats::{Heartbeats, LastAnswer};

struct RoomsFixture {
    rooms: Rooms,
    limits: Arc<Limits>,
    store: Arc<Store>,
    database: Faulty,
}

impl RoomsFixture {
    /// Creates a room with a tiny board for each of the `names`.
    async fn new(names: &[&str]) -> Self {
        let database = Faulty::new();
        let store = Arc::new(Store::new(database.db().await));
        let mut limits = Limits::new(Default::default());
        // A paused clock would jump ahead while a deal runs on the limited pool's own threads.
        limits.compute = sweepers_limits::ComputePool::unlimited();
        let limits = Arc::new(limits);
        let env = ActorEnv {
            db: store.db.clone(),
            lease: None,
            tasks: Default::default(),
            stopping: Default::default(),
        };
        let rooms = Rooms::new(
            env,
            store.clone(),
            limits.clone(),
            Arc::default(),
            Options::default(),
        );
        for name in names {
            let source = Source::Layout(Layout::from_rows(&[".*."]).unwrap());
            let room =
                Room::new(RoomKind::Created(identity(1)), Options::default(), source).unwrap();
            let name = RoomName::new(name).unwrap();
            rooms.create(&name, &room, SERVER_ADDRESS).await.unwrap();
        }
        Self {
            rooms,
            limits,
            store,
            database,
        }
    }

    async fn create(&self, name: &str, room: &Room) {
        let name = RoomName::new(name).unwrap();
        self.rooms
            .create(&name, room, SERVER_ADDRESS)
            .await
            .unwrap();
    }

    async fn room(&self, name: &str) -> RoomHandle {
        self.rooms
            .find(&RoomName::new(name).unwrap())
            .await
            .unwrap()
    }

    async fn run(&self, name: &str, player: u8, command: impl FnOnce(Identity) -> Command) {
        let request =
            RoomRequest::new(&caller(Some(player))).with_commands(vec![command(identity(player))]);
        self.room(name).await.request(request).await.unwrap();
    }

    async fn join(&self, name: &str, player: u8) {
        self.run(name, player, |who| Command::Join {
            who,
            name: None,
            bot: false,
        })
        .await;
    }

    /// Opens a feed, which reads nothing unless the test polls it.
    async fn watch(&self, name: &str, player: u8, last_answer: Option<LastAnswer>) -> RoomWatcher {
        let permit = self.limits.feeds.force(1);
        RoomWatcher::open(
            self.room(name).await,
            caller(Some(player)),
            permit,
            false,
            last_answer,
        )
        .await
        .unwrap()
    }

    async fn snapshot(&self, name: &str) -> pb::Snapshot {
        let request = RoomRequest::new(&caller(Some(0))).with_snapshot();
        let reply = self.room(name).await.request(request).await.unwrap();
        *reply.snapshot.unwrap()
    }
}

async fn wait_seconds(seconds: u64) {
    sleep(Duration::from_secs(seconds)).await;
}

#[tokio::test(start_paused = true)]
async fn a_seat_without_a_feed_goes_away_and_expires() {
    let fixture = RoomsFixture::new(&["a"]).await;
    fixture.join("a", 1).await;
    fixture.join("a", 2).await;
    let permit = fixture.limits.feeds.force(1);
    let feed = RoomWatcher::open(
        fixture.room("a").await,
        caller(Some(2)),
        permit,
        false,
        None,
    )
    .await
    .unwrap();
    tokio::spawn(feed.count());
    // Each seat's id, whether it is away, and whether it is the host.
    let seats = async || -> Vec<_> {
        fixture
            .snapshot("a")
            .await
            .players
            .iter()
            .map(|player| (player.id, player.away, player.host))
            .collect()
    };

    wait_seconds(50).await;
    assert_eq!(seats().await, [(1, false, true), (2, false, false)]);
    wait_seconds(20).await;
    assert_eq!(seats().await, [(1, true, false), (2, false, true)]);
    wait_seconds(3_610).await;
    assert_eq!(seats().await, [(2, false, true)]);
    assert_eq!(fixture.limits.seats.used(), 1);
}

#[tokio::test(start_paused = true)]
async fn only_a_room_without_seats_unloads_and_it_comes_back() {
    let fixture = RoomsFixture::new(&["empty", "seated"]).await;
    fixture.join("seated", 1).await;
    let before = fixture.snapshot("empty").await;
    wait_seconds(50).await;
    assert_eq!(fixture.limits.rooms.used(), 1);
    assert_eq!(fixture.snapshot("empty").await, before);
}

#[tokio::test(start_paused = true)]
async fn players_who_are_away_are_not_listed_and_leave_room_for_their_address() {
    let fixture = RoomsFixture::new(&["a"]).await;
    let address = Peer::local().address;
    fixture.join("a", 1).await;
    // Use up all the seats that this address may have.
    let mut others = Vec::from_iter(std::iter::from_fn(|| {
        fixture.limits.admit_seat(address).ok()
    }));
    let listed = async || {
        fixture
            .store
            .rooms()
            .list_rooms((false, String::new()), 1)
            .await
            .unwrap()[0]
            .players
    };
    assert_eq!(listed().await, 1);

    wait_seconds(70).await;
    others.push(fixture.limits.admit_seat(address).unwrap());
    assert_eq!(listed().await, 0);
    fixture.join("a", 1).await;
    assert_eq!(listed().await, 1);
}

#[tokio::test(start_paused = true)]
async fn a_turn_does_not_run_out_while_a_commit_waits() {
    let fixture = RoomsFixture::new(&[]).await;
    let options = Options {
        mode: Mode::Flags,
        turn_ms: 2_000,
        ..Options::default()
    };
    let duel = Room::new(
        RoomKind::Created(identity(1)),
        options,
        Source::Layout(Layout::from_rows(&["*.*.*"]).unwrap()),
    )
    .unwrap();
    fixture.create("a", &duel).await;
    fixture.join("a", 1).await;
    fixture.join("a", 2).await;
    wait_seconds(4).await;
    let turn = async || fixture.snapshot("a").await.progress.unwrap().turn_player_id as u8;
    let act_during_slow_commit = async |player, action| {
        fixture
            .database
            .inject(Fault::Stall(Duration::from_secs(6)));
        fixture
            .run("a", player, |who| Command::Act {
                who,
                stage: 0,
                action,
            })
            .await;
    };
    let chat = || Action::Say(ChatText::new("hm").unwrap());
    let first = turn().await;
    let second = 3 - first;
    act_during_slow_commit(first, Action::Open { x: 1, y: 0 }).await;
    act_during_slow_commit(first, chat()).await;
    wait_seconds(1).await;
    assert_eq!(turn().await, second);
    act_during_slow_commit(second, chat()).await;
    assert_eq!(
        turn().await,
        first,
        "nobody can put a deadline off for ever"
    );
}

#[tokio::test(start_paused = true)]
async fn a_room_that_is_far_behind_refuses_at_once_and_skips_callers_who_have_gone() {
    let fixture = RoomsFixture::new(&["a"]).await;
    fixture.join("a", 1).await;
    fixture
        .database
        .inject(Fault::Stall(Duration::from_secs(10)));
    let latecomers = async {
        wait_seconds(1).await;
        timeout(Duration::from_secs(3), fixture.join("a", 3))
            .await
            .unwrap_err();
        fixture
            .room("a")
            .await
            .request(RoomRequest::new(&caller(Some(4))))
            .await
            .err()
            .unwrap()
    };
    let ((), refusal) = tokio::join!(fixture.join("a", 2), latecomers);
    assert_eq!(
        sweepers_api::reason(&refusal).as_deref(),
        Some("OVERLOADED")
    );
    assert_eq!(fixture.snapshot("a").await.players.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn spectators_are_counted_only_for_those_who_ask() {
    let fixture = RoomsFixture::new(&["a"]).await;
    fixture.join("a", 1).await;
    let watch = async |number, wants_count| {
        RoomWatcher::open(
            fixture.room("a").await,
            caller(Some(number)),
            fixture.limits.feeds.force(1),
            wants_count,
            None,
        )
        .await
        .unwrap()
    };
    let counts = async |feed: &mut RoomWatcher| {
        let mut counts = Vec::new();
        while let Ok(Some(message)) = timeout(Duration::from_secs(6), feed.next()).await {
            let message: pb::WatchResponse = decode(message.unwrap());
            if let Some(pb::watch_response::Event::Spectators(spectators)) = message.event {
                counts.push(spectators.count);
            }
        }
        counts
    };
    let mut player = watch(1, true).await;
    let mut spectator = watch(0, false).await;
    assert_eq!(counts(&mut player).await, [1]);
    assert!(counts(&mut spectator).await.is_empty());
    drop(spectator);
    assert_eq!(counts(&mut player).await, [0]);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_stops_answering_is_away_within_30_seconds_and_one_that_never_asked_stays() {
    let fixture = RoomsFixture::new(&["a"]).await;
    fixture.join("a", 1).await;
    fixture.join("a", 2).await;
    let registration = Arc::new(Heartbeats::default()).register("a");
    let _frozen = fixture
        .watch("a", 1, Some(registration.last_answer()))
        .await;
    let _quiet = fixture.watch("a", 2, None).await;
    let away = async || {
        Vec::from_iter(
            fixture
                .snapshot("a")
                .await
                .players
                .iter()
                .map(|player| player.away),
        )
    };
    wait_seconds(19).await;
    assert_eq!(away().await, [false, false]);
    wait_seconds(7).await;
    assert_eq!(away().await, [true, false]);
}

#[tokio::test(start_paused = true)]
async fn a_racer_who_drops_out_loses_after_a_countdown_of_20_seconds_that_a_return_stops() {
    let fixture = RoomsFixture::new(&[]).await;
    let racers = [1, 2].map(|number| (Entrant::new(identity(number), None), Rating::default()));
    fixture
        .create("a", &Room::rated_race(racers).unwrap())
        .await;
    let _winner = fixture.watch("a", 1, None).await;
    let loser = fixture.watch("a", 2, None).await;
    let second = async || fixture.snapshot("a").await.players.remove(1);
    wait_seconds(25).await;
    drop(loser);
    wait_seconds(10).await;
    assert_eq!(second().await.forfeit_ms.div_ceil(1_000), 10);
    let loser = fixture.watch("a", 2, None).await;
    assert_eq!(second().await.forfeit_ms, 0);

    // The idle limit would call the race off 15 s from now.
    drop(loser);
    wait_seconds(19).await;
    assert_eq!(second().await.rating.unwrap().change, None);
    wait_seconds(2).await;
    assert_eq!(second().await.rating.unwrap().change, Some(-162));
}
