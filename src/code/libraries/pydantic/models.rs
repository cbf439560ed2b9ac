//! The classes that are types: pydantic's models, dataclasses, `TypedDict`s and enums.

use super::{Field, Hint, Types};
use crate::code::ast::{Member, Spanned};
use crate::code::eval::{Arguments, At, Class, Data, Value, clean_docstring};
use crate::code::libraries::Schema;

/// The bases that add no field.
const KNOWN_BASES: &[&str] =
    &["BaseModel", "TypedDict", "Generic", "ABC", "SQLModel", "object", "NamedTuple"];

/// What a model's `model_config`, its `Config` and the keywords of its class say.
#[derive(Default)]
struct Config<'a> {
    extra: Option<Value<'a>>,
    alias_generator: Option<Value<'a>>,
    use_attribute_docstrings: Option<Value<'a>>,
}

fn to_camel(name: &str, starts_upper: bool) -> String {
    let mut result = String::new();
    for (position, word) in name.split('_').enumerate() {
        let mut letters = word.chars();
        if position > 0 || starts_upper {
            result.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        }
        result.extend(letters);
    }
    result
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
            (None, Some(crate::code::eval::TermKind::Index(_, hint))) => *hint,
            _ => return None,
        };
        Some(self.schema(hint))
    }

    /// A docstring is not inherited.
    fn describe(&self, class: &'a Class<'a>, schema: Schema<'a>) -> Schema<'a> {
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
        let schema = Schema::object(self.evaluator, origin);
        let config = self.config(class);
        for owner in self.evaluator.lineage(class).into_iter().rev() {
            for member in &owner.code.members {
                self.add_field(schema, owner, member, &config);
            }
        }
        for base in self.evaluator.external_bases(class) {
            if !base.external_name().is_some_and(|name| KNOWN_BASES.contains(&name)) {
                schema.add_unknown_properties(base);
            }
        }
        if let Some(extra) = config.extra {
            match extra.as_text().or(extra.external_name()) {
                Some("forbid") => schema.keywords.set("additionalProperties", extra.with(Data::Bool(false))),
                Some("allow") => schema.keywords.set("additionalProperties", extra.with(Data::Bool(true))),
                _ => {}
            }
        }
        self.open.pop();
        self.describe(class, schema);
        if self.recursive.iter().any(is_this) && !self.definitions.has(name) {
            self.definitions
                .set(name, schema.value().with(Data::Object(self.evaluator.copy_of(schema.keywords))));
        }
        schema
    }

    fn config(&mut self, class: &'a Class<'a>) -> Config<'a> {
        let mut config = Config::default();
        for owner in self.evaluator.lineage(class) {
            let stated = ["model_config", "Config"].into_iter().find(|name| owner.member(name).is_some());
            let stated =
                stated.and_then(|name| self.evaluator.class_member(owner, name)).map(|member| member.0);
            let mut option = |name: &'a str| {
                let in_body = stated.and_then(|stated| match stated.data {
                    Data::Object(object) => object.get(name),
                    Data::Class(inner) => self.evaluator.class_member(inner, name).map(|member| member.0),
                    _ => stated.as_external_call()?.1.keyword(name),
                });
                owner.bases.keyword(name).or(in_body)
            };
            config = Config {
                extra: config.extra.or(option("extra")),
                alias_generator: config.alias_generator.or(option("alias_generator")),
                use_attribute_docstrings: config
                    .use_attribute_docstrings
                    .or(option("use_attribute_docstrings")),
            };
        }
        config
    }

    fn add_field(
        &mut self,
        model: Schema<'a>,
        owner: &'a Class<'a>,
        member: &'a Spanned<Member>,
        config: &Config<'a>,
    ) {
        let (Some(annotation), Some(outer)) = (&member.kind.annotation, owner.scope.parent) else { return };
        let name = &*member.kind.name;
        if name.starts_with('_') || name == "model_config" {
            return;
        }
        // Only a nested class is looked for among the members. In `date: date = None`, the type is the outer one.
        let is_nested_class = |used: &str| {
            owner.member(used).is_some_and(|member| {
                member.kind.annotation.is_none() && used.starts_with(char::is_uppercase)
            })
        };
        let scope = if owner.scope.module.names_used_in(annotation.span).any(is_nested_class) {
            owner.scope
        } else {
            outer
        };
        let hint = self.evaluator.eval(annotation, scope);
        if hint.external_name() == Some("ClassVar") {
            return;
        }
        let default = member.kind.value.as_ref().map(|value| self.evaluator.eval(value, owner.scope));
        let field = Field::of(Hint::of(hint), default);
        if self.is_output && field.option("exclude").and_then(Value::as_bool) == Some(true) {
            return;
        }
        let at = self.evaluator.origin(owner.scope.range(member.span));
        let mut name = Value { data: Data::Text(name), origin: at };
        if self.uses_aliases
            && let Some(alias) = field.alias(self.is_output).or_else(|| self.generated_alias(config, name))
        {
            name = self.evaluator.via(alias, at);
        }
        let schema = self.field_schema(&field);
        if config.use_attribute_docstrings.and_then(Value::as_bool) == Some(true)
            && !schema.keywords.has("description")
            && let Some(docstring) = self.evaluator.docstring(member.kind.docstring.as_ref(), owner.scope)
        {
            schema.keywords.set("description", docstring);
        }
        let is_total = owner.bases.flag("total") != Some(false);
        model.add_property(name, schema, field.hint.is_required.unwrap_or(is_total && field.is_required()));
    }

    fn generated_alias(&mut self, config: &Config<'a>, name: Value<'a>) -> Option<Value<'a>> {
        let generator = config.alias_generator?;
        match generator.external_name() {
            Some(function @ ("to_camel" | "to_pascal")) => Some(
                self.evaluator.text(&to_camel(name.as_text()?, function == "to_pascal"), generator.origin),
            ),
            _ => Some(self.evaluator.call(generator, Arguments::of(vec![name]), name.origin))
                .filter(|alias| alias.as_text().is_some()),
        }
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
