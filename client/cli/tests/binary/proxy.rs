//! Clients behind the nginx that docs/server.md sets up.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::support::{BINARY, TempHome, send_signal};

const MANUAL: &str = include_str!("../../../../docs/server.md");
const SETUP_HINT: &str = "install nginx, and run `cargo build` first";

/// A process that is killed on drop.
struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// Waits up to 30 s for something to listen on the port.
fn wait_for_port(port: u16) {
    for _ in 0..600 {
        if TcpStream::connect(("127.0.0.1", port)).is_ok() {
            return;
        }
        sleep(Duration::from_millis(50));
    }
    panic!("nothing listens on port {port}");
}

/// A server process, nginx in front of it, and a home whose clients connect through nginx.
struct Site {
    server: KillOnDrop,
    server_port: u16,
    _nginx: KillOnDrop,
    nginx_port: u16,
    home: TempHome,
}

impl Site {
    fn as_in_the_manual() -> Self {
        Self::start(&[])
    }

    /// Without the manual's lines for error pages and for the number of streams, which an operator
    /// may not have.
    fn with_nginx_s_defaults() -> Self {
        Self::start(&["error_page", "http2_max_concurrent_streams"])
    }

    fn start(left_out: &[&str]) -> Self {
        let home = TempHome::new();
        let folder = home.path().display().to_string();
        let server_port = free_port();
        let nginx_port = free_port();
        let certified = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        fs::write(format!("{folder}/fullchain.pem"), certified.cert.pem()).unwrap();
        fs::write(
            format!("{folder}/privkey.pem"),
            certified.signing_key.serialize_pem(),
        )
        .unwrap();

        let config = nginx_config(&folder, server_port, nginx_port, left_out);
        fs::write(format!("{folder}/nginx.conf"), config).unwrap();
        let nginx = Command::new("nginx")
            .args(["-p", &folder, "-c", "nginx.conf", "-e", "nginx.log"])
            .spawn();
        let nginx = KillOnDrop(nginx.expect(SETUP_HINT));
        wait_for_port(nginx_port);

        fs::create_dir_all(format!("{folder}/sweepers")).unwrap();
        let client_config =
            format!("server = 'https://127.0.0.1:{nginx_port}'\nca = '../fullchain.pem'");
        fs::write(format!("{folder}/sweepers/config.toml"), client_config).unwrap();
        Self {
            server: spawn_server(&home, server_port),
            server_port,
            _nginx: nginx,
            nginx_port,
            home,
        }
    }

    fn stop_server(&mut self, signal: &str) {
        send_signal(self.server.0.id(), signal);
        self.server.0.wait().unwrap();
    }

    fn restart_server(&mut self) {
        self.server = spawn_server(&self.home, self.server_port);
    }
}

/// Takes the nginx site from the manual, adapts its ports and paths to the test, and wraps it in a
/// whole config file. Lines that contain one of the words in `left_out` are dropped.
fn nginx_config(folder: &str, server_port: u16, nginx_port: u16, left_out: &[&str]) -> String {
    let (_, rest) = MANUAL.split_once("sweepers.conf <<'END'\n").unwrap();
    let lines: Vec<_> = rest
        .lines()
        .take_while(|&line| line != "END")
        .filter(|line| !line.contains("[::]"))
        .filter(|line| !left_out.iter().any(|word| line.contains(word)))
        .collect();
    let site = lines
        .join("\n")
        .replace("127.0.0.1:50051", &format!("127.0.0.1:{server_port}"))
        .replace("listen 443", &format!("listen 127.0.0.1:{nginx_port}"))
        .replace("/etc/letsencrypt/live/games.example", folder);
    let temporary_paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {kind};"))
        .join(" ");
    let settings =
        "daemon off; master_process off; pid nginx.pid; events { worker_connections 900; }";
    format!("{settings} http {{ access_log off; {temporary_paths} {site} }}")
}

fn spawn_server(home: &TempHome, port: u16) -> KillOnDrop {
    let mut command = Command::new(Path::new(BINARY).with_file_name("sweepers-server"));
    command.args([
        "--listen",
        &format!("127.0.0.1:{port}"),
        "--client-ip-header",
        "x-forwarded-for",
        "--public-address",
        "games.example",
    ]);
    let server = KillOnDrop(
        command
            .envs(home.variables())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect(SETUP_HINT),
    );
    wait_for_port(port);
    server
}

