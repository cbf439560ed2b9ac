//! Gemini: `functionDeclarations: [{name, description, parameters, response}]`.

use super::json_schema::Flavour;

pub(super) const LISTS: [&str; 2] = ["functionDeclarations", "function_declarations"];

pub(super) const GEMINI: Flavour = Flavour {
    name: "gemini",
    claims: |entry, body| {
        body.has("parametersJsonSchema")
            || body.has("parameters_json_schema")
            || entry.parent().is_some_and(|list| LISTS.contains(&list.key_text()))
    },
    output_keys: &["responseJsonSchema", "response_json_schema", "response", "outputSchema", "output_schema"],
    ..Flavour::PLAIN
};
