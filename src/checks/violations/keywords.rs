//! JSON Schema's keywords, of every draft, and what each one holds.

use crate::contract::{Types, is_reference};
use crate::diff::Step;
use crate::syntax::{Kind, Node, Style};

/// The kind of value that a keyword takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueKind {
    Schema,
    SchemaList,
    SchemaMap,
    Definitions,
    /// A schema, or before 2020-12 a list of them.
    Items,
    TypeNames,
    /// A list of names, or in draft 3 a boolean.
    Required,
    /// A mapping to lists of names.
    NameLists,
    List,
    Number,
    /// A number, or in draft 4 a boolean.
    Exclusive,
    /// A number above 0.
    Positive,
    /// A whole number of 0 or more.
    Count,
    Flag,
    Text,
    Pattern,
    Anything,
}

use ValueKind::*;

/// Drafts before 6 know none of these, and so allow any value.
const ANNOTATIONS_SINCE_DRAFT_6: [&str; 7] =
    ["examples", "deprecated", "readOnly", "writeOnly", "$comment", "contentEncoding", "contentMediaType"];

/// Under these, a schema tests a value and does not describe one.
pub const CONDITIONS: [&str; 9] = [
    "not",
    "if",
    "then",
    "else",
    "contains",
    "propertyNames",
    "dependentSchemas",
    "dependencies",
    "contentSchema",
];

/// Defines `ALL` and `ValueKind::of` from one table.
macro_rules! keywords {
    ($($kind:ident: $($keyword:literal)+;)+) => {
        pub const ALL: &[&str] = &[$($($keyword,)+)+];

        impl ValueKind {
            /// `None` for a key that is no keyword.
            pub fn of(keyword: &str) -> Option<Self> {
                match keyword {
                    $($($keyword)|+ => Some($kind),)+
                    // Gemini's spellings.
                    "any_of" => Some(SchemaList),
                    "defs" => Some(Definitions),
                    _ => None,
                }
            }
        }
    };
}

keywords! {
    TypeNames: "type";
    Required: "required";
    SchemaMap: "properties" "patternProperties" "dependentSchemas" "dependencies";
    Items: "items";
    Schema: "additionalProperties" "additionalItems" "unevaluatedProperties" "unevaluatedItems" "not" "if"
        "then" "else" "contains" "propertyNames" "contentSchema";
    SchemaList: "anyOf" "oneOf" "allOf" "prefixItems";
    Definitions: "$defs" "definitions";
    NameLists: "dependentRequired";
    List: "enum" "examples";
    Number: "minimum" "maximum";
    Exclusive: "exclusiveMinimum" "exclusiveMaximum";
    Positive: "multipleOf";
    Count: "minLength" "maxLength" "minItems" "maxItems" "minProperties" "maxProperties" "minContains"
        "maxContains";
    Flag: "uniqueItems" "deprecated" "readOnly" "writeOnly";
    Text: "description" "title" "format" "$ref" "$schema" "$id" "$anchor" "$dynamicRef" "$dynamicAnchor"
        "$recursiveRef" "$comment" "contentEncoding" "contentMediaType";
    Pattern: "pattern";
    Anything: "const" "default" "nullable" "$recursiveAnchor" "$vocabulary";
}

pub const TYPE_NAMES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];

impl ValueKind {
    pub fn holds_schemas(self) -> bool {
        matches!(self, Schema | SchemaList | SchemaMap | Definitions | Items)
    }

    /// Whether some draft allows the value. What is inside a schema or a type name is judged apart.
    pub fn allows(self, value: Node<'_>) -> bool {
        let is_names = |list: Node<'_>| list.is_list() && list.items().all(|name| name.as_str().is_some());
        let is_boolean = loaded_boolean(value).is_some();
        match self {
            Schema => is_schema(value),
            SchemaList => value.is_list() && value.items().len() > 0,
            SchemaMap | Definitions => value.is_map(),
            Items => is_schema(value) || value.is_list(),
            TypeNames => {
                let is_name = |name: Node<'_>| name.as_str().is_some() || name.is_null();
                value.one_or_many().next().is_some() && value.one_or_many().all(is_name)
            }
            Required => is_names(value) || is_boolean,
            NameLists => value.is_map() && value.entries().all(|(_, names)| is_names(names)),
            List => value.is_list(),
            Number => value.kind() == Kind::Number,
            Exclusive => value.kind() == Kind::Number || is_boolean,
            Positive => value.as_f64().is_some_and(|step| step > 0.0),
            Count => value.as_f64().is_some_and(|count| count >= 0.0 && count.fract() == 0.0),
            Flag => is_boolean,
            Text | Pattern => value.as_str().is_some(),
            Anything => true,
        }
    }

    pub fn expected(self) -> &'static str {
        match self {
            Schema | Items => "a schema",
            SchemaList => "a list of one or more schemas",
            SchemaMap | Definitions => "a mapping of schemas",
            TypeNames => "a type name or a list of them",
            Required => "a list of names",
            NameLists => "a mapping to lists of names",
            List => "a list",
            Number | Exclusive => "a number",
            Positive => "a number above 0",
            Count => "a whole number of 0 or more",
            Flag => "true or false",
            Text | Pattern => "a string",
            Anything => "a value",
        }
    }
}

pub fn is_annotation_since_draft_6(keyword: &str) -> bool {
    ANNOTATIONS_SINCE_DRAFT_6.contains(&keyword)
}

/// The boolean that a loader makes of the value. YAML 1.1 makes one of a bare `yes`, and none of `"true"`.
pub fn loaded_boolean(value: Node<'_>) -> Option<bool> {
    if value.kind() == Kind::String && value.target().style() != Style::Plain {
        return None;
    }
    value.as_flag()
}

pub fn is_schema(value: Node<'_>) -> bool {
    value.is_map() || loaded_boolean(value).is_some() || is_reference(value)
}

/// Whether a loader or a template puts something else here.
pub fn is_placeholder(value: Node<'_>) -> bool {
    let text = value.text();
    value.has_custom_tag()
        || is_reference(value)
        || value.str("$ref").is_some()
        || value.source().starts_with("{{")
        || ((text.contains("${") || text.contains("{{")) && text.contains('}'))
}

/// A `file://`, or the value of a `$ref`.
pub fn reference_in(schema: Node<'_>) -> Option<Node<'_>> {
    // Gemini writes `ref`.
    let value =
        schema.get("$ref").or_else(|| schema.get("ref").filter(|value| value.text().starts_with('#')));
    match value {
        Some(value) if value.as_str().is_some() => Some(value),
        _ => is_reference(schema).then_some(schema),
    }
}

/// The step from a value to those that a keyword's schema is for.
pub fn step_into(keyword: &str) -> Option<Step> {
    match keyword {
        "items" | "additionalItems" | "unevaluatedItems" => Some(Step::Items),
        "additionalProperties" | "unevaluatedProperties" | "patternProperties" => Some(Step::Rest),
        _ => None,
    }
}

/// JSON Schema's name for a type that people also write in capitals, or as in Python.
pub fn standard_type(name: &str) -> Option<&'static str> {
    match name.to_lowercase().as_str() {
        "str" => Some("string"),
        "int" => Some("integer"),
        "float" => Some("number"),
        "bool" => Some("boolean"),
        "list" => Some("array"),
        "dict" => Some("object"),
        other if other.starts_with("list[") || other.starts_with("array[") => Some("array"),
        other if other.starts_with("dict[") => Some("object"),
        _ => Types::named(name)?.names().next(),
    }
}
