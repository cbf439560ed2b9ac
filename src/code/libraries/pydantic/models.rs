//! The classes that are types: pydantic's models, dataclasses, `TypedDict`s and enums.

use indexmap::IndexMap;

use super::{Field, Hint, Mode, Types};
use crate::code::ast::{ExprKind, Member};
use crate::code::eval::{Arguments, At, Class, Data, Entry, TermKind, Value, clean_docstring};
use crate::code::libraries::Schema;

/// The bases that add no field.
const KNOWN_BASES: &[&str] =
    &["BaseModel", "TypedDict", "Generic", "ABC", "SQLModel", "object", "NamedTuple"];

/// What a model's `model_config`, its `Config` and the keywords of its class say.
#[derive(Clone, Copy, Default)]
pub(super) struct Config<'a> {
    extra: Option<Value<'a>>,
    alias_generator: Option<Value<'a>>,
    use_attribute_docstrings: Option<Value<'a>>,
    serialize_by_alias: Option<Value<'a>>,
}

pub struct ModelField<'a> {
    /// Its name in Python, with the origin of the whole field.
    pub name: Value<'a>,
    pub field: Field<'a>,
    pub is_required: bool,
    docstring: Option<Value<'a>>,
}

/// pydantic's `to_pascal`: each run of letters starts with a capital, and an underscore between two words goes.
fn to_pascal(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut result = String::new();
    for (position, &letter) in letters.iter().enumerate() {
        let before = if position == 0 { ' ' } else { letters[position - 1] };
        let after = letters.get(position + 1).copied().unwrap_or(' ');
        if letter == '_' && before.is_alphanumeric() && after.is_alphanumeric() {
            continue;
        }
        if before.is_alphabetic() {
            result.extend(letter.to_lowercase());
        } else {
            result.extend(letter.to_uppercase());
        }
    }
    result
}

fn to_camel(name: &str) -> String {
    let has_letter_after_digit =
        name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase());
    if name.starts_with(char::is_lowercase) && !name.contains('_') && !has_letter_after_digit {
        return name.to_owned();
    }
    let pascal = to_pascal(name);
    let mut letters = pascal.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

fn is_true(option: Option<Value<'_>>) -> bool {
    option.and_then(Value::as_bool) == Some(true)
}

