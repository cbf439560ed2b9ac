//! Python's type hints, as pydantic turns them into JSON Schema.

mod fields;
mod models;
mod scalars;

pub use fields::Field;

use self::models::Config;
use super::Schema;
use crate::code::eval::{Class, Data, Evaluator, Object, TermKind, Value};

/// Reads the types of one schema.
pub struct Types<'e, 'a> {
    pub evaluator: &'e mut Evaluator<'a>,
    pub mode: Mode,
    /// Whether `extra="forbid"` shows in the schema.
    pub closes_models: bool,
    /// The settings of the model that is being read. A dataclass or a `TypedDict` in it takes them on.
    config: Config<'a>,
    /// Each type variable of the open models, with its type. Later ones win.
    type_arguments: Vec<(Value<'a>, Value<'a>)>,
    /// The models that are being read, to tell those that hold themselves.
    open: Vec<&'a Class<'a>>,
    recursive: Vec<&'a Class<'a>>,
    definitions: &'a Object<'a>,
    depth: usize,
    /// How many types have been read.
    count: usize,
}

/// What a schema is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Validation,
    /// It has the computed fields, and lacks the excluded ones.
    Serialization,
    /// As that, with aliases only in a model that asks for them.
    SerializationByName,
}

/// A hint without its `Annotated`, `Required` and `NotRequired`, and what those said.
pub struct Hint<'a> {
    pub inner: Value<'a>,
    pub notes: Vec<Value<'a>>,
    pub is_required: Option<bool>,
}

/// `list[str]` gives `list` and `[str]`.
pub fn generic<'a>(hint: Value<'a>) -> Option<(&'a str, Vec<Value<'a>>)> {
    let TermKind::Index(of, index) = hint.as_term()? else { return None };
    Some((of.as_external()?.name(), index.as_items().unwrap_or(vec![*index])))
}

impl<'a> Hint<'a> {
    pub fn of(hint: Value<'a>) -> Self {
        let mut result = Self { inner: hint, notes: Vec::new(), is_required: None };
        while let Some((name, arguments)) = generic(result.inner)
            && let Some((&inner, notes)) = arguments.split_first()
        {
            match name {
                "Annotated" => result.notes = [notes, &result.notes].concat(),
                "Required" | "NotRequired" => result.is_required = Some(name == "Required"),
                "Final" | "ReadOnly" | "SkipValidation" | "SerializeAsAny" => {}
                _ => break,
            }
            result.inner = inner;
        }
        result
    }

    /// The members of a union, or else the type itself.
    pub fn members(&self) -> Vec<Value<'a>> {
        /// A union that a loop built may be endless.
        const MAX_MEMBERS: usize = 1000;
        let (mut members, mut open) = (Vec::new(), vec![self.inner]);
        while let Some(next) = open.pop() {
            match (next.as_term(), generic(next)) {
                _ if members.len() + open.len() > MAX_MEMBERS => return vec![self.inner],
                (Some(TermKind::Operation("|", operands)), _) => open.extend(operands.iter().rev()),
                (_, Some(("Union", arguments))) => open.extend(arguments.into_iter().rev()),
                (_, Some(("Optional", arguments))) => {
                    open.extend([next.with(Data::Null)].into_iter().chain(arguments))
                }
                _ => members.push(next),
            }
        }
        members
    }
}

impl<'e, 'a> Types<'e, 'a> {
    pub fn new(evaluator: &'e mut Evaluator<'a>) -> Self {
        let definitions = evaluator.new_object();
        Self {
            evaluator,
            mode: Mode::Validation,
            closes_models: true,
            config: Config::default(),
            type_arguments: Vec::new(),
            open: Vec::new(),
            recursive: Vec::new(),
            definitions,
            depth: 0,
            count: 0,
        }
    }

