//! zod 3 and 4. A chain such as `z.string().min(1).optional()` stays a term until a framework asks for its schema.

mod checks;
mod constructors;
mod inspection;
mod methods;
mod objects;

pub use inspection::{attribute, call_inspector, is_instance, is_no_object};

use self::objects::Fields;
use super::Schema;
use crate::code::eval::{Arguments, At, Data, Evaluator, External, Object, Value};

/// The methods of a chain and the levels of nesting, together. A deeper schema is unknown.
const MAX_DEPTH: usize = 200;
/// The calls of zod in one schema. A part that is used twice counts twice. A larger schema is unknown.
const MAX_PARTS: usize = 20_000;

/// The objects that a framework closes to other keys, beyond those that zod's own converters close.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Closing {
    #[default]
    None,
    /// Those that say nothing of other keys.
    Plain,
    AllInVersion4,
    All,
}

/// How a framework converts zod's schemas.
#[derive(Clone, Copy, Default)]
pub struct Conversion {
    pub closing: Closing,
    /// In zod 4 the parsed value is described: a plain object is closed, and a key with a default is required.
    pub describes_output: bool,
}

/// A schema, and what becomes of its key when a call leaves that out.
#[derive(Clone, Copy)]
struct Converted<'a> {
    schema: Schema<'a>,
    is_optional: bool,
    /// A missing value is replaced, so later checks do not see `undefined`.
    fills_in: bool,
    is_transformed: bool,
    /// zod 4 lists `catch` and `preprocess` as required, but as optional inside `nullable`, `readonly` or a union.
    is_optional_if_wrapped: bool,
}

impl<'a> Converted<'a> {
    fn required(schema: Schema<'a>) -> Self {
        Self {
            schema,
            is_optional: false,
            fills_in: false,
            is_transformed: false,
            is_optional_if_wrapped: false,
        }
    }

    fn make_optional(&mut self, is_version_3: bool) {
        // A missing value now stops here, and reaches no default or transform inside.
        (self.is_optional, self.fills_in) = (true, false);
        self.is_transformed &= !is_version_3;
    }
}

struct Converter<'e, 'a> {
    evaluator: &'e mut Evaluator<'a>,
    conversion: Conversion,
    is_version_3: bool,
    depth: usize,
    parts: usize,
    /// The functions of the `z.lazy` calls and the getters that are being read.
    open_lazy: Vec<usize>,
}

/// Deno writes `npm:zod@3`, and other packages export zod as `z`.
fn is_zod(external: &External<'_>) -> bool {
    let mut names = external.package.trim_start_matches("npm:").split('/');
    names.any(|name| name == "zod" || name.starts_with("zod@")) && !external.package.contains("helpers/")
        || external.path.starts_with("z.")
}

/// The call that a chain of methods starts with, if it is zod's.
fn chain_start<'a>(mut value: Value<'a>) -> Option<(&'a External<'a>, At<'a>)> {
    const GIVE_NO_SCHEMA: &[&str] =
        &["parse", "safeParse", "parseAsync", "safeParseAsync", "isOptional", "isNullable", "toJSONSchema"];
    for _ in 0..MAX_DEPTH {
        let Some((receiver, name, _)) = value.as_method_call() else { break };
        if GIVE_NO_SCHEMA.contains(&name) {
            return None;
        }
        value = receiver;
    }
    let (external, _) = value.as_external_call()?;
    let is_schema = is_zod(external) && !GIVE_NO_SCHEMA.contains(&external.name());
    is_schema.then_some((external, value.origin))
}

pub fn is_schema(value: Value<'_>) -> bool {
    value.options().into_iter().any(|option| chain_start(option).is_some())
}

/// Whether the object maps names to zod schemas.
pub fn is_shape(object: &Object<'_>) -> bool {
    object.entries.borrow().values().any(|entry| is_schema(entry.value))
}

/// The import tells the version, or else the manifest of the file that imports zod. `value` may be a shape.
pub fn is_version_3<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> bool {
    let mut schemas = value.options();
    if let Some(shape) = evaluator.entries_of(value) {
        schemas.extend(shape.to_vec().into_iter().flat_map(|(_, entry)| entry.value.options()));
    }
    let (package, file) = match schemas.into_iter().find_map(chain_start) {
        Some((external, origin)) => (external.package, origin.literal().file),
        None => ("zod", value.origin.range.file),
    };
    if package.ends_with("/v3") {
        return true;
    }
    if package.contains("/v4") || package.ends_with("/mini") {
        return false;
    }
    match package.split_once("zod@") {
        Some((_, version)) => version.trim_start_matches(['^', '~', 'v']).starts_with('3'),
        None => evaluator.project.major_version(file, "zod") == Some(3),
    }
}

/// The schema of a zod schema, or of a shape.
pub fn convert<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>, conversion: Conversion) -> Schema<'a> {
    let shape = if is_schema(value) { None } else { evaluator.entries_of(value) };
    let mut converter = Converter::new(evaluator, value, conversion);
    let schema = match shape {
        Some(shape) => converter.object_schema(&Fields::of_shape(shape), value.origin),
        None => converter.convert(value).schema,
    };
    if converter.parts > MAX_PARTS { Schema::unknown(evaluator, value) } else { schema }
}

