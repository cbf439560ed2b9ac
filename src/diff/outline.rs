//! What a model is shown of a new tool, for a reviewer to read.

use super::Side;
use super::annotations::words;
use crate::contract::Annotations;
use crate::dialects::Tool;
use crate::text::clip;

const MAX_PARAMETERS: usize = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub description: String,
    /// Each name, with its type, status and description in words.
    pub parameters: Vec<(String, String)>,
    /// How many parameters are left out.
    pub more: usize,
    /// The stated hints, as `readOnlyHint: true`.
    pub hints: Vec<String>,
}

impl Outline {
    pub fn of(side: &Side, tool: &Tool) -> Self {
        let described = |notes: &Annotations, most| {
            notes.descriptions.first().map_or(String::new(), |&id| clip(&words(side.node(id).text()), most))
        };
        let contract = side.contract(tool);
        let input = side.schemas.get(contract.input);
        let all = input.parameters();
        let parameters = all.iter().take(MAX_PARAMETERS).map(|parameter| {
            let schema = side.schemas.get(parameter.schema);
            let status = if parameter.required { "required" } else { "optional" };
            let text = format!("({}, {status}) {}", schema.type_label(), described(&schema.notes, 300));
            (clip(&parameter.name, 80), text.trim_end().to_owned())
        });
        let hints = contract.hints.sites().into_iter().map(|id| side.node(id));
        Self {
            description: described(&contract.notes, 2000),
            parameters: parameters.collect(),
            more: all.len().saturating_sub(MAX_PARAMETERS),
            hints: hints.map(|hint| format!("{}: {}", hint.key_text(), hint.text())).collect(),
        }
    }

    /// Lines in which names stand in backticks.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(Some(self.description.clone()).filter(|text| !text.is_empty()));
        lines.extend(self.parameters.iter().map(|(name, text)| format!("`{name}` {text}")));
        lines.extend((self.more > 0).then(|| format!("and {} more parameters", self.more)));
        lines.extend((!self.hints.is_empty()).then(|| self.hints.join(", ")));
        lines
    }
}
