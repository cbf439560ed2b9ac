//! How tools are declared in data files. A framework with a syntax of its own is a [`Dialect`]; what people write
//! without one is read by `shape`.
//!
//! Each module uses only those in earlier lines:
//!
//! 1. `keys`, `context`, `convention`, `dialect`, `tool`, `scope`, `param_list`: the parts that dialects share.
//! 2. A file for each framework, and `markers` for those that need no reader.
//! 3. `place` and `shape`: where tools stand, and the general reader.
//! 4. `registry`, `json_schema`, `read`: which dialect an entry is in, and its contract.
//! 5. `walk`, `access`, `mcp_lists`, `search`, `prefilter`, `file`, `outcome`: the tools of a whole file.

mod access;
mod anthropic;
mod bedrock;
mod code;
mod context;
mod convention;
mod dialect;
mod dify;
mod docker;
mod file;
mod gemini;
mod higress;
mod holmes;
mod ibmi;
mod json_schema;
mod k8s;
mod keys;
mod markers;
mod mcp;
mod mcp_entries;
mod mcp_lists;
mod openai;
mod openapi;
mod outcome;
mod param_list;
mod place;
mod plano;
mod prefilter;
mod read;
mod registry;
mod scope;
mod search;
mod shape;
mod swe_agent;
mod tool;
mod toolbox;
mod vscode;
mod walk;

pub use access::{NameList, Withheld};
pub use dialect::{Dialect, Spelling};
pub use file::{Prose, ToolFile};
pub use holmes::placeholders;
pub use mcp::SNAPSHOT_KEY;
pub use openai::namespace_name;
pub use outcome::ParseOutcome;
pub use place::{is_set_aside, lists_tools};
pub use prefilter::{may_hold_tools, shows_signs_of_tools};
pub use scope::{place_of, scope_of, toolset_name};
pub use search::search_under;
pub use tool::Tool;
