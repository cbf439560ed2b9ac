//! A whole tool in words, for someone who does not read JSON Schema.

use super::Side;
use crate::contract::{Measure, Property, Schema, SchemaId};
use crate::dialects::Tool;

const MAX_DEPTH: usize = 4;
const MAX_PARAMETERS: usize = 200;
const MAX_VALUES: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub description: String,
    /// The parameters of an object follow it.
    pub parameters: Vec<OutlinedParameter>,
    /// Whether there are further parameters, which are too many or too deep to list.
    pub is_cut: bool,
    /// The stated hints, as `readOnlyHint: true`.
    pub hints: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OutlinedParameter {
    /// Such as `files[].path`.
    pub path: String,
    pub types: String,
    pub is_required: bool,
    pub description: String,
    /// Its values, its default and its bounds, such as `default: 10`.
    pub constraints: Vec<String>,
}

impl Outline {
    pub fn of(side: &Side, tool: &Tool) -> Self {
        let contract = side.contract(tool);
        let hints = contract.hints.sites().into_iter().map(|id| side.node(id));
        let mut outline = Self {
            description: side.description(&contract.notes),
            parameters: Vec::new(),
            is_cut: false,
            hints: hints.map(|hint| format!("{}: {}", hint.key_text(), hint.text())).collect(),
        };
        outline.add_parameters(side, contract.input, "", 0);
        outline
    }

    /// Adds the parameters of `schema` and of its items. `holder` is its own path.
    fn add_parameters(&mut self, side: &Side, schema: SchemaId, holder: &str, depth: usize) {
        let schema = side.schemas.get(schema);
        for parameter in schema.parameters() {
            if depth >= MAX_DEPTH || self.parameters.len() >= MAX_PARAMETERS {
                self.is_cut = true;
                return;
            }
            let path = if holder.is_empty() {
                parameter.name.clone()
            } else {
                format!("{holder}.{}", parameter.name)
            };
            self.parameters.push(outline_parameter(side, parameter, path.clone()));
            self.add_parameters(side, parameter.schema, &path, depth + 1);
        }
        if depth <= MAX_DEPTH
            && let Some(items) = items_of(&schema)
        {
            self.add_parameters(side, items, &format!("{holder}[]"), depth + 1);
        }
    }
}

fn items_of(schema: &Schema) -> Option<SchemaId> {
    schema.shapes.iter().map(|shape| shape.items).find(|&items| items != SchemaId::ANY)
}

fn outline_parameter(side: &Side, parameter: &Property, path: String) -> OutlinedParameter {
    let schema = side.schemas.get(parameter.schema);
    let mut types = schema.type_label();
    let mut constraints = constraints_of(&schema);
    if let Some(items) = items_of(&schema) {
        let items = side.schemas.get(items);
        types = types.replacen("array", &format!("array of {}", items.type_label()), 1);
        constraints.extend(constraints_of(&items).iter().map(|constraint| format!("each {constraint}")));
    }
    if let Some(default) = schema.notes.default {
        constraints.push(format!("default: {}", side.node(default).to_value()));
    }
    let description = side.description(&schema.notes);
    OutlinedParameter { path, types, is_required: parameter.required, description, constraints }
}

fn constraints_of(schema: &Schema) -> Vec<String> {
    let mut constraints = Vec::new();
    let values: Vec<_> = schema.shapes.iter().flat_map(|shape| shape.values.iter().flatten()).collect();
    if !values.is_empty() {
        let mut shown: Vec<String> =
            values.iter().take(MAX_VALUES).map(|one| one.value.to_string()).collect();
        if values.len() > MAX_VALUES {
            shown.push(format!("and {} more", values.len() - MAX_VALUES));
        }
        constraints.push(format!("one of: {}", shown.join(", ")));
    }
    for shape in &schema.shapes {
        for measure in Measure::ALL {
            for is_upper in [false, true] {
                let (keyword, bound) = shape.limits.stated(measure, is_upper);
                if !bound.is_null() {
                    constraints.push(format!("{keyword}: {bound}"));
                }
            }
        }
        constraints.extend(shape.limits.patterns.iter().map(|pattern| format!("pattern: {pattern}")));
    }
    constraints
}
