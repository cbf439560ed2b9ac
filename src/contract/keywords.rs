//! The keywords of one schema mapping, under their standard names.

use super::{EnumValue, Scoped, Types, is_reference};
use crate::code::UNKNOWN_KEYWORD;
use crate::syntax::Node;

/// Gemini's spellings, which follow its protocol buffers.
const SNAKE_CASE: [(&str, &str); 12] = [
    ("any_of", "anyOf"),
    ("one_of", "oneOf"),
    ("all_of", "allOf"),
    ("min_items", "minItems"),
    ("max_items", "maxItems"),
    ("min_length", "minLength"),
    ("max_length", "maxLength"),
    ("min_properties", "minProperties"),
    ("max_properties", "maxProperties"),
    ("additional_properties", "additionalProperties"),
    ("prefix_items", "prefixItems"),
    ("unique_items", "uniqueItems"),
];

/// Gemini's `enum` holds only strings, so `{type: INTEGER, enum: ["101"]}` allows the number 101. Gives the values
/// of such a schema, which is known by its type in capitals or by `format: enum`.
pub fn gemini_number_enum(schema: Node<'_>) -> Option<Vec<EnumValue>> {
    let is_geminis = match schema.str("type")? {
        "INTEGER" | "NUMBER" => true,
        "integer" | "number" => schema.str("format") == Some("enum"),
        _ => false,
    };
    if !is_geminis {
        return None;
    }
    let values =
        schema.list("enum")?.items().map(|item| match item.as_str().map(str::parse::<serde_json::Number>) {
            Some(Ok(number)) => EnumValue::new(number.into(), item.id),
            _ => EnumValue::of(item),
        });
    Some(values.collect())
}

/// JSON Schema's name for the key of a schema's entry.
pub fn standard_keyword<'k>(key: &'k str, value: Node<'_>) -> &'k str {
    match key {
        "ref" if value.text().starts_with("#/") => "$ref",
        "defs" if value.is_map() => "$defs",
        _ if key.contains('_') => SNAKE_CASE.iter().find(|names| names.0 == key).map_or(key, |names| names.1),
        _ => key,
    }
}

/// Whether an entry of a schema names another schema.
pub fn is_reference_entry(key: &str, value: Node<'_>) -> bool {
    matches!(standard_keyword(key, value), "$ref" | "$dynamicRef" | "$recursiveRef")
        && value.as_str().is_some()
}

/// Whether a node can stand where a schema is expected. A type's name stands for a schema of that type.
pub fn is_schema(node: Node<'_>) -> bool {
    node.is_map()
        || node.as_bool().is_some()
        || is_reference(node)
        || node.as_str().and_then(Types::named).is_some()
}

/// Whether a key demands nothing, and is not part of how the document is arranged.
pub(super) fn is_annotation(keyword: &str, value: Node<'_>) -> bool {
    match keyword {
        "required" => !value.is_list() && value.as_flag().is_none(),
        "type" | "nullable" | "enum" | "const" | "multipleOf" | "uniqueItems" | "pattern" | "format"
        | "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "minLength" | "maxLength"
        | "minItems" | "maxItems" | "minProperties" | "maxProperties" => false,
        "properties"
        | "additionalProperties"
        | "unevaluatedProperties"
        | "items"
        | "prefixItems"
        | "additionalItems"
        | "unevaluatedItems" => false,
        "$ref" | "$dynamicRef" | "$recursiveRef" | "allOf" | "anyOf" | "oneOf" => false,
        _ => !(is_structural(keyword) || OPAQUE.contains(&keyword)),
    }
}

/// Whether a key only arranges the document, or is an extension.
pub(super) fn is_structural(keyword: &str) -> bool {
    keyword.starts_with("x-")
        || matches!(
            keyword,
            "$defs"
                | "definitions"
                | "$schema"
                | "$id"
                | "id"
                | "$anchor"
                | "$dynamicAnchor"
                | "$recursiveAnchor"
                | "$comment"
                | "$vocabulary"
                | "discriminator"
        )
}

/// Keywords that are compared for equality only.
pub(super) const OPAQUE: [&str; 14] = [
    "not",
    "if",
    "then",
    "else",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "patternProperties",
    "propertyNames",
    "contains",
    "minContains",
    "maxContains",
    "x-mcp-header",
    UNKNOWN_KEYWORD,
];

/// The `required: true` or `required: false` on a property's own schema.
pub fn required_flag(property: Node<'_>) -> Option<(Node<'_>, bool)> {
    let flag = property.get("required")?;
    Some((flag, flag.as_flag()?))
}

/// The draft that a `$schema` names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Draft {
    Four,
    Six,
    Seven,
    Of2019,
    #[default]
    Latest,
}

impl Draft {
    pub fn stated_in(schema: Node<'_>) -> Option<Self> {
        let uri = schema.str("$schema")?;
        let older = [
            ("draft-04", Self::Four),
            ("draft-06", Self::Six),
            ("draft-07", Self::Seven),
            ("2019-09", Self::Of2019),
        ];
        Some(older.into_iter().find(|(name, _)| uri.contains(name)).map_or(Self::Latest, |(_, draft)| draft))
    }

