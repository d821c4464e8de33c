//! PostgreSQL's options, tried on psql and on the server side by side.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use sweepers_api::pb;

use crate::support::*;

/// The password of the role `guarded`, which `.ci/postgres` makes.
const PASSWORD: &str = "who?what";

/// `VARIABLE=VALUE` pairs, and a connection string. In both, `$PORT` is the server's port and
/// `$DIR` its folder, with its socket and the certificates.
type Case = (&'static str, &'static str);

fn filled(text: &str, db: &Database) -> String {
    let (server, name) = db.location.rsplit_once('/').unwrap();
    let folder = std::env::var("TEST_POSTGRES_DIR").unwrap();
    text.replace("$PORT", server.rsplit(':').next().unwrap())
        .replace("$DIR", &folder)
        .replace("$DB", name)
}

fn prepare<'a>(command: &'a mut Command, variables: &str, db: &Database) -> &'a mut Command {
    let usual = "PGUSER=sweepers PGPORT=$PORT PGDATABASE=$DB ";
    let variables = filled(&format!("{usual}{variables}"), db);
    command
        .env("HOME", db.folder.path())
        .envs(variables.split(' ').filter_map(|it| it.split_once('=')))
}

fn psql_connects((variables, text): Case, db: &Database) -> bool {
    let mut psql = Command::new("psql");
    psql.args([
        "--no-psqlrc",
        "--no-password",
        "--command",
        "",
        &filled(text, db),
    ]);
    prepare(&mut psql, variables, db)
        .output()
        .unwrap()
        .status
        .success()
}

/// The error is what it printed.
fn server_connects((variables, text): Case, db: &Database) -> Result<(), String> {
    let mut server = binary(&filled(text, db));
    server
        .args(["--listen", "127.0.0.1:0"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut server = prepare(&mut server, variables, db).spawn().unwrap();
    let listens = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .next()
        .is_some();
    _ = server.kill();
    let errors = String::from_utf8(server.wait_with_output().unwrap().stderr).unwrap();
    assert!(!errors.contains(PASSWORD));
    if listens { Ok(()) } else { Err(errors) }
}

fn assert_both(connect: bool, cases: &[Case], db: &Database) {
    for &case in cases {
        assert_eq!(psql_connects(case, db), connect, "psql: {case:?}");
        let connected = server_connects(case, db);
        assert_eq!(connected.is_ok(), connect, "{case:?}: {connected:?}");
    }
}

#[test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
fn the_server_connects_where_psql_does() {
    let db = Database::postgres();
    // It takes connections, and never answers them.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let two_hosts = format!(
        "host=127.0.0.1,127.0.0.1 port={},$PORT connect_timeout=2",
        silent.local_addr().unwrap().port()
    );
    let cases = [
        ("", "postgres://?host=$DIR&sslmode=require"),
        ("", "hostaddr=127.0.0.1 sslmode=require"),
        (
            "",
            "postgres://guarded:who?what@localhost?channel_binding=require",
        ),
        ("PGPASSWORD=who?what", "host=localhost user=guarded"),
        (
            "",
            "host=localhost sslmode=verify-full sslrootcert=$DIR/root.crt",
        ),
        (
            "PGSSLMODE=verify-ca PGSSLROOTCERT=$DIR/root.crt",
            "postgres://127.0.0.1",
        ),
        (
            "",
            "host=localhost sslmode=prefer sslrootcert=$DIR/other.crt",
        ),
        ("", two_hosts.leak()),
    ];
    assert_both(true, &cases, &db);

    let passfile = db.folder.path().join(".pgpass");
    fs::write(&passfile, format!("localhost:*:*:guarded:{PASSWORD}\n")).unwrap();
    fs::set_permissions(
        &passfile,
        std::os::unix::fs::PermissionsExt::from_mode(0o600),
    )
    .unwrap();
    assert_both(true, &[("", "host=localhost user=guarded")], &db);
}

#[test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
fn the_server_is_refused_where_psql_is() {
    let db = Database::postgres();
    let cases = [
        ("", "host=localhost sslmode=verify-ca"),
        (
            "",
            "host=127.0.0.1 sslmode=verify-full sslrootcert=$DIR/root.crt",
        ),
        (
            "",
            "hostaddr=127.0.0.1 sslmode=verify-full sslrootcert=$DIR/root.crt",
        ),
        (
            "PGSSLMODE=verify-full PGSSLROOTCERT=$DIR/other.crt",
            "postgres://localhost",
        ),
        (
            "",
            "host=localhost user=guarded password=who?what sslmode=disable channel_binding=require",
        ),
        ("", "host=localhost user=guarded password=who?whatever"),
    ];
    assert_both(false, &cases, &db);

    let own = db.folder.path().join(".postgresql");
    fs::create_dir(&own).unwrap();
    fs::copy(
        Path::new(&filled("$DIR/other.crt", &db)),
        own.join("root.crt"),
    )
    .unwrap();
    assert_both(false, &[("", "host=localhost sslmode=require")], &db);
}

#[test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
fn what_is_not_supported_or_not_trusted_is_refused_by_name() {
    let db = Database::postgres();
    for (case, named) in [
        (("", "host=localhost sslrootcert=system"), "certificate"),
        (
            ("", "host=localhost sslrootcert=system sslmode=require"),
            "verify-full",
        ),
        (("PGSSLCRL=/revoked", "host=localhost"), "PGSSLCRL"),
        (("", "host=localhost gssencmode=require"), "gssencmode"),
        (("", "service=games"), "service"),
    ] {
        let refusal = server_connects(case, &db).unwrap_err();
        assert!(refusal.contains(named), "{case:?}: {refusal}");
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn synchronous_commit_is_raised_and_never_lowered() {
    for (default, used) in [
        ("off", "on"),
        ("local", "on"),
        ("remote_apply", "remote_apply"),
    ] {
        let db = Database::postgres();
        db.run(&filled(
            &format!("ALTER DATABASE $DB SET synchronous_commit = {default}"),
            &db,
        ));
        let (_server, client) = start(&db.location).await;
        db.run(&format!(
            "ALTER TABLE log ADD CHECK (current_setting('synchronous_commit') = '{used}')"
        ));
        client.host(coop(), SMALL).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_query_that_times_out_leaves_no_backend_behind() {
    let db = Database::postgres();
    let (_server, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    db.run(
        "CREATE FUNCTION hang() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(3600); END';
         CREATE TRIGGER hang BEFORE INSERT ON log EXECUTE FUNCTION hang()",
    );
    ann.call(pb::FlagRequest::default()).await.unwrap_err();
    let hanging = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    eventually(async || (db.count(hanging) == 0).then_some(())).await;
}
