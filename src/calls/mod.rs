//! Recorded tool calls: found by their shape in logs, traces and evaluations, and replayed against
//! the old and the new schema.

mod batches;
mod call;
mod duplicates;
mod finder;
mod namespace;
mod partial_args;
mod position;
mod records;
mod refusals;
mod replay;
mod shapes;
mod stream;
mod traces;
mod window;

pub use call::Call;
pub use duplicates::SeenCalls;
pub use finder::{Finder, is_cassette};
pub use records::read_log;
pub use replay::{Replay, Verdict};

/// What one change does to the recorded calls of its tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallCount {
    /// How many of them it breaks.
    pub failed: usize,
    /// How many distinct calls the old schema took.
    pub total: usize,
    /// Where the first that fails is, as `file:line`.
    pub first: Option<String>,
}

impl CallCount {
    pub(crate) fn to_json(&self) -> serde_json::Value {
        serde_json::json!({"failed": self.failed, "total": self.total, "first": self.first})
    }
}

impl std::fmt::Display for CallCount {
    /// `breaks 14 of 200 recorded calls, first at logs/a.jsonl:7`.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "breaks {} of {}", self.failed, crate::text::count(self.total, "recorded call"))?;
        if let Some(first) = &self.first {
            write!(f, ", first at {first}")?;
        }
        Ok(())
    }
}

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
