//! Anthropic's Messages API: `{name, description, input_schema}`.

use super::json_schema::Flavour;

pub(super) const ANTHROPIC: Flavour = Flavour {
    name: "anthropic",
    claims: |entry, body| entry == body && body.has("input_schema"),
    ..Flavour::PLAIN
};
