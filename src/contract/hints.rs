//! MCP's behaviour hints.

use crate::syntax::{Node, NodeId};

/// Each hint's key, the value that promises more, and what is said when that promise is withdrawn.
/// MCP's default is the other value.
const HINTS: [(&str, bool, &str); 4] = [
    ("readOnlyHint", true, "no longer read-only"),
    ("destructiveHint", false, "now destructive"),
    ("idempotentHint", true, "no longer idempotent"),
    ("openWorldHint", false, "now open-world"),
];

#[derive(Clone, Debug, Default)]
pub struct Hints {
    promised: [bool; 4],
    /// The nodes that state each hint.
    sites: [Vec<NodeId>; 4],
}

impl Hints {
    /// Reads each hint from the first of `holders` that has it.
    pub fn read<'t>(holders: impl IntoIterator<Item = Node<'t>> + Clone) -> Self {
        let mut hints = Self::default();
        for (index, (key, promising, _)) in HINTS.into_iter().enumerate() {
            let stated = holders
                .clone()
                .into_iter()
                .find_map(|holder| holder.get(key).filter(|v| v.as_bool().is_some()));
            hints.promised[index] = stated.and_then(Node::as_bool) == Some(promising);
            hints.sites[index].extend(stated.map(|value| value.id));
        }
        hints
    }

    /// For a dialect with a fallback of its own for `readOnlyHint`.
    pub fn or_read_only(mut self, stated: Option<Node<'_>>, default: bool) -> Self {
        if self.sites[0].is_empty() {
            self.promised[0] = stated.and_then(Node::as_bool).unwrap_or(default);
            self.sites[0].extend(stated.map(|value| value.id));
        }
        self
    }

    /// A read-only tool is harmless and idempotent, whatever those two hints say.
    fn promises(&self, index: usize) -> bool {
        self.promised[index] || (self.promised[0] && matches!(index, 1 | 2))
    }

    /// The promises that `new` no longer makes, in words.
    pub fn withdrawn_in(&self, new: &Hints) -> Vec<&'static str> {
        (0..4)
            .filter(|&index| self.promises(index) && !new.promises(index))
            .map(|index| HINTS[index].2)
            .collect()
    }

    /// This side's nodes for the hints whose promise is withdrawn from `old` to `new`.
    pub fn sites_withdrawn(&self, old: &Hints, new: &Hints) -> Vec<NodeId> {
        let withdrawn = |index: usize| old.promises(index) && !new.promises(index);
        let bears = |&index: &usize| withdrawn(index) || (withdrawn(0) && matches!(index, 1 | 2));
        (0..4).filter(bears).flat_map(|index| self.sites[index].iter().copied()).collect()
    }

    pub fn sites(&self) -> Vec<NodeId> {
        self.sites.concat()
    }

    /// The hints in force, by key.
    pub fn to_value(&self) -> serde_json::Value {
        let hints = HINTS.iter().enumerate();
        hints.map(|(index, &(key, promising, _))| (key, self.promises(index) == promising)).collect()
    }
}
