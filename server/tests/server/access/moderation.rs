//! The operator's tools: bans, mutes, announcements, the list of who is online, and the `admin`
//! command.

use std::io::Read;
use std::process::Stdio;

use sweepers_api::{Client, pb};
use sweepers_game::Options;
use tonic::Code;

use crate::support::*;

const HOUR_MS: u64 = 3_600_000;

on_every_database!(
    a_banned_player_loses_seat_feed_and_chat_until_the_ban_is_lifted,
    a_range_ban_and_a_mute_outlast_a_restart_until_they_expire,
    a_ban_outlasts_a_restart,
);

async fn a_banned_player_loses_seat_feed_and_chat_until_the_ban_is_lifted(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.host(Options::default(), SMALL).await;
    let mut bob = ann.add_player("bob").await;
    bob.say("buy gold").await.unwrap();
    let mut own_feed = bob.follow();
    let mut feed = ann.follow();
    let tag = bob.profile().await.tag;
    with_timeout(own_feed.changed()).await.unwrap();

    let ban = pb::BanPlayerRequest {
        tag,
        reason: "spam".into(),
        ..Default::default()
    };
    client.as_admin().call(ban.clone()).await.unwrap();
    let refusal = assert_refused(bob.say("hi").await, Code::PermissionDenied, "BANNED");
    assert!(refusal.message().ends_with(": spam"));
    assert_refused(
        read_to_failure(&mut own_feed).await,
        Code::PermissionDenied,
        "BANNED",
    );
    let view = with_timeout(feed.until(|view| view.players().len() == 1))
        .await
        .unwrap();
    assert!(view.log().iter().all(|line| line.text.is_empty()));

    client
        .as_admin()
        .call(pb::BanPlayerRequest { lift: true, ..ban })
        .await
        .unwrap();
    bob.join("bob", false).await.unwrap();
}

async fn a_range_ban_and_a_mute_outlast_a_restart_until_they_expire(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.host(Options::default(), SMALL).await;
    let tag = ann.profile().await.tag;
    let request = pb::MutePlayerRequest {
        tag,
        duration_ms: u64::MAX,
        ..Default::default()
    };
    client.as_admin().call(request).await.unwrap();
    let ban = pb::BanRequest {
        address: "127.9.9.9/8".into(),
        duration_ms: HOUR_MS,
        ..Default::default()
    };
    assert_eq!(
        client.as_admin().call(ban).await.unwrap().addresses,
        ["127.0.0.0/8"]
    );
    server.stop().await;

    let (server, client) = start(&db.location).await;
    let refusal = assert_refused(client.look().await, Code::PermissionDenied, "BANNED");
    assert!(refusal.message().contains(" until 20"));
    server.stop().await;

    // Let the hour of the ban pass. The mute lasts far longer.
    db.run(&format!(
        "UPDATE sanctions SET ends_at = ends_at - {HOUR_MS}"
    ));

    let (_server, client) = start(&db.location).await;
    assert_refused(
        ann.connected_via(&client).say("hi").await,
        Code::PermissionDenied,
        "MUTED",
    );
    ann.connected_via(&client).open(0, 0).await;
    let listed = client.as_admin().call(pb::ListSanctionsRequest {}).await;
    assert_eq!(listed.unwrap().sanctions.len(), 1);
}

async fn a_ban_outlasts_a_restart(db: Database) {
    // The server treats an IPv4-mapped IPv6 address as the IPv4 address.
    let ban = pb::BanRequest {
        address: "::ffff:127.0.0.1".into(),
        ..Default::default()
    };
    let (server, client) = start(&db.location).await;
    let banned = client.as_admin().call(ban.clone()).await.unwrap();
    assert_eq!(banned.addresses, ["127.0.0.1"]);
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    assert_refused(client.look().await, Code::PermissionDenied, "BANNED");
    let lift = pb::BanRequest { lift: true, ..ban };
    client.as_admin().call(lift).await.unwrap();
    assert!(client.look().await.is_ok());
}

