//! The keys that people use, in the spellings that they use.

use crate::syntax::Node;

const NAMES: [&str; 2] = ["name", "Name"];
pub(super) const DESCRIPTIONS: [&str; 3] = ["description", "desc", "Description"];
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
pub(in crate::dialects) const OUTPUT_KEYS: [&str; 4] =
    ["outputSchema", "output_schema", "return_schema", "outputs"];

/// The keys of a tool's parameters, as [`plain`] spells them.
const INPUTS: [&str; 12] = [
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

/// In lower case, without `_` and `-`.
pub(super) fn plain(key: &str) -> String {
    key.chars().filter(|c| !matches!(c, '_' | '-')).map(|c| c.to_ascii_lowercase()).collect()
}

/// For a key that holds parameters: whether its name says that they are required, as `optional_args` does.
pub(super) fn input_key(key: &str) -> Option<Option<bool>> {
    let key = plain(key);
    let stated = [("required", true), ("optional", false)]
        .into_iter()
        .find_map(|(word, required)| Some((key.strip_prefix(word)?, Some(required))));
    let (stem, required) = stated.unwrap_or((&key, None));
    let of_schema = stem.strip_suffix("schema").map(|rest| rest.strip_suffix("json").unwrap_or(rest));
    (of_schema == Some("") || INPUTS.contains(&of_schema.unwrap_or(stem))).then_some(required)
}

pub(super) fn is_output_key(key: &str) -> bool {
    let key = plain(key);
    ["output", "return", "response", "result"].iter().any(|word| key.starts_with(word))
}

/// Whether a key holds a tool's parameters or its output.
pub(in crate::dialects) fn is_contract_key(key: &str) -> bool {
    matches!(key, "inputSchema" | "input_schema" | "parameters" | "api_schema" | "returns")
        || OUTPUT_KEYS.contains(&key)
        || input_key(key).is_some()
}

/// The value of the first of `keys` that the mapping has.
pub(super) fn first<'t>(map: Node<'t>, keys: &[&str]) -> Option<Node<'t>> {
    keys.iter().find_map(|key| map.get(key))
}

pub(in crate::dialects) fn name(body: Node<'_>) -> Option<Node<'_>> {
    first(body, &NAMES).filter(|name| name.as_str().is_some_and(|text| !text.is_empty()))
}

pub(in crate::dialects) fn description(body: Node<'_>) -> Option<Node<'_>> {
    first(body, &DESCRIPTIONS)
}

pub(in crate::dialects) fn is_described(body: Node<'_>) -> bool {
    description(body).is_some_and(Node::is_scalar)
}

/// A name that a call could use. A flag, a path or a sentence is none.
pub(in crate::dialects) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'))
}
