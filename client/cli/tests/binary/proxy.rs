//! Clients behind the nginx that docs/server.md sets up.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use crate::*;

const MANUAL: &str = include_str!("../../../../docs/server.md");
const NEEDED: &str = "install nginx, and run `cargo build` first";

/// A process that is killed on drop.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn signal(process: &Child, name: &str) {
    let sent = Command::new("sh")
        .args(["-c", &format!("kill -{name} {}", process.id())])
        .status();
    assert!(sent.unwrap().success());
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

fn wait_for_port(port: u16) {
    let is_up = (0..600).any(|_| {
        TcpStream::connect(("127.0.0.1", port))
            .inspect_err(|_| sleep(Duration::from_millis(50)))
            .is_ok()
    });
    assert!(is_up, "nothing listens on port {port}");
}

/// A server, nginx before it, and a home whose clients go through nginx.
struct Site {
    server: Process,
    server_port: u16,
    _nginx: Process,
    home: Home,
}

impl Site {
    fn as_in_the_manual() -> Self {
        Self::start(&[])
    }

    /// As operators set it up before the manual had these lines.
    fn with_nginx_s_defaults() -> Self {
        Self::start(&["error_page", "http2_max_concurrent_streams"])
    }

    fn start(left_out: &[&str]) -> Self {
        let home = Home::new();
        let folder = home.0.path().display().to_string();
        let (server_port, nginx_port) = (free_port(), free_port());
        let certified = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        fs::write(format!("{folder}/fullchain.pem"), certified.cert.pem()).unwrap();
        fs::write(
            format!("{folder}/privkey.pem"),
            certified.signing_key.serialize_pem(),
        )
        .unwrap();

        let (_, recipe) = MANUAL.split_once("sweepers.conf <<'END'\n").unwrap();
        let is_kept = |line: &&str| {
            !line.contains("[::]") && !left_out.iter().any(|word| line.contains(word))
        };
        let recipe = Vec::from_iter(
            recipe
                .lines()
                .take_while(|&line| line != "END")
                .filter(is_kept),
        )
        .join("\n")
        .replace("127.0.0.1:50051", &format!("127.0.0.1:{server_port}"))
        .replace("listen 443", &format!("listen 127.0.0.1:{nginx_port}"))
        .replace("/etc/letsencrypt/live/games.example", &folder);
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|it| format!("{it}_temp_path {it};"));
        let settings =
            "daemon off; master_process off; pid nginx.pid; events { worker_connections 900; }";
        let config = format!(
            "{settings} http {{ access_log off; {} {recipe} }}",
            temporary.join(" ")
        );
        fs::write(format!("{folder}/nginx.conf"), config).unwrap();
        let nginx = Command::new("nginx")
            .args(["-p", &folder, "-c", "nginx.conf", "-e", "nginx.log"])
            .spawn();
        let nginx = Process(nginx.expect(NEEDED));
        wait_for_port(nginx_port);

        fs::create_dir_all(format!("{folder}/sweepers")).unwrap();
        let client_config =
            format!("server = 'https://127.0.0.1:{nginx_port}'\nca = '../fullchain.pem'");
        fs::write(format!("{folder}/sweepers/config.toml"), client_config).unwrap();
        Self {
            server: start_server(&home, server_port),
            server_port,
            _nginx: nginx,
            home,
        }
    }

    fn stop_server(&mut self, how: &str) {
        signal(&self.server.0, how);
        self.server.0.wait().unwrap();
    }

    fn restart_server(&mut self) {
        self.server = start_server(&self.home, self.server_port);
    }
}

fn start_server(home: &Home, port: u16) -> Process {
    let mut command = Command::new(Path::new(BINARY).with_file_name("sweepers-server"));
    command.args([
        "--listen",
        &format!("127.0.0.1:{port}"),
        "--client-ip-header",
        "x-forwarded-for",
    ]);
    let server = Process(
        command
            .envs(home.variables())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect(NEEDED),
    );
    wait_for_port(port);
    server
}

#[test]
#[ignore = "needs nginx, which .ci/run installs"]
fn a_move_and_a_search_outlast_a_restart_of_the_server() {
    for (mut site, how) in [
        (Site::as_in_the_manual(), "TERM"),
        (Site::with_nginx_s_defaults(), "KILL"),
    ] {
        site.home
            .run("create /a --mode co-op --board small.txt", "");
        let mut player = site.home.start("join /a --name ann");
        player.prints("safe cells left 17");
        let mut searcher = site.home.start("match --name bob");
        searcher.prints("Nobody else is searching");

        site.stop_server(how);
        player.prints("Reconnecting");
        player.type_line("open 0 0");
        // Meanwhile nginx answers for the server.
        assert!(site.home.error("rooms").contains("proxy"));
        site.restart_server();
        player.prints("Opened");
        let _rival = site.home.start("match --name cy");
        searcher.prints("race");
    }
}

#[test]
#[ignore = "needs nginx, which .ci/run installs"]
fn a_frozen_client_goes_away_is_not_paired_and_comes_back() {
    let site = Site::as_in_the_manual();
    site.home
        .run("create /a --mode co-op --board small.txt", "");
    let mut player = site.home.start("join /a --name ann");
    player.prints("safe cells left 17");
    let mut searcher = site.home.start("match --name bob");
    searcher.prints("Nobody else is searching");
    let mut watcher = site.home.start("watch /a --json");
    watcher.prints("snapshot");

    signal(&player.child, "STOP");
    signal(&searcher.child, "STOP");
    watcher.prints(r#""away":true"#);
    let mut rival = site.home.start("match --name cy");
    // Had they been paired, this would never be printed.
    rival.prints("Nobody else is searching");
    signal(&player.child, "CONT");
    watcher.prints(r#""away":false"#);
}

#[test]
#[ignore = "needs nginx, which .ci/run installs"]
fn a_client_notices_a_frozen_server_although_nginx_answers_its_pings() {
    let site = Site::as_in_the_manual();
    let mut player = site.home.start("join");
    player.type_line("players").prints("(id 1, you");
    signal(&site.server.0, "STOP");
    assert!(
        player
            .prints("Reconnecting")
            .contains("has sent nothing for 12 s")
    );
    signal(&site.server.0, "CONT");
    player.prints("Connected again");
}

#[test]
#[ignore = "needs nginx, which .ci/run installs"]
fn more_bots_play_than_nginx_allows_streams_on_a_connection() {
    let site = Site::with_nginx_s_defaults();
    site.home.run("create /a --wait --max-players 200", "");
    site.home
        .start("bots /a --count 140")
        .prints("medium-140 has joined");
}
