//! A shape under construction. JSON Schema's keywords feed it, and so do the dialects, which hand
//! over their own keys under JSON Schema's names.

mod children;
mod opaque;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::keywords::{OPAQUE, gemini_number_enum};
use super::{
    Annotations, Bound, EnumValue, KeywordGroup, Keywords, Measure, Property, Schema, SchemaId, Schemas,
    Shape, Types,
};
use crate::syntax::{Node, NodeId};

pub struct SchemaBuilder<'s> {
    schemas: &'s Schemas,
    shape: Shape,
    pub notes: Annotations,
    /// Where each property is in `shape.properties`.
    positions: FxHashMap<String, usize>,
    /// The JSON Schema mappings that were included, whose properties and items are still to be read.
    parts: Vec<Keywords<'s>>,
}

impl<'s> SchemaBuilder<'s> {
    pub(super) fn blank(schemas: &'s Schemas) -> Self {
        Self {
            schemas,
            shape: Shape::default(),
            notes: Annotations::default(),
            positions: FxHashMap::default(),
            parts: Vec::new(),
        }
    }

    /// A schema that a dialect states in the mapping `home`.
    pub fn new(schemas: &'s Schemas, home: Node<'_>) -> Self {
        let mut builder = Self::blank(schemas);
        builder.shape.sources.extend(home.is_map().then(|| home.target().id));
        builder
    }

    /// Takes every keyword of one JSON Schema mapping. `is_branch` is whether it lies in a branch of a union.
    pub(super) fn include(&mut self, map: Keywords<'s>, is_branch: bool) {
        self.shape.sources.push(map.node.id);
        self.parts.push(map);
        for (keyword, value) in map.entries() {
            match keyword {
                "const" => self.allow_only(vec![EnumValue::of(value)], value),
                // In a union, an unquoted `type: null` can only mean the type.
                "type" if value.is_null() && is_branch => self.set_type(Types::NULL, Some(value)),
                _ if value.is_null() => {}
                "type" => self.read_type(value, map.is_set("nullable")),
                "enum" => match gemini_number_enum(map.node) {
                    Some(numbers) => self.allow_only(numbers, value),
                    None => self.constraint(keyword, self.schemas.refs.in_place(value, map.part.root).0),
                },
                "nullable" => self.site(KeywordGroup::Type, value),
                "minimum" | "maximum" => {
                    let flag = if keyword == "minimum" { "exclusiveMinimum" } else { "exclusiveMaximum" };
                    self.bound(Measure::Number, keyword == "maximum", map.is_set(flag), value);
                }
                _ if OPAQUE.contains(&keyword) => self.read_opaque(keyword, value, map),
                _ => self.constraint(keyword, value),
            }
        }
    }

    /// A string in the place of a schema: a type's name, or prose that may open with one.
    pub(super) fn shorthand(&mut self, text: Node<'_>) {
        let first_word = text.text().split(|c: char| !c.is_alphabetic()).next().and_then(Types::named);
        match (text.text().contains(' '), first_word) {
            (false, _) => self.read_type(text, false),
            (true, Some(types)) => self.set_type(types, Some(text)),
            (true, None) => {}
        }
    }

    /// Takes `value` as JSON Schema's `keyword`, for the keywords that stand alone.
    pub fn constraint(&mut self, keyword: &str, value: Node<'_>) {
        match keyword {
            "enum" if value.is_list() => {
                self.allow_only(value.items().map(EnumValue::of).collect(), value);
            }
            "enum" => self.unreadable("enum", Types::ANY, value),
            "exclusiveMinimum" | "exclusiveMaximum" => {
                let upper = keyword == "exclusiveMaximum";
                match value.as_bool() {
                    Some(_) => self.site(KeywordGroup::Bound(Measure::Number, upper), value),
                    None => self.bound(Measure::Number, upper, true, value),
                }
            }
            "multipleOf" => match number(value) {
                Some(step) if step > 0.0 && value.as_big_integer().is_none() => {
                    self.shape.limits.multiple_of.push(step);
                    self.site(KeywordGroup::MultipleOf, value);
                }
                _ => self.unreadable("multipleOf", Types::NUMBER, value),
            },
            "uniqueItems" => {
                self.shape.limits.unique |= value.as_bool() == Some(true);
                self.site(KeywordGroup::Unique, value);
            }
            "pattern" if !value.text().is_empty() => {
                insert_sorted(&mut self.shape.limits.patterns, value.text());
                self.site(KeywordGroup::Pattern, value);
            }
            "format" if !value.text().is_empty() => {
                insert_sorted(&mut self.shape.limits.formats, value.text());
                self.site(KeywordGroup::Format, value);
            }
            _ => {
                if let Some((measure, upper)) = bound_named(keyword) {
                    self.bound(measure, upper, false, value);
                }
            }
        }
    }

    /// Records that `node` states a keyword of this group, so that findings and reverts can find it.
    pub fn site(&mut self, group: KeywordGroup, node: Node<'_>) {
        self.shape.sites.push((group, node.id));
    }

    fn bound(&mut self, measure: Measure, upper: bool, exclusive: bool, value: Node<'_>) {
        let Some(limit) = number(value) else {
            return self.unreadable(measure.keywords()[usize::from(upper)], measure.types(), value);
        };
        let bound = Bound::new(limit, upper, exclusive);
        match value.as_big_integer() {
            Some(exact) if measure == Measure::Number => {
                self.shape.limits.restrict_exactly(upper, bound, exact)
            }
            _ => self.shape.limits.restrict(measure, upper, bound),
        }
        self.site(KeywordGroup::Bound(measure, upper), value);
    }

