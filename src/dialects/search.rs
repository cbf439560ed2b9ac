//! Finds the tools of a file, in every document and at any depth.

use rustc_hash::FxHashSet;

use super::json_schema::{self, Evidence};
use super::{OWN_SYNTAX, Tool, gemini, mcp, vscode};
use crate::contract::is_reference;
use crate::syntax::{Node, NodeId, Tree};

#[derive(Default)]
pub(super) struct Found {
    pub tools: Vec<Tool>,
    /// Scalars that stand for tools in another file.
    pub references: Vec<NodeId>,
    /// Entries that a dialect has taken, tools or not.
    claimed: FxHashSet<NodeId>,
}

pub(super) fn search(tree: &Tree) -> Found {
    let mut found = Found::default();
    for document in tree.stream().items().filter(|&document| !describes_an_api(document)) {
        found.take_own_syntax(document);
        found.walk(document, "", None);
    }
    found.drop_templates(tree);
    found.tools.sort_by_key(|tool| (tool.via, tool.entry));
    found
}

/// The tools of a list or an entry that a reference names, and the further references in it.
pub fn search_under(target: Node<'_>) -> (Vec<Tool>, Vec<NodeId>) {
    let mut found = Found::default();
    if target == target.document() {
        found.take_own_syntax(target);
    }
    if !found.take(target, "tools", None) {
        found.walk_children(target, "tools", None);
    }
    (found.tools, found.references)
}

/// The scalar with which `node` points at another file.
fn reference_of(node: Node<'_>) -> Option<NodeId> {
    let by_key =
        || node.get("$ref").filter(|value| value.as_str().is_some_and(|text| !text.starts_with('#')));
    is_reference(node).then_some(node).or_else(|| by_key().filter(|_| !node.has("name"))).map(|node| node.id)
}

fn describes_an_api(document: Node<'_>) -> bool {
    let versioned = |key| document.get(key).is_some_and(Node::is_scalar);
    versioned("openapi") || versioned("swagger") || document.str("kind") == Some("CustomResourceDefinition")
}

fn lists_tools(key: &str) -> bool {
    matches!(key, "tools" | "functions" | vscode::LIST) || gemini::LISTS.contains(&key)
}

impl Found {
    fn take_own_syntax(&mut self, document: Node<'_>) {
        let mut claims = OWN_SYNTAX.into_iter().map(|dialect| (dialect, dialect.entries(document)));
        let Some((dialect, entries)) = claims.find(|(_, entries)| !entries.is_empty()) else { return };
        // An entry with a JSON Schema is read as that, whatever its neighbours are.
        for entry in
            entries.into_iter().filter(|&entry| json_schema::recognise(entry, Evidence::None).is_none())
        {
            self.claimed.insert(entry.id);
            self.tools.extend(dialect.tool_at(entry));
        }
    }

    /// `key` is that of the collection which `node` is a direct entry of.
    fn walk(&mut self, node: Node<'_>, key: &str, via: Option<NodeId>) {
        if !node.is_scalar() && !self.claimed.contains(&node.id) && !self.take(node, key, via) {
            self.walk_children(node, "", via);
        }
    }

    fn take(&mut self, node: Node<'_>, key: &str, via: Option<NodeId>) -> bool {
        let evidence = match key {
            _ if !node.is_map() || mcp::OTHER_LISTS.contains(&key) => return false,
            vscode::LIST => Evidence::Certain,
            _ if lists_tools(key) => Evidence::Listed,
            _ => Evidence::None,
        };
        let tool = json_schema::recognise(node, evidence);
        self.tools.extend(tool.map(|tool| Tool { via: via.unwrap_or(tool.via), ..tool }));
        tool.is_some()
    }

    /// `key` is the collection's own.
    fn walk_children(&mut self, collection: Node<'_>, key: &str, via: Option<NodeId>) {
        let via = via.or(collection.is_alias().then_some(collection.id));
        for (own_key, value) in collection.entries() {
            // A merged entry is reached through `<<`.
            let merged = || collection.merge_entry().filter(|_| value.parent() != Some(collection.target()));
            let via = via.or_else(|| merged().map(|link| link.id));
            if let Some(reference) =
                (lists_tools(own_key) || lists_tools(key)).then(|| reference_of(value)).flatten()
            {
                self.references.push(reference);
            } else if !value.is_scalar() && !self.claimed.contains(&value.id) && !self.take(value, key, via) {
                self.walk_children(value, own_key, via);
            }
        }
        let (mut others, mut holds_tool) = (Vec::new(), false);
        for item in collection.items().filter(|item| !self.claimed.contains(&item.id)).collect::<Vec<_>>() {
            if let Some(reference) = lists_tools(key).then(|| reference_of(item)).flatten() {
                self.references.push(reference);
            } else if self.take(item, key, via) {
                holds_tool = true;
            } else if !item.is_scalar() {
                others.push(item);
            }
        }
        for item in others {
            let before = self.tools.len();
            self.walk_children(item, "", via);
            if holds_tool && self.tools.len() == before && json_schema::is_described(item) {
                self.take(item, vscode::LIST, via);
            }
        }
    }

    /// A tool that is written once to be aliased elsewhere counts where it is used.
    fn drop_templates(&mut self, tree: &Tree) {
        let is_aliased = |tool: &Tool| tool.via != tool.entry || tree.node(tool.entry).is_alias();
        let uses = self.tools.iter().map(|tool| (tool, tree.node(tool.entry)));
        let used: FxHashSet<NodeId> = uses
            .flat_map(|(tool, entry)| {
                let own = is_aliased(tool).then_some(entry.target());
                own.into_iter().chain(entry.merge_entry().map(|_| entry.merge_sources()).unwrap_or_default())
            })
            .map(|node| node.id)
            .collect();
        self.tools.retain(|tool| {
            let entry = tree.node(tool.entry);
            let kept_aside = || {
                entry.ancestors().any(|outer| {
                    outer.key_text().starts_with(['.', '_']) || outer.key_text().starts_with("x-")
                })
            };
            let listed = || {
                entry.parent().is_some_and(|list| {
                    lists_tools(list.key_text()) || list == entry.document() && list.is_list()
                })
            };
            !used.contains(&tool.entry) || is_aliased(tool) || (listed() && !kept_aside())
        });
    }
}
