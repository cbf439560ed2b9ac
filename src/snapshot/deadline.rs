//! How long to wait for a server.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::Failure;

/// The deadline, and the user's signals. A server in its own process group does not get the
/// terminal's Ctrl-C, so toolwatch has to outlive the signal and end the server itself.
pub(super) struct Deadline {
    started: Instant,
    limit: Duration,
    #[cfg(unix)]
    signals: Vec<tokio::signal::unix::Signal>,
}

impl Deadline {
    #[cfg(unix)]
    pub fn new(limit: Duration) -> Result<Self, Failure> {
        use tokio::signal::unix::{SignalKind, signal};
        let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
        let signals = kinds.into_iter().map(signal).collect::<Result<_, _>>();
        let signals = signals.map_err(|error| Failure::new(format!("cannot watch for signals: {error}")))?;
        Ok(Self { started: Instant::now(), limit, signals })
    }

    #[cfg(not(unix))]
    pub fn new(limit: Duration) -> Result<Self, Failure> {
        Ok(Self { started: Instant::now(), limit })
    }

    #[cfg(unix)]
    async fn interrupted(&mut self) {
        futures::future::select_all(self.signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    }

    #[cfg(not(unix))]
    async fn interrupted(&mut self) {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
    }

    pub fn limit(&self) -> Duration {
        self.limit
    }

    /// Ends when the time is up or a signal comes.
    pub async fn expired(&mut self) -> Failure {
        match timeout(self.limit.saturating_sub(self.started.elapsed()), self.interrupted()).await {
            Ok(()) => Failure::interruption(),
            Err(_) => Failure::new(format!(
                "timed out: the server had not listed its tools after {} s (--timeout gives it longer)",
                self.limit.as_secs_f64()
            )),
        }
    }
}
