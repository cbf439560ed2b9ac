//! Recorded tool calls: found by their shape in logs, traces and evaluations, and replayed against
//! the old and the new schema.

mod call;
mod finder;
mod records;
mod replay;
mod seen;
mod shapes;
mod spans;
mod stream;

pub use call::Call;
pub use finder::{Finder, is_cassette};
pub use records::{Unreadable, read_log};
pub use replay::{Replay, Verdict};
pub use seen::Seen;

/// A call's name without what a client puts before it, as in `mcp__shop__refund`.
pub fn without_prefix(name: &str) -> &str {
    let name = name.strip_prefix("functions.").unwrap_or(name);
    match name.strip_prefix("mcp__").unwrap_or(name).split_once("__") {
        Some((server, tool)) if !server.is_empty() && !tool.is_empty() => tool,
        _ => name,
    }
}

#[cfg(test)]
mod tests;
