//! What takes minutes, tested below the socket on a paused clock.

use std::time::Duration;

use sweepers_api::pb;
use sweepers_game::{Action, ChatText, Command, Entrant, Identity, Layout, Mode, Rating, RoomKind};
use tokio::time::{sleep, timeout};

use super::request::THE_SERVER;
use super::*;
use crate::db::faulty::{Fault, Faulty};
use crate::heartbeats::{Heartbeats, LastAnswer};
use crate::identity::{Caller, Peer};
use crate::queries::Store;

struct Fixture {
    rooms: Rooms,
    limits: Arc<Limits>,
    store: Arc<Store>,
    database: Faulty,
}

fn caller(number: u8) -> Caller {
    Caller {
        peer: Peer::local(),
        identity: Some(Identity([number; 32])),
        token: None,
    }
}

impl Fixture {
    async fn new(names: &[&str]) -> Self {
        let database = Faulty::new();
        let store = Arc::new(Store::new(database.db().await));
        let mut limits = Limits::new(Default::default());
        // A paused clock would jump ahead while a deal runs on the limited pool's own threads.
        limits.compute = sweepers_limits::ComputePool::unlimited();
        let limits = Arc::new(limits);
        let base = ActorEnv {
            db: store.db.clone(),
            lease: None,
            tasks: Default::default(),
            stopping: Default::default(),
        };
        let rooms = Rooms::new(
            base,
            store.clone(),
            limits.clone(),
            Arc::default(),
            Options::default(),
        );
        for name in names {
            let source = Source::Layout(Layout::from_rows(&[".*."]).unwrap());
            let room = Room::new(
                RoomKind::Created(Identity([1; 32])),
                Options::default(),
                source,
            )
            .unwrap();
            rooms
                .create(&RoomName::new(name).unwrap(), &room, THE_SERVER)
                .await
                .unwrap();
        }
        Self {
            rooms,
            limits,
            store,
            database,
        }
    }

    async fn room(&self, name: &str) -> RoomHandle {
        self.rooms
            .find(&RoomName::new(name).unwrap())
            .await
            .unwrap()
    }

    async fn run(&self, name: &str, player: u8, command: impl FnOnce(Identity) -> Command) {
        let ask =
            RoomRequest::new(&caller(player)).with_commands(vec![command(Identity([player; 32]))]);
        self.room(name).await.request(ask).await.unwrap();
    }

    async fn join(&self, name: &str, player: u8) {
        self.run(name, player, |who| Command::Join {
            who,
            name: None,
            bot: false,
        })
        .await;
    }

    /// A feed that nobody reads.
    async fn watch(&self, name: &str, player: u8, last_answer: Option<LastAnswer>) -> Watcher {
        let permit = self.limits.feeds.force(1);
        Watcher::open(
            self.room(name).await,
            caller(player),
            permit,
            false,
            last_answer,
        )
        .await
        .unwrap()
    }

    async fn look(&self, name: &str) -> sweepers_api::pb::Snapshot {
        *self
            .room(name)
            .await
            .request(RoomRequest::new(&caller(0)).with_snapshot())
            .await
            .unwrap()
            .snapshot
            .unwrap()
    }
}

async fn pass(seconds: u64) {
    sleep(Duration::from_secs(seconds)).await;
}

#[tokio::test(start_paused = true)]
async fn a_seat_without_a_feed_goes_away_and_expires() {
    let fixture = Fixture::new(&["a"]).await;
    fixture.join("a", 1).await;
    fixture.join("a", 2).await;
    let permit = fixture.limits.feeds.force(1);
    let feed = Watcher::open(fixture.room("a").await, caller(2), permit, false, None)
        .await
        .unwrap();
    tokio::spawn(futures_util::StreamExt::count(feed));
    let seats = async || -> Vec<_> {
        fixture
            .look("a")
            .await
            .players
            .iter()
            .map(|it| (it.id, it.away, it.host))
            .collect()
    };

    pass(50).await;
    assert_eq!(seats().await, [(1, false, true), (2, false, false)]);
    pass(20).await;
    assert_eq!(seats().await, [(1, true, false), (2, false, true)]);
    pass(3_610).await;
    assert_eq!(
        (seats().await, fixture.limits.seats.used()),
        (vec![(2, false, true)], 1)
    );
}

#[tokio::test(start_paused = true)]
async fn only_a_room_without_seats_unloads_and_it_comes_back() {
    let fixture = Fixture::new(&["empty", "seated"]).await;
    fixture.join("seated", 1).await;
    let before = fixture.look("empty").await;
    pass(50).await;
    assert_eq!(fixture.limits.rooms.used(), 1);
    assert_eq!(fixture.look("empty").await, before);
}

#[tokio::test(start_paused = true)]
async fn players_who_are_away_are_not_listed_and_leave_room_for_their_address() {
    let fixture = Fixture::new(&["a"]).await;
    let address = Peer::local().address;
    fixture.join("a", 1).await;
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

    pass(70).await;
    others.push(fixture.limits.admit_seat(address).unwrap());
    assert_eq!(listed().await, 0);
    fixture.join("a", 1).await;
    assert_eq!(listed().await, 1);
}

