//! A schema is a union of shapes. A shape is a flat set of demands, with `$ref` and `allOf` merged
//! in, and with what stands beside a union copied into each of its branches.

use std::sync::Arc;

use serde_json::Value;

use super::{Annotations, Evaluated, Limits, Measure, SchemaId, SharedUse, Types};
use crate::syntax::{Node, NodeId, canonical};
use crate::text::{FileRange, Span};

#[derive(Clone, Debug, Default)]
pub struct Schema {
    /// Where the schema is used. `None` if the file does not state it.
    pub node: Option<NodeId>,
    /// The mappings that hold for every shape: its own, and those behind `$ref` and `allOf`.
    pub sources: Vec<NodeId>,
    pub shapes: Vec<Arc<Shape>>,
    pub notes: Annotations,
    /// The schema without the keywords that its stated draft ignores, if it has such.
    pub by_draft: Option<SchemaId>,
    /// Set if it is one of the uses of a large definition.
    pub shared: Option<SharedUse>,
}

impl Schema {
    pub fn types(&self) -> Types {
        self.shapes.iter().map(|shape| shape.types).collect()
    }

    /// The types as people read them: `string | null`.
    pub fn type_label(&self) -> String {
        self.type_names().join(" | ")
    }

    /// The name of each type, or else `any` or `nothing`.
    pub fn type_names(&self) -> Vec<&str> {
        match self.types() {
            Types::ANY => vec!["any"],
            Types::NONE => vec!["nothing"],
            types => {
                let mut names: Vec<&str> =
                    self.shapes.iter().filter_map(|shape| shape.custom.as_deref()).collect();
                for name in types.names() {
                    names.push(name);
                }
                names
            }
        }
    }

    pub fn is_unconstrained(&self) -> bool {
        self.shapes.iter().any(|shape| shape.types == Types::ANY && shape.is_open_for(Types::ANY))
    }

    /// The parameters of all its shapes, each name once.
    pub fn parameters(&self) -> Vec<&Property> {
        let mut seen = rustc_hash::FxHashSet::default();
        let all = self.shapes.iter().flat_map(|shape| &shape.properties);
        all.filter(|property| property.is_declared() && seen.insert(property.name.as_str())).collect()
    }
}

/// One branch taken at one union.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub union: NodeId,
    pub branch: NodeId,
    /// `oneOf`: a value must fit no other branch.
    pub exclusive: bool,
}

/// What a keyword says something about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeywordGroup {
    Type,
    /// `enum` and `const`.
    Values,
    /// True for an upper bound.
    Bound(Measure, bool),
    MultipleOf,
    Unique,
    Pattern,
    Format,
    Properties,
    Required,
    /// `additionalProperties`.
    Rest,
    Items,
}

impl KeywordGroup {
    /// The types whose values the keyword group can reject.
    pub fn types(self) -> Types {
        match self {
            Self::Type | Self::Values => Types::ANY,
            Self::Bound(measure, _) => measure.types(),
            Self::MultipleOf => Types::NUMBER,
            Self::Pattern => Types::STRING,
            Self::Format => Types::STRING | Types::NUMBER,
            Self::Unique | Self::Items => Types::ARRAY,
            Self::Properties | Self::Required | Self::Rest => Types::OBJECT,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Shape {
    /// What `type` allows, else what the enum implies.
    pub types: Types,
    /// Whether `types` comes from a `type`.
    pub states_type: bool,
    /// OpenAPI's `nullable: true`, which is meant to hold beside an enum that does not list null.
    pub nullable: bool,
    /// The name behind [`Types::CUSTOM`].
    pub custom: Option<String>,
    /// What its `enum` or `const` allows.
    pub values: Option<Vec<EnumValue>>,
    pub limits: Limits,
    pub properties: Vec<Property>,
    /// The values of keys that are not declared.
    pub rest: SchemaId,
    /// The first items of an array, by position.
    pub prefix: Vec<SchemaId>,
    /// The items after the prefix.
    pub items: SchemaId,
    pub opaque: Vec<Opaque>,
    /// Entries that the dialect keeps from the model, by name.
    pub hidden: Vec<(String, NodeId)>,
    /// The nodes that state its keywords.
    pub sites: Vec<(KeywordGroup, NodeId)>,
    /// Every mapping that was merged into the shape, outermost first.
    pub sources: Vec<NodeId>,
    /// The branch that it lies in at each union, outermost first.
    pub choices: Vec<Choice>,
    /// What its branch says, apart from the schema around it.
    pub notes: Annotations,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            types: Types::ANY,
            states_type: false,
            nullable: false,
            custom: None,
            values: None,
            limits: Limits::default(),
            properties: Vec::new(),
            rest: SchemaId::ANY,
            prefix: Vec::new(),
            items: SchemaId::ANY,
            opaque: Vec::new(),
            hidden: Vec::new(),
            sites: Vec::new(),
            sources: Vec::new(),
            choices: Vec::new(),
            notes: Annotations::default(),
        }
    }
}

impl Shape {
    pub fn sites_of(&self, group: KeywordGroup) -> impl Iterator<Item = NodeId> + '_ {
        self.sites.iter().filter(move |site| site.0 == group).map(|site| site.1)
    }

    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }

    /// The types that some valid value has.
    pub fn live_types(&self) -> Types {
        match &self.values {
            Some(values) => {
                values.iter().map(|value| Types::of(&value.value)).collect::<Types>() & self.types
            }
            None => self.types,
        }
    }

    /// Whether part of the shape is stated somewhere that toolwatch does not read.
    pub fn is_partly_elsewhere(&self) -> bool {
        self.opaque.iter().any(Opaque::is_elsewhere)
    }

    /// Whether the shape asks nothing of values of these types, an enum aside.
    pub fn has_at_most_an_enum(&self, types: Types) -> bool {
        self.limits.are_open_for(types)
            && !self.opaque.iter().any(|opaque| opaque.types.meets(types))
            && (!types.meets(Types::OBJECT) || (self.properties.is_empty() && self.rest == SchemaId::ANY))
            && (!types.meets(Types::ARRAY) || (self.prefix.is_empty() && self.items == SchemaId::ANY))
    }

    /// Whether the shape asks nothing of values of these types, its `type` aside.
    pub fn is_open_for(&self, types: Types) -> bool {
        self.values.is_none() && self.has_at_most_an_enum(types)
    }

    /// The node that stands for the shape: its innermost branch, else its first mapping.
    pub fn node(&self) -> Option<NodeId> {
        self.choices.last().map(|choice| choice.branch).or(self.sources.first().copied())
    }
}

