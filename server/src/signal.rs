//! The operating system's requests to stop and to reload.

use futures_util::Stream;

/// Ends at SIGTERM or Ctrl-C. It listens from the moment of the call, not of the first poll.
#[cfg(unix)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Ends at Ctrl-C.
#[cfg(not(unix))]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

/// Yields at each SIGHUP, which from the moment of the call no longer ends the process.
#[cfg(unix)]
pub fn reload_signals() -> std::io::Result<impl Stream<Item = ()> + Unpin> {
    let mut hangups = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup())?;
    Ok(futures_util::stream::poll_fn(move |task| {
        hangups.poll_recv(task)
    }))
}

/// There is no such signal here.
#[cfg(not(unix))]
pub fn reload_signals() -> std::io::Result<impl Stream<Item = ()> + Unpin> {
    Ok(futures_util::stream::pending())
}
