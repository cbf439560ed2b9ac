//! The general reader, for the tools that people write without a framework's syntax.

mod forms;
mod object;
mod parameters;
mod read;
mod required;
mod type_names;

pub(super) use forms::lists_parameters;
pub(super) use parameters::only_schema;
pub(super) use read::{input, output};
pub(super) use required::{infer_convention, spelling};

use self::forms::Evidence;
use self::parameters::Parameters;
use super::dialect::{Dialect, IGNORED_KEYS, Sign, Spelling, Syntax};
use super::keys;
use super::place::is_set_aside;
use crate::syntax::Node;

pub(super) static SHAPE: Dialect = Dialect {
    name: "shape",
    signs: &[&["tools:|tool:|tool_spec:"]],
    sure_signs: &[],
    wrappers: &["tool_spec"],
    provider: |_, _| None,
    description: keys::tool_description,
    prose: &[],
    ignored: &IGNORED_KEYS,
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::Shape,
};

/// What a file shows whose root is a tool.
pub(super) const ONE_TOOL: Sign = &["description:|desc:", "name:|id:"];

/// What a file shows that may hold tools. A file that is named for tools need not show the first term.
pub(super) const HINT: Sign = &[
    "tools:|tool:",
    "description:|desc:",
    "parameters:|params:|arguments:|inputs:|input_schema:|inputschema:|args: name:|schema:",
];

/// Root keys of documents that have a name, a description and parameters, and are no tool: a Kubernetes resource,
/// a GitHub action, a user of tools, and the descriptors of CWL, StackStorm and Boutiques.
const KEYS_OF_OTHER_DOCUMENTS: [&str; 6] =
    ["apiVersion", "runs", "tools", "cwlVersion", "runner_type", "command-line"];

pub(super) fn states_parameters(body: Node<'_>) -> bool {
    Parameters::of(body).evidence() > Evidence::None
}

/// `key` is the entry's key, or empty for an item of a list.
fn has_name(key: &str, body: Node<'_>) -> bool {
    if key.is_empty() {
        return keys::tool_name(body).is_some() || keys::tool_id(body).is_some();
    }
    keys::is_identifier(key) && !keys::is_contract_key(key) && !keys::holds_schemas(key)
}

/// Whether an entry of a collection of tools has a name and parameters, and enough else to be no program.
pub(super) fn is_tool(key: &str, body: Node<'_>) -> bool {
    if !has_name(key, body) {
        return false;
    }
    let parameters = Parameters::of(body);
    match parameters.evidence() {
        Evidence::None => false,
        Evidence::Names => {
            keys::is_described(body)
                && keys::tool_name(body).is_none_or(|name| keys::is_identifier(name.text()))
        }
        Evidence::Typed if keys::is_described(body) => true,
        // With no description, it could also be a schema that the tools share.
        Evidence::Typed => parameters.has_known_type() && !keys::is_object_schema(body) && !is_set_aside(key),
    }
}

/// Whether an entry has a name, a description and typed parameters.
pub(super) fn is_typed_tool(key: &str, body: Node<'_>) -> bool {
    let is_schema = !key.is_empty() && keys::is_object_schema(body);
    keys::is_described(body) && has_name(key, body) && !is_schema && Parameters::of(body).has_known_type()
}

/// Whether an entry has a name, and either a description or what may be parameters.
pub(super) fn may_be_tool(key: &str, body: Node<'_>) -> bool {
    if !has_name(key, body) {
        return false;
    }
    // As `schema_class: SearchArgs` does.
    let names_a_schema = body.entries().any(|(key, value)| {
        value.as_str().is_some()
            && (key.starts_with("schema_") || key.ends_with("_schema"))
            && key != "schema_version"
    });
    if keys::is_described(body) || names_a_schema {
        return true;
    }
    let parameters = Parameters::of(body);
    parameters.evidence() > Evidence::None
        || parameters.unknown.iter().any(|value| {
            value.key_text().starts_with("param") && value.entries().any(|(_, entry)| entry.is_map())
        })
}

/// Whether an entry has a name, a description, and a template with a `{placeholder}`.
pub(super) fn is_described_template(key: &str, body: Node<'_>) -> bool {
    has_name(key, body)
        && keys::is_described(body)
        && body.entries().any(|(_, value)| read::has_placeholder(value.text()))
}

fn is_other_document(root: Node<'_>) -> bool {
    KEYS_OF_OTHER_DOCUMENTS.iter().any(|key| root.has(key))
}

/// Whether a document is one tool, given that its path allows that.
pub(super) fn is_one_tool(root: Node<'_>) -> bool {
    !is_other_document(root) && is_typed_tool("", root)
}

/// Whether a document has a description and parameters, though they may have no types.
pub(super) fn may_be_one_tool(root: Node<'_>) -> bool {
    !is_other_document(root) && keys::is_described(root) && states_parameters(root)
}
