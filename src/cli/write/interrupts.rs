//! Holds back Ctrl-C while files are written, so that the writer can stop where nothing is half done.

use std::io;

use futures::FutureExt;
use tokio::runtime::{Builder, Runtime};
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlC as Signal, ctrl_c};

/// Once one has been made, these signals no longer end the process. Make it when little work is left.
pub(super) struct Interrupts {
    signals: Vec<Signal>,
    runtime: Runtime,
}

#[cfg(unix)]
fn listen() -> io::Result<Vec<Signal>> {
    [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].into_iter().map(signal).collect()
}

#[cfg(windows)]
fn listen() -> io::Result<Vec<Signal>> {
    Ok(vec![ctrl_c()?])
}

impl Interrupts {
    pub fn hold_back() -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let signals = runtime.block_on(async { listen() })?;
        Ok(Self { signals, runtime })
    }

    pub fn was_received(&mut self) -> bool {
        self.runtime.block_on(async {
            // The runtime takes in signals only while no task is running.
            tokio::task::yield_now().await;
            self.signals.iter_mut().any(|signal| signal.recv().now_or_never().is_some())
        })
    }
}
