//! What tells two copies of one tool apart.

use crate::syntax::{Kind, Node};

/// The path of keys to the collection that holds `node`, without list positions.
pub fn place_of(node: Node<'_>) -> String {
    let mut keys: Vec<&str> = node.ancestors().map(Node::key_text).filter(|key| !key.is_empty()).collect();
    keys.reverse();
    keys.join(".")
}

/// The label of the nearest list entry around the tool that has one, else its path of keys.
pub fn scope_of(via: Node<'_>) -> String {
    let is_listed =
        |node: &Node<'_>| node.parent().is_some_and(|list| matches!(list.kind(), Kind::List | Kind::Stream));
    let label = via.ancestors().filter(is_listed).find_map(|entry| {
        let own = ["label", "id", "name"].iter().find_map(|key| entry.get(key));
        own.or_else(|| entry.map("metadata")?.get("name")).filter(|label| label.is_scalar())
    });
    let namespace = via.map("metadata").and_then(|metadata| metadata.get("namespace"));
    match label.or(namespace) {
        Some(label) => label.text().to_owned(),
        None => [&place_of(via), via.key_text()].join(".").trim_matches('.').to_owned(),
    }
}

/// The name of an entry of `toolsets`.
pub fn toolset_name(holder: Node<'_>) -> Option<Node<'_>> {
    holder.parent().filter(|all| all.key_text() == "toolsets")?;
    holder.key().or_else(|| super::tool::named(holder))
}
