//! The language server. One thread reads the input, one runs the handlers in order, and all that
//! parses or asks git runs on a pool, so that a slow repository or request delays no other.

mod buffer;
mod changed_files;
mod checked;
mod checker;
mod diagnostics;
mod document;
mod locator;
mod methods;
mod open_file;
mod pending_edits;
mod probe;
mod project;
mod publisher;
mod repo_state;
mod search;
mod session;
#[cfg(test)]
mod tests;
mod transport;
mod typing;
mod watch;

pub use probe::has_tools;

use std::io::{Read, Write};

use crate::limits::STACK_BYTES;

/// Each reserves a large stack, and the address space may be capped.
const POOL_THREADS: usize = 8;

/// Serves until `exit` or the end of the input. Says whether `shutdown` came first.
pub fn serve(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> std::io::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .max_blocking_threads(POOL_THREADS)
        .thread_stack_size(STACK_BYTES)
        .build()?;
    let was_shut_down = runtime.block_on(async {
        let (service, socket) = methods::service();
        transport::run(service, socket, input, output).await
    });
    runtime.shutdown_background();
    was_shut_down
}
