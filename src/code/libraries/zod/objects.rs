//! zod's objects, and the methods that make one object from another.

use super::{Converter, is_schema, is_zod};
use crate::code::eval::{Arguments, At, Data, Evaluator, Object, TermKind, Value};
use crate::code::libraries::Schema;

pub(super) struct Fields<'a> {
    shape: &'a Object<'a>,
    /// What other keys may be: `true`, `false` or a schema. `None` for a plain object, which drops them.
    others: Option<Value<'a>>,
    description: Option<Value<'a>>,
}

/// `schema.shape`, and `schema.options` or `schema.enum` of an enum.
pub fn attribute<'a>(
    evaluator: &mut Evaluator<'a>,
    of: Value<'a>,
    name: &str,
    at: At<'a>,
) -> Option<Value<'a>> {
    if !matches!(name, "shape" | "options" | "enum") || !is_schema(of) {
        return None;
    }
    if name == "shape" {
        return Some(Value {
            data: Data::Object(Fields::of(evaluator, of)?.shape),
            origin: evaluator.computed(at, &[of]),
        });
    }
    let values = of.as_external_call().filter(|(external, _)| external.name() == "enum")?.1.at(0)?;
    if name == "options" {
        return Some(values);
    }
    let members = evaluator.new_object();
    for value in values.as_items()? {
        members.set(value.as_text()?, value);
    }
    Some(values.with(Data::Object(members)))
}

impl<'a> Fields<'a> {
    pub(super) fn of_shape(shape: &'a Object<'a>) -> Self {
        Self { shape, others: None, description: None }
    }

    /// `None` unless the value is an object schema. The shape is a copy.
    pub(super) fn of(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> Option<Self> {
        if let Some((receiver, method, arguments)) = value.as_method_call() {
            const METHODS: &[&str] = &[
                "extend",
                "safeExtend",
                "merge",
                "pick",
                "omit",
                "partial",
                "required",
                "strict",
                "passthrough",
                "loose",
                "strip",
                "catchall",
                "describe",
                "refine",
                "superRefine",
            ];
            if !METHODS.contains(&method) {
                return None;
            }
            let fields = match evaluator.nested(|evaluator| Self::of(evaluator, receiver))? {
                Some(fields) => fields,
                // An object from outside the project, of which the added fields are known.
                None if matches!(method, "extend" | "merge") => Self::spread(evaluator, Some(receiver)),
                None => return None,
            };
            return fields.changed_by(evaluator, method, arguments, value);
        }
        let (external, arguments) = value.as_external_call().filter(|(external, _)| is_zod(external))?;
        let others = match external.name() {
            "object" => None,
            "strictObject" => Some(value.with(Data::Bool(false))),
            "looseObject" => Some(value.with(Data::Bool(true))),
            _ => return None,
        };
        Some(Self { others, ..Self::spread(evaluator, arguments.at(0)) })
    }

    fn spread(evaluator: &mut Evaluator<'a>, shape: Option<Value<'a>>) -> Self {
        let copy = evaluator.new_object();
        if let Some(shape) = shape {
            evaluator.spread_into(copy, shape);
        }
        Self::of_shape(copy)
    }

    fn changed_by(
        mut self,
        evaluator: &mut Evaluator<'a>,
        method: &str,
        arguments: &Arguments<'a>,
        call: Value<'a>,
    ) -> Option<Self> {
        let first = arguments.at(0);
        let mask = first.and_then(Value::as_object);
        match method {
            "extend" | "safeExtend" => evaluator.spread_into(self.shape, first?),
            "merge" => match Self::of(evaluator, first?) {
                Some(other) => {
                    self.shape.extend(other.shape);
                    self.others = other.others;
                }
                None => self.shape.add_unknown(first?),
            },
            "pick" | "omit" => {
                let mask = mask.filter(|mask| !mask.has_unknown_entries())?;
                self.shape.entries.borrow_mut().retain(|name, _| mask.has(name) == (method == "pick"));
            }
            "partial" | "required" => {
                let wrapper = if method == "partial" { "optional" } else { "nonoptional" };
                for (name, mut entry) in self.shape.to_vec() {
                    if mask.is_none_or(|mask| mask.has(name)) {
                        let origin = evaluator.computed(call.origin, &[entry.value]);
                        let callee = evaluator.unknown(TermKind::Attribute(entry.value, wrapper), origin);
                        entry.value = evaluator.unknown(TermKind::Call(callee, Arguments::default()), origin);
                        self.shape.insert(name, entry);
                    }
                }
            }
            "strict" => self.others = Some(call.with(Data::Bool(false))),
            "passthrough" | "loose" => self.others = Some(call.with(Data::Bool(true))),
            "strip" => self.others = None,
            "catchall" => self.others = first,
            "describe" => self.description = first,
            _ => {}
        }
        Some(self)
    }
}

impl<'a> Converter<'_, 'a> {
    pub(super) fn object_schema(&mut self, fields: &Fields<'a>, origin: At<'a>) -> Schema<'a> {
        let object = Schema::object(self.evaluator, origin);
        for (name, entry) in fields.shape.to_vec() {
            if entry.value.is_nullish() {
                continue;
            }
            let field = self.convert(entry.value);
            let name =
                Value { data: Data::Text(name), origin: self.evaluator.computed(entry.key, &[entry.value]) };
            object.add_property(name, field.schema, !field.is_optional);
        }
        let unknown = fields.shape.unknown_entries.borrow().clone();
        for spread in unknown {
            object.add_unknown_properties(spread);
        }
        let closed = Value { data: Data::Bool(false), origin };
        let others = match fields.others {
            _ if self.conversion.closes_objects => Some(closed),
            Some(others) if others.as_bool().is_none() => Some(self.convert(others).schema.value()),
            None if self.is_version_3 || self.conversion.describes_output => Some(closed),
            others => others,
        };
        for (keyword, value) in [("additionalProperties", others), ("description", fields.description)] {
            if let Some(value) = value {
                object.keywords.set(keyword, value);
            }
        }
        object
    }
}
