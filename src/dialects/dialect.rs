//! What each dialect must state. No field has a default, so a dialect that leaves one out does not compile.

use serde_json::Value;

use crate::contract::{Contract, Schemas};
use crate::syntax::Node;

/// The keys of the output of a tool that has a JSON Schema.
pub(super) const OUTPUT_KEYS: [&str; 2] = ["outputSchema", "output_schema"];
/// The keys of such a tool that are no part of its contract.
pub(super) const IGNORED_KEYS: [&str; 6] = ["x-*", "invocation", "server", "executor", "icons", "tags"];

/// Finds one node from another.
type Find = for<'t> fn(Node<'t>) -> Option<Node<'t>>;

pub struct Dialect {
    pub(super) name: &'static str,
    /// A document in which this dialect finds a tool shows one of these. Others are not parsed.
    pub(super) signs: &'static [Sign],
    /// Text that shows one of these and does not parse is a broken tool file, not someone's template.
    pub(super) sure_signs: &'static [Sign],
    /// The keys under which an entry may hold the tool itself.
    pub(super) wrappers: &'static [&'static str],
    /// The provider that a tool's entry and body are written for, as the settings name it.
    pub(super) provider: fn(Node<'_>, Node<'_>) -> Option<&'static str>,
    /// What the model reads of a tool's body.
    pub(super) description: Find,
    /// What else the model reads with the tools.
    pub(super) prose: &'static [ProseKey],
    /// The keys of a tool or a parameter that are no part of the contract. A `*` ends a prefix.
    pub(super) ignored: &'static [&'static str],
    /// The value in a tool's body that bears on calls in a way that no rule judges.
    pub(super) unjudged: Find,
    pub(super) spelling: Spelling,
    pub(super) syntax: Syntax,
}

/// Terms that must all be in a document, in lower case. `prefilter` says how they are written.
pub(super) type Sign = &'static [&'static str];

/// A key of the mapping that holds a list of tools.
pub(super) struct ProseKey {
    pub key: &'static str,
    /// The name of that mapping, if it is of the kind that has this key.
    pub owner: Find,
}

/// An entry's key, if it needs one, and its value.
pub type Relayout = (Option<String>, Value);

pub(super) enum Syntax {
    /// A name and a JSON Schema, at any depth.
    JsonSchema {
        /// Whether a tool is of this dialect, given its entry and its body.
        claims: fn(Node<'_>, Node<'_>) -> bool,
        output_keys: &'static [&'static str],
    },
    /// Parameters in the framework's own syntax.
    Own(OwnSyntax),
    /// Parameters in any of the forms that people write.
    Shape,
}

pub(super) struct OwnSyntax {
    /// The entries of a document that are tools, if it has the dialect's shape.
    pub entries: for<'t> fn(Node<'t>) -> Vec<Node<'t>>,
    /// A mapping with this key is searched like a document, at any depth.
    pub nests_at: Option<&'static str>,
    /// The name of the tool at an entry.
    pub name: Find,
    /// The contract of the tool with this body, without its description.
    pub read: fn(Node<'_>, &Schemas) -> Contract,
    /// For a dialect that keeps tools at other places in each of its layouts.
    pub relayout: Option<fn(Node<'_>, Node<'_>) -> Option<Relayout>>,
    /// Whether a parameter that the model is not shown is still set by name, by something else.
    pub has_named_settings: bool,
    /// Whether the contract of the tool at an entry also depends on what stands around the entry.
    pub reads_outside_entry: fn(Node<'_>) -> bool,
}

/// How a dialect's own entries are edited.
#[derive(Clone, Copy)]
pub struct Spelling {
    /// The key on a parameter that says whether it is required, and its value for "yes".
    pub required: (&'static str, bool),
    /// The key of a parameter's description.
    pub description: &'static str,
    /// The keys that can hide a parameter from the model.
    pub visibility: &'static [&'static str],
}

impl Spelling {
    pub(super) const USUAL: Self =
        Self { required: ("required", true), description: "description", visibility: &[] };
}

impl Dialect {
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub(super) fn own_syntax(&self) -> Option<&OwnSyntax> {
        match &self.syntax {
            Syntax::Own(syntax) => Some(syntax),
            Syntax::JsonSchema { .. } | Syntax::Shape => None,
        }
    }

    pub fn description<'t>(&self, body: Node<'t>) -> Option<Node<'t>> {
        (self.description)(body)
    }

    /// The value in a tool's body that bears on calls in a way that no rule judges.
    pub fn unjudged<'t>(&self, body: Node<'t>) -> Option<Node<'t>> {
        (self.unjudged)(body)
    }

    /// Whether this key of a tool or a parameter is known to be no part of the contract.
    pub fn ignores(&self, key: &str) -> bool {
        self.ignored.iter().any(|ignored| match ignored.strip_suffix('*') {
            Some(prefix) => key.starts_with(prefix),
            None => key == *ignored,
        })
    }

    pub fn spelling(&self) -> Spelling {
        self.spelling
    }

    pub fn has_named_settings(&self) -> bool {
        self.own_syntax().is_some_and(|syntax| syntax.has_named_settings)
    }

    /// Whether a change of layout also moves the tools to another place in the file.
    pub fn relayout_moves_tools(&self) -> bool {
        self.own_syntax().is_some_and(|syntax| syntax.relayout.is_some())
    }

    /// Whether the tool at `entry` can change while the entry stays the same.
    pub fn reads_outside_entry(&self, entry: Node<'_>) -> bool {
        self.own_syntax().is_some_and(|syntax| (syntax.reads_outside_entry)(entry))
    }
}