/// `zodToJsonSchema(schema)` and `z.toJSONSchema(schema)`.
pub fn call_converter<'a>(
    evaluator: &mut Evaluator<'a>,
    package: &str,
    name: &str,
    arguments: &Arguments<'a>,
) -> Option<Value<'a>> {
    let describes_output = match (package, name) {
        ("zod-to-json-schema", "") | (_, "zodToJsonSchema" | "toJsonSchemaCompat") => false,
        (_, "toJSONSchema") => {
            let side = arguments.at(1).and_then(|options| options.as_object()?.get("io")?.as_text());
            side != Some("input")
        }
        _ => return None,
    };
    let schema = arguments.at(0)?;
    let converted =
        convert(evaluator, schema, Conversion { describes_output, closing: Closing::None }).value();
    // With a name, `zodToJsonSchema` gives a reference to a definition of that name.
    let options = arguments.at(1);
    let stated_name = options.and_then(|options| options.as_object()?.get("name")).or(options);
    let Some(title) = stated_name.and_then(Value::as_text) else { return Some(converted) };
    let at = converted.origin;
    let reference = evaluator.text(&format!("#/definitions/{title}"), at);
    let definitions = evaluator.object(&[(title, converted)], at);
    Some(evaluator.object(&[("$ref", reference), ("definitions", definitions)], at))
}

impl<'e, 'a> Converter<'e, 'a> {
    fn new(evaluator: &'e mut Evaluator<'a>, value: Value<'a>, conversion: Conversion) -> Self {
        let is_version_3 = is_version_3(evaluator, value);
        Self { evaluator, conversion, is_version_3, depth: 0, parts: 0, open_lazy: Vec::new() }
    }

    fn lists_input_of_version_4(&self) -> bool {
        !self.is_version_3 && !self.conversion.describes_output
    }

    fn convert(&mut self, value: Value<'a>) -> Converted<'a> {
        self.evaluator.spend(4);
        let mut converted = None;
        self.parts += 1;
        if self.depth < MAX_DEPTH && self.parts <= MAX_PARTS && !self.evaluator.is_exhausted() {
            self.depth += 1;
            converted = self.known(value);
            self.depth -= 1;
        }
        converted.unwrap_or_else(|| Converted::required(Schema::unknown(self.evaluator, value)))
    }

    fn known(&mut self, value: Value<'a>) -> Option<Converted<'a>> {
        match value.data {
            Data::Choice(_) => return self.choice(value),
            // zod 4 writes a recursive field as a getter.
            Data::Function(function) if function.code.is_getter => return self.lazy(value),
            _ => {}
        }
        if let Some(fields) = Fields::of(self.evaluator, value) {
            return Some(Converted::required(self.object_schema(&fields, value.origin)));
        }
        if let Some((receiver, method, arguments)) = value.as_method_call() {
            let mut converted = self.method(receiver, method, arguments, value)?;
            converted.schema.origin = value.origin;
            return Some(converted);
        }
        let (external, arguments) = value.as_external_call()?;
        if !is_zod(external) {
            return None;
        }
        self.constructor(external, arguments, value)
    }

    /// The first schema is judged. The others are watched for edits to anything but their descriptions.
    fn choice(&mut self, value: Value<'a>) -> Option<Converted<'a>> {
        let mut options = value.options();
        options.retain(|&option| !option.is_nullish() && option.as_bool().is_none());
        let first = options.remove(options.iter().position(|&option| is_schema(option))?);
        let judged = self.convert(first);
        if options.is_empty() {
            return Some(judged);
        }
        let own = self.fingerprint_without_prose(first);
        let mut others = Vec::new();
        for option in options {
            let fingerprint = self.fingerprint_without_prose(option);
            if fingerprint != own {
                others.push(self.evaluator.text(&fingerprint, option.origin));
            }
        }
        if !others.is_empty() {
            judged
                .schema
                .keywords
                .set("%alternatives", self.evaluator.operation("choice", others, value.origin));
        }
        Some(judged)
    }

    fn fingerprint_without_prose(&mut self, value: Value<'a>) -> String {
        let converted = self.convert(value);
        for schema in converted.schema.with_inner_schemas(self.evaluator) {
            schema.keywords.remove("description");
        }
        format!("{} {}", converted.is_optional, self.evaluator.fingerprint(converted.schema.value()))
    }

    /// `None` if the list has unknown items.
    fn all(&mut self, list: Value<'a>) -> Option<Vec<Converted<'a>>> {
        let items = self.evaluator.items(list);
        if items.iter().any(|item| item.as_spread().is_some()) {
            return None;
        }
        Some(items.into_iter().map(|item| self.convert(item)).collect())
    }

    /// A schema that holds itself is read once, and is any value inside itself.
    fn lazy(&mut self, function: Value<'a>) -> Option<Converted<'a>> {
        let identity = function.identity()?;
        if self.open_lazy.contains(&identity) {
            return Some(Converted::required(Schema::any(self.evaluator, function.origin)));
        }
        self.open_lazy.push(identity);
        let inner = self.evaluator.call(function, Arguments::default(), function.origin);
        let converted = self.convert(inner);
        self.open_lazy.pop();
        Some(converted)
    }
}
