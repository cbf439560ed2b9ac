//! Properties and items. They are read last, since each is the sum of what every merged mapping
//! says about it.

use super::SchemaBuilder;
use crate::contract::{
    Basis, Bound, Declaration, KeywordGroup, Measure, Property, SchemaId, Scoped, Types, is_reference,
};
use crate::syntax::Node;

pub(super) const KEYWORDS: [&str; 8] = [
    "properties",
    "required",
    "additionalProperties",
    "unevaluatedProperties",
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
];

fn is_schema(node: &Node<'_>) -> bool {
    node.is_map() || node.as_bool().is_some() || is_reference(*node)
}

impl<'s> SchemaBuilder<'s> {
    pub(super) fn read_children(&mut self) {
        let parts = std::mem::take(&mut self.parts);
        let parts: Vec<(Node<'s>, Scoped)> =
            parts.into_iter().map(|part| (self.schemas.node(part.node), part)).collect();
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
        for (name, value) in properties.entries().filter(|(_, value)| is_schema(value)) {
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

    /// An `unevaluated…` keyword is the plain one, where it sees all that the shape declares and
    /// nothing depends on the value. Elsewhere it is opaque.
    fn unevaluated(
        &mut self,
        keyword: &'static str,
        parts: &[(Node<'s>, Scoped)],
        declares: &[&str],
    ) -> Option<Scoped> {
        let has_any = |map: Node<'_>, keywords: &[&str]| keywords.iter().any(|keyword| map.has(keyword));
        let plain = if keyword == "unevaluatedItems" { "items" } else { "additionalProperties" };
        let mut exact = None;
        for (index, &(map, part)) in parts.iter().enumerate() {
            let Some(value) =
                map.get(keyword).filter(|value| is_schema(value) && value.as_bool() != Some(true))
            else {
                continue;
            };
            let has_plain =
                parts.iter().any(|(map, _)| map.get(plain).is_some_and(|value| is_schema(&value)));
            let is_outermost = index == 0 && has_any(map, &["$ref", "$dynamicRef", "anyOf", "oneOf"]);
            let sees_all = parts.iter().enumerate().all(|(other, &(sibling, _))| {
                other >= index && (other == index || is_outermost || map.has("allOf"))
                    || !has_any(sibling, declares)
            });
            let conditional = ["if", "dependentSchemas", "dependencies", "contains"];
            let depends = self.in_union || parts.iter().any(|(map, _)| has_any(*map, &conditional));
            let value = Scoped::new(value, part.root);
            if sees_all && !depends && !has_plain && exact.is_none() {
                exact = Some(value);
            } else {
                self.opaque_unevaluated(keyword, value, has_plain);
            }
        }
        exact
    }

    fn read_properties(&mut self, parts: &[(Node<'s>, Scoped)]) {
        let mut stated: Vec<Vec<Scoped>> = Vec::new();
        let mut rests: Vec<(Scoped, Node<'s>)> = Vec::new();
        for &(map, part) in parts {
            if let Some(rest) = map.get("additionalProperties").filter(is_schema) {
                self.site(KeywordGroup::Rest, rest);
                rests.push((Scoped::new(rest, part.root), map));
            }
            let Some(properties) = map.entry("properties") else { continue };
            let (properties, root) = self.schemas.refs.in_place(properties, part.root);
            self.site(KeywordGroup::Properties, properties);
            if is_reference(properties) {
                self.elsewhere(crate::contract::Opaque::ELSEWHERE, properties.text(), vec![properties.id]);
            }
            for (name, value) in properties.entries().filter(|(_, value)| is_schema(value)) {
                if !self.positions.contains_key(name) {
                    self.declare(property(name, value, value.key().unwrap_or(value), Declaration::Schema));
                    stated.push(Vec::new());
                }
                stated[self.positions[name]].push(Scoped::new(value, root));
            }
        }
        // `additionalProperties` also binds what only another member of an `allOf` declares.
        for &(rest, map) in rests.iter().filter(|(_, map)| parts.len() > 1 && !map.has("patternProperties")) {
            let own: rustc_hash::FxHashSet<&str> =
                map.get("properties").into_iter().flat_map(Node::entries).map(|(name, _)| name).collect();
            for (property, schemas) in self.shape.properties.iter().zip(&mut stated) {
                schemas.extend((!own.contains(property.name.as_str())).then_some(rest));
            }
        }
        for (position, schemas) in stated.into_iter().enumerate() {
            self.shape.properties[position].schema = self.schemas.all_of(schemas);
        }
        let unevaluated =
            self.unevaluated("unevaluatedProperties", parts, &["properties", "patternProperties"]);
        self.shape.sites.extend(unevaluated.map(|rest| (KeywordGroup::Rest, rest.node)));
        if !parts.is_empty() {
            self.shape.rest = self.combined(rests.iter().map(|rest| rest.0).chain(unevaluated).collect());
        }
    }

    fn read_required(&mut self, parts: &[(Node<'s>, Scoped)]) {
        for list in parts.iter().filter_map(|(map, _)| map.entry("required")) {
            if list.is_list() || list.is_null() {
                self.site(KeywordGroup::Required, list);
            }
            for item in list.items().filter(|item| item.is_scalar() && !item.is_null()) {
                if !self.positions.contains_key(item.text()) {
                    self.declare(property(item.text(), item, item, Declaration::Leftover));
                }
                let property = &mut self.shape.properties[self.positions[item.text()]];
                property.required = true;
                property.required_sites.push(item.id);
            }
        }
    }

    fn read_items(&mut self, parts: &[(Node<'s>, Scoped)]) {
        let mut tuples: Vec<(Vec<Scoped>, Option<Scoped>)> = Vec::new();
        for &(map, part) in parts {
            let (prefix, rest) = match map.list("items") {
                Some(prefix) => (Some(prefix), map.get("additionalItems")),
                None => (map.list("prefixItems"), map.get("items")),
            };
            let rest = rest.filter(is_schema);
            prefix.into_iter().chain(rest).for_each(|node| self.site(KeywordGroup::Items, node));
            if prefix.is_some() || rest.is_some() {
                let scoped = |node| Scoped::new(node, part.root);
                tuples
                    .push((prefix.into_iter().flat_map(Node::items).map(scoped).collect(), rest.map(scoped)));
            }
        }
        let unevaluated = self.unevaluated("unevaluatedItems", parts, &["prefixItems", "items"]);
        self.shape.sites.extend(unevaluated.map(|rest| (KeywordGroup::Items, rest.node)));
        if tuples.is_empty() && unevaluated.is_none() {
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
