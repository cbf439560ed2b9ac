//! The general reader, for the tools that people write without a framework's syntax.

mod convention;
mod forms;
mod keys;
mod markers;
mod parameter;
mod read;
mod type_names;

pub use convention::Convention;
pub(super) use convention::{infer_convention, spelling};
pub(super) use forms::{lists_parameters, only_schema};
pub(super) use keys::{OUTPUT_KEYS, description, is_contract_key, is_described, is_identifier, name};
pub(super) use markers::{MARKERS, Marker, is_marked_key, marker_of};
pub(super) use read::{input, output};

use self::forms::{Evidence, Parameters};
use super::json_schema;
use super::registry::{Dialect, Sign, Spelling, Syntax};
use crate::syntax::Node;

pub(super) static SHAPE: Dialect = Dialect {
    name: "shape",
    signs: &[&["tools:|tool:|tool_spec:"]],
    sure_signs: &[],
    wrappers: &["tool_spec"],
    provider: |_, _| None,
    description,
    prose: &[],
    ignored: &json_schema::IGNORED,
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::Shape,
};

/// What a file shows whose root is a tool.
pub(super) const ONE_TOOL: Sign = &["description:|desc:", "name:"];

/// What a file shows that may hold tools. The first term stands for the place.
pub(super) const HINT: Sign = &[
    "tools:|tool:",
    "description:|desc:",
    "parameters:|params:|arguments:|inputs:|input_schema:|inputschema:|args: name:|schema:",
];

pub(super) fn states_parameters(body: Node<'_>) -> bool {
    Parameters::of(body).evidence() > Evidence::None
}

/// Whether an entry of a place for tools has a name. `key` is its own, if it has one.
fn has_name(key: &str, body: Node<'_>) -> bool {
    let is_keyed = is_identifier(key) && !is_contract_key(key) && !super::place::holds_schemas(key);
    is_keyed || (key.is_empty() && name(body).is_some())
}

/// Whether an entry of a place for tools has a name, a description and parameters.
pub(super) fn is_tool(key: &str, entry: Node<'_>) -> bool {
    let body = json_schema::body_of(entry);
    let is_program_name = || name(body).is_some_and(|name| !is_identifier(name.text()));
    is_described(body)
        && has_name(key, body)
        && match Parameters::of(body).evidence() {
            Evidence::None => false,
            Evidence::Names => !is_program_name(),
            Evidence::Typed => true,
        }
}

/// Whether an entry has a name, and either a description or what may be parameters.
pub(super) fn may_be_tool(key: &str, entry: Node<'_>) -> bool {
    let body = json_schema::body_of(entry);
    let has_parameters = || {
        let parameters = Parameters::of(body);
        let holds_entries = |stray: &Node<'_>| {
            stray.key_text().starts_with("param") && stray.entries().any(|(_, own)| own.is_map())
        };
        parameters.evidence() > Evidence::None || parameters.strays.iter().any(holds_entries)
    };
    has_name(key, body) && (is_described(body) || has_parameters())
}

/// Whether a document has a name, a description and parameters, and is no resource, GitHub action or user of tools.
pub(super) fn is_one_tool(root: Node<'_>) -> bool {
    is_described(root)
        && states_parameters(root)
        && !["apiVersion", "runs", "tools"].iter().any(|key| root.has(key))
}
