//! Kubernetes resources of `kind: Tool`: the tool is `spec`, named there or in `metadata`.

use super::dialect::{Dialect, IGNORED_KEYS, OUTPUT_KEYS, Spelling, Syntax};
use super::keys;
use crate::syntax::Node;

pub(super) static K8S: Dialect = Dialect {
    name: "k8s",
    signs: &[&["kind:", "tool$", "spec:"]],
    sure_signs: &[&["kind: tool", "type:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: keys::tool_description,
    prose: &[],
    ignored: &IGNORED_KEYS,
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::JsonSchema { claims: |entry, _| body(entry).is_some(), output_keys: &OUTPUT_KEYS },
};

pub(super) fn body(entry: Node<'_>) -> Option<Node<'_>> {
    if entry.str("kind") == Some("Tool") { entry.map("spec") } else { None }
}

pub(super) fn name(entry: Node<'_>) -> Option<Node<'_>> {
    body(entry)?;
    entry.map("metadata")?.get("name")
}
