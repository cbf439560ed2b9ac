//! What tells two copies of one tool apart.

use super::keys;
use crate::syntax::{Kind, Node};

/// The path of keys to the collection that holds `node`, without list positions.
pub fn place_of(node: Node<'_>) -> String {
    let mut keys: Vec<&str> = node.ancestors().map(Node::key_text).filter(|key| !key.is_empty()).collect();
    keys.reverse();
    keys.join(".")
}

/// The label of the nearest list entry around the tool that has one, else its path of keys.
pub fn scope_of(via: Node<'_>) -> String {
    let namespace = via.map("metadata").and_then(|metadata| metadata.get("namespace"));
    match via.ancestors().find_map(label_of_list_entry).or(namespace) {
        Some(label) => label.text().to_owned(),
        None => [&place_of(via), via.key_text()].join(".").trim_matches('.').to_owned(),
    }
}

/// A document counts as an entry of a list.
fn label_of_list_entry(entry: Node<'_>) -> Option<Node<'_>> {
    if !matches!(entry.parent()?.kind(), Kind::List | Kind::Stream) {
        return None;
    }
    let label =
        keys::first(entry, &["label", "id", "name"]).or_else(|| entry.map("metadata")?.get("name"))?;
    label.is_scalar().then_some(label)
}

/// The name of an entry of `toolsets`.
pub fn toolset_name(holder: Node<'_>) -> Option<Node<'_>> {
    if holder.parent()?.key_text() != "toolsets" {
        return None;
    }
    holder.key().or_else(|| keys::name(holder))
}
