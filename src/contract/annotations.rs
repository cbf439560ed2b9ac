//! The keywords that describe a value and refuse none: `description`, `default`, `title` and the like.

use crate::syntax::{Node, NodeId};

#[derive(Clone, Debug, Default)]
pub struct Annotations {
    /// The one beside a `$ref` comes before its target's.
    pub descriptions: Vec<NodeId>,
    pub default: Option<NodeId>,
    /// Whether the dialect reads the default `7` and `"7"` alike.
    pub default_is_text: bool,
    pub deprecated: Option<NodeId>,
    /// `title`, `examples` and every other annotation.
    pub metadata: Vec<(String, NodeId)>,
}

impl Annotations {
    pub fn described_by(description: Option<Node<'_>>) -> Self {
        let description = description.filter(|text| text.is_scalar() && !text.is_null());
        Self { descriptions: description.map(|text| text.id).into_iter().collect(), ..Self::default() }
    }

    /// Adds one annotation. If a keyword comes twice, the first stays, except that all descriptions are kept.
    pub fn take(&mut self, keyword: &str, value: Node<'_>) {
        match keyword {
            "description" if value.is_scalar() => self.descriptions.push(value.id),
            "default" => self.default = self.default.or(Some(value.id)),
            "deprecated" | "readOnly" | "writeOnly" if value.as_bool() == Some(false) => {}
            "deprecated" => self.deprecated = self.deprecated.or(Some(value.id)),
            _ if self.metadata.iter().any(|(taken, _)| taken == keyword) => {}
            // A mapping of thousands of unknown keys is data, not annotations.
            _ if self.metadata.len() >= 64 => {}
            _ => self.metadata.push((keyword.to_owned(), value.id)),
        }
    }

    /// Adds what `inner` says and this does not.
    pub fn inherit(&mut self, inner: &Annotations) {
        self.descriptions.extend(&inner.descriptions);
        self.default = self.default.or(inner.default);
        self.deprecated = self.deprecated.or(inner.deprecated);
        for entry in &inner.metadata {
            if !self.metadata.iter().any(|(taken, _)| *taken == entry.0) {
                self.metadata.push(entry.clone());
            }
        }
    }
}