    pub fn set_type(&mut self, types: Types, stated_by: Option<Node<'_>>) {
        self.shape.types = self.shape.types & types;
        self.shape.states_type = true;
        self.shape.sites.extend(stated_by.map(|node| (KeywordGroup::Type, node.id)));
    }

    pub fn types(&self) -> Types {
        self.shape.types
    }

    fn read_type(&mut self, value: Node<'_>, nullable: bool) {
        let name = |item: Node<'_>| if item.is_null() { "null".to_owned() } else { item.text().to_owned() };
        let named: Types = value.one_or_many().map(|item| self.type_named(&name(item), value)).collect();
        let types = if nullable { named | Types::NULL } else { named };
        self.shape.nullable |= nullable;
        self.set_type(if types.covers(Types::JSON) { Types::ANY } else { types }, Some(value));
    }

    /// Reads JSON Schema's names and Python's, `any`, `array[T]` and `list[T]`. Any other name is a custom type.
    pub fn type_named(&mut self, name: &str, stated_by: Node<'_>) -> Types {
        if let Some(item) =
            name.strip_prefix("array[").or(name.strip_prefix("list[")).and_then(|rest| rest.strip_suffix(']'))
        {
            let mut items = Self::blank(self.schemas);
            let types = if name.len() < 200 { items.type_named(item, stated_by) } else { Types::ANY };
            items.set_type(types, Some(stated_by));
            self.shape.items = items.finish(None);
            return Types::ARRAY;
        }
        if name == "any" {
            return Types::ANY;
        }
        if let Some(types) = Types::written(name) {
            return types;
        }
        self.shape.custom = Some(name.to_owned());
        Types::CUSTOM
    }

    /// Adds an enum. With several, only the values that all of them list are allowed.
    pub fn allow_only(&mut self, mut values: Vec<EnumValue>, stated_by: Node<'_>) {
        if let Some(earlier) = &self.shape.values {
            let allowed: FxHashSet<&str> = earlier.iter().map(|value| value.key.as_str()).collect();
            values.retain(|value| allowed.contains(value.key.as_str()));
        }
        self.shape.values = Some(values);
        self.site(KeywordGroup::Values, stated_by);
    }

    pub fn set_items(&mut self, items: SchemaId, stated_by: Node<'_>) {
        self.shape.items = items;
        self.site(KeywordGroup::Items, stated_by);
    }

    pub fn set_rest(&mut self, rest: SchemaId, stated_by: Node<'_>) {
        self.shape.rest = rest;
        self.site(KeywordGroup::Rest, stated_by);
    }

    /// Of two properties with one name, the last counts.
    pub fn declare(&mut self, property: Property) {
        match self.positions.get(&property.name) {
            Some(&position) => self.shape.properties[position] = property,
            None => {
                self.positions.insert(property.name.clone(), self.shape.properties.len());
                self.shape.properties.push(property);
            }
        }
    }

    pub fn declared(&mut self, name: &str) -> Option<&mut Property> {
        self.shape.properties.get_mut(*self.positions.get(name)?)
    }

    /// Records a parameter that the file declares and the model is not shown.
    pub fn hide(&mut self, name: &str, entry: Node<'_>) {
        self.shape.hidden.push((name.to_owned(), entry.id));
    }

    pub(super) fn into_shape(mut self) -> Shape {
        self.read_children();
        let shape = &mut self.shape;
        if let Some(values) = &mut shape.values {
            // A value of a type that is ruled out is never valid. If all are, the author meant them anyway.
            let fits = |value: &EnumValue| shape.types.meets(Types::of(&value.value));
            if values.iter().any(fits) {
                values.retain(fits);
            }
            if !shape.states_type {
                let implied: Types = values.iter().map(|value| Types::of(&value.value)).collect();
                shape.types = if implied.meets(Types::FRACTION) { implied | Types::NUMBER } else { implied };
            }
        }
        if !shape.types.meets(Types::FRACTION) {
            shape.limits.drop_safe_integer_bounds();
        }
        self.shape
    }

    /// Stores the schema. `used_at` is the entry that states it, if one does.
    pub fn finish(mut self, used_at: Option<NodeId>) -> SchemaId {
        let (schemas, notes) = (self.schemas, std::mem::take(&mut self.notes));
        let shape = self.into_shape();
        schemas.add(Schema {
            node: used_at,
            sources: shape.sources.clone(),
            shapes: vec![Arc::new(shape)],
            notes,
            ..Schema::default()
        })
    }
}

fn insert_sorted(texts: &mut Vec<String>, new: &str) {
    if let Err(position) = texts.binary_search_by(|text| text.as_str().cmp(new)) {
        texts.insert(position, new.to_owned());
    }
}

/// What a keyword such as `maxLength` measures, and whether it is an upper bound.
fn bound_named(keyword: &str) -> Option<(Measure, bool)> {
    Measure::ALL.into_iter().find_map(|measure| {
        measure.keywords().iter().position(|name| *name == keyword).map(|side| (measure, side == 1))
    })
}

/// Gemini writes its counts as strings.
fn number(value: Node<'_>) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok().filter(|number: &f64| number.is_finite()))
}
