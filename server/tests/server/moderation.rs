//! Keeping order: bans, mutes, announcements, the list of who is online, and the command for all of it.

use std::io::Read;
use std::process::Stdio;

use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, FeedEvent, pb};
use sweepers_game::Options;
use tonic::Code;

use crate::support::*;

on_every_database!(
    a_banned_player_loses_seat_feed_and_chat_until_the_ban_is_lifted,
    a_range_and_a_mute_outlast_a_restart_but_not_their_time
);

async fn a_banned_player_loses_seat_feed_and_chat_until_the_ban_is_lifted(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.host(Options::default(), SMALL).await;
    let mut bob = ann.guest("bob").await;
    bob.say("buy gold").await.unwrap();
    let (mut own_feed, mut feed, tag) = (bob.follow(), ann.follow(), bob.profile().await.tag);
    soon(own_feed.changed()).await.unwrap();

    let ban = pb::BanPlayerRequest {
        tag,
        reason: "spam".into(),
        ..Default::default()
    };
    client.operator().call(ban.clone()).await.unwrap();
    assert!(
        assert_refused(bob.say("hi").await, Code::PermissionDenied, "BANNED")
            .message()
            .ends_with(": spam")
    );
    assert_refused(
        soon(own_feed.until(|_| false)).await,
        Code::PermissionDenied,
        "BANNED",
    );
    let view = soon(feed.until(|view| view.players().len() == 1))
        .await
        .unwrap();
    assert!(view.log().iter().all(|line| line.text.is_empty()));
    client
        .operator()
        .call(pb::BanPlayerRequest { lift: true, ..ban })
        .await
        .unwrap();
    bob.join("bob", false).await.unwrap();
}

async fn a_range_and_a_mute_outlast_a_restart_but_not_their_time(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.host(Options::default(), SMALL).await;
    let (tag, hour) = (ann.profile().await.tag, 3_600_000);
    client
        .operator()
        .call(pb::MutePlayerRequest {
            tag,
            duration_ms: u64::MAX,
            ..Default::default()
        })
        .await
        .unwrap();
    let ban = pb::BanRequest {
        address: "127.9.9.9/8".into(),
        duration_ms: hour,
        ..Default::default()
    };
    assert_eq!(
        client.operator().call(ban).await.unwrap().addresses,
        ["127.0.0.0/8"]
    );
    server.stop().await;

    let (server, client) = start(&db.location).await;
    assert!(
        assert_refused(client.look().await, Code::PermissionDenied, "BANNED")
            .message()
            .contains(" until 20")
    );
    server.stop().await;
    db.run(&format!("UPDATE sanctions SET ends_at = ends_at - {hour}"));

    let (_server, client) = start(&db.location).await;
    assert_refused(
        ann.through(&client).say("hi").await,
        Code::PermissionDenied,
        "MUTED",
    );
    ann.through(&client).open(0, 0).await;
    assert_eq!(
        client
            .operator()
            .call(pb::ListSanctionsRequest {})
            .await
            .unwrap()
            .sanctions
            .len(),
        1
    );
}

pub async fn announcement(feed: &mut sweepers_api::Feed) -> String {
    loop {
        if let FeedEvent::Message(pb::WatchResponse {
            event: Some(Event::Announcement(it)),
        }) = soon(feed.next()).await.unwrap()
        {
            return it.text;
        }
    }
}

#[tokio::test]
async fn everybody_is_told_an_announcement_and_only_people_count_as_online() {
    let (_server, client) = start(":memory:").await;
    let (ann, mut bot) = (client.host(coop(), SMALL).await, client.newcomer());
    bot.join("bot", true).await.unwrap();
    let mut feeds = [&ann, &ann, &bot].map(Client::follow);
    for feed in &mut feeds {
        soon(feed.changed()).await.unwrap();
    }
    let announce = async |text: &str| {
        client
            .operator()
            .call(pb::AnnounceRequest {
                text: text.into(),
                duration_ms: 0,
            })
            .await
    };
    assert_refused(
        announce("\x1b[2J").await,
        Code::InvalidArgument,
        "BAD_REQUEST",
    );
    announce("back in five").await.unwrap();
    for feed in &mut feeds {
        assert_eq!(announcement(feed).await, "back in five");
    }
    let overview = async || client.call(pb::GetOverviewRequest {}).await.unwrap();
    assert_eq!(
        (
            overview().await.online,
            overview().await.announcement.is_some()
        ),
        (1, true)
    );
    announce("").await.unwrap();
    drop(feeds);
    eventually(async || (overview().await == Default::default()).then_some(())).await;
}

