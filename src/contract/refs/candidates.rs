//! The definitions that an unresolved reference may be meant to name. A more lenient reader, or one that fetches
//! URLs, could resolve it to one of them, so an edit to one of them is reported.

use percent_encoding::percent_decode_str;

use super::{DEFINITIONS, Refs, Scoped, refs_in, split_reference};
use crate::contract::is_schema;
use crate::syntax::{Node, NodeId};

/// The last word of a pointer, an anchor, a path or a URL, without an extension and in lower case.
fn last_name(reference: &str) -> String {
    let decoded = percent_decode_str(reference).decode_utf8_lossy();
    let last = decoded.rsplit(['/', '#', ':']).find(|part| !part.is_empty()).unwrap_or_default();
    [".json", ".yaml", ".yml", ".schema"]
        .iter()
        .fold(last, |name, end| name.trim_end_matches(end))
        .to_lowercase()
}

/// The schemas under one node, by the names that they go by.
pub(super) type Definitions = rustc_hash::FxHashMap<String, Vec<NodeId>>;

fn definitions_under(top: Node<'_>) -> Definitions {
    let mut found = Definitions::default();
    for map in top.descendants().filter(|node| node.is_map()) {
        if DEFINITIONS.contains(&map.key_text()) || map.key_text() == "schemas" {
            for (name, schema) in map.entries().filter(|&(_, value)| is_schema(value)) {
                found.entry(last_name(name)).or_default().push(schema.id);
            }
        }
        if map != top {
            for name in ["$id", "id", "$anchor", "$dynamicAnchor"].into_iter().filter_map(|key| map.str(key))
            {
                found.entry(last_name(name)).or_default().push(map.id);
            }
        }
    }
    found
}

impl Refs {
    /// The mappings of definitions that stand outside a tool's schema, nearest first.
    pub(super) fn shared_definitions<'t>(&self, root: Node<'t>) -> impl Iterator<Item = Node<'t>> {
        root.ancestors().flat_map(move |outer| {
            let keys = DEFINITIONS.into_iter().chain(["components", "schemas"]);
            keys.filter_map(move |key| self.get(outer, key)).filter(|all| all.is_map())
        })
    }

    /// The definitions that have the reference's last name. A schema in another document can also
    /// lead back to any dynamic anchor.
    pub fn candidates(&self, reference: Node<'_>, from: Scoped) -> Vec<Scoped> {
        let (root, name) = (self.links.node(from.root), last_name(reference.text()));
        let mut found: Vec<NodeId> = Vec::new();
        for top in std::iter::once(root).chain(self.shared_definitions(root)) {
            let mut known = self.definitions.borrow_mut();
            let definitions = known.entry(top.id).or_insert_with(|| definitions_under(top));
            found.extend(definitions.get(&name).into_iter().flatten());
        }
        if !split_reference(reference.text()).0.is_empty() || reference.key_text() != "$ref" {
            found.extend(self.names(root).dynamic_anchors.values().flat_map(|anchors| anchors.values()));
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|id| from.child(self.links.node(id))).collect()
    }

    /// Whether a reference inside a tool's entry may lead to a part of the same file that is outside the entry.
    pub fn may_lead_outside(&self, entry: Node<'_>) -> bool {
        let entry = entry.target();
        if entry.holds_ref() && self.shared_definitions(entry).next().is_some() {
            return true;
        }
        let mut found = false;
        refs_in(entry, &mut |reference| found = found || self.may_point_outside(reference, entry));
        found
    }

    fn may_point_outside(&self, reference: Node<'_>, entry: Node<'_>) -> bool {
        // An alias brought it in.
        if !reference.is_inside(entry) {
            return true;
        }
        let Some(pointer) = reference.text().strip_prefix("#/") else { return false };
        let first_key = pointer.split('/').next().unwrap_or(pointer);
        // A key with escapes is not decoded here, so it may be any.
        first_key.contains(['%', '~']) || entry.ancestors().any(|outer| self.get(outer, first_key).is_some())
    }
}
