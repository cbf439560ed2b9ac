//! How tools are declared. A framework with a syntax of its own is a [`Dialect`]; what people write
//! without one is read by [`shape`].

mod access;
mod anthropic;
mod bedrock;
mod dify;
mod docker;
mod file;
mod gemini;
mod higress;
mod holmes;
mod ibmi;
mod json_schema;
mod k8s;
mod mcp;
mod openai;
mod outcome;
mod param_list;
mod place;
mod plano;
mod prefilter;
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
#[cfg(feature = "cli")]
pub use file::SNAPSHOT_KEY;
pub use file::{Prose, ToolFile};
pub use holmes::placeholders;
pub use openai::namespace_name;
pub use outcome::ParseOutcome;
pub use place::{is_set_aside, lists_tools};
pub use prefilter::{may_hold_tools, shows_signs_of_tools};
pub use registry::{Dialect, Spelling};
pub use scope::{place_of, scope_of, toolset_name};
pub use search::search_under;
pub use tool::Tool;
