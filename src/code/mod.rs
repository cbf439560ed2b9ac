//! Reads the tools that Python, TypeScript and Go source declares, without running it.
//!
//! `lower` turns each language into one small language, `eval` computes what that determines, `libraries` say what
//! schemas mean and `frameworks` what registers a tool. The result is JSON, with a map back to the code.

mod ast;
mod comments;
mod eval;
mod frameworks;
mod go_forms;
mod json;
mod libraries;
mod listed;
mod lower;
mod other_languages;
mod pairing;
mod project;
mod reading;
mod reconcile;
mod render;
mod resolve;
mod signs;
mod survey;
mod tier;
mod unknown_parts;

pub use comments::{directive_comments, directive_comments_in};
pub use json::PLACEHOLDER_START;
pub use listed::{LENGTH_KEY, UNLISTED_KEY};
pub use lower::parse;
pub use other_languages::{OtherLanguage, mentions_mcp};
pub use pairing::{FileTools, pair_tools};
pub use project::{MAX_SOURCE_BYTES, ModuleCache, Project, folders_of};
pub use reading::{CodeTool, Reading, Unreadable};
pub use reconcile::reconcile_namesakes;
pub use render::{SourceMap, UNKNOWN_KEYWORD, render};
pub use survey::{Survey, bears_on_code};
pub use tier::Tier;

use crate::error::{Error, ErrorKind};
use crate::limits::STACK_BYTES;

/// The evaluator recurses, and a caller of the library may have a small stack.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Error> {
    let result = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.ok()?.join().ok()
    });
    result.ok_or_else(|| Error::new(ErrorKind::Limit, "the source code could not be evaluated"))
}
