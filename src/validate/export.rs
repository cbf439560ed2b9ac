//! A tool's input as one self-contained JSON Schema 2020-12, for the validator.
//!
//! Where the file has JSON Schema, that is exported, and not its normal form. Otherwise a mistake in the normal
//! form could produce both a false finding and a witness for it.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};

use crate::contract::{Measure, SchemaId, Scoped, Shape, Types, gemini_number_enum, is_reference};
use crate::dialects::Tool;
use crate::diff::Side;
use crate::syntax::Node;

const MAX_NODES: usize = 50_000;
/// How many subschemas may bear on one value.
const MAX_IN_PLACE: usize = 2000;
const MAX_DEPTH: usize = 64;

/// What becomes of a part whose meaning is not known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum UnknownPolicy {
    Rejects,
    Accepts,
}

/// Its methods return `None` where the schema is too large or cannot be exported. No witness is looked for then.
struct Exporter<'s> {
    side: &'s Side,
    unknown: UnknownPolicy,
    nodes_left: usize,
    /// The targets of references. Each becomes an entry of `$defs`, named by its position here.
    definitions: Vec<Scoped>,
    /// Each target's position in `definitions`.
    numbers: FxHashMap<Scoped, usize>,
    has_unknown: bool,
    /// Whether rejecting more in some part could accept more in the whole.
    has_negation: bool,
}

/// The nodes that are exported are taken off `budget`.
pub(super) fn export(side: &Side, tool: &Tool, unknown: UnknownPolicy, budget: &mut usize) -> Option<Value> {
    let allowed = MAX_NODES.min(*budget);
    let mut exporter = Exporter {
        side,
        unknown,
        nodes_left: allowed,
        definitions: Default::default(),
        numbers: Default::default(),
        has_unknown: Default::default(),
        has_negation: Default::default(),
    };
    let contract = side.contract(tool);
    let schema = match contract.input_node.map(|id| side.node(id)) {
        Some(node) => exporter.bundle(node),
        None => exporter.export_normal(contract.input, 0),
    };
    *budget -= allowed - exporter.nodes_left;
    // Under a `not`, an unknown part that rejects would have the opposite effect.
    if exporter.has_unknown && exporter.has_negation {
        return None;
    }
    schema
}

/// `None` if a value that was copied from the file is one that JSON Schema does not allow.
fn well_formed(schema: Value) -> Option<Value> {
    let is_names = |value: &Value| {
        let mut seen = FxHashSet::default();
        let is_new_name = |name: &_| Value::as_str(name).is_some_and(|name| seen.insert(name.to_owned()));
        value.as_array().is_some_and(|names| names.iter().all(is_new_name))
    };
    let is_allowed = |(keyword, value): (&String, &Value)| match keyword.as_str() {
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => value.is_number(),
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties"
        | "minContains" | "maxContains" => {
            value.as_f64().is_some_and(|count| count >= 0.0 && count.fract() == 0.0)
        }
        "multipleOf" => value.as_f64().is_some_and(|step| step > 0.0),
        "uniqueItems" => value.is_boolean(),
        "pattern" | "format" => value.is_string(),
        "type" => value.get(0).is_some(),
        "required" => is_names(value),
        "dependentRequired" => value.as_object().is_some_and(|lists| lists.values().all(is_names)),
        _ => true,
    };
    schema.as_object()?.iter().all(is_allowed).then_some(schema)
}

/// A number, or a string that holds one, as Gemini writes counts.
fn number_of(value: Node<'_>) -> Option<Value> {
    if value.as_f64().is_some() {
        return Some(value.to_value());
    }
    serde_json::from_str(value.text()).ok().filter(Value::is_number)
}

