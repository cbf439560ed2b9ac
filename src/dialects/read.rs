//! What is done with a tool once it is found, for each kind of syntax.

use serde_json::{Map, Value};

use super::dialect::{Dialect, Relayout, Spelling, Syntax};
use super::json_schema::{self, body_of};
use super::tool::Tool;
use super::{bedrock, k8s, keys, shape};
use crate::contract::{Annotations, Contract, Hints, Schemas};
use crate::syntax::Node;

const METADATA_KEYS: [&str; 4] = ["title", "deprecated", "defer_loading", "input_examples"];

impl Dialect {
    /// The tool at `entry`, given that something shows it to be one: its document's shape, or a
    /// tool at that place on the other side.
    pub fn tool_at(&'static self, entry: Node<'_>) -> Option<Tool> {
        match &self.syntax {
            Syntax::Own(syntax) => Some(Tool::new(self, entry, entry, (syntax.name)(entry)?)),
            Syntax::JsonSchema { .. } | Syntax::Shape => json_schema::tool_at(entry),
        }
    }

    pub fn read(&self, tool: &Tool, schemas: &Schemas) -> Contract {
        match &self.syntax {
            Syntax::Own(syntax) => {
                let body = schemas.node(tool.body);
                let contract = (syntax.read)(body, schemas);
                let mut notes = Annotations::described_by(self.description(body));
                notes.inherit(&contract.notes);
                Contract { notes, ..contract }
            }
            Syntax::JsonSchema { output_keys, .. } => read_contract(tool, schemas, output_keys),
            Syntax::Shape => read_contract(tool, schemas, &keys::OUTPUTS),
        }
    }

    /// `entry` in the layout of `sibling`. `None` if it can be copied as it is.
    pub fn relayout(&self, entry: Node<'_>, sibling: Node<'_>) -> Option<Relayout> {
        match &self.syntax {
            Syntax::Own(syntax) => syntax.relayout?(entry, sibling),
            Syntax::JsonSchema { .. } => rewrap(entry, sibling),
            Syntax::Shape => None,
        }
    }
}

impl Tool {
    /// How to write in the parameter `entry`: as it does itself, or else as the file does.
    pub fn spelling(&self, entry: Node<'_>) -> Spelling {
        match self.dialect.own_syntax() {
            Some(_) => self.dialect.spelling,
            None => shape::spelling(self.convention, entry),
        }
    }
}

fn read_contract(tool: &Tool, schemas: &Schemas, output_keys: &[&str]) -> Contract {
    let body = schemas.node(tool.body);
    let input_node = json_schema::provider_schema(body).or_else(|| shape::only_schema(body));
    let input = match input_node {
        Some(node) => schemas.json_root(node),
        None => shape::input(tool, schemas),
    };
    // Beside `mcp.input_schema` stands `mcp.output_schema`.
    let holders = std::iter::once(body).chain(input_node.and_then(Node::parent));
    let mut outputs = holders.flat_map(|holder| output_keys.iter().filter_map(move |key| holder.get(key)));
    let output = outputs.find_map(|node| shape::output(tool, schemas, bedrock::unwrap_json(node)));

    let annotations = body.map("annotations");
    let mut notes = Annotations::described_by(tool.dialect.description(body));
    let metadata = body.entries().filter(|(key, _)| METADATA_KEYS.contains(key));
    let not_hints = annotations.into_iter().flat_map(Node::entries).filter(|(key, _)| !key.ends_with("Hint"));
    for (key, value) in metadata.chain(not_hints) {
        if !value.is_null() && key != "description" && !key.starts_with("x-") {
            notes.take(key, value);
        }
    }
    Contract {
        notes,
        input,
        input_node: input_node.map(|node| node.id),
        output,
        hints: Hints::read(annotations),
    }
}

/// The key of the body under which its schema stands, also where Bedrock's `json` is between them.
fn schema_key(body: Node<'_>) -> Option<&str> {
    let schema = json_schema::schema_of(body, true)?;
    Some(schema.ancestors().find(|outer| outer.parent() == Some(body)).unwrap_or(schema).key_text())
}

/// Gives `entry` the schema key and the wrapper of `sibling`.
fn rewrap(entry: Node<'_>, sibling: Node<'_>) -> Option<Relayout> {
    let (body, sibling_body) = (body_of(entry), body_of(sibling));
    let (old_key, new_key) = (schema_key(body)?, schema_key(sibling_body)?);
    let is_sibling_wrapped = sibling_body != sibling;
    let has_same_layout = old_key == new_key && (body != entry) == is_sibling_wrapped;
    if has_same_layout || k8s::body(sibling).is_some() || entry.key().is_some() {
        return None;
    }
    let mut fields = Map::new();
    for (key, value) in body.entries() {
        fields.insert(if key == old_key { new_key } else { key }.to_owned(), value.to_value());
    }
    if !is_sibling_wrapped {
        return Some((None, Value::Object(fields)));
    }
    let mut wrapper = Map::new();
    if let Some(kind) = sibling.get("type") {
        wrapper.insert("type".to_owned(), kind.to_value());
    }
    wrapper.insert(sibling_body.key_text().to_owned(), Value::Object(fields));
    Some((None, Value::Object(wrapper)))
}
