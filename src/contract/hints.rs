//! MCP's behaviour hints, such as `readOnlyHint`. Each has one value that promises the caller something. MCP's
//! default is the other value.

use crate::syntax::{Node, NodeId};

#[derive(Clone, Copy, PartialEq)]
enum Hint {
    ReadOnly,
    Destructive,
    Idempotent,
    OpenWorld,
}

impl Hint {
    const ALL: [Self; 4] = [Self::ReadOnly, Self::Destructive, Self::Idempotent, Self::OpenWorld];

    fn key(self) -> &'static str {
        match self {
            Self::ReadOnly => "readOnlyHint",
            Self::Destructive => "destructiveHint",
            Self::Idempotent => "idempotentHint",
            Self::OpenWorld => "openWorldHint",
        }
    }

    fn promising_value(self) -> bool {
        matches!(self, Self::ReadOnly | Self::Idempotent)
    }

    /// What a tool is once it no longer makes the promise.
    fn when_withdrawn(self) -> &'static str {
        match self {
            Self::ReadOnly => "no longer read-only",
            Self::Destructive => "now destructive",
            Self::Idempotent => "no longer idempotent",
            Self::OpenWorld => "now open-world",
        }
    }

    /// A read-only tool is harmless and idempotent, whatever those two hints say.
    fn follows_from_read_only(self) -> bool {
        matches!(self, Self::Destructive | Self::Idempotent)
    }
}

/// The arrays are in the order of `Hint`.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    promised: [bool; 4],
    /// The node that states each hint.
    sites: [Option<NodeId>; 4],
    /// Whether the framework's code may set hints. One that is not stated is then unknown, and not MCP's default.
    is_built_in: bool,
}

impl Hints {
    /// Reads each hint from the first of `holders` that has it.
    pub fn read<'t>(holders: impl IntoIterator<Item = Node<'t>> + Clone) -> Self {
        let mut hints = Self::default();
        for hint in Hint::ALL {
            let mut values = holders.clone().into_iter().filter_map(|holder| holder.get(hint.key()));
            if let Some(stated) = values.find(|value| value.as_bool().is_some()) {
                hints.promised[hint as usize] = stated.as_bool() == Some(hint.promising_value());
                hints.sites[hint as usize] = Some(stated.id);
            }
        }
        hints
    }

    /// If `readOnlyHint` is not stated, takes it from another key of the dialect, or else from `default`.
    pub fn or_read_only(mut self, stated: Option<Node<'_>>, default: bool) -> Self {
        if self.site(Hint::ReadOnly).is_none() {
            self.promised[Hint::ReadOnly as usize] = stated.and_then(Node::as_bool).unwrap_or(default);
            self.sites[Hint::ReadOnly as usize] = stated.map(|value| value.id);
        }
        self
    }

    /// Says whether the framework's code may set hints for this tool.
    pub fn built_in(self, is_built_in: bool) -> Self {
        Self { is_built_in, ..self }
    }

    fn site(&self, hint: Hint) -> Option<NodeId> {
        self.sites[hint as usize]
    }

    /// `None` if unknown.
    fn promises(&self, hint: Hint) -> Option<bool> {
        let promised = self.promised[hint as usize];
        if self.is_built_in {
            return self.site(hint).is_some().then_some(promised);
        }
        Some(promised || (hint.follows_from_read_only() && self.promised[Hint::ReadOnly as usize]))
    }

    fn is_withdrawn(&self, new: &Hints, hint: Hint) -> bool {
        self.promises(hint) == Some(true) && new.promises(hint) == Some(false)
    }

    /// The promises that `new` no longer makes, in words.
    pub fn withdrawn_in(&self, new: &Hints) -> Vec<&'static str> {
        Hint::ALL.into_iter().filter(|&hint| self.is_withdrawn(new, hint)).map(Hint::when_withdrawn).collect()
    }

    /// What differs in `new`, in words, given that no promise is withdrawn.
    pub fn edit_in(&self, new: &Hints) -> Option<&'static str> {
        if !self.is_built_in && !new.is_built_in {
            return (self.to_value() != new.to_value()).then_some("hints promise more");
        }
        let mut stated = Hint::ALL.into_iter().filter(|&hint| self.site(hint).or(new.site(hint)).is_some());
        stated.any(|hint| self.promises(hint) != new.promises(hint)).then_some("hints edited")
    }

    /// This side's nodes for the hints that bear on a promise which is withdrawn from `old` to `new`.
    pub fn sites_withdrawn(&self, old: &Hints, new: &Hints) -> Vec<NodeId> {
        let lost_read_only = old.is_withdrawn(new, Hint::ReadOnly);
        Hint::ALL
            .into_iter()
            .filter(|&hint| old.is_withdrawn(new, hint) || (lost_read_only && hint.follows_from_read_only()))
            .filter_map(|hint| self.site(hint))
            .collect()
    }

    /// The nodes of all the stated hints.
    pub fn sites(&self) -> Vec<NodeId> {
        self.sites.iter().flatten().copied().collect()
    }

    /// The value in force for each hint that is known, by key.
    pub fn to_value(&self) -> serde_json::Value {
        let known = Hint::ALL.into_iter().filter_map(|hint| Some((hint, self.promises(hint)?)));
        known.map(|(hint, promises)| (hint.key(), promises == hint.promising_value())).collect()
    }
}
