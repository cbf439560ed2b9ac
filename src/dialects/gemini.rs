//! Gemini: `functionDeclarations: [{name, description, parameters, response}]`.

use super::registry::{Dialect, Spelling, Syntax};
use super::{json_schema, shape};
use crate::syntax::Node;

pub(super) const LISTS: [&str; 2] = ["functionDeclarations", "function_declarations"];

pub(super) static GEMINI: Dialect = Dialect {
    name: "gemini",
    signs: &[&["declarations:", "function"], &["parametersjsonschema:|parameters_json_schema:"]],
    sure_signs: &[
        &["parametersjsonschema:|parameters_json_schema:", "name:"],
        &["functiondeclarations:|function_declarations:", "name:"],
    ],
    wrappers: &[],
    provider: |entry, body| {
        is_declaration(entry).then(|| if has_json_schema(body) { "gemini-json" } else { "gemini" })
    },
    description: shape::description,
    prose: &[],
    ignored: &json_schema::IGNORED,
    unjudged: |_| None,
    spelling: Spelling::USUAL,
    syntax: Syntax::JsonSchema {
        claims: |entry, body| has_json_schema(body) || is_declaration(entry),
        output_keys: &[
            "responseJsonSchema",
            "response_json_schema",
            "response",
            "outputSchema",
            "output_schema",
        ],
    },
};

fn has_json_schema(body: Node<'_>) -> bool {
    body.has("parametersJsonSchema") || body.has("parameters_json_schema")
}

fn is_declaration(entry: Node<'_>) -> bool {
    entry.parent().is_some_and(|list| LISTS.contains(&list.key_text()))
}
