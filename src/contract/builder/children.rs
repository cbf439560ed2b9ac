//! Reads a shape's properties and items. That comes last, because several of the mappings that `$ref` and `allOf`
//! merge into a shape (its `parts`) may each say something about the same property.

use std::collections::BTreeSet;

use super::SchemaBuilder;
use crate::contract::evaluated::{Covered, covered_by};
use crate::contract::{
    Basis, Bound, Declaration, KeywordGroup, Keywords, Measure, Opaque, Property, SchemaId, Scoped, Types,
    is_reference, is_schema, required_flag,
};
use crate::syntax::Node;

/// Under `properties`, any string declares a parameter: `city: string`.
fn declares_parameter(value: Node<'_>) -> bool {
    is_schema(value) || value.as_str().is_some_and(|text| !text.is_empty())
}

impl<'s> SchemaBuilder<'s> {
    pub(super) fn read_children(&mut self) {
        let parts = std::mem::take(&mut self.parts);
        if self.shape.types.meets(Types::OBJECT) {
            self.read_properties(&parts);
            self.read_required(&parts);
        }
        if self.shape.types.meets(Types::ARRAY) {
            self.read_items(&parts);
        }
    }

    /// Takes the entry's `properties` as JSON Schema's, and none of its other keys.
    pub fn json_properties(&mut self, entry: Node<'_>) {
        let Some(properties) = entry.map("properties") else { return };
        self.site(KeywordGroup::Properties, properties);
        for (name, value) in properties.entries().filter(|&(_, value)| declares_parameter(value)) {
            let declared = property(name, value, value.key().unwrap_or(value), Declaration::Schema);
            self.declare(Property { schema: self.schemas.json(value), ..declared });
        }
    }

    /// The schema that demands all of `parts`. `true` and `{}` give [`SchemaId::ANY`] and `false` gives
    /// [`SchemaId::NEVER`], which callers recognise without reading the schema.
    fn combined(&self, mut parts: Vec<Scoped>) -> SchemaId {
        if parts.iter().any(|part| self.schemas.node(part.node).as_bool() == Some(false)) {
            return SchemaId::NEVER;
        }
        parts.retain(|part| {
            let node = self.schemas.node(part.node);
            let is_empty_map = node.is_map() && node.size() == 1;
            node.as_bool() != Some(true) && !is_empty_map
        });
        self.schemas.all_of(parts)
    }

