//! The keys that people give a tool and a parameter, in the spellings that they use.

use crate::syntax::Node;

const NAMES: [&str; 2] = ["name", "Name"];
const TOOL_NAMES: [&str; 6] = ["name", "Name", "tool_name", "toolName", "function_name", "functionName"];
pub(super) const DESCRIPTIONS: [&str; 3] = ["description", "desc", "Description"];
/// A description that says whom it is for, or what it is of.
const QUALIFIED_DESCRIPTIONS: [&str; 7] = [
    "mcp_description",
    "llm_description",
    "description_for_model",
    "tool_description",
    "toolDescription",
    "function_description",
    "synopsis",
];
pub(super) const TYPES: [&str; 3] = ["type", "kind", "Type"];
pub(super) const DEFAULTS: [&str; 4] = ["default", "Default", "default_value", "defaultValue"];
pub(super) const ENUMS: [&str; 7] =
    ["enum", "choices", "options", "values", "allowed_values", "allowedValues", "enum_values"];
/// The keys that say whether a parameter is required, each with its value for "yes".
pub(super) const FLAGS: [(&str, bool); 8] = [
    ("required", true),
    ("is_required", true),
    ("isRequired", true),
    ("Required", true),
    ("mandatory", true),
    ("optional", false),
    ("is_optional", false),
    ("isOptional", false),
];
/// The keys of the output of a tool that is read by its shape.
pub(super) const OUTPUTS: [&str; 5] =
    ["outputSchema", "output_schema", "return_schema", "response_schema", "outputs"];

/// The words for a tool's parameters, as [`normalised`] spells them.
const INPUT_WORDS: [&str; 12] = [
    "parameters",
    "parameter",
    "params",
    "args",
    "arguments",
    "inputs",
    "input",
    "variables",
    "inputvariables",
    "inputparameters",
    "inputparams",
    "properties",
];
/// These name the parameters only before `schema`, as in `request_schema`.
const SCHEMA_WORDS: [&str; 8] = ["", "request", "payload", "param", "arg", "argument", "tool", "function"];
/// What people put before and after a word for parameters, as in `query_params` and `parameter_format`.
const INPUT_PREFIXES: [&str; 8] = ["", "tool", "function", "request", "query", "path", "body", "call"];
const INPUT_SUFFIXES: [&str; 10] =
    ["", "format", "spec", "specs", "definition", "definitions", "defs", "types", "list", "fields"];

/// In lower case, without `_` and `-`.
pub(super) fn normalised(key: &str) -> String {
    key.chars().filter(|c| !matches!(c, '_' | '-')).map(|c| c.to_ascii_lowercase()).collect()
}

/// A key that holds a tool's parameters.
pub(super) struct InputKey {
    /// What its name says of them, as `optional_args` does.
    pub required: Option<bool>,
}

impl InputKey {
    pub fn of(key: &str) -> Option<Self> {
        let key = normalised(key);
        let (word, required) = match (key.strip_prefix("required"), key.strip_prefix("optional")) {
            (Some(rest), _) => (rest, Some(true)),
            (_, Some(rest)) => (rest, Some(false)),
            _ => (key.as_str(), None),
        };
        let is_input = match word.strip_suffix("jsonschema").or(word.strip_suffix("schema")) {
            Some(word) => INPUT_WORDS.contains(&word) || SCHEMA_WORDS.contains(&word),
            None => INPUT_WORDS.contains(&word),
        };
        is_input.then_some(Self { required })
    }
}

/// Whether a key has a word for parameters and another beside it. It holds parameters only if its value shows some.
pub(super) fn may_be_input_key(key: &str) -> bool {
    let key = normalised(key);
    let without_prefix = INPUT_PREFIXES.iter().filter_map(|prefix| key.strip_prefix(prefix));
    let mut words =
        without_prefix.flat_map(|rest| INPUT_SUFFIXES.iter().filter_map(|end| rest.strip_suffix(end)));
    words.any(|word| INPUT_WORDS.contains(&word) || matches!(word, "param" | "arg" | "argument"))
}