    /// Gives the root of a schema the definitions of the models that hold themselves.
    pub fn finish(self, root: Schema<'a>) -> Schema<'a> {
        if self.definitions.entries.borrow().is_empty() {
            return root;
        }
        let root = Schema { keywords: self.evaluator.copy_of(root.keywords), ..root };
        root.with("$defs", Data::Object(self.definitions))
    }

    pub fn schema(&mut self, hint: Value<'a>) -> Schema<'a> {
        /// Types that nest deeper are unknown.
        const MAX_NESTING: usize = 40;
        /// Models that each use the one before twice give a schema that doubles with each.
        const MAX_TYPES: usize = 10_000;
        self.evaluator.spend(8);
        self.count += 1;
        if self.evaluator.is_exhausted() || self.depth >= MAX_NESTING || self.count > MAX_TYPES {
            return Schema::unknown(self.evaluator, hint);
        }
        self.depth += 1;
        let field = Field::of(Hint::of(hint), None);
        let schema = self.bare_schema(&field.hint);
        field.apply(self.evaluator, schema);
        self.depth -= 1;
        schema
    }

    /// Whether the hint is a model that does not hold itself.
    pub fn is_flat_model(&mut self, hint: Value<'a>) -> bool {
        let class = match hint.as_term() {
            Some(TermKind::Index(of, _)) => of.as_class(),
            _ => hint.as_class(),
        };
        let Some(class) = class else { return false };
        if !self.is_model(class) {
            return false;
        }
        self.schema(hint);
        !self.recursive.iter().any(|other| std::ptr::eq(*other, class))
    }

    /// Without the hint's notes.
    pub fn bare_schema(&mut self, hint: &Hint<'a>) -> Schema<'a> {
        let (members, origin) = (hint.members(), hint.inner.origin);
        if members.len() > 1 {
            let mut branches: Vec<Schema<'a>> = Vec::new();
            for member in members {
                // pydantic leaves such a member out of the schema.
                let is_skipped = member.external_name() == Some("SkipJsonSchema");
                let is_second_null =
                    member.is_nullish() && branches.iter().any(|branch| branch.allows_null());
                if !is_skipped && !is_second_null {
                    branches.push(self.schema(member));
                }
            }
            return if let [only] = branches[..] {
                only
            } else {
                Schema::union(self.evaluator, "anyOf", branches, origin)
            };
        }
        let hint = members.first().copied().unwrap_or(hint.inner);
        if let Some(position) = self.type_arguments.iter().rposition(|(variable, _)| variable.is_same(hint)) {
            // The argument is written outside the model that has the variable.
            let inner = self.type_arguments.split_off(position);
            let schema = self.schema(inner[0].1);
            self.type_arguments.extend(inner);
            return schema;
        }
        let known = match hint.data {
            Data::Null => Some(Schema::of_type(self.evaluator, "null", origin)),
            Data::Class(class) => self.class_schema(class, origin),
            Data::External(external) => self.named_type(external.name(), &[], hint),
            Data::Unknown(_) => self.computed_type(hint),
            _ => None,
        };
        known.unwrap_or_else(|| Schema::unknown(self.evaluator, hint))
    }

    fn computed_type(&mut self, hint: Value<'a>) -> Option<Schema<'a>> {
        if let Some((name, arguments)) = generic(hint) {
            return self.named_type(name, &arguments, hint);
        }
        if let Some(TermKind::Index(of, _)) = hint.as_term() {
            let (class, outer) = (of.as_class()?, self.type_arguments.len());
            self.bind_type_arguments(hint);
            let schema = self.class_schema(class, hint.origin);
            self.type_arguments.truncate(outer);
            // `Page[Book]` is a subclass of `Page`, so it has no docstring.
            schema?.keywords.remove("description");
            return schema;
        }
        let (external, arguments) = hint.as_external_call()?;
        let schema = match external.name() {
            "NewType" | "TypeAliasType" => return Some(self.schema(arguments.at(1)?)),
            "TypeVar" if arguments.positional.len() == 1 => {
                return Some(match arguments.keyword("default").or(arguments.keyword("bound")) {
                    Some(bound) => self.schema(bound),
                    None => Schema::any(self.evaluator, hint.origin),
                });
            }
            "create_model" => return Some(self.created_model(arguments, hint.origin)),
            "Enum" | "StrEnum" => {
                let members = arguments.at(1)?;
                let values = match members.as_object() {
                    Some(object) if !object.has_unknown_entries() => {
                        object.to_vec().into_iter().map(|(_, entry)| entry.value).collect()
                    }
                    _ => return None,
                };
                return Some(Schema::one_of_values(self.evaluator, values, hint.origin));
            }
            "conlist" => self.named_type("list", &[arguments.at(0)?], hint)?,
            name @ ("conint" | "confloat" | "constr") => scalars::scalar(self.evaluator, name, hint.origin)?,
            _ => return None,
        };
        fields::constrain(schema, arguments);
        Some(schema)
    }

    fn named_type(&mut self, name: &str, arguments: &[Value<'a>], hint: Value<'a>) -> Option<Schema<'a>> {
        let origin = hint.origin;
        let array = Schema::of_type(self.evaluator, "array", origin);
        let is_open_tuple = arguments.last().is_none_or(|last| last.external_name() == Some("Ellipsis"));
        Some(match name {
            "Literal" => {
                let mut values = Vec::new();
                for &argument in arguments {
                    values.extend(generic(argument).map_or(vec![argument], |(_, inner)| inner));
                }
                Schema::one_of_values(self.evaluator, values, origin)
            }
            "tuple" | "Tuple" if !is_open_tuple => {
                let items = arguments.iter().map(|&item| self.schema(item).value()).collect();
                let count = Data::Number(arguments.len() as f64);
                array
                    .with_value("prefixItems", self.evaluator.list(items, origin))
                    .with("minItems", count)
                    .with("maxItems", count)
            }
            "list" | "List" | "Sequence" | "MutableSequence" | "Iterable" | "Collection" | "tuple"
            | "Tuple" | "set" | "Set" | "frozenset" | "FrozenSet" => {
                if let Some(&item) = arguments.first() {
                    array.with_value("items", self.schema(item).value());
                }
                if matches!(name, "set" | "Set" | "frozenset" | "FrozenSet") {
                    array.with("uniqueItems", Data::Bool(true));
                }
                array
            }
            "dict" | "Dict" | "Mapping" | "MutableMapping" | "OrderedDict" => {
                let values = arguments
                    .get(1)
                    .filter(|values| !matches!(values.external_name(), Some("Any" | "object")));
                let values =
                    values.map_or(hint.with(Data::Bool(true)), |&values| self.schema(values).value());
                let object = Schema::of_type(self.evaluator, "object", origin)
                    .with_value("additionalProperties", values);
                match arguments.first().map(|&keys| self.schema(keys)) {
                    Some(keys) if keys.keywords.has("enum") => {
                        object.with_value("propertyNames", keys.value())
                    }
                    _ => object,
                }
            }
            _ => return scalars::scalar(self.evaluator, name, origin),
        })
    }
}