#[tokio::test(start_paused = true)]
async fn a_turn_does_not_run_out_while_a_commit_waits() {
    let fixture = Fixture::new(&[]).await;
    let options = Options {
        mode: Mode::Flags,
        turn_ms: 2_000,
        ..Options::default()
    };
    let duel = Room::new(
        RoomKind::Created(Identity([1; 32])),
        options,
        Source::Layout(Layout::from_rows(&["*.*.*"]).unwrap()),
    )
    .unwrap();
    fixture
        .rooms
        .create(&RoomName::new("a").unwrap(), &duel, THE_SERVER)
        .await
        .unwrap();
    fixture.join("a", 1).await;
    fixture.join("a", 2).await;
    pass(4).await;
    let turn = async || fixture.look("a").await.progress.unwrap().turn_player_id as u8;
    let slowly = async |player, action| {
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
    let (first, chat) = (turn().await, || Action::Say(ChatText::new("hm").unwrap()));
    slowly(first, Action::Open { x: 1, y: 0 }).await;
    slowly(first, chat()).await;
    pass(1).await;
    assert_eq!(turn().await, 3 - first);
    slowly(3 - first, chat()).await;
    assert_eq!(
        turn().await,
        first,
        "nobody can put a deadline off for ever"
    );
}

#[tokio::test(start_paused = true)]
async fn a_room_that_is_far_behind_refuses_at_once_and_skips_callers_who_have_gone() {
    let fixture = Fixture::new(&["a"]).await;
    fixture.join("a", 1).await;
    fixture
        .database
        .inject(Fault::Stall(Duration::from_secs(10)));
    let latecomers = async {
        pass(1).await;
        timeout(Duration::from_secs(3), fixture.join("a", 3))
            .await
            .unwrap_err();
        fixture
            .room("a")
            .await
            .request(RoomRequest::new(&caller(4)))
            .await
            .err()
            .unwrap()
    };
    let ((), refusal) = tokio::join!(fixture.join("a", 2), latecomers);
    assert_eq!(
        sweepers_api::reason(&refusal).as_deref(),
        Some("OVERLOADED")
    );
    assert_eq!(fixture.look("a").await.players.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn spectators_are_counted_only_for_those_who_ask() {
    let fixture = Fixture::new(&["a"]).await;
    fixture.join("a", 1).await;
    let watch = async |number, asks| {
        Watcher::open(
            fixture.room("a").await,
            caller(number),
            fixture.limits.feeds.force(1),
            asks,
            None,
        )
        .await
        .unwrap()
    };
    let counts = async |feed: &mut Watcher| {
        let mut counts = Vec::new();
        while let Ok(Some(message)) =
            timeout(Duration::from_secs(6), futures_util::StreamExt::next(feed)).await
        {
            let message: pb::WatchResponse =
                prost::Message::decode(bytes::Bytes::from(message.unwrap()).slice(5..)).unwrap();
            if let Some(pb::watch_response::Event::Spectators(spectators)) = message.event {
                counts.push(spectators.count);
            }
        }
        counts
    };
    let (mut player, mut spectator) = (watch(1, true).await, watch(0, false).await);
    assert_eq!(
        (counts(&mut player).await, counts(&mut spectator).await),
        (vec![1], vec![])
    );
    drop(spectator);
    assert_eq!(counts(&mut player).await, [0]);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_stops_answering_is_away_within_30_seconds_and_one_that_never_asked_stays() {
    let fixture = Fixture::new(&["a"]).await;
    fixture.join("a", 1).await;
    fixture.join("a", 2).await;
    let registration = Arc::new(Heartbeats::default()).register("a");
    let _frozen = fixture
        .watch("a", 1, Some(registration.last_answer()))
        .await;
    let _quiet = fixture.watch("a", 2, None).await;
    let away = async || Vec::from_iter(fixture.look("a").await.players.iter().map(|it| it.away));
    pass(19).await;
    assert_eq!(away().await, [false, false]);
    pass(7).await;
    assert_eq!(away().await, [true, false]);
}

#[tokio::test(start_paused = true)]
async fn a_racer_who_drops_out_loses_after_a_countdown_of_20_seconds_that_a_return_stops() {
    let fixture = Fixture::new(&[]).await;
    let racers = [1, 2].map(|number| {
        (
            Entrant::new(Identity([number; 32]), None),
            Rating::default(),
        )
    });
    fixture
        .rooms
        .create(
            &RoomName::new("a").unwrap(),
            &Room::rated_race(racers).unwrap(),
            THE_SERVER,
        )
        .await
        .unwrap();
    let _winner = fixture.watch("a", 1, None).await;
    let loser = fixture.watch("a", 2, None).await;
    let second = async || fixture.look("a").await.players.remove(1);
    pass(25).await;
    drop(loser);
    pass(10).await;
    assert_eq!(second().await.forfeit_ms.div_ceil(1_000), 10);
    let loser = fixture.watch("a", 2, None).await;
    assert_eq!(second().await.forfeit_ms, 0);

    // The limit on idling would call the race off 15 s from now.
    drop(loser);
    pass(19).await;
    assert_eq!(second().await.rating.unwrap().change, None);
    pass(2).await;
    assert_eq!(second().await.rating.unwrap().change, Some(-162));
}
