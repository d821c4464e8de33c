//! A database of each format opens, whole.

use std::fs;

use sweepers_api::pb;
use sweepers_game::{Options, Phase, Preset, RoomName};
use tonic::Code;

use crate::statistics::statistics;
use crate::support::*;
use crate::world::{Digs, ORIGIN};

/// Made by servers of these formats. They must never be replaced.
pub const FORMAT_1: &[u8] = include_bytes!("../fixtures/format-1.db");
const FORMAT_3: &[u8] = include_bytes!("../fixtures/format-3.db");
pub const FORMAT_4: &[u8] = include_bytes!("../fixtures/format-4.db");

pub async fn assert_holds_format_1(client: &sweepers_api::Client) {
    let ann = client
        .with_token(Some("a".repeat(64)))
        .in_room(RoomName::new("duel").unwrap());
    let view = ann.view().await;
    assert_eq!(view.rows(), ["001F#", "001##", "111##", "#?###"]);
    let seats: Vec<_> = view
        .players()
        .map(|it| (it.name.as_str(), it.score, it.out, it.host))
        .collect();
    assert_eq!(seats, [("ann", 9, false, true), ("Zoë", 0, true, false)]);
    assert_eq!(view.log().last().unwrap().text, "well played");
    assert_eq!(ann.open(4, 0).await.score, 19);

    let scores = client
        .scores("solo-beginner-10-lives", pb::Period::AllTime)
        .await;
    assert_eq!(
        (scores.len(), scores[0].members[0].name.as_str()),
        (1, "ann")
    );
    let end = client
        .replay(&scores[0].replay_id)
        .await
        .unwrap()
        .pop()
        .unwrap();
    assert_eq!(
        (end.phase(), Some(end.progress().elapsed_ms)),
        (Phase::Cleared, scores[0].time_ms)
    );
    assert_eq!(
        end.rows(),
        ann.in_room(RoomName::new("solo").unwrap()).rows().await
    );
}

#[tokio::test]
async fn a_database_of_format_1_opens_with_its_rooms_scores_and_replays() {
    let db = Database::sqlite();
    fs::write(&db.location, FORMAT_1).unwrap();
    let (_server, client) = start(&db.location).await;
    assert_holds_format_1(&client).await;
}

