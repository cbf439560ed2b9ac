//! Reads the tools that Python, TypeScript and Go source declares, without running it.
//!
//! `lower` turns each language into one small language, `eval` computes what that determines, `libraries` say what
//! schemas mean and `frameworks` what registers a tool. The result is JSON, with a map back to the code.

mod ast;
mod eval;
mod frameworks;
mod json;
mod libraries;
mod lower;
mod pairing;
mod project;
mod reading;
mod reconcile;
mod render;
mod resolve;
mod signs;
mod survey;

pub use pairing::{FileTools, pair_tools};
pub use project::{MAX_SOURCE_BYTES, ModuleCache, Project};
pub use reading::{CodeTool, Reading, Unreadable};
pub use render::{SourceMap, UNKNOWN_KEYWORD, render};
pub use survey::{Survey, bears_on_code};