    fn has(self, keyword: &str) -> bool {
        let introduced_in = match keyword {
            "const" | "contains" | "propertyNames" => Self::Six,
            "if" | "then" | "else" => Self::Seven,
            "dependentRequired"
            | "dependentSchemas"
            | "minContains"
            | "maxContains"
            | "unevaluatedItems"
            | "unevaluatedProperties"
            | "$recursiveRef" => Self::Of2019,
            "prefixItems" | "$dynamicRef" => Self::Latest,
            _ => Self::Four,
        };
        self >= introduced_in
    }
}

/// A schema's mapping, read by the standard names of its keywords.
#[derive(Clone, Copy)]
pub struct Keywords<'s> {
    pub node: Node<'s>,
    /// The same mapping, with what its references start from.
    pub part: Scoped,
    /// The draft whose rules are applied. The latest has every keyword.
    draft: Draft,
    /// Whether the draft ignores what stands beside this mapping's `$ref`.
    only_ref: bool,
    /// Whether some key has another spelling than the standard one, such as `any_of`.
    is_respelled: bool,
}

impl<'s> Keywords<'s> {
    /// Every keyword counts, whatever the draft: a model is shown them all, and many validators apply them all.
    pub fn new(node: Node<'s>, part: Scoped) -> Self {
        let is_respelled = node.entries().any(|(key, value)| standard_keyword(key, value) != key);
        Self { node, part, draft: Draft::Latest, only_ref: false, is_respelled }
    }

    /// Without the keywords that the stated draft ignores.
    pub(super) fn by_draft(self) -> Self {
        let draft = self.part.draft;
        Self { draft, only_ref: draft <= Draft::Seven && self.node.str("$ref").is_some(), ..self }
    }

    /// Whether the stated draft ignores a keyword that demands something.
    pub(super) fn has_ignored(self) -> bool {
        let strict = || self.by_draft();
        self.part.draft != Draft::Latest
            && self.entries().any(|(key, value)| {
                !strict().applies(key) && !is_annotation(key, value) && !is_structural(key)
            })
    }

    fn applies(self, keyword: &str) -> bool {
        if self.only_ref { keyword == "$ref" } else { self.draft == Draft::Latest || self.draft.has(keyword) }
    }

    pub fn entries(self) -> impl DoubleEndedIterator<Item = (&'s str, Node<'s>)> {
        let standard =
            move |(key, value)| (if self.is_respelled { standard_keyword(key, value) } else { key }, value);
        self.node.entries().map(standard).filter(move |(keyword, _)| self.applies(keyword))
    }

    /// The value of `keyword`, even if it is null.
    pub fn entry(self, keyword: &str) -> Option<Node<'s>> {
        if self.is_respelled {
            return self.entries().rfind(|&(key, _)| key == keyword).map(|(_, value)| value);
        }
        if self.applies(keyword) { self.node.entry(keyword) } else { None }
    }

    pub fn get(self, keyword: &str) -> Option<Node<'s>> {
        self.entry(keyword).filter(|value| !value.is_null())
    }

    pub fn has(self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    pub fn list(self, keyword: &str) -> Option<Node<'s>> {
        self.get(keyword).filter(|value| value.is_list())
    }

    pub fn schema(self, keyword: &str) -> Option<Node<'s>> {
        self.get(keyword).filter(|&value| is_schema(value))
    }

    pub fn is_set(self, keyword: &str) -> bool {
        self.get(keyword).and_then(Node::as_bool) == Some(true)
    }

    /// The list of schemas for the first items, and the schema for the rest, as any draft spells them.
    pub fn tuple(self) -> (Option<Node<'s>>, Option<Node<'s>>) {
        match self.list("items") {
            Some(prefix) => (Some(prefix), self.schema("additionalItems")),
            None => (self.list("prefixItems"), self.schema("items")),
        }
    }

    /// The keys of the mapping under `keyword`.
    pub fn keys_of(self, keyword: &str) -> impl Iterator<Item = &'s str> + use<'s> {
        self.get(keyword).into_iter().flat_map(Node::entries).map(|(key, _)| key)
    }

    /// The mapping's `nullable: true`, if it stands beside a union, a `$ref` or an untyped enum. zod and OpenAPI
    /// generators write it there to mean "or null", although OpenAPI lets it affect only a `type`.
    pub fn nullable_wrapper(self) -> Option<Node<'s>> {
        let flag = self.get("nullable").filter(|flag| flag.as_bool() == Some(true))?;
        let has_any = |keywords: &[&str]| keywords.iter().any(|keyword| self.has(keyword));
        (has_any(&["$ref", "allOf", "anyOf", "oneOf"]) || (!self.has("type") && has_any(&["enum", "const"])))
            .then_some(flag)
    }
}
