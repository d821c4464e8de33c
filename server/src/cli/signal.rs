//! The signals by which the operating system asks the process to stop or to reload.

use futures_util::Stream;

/// Returns a future that completes at SIGTERM or Ctrl-C. It listens from the moment of this call,
/// so a signal that arrives before the first poll is not lost.
#[cfg(unix)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Returns a future that completes at Ctrl-C.
#[cfg(not(unix))]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

/// Returns a stream that yields at each SIGHUP. After this call, SIGHUP no longer ends the process.
#[cfg(unix)]
pub fn reload_signals() -> std::io::Result<impl Stream<Item = ()> + Unpin> {
    let mut hangups = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup())?;
    Ok(futures_util::stream::poll_fn(move |context| {
        hangups.poll_recv(context)
    }))
}

/// Returns a stream that never yields, because only Unix has SIGHUP.
#[cfg(not(unix))]
pub fn reload_signals() -> std::io::Result<impl Stream<Item = ()> + Unpin> {
    Ok(futures_util::stream::pending())
}
