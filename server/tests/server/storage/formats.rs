//! A database that an earlier server wrote still opens, with everything in it. The fixtures are in
//! `tests/fixtures/`, and are named for their version of the storage format.

use sweepers_api::{Client, View, pb};
use sweepers_game::{Options, Phase, Preset};
use tonic::Code;

use crate::support::*;

// Servers of these formats wrote the fixtures. Never regenerate them.
pub const FORMAT_1: &[u8] = include_bytes!("../../fixtures/format-1.db");
const FORMAT_3: &[u8] = include_bytes!("../../fixtures/format-3.db");
pub const FORMAT_4: &[u8] = include_bytes!("../../fixtures/format-4.db");
pub const FORMAT_5: &[u8] = include_bytes!("../../fixtures/format-5.db");

/// Checks that a server has the rooms, the score and the replay of the format 1 fixture.
pub async fn assert_holds_format_1(client: &Client) {
    let ann = client.with_fixed_token('a').in_room(room_name("duel"));
    let view = ann.view().await;
    assert_eq!(view.rows(), ["001F#", "001##", "111##", "#?###"]);
    let seats: Vec<_> = view
        .players()
        .map(|player| (player.name.as_str(), player.score, player.out, player.host))
        .collect();
    assert_eq!(seats, [("ann", 9, false, true), ("Zoë", 0, true, false)]);
    assert_eq!(view.log().last().unwrap().text, "well played");
    assert_eq!(ann.open(4, 0).await.score, 19);

    let scores = client
        .scores("solo-beginner-10-lives", pb::Period::AllTime)
        .await;
    assert_eq!(scores.len(), 1);
    assert_eq!(scores[0].members[0].name, "ann");
    let end = client.replay_end(&scores[0].replay_id).await;
    assert_eq!(end.phase(), Phase::Cleared);
    assert_eq!(Some(end.progress().elapsed_ms), scores[0].time_ms);
    assert_eq!(end.rows(), ann.in_room(room_name("solo")).rows().await);
}

#[tokio::test]
async fn a_database_of_format_1_opens_with_its_rooms_scores_and_replays() {
    let db = Database::sqlite_from(FORMAT_1);
    let (_server, client) = start(&db.location).await;
    assert_holds_format_1(&client).await;
}

