//! A server that runs as a child process, and is gone afterwards with all that it started.

use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::time::{sleep, timeout};

use super::launch::Launch;
use super::lines::Lines;
use super::session::{Deadline, Handshake, converse};
use super::{Failure, Snapshot};

/// How long a server gets at each step of being stopped.
const GRACE: Duration = Duration::from_millis(500);
const STDERR_BYTES: usize = 16 * 1024;

/// A process group, or a job on Windows: launchers such as `npx` run the server as their own child.
struct ProcessGroup(Box<dyn ChildWrapper>);

impl ProcessGroup {
    fn start(launch: &Launch) -> std::io::Result<Self> {
        let mut command = launch.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        command.spawn().map(Self)
    }

    /// How the first process ended, whatever the others do.
    async fn exit(&mut self) -> Option<ExitStatus> {
        self.0.inner_mut().wait().await.ok()
    }

    /// Ends only if the server fails. Its output may never end, if a child of its holds the pipe.
    async fn crash(&mut self) -> Failure {
        if self.exit().await.is_none_or(|status| status.success()) {
            std::future::pending::<()>().await;
        }
        // What it wrote before may still be in the pipe.
        sleep(GRACE).await;
        Failure { is_disconnection: true, ..Failure::default() }
    }

    /// Its input is closed by now. Gives the exit status if that was enough.
    async fn stop(mut self) -> Option<ExitStatus> {
        let status = timeout(GRACE, self.exit()).await.ok().flatten();
        #[cfg(unix)]
        if self.0.signal(rustix::process::Signal::TERM.as_raw()).is_ok() {
            let _ = timeout(GRACE, self.exit()).await;
        }
        let _ = self.0.start_kill();
        let _ = timeout(GRACE, self.exit()).await;
        status
    }
}

/// Reads all along, or a talkative server would block on a full pipe.
async fn keep_end(stderr: &mut ChildStderr, end: &mut Vec<u8>) {
    let mut chunk = [0; 8192];
    while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
        end.extend_from_slice(&chunk[..length]);
        end.drain(..end.len().saturating_sub(STDERR_BYTES));
    }
}

/// A line whose start was dropped is left out: the rest of a secret in it would not be found.
fn whole_lines(end: &[u8]) -> String {
    let text = String::from_utf8_lossy(end);
    match end.len() < STDERR_BYTES {
        true => text.into_owned(),
        false => text.split_once('\n').unwrap_or_default().1.to_owned(),
    }
}

async fn talk(
    mut group: ProcessGroup,
    handshake: Handshake,
    deadline: &mut Deadline,
) -> Result<Snapshot, Failure> {
    let error = Arc::new(OnceLock::new());
    let outcome = match group.0.stdin().take().zip(group.0.stdout().take()) {
        Some((stdin, stdout)) => tokio::select! {
            outcome = converse(Lines::new(stdin, stdout, Arc::clone(&error)), handshake) => outcome,
            failure = group.crash() => Err(failure),
            failure = deadline.expired() => Err(failure),
        },
        None => Err(Failure::new("cannot open pipes to the server")),
    };
    let status = group.stop().await;
    outcome.map_err(|failure| match (error.get(), status) {
        _ if !failure.is_disconnection => failure,
        (Some(error), _) => Failure { cause: error.clone(), ..failure },
        (None, Some(status)) => Failure {
            cause: format!("the server exited before it had listed its tools ({status})"),
            ..failure
        },
        (None, None) => failure,
    })
}

pub(super) async fn ask(
    launch: &Launch,
    handshake: Handshake,
    deadline: &mut Deadline,
) -> Result<Snapshot, Failure> {
    let mut group = ProcessGroup::start(launch).map_err(|error| {
        Failure::new(match error.kind() {
            std::io::ErrorKind::NotFound => "cannot start the server: no such program".to_owned(),
            _ => format!("cannot start the server: {error}"),
        })
    })?;
    let Some(mut stderr) = group.0.stderr().take() else {
        return talk(group, handshake, deadline).await;
    };
    let mut end = Vec::new();
    let listen = async {
        keep_end(&mut stderr, &mut end).await;
        std::future::pending().await
    };
    let outcome = tokio::select! {
        outcome = talk(group, handshake, deadline) => outcome,
        never = listen => never,
    };
    // The pipe ends when the last of the group is gone.
    let _ = timeout(GRACE, keep_end(&mut stderr, &mut end)).await;
    outcome.map_err(|failure| Failure { stderr: whole_lines(&end), ..failure })
}
