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
    /// A hint that is not stated is unknown, and not MCP's default.
    is_built_in: bool,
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

    /// For a tool that may have hints of its own in its framework's code.
    pub fn built_in(self, is_built_in: bool) -> Self {
        Self { is_built_in, ..self }
    }

    /// `None` if unknown. A read-only tool is harmless and idempotent, whatever those two hints say.
    fn promises(&self, index: usize) -> Option<bool> {
        match self.is_built_in {
            true => self.sites[index].first().map(|_| self.promised[index]),
            false => Some(self.promised[index] || (self.promised[0] && matches!(index, 1 | 2))),
        }
    }

    fn is_withdrawn(&self, new: &Hints, index: usize) -> bool {
        self.promises(index) == Some(true) && new.promises(index) == Some(false)
    }

    /// The promises that `new` no longer makes, in words.
    pub fn withdrawn_in(&self, new: &Hints) -> Vec<&'static str> {
        (0..4).filter(|&index| self.is_withdrawn(new, index)).map(|index| HINTS[index].2).collect()
    }

    /// What else differs in `new`, in words.
    pub fn edit_in(&self, new: &Hints) -> Option<&'static str> {
        let is_stated = |index: usize| !self.sites[index].is_empty() || !new.sites[index].is_empty();
        match self.is_built_in || new.is_built_in {
            true => (0..4)
                .any(|index| is_stated(index) && self.promises(index) != new.promises(index))
                .then_some("hints edited"),
            false => (self.to_value() != new.to_value()).then_some("hints promise more"),
        }
    }

    /// This side's nodes for the hints whose promise is withdrawn from `old` to `new`.
    pub fn sites_withdrawn(&self, old: &Hints, new: &Hints) -> Vec<NodeId> {
        let withdrawn = |index: usize| old.is_withdrawn(new, index);
        let bears = |&index: &usize| withdrawn(index) || (withdrawn(0) && matches!(index, 1 | 2));
        (0..4).filter(bears).flat_map(|index| self.sites[index].iter().copied()).collect()
    }

    pub fn sites(&self) -> Vec<NodeId> {
        self.sites.concat()
    }

    /// The hints in force, by key.
    pub fn to_value(&self) -> serde_json::Value {
        let hints = HINTS.iter().enumerate();
        hints
            .filter_map(|(index, &(key, promising, _))| Some((key, self.promises(index)? == promising)))
            .collect()
    }
}