    /// Reads `unevaluatedProperties` or `unevaluatedItems`. If it counts all that the shape declares as evaluated,
    /// whatever the value, it means the same as `additionalProperties` or `items`, and its schema is returned.
    /// Any other use is kept as an opaque demand.
    fn unevaluated(&mut self, keyword: &'static str, kind: Types, parts: &[Keywords<'s>]) -> Vec<Scoped> {
        let schemas = self.schemas;
        let declared = std::cell::LazyCell::new(|| {
            Vec::from_iter(parts.iter().flat_map(|&map| covered_by(schemas, map, kind)))
        });
        let mut exact = Vec::new();
        for &map in parts {
            let Some(value) = map.schema(keyword).filter(|value| value.as_bool() != Some(true)) else {
                continue;
            };
            let (evaluated, value) = (schemas.evaluated(map, keyword, kind), map.part.child(value));
            if evaluated.always_covers(&Covered::All) {
                continue;
            }
            let mut named = declared.iter().filter(|&covered| *covered != Covered::All);
            if !evaluated.depends_on_value && named.all(|covered| evaluated.always_covers(covered)) {
                exact.push(value);
            } else {
                let unnamed =
                    declared.iter().filter(|covered| matches!(covered, Covered::All | Covered::Index(_)));
                let data = format!("{:?}", unnamed.collect::<BTreeSet<_>>());
                self.opaque_unevaluated(keyword, kind, data, value, evaluated);
            }
        }
        exact
    }

    fn read_properties(&mut self, parts: &[Keywords<'s>]) {
        // For each property, every schema that it must fit.
        let mut demands: Vec<Vec<Scoped>> = Vec::new();
        for &map in parts {
            self.declare_properties_of(map, &mut demands);
        }
        let mut rests = Vec::new();
        for &map in parts {
            let Some(node) = map.schema("additionalProperties") else { continue };
            self.site(KeywordGroup::Rest, node);
            let rest = map.part.child(node);
            rests.push(rest);
            if parts.len() > 1 && self.combined(vec![rest]) != SchemaId::ANY {
                self.apply_rest_to_other_parts(map, rest, parts, &mut demands);
            }
        }
        for (position, schemas) in demands.into_iter().enumerate() {
            self.shape.properties[position].schema = self.schemas.all_of(schemas);
        }
        let unevaluated = self.unevaluated("unevaluatedProperties", Types::OBJECT, parts);
        self.shape.sites.extend(unevaluated.iter().map(|rest| (KeywordGroup::Rest, rest.node)));
        if !parts.is_empty() {
            self.shape.rest = self.combined([rests, unevaluated].concat());
        }
    }

    fn declare_properties_of(&mut self, map: Keywords<'s>, demands: &mut Vec<Vec<Scoped>>) {
        let Some(properties) = map.entry("properties") else { return };
        let (properties, root) = self.schemas.refs.in_place(properties, map.part.root);
        let holder = map.part.with_root(root);
        self.site(KeywordGroup::Properties, properties);
        if is_reference(properties) {
            self.elsewhere(Opaque::ELSEWHERE, properties.text(), vec![properties.id]);
        }
        for (name, value) in properties.entries().filter(|&(_, value)| declares_parameter(value)) {
            if !self.positions.contains_key(name) {
                self.declare(property(name, value, value.key().unwrap_or(value), Declaration::Schema));
                demands.push(Vec::new());
            }
            let position = self.positions[name];
            demands[position].push(holder.child(value));
            if let Some((flag, required)) = required_flag(value) {
                let property = &mut self.shape.properties[position];
                property.declaration = Declaration::Entry;
                property.required |= required;
                property.required_sites.push(flag.id);
            }
        }
    }

    /// `rest`, the `additionalProperties` of `map`, also applies to the properties that only another member of an
    /// `allOf` declares. Where patterns leave open whether it does, it is kept as an opaque demand.
    fn apply_rest_to_other_parts(
        &mut self,
        map: Keywords<'s>,
        rest: Scoped,
        parts: &[Keywords<'s>],
        demands: &mut [Vec<Scoped>],
    ) {
        let declared_here: BTreeSet<Covered> =
            covered_by(self.schemas, map, Types::OBJECT).into_iter().collect();
        let patterns = parts.iter().flat_map(|other| other.keys_of("patternProperties"));
        let mut undecided: BTreeSet<Covered> =
            patterns.map(|pattern| Covered::Pattern(pattern.to_owned())).collect();
        undecided.retain(|pattern| !declared_here.contains(pattern));
        for (property, schemas) in self.shape.properties.iter().zip(demands) {
            let name = Covered::Name(property.name.clone());
            if declared_here.contains(&name) {
                continue;
            }
            if map.has("patternProperties") {
                undecided.insert(name);
            } else {
                schemas.push(rest);
            }
        }
        if !undecided.is_empty() {
            let schemas = vec![self.schemas.all_of(vec![rest])];
            self.opaque(
                "additionalProperties",
                Types::OBJECT,
                format!("{undecided:?}"),
                schemas,
                vec![rest.node],
            );
        }
    }

    fn read_required(&mut self, parts: &[Keywords<'s>]) {
        for list in parts.iter().filter_map(|map| map.entry("required")) {
            if list.is_list() || list.is_null() {
                self.site(KeywordGroup::Required, list);
            }
            for item in list.items().filter(|item| item.is_scalar() && !item.is_null()) {
                if !self.positions.contains_key(item.text()) {
                    self.declare(property(item.text(), item, item, Declaration::Leftover));
                }
                let property = &mut self.shape.properties[self.positions[item.text()]];
                // The list overrules a `required: false` on the property.
                if property.declaration == Declaration::Entry {
                    (property.declaration, property.required_sites) = (Declaration::Schema, Vec::new());
                }
                property.required = true;
                property.required_sites.push(item.id);
            }
        }
    }

    fn read_items(&mut self, parts: &[Keywords<'s>]) {
        let mut tuples: Vec<(Vec<Scoped>, Option<Scoped>)> = Vec::new();
        for &map in parts {
            let (prefix, rest) = map.tuple();
            for node in prefix.into_iter().chain(rest) {
                self.site(KeywordGroup::Items, node);
            }
            if prefix.is_some() || rest.is_some() {
                let scoped = |node| map.part.child(node);
                tuples
                    .push((prefix.into_iter().flat_map(Node::items).map(scoped).collect(), rest.map(scoped)));
            }
        }
        let unevaluated = self.unevaluated("unevaluatedItems", Types::ARRAY, parts);
        self.shape.sites.extend(unevaluated.iter().map(|rest| (KeywordGroup::Items, rest.node)));
        if tuples.is_empty() && unevaluated.is_empty() {
            return;
        }
        let length = tuples.iter().map(|(prefix, _)| prefix.len()).max().unwrap_or(0);
        let schemas_at = |index: usize| {
            tuples.iter().filter_map(move |(prefix, rest)| prefix.get(index).copied().or(*rest))
        };
        self.shape.prefix =
            (0..length).map(|index| self.schemas.all_of(schemas_at(index).collect())).collect();
        let rest: Vec<Scoped> = schemas_at(length).chain(unevaluated).collect();
        let false_schemas: Vec<_> =
            rest.iter().filter(|part| self.schemas.node(part.node).as_bool() == Some(false)).collect();
        if false_schemas.is_empty() {
            self.shape.items = self.schemas.all_of(rest);
        } else {
            // `items: false` after a prefix means the same as `maxItems`.
            self.shape.limits.restrict(Measure::Items, true, Bound::new(length as f64, true, false));
            self.shape.sites.extend(
                false_schemas.iter().map(|part| (KeywordGroup::Bound(Measure::Items, true), part.node)),
            );
        }
    }
}

fn property(name: &str, entry: Node<'_>, name_node: Node<'_>, declaration: Declaration) -> Property {
    Property {
        name: name.to_owned(),
        declaration,
        node: entry.id,
        name_node: name_node.id,
        name_span: name_node.span(),
        schema: SchemaId::ANY,
        required: false,
        basis: Basis::Stated,
        required_sites: Vec::new(),
        template: None,
    }
}

impl Property {
    /// An optional parameter that a dialect declares in `entry`.
    pub fn entry(entry: Node<'_>, name: Node<'_>, schema: SchemaId) -> Self {
        Self { schema, ..property(name.text(), entry, name, Declaration::Entry) }
    }
}