#[tokio::test]
async fn chat_and_new_rooms_can_be_turned_off_and_the_rest_goes_on() {
    let (_server, client) = start_with(":memory:", |it| {
        (it.switches.no_chat, it.switches.no_new_rooms) = (true, true)
    })
    .await;
    assert_refused(
        client.guest("ann").await.say("hi").await,
        Code::PermissionDenied,
        "TURNED_OFF",
    );
    assert_refused(
        client.call(pb::CreateRoomRequest::default()).await,
        Code::PermissionDenied,
        "TURNED_OFF",
    );
    client.newcomer().join_daily("bob").await;
}

#[tokio::test]
async fn the_admin_command_works_over_tls_and_the_log_has_each_call_but_no_token() {
    let (folder, certified) = (
        tempfile::tempdir().unwrap(),
        rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap(),
    );
    let (cert, key) = (
        folder.path().join("cert.pem"),
        folder.path().join("key.pem"),
    );
    std::fs::write(&cert, certified.cert.pem()).unwrap();
    std::fs::write(&key, certified.signing_key.serialize_pem()).unwrap();
    let mut command = binary(":memory:");
    command
        .args([
            "--listen",
            "127.0.0.1:0",
            "--log",
            "info",
            "--admin-token",
            ADMIN,
        ])
        .stderr(Stdio::piped());
    let mut server = Process::spawn(
        command
            .env("SWEEPERS_TLS_CERT", &cert)
            .env("SWEEPERS_TLS_KEY", &key),
    );
    let address = format!("https://{}", server.address);
    let admin = async |token: &str, line: &str| {
        let mut command = binary("");
        command
            .env("SWEEPERS_ADMIN_TOKEN", token)
            .args(["admin", "--server", &address, "--ca"])
            .arg(&cert)
            .args(line.split(' '));
        let output = tokio::task::spawn_blocking(move || command.output())
            .await
            .unwrap()
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let ann = Client::new(
        &address.parse().unwrap(),
        Some(certified.cert.pem().as_bytes()),
    )
    .unwrap()
    .guest("ann")
    .await;
    let (mut feed, tag) = (ann.follow(), ann.profile().await.tag);
    soon(feed.changed()).await.unwrap();

    let online = admin(ADMIN, "online").await;
    assert_eq!(
        Vec::from_iter(online.split_whitespace()),
        [&tag, "127.0.0.1", "lobby", "person", "ann"]
    );
    for line in [
        "mute TAG --for 2h --reason caps",
        "ban 203.0.113.0/24",
        "ban TAG",
        "unban TAG",
        "announce hello",
        "erase TAG",
        "close lobby",
    ] {
        assert_eq!(
            admin(ADMIN, &line.replace("TAG", &tag)).await,
            "done\n",
            "{line}"
        );
    }
    let bans = admin(ADMIN, "bans").await;
    assert!(
        bans.starts_with("ban   203.0.113.0/24")
            && bans.ends_with("  caps\n")
            && bans.lines().count() == 2,
        "{bans}"
    );
    assert!(
        admin(ADMIN, "ban ann")
            .await
            .contains("a tag is 8 hexadecimal digits")
    );
    for _ in 0..3 {
        assert!(
            admin("a-guess-at-the-token", "bans")
                .await
                .contains("not this server's admin token")
        );
    }

    let mut log = String::new();
    server.child.kill().unwrap();
    server
        .child
        .stderr
        .take()
        .unwrap()
        .read_to_string(&mut log)
        .unwrap();
    assert_eq!(log.matches("the operator made a call").count(), 10, "{log}");
    assert!(
        log.contains(&format!("{tag}, for 7200 s: caps"))
            && (1..3).contains(&log.matches("a wrong admin token").count())
    );
    assert!(!log.contains(ADMIN) && !log.contains("a-guess"));
}