#[test]
#[ignore = "needs nginx, which .ci/run installs"]
fn a_move_and_a_search_outlast_a_restart_of_the_server() {
    for (mut site, signal) in [
        (Site::as_in_the_manual(), "TERM"),
        (Site::with_nginx_s_defaults(), "KILL"),
    ] {
        site.home
            .run("create /a --mode co-op --board small.txt", "");
        let mut player = site.home.start("join /a --name ann");
        player.wait_for_line("safe cells left 17");
        let mut searcher = site.home.start("match --name bob");
        searcher.wait_for_line("Nobody else is searching");

        site.stop_server(signal);
        player.wait_for_line("Reconnecting");
        player.type_line("open 0 0");
        // Meanwhile nginx answers for the server.
        assert!(site.home.stderr_of("rooms").contains("proxy"));
        site.restart_server();
        player.wait_for_line("Opened");
        let _rival = site.home.start("match --name cy");
        searcher.wait_for_line("race");
    }
}

#[test]
#[ignore = "needs nginx, which .ci/run installs"]
fn a_frozen_client_goes_away_is_not_paired_and_comes_back() {
    let site = Site::as_in_the_manual();
    site.home
        .run("create /a --mode co-op --board small.txt", "");
    let mut player = site.home.start("join /a --name ann");
    player.wait_for_line("safe cells left 17");
    let mut searcher = site.home.start("match --name bob");
    searcher.wait_for_line("Nobody else is searching");
    let mut watcher = site.home.start("watch /a --json");
    watcher.wait_for_line("snapshot");

    send_signal(player.child.id(), "STOP");
    send_signal(searcher.child.id(), "STOP");
    watcher.wait_for_line(r#""away":true"#);
    let mut rival = site.home.start("match --name cy");
    // Had they been paired, this would never be printed.
    rival.wait_for_line("Nobody else is searching");
    send_signal(player.child.id(), "CONT");
    watcher.wait_for_line(r#""away":false"#);
}

#[test]
#[ignore = "needs nginx, which .ci/run installs"]
fn a_client_notices_a_frozen_server_although_nginx_answers_its_pings() {
    let site = Site::as_in_the_manual();
    let mut player = site.home.start("join");
    player.type_line("players").wait_for_line("(id 1, you");
    send_signal(site.server.0.id(), "STOP");
    assert!(
        player
            .wait_for_line("Reconnecting")
            .contains("has sent nothing for 12 s")
    );
    send_signal(site.server.0.id(), "CONT");
    player.wait_for_line("Connected again");
}

#[test]
#[ignore = "needs nginx, which .ci/run installs"]
fn more_bots_play_than_nginx_allows_streams_on_a_connection() {
    let site = Site::with_nginx_s_defaults();
    site.home.run("create /a --wait --max-players 200", "");
    site.home
        .start("bots /a --count 140")
        .wait_for_line("medium-140 has joined");
}

#[test]
#[ignore = "needs nginx, which .ci/run installs"]
fn a_browser_gets_the_page_and_a_feed_that_is_not_buffered() {
    let site = Site::as_in_the_manual();
    let curl = |host: &str, path: &str, arguments: &[&str]| {
        let output = Command::new("curl")
            .current_dir(site.home.path())
            .args(["--silent", "--include", "--noproxy", "*"])
            .args(["--max-time", "2", "--cacert", "fullchain.pem"])
            .args(["--header", &format!("Host: {host}")])
            .args(arguments)
            .arg(format!("https://127.0.0.1:{}{path}", site.nginx_port))
            .output()
            .unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    assert!(curl("games.example", "/room/a", &[]).contains("text/html"));
    assert!(curl("other.example", "/room/a", &[]).contains("--public-address"));

    // An empty request watches the lobby. The feed is still open when curl gives up.
    fs::write(site.home.path().join("request"), [0; 5]).unwrap();
    let content_type = "Content-Type: application/grpc-web+proto";
    let call = ["--header", content_type, "--data-binary", "@request"];
    let feed = curl("games.example", "/sweepers.v1.GameService/Watch", &call);
    assert!(feed.contains("lobby"), "{feed}");
}