impl<'a> Types<'_, 'a> {
    /// Whether the class is an object with fields.
    pub fn is_model(&self, class: &'a Class<'a>) -> bool {
        let is_dataclass = |class: &&'a Class<'a>| {
            class.decorators.borrow().iter().any(|decorator| decorator.external_name() == Some("dataclass"))
        };
        self.evaluator.external_base(class, &["BaseModel", "TypedDict", "SQLModel"]).is_some()
            || self.evaluator.lineage(class).iter().any(is_dataclass)
    }

    pub(super) fn class_schema(&mut self, class: &'a Class<'a>, origin: At<'a>) -> Option<Schema<'a>> {
        let schema = if let Some(values) = self.evaluator.enum_values(class) {
            Schema::one_of_values(self.evaluator, values, origin)
        } else if self.evaluator.external_base(class, &["RootModel"]).is_some() {
            self.root_model(class)?
        } else if self.is_model(class) || self.extends_unknown_model(class) {
            return Some(self.model(class, origin));
        } else {
            return None;
        };
        Some(self.describe(class, schema))
    }

    fn extends_unknown_model(&self, class: &'a Class<'a>) -> bool {
        !self.evaluator.external_bases(class).is_empty()
            && class.code.members.iter().any(|member| member.kind.annotation.is_some())
    }

    fn root_model(&mut self, class: &'a Class<'a>) -> Option<Schema<'a>> {
        let stated = class.member("root").and_then(|member| member.kind.annotation.as_ref());
        let hint = match (stated, class.bases.at(0)?.as_term()) {
            (Some(hint), _) => self.evaluator.eval(hint, class.scope.parent?),
            (None, Some(TermKind::Index(_, hint))) => *hint,
            _ => return None,
        };
        Some(self.schema(hint))
    }

    /// A docstring is not inherited.
    pub fn describe(&self, class: &'a Class<'a>, schema: Schema<'a>) -> Schema<'a> {
        if let Some(docstring) = self.evaluator.docstring(class.code.docstring.as_ref(), class.scope) {
            let text = clean_docstring(docstring.as_text().unwrap_or(""));
            schema.keywords.set("description", self.evaluator.text(&text, docstring.origin));
        }
        schema
    }

    fn model(&mut self, class: &'a Class<'a>, origin: At<'a>) -> Schema<'a> {
        let is_this = |other: &&'a Class<'a>| std::ptr::eq(*other, class);
        let name = &*class.code.name;
        if self.open.iter().any(is_this) {
            self.recursive.push(class);
            return Schema::any(self.evaluator, origin)
                .with_value("$ref", self.evaluator.text(&format!("#/$defs/{name}"), origin));
        }
        self.open.push(class);
        let (outer_config, outer_arguments) = (self.config, self.type_arguments.len());
        if self.evaluator.external_base(class, &["BaseModel", "SQLModel"]).is_some() {
            self.config = self.config_of(class);
        }
        for owner in self.evaluator.lineage(class) {
            for &base in &owner.bases.positional {
                self.bind_type_arguments(base);
            }
        }
        let schema = Schema::object(self.evaluator, origin);
        for own in self.fields(class) {
            self.add_field(schema, &own);
        }
        self.add_unknown_bases(class, schema);
        if let Some(extra) = self.config.extra {
            match extra.as_text().or(extra.external_name()) {
                Some("forbid") if self.closes_models => {
                    schema.keywords.set("additionalProperties", extra.with(Data::Bool(false)))
                }
                Some("allow") => schema.keywords.set("additionalProperties", extra.with(Data::Bool(true))),
                _ => {}
            }
        }
        self.open.pop();
        self.config = outer_config;
        self.type_arguments.truncate(outer_arguments);
        self.describe(class, schema);
        if self.recursive.iter().any(is_this) && !self.definitions.has(name) {
            self.definitions
                .set(name, schema.value().with(Data::Object(self.evaluator.copy_of(schema.keywords))));
        }
        schema
    }

    /// A base class from outside the repository may add any field.
    pub fn add_unknown_bases(&self, class: &'a Class<'a>, schema: Schema<'a>) {
        for base in self.evaluator.external_bases(class) {
            if !base.external_name().is_some_and(|name| KNOWN_BASES.contains(&name)) {
                schema.add_unknown_properties(base);
            }
        }
    }

    /// For a hint such as `Page[Book]`, gives the variables of `Page` their types.
    pub(super) fn bind_type_arguments(&mut self, hint: Value<'a>) {
        let Some(&TermKind::Index(of, arguments)) = hint.as_term() else { return };
        let Some(class) = of.as_class() else { return };
        // `Generic[T]` comes last, and states the order.
        for base in class.bases.positional.iter().rev() {
            if let Some(&TermKind::Index(_, variables)) = base.as_term() {
                let variables = variables.as_items().unwrap_or(vec![variables]);
                let arguments = arguments.as_items().unwrap_or(vec![arguments]);
                self.type_arguments.extend(variables.into_iter().zip(arguments));
                return;
            }
        }
    }

    fn config_of(&mut self, class: &'a Class<'a>) -> Config<'a> {
        Config {
            extra: self.config_option(class, "extra"),
            alias_generator: self.config_option(class, "alias_generator"),
            use_attribute_docstrings: self.config_option(class, "use_attribute_docstrings"),
            serialize_by_alias: self.config_option(class, "serialize_by_alias"),
        }
    }

    /// The nearest class that states the option decides.
    fn config_option(&mut self, class: &'a Class<'a>, name: &'a str) -> Option<Value<'a>> {
        for owner in self.evaluator.lineage(class) {
            if let Some(value) = owner.bases.keyword(name).or_else(|| self.option_in_body(owner, name)) {
                return Some(value);
            }
        }
        None
    }

    fn option_in_body(&mut self, class: &'a Class<'a>, name: &'a str) -> Option<Value<'a>> {
        let holder = ["model_config", "Config"].into_iter().find(|holder| class.member(holder).is_some())?;
        let (config, _) = self.evaluator.class_member(class, holder)?;
        match config.data {
            Data::Object(object) => object.get(name),
            Data::Class(inner) => Some(self.evaluator.class_member(inner, name)?.0),
            _ => config.as_external_call()?.1.keyword(name),
        }
    }

    /// With those of its bases.
    pub fn fields(&mut self, class: &'a Class<'a>) -> Vec<ModelField<'a>> {
        let mut fields = IndexMap::new();
        for owner in self.evaluator.lineage(class).into_iter().rev() {
            for member in &owner.code.members {
                let name = &*member.kind.name;
                if name.starts_with('_') || name == "model_config" {
                    continue;
                }
                let Some(field) = self.field(owner, &member.kind) else { continue };
                let origin = self.evaluator.origin(owner.scope.range(member.span));
                let is_total = owner.bases.flag("total") != Some(false);
                let own = ModelField {
                    name: Value { data: Data::Text(name), origin },
                    is_required: field.hint.is_required.unwrap_or(is_total && field.is_required()),
                    docstring: self.evaluator.docstring(member.kind.docstring.as_ref(), owner.scope),
                    field,
                };
                fields.insert(name, own);
            }
        }
        fields.into_values().collect()
    }

    /// `None` if the member is no field.
    fn field(&mut self, owner: &'a Class<'a>, member: &'a Member) -> Option<Field<'a>> {
        let Some(annotation) = &member.annotation else { return self.computed_field(owner, member) };
        // Only a nested class is looked for among the members. In `date: date = None`, the type is the outer one.
        let names_nested_class = owner.scope.module.names_used_in(annotation.span).any(|used| {
            used.starts_with(char::is_uppercase)
                && owner.member(used).is_some_and(|nested| nested.kind.annotation.is_none())
        });
        let scope = if names_nested_class { owner.scope } else { owner.scope.parent? };
        let hint = self.evaluator.eval(annotation, scope);
        if matches!(hint.external_name(), Some("ClassVar" | "KW_ONLY")) {
            return None;
        }
        let default = member.value.as_ref().map(|value| self.evaluator.eval(value, owner.scope));
        Some(Field::of(Hint::of(hint), default))
    }

    /// A property under `@computed_field`, which only an output has.
    fn computed_field(&mut self, owner: &'a Class<'a>, member: &'a Member) -> Option<Field<'a>> {
        if self.mode == Mode::Validation {
            return None;
        }
        let ExprKind::Decorate(decorator, target) = &member.value.as_ref()?.kind else { return None };
        let ExprKind::Function(function) = &target.kind else { return None };
        let scope = owner.scope.parent?;
        let decorator = self.evaluator.eval(decorator, scope);
        if decorator.external_name() != Some("computed_field") {
            return None;
        }
        let mut hint = Hint::of(self.evaluator.eval(function.returns.as_ref()?, scope));
        let at = decorator.origin;
        let extra = self.evaluator.object(&[("readOnly", decorator.with(Data::Bool(true)))], at);
        if let (Some(notes), Some(text)) =
            (extra.as_object(), self.evaluator.docstring(function.docstring.as_ref(), scope))
        {
            notes.set("description", text);
        }
        let options = Arguments {
            keywords: vec![("json_schema_extra", Entry { key: at, value: extra })],
            ..Arguments::default()
        };
        let call = TermKind::Call(self.evaluator.external("pydantic", "Field", at), options);
        hint.notes.push(self.evaluator.unknown(call, at));
        Some(Field::of(hint, None))
    }

    fn add_field(&mut self, model: Schema<'a>, own: &ModelField<'a>) {
        let is_output = self.mode != Mode::Validation;
        if is_output && is_true(own.field.option("exclude")) {
            return;
        }
        let mut name = own.name;
        if (self.mode != Mode::SerializationByName || is_true(self.config.serialize_by_alias))
            && let Some(alias) = own.field.alias(is_output).or_else(|| self.generated_alias(name))
        {
            name = self.evaluator.via(alias, name.origin);
        }
        let schema = self.field_schema(&own.field);
        if is_true(self.config.use_attribute_docstrings)
            && own.field.option("description").is_none()
            && let Some(docstring) = own.docstring
        {
            schema.keywords.set("description", docstring);
        }
        model.add_property(name, schema, own.is_required);
    }

    fn generated_alias(&mut self, name: Value<'a>) -> Option<Value<'a>> {
        let generator = self.config.alias_generator?;
        let alias = match generator.external_name() {
            Some("to_camel") => self.evaluator.text(&to_camel(name.as_text()?), generator.origin),
            Some("to_pascal") => self.evaluator.text(&to_pascal(name.as_text()?), generator.origin),
            _ => self.evaluator.call(generator, Arguments::of(vec![name]), name.origin),
        };
        // The Python name stands in for an alias that is unknown, so that the field is still judged.
        alias.as_text()?;
        Some(alias)
    }

    pub fn field_schema(&mut self, field: &Field<'a>) -> Schema<'a> {
        let schema = self.schema(field.hint.inner);
        field.apply(self.evaluator, schema);
        field.apply_default(schema);
        schema
    }

    /// `create_model("Name", field=(type, default))`
    pub(super) fn created_model(&mut self, arguments: &'a Arguments<'a>, origin: At<'a>) -> Schema<'a> {
        let base = arguments
            .keyword("__base__")
            .and_then(Value::as_class)
            .and_then(|base| self.class_schema(base, origin));
        let model = base.unwrap_or_else(|| Schema::object(self.evaluator, origin));
        for &(name, entry) in arguments.keywords.iter().filter(|(name, _)| !name.starts_with("__")) {
            let parts = entry.value.as_items().unwrap_or(vec![entry.value]);
            let Some(&hint) = parts.first() else { continue };
            let field = Field::of(Hint::of(hint), parts.get(1).copied());
            model.add_property(
                Value { data: Data::Text(name), origin: entry.key },
                self.field_schema(&field),
                field.is_required(),
            );
        }
        if let Some(unknown) = arguments.unknown_keywords {
            model.add_unknown_properties(unknown);
        }
        model
    }
}
