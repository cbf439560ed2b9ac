//! `$dynamicRef` and `$recursiveRef`, whose target depends on the resources that were entered on the way.

use rustc_hash::FxHashMap;

use super::{Draft, Refs, Scoped, split_reference};
use crate::syntax::{Node, NodeId};
use crate::text::FileId;

/// The orders in which resources can be entered multiply. Past this many from one outermost
/// resource, dynamic references are not followed.
const MAX_SCOPES: usize = 64;

/// Stands for a dynamic scope: the list of resources that were entered on the way to a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ScopeId(u32);

impl ScopeId {
    pub const EMPTY: Self = Self(u32::MAX);
    const TOO_MANY: Self = Self(u32::MAX - 1);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Resource {
    node: NodeId,
    root: NodeId,
}

#[derive(Default)]
pub(super) struct Scopes {
    /// For each scope, its resources that have dynamic anchors, outermost first.
    entered: Vec<Vec<Resource>>,
    ids: FxHashMap<Vec<Resource>, ScopeId>,
    /// How many scopes start with each resource.
    counts: FxHashMap<Resource, usize>,
    mentions_anchors: FxHashMap<FileId, bool>,
}

impl Scopes {
    fn resources(&self, scope: ScopeId) -> &[Resource] {
        self.entered.get(scope.0 as usize).map_or(&[], Vec::as_slice)
    }

    fn extend(&mut self, scope: ScopeId, resource: Resource) -> ScopeId {
        if scope == ScopeId::TOO_MANY || self.resources(scope).contains(&resource) {
            return scope;
        }
        let entered = [self.resources(scope), &[resource]].concat();
        let count = self.counts.entry(entered[0]).or_default();
        *self.ids.entry(entered).or_insert_with_key(|entered| {
            *count += 1;
            if *count > MAX_SCOPES {
                return ScopeId::TOO_MANY;
            }
            self.entered.push(entered.clone());
            ScopeId(self.entered.len() as u32 - 1)
        })
    }
}

impl Refs {
    /// A quick look at the file's text, so that most files need not be searched for named schemas.
    fn may_have_dynamic_anchors(&self, node: Node<'_>) -> bool {
        let text = node.tree.text();
        let mentions = || text.contains("$dynamicAnchor") || text.contains("$recursiveAnchor");
        *self.scopes.borrow_mut().mentions_anchors.entry(node.file()).or_insert_with(mentions)
    }

    /// `part` with the draft that it states, and with its resource added to the scope.
    pub fn enter(&self, mut part: Scoped) -> Scoped {
        let (node, root) = (self.links.node(part.node).target(), self.links.node(part.root));
        part.draft = Draft::stated_in(node).unwrap_or(part.draft);
        if node.holds_ref() && self.may_have_dynamic_anchors(node) {
            let resource = Resource { node: self.resource_of(node, root).id, root: root.id };
            if self.names(root).dynamic_anchors.contains_key(&resource.node) {
                part.scope = self.scopes.borrow_mut().extend(part.scope, resource);
            }
        }
        part
    }

    /// The schema that a reference inside `from` leads to, given the way that `from` was reached.
    pub fn follow(&self, reference: Node<'_>, from: Scoped) -> Option<Scoped> {
        let mut target = self.resolve(reference, self.links.node(from.root))?;
        let (first, name) = (self.links.node(target.node), split_reference(reference.text()).1);
        let is_dynamic = match reference.key_text() {
            "$dynamicRef" => first.str("$dynamicAnchor") == Some(name),
            "$recursiveRef" => first.bool("$recursiveAnchor") == Some(true),
            _ => false,
        };
        if is_dynamic {
            if from.scope == ScopeId::TOO_MANY {
                return None;
            }
            let entered = self.scopes.borrow().resources(from.scope).to_vec();
            let outermost = entered.into_iter().find_map(|Resource { node, root }| {
                let names = self.names(self.links.node(root));
                Some(Scoped::new(self.links.node(*names.dynamic_anchors.get(&node)?.get(name)?), root))
            });
            target = outermost.unwrap_or(target);
        }
        Some(from.with_root(target.root).child(self.links.node(target.node)))
    }
}