impl Exporter<'_> {
    fn spend(&mut self, nodes: usize) -> Option<()> {
        self.nodes_left = self.nodes_left.checked_sub(nodes)?;
        Some(())
    }

    fn unknown(&mut self) -> Value {
        self.has_unknown = true;
        Value::Bool(self.unknown == UnknownPolicy::Accepts)
    }

    /// The schema at `root`, with all that it refers to under `$defs`.
    fn bundle(&mut self, root: Node<'_>) -> Option<Value> {
        let mut schema = self.export_written(root, root.target())?;
        let mut definitions = Map::new();
        while let Some(&next) = self.definitions.get(definitions.len()) {
            let (node, root) = (self.side.node(next.node), self.side.node(next.root));
            self.count_in_place(node, root, 0, &mut 0)?;
            definitions.insert(definitions.len().to_string(), self.export_written(node, root)?);
        }
        if !definitions.is_empty() {
            schema.as_object_mut()?.insert("$defs".to_owned(), definitions.into());
        }
        Some(schema)
    }

    /// Counts the subschemas that apply to one value, and gives `None` if there are too many. That catches `$ref`s
    /// which loop, or multiply, without going into the value.
    fn count_in_place(&self, node: Node<'_>, root: Node<'_>, depth: usize, count: &mut usize) -> Option<()> {
        *count += 1;
        if depth >= MAX_DEPTH || *count >= MAX_IN_PLACE {
            return None;
        }
        let whole = is_reference(node).then_some(("$ref", node));
        for (keyword, value) in
            node.entries().filter(|(key, value)| *key == "$ref" || value.holds_ref()).chain(whole)
        {
            let inner: Vec<_> = match keyword {
                "$ref" => {
                    let Some(to) = self.side.schemas.refs.resolve(value, root) else { continue };
                    self.count_in_place(self.side.node(to.node), self.side.node(to.root), depth + 1, count)?;
                    continue;
                }
                "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => value.one_or_many().collect(),
                "dependentSchemas" | "dependencies" => value.entries().map(|entry| entry.1).collect(),
                _ => continue,
            };
            inner.into_iter().try_for_each(|inner| self.count_in_place(inner, root, depth + 1, count))?;
        }
        Some(())
    }

    /// The reference to the definition that `target` becomes.
    fn define(&mut self, target: Scoped) -> String {
        let number = *self.numbers.entry(target).or_insert_with(|| {
            self.definitions.push(target);
            self.definitions.len() - 1
        });
        format!("#/$defs/{number}")
    }

    /// Copies a schema of the file, keyword by keyword, in the spelling of 2020-12.
    fn export_written(&mut self, node: Node<'_>, root: Node<'_>) -> Option<Value> {
        self.spend(1)?;
        if is_reference(node)
            && let Some(target) = self.side.schemas.refs.resolve(node, root)
        {
            return Some(json!({"$ref": self.define(target)}));
        }
        if !node.is_map() {
            return Some(node.as_bool().map_or_else(|| self.unknown(), Value::Bool));
        }
        let mut schema = Map::new();
        for (keyword, value) in node.entries().filter(|(key, value)| !value.is_null() || *key == "const") {
            let is_tuple = node.list("items").is_some();
            let (keyword, value) = match keyword {
                "$ref" => match self.side.schemas.refs.resolve(value, root) {
                    Some(target) => ("$ref", self.define(target).into()),
                    None => return Some(self.unknown()),
                },
                "$dynamicRef" | "$recursiveRef" => return Some(self.unknown()),
                "type" => {
                    let named =
                        |name: Node<'_>| Types::named(if name.is_null() { "null" } else { name.text() });
                    let Some(types) = value.one_or_many().map(named).collect::<Option<Types>>() else {
                        return Some(self.unknown());
                    };
                    let nullable =
                        if node.bool("nullable") == Some(true) { Types::NULL } else { Types::NONE };
                    ("type", (types | nullable).names().collect())
                }
                "items" if is_tuple => ("prefixItems", self.export_each(value, root)?),
                "additionalItems" if is_tuple => ("items", self.export_written(value, root)?),
                "allOf" | "anyOf" | "oneOf" | "prefixItems" if value.items().len() > 0 => {
                    (keyword, self.export_each(value, root)?)
                }
                "items"
                | "additionalProperties"
                | "unevaluatedProperties"
                | "unevaluatedItems"
                | "not"
                | "if"
                | "then"
                | "else"
                | "contains"
                | "propertyNames" => (keyword, self.export_written(value, root)?),
                "properties" | "patternProperties" | "dependentSchemas" | "dependencies" => {
                    if is_reference(value) {
                        return Some(self.unknown());
                    }
                    let mut entries = Map::new();
                    for (name, inner) in value.entries() {
                        if inner.is_list() && keyword == "dependencies" {
                            entries
                                .insert(name.to_owned(), well_formed(json!({"required": inner.to_value()}))?);
                        } else if inner.is_map() || inner.as_bool().is_some() || is_reference(inner) {
                            entries.insert(name.to_owned(), self.export_written(inner, root)?);
                        }
                    }
                    (if keyword == "dependencies" { "dependentSchemas" } else { keyword }, entries.into())
                }
                "required" => {
                    let names: std::collections::BTreeSet<&str> = value.items().map(Node::text).collect();
                    (keyword, names.into_iter().collect())
                }
                "minimum" if node.bool("exclusiveMinimum") == Some(true) => {
                    ("exclusiveMinimum", value.to_value())
                }
                "maximum" if node.bool("exclusiveMaximum") == Some(true) => {
                    ("exclusiveMaximum", value.to_value())
                }
                "exclusiveMinimum" | "exclusiveMaximum" if value.as_bool().is_some() => continue,
                "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf"
                | "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties"
                | "minContains" | "maxContains" => {
                    let Some(number) = number_of(value) else { return Some(self.unknown()) };
                    (keyword, number)
                }
                "enum" if !value.is_list() => return Some(self.unknown()),
                "enum" | "const" | "uniqueItems" | "pattern" | "format" | "dependentRequired" => {
                    self.spend(value.size())?;
                    (keyword, value.to_value())
                }
                _ => continue,
            };
            self.has_negation |= matches!(keyword, "not" | "if" | "oneOf" | "maxContains");
            schema.insert(keyword.to_owned(), value);
        }
        if let Some(numbers) = gemini_number_enum(node) {
            schema.insert("enum".to_owned(), numbers.into_iter().map(|number| number.value).collect());
        }
        // Some readers let `nullable` overrule an enum.
        if let Some(Value::Array(values)) = schema.get_mut("enum")
            && node.bool("nullable") == Some(true)
            && self.unknown == UnknownPolicy::Accepts
        {
            values.push(Value::Null);
        }
        well_formed(schema.into())
    }

    fn export_each(&mut self, list: Node<'_>, root: Node<'_>) -> Option<Value> {
        list.items().map(|item| self.export_written(item, root)).collect()
    }

    /// Exports the normal form, for a dialect that does not state its parameters in JSON Schema.
    fn export_normal(&mut self, id: SchemaId, depth: usize) -> Option<Value> {
        if id == SchemaId::ANY {
            return Some(true.into());
        }
        if depth > MAX_DEPTH {
            return Some(self.unknown());
        }
        let mut shapes = Vec::new();
        for shape in &self.side.schemas.get(id).shapes {
            shapes.push(self.shape(shape, depth + 1)?);
        }
        match shapes.len() {
            0 => Some(false.into()),
            1 => shapes.pop(),
            _ => Some(json!({"anyOf": shapes})),
        }
    }

    fn shape(&mut self, shape: &Shape, depth: usize) -> Option<Value> {
        self.spend(1 + shape.values.as_ref().map_or(0, Vec::len))?;
        if !shape.opaque.is_empty() || shape.choices.iter().any(|choice| choice.exclusive) {
            return Some(self.unknown());
        }
        let mut schema = Map::new();
        let mut set = |keyword: &str, value: Value| schema.insert(keyword.to_owned(), value);
        if !shape.types.meets(Types::CUSTOM) {
            set("type", shape.types.names().collect());
        }
        if let Some(values) = &shape.values {
            set("enum", values.iter().map(|value| value.value.clone()).collect());
        }
        let limits = &shape.limits;
        for (measure, upper) in
            Measure::ALL.into_iter().flat_map(|measure| [(measure, false), (measure, true)])
        {
            let (keyword, value) = limits.stated(measure, upper);
            if !value.is_null() {
                set(keyword, value);
            }
        }
        let steps = limits.multiple_of.iter().map(|step| json!({"multipleOf": step}));
        let patterns = limits.patterns.iter().map(|pattern| json!({"pattern": pattern}));
        set("allOf", steps.chain(patterns).chain([json!({"uniqueItems": limits.unique})]).collect());
        let required = shape.properties.iter().filter(|property| property.required);
        set("required", required.map(|property| property.name.as_str()).collect());
        let properties =
            shape.properties.iter().map(|p| Some((p.name.clone(), self.export_normal(p.schema, depth)?)));
        set("properties", properties.collect::<Option<_>>()?);
        set("additionalProperties", self.export_normal(shape.rest, depth)?);
        set("items", self.export_normal(shape.items, depth)?);
        if !shape.prefix.is_empty() {
            set(
                "prefixItems",
                shape.prefix.iter().map(|&id| self.export_normal(id, depth)).collect::<Option<_>>()?,
            );
        }
        well_formed(schema.into())
    }
}

