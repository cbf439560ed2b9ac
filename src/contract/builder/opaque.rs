//! Keywords that bear on validity and that no exact rule judges. They are kept in a form in which
//! two spellings of one demand are equal, so that any real change can be reported.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::SchemaBuilder;
use crate::code::UNKNOWN_KEYWORD;
use crate::contract::conjunction::resolved_branches;
use crate::contract::store::Reading;
use crate::contract::{EnumValue, Evaluated, Keywords, Opaque, SchemaId, Scoped, Types};
use crate::syntax::{Node, NodeId};

fn set_of_names<'t>(list: Option<Node<'t>>) -> BTreeSet<&'t str> {
    list.into_iter().flat_map(Node::items).map(Node::text).collect()
}

/// The values of those of `keywords` that `map` has.
fn value_nodes(map: Keywords<'_>, keywords: &[&str]) -> Vec<NodeId> {
    keywords.iter().filter_map(|keyword| map.get(keyword)).map(|value| value.id).collect()
}

impl SchemaBuilder<'_> {
    /// Adds a demand that is compared for equality only. [`Opaque`] explains the arguments.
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

    /// Keeps a keyword whose value has the wrong type, as in `maxLength: ${LIMIT}`, to be compared as it is written.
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

    /// Says that these values, which stand beside the known parameters, may state further ones.
    pub fn unreadable_entries(&mut self, values: &[Node<'_>]) {
        if !values.is_empty() {
            self.as_written(Opaque::ENTRIES, values);
        }
    }

    /// Says that the schema, or part of it, is whatever `name` stands for.
    pub fn elsewhere(&mut self, keyword: &'static str, name: &str, nodes: Vec<NodeId>) {
        self.opaque(keyword, Types::ANY, name.to_owned(), Vec::new(), nodes);
    }

    /// Keeps a reference that leads to no schema, with the definitions that it may have been meant to name.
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

    /// Keeps an `unevaluatedProperties` or `unevaluatedItems` whose schema is `value`. `data` describes what this
    /// shape's branch evaluates, and `evaluated` what all branches do.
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

    /// Keeps an `anyOf`, or a `oneOf` if `exclusive`, that is not split into shapes.
    pub(in crate::contract) fn whole_union(&mut self, list: Scoped, exclusive: bool) {
        let mut branches: Vec<_> = resolved_branches(self.schemas, list).collect();
        branches.sort_by_cached_key(|(_, target)| set_of_names(target.list("required")));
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

    /// Takes one of the keywords in `keywords::OPAQUE`, which stands in `map`.
    pub(super) fn read_opaque(&mut self, keyword: &str, value: Node<'_>, map: Keywords<'_>) {
        match keyword {
            "not" if value.as_bool() != Some(false) => {
                let negated = self.subschema(map, Some(value));
                self.opaque("not", Types::ANY, String::new(), vec![negated], vec![value.id]);
            }
            "if" if map.has("then") || map.has("else") => {
                let keywords = ["if", "then", "else"];
                let schemas = keywords.map(|keyword| self.subschema(map, map.get(keyword)));
                self.opaque("if", Types::ANY, String::new(), schemas.into(), value_nodes(map, &keywords));
            }
            UNKNOWN_KEYWORD => self.unreadable(UNKNOWN_KEYWORD, Types::ANY, value),
            "x-mcp-header" => self.unreadable("x-mcp-header", Types::ANY, value),
            "contains" => {
                let count = |key: &str| map.get(key).and_then(Node::as_f64);
                let counts = format!("{}..{:?}", count("minContains").unwrap_or(1.0), count("maxContains"));
                let nodes = value_nodes(map, &["contains", "minContains", "maxContains"]);
                self.opaque("contains", Types::ARRAY, counts, vec![self.subschema(map, Some(value))], nodes);
            }
            "propertyNames" => self.read_property_names(value, map),
            "patternProperties" => {
                for (pattern, schema) in value.entries() {
                    let schemas = vec![self.subschema(map, Some(schema))];
                    self.opaque(
                        "patternProperties",
                        Types::OBJECT,
                        pattern.to_owned(),
                        schemas,
                        vec![value.id],
                    );
                }
            }
            "dependentSchemas" | "dependentRequired" | "dependencies" => self.read_dependencies(value, map),
            _ => {}
        }
    }

    fn read_property_names(&mut self, value: Node<'_>, map: Keywords<'_>) {
        // Every key is a string, and generators differ on saying so.
        let says_nothing = value.entries().all(|(key, value)| key == "type" && value.text() == "string");
        if says_nothing && value.as_bool() != Some(false) {
            return;
        }
        let schema = self.schemas.stored(vec![map.part.child(value)], Reading::of(Types::STRING));
        self.opaque("propertyNames", Types::OBJECT, String::new(), vec![schema], vec![value.id]);
    }

    /// Whichever keyword holds it, a list is kept as `dependentRequired` and a schema as `dependentSchemas`.
    fn read_dependencies(&mut self, value: Node<'_>, map: Keywords<'_>) {
        for (key, demand) in value.entries() {
            if !demand.is_list() {
                let schemas = vec![self.subschema(map, Some(demand))];
                self.opaque("dependentSchemas", Types::OBJECT, key.to_owned(), schemas, vec![value.id]);
            } else if demand.items().len() > 0 {
                let data = format!("{key:?}{:?}", set_of_names(Some(demand)));
                self.opaque("dependentRequired", Types::OBJECT, data, Vec::new(), vec![value.id]);
            }
        }
    }

    /// The schema that `value` states inside `map`. An absent one allows everything.
    fn subschema(&self, map: Keywords<'_>, value: Option<Node<'_>>) -> SchemaId {
        match value {
            Some(value) => self.schemas.all_of(vec![map.part.child(value)]),
            None => SchemaId::ANY,
        }
    }
}
