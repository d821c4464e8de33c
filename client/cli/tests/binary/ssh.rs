//! The gateway, through OpenSSH's own client.

use std::io::{BufRead, BufReader, Read};
use std::process::Child;

use crate::terminal::Terminal;
use crate::*;

const TOKEN: &str = "a gateway's token for tests";

struct Gateway<'a> {
    home: &'a Home,
    process: Child,
    port: String,
}

impl<'a> Gateway<'a> {
    fn start(home: &'a Home, server: &str, flags: &str) -> Self {
        Self::of(
            home,
            home.command(&format!("gateway {server} --listen 127.0.0.1:0 {flags}")),
        )
    }

    fn of(home: &'a Home, mut command: Command) -> Self {
        let (mut process, mut line) = (
            command.env("SWEEPERS_NAME", "operator").spawn().unwrap(),
            String::new(),
        );
        BufReader::new(process.stdout.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        Self {
            home,
            process,
            port: line
                .trim()
                .strip_prefix("ssh listening on 127.0.0.1:")
                .unwrap()
                .to_owned(),
        }
    }

    fn try_run(&self, login: &str, arguments: &str, typed: &str) -> Output {
        let mut ssh = Command::new("ssh");
        ssh.args(ssh_arguments(self.home, &self.port, login, arguments).split_whitespace());
        let mut ssh = ssh
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        _ = ssh.stdin.take().unwrap().write_all(typed.as_bytes());
        ssh.wait_with_output().unwrap()
    }

    fn run(&self, login: &str, arguments: &str, typed: &str) -> String {
        let output = self.try_run(login, arguments, typed);
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn refusal(&self, login: &str, arguments: &str) -> String {
        let output = self.try_run(login, arguments, "");
        assert!(!output.status.success(), "{arguments}");
        String::from_utf8(output.stderr).unwrap()
    }

    fn open(&self, login: &str, arguments: &str) -> Terminal {
        visit(self.home, &self.port, login, arguments)
    }
}

impl Drop for Gateway<'_> {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Everybody but a `guest` has a key of their own. A changed host key is refused.
fn ssh_arguments(home: &Home, port: &str, login: &str, arguments: &str) -> String {
    let (folder, key) = (home.0.path().display(), home.0.path().join(login));
    if !login.starts_with("guest") && !key.exists() {
        assert!(
            Command::new("ssh-keygen")
                .args(["-q", "-N", "", "-t", "ed25519", "-f"])
                .arg(&key)
                .status()
                .unwrap()
                .success()
        );
    }
    let key = if key.exists() {
        key.display().to_string()
    } else {
        "none".to_owned()
    };
    format!(
        "-F none -oStrictHostKeyChecking=accept-new -oUserKnownHostsFile={folder}/known_hosts -oHostKeyAlias=gateway \
         -oIdentitiesOnly=yes -oIdentityAgent=none -oIdentityFile={key} -p {port} {login}@127.0.0.1 {arguments}"
    )
}

fn visit(home: &Home, port: &str, login: &str, arguments: &str) -> Terminal {
    Terminal::run_program(
        home,
        "ssh",
        &format!("-t {}", ssh_arguments(home, port, login, arguments)),
    )
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_game_is_won_over_a_restart_of_the_server_and_sigterm_restores_the_terminal() {
    let home = Home::new();
    let database = home.0.path().join("server.db").display().to_string();
    let ((first, runtime), address) = server_with(|config| config.db = Some(database.clone()));
    home.run(
        &format!("create {address}/friday --mode co-op --board small.txt"),
        "",
    );
    let gateway = Gateway::start(&home, &address, "--public-address games.example");
    let mut ann = gateway.open("ann", "join /friday");
    ann.shows("safe 17")
        .type_in("u")
        .shows("ssh -t games.example join /friday")
        .type_in("x");
    gateway.run("bob", "join /friday", "open 0 0\n");
    ann.shows("safe 8").shows("bob");

    runtime.block_on(first.stop());
    ann.until("reconnecting", |screen| {
        screen.contents().to_lowercase().contains("reconnecting")
    });
    assert!(
        !ann.screen().contents().contains(&address),
        "the server's own address is the gateway's secret"
    );
    let _second = server_with(|config| {
        (config.db, config.listen) = (Some(database), address.parse().unwrap())
    });
    gateway.run(
        "bob",
        "join /friday",
        "open 4 0\nopen 3 1\nopen 4 1\nopen 3 2\nopen 4 2\nopen 1 3\nopen 2 3\n",
    );
    ann.shows("safe 1").type_in("LJ ").shows("safe 0");

    assert!(
        Command::new("kill")
            .arg(gateway.process.id().to_string())
            .status()
            .unwrap()
            .success()
    );
    ann.shows("the gateway is shutting down").is_restored();
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_key_keeps_its_name_its_preferences_and_its_solo_game_and_can_move_to_the_installed_client() {
    let (home, (_server, address)) = (Home::new(), server());
    let token = {
        let gateway = Gateway::start(&home, &address, "");
        gateway.run("ann", "solo expert --name Annie --ascii", "open 0 0\n");
        gateway.run("ann", "join", "");
        gateway.run("ann", "identity", "")
    };
    let gateway = Gateway::start(&home, &address, "");
    let mut ann = gateway.open("ann", "");
    assert!(ann.shows("Annie").screen().contents().is_ascii());
    ann.type_in("jj\r").shows("You have an unfinished game");
    assert_ne!(gateway.run("eve", "identity", ""), token);

    let by_name = address.replace("127.0.0.1", "localhost");
    assert!(
        !home
            .try_run(&format!("identity {address}"), "")
            .status
            .success(),
        "there is none yet"
    );
    home.run(&format!("scores {address}"), "");
    let own = home.run(&format!("identity {address}"), "");
    let imported = home.try_run(&format!("identity {by_name} --import"), &token);
    let kept = String::from_utf8(imported.stderr).unwrap();
    let kept = kept
        .trim()
        .trim_end_matches('.')
        .rsplit(' ')
        .next()
        .unwrap();
    assert!(
        std::fs::read_to_string(kept)
            .unwrap()
            .starts_with(own.trim())
    );
    let players = home.run(&format!("join {address}"), "players\n");
    assert!(
        players.contains("Annie") && !players.contains("ann"),
        "{players}"
    );
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_guest_is_told_the_way_back_and_can_type_lines_in_a_terminal() {
    let (home, (_server, address)) = (Home::new(), server());
    let gateway = Gateway::start(&home, &address, "");
    let advice = String::from_utf8(gateway.try_run("guest-cy", "join", "").stderr).unwrap();
    let login = advice
        .split([' ', '@'])
        .find(|word| word.starts_with("guest+"))
        .unwrap();
    assert!(advice.contains("ssh-keygen"));
    let mut again = gateway.open(login, "join --plain");
    again
        .shows("Type `help`")
        .type_in("say hix\x7f there\r")
        .shows("guest-cy: hi there");
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn what_a_visitor_may_not_do_is_refused_in_words() {
    let (home, (_server, address)) = (Home::new(), server());
    let gateway = Gateway::start(&home, &address, "--max-bots-per-visitor 1");
    for (arguments, why) in [
        ("solo --board small.txt", "no files"),
        ("replay small.txt", "no files"),
        ("board small.txt", "no shell, file"),
        ("rooms --config small.txt", "no shell, file, config"),
        (&format!("rooms {address}"), "only this server"),
        (&format!("identity {address}"), "only this server"),
        ("identity --import", "your key is your identity"),
        ("bots --count 2", "--max-bots-per-visitor"),
        ("-s sftp", "no SFTP"),
        (&format!("-W {address}"), "forwards nothing"),
        ("join '", "quote"),
    ] {
        let refusal = gateway.refusal("ann", arguments);
        assert!(refusal.contains(why), "{arguments}: {refusal}");
    }
    assert!(!gateway.run("ann", "help", "").contains("operator"));
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn connections_logins_and_idling_are_bounded() {
    let (home, (_server, address)) = (Home::new(), server());
    let gateway = Gateway::start(
        &home,
        &address,
        "--max-connections-per-address 1 --login-seconds 3 --idle-seconds 1",
    );
    let mut silent = std::net::TcpStream::connect(format!("127.0.0.1:{}", gateway.port)).unwrap();
    assert!(
        gateway
            .refusal("guest", "rooms")
            .contains("--max-connections-per-address")
    );
    silent.read_to_end(&mut Vec::new()).unwrap();
    gateway
        .open("ann", "")
        .shows("--idle-seconds")
        .is_restored();
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_gateway_with_the_wrong_token_does_not_start() {
    let (home, (_server, address)) = (
        Home::new(),
        server_with(|config| config.gateway_token = Some(TOKEN.into())),
    );
    let with_token = |token: &str| {
        let mut command = home.command(&format!("gateway {address} --listen 127.0.0.1:0"));
        command.env("SWEEPERS_GATEWAY_TOKEN", token);
        command
    };
    let refused = with_token("another token for tests").output().unwrap();
    assert!(
        String::from_utf8(refused.stderr)
            .unwrap()
            .contains("another SWEEPERS_GATEWAY_TOKEN")
    );
    assert!(
        Gateway::of(&home, with_token(TOKEN))
            .run("ann", "rooms", "")
            .contains("lobby")
    );
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_host_invites_by_ssh_first_and_goes_on_if_that_port_is_taken() {
    let home = Home::new();
    let mut host = Terminal::run_program(&home, BINARY, "host --listen 127.0.0.1:0");
    let invitation = host.shows("sweepers join").screen().contents();
    let (_, rest) = invitation.split_once("ssh -t -p ").unwrap();
    let port = rest.split(' ').next().unwrap();
    assert!(rest.contains("sweepers join"));
    visit(&home, port, "eve", "join /party").shows("by invitation");
    let mut bob = visit(&home, port, "bob", &format!("join /{}", home.invitation()));
    bob.shows("ann starts the game");

    let arguments = format!("host --listen 127.0.0.1:0 --ssh-listen 127.0.0.1:{port}");
    let elsewhere = Home::new();
    Terminal::run_program(&elsewhere, BINARY, &arguments).shows("There is no SSH");
    host.shows("bob")
        .type_in("q")
        .shows("Stop hosting?")
        .type_in("y");
    bob.shows("the host has left").is_restored();
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn an_erased_visitor_s_name_is_in_no_file_and_does_not_come_back() {
    let home = Home::new();
    let (_server, address) = server();
    let gateway = Gateway::start(&home, &address, "");
    gateway.run("ann", "world --name Quillon", "");
    assert!(gateway.run("ann", "join", "players\n").contains("Quillon"));
    for file in std::fs::read_dir(home.0.path().join("sweepers/gateway/visitors")).unwrap() {
        assert!(
            !std::fs::read_to_string(file.unwrap().path())
                .unwrap_or_default()
                .contains("Quillon")
        );
    }
    // Not through the gateway, just as when the operator erases them.
    let token = gateway.run("ann", "identity", "");
    home.run(&format!("forget {address} --yes --token {token}"), "");
    let players = gateway.run("ann", "join", "players\n");
    assert!(
        players.contains("ann") && !players.contains("Quillon"),
        "{players}"
    );
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_new_key_is_told_so_and_its_certificate_is_the_same_visitor() {
    let home = Home::new();
    let (_server, address) = server();
    let gateway = Gateway::start(&home, &address, "");
    let first = gateway.try_run("ann", "identity", "");
    let advice = String::from_utf8(first.stderr).unwrap();
    let keygen = |arguments: &str| {
        let output = Command::new("ssh-keygen")
            .args(arguments.split(' '))
            .current_dir(home.0.path())
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert!(
        advice.contains(keygen("-lf ann.pub").split(' ').nth(1).unwrap())
            && advice.contains("IdentitiesOnly")
    );

    gateway.run("authority", "rooms", "");
    keygen("-s authority -I ann ann.pub");
    let only_certificates = "-oPubkeyAcceptedAlgorithms=ssh-ed25519-cert-v01@openssh.com";
    let certified = gateway.try_run("ann", &format!("{only_certificates} identity"), "");
    assert_eq!(certified.stdout, first.stdout);
    assert!(
        !String::from_utf8(certified.stderr)
            .unwrap()
            .contains("is new here")
    );
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_gateway_that_has_lost_its_secret_does_not_start() {
    let home = Home::new();
    let (_server, address) = server();
    drop(Gateway::start(&home, &address, ""));
    let secret = home.0.path().join("sweepers/gateway/secret");
    std::fs::remove_file(&secret).unwrap();
    assert!(
        home.error(&format!("gateway {address} --listen 127.0.0.1:0"))
            .contains("secret is missing")
    );
    assert!(!secret.exists());
}
