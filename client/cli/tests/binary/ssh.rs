//! The SSH gateway, tested through OpenSSH's own client.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Output, Stdio};

use crate::support::{
    BINARY, PtyClient, TempHome, send_signal, start_server, start_server_with, stdout_of_success,
};

const TOKEN: &str = "a gateway's token for tests";

/// A running `sweepers gateway`. It is killed on drop.
struct GatewayProcess<'a> {
    home: &'a TempHome,
    process: Child,
    port: String,
}

impl<'a> GatewayProcess<'a> {
    fn start(home: &'a TempHome, server: &str, flags: &str) -> Self {
        Self::from_command(
            home,
            home.command(&format!("gateway {server} --listen 127.0.0.1:0 {flags}")),
        )
    }

    fn from_command(home: &'a TempHome, mut command: Command) -> Self {
        // The operator's own variables must not reach visitors, which one test checks by this name.
        let mut process = command.env("SWEEPERS_NAME", "operator").spawn().unwrap();
        let mut line = String::new();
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

    /// Runs `ssh` as `login` without a terminal, with `typed` as its standard input.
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
        stdout_of_success(self.try_run(login, arguments, typed))
    }

    /// Asserts that the command fails, and returns its standard error.
    fn refusal(&self, login: &str, arguments: &str) -> String {
        let output = self.try_run(login, arguments, "");
        assert!(!output.status.success(), "{arguments}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Starts `ssh -t` in a pseudo-terminal.
    fn open(&self, login: &str, arguments: &str) -> PtyClient {
        open_ssh_terminal(self.home, &self.port, login, arguments)
    }
}

impl Drop for GatewayProcess<'_> {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Returns arguments for `ssh` that ignore the real user's settings and keys, and that refuse a
/// changed host key. Each login gets a key of its own, unless it starts with "guest".
fn ssh_arguments(home: &TempHome, port: &str, login: &str, arguments: &str) -> String {
    let folder = home.path().display();
    let key = home.path().join(login);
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

fn open_ssh_terminal(home: &TempHome, port: &str, login: &str, arguments: &str) -> PtyClient {
    PtyClient::run_program(
        home,
        "ssh",
        &format!("-t {}", ssh_arguments(home, port, login, arguments)),
    )
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_game_is_won_over_a_restart_of_the_server_and_sigterm_restores_the_terminal() {
    let home = TempHome::new();
    let database = home.path().join("server.db").display().to_string();
    let ((first, runtime), address) =
        start_server_with(|config| config.db = Some(database.clone()));
    home.run(
        &format!("create {address}/friday --mode co-op --board small.txt"),
        "",
    );
    let gateway = GatewayProcess::start(
        &home,
        &address,
        "--public-address games.example --page-address https://play.example",
    );
    let mut ann = gateway.open("ann", "join /friday");
    ann.wait_for_text("safe 17")
        .type_keys("u")
        .wait_for_text("https://play.example/room/friday")
        .wait_for_text("ssh -t games.example join /friday")
        .type_keys("x");
    gateway.run("bob", "join /friday", "open 0 0\n");
    ann.wait_for_text("safe 8").wait_for_text("bob");

    runtime.block_on(first.stop());
    ann.wait_until("reconnecting", |screen| {
        screen.contents().to_lowercase().contains("reconnecting")
    });
    assert!(
        !ann.screen().contents().contains(&address),
        "the server's own address is the gateway's secret"
    );
    let _second = start_server_with(|config| {
        config.db = Some(database);
        config.listen = address.parse().unwrap();
    });
    gateway.run(
        "bob",
        "join /friday",
        "open 4 0\nopen 3 1\nopen 4 1\nopen 3 2\nopen 4 2\nopen 1 3\nopen 2 3\n",
    );
    ann.wait_for_text("safe 1")
        .type_keys("LJ ")
        .wait_for_text("safe 0");

    send_signal(gateway.process.id(), "TERM");
    ann.wait_for_text("the gateway is shutting down")
        .wait_until_restored();
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_key_keeps_its_name_its_preferences_and_its_solo_game_and_can_move_to_the_installed_client() {
    let home = TempHome::new();
    let (_server, address) = start_server();
    let token = {
        let gateway = GatewayProcess::start(&home, &address, "");
        gateway.run("ann", "solo expert --name Annie --ascii", "open 0 0\n");
        gateway.run("ann", "join", "");
        gateway.run("ann", "identity", "")
    };
    let gateway = GatewayProcess::start(&home, &address, "");
    let mut ann = gateway.open("ann", "");
    assert!(ann.wait_for_text("Annie").screen().contents().is_ascii());
    ann.type_keys("jj\r")
        .wait_for_text("You have an unfinished game");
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
            .starts_with(own.lines().next().unwrap())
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
    let home = TempHome::new();
    let (_server, address) = start_server();
    let gateway = GatewayProcess::start(&home, &address, "");
    let advice = String::from_utf8(gateway.try_run("guest-cy", "join", "").stderr).unwrap();
    let login = advice
        .split([' ', '@'])
        .find(|word| word.starts_with("guest+"))
        .unwrap();
    assert!(advice.contains("ssh-keygen"));
    let mut again = gateway.open(login, "join --plain");
    again
        .wait_for_text("Type `help`")
        .type_keys("say hix\x7f there\r")
        .wait_for_text("guest-cy: hi there");
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn what_a_visitor_may_not_do_is_refused_with_a_reason() {
    let home = TempHome::new();
    let (_server, address) = start_server();
    let gateway = GatewayProcess::start(&home, &address, "");
    for (arguments, why) in [
        ("solo --board small.txt", "no files"),
        ("replay small.txt", "no files"),
        ("board small.txt", "no shell, file"),
        ("rooms --config small.txt", "no shell, file, config"),
        (&format!("rooms {address}"), "only this server"),
        (&format!("identity {address}"), "only this server"),
        ("identity --import", "your key is your identity"),
        ("bots --count 2", "needs the installed client"),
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
    let home = TempHome::new();
    let (_server, address) = start_server();
    let gateway = GatewayProcess::start(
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
        .wait_for_text("--idle-seconds")
        .wait_until_restored();
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn watching_is_not_idling() {
    let home = TempHome::new();
    let (_server, address) = start_server();
    let gateway = GatewayProcess::start(&home, &address, "--idle-seconds 1");
    let mut projector = gateway.open("ann", "watch /lobby");
    projector.wait_for_text("You are watching");
    // This visitor came later, and has been idle for too long.
    gateway.open("bob", "").wait_for_text("--idle-seconds");
    gateway.run("cy", "join /lobby", "");
    projector.wait_for_text("cy joined");
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_client_with_only_nist_curves_or_in_batch_mode_gets_in() {
    let home = TempHome::new();
    let (_server, address) = start_server();
    let nist = "-oKexAlgorithms=ecdh-sha2-nistp256 -oHostKeyAlgorithms=ecdsa-sha2-nistp256 rooms";
    // The second gateway must have the same host key.
    for _ in 0..2 {
        let gateway = GatewayProcess::start(&home, &address, "");
        assert!(gateway.run("ann", nist, "").contains("lobby"));
        let batch = "-oBatchMode=yes rooms";
        assert!(gateway.refusal("guest", batch).contains("NAME+new"));
        assert!(gateway.run("guest+new", batch, "").contains("lobby"));
    }
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_gateway_with_the_wrong_token_does_not_start() {
    let home = TempHome::new();
    let (_server, address) = start_server_with(|config| config.gateway_token = Some(TOKEN.into()));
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
        GatewayProcess::from_command(&home, with_token(TOKEN))
            .run("ann", "rooms", "")
            .contains("lobby")
    );
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn a_host_invites_by_ssh_and_goes_on_if_that_port_is_taken() {
    let home = TempHome::new();
    let mut host = PtyClient::run_program(&home, BINARY, "host --listen 127.0.0.1:0");
    let invitation = host.wait_for_text("sweepers join").screen().contents();
    let (_, rest) = invitation.split_once("ssh -t -p ").unwrap();
    let port = rest.split(' ').next().unwrap();
    assert!(rest.contains("sweepers join"));
    open_ssh_terminal(&home, port, "eve", "join /party").wait_for_text("by invitation");
    let mut bob = open_ssh_terminal(&home, port, "bob", &format!("join /{}", home.invitation()));
    bob.wait_for_text("Waiting for ann")
        .wait_for_text("http://127.0.0.1:");

    let arguments = format!("host --listen 127.0.0.1:0 --ssh-listen 127.0.0.1:{port}");
    let elsewhere = TempHome::new();
    PtyClient::run_program(&elsewhere, BINARY, &arguments)
        .wait_for_text("Friends cannot join by SSH");
    host.wait_for_text("bob")
        .type_keys("q")
        .wait_for_text("Stop hosting?")
        .type_keys("y");
    bob.wait_for_text("the host has left").wait_until_restored();
}

#[test]
#[ignore = "needs OpenSSH, which .ci/run installs"]
fn an_erased_visitor_s_name_is_in_no_file_and_does_not_come_back() {
    let home = TempHome::new();
    let (_server, address) = start_server();
    let gateway = GatewayProcess::start(&home, &address, "");
    gateway.run("ann", "world --name Quillon", "");
    assert!(gateway.run("ann", "join", "players\n").contains("Quillon"));
    // A visitor's file is in one of these folders, depending on how long they have played.
    let mut files_checked = 0;
    for folder in ["newcomers", "visitors"] {
        let Ok(files) = std::fs::read_dir(home.path().join("sweepers/gateway").join(folder)) else {
            continue;
        };
        for file in files {
            let text = std::fs::read_to_string(file.unwrap().path()).unwrap_or_default();
            assert!(!text.contains("Quillon"));
            files_checked += 1;
        }
    }
    assert!(files_checked > 0);

    // Erase the player directly at the server, as an operator would, so that the gateway is not told.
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
    let home = TempHome::new();
    let (_server, address) = start_server();
    let gateway = GatewayProcess::start(&home, &address, "");
    let first = gateway.try_run("ann", "identity", "");
    let advice = String::from_utf8(first.stderr).unwrap();
    let keygen = |arguments: &str| {
        let output = Command::new("ssh-keygen")
            .args(arguments.split(' '))
            .current_dir(home.path())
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
    let home = TempHome::new();
    let (_server, address) = start_server();
    drop(GatewayProcess::start(&home, &address, ""));
    let secret = home.path().join("sweepers/gateway/secret");
    std::fs::remove_file(&secret).unwrap();
    assert!(
        home.stderr_of(&format!("gateway {address} --listen 127.0.0.1:0"))
            .contains("secret is missing")
    );
    assert!(!secret.exists());
}