#[tokio::test]
async fn everybody_is_told_an_announcement_and_only_people_count_as_online() {
    let (_server, client) = start(":memory:").await;
    let ann = client.host(coop(), SMALL).await;
    let mut bot = client.with_new_token();
    bot.join("bot", true).await.unwrap();
    let mut feeds = [&ann, &ann, &bot].map(Client::follow);
    for feed in &mut feeds {
        with_timeout(feed.changed()).await.unwrap();
    }
    let announce = async |text: &str| {
        let request = pb::AnnounceRequest {
            text: text.into(),
            duration_ms: 0,
        };
        client.as_admin().call(request).await
    };
    assert_refused(
        announce("\x1b[2J").await,
        Code::InvalidArgument,
        "BAD_REQUEST",
    );
    announce("back in five").await.unwrap();
    for feed in &mut feeds {
        assert_eq!(next_announcement(feed).await, "back in five");
    }
    let overview = async || client.call(pb::GetOverviewRequest {}).await.unwrap();
    assert_eq!(overview().await.online, 1);
    assert!(overview().await.announcement.is_some());

    // An empty text withdraws the announcement.
    announce("").await.unwrap();
    drop(feeds);
    poll_until(async || overview().await == Default::default()).await;
}

#[tokio::test]
async fn chat_and_new_rooms_can_be_turned_off_and_the_rest_goes_on() {
    let (_server, client) = start_with(":memory:", |config| {
        config.switches.no_chat = true;
        config.switches.no_new_rooms = true;
    })
    .await;
    assert_refused(
        client.add_player("ann").await.say("hi").await,
        Code::PermissionDenied,
        "TURNED_OFF",
    );
    assert_refused(
        client.call(pb::CreateRoomRequest::default()).await,
        Code::PermissionDenied,
        "TURNED_OFF",
    );
    client.with_new_token().join_daily("bob").await;
}

#[tokio::test]
async fn the_admin_command_works_over_tls_and_the_log_has_each_call_but_no_token() {
    let certificate = Certificate::generate();
    let mut command = binary(":memory:");
    command
        .args([
            "--listen",
            "127.0.0.1:0",
            "--log",
            "info",
            "--admin-token",
            ADMIN_TOKEN,
        ])
        .stderr(Stdio::piped());
    let mut server = ServerProcess::spawn(
        command
            .env("SWEEPERS_TLS_CERT", &certificate.cert_file)
            .env("SWEEPERS_TLS_KEY", &certificate.key_file),
    );
    let address = format!("https://{}", server.address);

    // Runs `sweepers-server admin` with these arguments, and returns all that it prints.
    let admin = async |token: &str, line: &str| {
        let mut command = binary("");
        command
            .env("SWEEPERS_ADMIN_TOKEN", token)
            .args(["admin", "--server", &address, "--ca"])
            .arg(&certificate.cert_file)
            .args(line.split(' '));
        let output = tokio::task::spawn_blocking(move || command.output())
            .await
            .unwrap()
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };

    let ann = certificate
        .trusting_client(server.address)
        .add_player("ann")
        .await;
    let mut feed = ann.follow();
    let tag = ann.profile().await.tag;
    with_timeout(feed.changed()).await.unwrap();

    let online = admin(ADMIN_TOKEN, "online").await;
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
            admin(ADMIN_TOKEN, &line.replace("TAG", &tag)).await,
            "done\n",
            "{line}"
        );
    }
    let bans = admin(ADMIN_TOKEN, "bans").await;
    assert!(bans.starts_with("ban   203.0.113.0/24"), "{bans}");
    assert!(bans.ends_with("  caps\n"), "{bans}");
    assert_eq!(bans.lines().count(), 2, "{bans}");
    assert!(
        admin(ADMIN_TOKEN, "ban ann")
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
    let mut stderr = server.child.stderr.take().unwrap();
    stderr.read_to_string(&mut log).unwrap();
    assert_eq!(log.matches("the operator made a call").count(), 10, "{log}");
    assert!(log.contains(&format!("{tag}, for 7200 s: caps")));
    // Wrong tokens are logged, but not every one of them.
    assert!((1..3).contains(&log.matches("a wrong admin token").count()));
    assert!(!log.contains(ADMIN_TOKEN));
    assert!(!log.contains("a-guess"));
}
