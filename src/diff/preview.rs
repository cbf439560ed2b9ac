//! What a model is shown of a new tool, for a reviewer to read.

use super::Side;
use crate::dialects::Tool;
use crate::text::clip;

const MAX_PARAMETERS: usize = 30;

#[derive(Clone, Debug, PartialEq)]
pub struct ToolPreview {
    pub description: String,
    /// Each name, and a text such as `(string, required) The city.`
    pub parameters: Vec<(String, String)>,
    /// How many parameters are left out.
    pub more: usize,
    /// The stated hints, as `readOnlyHint: true`.
    pub hints: Vec<String>,
}

impl ToolPreview {
    pub fn of(side: &Side, tool: &Tool) -> Self {
        let contract = side.contract(tool);
        let input = side.schemas.get(contract.input);
        let declared = input.parameters();
        let mut parameters = Vec::new();
        for parameter in declared.iter().take(MAX_PARAMETERS) {
            let schema = side.schemas.get(parameter.schema);
            let status = if parameter.required { "required" } else { "optional" };
            let description = clip(&side.description(&schema.notes), 300);
            let text = format!("({}, {status}) {description}", schema.type_label());
            parameters.push((clip(&parameter.name, 80), text.trim_end().to_owned()));
        }
        let hints = contract.hints.sites().into_iter().map(|id| side.node(id));
        Self {
            description: clip(&side.description(&contract.notes), 2000),
            parameters,
            more: declared.len().saturating_sub(MAX_PARAMETERS),
            hints: hints.map(|hint| format!("{}: {}", hint.key_text(), hint.text())).collect(),
        }
    }

    /// The preview as text. Names stand in backticks.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.description.is_empty() {
            lines.push(self.description.clone());
        }
        for (name, text) in &self.parameters {
            lines.push(format!("`{name}` {text}"));
        }
        if self.more > 0 {
            lines.push(format!("and {} more parameters", self.more));
        }
        if !self.hints.is_empty() {
            lines.push(self.hints.join(", "));
        }
        lines
    }
}
