//! VS Code extensions: `contributes.languageModelTools`, whose description is `modelDescription`.

use super::dialect::{Dialect, IGNORED_KEYS, OUTPUT_KEYS, Spelling, Syntax};
use crate::syntax::Node;

/// Every entry of this list is a tool, with or without a schema.
pub(super) const LIST: &str = "languageModelTools";

pub(super) static VSCODE: Dialect = Dialect {
    name: "vscode",
    signs: &[&["languagemodeltools:"]],
    sure_signs: &[&["languagemodeltools:"]],
    wrappers: &[],
    provider: |entry, _| is_contributed(entry).then_some("vscode"),
    description: |body| body.get("modelDescription"),
    prose: &[],
    ignored: &IGNORED_KEYS,
    unjudged: |body| body.get("when"),
    spelling: Spelling::USUAL,
    syntax: Syntax::JsonSchema {
        claims: |entry, body| body.has("modelDescription") || is_contributed(entry),
        output_keys: &OUTPUT_KEYS,
    },
};

fn is_contributed(entry: Node<'_>) -> bool {
    entry.parent().is_some_and(|list| list.key_text() == LIST)
}
