//! The schema that a library infers from a Go type.

use super::invopop_tags;
use super::tags::{JsonField, is_exported, tag};
use crate::code::ast::{Member, MemberKind, Spanned};
use crate::code::eval::{At, Class, Data, Evaluator, External, GoType, Value};
use crate::code::libraries::Schema;

/// Structs that nest deeper are unknown.
const MAX_DEPTH: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Library {
    /// `google/jsonschema-go`, which the official SDK uses, and mcp-go from 0.46. The `jsonschema` tag is a
    /// description.
    Google,
    /// mcp-go from 0.57, which adds `jsonschema_description` and `enum=` to that.
    GoogleWithEnums,
    /// `invopop/jsonschema`, which mcp-go used before 0.46. The `jsonschema` tag is a list of keywords.
    Invopop,
}

pub struct Reflector<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    library: Library,
    pub allows_other_properties: bool,
    /// Whether only `jsonschema:"required"` makes a field required, and not the lack of `omitempty`.
    pub requires_only_by_tag: bool,
    /// Whether a tag was met for which the library gives an error and no schema.
    pub has_refused_tag: bool,
    /// From 0.4, Google's lets a slice be null, and bounds the sized integers.
    is_google_from_0_4: bool,
    /// The structs that it is inside.
    open: Vec<&'a Class<'a>>,
}

impl<'e, 'a> Reflector<'e, 'a> {
    /// `at` is the call, which tells the module whose versions count.
    pub fn new(evaluator: &'e mut Evaluator<'a>, library: Library, at: At<'a>) -> Self {
        let version = evaluator.project.go_version(at.range.file, "github.com/google/jsonschema-go");
        Self {
            evaluator,
            library,
            allows_other_properties: false,
            requires_only_by_tag: false,
            has_refused_tag: false,
            is_google_from_0_4: library != Library::Invopop
                && version.is_none_or(|version| version >= (0, 4)),
            open: Vec::new(),
        }
    }

