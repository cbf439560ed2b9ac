//! Kubernetes resources of `kind: Tool`: the tool is `spec`, named there or in `metadata`.

use super::json_schema::Flavour;
use crate::syntax::Node;

pub(super) const K8S: Flavour =
    Flavour { name: "k8s", claims: |entry, _| body(entry).is_some(), ..Flavour::PLAIN };

pub(super) fn body(entry: Node<'_>) -> Option<Node<'_>> {
    entry.map("spec").filter(|_| entry.str("kind") == Some("Tool"))
}

pub(super) fn name(entry: Node<'_>) -> Option<Node<'_>> {
    body(entry)?;
    entry.map("metadata")?.get("name")
}