#[tokio::test]
async fn a_database_of_format_3_opens_with_every_mode_in_play() {
    let db = Database::sqlite_from(FORMAT_3);
    assert_holds_format_3(&db).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_postgres_database_of_format_3_opens_with_every_mode_in_play() {
    let db = Database::postgres();
    db.run(include_str!("../../fixtures/format-3.sql"));
    assert_holds_format_3(&db).await;
}

/// Starts a server, and checks that it has the ban and the rooms of the format 3 fixture.
async fn assert_holds_format_3(db: &Database) {
    let (_server, client) = start(&db.location).await;
    // A ban of no address changes nothing, and only lists the bans.
    let bans = client.as_admin().call(pb::BanRequest::default()).await;
    assert_eq!(bans.unwrap().addresses, ["203.0.113.9"]);

    let player = |token_digit, room| {
        client
            .with_fixed_token(token_digit)
            .in_room(room_name(room))
    };

    let race = player('b', "race").view().await;
    assert_eq!(race.rows()[0], "001X#");
    assert_eq!(race.progress().winner_ids, [1]);
    assert_eq!(race.me().unwrap().faults, 1);
    assert_eq!(race.player(1).unwrap().place, 1);

    let flags = player('a', "flags");
    let duel = flags.view().await;
    let first = flags.replays().await.remove(0);
    assert_eq!(duel.rows()[3], "B####");
    assert_eq!(duel.progress().turn_player_id, 2);
    assert_eq!(first.members[0].tag, "083a0037");
    assert_eq!(
        flags.replay_end(&first.id).await.rows(),
        ["001A#", "00111", "11111", "B11B1"]
    );

    let banked: Vec<_> = player('a', "match")
        .view()
        .await
        .players()
        .map(|player| (player.banked > 1_000, player.out))
        .collect();
    assert_eq!(banked, [(true, false), (false, true)]);

    let ann = player('a', "paused");
    let paused = ann.view().await;
    assert_eq!(paused.phase(), Phase::Paused);
    assert!(paused.is_locked());
    assert_eq!(paused.next_settings().unwrap().lives, 5);
    let seats: Vec<_> = paused
        .players()
        .map(|player| (player.name.as_str(), player.bot, player.host))
        .collect();
    assert_eq!(seats, [("ann", false, false), ("robo", true, true)]);
    assert_refused(
        player('c', "paused").join("cat", false).await,
        Code::PermissionDenied,
        "REMOVED",
    );
    let request = pb::PauseRequest {
        resume: true,
        ..Default::default()
    };
    ann.call(request).await.unwrap();
    assert_eq!(ann.rows().await, ["001X#", "001##", "111##", "F####"]);
}

#[tokio::test]
async fn a_database_of_format_4_opens_with_its_players_and_its_world() {
    let db = Database::sqlite_from(FORMAT_4);
    assert_holds_format_4(&db).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_postgres_database_of_format_4_opens_with_its_players_and_its_world() {
    let db = Database::postgres();
    db.run(include_str!("../../fixtures/format-4.sql"));
    assert_holds_format_4(&db).await;
}

/// Starts a server, and checks that it has everything in the format 4 fixture.
pub async fn assert_holds_format_4(db: &Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.with_fixed_token('a');
    let bob = client.with_fixed_token('b');

    assert_format_4_rooms(db, &ann, &bob).await;
    assert_format_4_players(&client, &ann, &bob).await;
    assert_format_4_world(&ann).await;
}

async fn assert_format_4_rooms(db: &Database, ann: &Client, bob: &Client) {
    let fair = ann.in_room(room_name("fair"));
    let view = fair.view().await;
    let seats: Vec<_> = view
        .players()
        .map(|player| (player.name.as_str(), player.score, player.faults))
        .collect();
    assert_eq!(seats, [("ann", 1, 0), ("bob", 0, 1)]);

    // An erased player, and what they said, stay erased.
    assert!(!db.contains_text("Quillon"));
    assert!(view.log().iter().all(|line| !line.text.contains("rude")));

    // A request that the old server answered gets the same reply again.
    let again = pb::OpenCellRequest {
        request_id: "first".to_owned(),
        ..Default::default()
    };
    assert_eq!(
        fair.call(again).await.unwrap().outcome(),
        pb::Outcome::Opened
    );

    let queue = bob.in_room(room_name("queue")).view().await;
    assert_eq!(
        Vec::from_iter(
            queue
                .players()
                .map(|player| (player.wins, player.side.as_str()))
        ),
        [(1, "A"), (0, "B"), (0, "")]
    );
    let ready_room = ann.in_room(room_name("ready")).view().await;
    assert!(ready_room.me().unwrap().ready);
}

async fn assert_format_4_players(client: &Client, ann: &Client, bob: &Client) {
    let profile = ann.profile().await;
    assert_eq!(profile.rating.round(), 1_662.0);
    assert_eq!(profile.rated_wins, 1);
    assert_eq!(bob.profile().await.rated_games, 1);
    assert_eq!(
        client.scores("daily-2026-12-26", pb::Period::AllTime).await[0].members[0].name,
        "ann"
    );

    let board = no_guess_coop(Preset::BEGINNER);
    let game = ann.statistics(board).await.recent.remove(0);
    assert_eq!(game.end(), pb::GameEnd::Won);
    assert_eq!(game.clicks, Some(game.moves + 1));

    let played = pb::ListReplaysRequest {
        player_tag: profile.tag,
        ..Default::default()
    };
    let replays = ann.call(played).await.unwrap().replays;
    assert_eq!(replays.len(), 5);
    for replay in replays {
        assert!(!ann.replay_end(&replay.id).await.phase().takes_moves());
    }

    let sanctions = client
        .as_admin()
        .call(pb::ListSanctionsRequest {})
        .await
        .unwrap()
        .sanctions;
    assert_eq!(
        Vec::from_iter(sanctions.iter().map(|sanction| sanction.reason.as_str())),
        ["flooding", "rudeness"]
    );
}

async fn assert_format_4_world(ann: &Client) {
    let map = ann.world_map().await;
    assert_eq!(cleared_sectors(&map), [(ORIGIN, "ann")]);
    assert_eq!(
        ann.join_world("").await.score,
        ann.world_scores().await[0].score
    );
    // Sectors that are generated now must fit those that the old server stored.
    ann.clear_sector(ORIGIN.offset(1, 0)).await;
}

/// A hosted game whose client ran two bots, and a player who lost three solo games. Two of those were
/// on a 50/50 that nothing could decide, and all three were counted as avoidable.
const FORMAT_4_HOSTED: &[u8] = include_bytes!("../../fixtures/format-4-hosted.db");
/// The same, after the server has taken the bots over.
const FORMAT_5_HOSTED: &[u8] = include_bytes!("../../fixtures/format-5-hosted.db");

#[tokio::test]
async fn the_bots_of_a_hosted_room_become_the_servers_but_those_on_other_servers_do_not() {
    let host_token = "a2641933f69a1ca9c5bc6c0ba00baf3c6f3aaecf523df7f2bde6ace66fe9fd29";
    for (fixture, is_hosted) in [
        (FORMAT_4_HOSTED, true),
        (FORMAT_4_HOSTED, false),
        (FORMAT_5_HOSTED, true),
    ] {
        let db = Database::sqlite_from(fixture);
        let (_server, client) =
            start_with(&db.location, |config| config.is_hosted = is_hosted).await;
        let ann = client
            .with_token(Some(host_token.into()))
            .in_room(room_name("party"));
        let before = ann.view().await;
        let seats = Vec::from_iter(before.players().map(|it| (it.name.as_str(), it.added_by)));
        let owner = is_hosted.then_some(1);
        assert_eq!(seats, [("ann", None), ("hard", owner), ("easy@0.5", owner)]);
        if is_hosted {
            let has_moved = |view: &View| view.progress().safe_left < before.progress().safe_left;
            with_timeout(ann.follow().until(has_moved)).await.unwrap();
        }
    }
}

#[tokio::test]
async fn old_losses_are_judged_again_unless_their_replay_is_gone() {
    let delete_the_last_replay =
        "DELETE FROM replays WHERE stage = (SELECT MAX(stage) FROM replays)";
    for (script, forced) in [("", 2), (delete_the_last_replay, 1)] {
        let db = Database::sqlite_from(FORMAT_4_HOSTED);
        db.run(script);
        let (_server, client) = start(&db.location).await;
        let board = Options {
            width: 9,
            height: 2,
            mines: 3,
            ..Options::solo()
        };
        let statistics = client.with_fixed_token('a').statistics(board).await;
        let tally = statistics.tallies[0];
        assert_eq!(
            (tally.games, tally.forced_losses, tally.avoidable_losses),
            (34, forced, 3 - forced)
        );
        let is_forced = |game: &&pb::Game| game.end() == pb::GameEnd::ForcedLoss;
        assert_eq!(
            statistics.recent.iter().filter(is_forced).count(),
            forced as usize
        );
    }
}

#[tokio::test]
async fn a_database_of_format_5_opens_with_its_tables_bots_and_chat() {
    assert_holds_format_5(&Database::sqlite_from(FORMAT_5)).await;
}

#[cfg(feature = "postgres")]
#[tokio::test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_postgres_database_of_format_5_opens_with_its_tables_bots_and_chat() {
    let db = Database::postgres();
    db.run(include_str!("../../fixtures/format-5.sql"));
    assert_holds_format_5(&db).await;
}

/// Starts a server, and checks that it has everything in the format 5 fixture.
pub async fn assert_holds_format_5(db: &Database) {
    // These rows expire, so they are counted before a server can delete them.
    assert_eq!(db.count("reports WHERE text = 'ruder'"), 1);
    assert_eq!(db.count("meetings"), 1);

    let (_server, client) = start(&db.location).await;
    let ann = client.with_fixed_token('a');
    let bob = client.with_fixed_token('b');
    assert_format_5_party(&ann, &bob).await;

    let practice = ann.in_room(room_name("practice"));
    practice.restart().await;
    assert_eq!(practice.rows().await, ["001F#", "001##", "111F#", "#####"]);

    let duel = ann.in_room(room_name("duel")).view().await;
    assert_eq!(duel.rows()[0], "###A#");

    // The rematch after the rated race did not count.
    assert_eq!(ann.profile().await.rated_wins, 1);
    assert_eq!(bob.profile().await.rated_games, 1);
    for player in [&ann, &bob] {
        for replay in player.own_replays().await {
            let end = player.replay_end(&replay.id).await;
            assert_eq!(end.progress().stage, replay.stage);
        }
    }

    let statistics = ann.statistics(no_guess_coop(Preset::BEGINNER)).await;
    assert_eq!(statistics.tallies[0].wins, 1);
    assert_eq!(cleared_sectors(&ann.world_map().await), [(ORIGIN, "ann")]);
}

/// A paused race. Cat has come back under another token, Bob is muted by the host, and the fourth
/// player by the operator.
async fn assert_format_5_party(ann: &Client, bob: &Client) {
    let host = ann.in_room(room_name("party"));
    let view = host.view().await;
    assert_eq!(view.phase(), Phase::Paused);
    let seats = Vec::from_iter(
        view.players()
            .map(|it| (it.id, it.name.as_str(), it.added_by)),
    );
    assert_eq!(
        seats,
        [
            (1, "ann", None),
            (2, "bob", None),
            (4, "cat", None),
            (5, "player-5", None),
            (6, "easy", Some(1))
        ]
    );
    let table = view.table().unwrap();
    let rows = Vec::from_iter(table.rows.iter().map(|row| (row.player_id, row.points)));
    assert_eq!((table.games, rows), (1, vec![(4, 3), (1, 2), (2, 1)]));
    let chat = Vec::from_iter(view.chat().iter().map(|line| line.text.as_str()));
    assert_eq!(chat, ["good game"]);
    let muted = bob.in_room(room_name("party")).say("hello").await;
    assert_refused(muted, Code::PermissionDenied, "MUTED");

    let resume = pb::PauseRequest {
        resume: true,
        ..Default::default()
    };
    host.call(resume).await.unwrap();
    let projector = host.without_token();
    let shown = projector.call(pb::GetRaceBoardsRequest::default()).await;
    assert_eq!(shown.unwrap().boards[0].rows, ["01###"]);
}
