//! Kubernetes resources of `kind: Tool`: the tool is `spec`, named there or in `metadata`.

use super::registry::{Dialect, Spelling, Syntax};
use super::{json_schema, shape};
use crate::syntax::Node;

pub(super) static K8S: Dialect = Dialect {
    name: "k8s",
    signs: &[&["kind:", "tool$", "spec:"]],
    sure_signs: &[&["kind: tool", "type:"]],
    wrappers: &[],
    provider: |_, _| None,
    description: shape::description,
    prose: &[],
    ignored: &json_schema::IGNORED,
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::JsonSchema {
        claims: |entry, _| body(entry).is_some(),
        output_keys: &json_schema::OUTPUT_KEYS,
    },
};

pub(super) fn body(entry: Node<'_>) -> Option<Node<'_>> {
    entry.map("spec").filter(|_| entry.str("kind") == Some("Tool"))
}

pub(super) fn name(entry: Node<'_>) -> Option<Node<'_>> {
    body(entry)?;
    entry.map("metadata")?.get("name")
}
