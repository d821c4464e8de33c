//! Serving over TLS, and replacing the certificate while the server runs.

use std::fs;
use std::sync::Arc;

#[cfg(unix)]
use sweepers_api::Client;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::protocol::empty_frame;
use crate::support::*;

#[tokio::test]
async fn tls_serves_those_who_trust_its_certificate() {
    let certificate = Certificate::generate();
    let (server, without_tls) = start_with(":memory:", |config| certificate.install(config)).await;

    let trusting = certificate.trusting_client(server.address());
    let ann = trusting.host(coop(), SMALL).await;
    assert_eq!(ann.open(0, 0).await.score, 9);

    let trusting_another = Certificate::generate().trusting_client(server.address());
    let error = trusting_another.look().await.unwrap_err();
    assert!(error.message().contains("certificate"));

    assert!(without_tls.look().await.is_err());
}

#[tokio::test]
async fn with_tls_a_page_can_call_over_http_1() {
    let folder = tempfile::tempdir().unwrap();
    let certified = rcgen::generate_simple_self_signed(["games.test".to_owned()]).unwrap();
    let pem_file = folder.path().join("both.pem");
    fs::write(
        &pem_file,
        certified.cert.pem() + &certified.signing_key.serialize_pem(),
    )
    .unwrap();
    let (server, _) = start_with(":memory:", |config| {
        config.tls_cert = Some(pem_file.clone());
        config.tls_key = Some(pem_file);
        config.public_address = Some("games.test".parse().unwrap());
        config.web_origin = vec!["https://Page.test:443/".to_owned()];
    })
    .await;

    // Connect as a browser does that speaks only HTTP/1.1.
    let mut roots = rustls::RootCertStore::empty();
    roots.add(certified.cert.der().clone()).unwrap();
    #[allow(deprecated)]
    let mut tls = rustls::ClientConfig::builder()
        .with_root_certificates(roots)
        .with_no_client_auth();
    tls.alpn_protocols = vec![b"http/1.1".to_vec()];
    let socket = TcpStream::connect(server.address()).await.unwrap();
    let connector = tokio_rustls::TlsConnector::from(Arc::new(tls));
    let mut socket = connector
        .connect("games.test".try_into().unwrap(), socket)
        .await
        .unwrap();

    let head = "POST /sweepers.v1.GameService/Ping HTTP/1.1\r\nHost: games.test\r\nOrigin: https://page.test\r\n\
        Content-Type: application/grpc-web+proto\r\nContent-Length: 5\r\nConnection: close\r\n\r\n";
    socket
        .write_all(&[head.as_bytes(), &empty_frame()].concat())
        .await
        .unwrap();

    let mut reply = Vec::new();
    _ = with_timeout(socket.read_to_end(&mut reply)).await;
    let reply = String::from_utf8_lossy(&reply);
    assert!(reply.contains("allow-origin: https://page.test"), "{reply}");
    assert!(reply.contains("grpc-status:0"), "{reply}");
}

#[cfg(unix)]
#[tokio::test]
async fn sighup_takes_a_good_certificate_and_keeps_the_old_one_for_a_bad_one() {
    let folder = tempfile::tempdir().unwrap();
    let pem_file = folder.path().join("both.pem");
    let log = folder.path().join("log");
    let write_certificate = |expiry_year| {
        let mut params = rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        let key = rcgen::KeyPair::generate().unwrap();
        params.not_after = rcgen::date_time_ymd(expiry_year, 1, 1);
        let certificate = params.self_signed(&key).unwrap().pem();
        fs::write(&pem_file, certificate.clone() + &key.serialize_pem()).unwrap();
        certificate
    };
    let wait_for_log =
        async |text| eventually(async || fs::read_to_string(&log).unwrap().find(text)).await;

    write_certificate(2001);
    let mut command = binary(":memory:");
    command
        .args(["--listen", "127.0.0.1:0", "--log", "info"])
        .stderr(fs::File::create(&log).unwrap());
    let server = ServerProcess::spawn(
        command
            .env("SWEEPERS_TLS_CERT", &pem_file)
            .env("SWEEPERS_TLS_KEY", &pem_file),
    );
    wait_for_log("the TLS certificate has expired").await;

    let good = write_certificate(2999);
    let address = format!("https://{}", server.address).parse().unwrap();
    server.signal("HUP");
    wait_for_log("reloaded").await;

    fs::write(&pem_file, "half written").unwrap();
    server.signal("HUP");
    wait_for_log("the old certificate stays in use").await;

    Client::new(&address, Some(good.as_bytes()))
        .unwrap()
        .look()
        .await
        .unwrap();
}
