//! Keywords that bear on validity and that no exact rule judges. They are kept in a form in which
//! two spellings of one demand are equal, so that any real change can be reported.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::SchemaBuilder;
use crate::contract::conjunction::resolved_branches;
use crate::contract::store::Reading;
use crate::contract::{EnumValue, Evaluated, Keywords, Opaque, SchemaId, Scoped, Types};
use crate::syntax::{Node, NodeId};

fn names<'t>(list: Option<Node<'t>>) -> BTreeSet<&'t str> {
    list.into_iter().flat_map(Node::items).map(Node::text).collect()
}

impl SchemaBuilder<'_> {
    pub(super) fn opaque(
        &mut self,
        keyword: &'static str,
        types: Types,
        data: String,
        schemas: Vec<SchemaId>,
        nodes: Vec<NodeId>,
    ) {
        self.shape.opaque.push(Opaque { keyword, types, data, schemas, nodes, evaluated: None });
    }

    /// A keyword whose value is not of its type: a placeholder, say.
    pub fn unreadable(&mut self, keyword: &'static str, types: Types, value: Node<'_>) {
        self.opaque(keyword, types, EnumValue::of(value).key, Vec::new(), vec![value.id]);
    }

    fn as_written(&mut self, keyword: &'static str, values: &[Node<'_>]) {
        let data = values.iter().map(|value| EnumValue::of(*value).key).collect();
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

    /// A reference that leads to no schema. What it might mean is compared along with it.
    pub(in crate::contract) fn unresolved(&mut self, reference: Node<'_>, from: Scoped) {
        let (schemas, refs) = (self.schemas, &self.schemas.refs);
        let candidates = refs.candidates(reference, from);
        self.opaque(
            Opaque::ELSEWHERE,
            Types::ANY,
            refs.absolute(reference, schemas.node(from.root)),
            candidates.iter().map(|&candidate| schemas.all_of(vec![candidate])).collect(),
            std::iter::once(reference.id).chain(candidates.iter().map(|candidate| candidate.node)).collect(),
        );
    }

    /// `data` tells what the shape's own branch evaluates, which `evaluated` sums up over all branches.
    pub(super) fn opaque_unevaluated(
        &mut self,
        keyword: &'static str,
        types: Types,
        data: String,
        value: Scoped,
        evaluated: Arc<Evaluated>,
    ) {
        let parts = || std::iter::once(value).chain(evaluated.lone_ifs.iter().copied());
        let schemas = parts().map(|part| self.schemas.all_of(vec![part])).collect();
        let nodes = parts().map(|part| part.node).collect();
        self.shape.opaque.push(Opaque { keyword, types, data, schemas, nodes, evaluated: Some(evaluated) });
    }

    pub(in crate::contract) fn whole_union(&mut self, list: Scoped, exclusive: bool) {
        let mut branches: Vec<_> = resolved_branches(self.schemas, list).collect();
        branches.sort_by_cached_key(|(_, target)| names(target.list("required")));
        let schemas =
            branches.iter().map(|&(branch, _)| self.schemas.all_of(vec![list.child(branch)])).collect();
        self.opaque(
            if exclusive { "oneOf" } else { "anyOf" },
            Types::ANY,
            String::new(),
            schemas,
            vec![list.node],
        );
    }

    pub(super) fn read_opaque(&mut self, keyword: &str, value: Node<'_>, map: Keywords<'_>) {
        let schemas = self.schemas;
        let schema = |node: Option<Node<'_>>| {
            schemas.all_of(node.map(|node| map.part.child(node)).into_iter().collect())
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
                let count = |key: &str| map.get(key).and_then(Node::as_f64);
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
                        vec![schemas.stored(vec![map.part.child(value)], Reading::of(Types::STRING))],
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
