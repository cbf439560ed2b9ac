//! Schemas that are named by `$id` or by an anchor. A schema with an `$id` is a resource: the base of the
//! references inside it, and the owner of the anchors inside it.

use std::sync::Arc;

use jsonschema::uri;
use rustc_hash::FxHashMap;

use super::{Draft, Refs, split_reference};
use crate::syntax::{Node, NodeId};

/// The named schemas under one root.
#[derive(Default)]
pub(super) struct Names {
    /// By absolute URI.
    pub resources: FxHashMap<String, NodeId>,
    /// By the `$id` as it is written.
    written: FxHashMap<String, NodeId>,
    /// For each name, the schema that has it in each resource. `None` if two do, since validators differ on that.
    anchors: FxHashMap<(NodeId, String), Option<NodeId>>,
    /// `None` for a name that several resources have.
    sole_anchors: FxHashMap<String, Option<NodeId>>,
    /// By resource, then by name. `$recursiveAnchor` has the empty name.
    pub dynamic_anchors: FxHashMap<NodeId, FxHashMap<String, NodeId>>,
}

/// What is not a URI reference stays as it is written.
fn join(base: &str, relative: &str) -> String {
    let joined = uri::from_str(base).and_then(|base| uri::resolve_against(&base.borrow(), relative));
    joined.map_or_else(|_| relative.to_owned(), |joined| joined.as_str().to_owned())
}

impl Refs {
    /// The `$id` that makes `schema` a resource, without its fragment.
    fn id_of<'t>(&self, schema: Node<'t>, root: Node<'t>) -> Option<&'t str> {
        let id = match (self.get(schema, "$id"), self.get(schema, "id")) {
            (Some(id), _) => id,
            // Outside draft 4, `id` is only a name: zod writes it.
            (None, Some(id)) if Draft::stated_in(root) == Some(Draft::Four) => id,
            _ => return None,
        };
        let (id, _fragment) = split_reference(id.as_str()?);
        // Up to draft 7, all that stands beside a `$ref` is ignored.
        let is_ignored = schema != root
            && schema.has("$ref")
            && Draft::stated_in(root).is_some_and(|draft| draft <= Draft::Seven);
        let is_parameter = schema.key_text() == "properties";
        if id.is_empty() || is_ignored || is_parameter { None } else { Some(id) }
    }

    /// The resources that hold `node`, innermost first. The root is the last.
    fn resources_around<'t>(&self, node: Node<'t>, root: Node<'t>) -> Vec<Node<'t>> {
        let mut around: Vec<_> = std::iter::once(node).chain(node.ancestors()).collect();
        let inside_root = match around.iter().position(|&outer| outer == root) {
            Some(position) => position,
            // An alias brought the node in, and with it only what is inside the anchor.
            None => around.iter().rposition(|outer| outer.is_anchored()).map_or(0, |position| position + 1),
        };
        around.truncate(inside_root);
        around.retain(|&outer| self.id_of(outer, root).is_some());
        around.push(root);
        around
    }

    pub(super) fn resource_of<'t>(&self, node: Node<'t>, root: Node<'t>) -> Node<'t> {
        self.resources_around(node, root)[0]
    }

    /// The URI that references inside `node` are relative to.
    fn base_of<'t>(&self, node: Node<'t>, root: Node<'t>) -> String {
        let ids =
            self.resources_around(node, root).into_iter().rev().filter_map(|outer| self.id_of(outer, root));
        ids.fold(String::new(), |base, id| join(&base, id))
    }

    /// The reference as an absolute URI if an `$id` gives it a base, else as it is written.
    pub fn absolute(&self, reference: Node<'_>, root: Node<'_>) -> String {
        let base = self.base_of(self.links.node(reference.id), self.links.node(root.id));
        match reference.text() {
            text if text.starts_with('#') || !base.starts_with("http") => text.to_owned(),
            text => join(&base, text),
        }
    }

    /// The schema of the same file whose `$id` a reference names, and its root. It is looked for under `root`, then
    /// among the definitions that tools share.
    pub(super) fn embedded<'t>(&self, reference: Node<'t>, root: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
        let written = split_reference(reference.text()).0;
        let absolute = std::cell::LazyCell::new(|| join(&self.base_of(reference, root), written));
        let under = |root: Node<'t>| {
            let names = Some(self.names(root)).filter(|names| !names.written.is_empty())?;
            names.resources.get(&*absolute).or(names.written.get(written)).map(|&id| root.tree.node(id))
        };
        let shared = || self.shared_definitions(root).find_map(|all| Some((under(all)?, all)));
        under(root).map(|found| (found, root)).or_else(shared)
    }

    pub(super) fn anchor<'t>(&self, resource: Node<'t>, root: Node<'t>, name: &str) -> Option<Node<'t>> {
        self.names(root)
            .anchors
            .get(&(resource.id, name.to_owned()))
            .copied()
            .flatten()
            .map(|id| root.tree.node(id))
    }

    /// The one schema that has this anchor, in whichever resource.
    pub(super) fn anchor_anywhere<'t>(&self, root: Node<'t>, name: &str) -> Option<Node<'t>> {
        self.names(root).sole_anchors.get(name).copied().flatten().map(|id| root.tree.node(id))
    }

    pub(super) fn names(&self, root: Node<'_>) -> Arc<Names> {
        let known = self.names.borrow().get(&root.id).cloned();
        known.unwrap_or_else(|| {
            let names = Arc::new(self.find_names(root));
            self.names.borrow_mut().insert(root.id, names.clone());
            names
        })
    }

    fn find_names(&self, root: Node<'_>) -> Names {
        let mut names = Names::default();
        // Each node comes with its resource, and that resource's URI.
        let mut open = vec![(root, root.id, Arc::<str>::from(""))];
        while let Some((node, mut resource, mut base)) = open.pop() {
            let node = node.target();
            let id = node.str("$id").or(node.str("id")).map(split_reference);
            if let Some((id, _)) = id.filter(|(id, _)| !id.is_empty()) {
                names.written.entry(id.to_owned()).or_insert(node.id);
                if self.id_of(node, root).is_some() {
                    (resource, base) = (node.id, join(&base, id).into());
                    names.resources.entry(base.to_string()).or_insert(node.id);
                }
            }
            let dynamic = node.str("$dynamicAnchor");
            let anchors = [node.str("$anchor"), dynamic, id.map(|(_, fragment)| fragment)];
            for name in anchors.into_iter().flatten().filter(|name| !name.is_empty()) {
                let in_resource = names.anchors.entry((resource, name.to_owned())).or_insert(Some(node.id));
                *in_resource = in_resource.filter(|&id| id == node.id);
                let sole = names.sole_anchors.entry(name.to_owned()).or_insert(Some(node.id));
                *sole = sole.filter(|&id| id == node.id);
            }
            let recursive =
                (node.id == resource && node.bool("$recursiveAnchor") == Some(true)).then_some("");
            if let Some(name) = dynamic.or(recursive) {
                names.dynamic_anchors.entry(resource).or_default().insert(name.to_owned(), node.id);
            }
            let holds_names = matches!(node.key_text(), "properties" | "$defs" | "definitions");
            let is_data =
                |key: &str| !holds_names && matches!(key, "enum" | "const" | "default" | "examples");
            let inside =
                node.entries().filter(|(key, _)| !is_data(key)).map(|(_, value)| value).chain(node.items());
            open.extend(
                inside.rev().filter(|inner| !inner.is_scalar()).map(|inner| (inner, resource, base.clone())),
            );
        }
        names
    }
}
