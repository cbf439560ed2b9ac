//! OpenAI: `{name, description, parameters}`, bare, beside `type: function`, or under `function`.

use super::json_schema::Flavour;
use crate::syntax::Node;

/// Also takes whatever no other flavour claims.
pub(super) const OPENAI: Flavour = Flavour { name: "openai", wrapper: Some("function"), ..Flavour::PLAIN };

/// Whether `body` is the `function` of a `type: function`.
pub(super) fn is_function(entry: Node<'_>, body: Node<'_>) -> bool {
    entry != body && entry.str("type") == Some("function")
}
