//! Every dialect, and what each must state. No field has a default, so a dialect that leaves one out
//! does not compile.

use serde_json::Value;

use super::{
    Tool, anthropic, bedrock, dify, docker, gemini, higress, holmes, ibmi, json_schema, k8s, mcp, openai,
    plano, shape, swe_agent, toolbox, vscode,
};
use crate::contract::{Contract, Schemas};
use crate::syntax::Node;

/// Of the dialects with one kind of [`Syntax`], the first that claims a tool has it.
pub(super) static DIALECTS: [&Dialect; 16] = [
    &toolbox::TOOLBOX,
    &dify::DIFY,
    &holmes::HOLMES,
    &swe_agent::SWE_AGENT,
    &plano::PLANO,
    &higress::HIGRESS,
    &docker::DOCKER,
    &ibmi::IBMI,
    &k8s::K8S,
    &vscode::VSCODE,
    &bedrock::BEDROCK,
    &gemini::GEMINI,
    &mcp::MCP,
    &anthropic::ANTHROPIC,
    &openai::OPENAI,
    &shape::SHAPE,
];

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

/// Terms that must all be in a document, in lower case. See [`super::prefilter`] for how they are written.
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
    pub read: fn(&Tool, &Schemas) -> Contract,
    /// For a dialect that keeps tools at other places in each of its layouts.
    pub relayout: Option<fn(Node<'_>, Node<'_>) -> Option<Relayout>>,
    /// Whether a parameter that the model is not shown is still set by name, by something else.
    pub has_named_settings: bool,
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
            Syntax::Own(own) => Some(own),
            Syntax::JsonSchema { .. } | Syntax::Shape => None,
        }
    }

    /// The tool at `entry`, given that something shows it to be one: its document's shape, or a
    /// tool at that place on the other side.
    pub fn tool_at(&'static self, entry: Node<'_>) -> Option<Tool> {
        match &self.syntax {
            Syntax::Own(own) => Some(Tool::new(self, entry, entry, (own.name)(entry)?)),
            Syntax::JsonSchema { .. } | Syntax::Shape => json_schema::tool_at(entry),
        }
    }

    pub fn description<'t>(&self, body: Node<'t>) -> Option<Node<'t>> {
        (self.description)(body)
    }

    /// The value in a tool's body that bears on calls in a way that no rule judges.
    pub fn unjudged<'t>(&self, body: Node<'t>) -> Option<Node<'t>> {
        (self.unjudged)(body)
    }

    pub fn read(&self, tool: &Tool, schemas: &Schemas) -> Contract {
        match &self.syntax {
            Syntax::Own(own) => (own.read)(tool, schemas),
            Syntax::JsonSchema { output_keys, .. } => json_schema::read(tool, schemas, output_keys),
            Syntax::Shape => json_schema::read(tool, schemas, &shape::OUTPUT_KEYS),
        }
    }

    /// Whether this key of a tool or a parameter is known to be no part of the contract.
    pub fn ignores(&self, key: &str) -> bool {
        let matches =
            |own: &&str| own.strip_suffix('*').map_or(*own == key, |prefix| key.starts_with(prefix));
        self.ignored.iter().any(matches)
    }

    pub fn spelling(&self) -> Spelling {
        self.spelling
    }

    pub fn has_named_settings(&self) -> bool {
        self.own_syntax().is_some_and(|own| own.has_named_settings)
    }

    /// Whether a change of layout also moves the tools to another place in the file.
    pub fn relayout_moves_tools(&self) -> bool {
        self.own_syntax().is_some_and(|own| own.relayout.is_some())
    }

    /// `entry` in the layout of `sibling`. `None` if it can be copied as it is.
    pub fn relayout(&self, entry: Node<'_>, sibling: Node<'_>) -> Option<Relayout> {
        match &self.syntax {
            Syntax::Own(own) => own.relayout?(entry, sibling),
            Syntax::JsonSchema { .. } => json_schema::relayout(entry, sibling),
            Syntax::Shape => None,
        }
    }
}