#[derive(Clone, Debug)]
pub struct EnumValue {
    pub value: Value,
    /// Equal for equal values.
    pub key: String,
    /// The list item or the `const` that states it.
    pub node: NodeId,
}

impl EnumValue {
    pub fn new(value: Value, node: NodeId) -> Self {
        Self { key: canonical(&value), value, node }
    }

    pub fn of(node: Node<'_>) -> Self {
        Self { key: exact_key(node), value: node.to_value(), node: node.id }
    }
}

/// [`canonical`], with every digit of an integer that a [`Value`] would round.
fn exact_key(node: Node<'_>) -> String {
    if node.is_list() {
        return format!("[{}]", node.items().map(exact_key).collect::<Vec<_>>().join(","));
    }
    if node.is_map() {
        let entries: std::collections::BTreeMap<_, _> = node.entries().collect();
        let entries =
            entries.into_iter().map(|(key, value)| format!("{}:{}", Value::from(key), exact_key(value)));
        return format!("{{{}}}", entries.collect::<Vec<_>>().join(","));
    }
    node.as_big_integer().map_or_else(|| node.to_value().to_string(), |exact| exact.to_string())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declaration {
    /// Under JSON Schema's `properties`; `required` lists it.
    Schema,
    /// An entry that says for itself whether it is required.
    Entry,
    /// Only a placeholder in a command.
    Placeholder,
    /// Only a name in `required`.
    Leftover,
}

/// How it is known whether a parameter is required.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Stated,
    /// From the framework, or from what the file's other parameters say.
    Inferred,
    /// Nothing shows it. The parameter is taken to be optional.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    pub declaration: Declaration,
    /// The entry that declares it.
    pub node: NodeId,
    /// The key or scalar that holds its name.
    pub name_node: NodeId,
    pub name_span: Span,
    pub schema: SchemaId,
    pub required: bool,
    pub basis: Basis,
    /// Its items in `required`, or its own keys that decide the matter.
    pub required_sites: Vec<NodeId>,
    /// The command that has a placeholder for it.
    pub template: Option<NodeId>,
}

impl Property {
    pub fn name_range(&self) -> FileRange {
        self.name_node.file.range(self.name_span)
    }

    pub fn is_declared(&self) -> bool {
        self.declaration != Declaration::Leftover
    }
}

/// A demand that is compared for equality only.
#[derive(Clone, Debug)]
pub struct Opaque {
    pub keyword: &'static str,
    /// The types of the values that it can refuse.
    pub types: Types,
    /// All of it that is not a schema, in a form that is equal for equal meanings.
    pub data: String,
    /// Its subschemas.
    pub schemas: Vec<SchemaId>,
    /// The values in the file that state it.
    pub nodes: Vec<NodeId>,
    /// For `unevaluatedProperties` and `unevaluatedItems`.
    pub evaluated: Option<Arc<Evaluated>>,
}

impl Opaque {
    /// The keyword for a schema that the file points at and does not state.
    pub const ELSEWHERE: &str = "$ref";
    /// The keyword for parameters that a framework has built in.
    pub const BUILT_IN: &str = "built-in";
    /// The keyword for parameters that may be stated in a form that is not understood.
    pub const UNKNOWN: &str = "parameters";
    /// The keyword for such values beside parameters that are understood.
    pub const ENTRIES: &str = "entries";

    pub fn is_elsewhere(&self) -> bool {
        [Self::ELSEWHERE, Self::BUILT_IN, Self::UNKNOWN].contains(&self.keyword)
    }
}
