//! What the values of schema libraries mean as JSON Schema. Each gives an object of the evaluator, so that the
//! project's code can go on to change it, and each keyword keeps the origin of the code that made it.

pub mod docstring;
pub mod go;
pub mod inspect;
pub mod pydantic;
pub mod signature;
pub mod strict;
pub mod typebox;
pub mod zod;

use super::eval::{At, Data, Evaluator, Object, Value};

/// A JSON Schema that is being built.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    pub keywords: &'a Object<'a>,
    pub origin: At<'a>,
}

impl<'a> Schema<'a> {
    pub fn any(evaluator: &Evaluator<'a>, origin: At<'a>) -> Self {
        Self { keywords: evaluator.new_object(), origin }
    }

    pub fn of_type(evaluator: &Evaluator<'a>, name: &'a str, origin: At<'a>) -> Self {
        Self::any(evaluator, origin).with("type", Data::Text(name))
    }

    /// A schema that only running the code would give.
    pub fn unknown(evaluator: &Evaluator<'a>, value: Value<'a>) -> Self {
        let schema = Self::any(evaluator, value.origin);
        schema.keywords.add_unknown(value);
        schema
    }

    /// `None` unless the value is an object.
    pub fn at(value: Value<'a>) -> Option<Self> {
        Some(Self { keywords: value.as_object()?, origin: value.origin })
    }

    /// With a keyword that comes from the same code as the schema.
    pub fn with(self, keyword: &'a str, data: Data<'a>) -> Self {
        self.with_value(keyword, Value { data, origin: self.origin })
    }

    pub fn with_value(self, keyword: &'a str, value: Value<'a>) -> Self {
        self.keywords.set(keyword, value);
        self
    }

    pub fn value(self) -> Value<'a> {
        Value { data: Data::Object(self.keywords), origin: self.origin }
    }

    pub fn type_name(self) -> Option<&'a str> {
        self.keywords.get("type")?.as_text()
    }

    /// A union under `keyword`. A branch that is only a union itself gives its branches.
    pub fn union(evaluator: &Evaluator<'a>, keyword: &'a str, branches: Vec<Self>, origin: At<'a>) -> Self {
        let mut values = Vec::new();
        for branch in branches {
            match branch.keywords.get(keyword).and_then(Value::as_items) {
                Some(inner) if branch.keywords.entries.borrow().len() == 1 => values.extend(inner),
                _ => values.push(branch.value()),
            }
        }
        Self::any(evaluator, origin).with_value(keyword, evaluator.list(values, origin))
    }

    /// The branches of its `anyOf` but the null one, or else itself.
    pub fn real_branches(self) -> Vec<Self> {
        match self.keywords.get("anyOf").and_then(Value::as_items) {
            Some(branches) => branches
                .into_iter()
                .filter_map(Self::at)
                .filter(|branch| branch.type_name() != Some("null"))
                .collect(),
            None => vec![self],
        }
    }

    pub fn allows_null(self) -> bool {
        let branches = self.keywords.get("anyOf").and_then(Value::as_items).unwrap_or(vec![self.value()]);
        branches.into_iter().filter_map(Self::at).any(|branch| branch.type_name() == Some("null"))
    }

    /// This or null. Its description and default stay outside the union.
    pub fn or_null(self, evaluator: &Evaluator<'a>, at: At<'a>) -> Self {
        if self.allows_null() {
            return self;
        }
        let notes = ["description", "default"].map(|keyword| (keyword, self.keywords.remove(keyword)));
        let union =
            Self::union(evaluator, "anyOf", vec![self, Self::of_type(evaluator, "null", at)], self.origin);
        for (keyword, note) in notes {
            if let Some(note) = note {
                union.keywords.set(keyword, note);
            }
        }
        union
    }

    /// An `enum` of these values, with their type if they share one.
    pub fn one_of_values(evaluator: &Evaluator<'a>, values: Vec<Value<'a>>, origin: At<'a>) -> Self {
        let type_of = |value: &Value<'a>| match value.data {
            Data::Text(_) => Some("string"),
            Data::Bool(_) => Some("boolean"),
            Data::Number(number) if number.fract() == 0.0 => Some("integer"),
            Data::Number(_) => Some("number"),
            _ => None,
        };
        let schema = Self::any(evaluator, origin);
        if let Some(name) = values.first().and_then(type_of)
            && values.iter().all(|value| type_of(value) == Some(name))
        {
            schema.with("type", Data::Text(name));
        }
        schema.with_value("enum", evaluator.list(values, origin))
    }

    /// An object with no properties yet.
    pub fn object(evaluator: &Evaluator<'a>, origin: At<'a>) -> Self {
        let schema = Self::of_type(evaluator, "object", origin)
            .with_value("properties", evaluator.object(&[], origin));
        schema.with_value("required", evaluator.list(Vec::new(), origin))
    }

    pub fn properties(self) -> Option<&'a Object<'a>> {
        self.keywords.get("properties")?.as_object()
    }

    /// This schema, and those of its properties, items and branches at any depth.
    pub fn with_inner_schemas(self, evaluator: &Evaluator<'a>) -> Vec<Self> {
        let (mut all, mut open) = (Vec::new(), vec![self]);
        while let Some(schema) = open.pop()
            && !evaluator.is_exhausted()
        {
            evaluator.spend(1);
            all.push(schema);
            let properties = schema.properties().map(Object::to_vec).unwrap_or_default();
            open.extend(properties.into_iter().filter_map(|(_, entry)| Self::at(entry.value)));
            for keyword in ["items", "additionalProperties", "prefixItems", "anyOf", "oneOf", "allOf"] {
                let Some(inner) = schema.keywords.get(keyword) else { continue };
                open.extend(inner.as_items().unwrap_or(vec![inner]).into_iter().filter_map(Self::at));
            }
        }
        all
    }

    /// `name` has the origin of the whole parameter or field.
    pub fn add_property(self, name: Value<'a>, schema: Self, is_required: bool) {
        let (Some(key), Some(properties)) = (name.as_text(), self.properties()) else {
            return self.add_unknown_properties(name);
        };
        let was_there = properties.has(key);
        properties.insert(key, super::eval::Entry { key: name.origin, value: schema.value() });
        if let Some(Data::List(required)) = self.keywords.get("required").map(|list| list.data) {
            let mut required = required.items.borrow_mut();
            if was_there {
                required.retain(|known| !known.is_same(name));
            }
            if is_required {
                required.push(name);
            }
        }
    }

    pub fn add_unknown_properties(self, source: Value<'a>) {
        self.properties().unwrap_or(self.keywords).add_unknown(source);
    }
}
