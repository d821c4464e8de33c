//! Who gets into a hosted game.

use crate::support::{LineClient, TempHome};

/// Starts `sweepers host`. Returns it, and the address in the line that it prints for friends.
fn host(home: &TempHome, flags: &str) -> (LineClient, String) {
    let mut client = home.start(&format!("host --listen 127.0.0.1:0 --no-ssh {flags}"));
    let address = client
        .wait_for_line("sweepers ")
        .split(' ')
        .nth(2)
        .unwrap()
        .to_owned();
    (client, address)
}

#[test]
fn only_a_friend_with_the_invitation_gets_in_and_it_is_the_same_next_time() {
    let ann = TempHome::new();
    let bob = TempHome::new();
    let eve = TempHome::new();
    let (first, address) = host(&ann, "");
    let (server, invitation) = address.split_once('/').unwrap();
    assert_eq!(invitation.split('-').count(), 5);
    for command in [
        "join", "watch", "rooms", "create", "world", "scores", "daily", "match", "bots",
    ] {
        assert!(
            eve.stderr_of(&format!("{command} {server}"))
                .contains("by invitation"),
            "{command}"
        );
    }
    assert!(
        bob.run(&format!("join {address} --name bob"), "players")
            .contains("ann")
    );
    assert!(!bob.run(&format!("rooms {server}"), "").contains(invitation));
    drop(first);

    assert!(
        host(&ann, "--room friday")
            .1
            .ends_with(&format!("/friday-{invitation}"))
    );
    let (_host, world) = host(&ann, "--world");
    assert!(world.ends_with(&format!("/{invitation}")));
    assert!(
        bob.run(&format!("world {world}"), "invite")
            .contains(&format!("sweepers world {world} --at"))
    );
}

#[test]
fn an_open_game_lets_everybody_in() {
    let ann = TempHome::new();
    let eve = TempHome::new();
    let (_host, address) = host(&ann, "--open");
    let server = address.strip_suffix("/party").unwrap();
    assert!(eve.run(&format!("rooms {server}"), "").contains("party"));
}

#[test]
fn a_host_s_link_comes_first_and_works_in_a_terminal_too() {
    let ann = TempHome::new();
    let bob = TempHome::new();
    let mut host = ann.start("host --listen 127.0.0.1:0 --no-ssh");
    let link = host.wait_for_line("http://").trim().to_owned();
    let join = host.wait_for_line("sweepers join ");
    let address = join.trim().strip_prefix("sweepers join ").unwrap();
    let (server, room) = address.split_once('/').unwrap();
    assert_eq!(link, format!("http://{server}/room/{room}"));
    let players = bob.run(&format!("join {link} --name bob"), "players");
    assert!(players.contains("ann"));
}

#[test]
fn a_recovery_link_moves_a_player_to_another_machine() {
    let ann = TempHome::new();
    let bob = TempHome::new();
    let elsewhere = TempHome::new();
    let (_host, address) = host(&ann, "--open");
    let server = address.strip_suffix("/party").unwrap();
    bob.run(&format!("join {address} --name bob"), "players");
    let identity = format!("identity {server} --name bob");
    let printed = bob.run(&identity, "");
    let link = format!("http://{server}/recover#{}", printed.trim());
    assert!(bob.run(&format!("{identity} --json"), "").contains(&link));

    elsewhere.run(&format!("{identity} --import"), &link);
    assert_eq!(elsewhere.run(&identity, ""), printed);
}
