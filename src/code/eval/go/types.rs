//! Types as values, and what they say of other values.

use super::json::ENCODED;
use super::packages::folder_of;
use crate::code::eval::{At, BUILTINS, Class, Data, Evaluator, External, Scope, TermKind, Value};
use crate::code::go_forms::types;

/// The operation that stands for `type Name Other`: the other type, the name, and the folder of its package.
const NAMED: &str = "named type";

/// What kind of type a value is, under any names that it has.
#[derive(Clone, Copy)]
pub enum GoType<'a> {
    /// `string`, `bool`, and the numbers.
    Scalar(&'a str),
    Struct(&'a Class<'a>),
    Pointer(Value<'a>),
    Slice(Value<'a>),
    /// The type of its items, and its length.
    Array(Value<'a>, Value<'a>),
    /// The type of its values.
    Map(Value<'a>),
    /// The list of its parameters' types, and that of its results' types.
    Function(Value<'a>, Value<'a>),
    Interface,
    Channel,
    /// It may also be a function or a variable of that package.
    External(&'a External<'a>),
    /// Not a type, or one that is not known.
    Unknown,
}

const SCALARS: &[&str] = &[
    "string", "bool", "byte", "rune", "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16",
    "uint32", "uint64", "uintptr", "float32", "float64",
];

impl<'a> GoType<'a> {
    pub fn of(value: Value<'a>) -> Self {
        let mut value = value;
        while let Some(TermKind::Operation(NAMED, operands)) = value.as_term() {
            value = operands[0];
        }
        match (value.data, value.as_term()) {
            (Data::Class(class), _) => Self::Struct(class),
            (Data::External(external), _) if external.package != BUILTINS => Self::External(external),
            (Data::External(external), _) if SCALARS.contains(&external.path) => Self::Scalar(external.path),
            (Data::External(external), _) if matches!(external.path, "any" | "error") => Self::Interface,
            (_, Some(TermKind::Operation(name, operands))) => match (*name, &operands[..]) {
                (types::POINTER, &[target]) => Self::Pointer(target),
                (types::SLICE, &[item]) => Self::Slice(item),
                (types::ARRAY, &[item, length]) => Self::Array(item, length),
                (types::MAP, &[_, item]) => Self::Map(item),
                (types::FUNCTION, &[parameters, results]) => Self::Function(parameters, results),
                (types::INTERFACE, _) => Self::Interface,
                (types::CHANNEL, _) => Self::Channel,
                _ => Self::Unknown,
            },
            _ => Self::Unknown,
        }
    }

    /// The type under any pointers.
    pub fn pointed_to(of_type: Value<'a>) -> Value<'a> {
        let mut of_type = of_type;
        while let Self::Pointer(target) = Self::of(of_type) {
            of_type = target;
        }
        of_type
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn named_type(
        &self,
        name: Value<'a>,
        underlying: Value<'a>,
        scope: &Scope<'a>,
        at: At<'a>,
    ) -> Value<'a> {
        let folder = name.with(Data::Text(folder_of(scope.file())));
        self.operation(NAMED, vec![underlying, name, folder], at)
    }

    /// A method that a type of the project declares. It is bound to no receiver.
    pub fn method_of_type(&mut self, of_type: Value<'a>, method: &str) -> Option<Value<'a>> {
        let (folder, name) = match (of_type.data, of_type.as_term()) {
            (Data::Class(class), _) => (folder_of(class.range.file), &*class.code.name),
            (_, Some(TermKind::Operation(NAMED, operands))) => {
                (operands[2].as_text()?, operands[1].as_text()?)
            }
            _ => return None,
        };
        self.package_variable(folder, self.keep(&format!("{name}.{method}")))
    }

    /// A nil slice or map is an empty one, so that it can be filled through a pointer.
    pub fn zero(&mut self, of_type: Value<'a>, at: At<'a>) -> Value<'a> {
        let data = match GoType::of(of_type) {
            GoType::Scalar("string") => Data::Text(""),
            GoType::Scalar("bool") => Data::Bool(false),
            GoType::Scalar(_) => Data::Number(0.0),
            GoType::Slice(_) | GoType::Array(..) => return self.list(Vec::new(), at),
            GoType::Map(_) => Data::Object(self.new_object()),
            GoType::Struct(class) => Data::Object(self.new_instance(Some(class.value(at)))),
            GoType::External(external) if external.name() == "RawMessage" => Data::Null,
            GoType::External(external) => {
                Data::Object(self.new_instance(Some(of_type.with(Data::External(external)))))
            }
            GoType::Pointer(_) | GoType::Function(..) | GoType::Interface | GoType::Channel => Data::Null,
            GoType::Unknown => return self.unknown(TermKind::Parameter(Some(of_type)), at),
        };
        Value { data, origin: at }
    }

    /// A registry starts empty. Any other variable of a package is set by a flag or at start-up.
    pub(super) fn unset_variable(&mut self, of_type: Value<'a>, at: At<'a>) -> Value<'a> {
        match GoType::of(of_type) {
            GoType::Slice(_) | GoType::Map(_) => self.zero(of_type, at),
            _ => self.unknown_of_type(of_type, at),
        }
    }

    /// A value of which only the type is known.
    pub(super) fn unknown_of_type(&mut self, of_type: Value<'a>, at: At<'a>) -> Value<'a> {
        let of_type = GoType::pointed_to(of_type);
        let GoType::Struct(class) = GoType::of(of_type) else {
            return self.unknown(TermKind::Parameter(Some(of_type)), at);
        };
        let instance = self.unknown_instance(class, at);
        self.address_of(instance)
    }

    pub fn type_of(&mut self, value: Value<'a>) -> Option<Value<'a>> {
        let at = value.origin;
        match (value.data, value.as_term()) {
            (Data::Object(object), _) => object.class,
            (Data::Text(_), _) => Some(self.external(BUILTINS, "string", at)),
            (Data::Bool(_), _) => Some(self.external(BUILTINS, "bool", at)),
            (Data::Function(function), _) => {
                let mut parameters = Vec::new();
                for parameter in &function.code.parameters {
                    parameters.push(self.eval(parameter.kind.annotation.as_ref()?, function.scope));
                }
                let results = self.eval(function.code.returns.as_ref()?, function.scope);
                Some(self.operation(types::FUNCTION, vec![self.list(parameters, at), results], at))
            }
            (Data::Choice(choice), _) => {
                let option = choice.options.iter().find(|option| !option.is_nullish())?;
                self.type_of(*option)
            }
            (_, Some(TermKind::Parameter(stated))) => *stated,
            _ => None,
        }
    }

    /// `None` if it is unknown.
    pub(super) fn has_type(&self, value: Value<'a>, of_type: Value<'a>) -> Option<bool> {
        let class = value.as_object().and_then(|object| object.class);
        match (value.data, GoType::of(GoType::pointed_to(of_type))) {
            (Data::Undefined | Data::Null, _) => Some(false),
            (Data::Unknown(_) | Data::External(_) | Data::Choice(_), _) => None,
            (_, GoType::Interface | GoType::Unknown) => None,
            (Data::Text(_), GoType::Scalar(name)) => Some(name == "string"),
            (Data::Bool(_), GoType::Scalar(name)) => Some(name == "bool"),
            (Data::Number(_), GoType::Scalar(name)) => Some(!matches!(name, "string" | "bool")),
            (Data::List(_), GoType::Slice(_) | GoType::Array(..)) => Some(true),
            (Data::Function(_), GoType::Function(..)) => Some(true),
            (Data::Object(_), GoType::Map(_)) => Some(class.is_none()),
            (_, GoType::Struct(wanted)) => {
                Some(class.and_then(Value::as_class).is_some_and(|own| std::ptr::eq(own.code, wanted.code)))
            }
            // Without a class, it may be of a type that the package names for a map, a list or a scalar.
            (_, GoType::External(wanted)) => Some(class?.external_name() == Some(wanted.name())),
            _ => Some(false),
        }
    }

    /// `None` if it is unknown.
    pub(super) fn is_nil(&self, value: Value<'a>) -> Option<bool> {
        match value.data {
            Data::Undefined | Data::Null => Some(true),
            Data::List(list) => {
                let items = list.items.borrow();
                let may_be_empty = items.iter().all(|item| item.as_spread().is_some());
                if items.is_empty() || !may_be_empty { Some(items.is_empty()) } else { None }
            }
            Data::Object(object) if object.entries.borrow().is_empty() && object.has_unknown_entries() => {
                None
            }
            Data::Object(object) => Some(object.class.is_none() && object.entries.borrow().is_empty()),
            Data::Choice(choice) => {
                let first = self.is_nil(choice.options[0])?;
                let all_agree = choice.options.iter().all(|&option| self.is_nil(option) == Some(first));
                if all_agree { Some(first) } else { None }
            }
            Data::Unknown(_) if matches!(value.as_term(), Some(TermKind::Operation(ENCODED, _))) => {
                Some(false)
            }
            Data::Unknown(_) | Data::External(_) if !self.observer.is_object(value) => None,
            _ => Some(false),
        }
    }
}
