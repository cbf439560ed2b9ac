//! Keywords that bear on validity and that no exact rule judges. They are kept in a form in which
//! two spellings of one demand are equal, so that any real change can be reported.

use std::collections::BTreeSet;

use super::SchemaBuilder;
use crate::contract::reader::resolved_branches;
use crate::contract::{Opaque, SchemaId, Scoped, Types};
use crate::syntax::{Node, NodeId, canonical};

pub(super) const KEYWORDS: [&str; 13] = [
    "not",
    "if",
    "then",
    "else",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "patternProperties",
    "propertyNames",
    "contains",
    "minContains",
    "maxContains",
    "x-mcp-header",
];

fn names<'t>(list: Option<Node<'t>>) -> BTreeSet<&'t str> {
    list.into_iter().flat_map(Node::items).map(Node::text).collect()
}

impl SchemaBuilder<'_> {
    fn opaque(
        &mut self,
        keyword: &'static str,
        types: Types,
        data: String,
        schemas: Vec<SchemaId>,
        nodes: Vec<NodeId>,
    ) {
        self.shape.opaque.push(Opaque { keyword, types, data, schemas, nodes });
    }

    /// A keyword whose value is not of its type: a placeholder, say.
    pub fn unreadable(&mut self, keyword: &'static str, types: Types, value: Node<'_>) {
        self.opaque(keyword, types, canonical(&value.to_value()), Vec::new(), vec![value.id]);
    }

    fn as_written(&mut self, keyword: &'static str, values: &[Node<'_>]) {
        let data = values.iter().map(|value| canonical(&value.to_value())).collect();
        self.opaque(keyword, Types::ANY, data, Vec::new(), values.iter().map(|value| value.id).collect());
    }

    /// Says that the parameters are unknown, and that these values may state them.
    pub fn not_understood(&mut self, values: &[Node<'_>]) {
        self.as_written(Opaque::UNKNOWN, values);
    }

    /// Values beside the known parameters that may state more.
    pub fn unreadable_entries(&mut self, values: &[Node<'_>]) {
        if !values.is_empty() {
            self.as_written(Opaque::ENTRIES, values);
        }
    }

    /// Says that the schema, or part of it, is whatever `name` stands for.
    pub fn elsewhere(&mut self, keyword: &'static str, name: &str, nodes: Vec<NodeId>) {
        self.opaque(keyword, Types::ANY, name.to_owned(), Vec::new(), nodes);
    }

    pub(super) fn opaque_unevaluated(&mut self, keyword: &'static str, value: Scoped, overridden: bool) {
        let types = if keyword == "unevaluatedItems" { Types::ARRAY } else { Types::OBJECT };
        let schemas = vec![self.schemas.all_of(vec![value])];
        self.opaque(keyword, types, overridden.to_string(), schemas, vec![value.node]);
    }

    pub(in crate::contract) fn whole_union(&mut self, list: Scoped, exclusive: bool) {
        let mut branches: Vec<_> = resolved_branches(self.schemas, list).collect();
        branches.sort_by_cached_key(|(_, target)| names(target.list("required")));
        let schemas = branches
            .iter()
            .map(|&(branch, _)| self.schemas.all_of(vec![Scoped::new(branch, list.root)]))
            .collect();
        self.opaque(
            if exclusive { "oneOf" } else { "anyOf" },
            Types::ANY,
            String::new(),
            schemas,
            vec![list.node],
        );
    }

    pub(super) fn read_opaque(&mut self, keyword: &str, value: Node<'_>, part: Scoped) {
        let schemas = self.schemas;
        let map = schemas.node(part.node);
        let schema = |node: Option<Node<'_>>| {
            schemas.all_of(node.map(|node| Scoped::new(node, part.root)).into_iter().collect())
        };
        let nodes =
            |keywords: &[&str]| keywords.iter().filter_map(|key| map.get(key)).map(|node| node.id).collect();
        match keyword {
            "not" if value.as_bool() != Some(false) => {
                self.opaque("not", Types::ANY, String::new(), vec![schema(Some(value))], vec![value.id]);
            }
            "if" if map.has("then") || map.has("else") => {
                let keywords = ["if", "then", "else"];
                self.opaque(
                    "if",
                    Types::ANY,
                    String::new(),
                    keywords.map(|key| schema(map.get(key))).into(),
                    nodes(&keywords),
                );
            }
            "x-mcp-header" => self.unreadable("x-mcp-header", Types::ANY, value),
            "contains" => {
                let count = |key| map.get(key).and_then(Node::as_f64);
                let counts = format!("{}..{:?}", count("minContains").unwrap_or(1.0), count("maxContains"));
                let nodes = nodes(&["contains", "minContains", "maxContains"]);
                self.opaque("contains", Types::ARRAY, counts, vec![schema(Some(value))], nodes);
            }
            "propertyNames" => {
                // Every key is a string, and generators differ on saying so.
                let says_nothing =
                    value.entries().all(|(key, value)| key == "type" && value.text() == "string");
                if !says_nothing || value.as_bool() == Some(false) {
                    self.opaque(
                        "propertyNames",
                        Types::OBJECT,
                        String::new(),
                        vec![schema(Some(value))],
                        vec![value.id],
                    );
                }
            }
            "patternProperties" | "dependentSchemas" | "dependentRequired" | "dependencies" => {
                for (key, demand) in value.entries() {
                    let (keyword, data, schemas) = match (keyword, demand.is_list()) {
                        ("patternProperties", _) => {
                            ("patternProperties", key.to_owned(), vec![schema(Some(demand))])
                        }
                        (_, false) => ("dependentSchemas", key.to_owned(), vec![schema(Some(demand))]),
                        (_, true) if demand.items().len() == 0 => continue,
                        (_, true) => {
                            ("dependentRequired", format!("{key:?}{:?}", names(Some(demand))), Vec::new())
                        }
                    };
                    self.opaque(keyword, Types::OBJECT, data, schemas, vec![value.id]);
                }
            }
            _ => {}
        }
    }
}
