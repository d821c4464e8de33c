//! Checks that the server reads PostgreSQL's connection options as psql does, by trying both.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use sweepers_api::pb;

use crate::support::*;

/// The password of the role `guarded`, which `.ci/postgres` makes.
const PASSWORD: &str = "who?what";

/// Environment variables as `VARIABLE=VALUE` pairs, and a connection string. Both go through [`expand`].
type Case = (&'static str, &'static str);

/// Replaces `$PORT` by PostgreSQL's port, `$DIR` by the folder with its socket and certificates, and
/// `$DB` by the name of the test's database.
fn expand(text: &str, db: &Database) -> String {
    let (server, name) = db.location.rsplit_once('/').unwrap();
    let folder = std::env::var("TEST_POSTGRES_DIR").unwrap();
    text.replace("$PORT", server.rsplit(':').next().unwrap())
        .replace("$DIR", &folder)
        .replace("$DB", name)
}

fn set_environment<'a>(
    command: &'a mut Command,
    variables: &str,
    db: &Database,
) -> &'a mut Command {
    let defaults = "PGUSER=sweepers PGPORT=$PORT PGDATABASE=$DB ";
    let variables = expand(&format!("{defaults}{variables}"), db);
    command
        .env("HOME", db.folder.path())
        .envs(variables.split(' ').filter_map(|pair| pair.split_once('=')))
}

fn psql_connects((variables, text): Case, db: &Database) -> bool {
    let mut psql = Command::new("psql");
    psql.args([
        "--no-psqlrc",
        "--no-password",
        "--command",
        "",
        &expand(text, db),
    ]);
    set_environment(&mut psql, variables, db)
        .output()
        .unwrap()
        .status
        .success()
}

/// Starts the server and stops it again. If it did not get as far as listening, returns what it printed.
fn server_connects((variables, text): Case, db: &Database) -> Result<(), String> {
    let mut server = binary(&expand(text, db));
    server
        .args(["--listen", "127.0.0.1:0"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut server = set_environment(&mut server, variables, db).spawn().unwrap();
    let listens = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .next()
        .is_some();
    _ = server.kill();
    let errors = String::from_utf8(server.wait_with_output().unwrap().stderr).unwrap();
    assert!(!errors.contains(PASSWORD));
    if listens { Ok(()) } else { Err(errors) }
}

fn assert_both_connect(cases: &[Case], db: &Database) {
    for &case in cases {
        assert!(psql_connects(case, db), "psql: {case:?}");
        assert_eq!(server_connects(case, db), Ok(()), "{case:?}");
    }
}

fn assert_both_fail(cases: &[Case], db: &Database) {
    for &case in cases {
        assert!(!psql_connects(case, db), "psql: {case:?}");
        assert!(server_connects(case, db).is_err(), "{case:?}");
    }
}

#[test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
fn the_server_connects_where_psql_does() {
    let db = Database::postgres();
    // This host accepts connections, and never answers them.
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
    assert_both_connect(&cases, &db);

    let passfile = db.folder.path().join(".pgpass");
    fs::write(&passfile, format!("localhost:*:*:guarded:{PASSWORD}\n")).unwrap();
    fs::set_permissions(
        &passfile,
        std::os::unix::fs::PermissionsExt::from_mode(0o600),
    )
    .unwrap();
    assert_both_connect(&[("", "host=localhost user=guarded")], &db);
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
    assert_both_fail(&cases, &db);

    let own = db.folder.path().join(".postgresql");
    fs::create_dir(&own).unwrap();
    fs::copy(
        Path::new(&expand("$DIR/other.crt", &db)),
        own.join("root.crt"),
    )
    .unwrap();
    assert_both_fail(&[("", "host=localhost sslmode=require")], &db);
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

/// Variables that lead to the second server of `.ci/postgres`, whose certificate is X.509 version 1.
fn version_1_server() -> &'static str {
    let port = std::env::var("TEST_POSTGRES_V1_PORT").unwrap();
    format!("PGPORT={port} PGDATABASE=postgres").leak()
}

#[test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
fn a_version_1_certificate_encrypts_where_no_verification_is_asked_for() {
    let db = Database::postgres();
    // Channel binding needs TLS, so these cannot succeed by falling back to plain text.
    let only_tls = "PGUSER=guarded PGPASSWORD=who?what PGCHANNELBINDING=require";
    let variables: &str = format!("{} {only_tls}", version_1_server()).leak();
    let cases = [
        "host=localhost sslmode=require",
        "host=localhost sslmode=prefer",
        "host=localhost sslmode=prefer sslrootcert=$DIR/root.crt",
    ];
    assert_both_connect(&cases.map(|text| (variables, text)), &db);
}

#[test]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
fn a_version_1_certificate_is_refused_with_the_remedy_where_it_must_be_verified() {
    let db = Database::postgres();
    for text in [
        "host=localhost sslmode=verify-full",
        "host=localhost sslmode=verify-full sslrootcert=$DIR/root.crt",
        "host=localhost sslmode=verify-ca sslrootcert=$DIR/root.crt",
        "host=localhost sslmode=require sslrootcert=$DIR/root.crt",
    ] {
        let refusal = server_connects((version_1_server(), text), &db).unwrap_err();
        assert!(refusal.contains("X.509 version 1"), "{text}: {refusal}");
        assert!(refusal.contains("subjectAltName"), "{text}: {refusal}");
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
        db.run(&expand(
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