/// For a reader. A part whose meaning is not known allows any value.
pub fn input_schema(side: &Side, tool: &Tool) -> Value {
    let mut budget = MAX_NODES;
    export(side, tool, UnknownPolicy::Accepts, &mut budget).unwrap_or_else(|| json!({"type": "object"}))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn an_odd_keyword_value_costs_the_witness_only_if_it_is_invalid() {
        let keywords = "minimum multipleOf minLength maxItems minContains uniqueItems pattern format type \
            dependentRequired dependencies";
        let values =
            json!([-1, 0, 2, 2.0, 0.5, true, "a", [], ["a"], {"a": ["b"]}, {"a": ["b", "b"]}, {"a": [1]}]);
        let mut counts = [0, 0];
        for keyword in keywords.split(' ') {
            for value in values.as_array().unwrap() {
                let old = json!({"properties": {"odd": {keyword: value}, "gone": {}}});
                let new = json!({"properties": {"odd": {keyword: value}}});
                // `compile` asserts that what it is given is valid.
                let report = crate::compare_schemas("tool", &old, &new).unwrap();
                let removal = report.changes.iter().find(|change| change.rule == crate::Rule::ParamRemoved);
                let has_witness = removal.unwrap().witness.is_some();
                assert!(has_witness || !jsonschema::meta::is_valid(&old), "{old}");
                counts[usize::from(has_witness)] += 1;
            }
        }
        assert!(counts[0] > 0 && counts[1] > 0, "{counts:?}");
    }
}