pub(super) fn is_output_key(key: &str) -> bool {
    let key = normalised(key);
    ["output", "return", "response", "result"].iter().any(|word| key.starts_with(word))
}

/// Whether a key holds a tool's parameters or its output.
pub(super) fn is_contract_key(key: &str) -> bool {
    matches!(key, "inputSchema" | "input_schema" | "parameters" | "api_schema" | "returns")
        || OUTPUTS.contains(&key)
        || InputKey::of(key).is_some()
}

/// The value of the first of `keys` that the mapping has.
pub(super) fn first<'t>(map: Node<'t>, keys: &[&str]) -> Option<Node<'t>> {
    keys.iter().find_map(|key| map.get(key))
}

fn is_text(value: &Node<'_>) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
}

pub(super) fn parameter_name(spec: Node<'_>) -> Option<Node<'_>> {
    first(spec, &NAMES).filter(is_text)
}

pub(super) fn parameter_description(spec: Node<'_>) -> Option<Node<'_>> {
    first(spec, &DESCRIPTIONS).or_else(|| first(spec, &QUALIFIED_DESCRIPTIONS))
}

pub(super) fn is_tool_name_key(key: &str) -> bool {
    TOOL_NAMES.contains(&key)
}

pub(super) fn tool_name(body: Node<'_>) -> Option<Node<'_>> {
    first(body, &TOOL_NAMES).filter(is_text)
}

/// An `id` that a call could use as the tool's name.
pub(super) fn tool_id(body: Node<'_>) -> Option<Node<'_>> {
    first(body, &["id", "tool_id", "toolId"]).filter(|id| id.as_str().is_some_and(is_identifier))
}

pub(super) fn tool_description(body: Node<'_>) -> Option<Node<'_>> {
    first(body, &DESCRIPTIONS)
        .or_else(|| first(body, &QUALIFIED_DESCRIPTIONS))
        .or_else(|| body.map("metadata")?.get("description"))
}

pub(super) fn is_described(body: Node<'_>) -> bool {
    tool_description(body).is_some_and(Node::is_scalar)
}

/// The value of `name`, for the frameworks that know no other key.
pub(super) fn name(entry: Node<'_>) -> Option<Node<'_>> {
    entry.get("name").filter(|name| name.is_scalar() && !name.text().is_empty())
}

/// The value of `description`, for the frameworks that know no other key.
pub(super) fn description(body: Node<'_>) -> Option<Node<'_>> {
    body.get("description")
}

/// The key that a mapping stands under, for the frameworks in which that is a tool's name.
pub(super) fn key_of_map(entry: Node<'_>) -> Option<Node<'_>> {
    if entry.is_map() { entry.key() } else { None }
}

/// A name that a call could use. A flag, a path or a sentence is none.
pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'))
}

pub(super) fn is_object_schema(node: Node<'_>) -> bool {
    node.str("type").is_some_and(|name| name.eq_ignore_ascii_case("object"))
        || node.map("properties").is_some()
}

/// Whether a schema is a reference, or is made of other schemas.
pub(super) fn is_composed_schema(node: Node<'_>) -> bool {
    node.str("$ref").is_some() || ["allOf", "anyOf", "oneOf"].iter().any(|key| node.list(key).is_some())
}

/// Whether the mapping is surely a JSON Schema, so that its values are keywords and not entries.
pub(super) fn is_surely_schema(map: Node<'_>) -> bool {
    matches!(map.str("type"), Some("object" | "array")) || (map.has("$schema") && map.has("properties"))
}

/// Whether the mappings under this key are schemas, by name.
pub(super) fn holds_schemas(key: &str) -> bool {
    matches!(key, "properties" | "patternProperties" | "$defs" | "definitions" | "schemas")
}
