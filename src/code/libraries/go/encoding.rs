//! Go's values as the JSON that they are sent as: `jsonschema.Schema` literals, maps, and structs with tags.

use super::tags::{JsonField, is_exported};
use crate::code::ast::MemberKind;
use crate::code::eval::{
    Class, Data, ENCODED, Entry, Evaluator, GoType, Object, TermKind, Value, lower_first,
};

pub fn encode<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> Value<'a> {
    Encoder { evaluator, open: Vec::new() }.value(value)
}

/// As [`encode`], where a text is JSON: a `json.RawMessage` may be given as bytes.
pub fn encode_schema<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> Value<'a> {
    let decoded = evaluator.for_each_option(value, value.origin, |evaluator, option| {
        evaluator.decode_json(option).unwrap_or(option)
    });
    encode(evaluator, decoded)
}

struct Encoder<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    /// The values that it is inside, by identity.
    open: Vec<usize>,
}

/// The keyword of a field of a library's struct. `None` for one that is not sent.
fn keyword_of(field: &str) -> Option<&str> {
    Some(match field {
        "types" => "type",
        "itemsArray" => "items",
        "ref" => "$ref",
        "defs" => "$defs",
        "iD" | "schema" | "version" | "comment" | "comments" | "propertyOrder" => return None,
        other => other,
    })
}

/// Whether `omitempty` leaves the value out. A pointer to zero or to false is sent.
fn is_empty(value: Value<'_>, is_pointer: bool) -> bool {
    match value.data {
        Data::Undefined | Data::Null => true,
        Data::Text(text) => text.is_empty() && !is_pointer,
        Data::Bool(flag) => !flag && !is_pointer,
        Data::Number(number) => number == 0.0 && !is_pointer,
        Data::List(list) => list.items.borrow().is_empty(),
        _ => false,
    }
}

impl<'a> Encoder<'_, 'a> {
    fn value(&mut self, value: Value<'a>) -> Value<'a> {
        const MAX_DEPTH: usize = 100;
        let Some(identity) = value.identity() else { return value };
        self.evaluator.spend(1);
        if self.open.len() >= MAX_DEPTH || self.open.contains(&identity) || self.evaluator.is_exhausted() {
            return self.evaluator.operation("too deep", vec![value], value.origin);
        }
        self.open.push(identity);
        let encoded = self.parts(value);
        self.open.pop();
        encoded
    }

    fn parts(&mut self, value: Value<'a>) -> Value<'a> {
        match (value.data, value.as_term()) {
            (_, Some(TermKind::Operation(ENCODED, operands))) => {
                let inner = self.value(operands[0]);
                self.evaluator.via(inner, value.origin)
            }
            (Data::Choice(choice), _) => {
                let options = choice.options.iter().map(|&option| self.value(option)).collect();
                self.evaluator.choice(choice.condition, options, value.origin)
            }
            (Data::List(_), _) => {
                let items =
                    value.as_items().unwrap_or_default().into_iter().map(|item| self.value(item)).collect();
                self.evaluator.list(items, value.origin)
            }
            (Data::Object(object), _) => {
                let encoded = self.evaluator.new_object();
                match object.class.map(|class| class.data) {
                    None => self.entries(object, encoded),
                    Some(Data::Class(class)) => self.own_fields(object, class, encoded),
                    Some(_) => self.library_fields(object, encoded),
                }
                encoded.unknown_entries.borrow_mut().extend(object.unknown_entries.borrow().iter());
                // `&jsonschema.Schema{Not: &jsonschema.Schema{}}` is how the schema `false` is written.
                let negated = encoded.get("not").and_then(Value::as_object);
                let is_false = encoded.entries.borrow().len() == 1
                    && negated
                        .is_some_and(|any| any.entries.borrow().is_empty() && !any.has_unknown_entries());
                value.with(if is_false { Data::Bool(false) } else { Data::Object(encoded) })
            }
            _ => value,
        }
    }

    fn entries(&mut self, map: &'a Object<'a>, into: &'a Object<'a>) {
        for (key, entry) in map.to_vec() {
            into.insert(key, Entry { value: self.value(entry.value), ..entry });
        }
    }

    fn own_fields(&mut self, object: &'a Object<'a>, class: &'a Class<'a>, into: &'a Object<'a>) {
        for member in class.code.members.iter().map(|member| &member.kind) {
            let entry = object.entries.borrow().get(&*member.name).copied();
            let (Some(entry), Some(json)) = (entry, JsonField::of(member)) else { continue };
            let value = self.value(entry.value);
            if member.kind == MemberKind::Embedded && json.name.is_none() {
                self.evaluator.spread_into(into, value);
                continue;
            }
            let of_type = self.evaluator.type_of_field(class, member).map(GoType::of);
            let is_pointer = matches!(of_type, Some(GoType::Pointer(_) | GoType::Interface));
            if !is_exported(member) || is_empty(value, is_pointer) {
                continue;
            }
            // A struct without tags is not sent as it is: code copies its fields to the keywords of their names.
            let key = json.name.unwrap_or_else(|| lower_first(&member.name));
            into.insert(self.evaluator.keep(&key), Entry { value, ..entry });
        }
    }

    /// The libraries name their fields as JSON Schema does, and leave out those that are empty.
    fn library_fields(&mut self, object: &'a Object<'a>, into: &'a Object<'a>) {
        // A field that code has set replaces the keyword that a library gave.
        let fields = self.evaluator.new_object();
        for (name, entry) in object.to_vec() {
            fields.insert(self.evaluator.keep(&lower_first(name)), entry);
        }
        let is_google = object.class.and_then(Value::as_external).is_some_and(|class| {
            class.package.contains("google/jsonschema-go") || class.package.contains("go-sdk/jsonschema")
        });
        for (field, entry) in fields.to_vec() {
            let Some(keyword) = keyword_of(field) else { continue };
            let is_pointer = entry.value.as_number().is_some()
                || matches!(keyword, "additionalProperties" | "default" | "const")
                || keyword.ends_with("Hint");
            if is_empty(entry.value, is_pointer) {
                continue;
            }
            // A default that the code states is a `json.RawMessage`, which may be given as bytes.
            let is_raw = is_google && keyword == "default";
            let decoded = if is_raw { self.evaluator.decode_json(entry.value) } else { None };
            let mut value = self.value(decoded.unwrap_or(entry.value));
            if let ("type", Some(constant)) = (keyword, value.as_external()) {
                value = self
                    .evaluator
                    .text(&constant.name().trim_start_matches("Type").to_lowercase(), value.origin);
            }
            if matches!(field, "extra" | "extras") {
                self.evaluator.spread_into(into, value);
            } else {
                into.insert(keyword, Entry { value, ..entry });
            }
        }
    }
}
