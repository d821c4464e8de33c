//! Starting and stopping a server.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use futures_util::FutureExt;
use sweepers_api::pb;
use sweepers_api::pb::admin_service_server::AdminServiceServer;
use sweepers_api::pb::game_service_server::GameServiceServer;
use tokio::net::{TcpListener, TcpSocket};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tonic::transport::{Identity, ServerTlsConfig};
use tower::util::MapRequestLayer;

use crate::context::Context;
use crate::service::Service;
use crate::{Config, caller, listener, metrics, upkeep, web};

/// A peer that has vanished loses its feeds within twice this.
const KEEPALIVE: Duration = Duration::from_secs(20);
/// The feeds that an address may have by default leave room beside them for moves.
const STREAMS_PER_CONNECTION: u32 = 1_024;
/// Bounds a request whose body never arrives. It does not apply to a stream's messages.
const CALL_TIMEOUT: Duration = Duration::from_secs(60);
/// Connections that wait to be accepted, as when everyone returns after a restart.
const BACKLOG: u32 = 4_096;
/// The four waits of a shutdown come to under 5 s.
const SHUTDOWN_STEP: Duration = Duration::from_millis(1_100);

/// A running server. Dropping it begins its shutdown.
pub struct Server {
    address: SocketAddr,
    metrics_address: Option<SocketAddr>,
    context: Arc<Context>,
    finished: JoinHandle<()>,
}

impl Server {
    /// Opens the database, and returns once the server takes calls.
    #[inline(never)]
    pub fn start(config: Config) -> impl Future<Output = anyhow::Result<Self>> + Send {
        // Without the box, every crate that calls this would compile the whole server again.
        Self::launch(config).boxed()
    }

    async fn launch(mut config: Config) -> anyhow::Result<Self> {
        config.check()?;
        let web = web::layer(&config.web_origin)?;
        let mut builder = tonic::transport::Server::builder()
            .http2_keepalive_interval(Some(KEEPALIVE))
            .http2_keepalive_timeout(Some(KEEPALIVE))
            .max_concurrent_streams(STREAMS_PER_CONNECTION)
            .accept_http1(web.is_some())
            .timeout(CALL_TIMEOUT);
        if let Some((cert, key)) = config.tls_cert.as_ref().zip(config.tls_key.as_ref()) {
            let read = |path| {
                std::fs::read(path).with_context(|| format!("cannot read {}", std::path::Path::display(path)))
            };
            let tls = ServerTlsConfig::new().identity(Identity::from_pem(read(cert)?, read(key)?));
            builder = builder.tls_config(tls).context("cannot use the TLS certificate and key")?;
        }
        let listener = bind(config.listen)?;
        let scrapes = config.metrics_listen.map(bind).transpose()?;
        let (address, metrics_address) =
            (listener.local_addr()?, scrapes.as_ref().map(TcpListener::local_addr).transpose()?);
        config.listen = address;
        let context = Context::open(&config).await?;

        let (reporter, health) = tonic_health::server::health_reporter();
        upkeep::report(&reporter, true).await;
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(pb::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let (service, max_bytes) = (Service(context.clone()), config.limits.max_request_bytes);
        let serving = builder
            .layer(tower::util::option_layer(web))
            .layer(MapRequestLayer::new(|request: hyper::Request<tonic::body::Body>| {
                caller::link(request.extensions()).inspect(|link| link.note_call());
                request
            }))
            .add_service(GameServiceServer::new(service.clone()).max_decoding_message_size(max_bytes))
            .add_service(AdminServiceServer::new(service).max_decoding_message_size(max_bytes))
            .add_service(health.max_decoding_message_size(max_bytes))
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?)
            .serve_with_incoming_shutdown(
                listener::incoming(listener, context.clone()),
                context.stopping.clone().cancelled_owned(),
            );
        let serving = tokio::spawn(serving);
        if let Some(scrapes) = scrapes {
            tokio::spawn(
                context.stopping.clone().run_until_cancelled_owned(metrics::serve(scrapes, context.clone())),
            );
        }
        let finished = tokio::spawn({
            let context = context.clone();
            async move {
                upkeep::run(&context, &reporter, config.retention_days).await;
                // Rooms end their feeds, without which connections would never finish.
                context.tasks.close();
                _ = timeout(SHUTDOWN_STEP, context.tasks.wait()).await;
                if let Some(cluster) = &context.cluster {
                    _ = timeout(SHUTDOWN_STEP, cluster.resign(&context.store)).await;
                }
                _ = timeout(SHUTDOWN_STEP, serving).await;
                context.stopped.cancel();
                _ = timeout(SHUTDOWN_STEP, context.store.close()).await;
            }
        });
        Ok(Self { address, metrics_address, context, finished })
    }

    /// Where it takes calls.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where it serves metrics, if it does.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    /// Ends the feeds with `UNAVAILABLE` and closes the database, within 5 s.
    pub async fn stop(mut self) {
        self.context.stopping.cancel();
        _ = (&mut self.finished).await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.context.stopping.cancel();
    }
}

fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would let two servers share a port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().with_context(|| format!("cannot listen on {address}"))
}