#[tokio::test]
async fn a_database_of_format_3_opens_with_every_mode_in_play() {
    let db = Database::sqlite();
    fs::write(&db.location, FORMAT_3).unwrap();
    assert_holds_format_3(&db).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_postgres_database_of_format_3_opens_with_every_mode_in_play() {
    let db = Database::postgres();
    db.run(include_str!("../fixtures/format-3.sql"));
    assert_holds_format_3(&db).await;
}

async fn assert_holds_format_3(db: &Database) {
    let (_server, client) = start(&db.location).await;
    let admin = client.with_token(Some(ADMIN.into()));
    assert_eq!(
        admin
            .call(pb::BanRequest::default())
            .await
            .unwrap()
            .addresses,
        ["203.0.113.9"]
    );
    let player = |token: &str, room| {
        client
            .with_token(Some(token.repeat(64)))
            .in_room(RoomName::new(room).unwrap())
    };

    let race = player("b", "race").view().await;
    assert_eq!(
        (race.rows()[0].as_str(), &race.progress().winner_ids[..]),
        ("001X#", &[1][..])
    );
    assert_eq!(
        (race.me().unwrap().faults, race.player(1).unwrap().place),
        (1, 1)
    );

    let flags = player("a", "flags");
    let (duel, first) = (flags.view().await, flags.replays().await.remove(0));
    assert_eq!(
        (duel.rows()[3].as_str(), duel.progress().turn_player_id),
        ("B####", 2)
    );
    assert_eq!(first.members[0].tag, "083a0037");
    assert_eq!(
        flags.replay(&first.id).await.unwrap().pop().unwrap().rows(),
        ["001A#", "00111", "11111", "B11B1"]
    );

    let banked: Vec<_> = player("a", "match")
        .view()
        .await
        .players()
        .map(|it| (it.banked > 1_000, it.out))
        .collect();
    assert_eq!(banked, [(true, false), (false, true)]);

    let ann = player("a", "paused");
    let paused = ann.view().await;
    assert_eq!(
        (
            paused.phase(),
            paused.is_locked(),
            paused.next_settings().unwrap().lives
        ),
        (Phase::Paused, true, 5)
    );
    let seats: Vec<_> = paused
        .players()
        .map(|it| (it.name.as_str(), it.bot, it.host))
        .collect();
    assert_eq!(seats, [("ann", false, false), ("robo", true, true)]);
    assert_refused(
        player("c", "paused").join("cat", false).await,
        Code::PermissionDenied,
        "REMOVED",
    );
    ann.call(pb::PauseRequest {
        resume: true,
        ..Default::default()
    })
    .await
    .unwrap();
    assert_eq!(ann.rows().await, ["001X#", "001##", "111##", "F####"]);
}

#[tokio::test]
async fn a_database_of_format_4_opens_with_its_players_and_its_world() {
    let db = Database::sqlite();
    fs::write(&db.location, FORMAT_4).unwrap();
    assert_holds_format_4(&db).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_postgres_database_of_format_4_opens_with_its_players_and_its_world() {
    let db = Database::postgres();
    db.run(include_str!("../fixtures/format-4.sql"));
    assert_holds_format_4(&db).await;
}

pub async fn assert_holds_format_4(db: &Database) {
    let (_server, client) = start(&db.location).await;
    let (ann, bob) = (
        client.with_token(Some("a".repeat(64))),
        client.with_token(Some("b".repeat(64))),
    );
    let room = |name| RoomName::new(name).unwrap();

    let fair = ann.in_room(room("fair"));
    let view = fair.view().await;
    let seats = Vec::from_iter(
        view.players()
            .map(|it| (it.name.as_str(), it.score, it.faults)),
    );
    assert_eq!(seats, [("ann", 1, 0), ("bob", 0, 1)]);
    assert!(!db.holds("Quillon") && view.log().iter().all(|line| !line.text.contains("rude")));
    let again = pb::OpenCellRequest {
        request_id: "first".to_owned(),
        ..Default::default()
    };
    assert_eq!(
        fair.call(again).await.unwrap().outcome(),
        pb::Outcome::Opened
    );
    let queue = bob.in_room(room("queue")).view().await;
    assert_eq!(
        Vec::from_iter(queue.players().map(|it| (it.wins, it.side.as_str()))),
        [(1, "A"), (0, "B"), (0, "")]
    );
    assert!(ann.in_room(room("ready")).view().await.me().unwrap().ready);

    let profile = ann.profile().await;
    assert_eq!(
        (
            profile.rating.round(),
            profile.rated_wins,
            bob.profile().await.rated_games
        ),
        (1_662.0, 1, 1)
    );
    assert_eq!(
        client.scores("daily-2026-12-26", pb::Period::AllTime).await[0].members[0].name,
        "ann"
    );
    let board = Options {
        no_guess: true,
        starting_area: true,
        ..coop()
    }
    .on(Preset::BEGINNER);
    let game = statistics(&ann, board).await.recent.remove(0);
    assert_eq!(
        (game.end(), game.clicks),
        (pb::GameEnd::Won, Some(game.moves + 1))
    );
    let played = pb::ListReplaysRequest {
        player_tag: profile.tag,
        ..Default::default()
    };
    let replays = ann.call(played).await.unwrap().replays;
    assert_eq!(replays.len(), 5);
    for replay in replays {
        assert!(
            !ann.replay(&replay.id)
                .await
                .unwrap()
                .pop()
                .unwrap()
                .phase()
                .takes_moves()
        );
    }
    let sanctions = client
        .operator()
        .call(pb::ListSanctionsRequest {})
        .await
        .unwrap()
        .sanctions;
    assert_eq!(
        Vec::from_iter(sanctions.iter().map(|it| it.reason.as_str())),
        ["flooding", "rudeness"]
    );

    let map = ann.map().await;
    let cleared = map.sectors.iter().filter(|it| it.safe_left == 0);
    assert_eq!(
        Vec::from_iter(cleared.map(|it| (it.id(), &*map.names[&it.credited_id]))),
        [(ORIGIN, "ann")]
    );
    assert_eq!(
        ann.enter("").await.score,
        ann.scores(pb::WORLD_TABLE, pb::Period::AllTime).await[0].score
    );
    // The stored sectors and those that are dealt now fit together.
    ann.clear_sector(ORIGIN.offset(1, 0)).await;
}
