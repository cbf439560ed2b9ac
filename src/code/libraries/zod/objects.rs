//! zod's objects, and the methods that make one object from another.

use super::{Closing, Converter, is_zod};
use crate::code::eval::{Arguments, At, Data, Evaluator, Object, TermKind, Value};
use crate::code::libraries::Schema;

/// The method that stands for what `required()` does to each field.
pub(super) const REQUIRED_FIELD: &str = "%required";

/// The methods of an object schema that give one.
const METHODS: &[&str] = &[
    "extend",
    "safeExtend",
    "augment",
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
    "innerType",
    "sourceType",
];

pub(super) struct Fields<'a> {
    pub shape: &'a Object<'a>,
    /// What other keys may be: `true`, `false` or a schema. `None` for a plain object, which drops them.
    pub others: Option<Value<'a>>,
    /// In zod 3, it outlasts `strict` and `passthrough`.
    catchall: Option<Value<'a>>,
    description: Option<Value<'a>>,
    /// zod 4 keeps a description only if no method has made a new object since.
    is_described_last: bool,
}

/// `receiver.name()`, as the code at `at` implies it.
pub(super) fn call_method<'a>(
    evaluator: &Evaluator<'a>,
    receiver: Value<'a>,
    name: &'a str,
    at: At<'a>,
) -> Value<'a> {
    let origin = evaluator.computed(at, &[receiver]);
    let callee = evaluator.unknown(TermKind::Attribute(receiver, name), origin);
    evaluator.unknown(TermKind::Call(callee, Arguments::default()), origin)
}

impl<'a> Fields<'a> {
    pub(super) fn of_shape(shape: &'a Object<'a>) -> Self {
        Self { shape, others: None, catchall: None, description: None, is_described_last: false }
    }

    /// `None` unless the value is an object schema. The shape is a copy.
    pub(super) fn of(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> Option<Self> {
        if let Some((receiver, method, arguments)) = value.as_method_call() {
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
        let (external, arguments) = value.as_external_call()?;
        let others = match external.name() {
            _ if !is_zod(external) => return None,
            "object" => None,
            "strictObject" => Some(value.with(Data::Bool(false))),
            "looseObject" => Some(value.with(Data::Bool(true))),
            _ => return None,
        };
        let description = arguments.at(1).and_then(|options| options.as_object()?.get("description"));
        Some(Self { others, description, ..Self::spread(evaluator, arguments.at(0)) })
    }

    /// `None` if some are unknown.
    pub(super) fn keys(&self) -> Option<Vec<Value<'a>>> {
        if self.shape.has_unknown_entries() {
            return None;
        }
        let entries = self.shape.to_vec().into_iter();
        Some(entries.map(|(key, entry)| Value { data: Data::Text(key), origin: entry.key }).collect())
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
        method: &'a str,
        arguments: &Arguments<'a>,
        call: Value<'a>,
    ) -> Option<Self> {
        let first = arguments.at(0);
        match method {
            "extend" | "safeExtend" | "augment" => evaluator.spread_into(self.shape, first?),
            "merge" => {
                let other = first?;
                let other = match evaluator.nested(|evaluator| Self::of(evaluator, other))? {
                    Some(fields) => fields,
                    None => Self::spread(evaluator, Some(other)),
                };
                self.shape.extend(other.shape);
                self = Self { shape: self.shape, description: None, ..other };
            }
            "pick" | "omit" => {
                let named = masked_keys(first?)?;
                self.shape.entries.borrow_mut().retain(|name, _| named.contains(name) == (method == "pick"));
                // The mask also chooses among the fields that are unknown.
                if self.shape.has_unknown_entries() {
                    self.shape.add_unknown(evaluator.operation(method, vec![first?], call.origin));
                }
            }
            "partial" | "required" => {
                let named = match first {
                    Some(mask) => Some(masked_keys(mask)?),
                    None => None,
                };
                let wrapper = if method == "partial" { "optional" } else { REQUIRED_FIELD };
                for (name, mut entry) in self.shape.to_vec() {
                    if named.as_ref().is_none_or(|named| named.contains(&name)) {
                        entry.value = call_method(evaluator, entry.value, wrapper, call.origin);
                        self.shape.insert(name, entry);
                    }
                }
                if self.shape.has_unknown_entries() {
                    self.shape.add_unknown(evaluator.operation(method, Vec::from_iter(first), call.origin));
                }
            }
            "strict" => self.others = Some(call.with(Data::Bool(false))),
            "passthrough" | "loose" => self.others = Some(call.with(Data::Bool(true))),
            "strip" => self.others = None,
            "catchall" => (self.others, self.catchall) = (first, first),
            "describe" => return Some(Self { description: first, is_described_last: true, ..self }),
            _ => return Some(self),
        }
        Some(Self { is_described_last: false, ..self })
    }
}

/// The keys that `{a: true}` names. `None` if some are unknown.
fn masked_keys<'a>(mask: Value<'a>) -> Option<Vec<&'a str>> {
    let mask = mask.as_object()?;
    if mask.has_unknown_entries() {
        return None;
    }
    let mut keys = Vec::new();
    for (key, entry) in mask.to_vec() {
        if entry.value.as_bool()? {
            keys.push(key);
        }
    }
    Some(keys)
}

impl<'a> Converter<'_, 'a> {
    pub(super) fn object_schema(&mut self, fields: &Fields<'a>, origin: At<'a>) -> Schema<'a> {
        let object = Schema::object(self.evaluator, origin);
        for (name, entry) in fields.shape.to_vec() {
            if entry.value.is_nullish() {
                continue;
            }
            let field = self.convert(entry.value);
            let origin = self.evaluator.computed(entry.key, &[entry.value]);
            object.add_property(Value { data: Data::Text(name), origin }, field.schema, !field.is_optional);
        }
        let unknown = fields.shape.unknown_entries.borrow().clone();
        for spread in unknown {
            object.add_unknown_properties(spread);
        }
        if let Some(others) = self.other_keys(fields, origin) {
            object.keywords.set("additionalProperties", others);
        }
        if let Some(description) = fields.description
            && (self.is_version_3 || fields.is_described_last)
        {
            object.keywords.set("description", description);
        }
        object
    }

    fn other_keys(&mut self, fields: &Fields<'a>, origin: At<'a>) -> Option<Value<'a>> {
        let closed = Value { data: Data::Bool(false), origin };
        let stated = if self.is_version_3 { fields.catchall.or(fields.others) } else { fields.others };
        let closing = self.conversion.closing;
        if closing == Closing::All || (closing == Closing::AllInVersion4 && !self.is_version_3) {
            return Some(closed);
        }
        match stated {
            Some(others) if others.as_bool().is_some() => Some(others),
            Some(others) => Some(self.convert(others).schema.value()),
            None if self.is_version_3 || self.conversion.describes_output || closing == Closing::Plain => {
                Some(closed)
            }
            None => None,
        }
    }
}
