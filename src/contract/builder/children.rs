//! Properties and items. They are read last, since each is the sum of what every merged mapping
//! says about it.

use std::collections::BTreeSet;

use super::SchemaBuilder;
use crate::contract::evaluated::{Covered, covered_by};
use crate::contract::{
    Basis, Bound, Declaration, KeywordGroup, Keywords, Measure, Opaque, Property, SchemaId, Scoped, Types,
    is_reference, is_schema, required_flag,
};
use crate::syntax::Node;

/// Under `properties`, any string declares a parameter: `city: string`.
fn declares(value: Node<'_>) -> bool {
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
        for (name, value) in properties.entries().filter(|&(_, value)| declares(value)) {
            let declared = property(name, value, value.key().unwrap_or(value), Declaration::Schema);
            self.declare(Property { schema: self.schemas.json(value), ..declared });
        }
    }

    /// `true`, `{}` and `false` become the shared schemas, which callers can tell without reading them.
    fn combined(&self, mut parts: Vec<Scoped>) -> SchemaId {
        let node = |part: &Scoped| self.schemas.node(part.node);
        parts.retain(|part| {
            node(part).as_bool() != Some(true) && !(node(part).is_map() && node(part).size() == 1)
        });
        match parts.iter().any(|part| node(part).as_bool() == Some(false)) {
            true => SchemaId::NEVER,
            false => self.schemas.all_of(parts),
        }
    }

    /// An `unevaluated…` keyword is the plain one where it sees all that the shape declares, and nothing
    /// depends on the value: those are returned. Elsewhere it is opaque.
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
        let mut stated: Vec<Vec<Scoped>> = Vec::new();
        for &map in parts {
            let Some(properties) = map.entry("properties") else { continue };
            let (properties, root) = self.schemas.refs.in_place(properties, map.part.root);
            let holder = map.part.with_root(root);
            self.site(KeywordGroup::Properties, properties);
            if is_reference(properties) {
                self.elsewhere(Opaque::ELSEWHERE, properties.text(), vec![properties.id]);
            }
            for (name, value) in properties.entries().filter(|&(_, value)| declares(value)) {
                if !self.positions.contains_key(name) {
                    self.declare(property(name, value, value.key().unwrap_or(value), Declaration::Schema));
                    stated.push(Vec::new());
                }
                let position = self.positions[name];
                stated[position].push(holder.child(value));
                if let Some((flag, required)) = required_flag(value) {
                    let property = &mut self.shape.properties[position];
                    (property.declaration, property.required) =
                        (Declaration::Entry, property.required || required);
                    property.required_sites.push(flag.id);
                }
            }
        }
        let mut rests = Vec::new();
        for &map in parts {
            let Some(rest) = map.schema("additionalProperties") else { continue };
            self.site(KeywordGroup::Rest, rest);
            rests.push(map.part.child(rest));
            if parts.len() > 1 && self.combined(vec![map.part.child(rest)]) != SchemaId::ANY {
                self.bind_others(map, map.part.child(rest), parts, &mut stated);
            }
        }
        for (position, schemas) in stated.into_iter().enumerate() {
            self.shape.properties[position].schema = self.schemas.all_of(schemas);
        }
        let unevaluated = self.unevaluated("unevaluatedProperties", Types::OBJECT, parts);
        self.shape.sites.extend(unevaluated.iter().map(|rest| (KeywordGroup::Rest, rest.node)));
        if !parts.is_empty() {
            self.shape.rest = self.combined([rests, unevaluated].concat());
        }
    }

    /// The `additionalProperties` of `map` also binds what only another member of an `allOf` declares.
    fn bind_others(
        &mut self,
        map: Keywords<'s>,
        rest: Scoped,
        parts: &[Keywords<'s>],
        stated: &mut [Vec<Scoped>],
    ) {
        let own: BTreeSet<Covered> = covered_by(self.schemas, map, Types::OBJECT).into_iter().collect();
        let patterns = parts.iter().flat_map(|other| other.keys_of("patternProperties"));
        let mut unseen: BTreeSet<Covered> =
            patterns.map(|pattern| Covered::Pattern(pattern.to_owned())).collect();
        unseen.retain(|pattern| !own.contains(pattern));
        for (property, schemas) in self.shape.properties.iter().zip(stated) {
            match Covered::Name(property.name.clone()) {
                name if own.contains(&name) => {}
                // One of its patterns may match the name.
                name if map.has("patternProperties") => _ = unseen.insert(name),
                _ => schemas.push(rest),
            }
        }
        if !unseen.is_empty() {
            let schemas = vec![self.schemas.all_of(vec![rest])];
            self.opaque(
                "additionalProperties",
                Types::OBJECT,
                format!("{unseen:?}"),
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
                // The list overrules the property's own flag.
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
            prefix.into_iter().chain(rest).for_each(|node| self.site(KeywordGroup::Items, node));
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
        let at = |index: usize| {
            tuples.iter().filter_map(move |(prefix, rest)| prefix.get(index).copied().or(*rest))
        };
        self.shape.prefix = (0..length).map(|index| self.schemas.all_of(at(index).collect())).collect();
        let rest: Vec<Scoped> = at(length).chain(unevaluated).collect();
        let closers: Vec<_> =
            rest.iter().filter(|part| self.schemas.node(part.node).as_bool() == Some(false)).collect();
        if closers.is_empty() {
            self.shape.items = self.schemas.all_of(rest);
        } else {
            // No item after the prefix is a limit on the count.
            self.shape.limits.restrict(Measure::Items, true, Bound::new(length as f64, true, false));
            self.shape
                .sites
                .extend(closers.iter().map(|part| (KeywordGroup::Bound(Measure::Items, true), part.node)));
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