    /// The schema of a tool's arguments or results, as a `Schema` struct that the project's code may go on to change.
    pub fn root(&mut self, of_type: Value<'a>) -> Value<'a> {
        self.schema(GoType::pointed_to(of_type)).value()
    }

    fn any(&self, at: At<'a>) -> Schema<'a> {
        let class = self.evaluator.external("jsonschema", "Schema", at);
        Schema { keywords: self.evaluator.new_instance(Some(class)), origin: at }
    }

    fn of_type(&self, name: &'a str, at: At<'a>) -> Schema<'a> {
        self.any(at).with("type", Data::Text(name))
    }

    fn unknown(&self, of_type: Value<'a>) -> Schema<'a> {
        let schema = self.any(of_type.origin);
        schema.keywords.add_unknown(of_type);
        schema
    }

    fn or_null(&self, schema: Schema<'a>, at: At<'a>) -> Schema<'a> {
        let Some(name) = schema.keywords.remove("type") else { return schema };
        let types = vec![Value { data: Data::Text("null"), origin: at }, name];
        schema.with_value("types", self.evaluator.list(types, at))
    }

    fn schema(&mut self, of_type: Value<'a>) -> Schema<'a> {
        let at = of_type.origin;
        self.evaluator.spend(4);
        if self.open.len() >= MAX_DEPTH || self.evaluator.is_exhausted() {
            return self.unknown(of_type);
        }
        let is_invopop = self.library == Library::Invopop;
        if is_invopop && let Some(schema) = self.stated_by_method(of_type) {
            return schema;
        }
        match GoType::of(of_type) {
            GoType::Scalar(name) => self.scalar(name, at),
            GoType::Interface => self.any(at),
            GoType::Pointer(target) if is_invopop => self.schema(target),
            GoType::Pointer(target) => {
                let schema = self.schema(target);
                self.or_null(schema, at)
            }
            GoType::Slice(item)
                if is_invopop && matches!(GoType::of(item), GoType::Scalar("byte" | "uint8")) =>
            {
                self.of_type("string", at).with("contentEncoding", Data::Text("base64"))
            }
            GoType::Slice(item) => self.slice(item, at),
            GoType::Array(item, length) => {
                let schema = self.of_type("array", at).with_value("items", self.schema(item).value());
                schema.with_value("minItems", length).with_value("maxItems", length)
            }
            GoType::Map(item) if is_invopop && matches!(GoType::of(item), GoType::Interface) => {
                self.of_type("object", at)
            }
            GoType::Map(item) => {
                self.of_type("object", at).with_value("additionalProperties", self.schema(item).value())
            }
            GoType::Struct(class) => self.structure(class, of_type),
            GoType::External(external) => {
                self.standard_type(external, at).unwrap_or_else(|| self.unknown(of_type))
            }
            GoType::Function(..) | GoType::Channel | GoType::Unknown => self.unknown(of_type),
        }
    }

    /// invopop lets a type give its own schema.
    fn stated_by_method(&mut self, of_type: Value<'a>) -> Option<Schema<'a>> {
        let method = self.evaluator.method_of_type(of_type, "JSONSchema")?;
        let stated = self.evaluator.call_go_value(method, &[], of_type.origin);
        let copy = self.evaluator.copy_of_struct(stated);
        Some(Schema::at(copy).unwrap_or_else(|| self.unknown(stated)))
    }

    fn slice(&mut self, item: Value<'a>, at: At<'a>) -> Schema<'a> {
        let schema = self.of_type("array", at).with_value("items", self.schema(item).value());
        if self.is_google_from_0_4 { self.or_null(schema, at) } else { schema }
    }

    fn scalar(&self, name: &str, at: At<'a>) -> Schema<'a> {
        let (minimum, maximum): (Option<f64>, Option<f64>) = match name {
            "string" => return self.of_type("string", at),
            "bool" => return self.of_type("boolean", at),
            "float32" | "float64" => return self.of_type("number", at),
            "int8" => (Some(i8::MIN.into()), Some(i8::MAX.into())),
            "int16" => (Some(i16::MIN.into()), Some(i16::MAX.into())),
            "int32" | "rune" => (Some(i32::MIN.into()), Some(i32::MAX.into())),
            "uint8" | "byte" => (Some(0.0), Some(u8::MAX.into())),
            "uint16" => (Some(0.0), Some(u16::MAX.into())),
            "uint32" => (Some(0.0), Some(u32::MAX.into())),
            "uint" | "uint64" | "uintptr" => (Some(0.0), None),
            _ => (None, None),
        };
        let schema = self.of_type("integer", at);
        for (keyword, bound) in [("minimum", minimum), ("maximum", maximum)] {
            if let (Some(bound), true) = (bound, self.is_google_from_0_4) {
                schema.with(keyword, Data::Number(bound));
            }
        }
        schema
    }

    fn standard_type(&mut self, external: &External<'a>, at: At<'a>) -> Option<Schema<'a>> {
        let is_invopop = self.library == Library::Invopop;
        Some(match (external.package, external.path) {
            ("time", "Time") if is_invopop => {
                self.of_type("string", at).with("format", Data::Text("date-time"))
            }
            ("net/url", "URL") if is_invopop => self.of_type("string", at).with("format", Data::Text("uri")),
            ("time", "Time") | ("encoding/json", "Number") => self.of_type("string", at),
            ("time", "Duration") => self.of_type("integer", at),
            ("encoding/json", "RawMessage") if is_invopop => self.any(at),
            ("encoding/json", "RawMessage") => {
                self.slice(self.evaluator.external(crate::code::eval::BUILTINS, "byte", at), at)
            }
            _ => return None,
        })
    }

    /// A generic struct is a new type at each use, so it is told by its code. It may hold itself once: `Page[Page[T]]`.
    fn is_inside(&self, class: &Class<'a>) -> bool {
        let outer = self.open.iter().filter(|outer| std::ptr::eq(outer.code, class.code)).count();
        outer > usize::from(!class.bases.keywords.is_empty())
    }

    fn structure(&mut self, class: &'a Class<'a>, of_type: Value<'a>) -> Schema<'a> {
        let at = of_type.origin;
        if self.is_inside(class) {
            // Its fields are compared where it first occurs.
            let name = of_type.with(Data::Text(&class.code.name));
            return self.unknown(self.evaluator.operation("recursive type", vec![name], at));
        }
        let schema = self
            .of_type("object", at)
            .with_value("properties", self.evaluator.object(&[], at))
            .with_value("required", self.evaluator.list(Vec::new(), at));
        if !self.allows_other_properties {
            schema.with("additionalProperties", Data::Bool(false));
        }
        self.add_fields(class, schema);
        schema
    }

    fn add_fields(&mut self, class: &'a Class<'a>, into: Schema<'a>) {
        if self.is_inside(class) || self.open.len() >= MAX_DEPTH || self.evaluator.is_exhausted() {
            return;
        }
        self.open.push(class);
        // A struct's own field hides one of the same name that it embeds, so the embedded ones come first.
        let mut members: Vec<&Spanned<Member>> = class.code.members.iter().collect();
        members.sort_by_key(|member| member.kind.kind != MemberKind::Embedded);
        for member in members {
            self.add_field(class, member, into);
        }
        self.open.pop();
    }

    fn add_field(&mut self, class: &'a Class<'a>, member: &'a Spanned<Member>, into: Schema<'a>) {
        let field = &member.kind;
        let Some(of_type) = self.evaluator.type_of_field(class, field) else { return };
        let json = JsonField::of(field);
        let is_embedded = field.kind == MemberKind::Embedded;
        // Google's spreads an embedded struct whatever its tag says.
        let is_spread = match (&json, self.library) {
            (Some(json), Library::Invopop) => (is_embedded && json.name.is_none()) || json.has("inline"),
            (None, Library::Invopop) => false,
            _ => is_embedded,
        };
        if is_spread {
            match GoType::of(GoType::pointed_to(of_type)) {
                GoType::Struct(embedded) => self.add_fields(embedded, into),
                GoType::External(_) | GoType::Unknown => into.add_unknown_properties(of_type),
                _ => {}
            }
            return;
        }
        let Some(json) = json else { return };
        if !is_exported(field) || matches!(GoType::of(of_type), GoType::Function(..) | GoType::Channel) {
            return;
        }

        let at = self.evaluator.origin(class.scope.range(member.span));
        let mut schema = self.schema(of_type);
        schema.origin = self.evaluator.computed(at, &[schema.value()]);
        let tag_at =
            field.docstring.as_ref().map_or(at, |tag| self.evaluator.origin(class.scope.range(tag.span)));
        let mut is_required = !json.may_be_omitted() && !self.requires_only_by_tag;
        if self.library == Library::Invopop {
            let options = invopop_tags::options(field);
            if options.first().is_some_and(|first| first == "-") {
                return;
            }
            is_required |= options.iter().any(|option| option == "required");
            invopop_tags::apply(self.evaluator, field, schema, into, tag_at);
        } else {
            self.apply_google_tags(field, schema, tag_at);
        }
        let name = self.evaluator.text(json.name.as_deref().unwrap_or(&field.name), at);
        into.add_property(name, schema, is_required);
    }

    fn apply_google_tags(&mut self, field: &Member, schema: Schema<'a>, at: At<'a>) {
        let mut description = tag(field, "jsonschema").unwrap_or_default();
        let starts_with_keyword =
            description.split([' ', '\t', '\n']).next().is_some_and(|word| word.contains('='));
        if self.library == Library::GoogleWithEnums {
            let (mut values, mut words) = (Vec::new(), Vec::new());
            for part in description.split(',').map(str::trim).filter(|part| !part.is_empty()) {
                match part.strip_prefix("enum=") {
                    Some(value) => values.push(self.evaluator.text(value, at)),
                    None => words.push(part),
                }
            }
            self.has_refused_tag |= starts_with_keyword && words.iter().any(|part| part.contains('='));
            if !values.is_empty() {
                schema.with_value("enum", self.evaluator.list(values, at));
            }
            description = match tag(field, "jsonschema_description") {
                Some(stated) if !stated.trim().is_empty() => stated.trim().to_owned(),
                _ => words.join(", "),
            };
        } else {
            self.has_refused_tag |= starts_with_keyword;
        }
        if !description.is_empty() {
            schema.with_value("description", self.evaluator.text(&description, at));
        }
    }
}
