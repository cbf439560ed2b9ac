//! VS Code extensions: `contributes.languageModelTools`, whose description is `modelDescription`.

use super::json_schema::Flavour;

/// Every entry of this list is a tool, with or without a schema.
pub(super) const LIST: &str = "languageModelTools";

pub(super) const VSCODE: Flavour = Flavour {
    name: "vscode",
    claims: |entry, body| {
        body.has("modelDescription") || entry.parent().is_some_and(|list| list.key_text() == LIST)
    },
    description: "modelDescription",
    ..Flavour::PLAIN
};
