//! How each framework declares a tool. A dialect is one file here and one line in [`OWN_SYNTAX`]
//! or in `wrapped::FLAVOURS`. Shape decides, never a file's name.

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
mod plano;
mod prefilter;
mod scope;
mod search;
mod swe_agent;
mod toolbox;
mod vscode;

#[cfg(feature = "cli")]
pub use file::SNAPSHOT_KEY;
pub use file::ToolFile;
pub use holmes::placeholders;
pub use outcome::ParseOutcome;
pub use prefilter::{may_hold_tools, shows_signs_of_tools};
pub use scope::{place_of, scope_of};
pub use search::search_under;

use serde_json::Value;

use crate::contract::{Contract, Schemas};
use crate::syntax::{Node, NodeId};

/// The dialects that list parameters in their own syntax. The first to find tools in a document has it.
const OWN_SYNTAX: [&dyn Dialect; 8] = [
    &toolbox::Toolbox,
    &dify::Dify,
    &holmes::Holmes,
    &swe_agent::SweAgent,
    &plano::Plano,
    &higress::Higress,
    &docker::Docker,
    &ibmi::Ibmi,
];

/// Where a tool stands in its file. Its contract is read only when it is needed.
#[derive(Clone, Copy)]
pub struct Tool {
    pub dialect: &'static dyn Dialect,
    /// The list item, map entry or document that is the whole tool, wrapper included.
    pub entry: NodeId,
    /// The mapping that holds its description and parameters.
    pub body: NodeId,
    /// The scalar or key that is its name.
    pub name: NodeId,
    /// The alias through which this copy is reached, else `entry`.
    pub via: NodeId,
}

impl Tool {
    fn new(dialect: &'static dyn Dialect, entry: Node<'_>, body: Node<'_>, name: Node<'_>) -> Self {
        Self { dialect, entry: entry.id, body: body.target().id, name: name.id, via: entry.id }
    }

    /// A mapping with a `name`.
    fn named(dialect: &'static dyn Dialect, entry: Node<'_>) -> Option<Self> {
        let name = entry.get("name").filter(|name| name.is_scalar() && !name.text().is_empty())?;
        Some(Self::new(dialect, entry, entry, name))
    }

    /// A mapping under its name.
    fn keyed(dialect: &'static dyn Dialect, entry: Node<'_>) -> Option<Self> {
        Some(Self::new(dialect, entry, entry, entry.key().filter(|_| entry.is_map())?))
    }
}

/// How a dialect's own entries are edited.
#[derive(Clone, Copy)]
pub struct Spelling {
    /// The key on a parameter that says whether it is required, and its value for "yes".
    pub required: (&'static str, bool),
    /// The key of a parameter's description.
    pub description: &'static str,
    /// The key that can hide a parameter or a tool from the model.
    pub visibility: Option<&'static str>,
}

impl Spelling {
    const USUAL: Self = Self { required: ("required", true), description: "description", visibility: None };
}

pub trait Dialect: Sync {
    fn name(&self) -> &'static str;

    /// The entries of this document that are tools, if it has the dialect's shape.
    fn entries<'t>(&self, _document: Node<'t>) -> Vec<Node<'t>> {
        Vec::new()
    }

    /// The tool at `entry`, given that something shows it to be one: its document's shape, or a
    /// tool at that place on the other side.
    fn tool_at(&'static self, entry: Node<'_>) -> Option<Tool>;

    fn description<'t>(&self, body: Node<'t>) -> Option<Node<'t>> {
        body.get("description")
    }

    fn read(&self, tool: &Tool, schemas: &Schemas) -> Contract;

    /// Whether this key of a tool or a parameter is known to be no part of the contract.
    fn ignores(&self, _key: &str) -> bool {
        false
    }

    fn spelling(&self) -> Spelling {
        Spelling::USUAL
    }

    /// `entry` in the layout of `sibling`, as its key (if it needs one) and its value, for a
    /// dialect with several layouts. `None` if it can be copied as it is.
    fn relayout(&self, _entry: Node<'_>, _sibling: Node<'_>) -> Option<(Option<String>, Value)> {
        None
    }
}
