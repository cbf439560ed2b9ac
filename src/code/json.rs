//! A tool as JSON in which each part knows the code that it came from, and which parts are unknown.

use serde_json::Value as Scalar;

use super::eval::{Data, Evaluator, Object, TermKind, Value};
use super::render::SourceMap;
use crate::text::{FileId, FileRange};

/// Schemas and values that nest deeper are unknown. With it, the JSON stays within the limit for data files.
const MAX_DEPTH: usize = 50;

#[derive(Clone, Debug)]
pub struct Json {
    pub kind: JsonKind,
    /// The places that gave it, from the use to the literals.
    pub trail: Vec<FileRange>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JsonKind {
    Scalar(Scalar),
    List(Vec<Json>),
    Object(JsonObject),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct JsonObject {
    pub fields: Vec<Field>,
    /// Only a schema has these.
    pub unknown: Vec<UnknownPart>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub key: String,
    pub key_range: FileRange,
    pub value: Json,
}

/// A part of a schema that only running the code would give.
#[derive(Clone, Debug)]
pub struct UnknownPart {
    /// The keyword that it stands for, or [`ANY_KEYWORD`]. For `properties`, it stands for further ones.
    pub keyword: String,
    pub fingerprint: u64,
    pub trail: Vec<FileRange>,
}

/// The keyword of an unknown part that may be any part of its schema, or all of it.
pub const ANY_KEYWORD: &str = "schema";

// Equality leaves the places out.
impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key && self.value == other.value
    }
}

impl PartialEq for UnknownPart {
    fn eq(&self, other: &Self) -> bool {
        self.keyword == other.keyword && self.fingerprint == other.fingerprint
    }
}

impl Json {
    pub fn as_object(&self) -> Option<&JsonObject> {
        if let JsonKind::Object(object) = &self.kind { Some(object) } else { None }
    }

    pub fn as_object_mut(&mut self) -> Option<&mut JsonObject> {
        if let JsonKind::Object(object) = &mut self.kind { Some(object) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let JsonKind::Scalar(Scalar::String(text)) = &self.kind { Some(text) } else { None }
    }

    pub fn comes_from(&self, file: FileId) -> bool {
        let is_inside = match &self.kind {
            JsonKind::Scalar(_) => false,
            JsonKind::List(items) => items.iter().any(|item| item.comes_from(file)),
            JsonKind::Object(object) => {
                object.fields.iter().any(|field| field.value.comes_from(file))
                    || object.unknown.iter().flat_map(|part| &part.trail).any(|range| range.file == file)
            }
        };
        is_inside || self.trail.iter().any(|range| range.file == file)
    }

    /// Without the unknown parts.
    pub fn to_value(&self) -> Scalar {
        match &self.kind {
            JsonKind::Scalar(scalar) => scalar.clone(),
            JsonKind::List(items) => items.iter().map(Self::to_value).collect(),
            JsonKind::Object(object) => {
                object.fields.iter().map(|field| (field.key.clone(), field.value.to_value())).collect()
            }
        }
    }
}

impl JsonObject {
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        Some(&self.field(key)?.value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        Some(&mut self.fields.iter_mut().find(|field| field.key == key)?.value)
    }

    /// The key stands where the value does.
    pub fn push(&mut self, key: &str, value: Json) {
        self.fields.push(Field {
            key: key.to_owned(),
            key_range: value.trail.first().copied().unwrap_or_default(),
            value,
        });
    }
}

/// What stands in a text for an unknown part. It has no digits, so that it is not taken for a stated value.
pub fn placeholder(fingerprint: u64) -> String {
    let letters = (0..6).map(|position| char::from(b'a' + ((fingerprint >> (position * 8 + 8)) % 26) as u8));
    format!("{PLACEHOLDER_START}{}}}", letters.collect::<String>())
}

pub const PLACEHOLDER_START: &str = "{unknown ";

impl SourceMap {
    /// The keyword of an unknown part that may be any part of its schema.
    pub const ANY_KEYWORD: &str = ANY_KEYWORD;

    /// Whether a name or a description of the JSON has a part that only running the code would give.
    pub fn is_partly_unknown(text: &str) -> bool {
        text.contains(PLACEHOLDER_START)
    }
}

/// Turns values of the evaluator into JSON.
pub struct Exporter<'e, 'a> {
    pub evaluator: &'e mut Evaluator<'a>,
    depth: usize,
}

fn json(kind: JsonKind, value: Value<'_>) -> Json {
    Json { kind, trail: value.origin.trail() }
}

/// A value that may also be absent is taken to be there.
fn settled(value: Value<'_>) -> Value<'_> {
    let mut options = value.options();
    options.retain(|option| !matches!(option.data, Data::Undefined));
    if options.len() > 1 {
        options.retain(|option| !option.is_nullish());
    }
    if let [only] = options[..] { only } else { value }
}

impl<'e, 'a> Exporter<'e, 'a> {
    pub fn new(evaluator: &'e mut Evaluator<'a>) -> Self {
        Self { evaluator, depth: 0 }
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.evaluator.spend(4);
        if self.depth >= MAX_DEPTH || self.evaluator.is_exhausted() {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn unknown(&mut self, keyword: &str, value: Value<'a>) -> UnknownPart {
        UnknownPart {
            keyword: keyword.to_owned(),
            fingerprint: self.evaluator.fingerprint(value),
            trail: value.origin.trail(),
        }
    }

    /// Text with a placeholder for each unknown part. Each text that a choice may give is a line of it.
    pub fn text(&mut self, value: Value<'a>) -> Json {
        json(JsonKind::Scalar(self.written(value).into()), value)
    }

    fn written(&mut self, value: Value<'a>) -> String {
        let parts = match (value.data, value.as_term()) {
            (Data::Text(text), _) => return text.to_owned(),
            (Data::Undefined | Data::Null | Data::Bool(false), _) => return String::new(),
            (Data::Number(number), _) => return number.to_string(),
            (_, Some(TermKind::Template(parts))) => {
                self.nested(|exporter| Some(parts.iter().map(|&part| exporter.written(part)).collect()))
            }
            (Data::Choice(choice), _) => self.nested(|exporter| {
                let lines: Vec<String> = choice
                    .options
                    .iter()
                    .map(|&option| exporter.written(option))
                    .filter(|line| !line.is_empty())
                    .collect();
                Some(lines.join("\n"))
            }),
            _ => None,
        };
        parts.unwrap_or_else(|| placeholder(self.evaluator.fingerprint(value)))
    }

    /// `None` if any part of it is unknown.
    pub fn data(&mut self, value: Value<'a>) -> Option<Json> {
        let value = settled(value);
        let kind = match value.data {
            Data::Undefined | Data::Null => JsonKind::Scalar(Scalar::Null),
            Data::Bool(flag) => JsonKind::Scalar(flag.into()),
            Data::Number(number) if number.fract() == 0.0 && number.abs() < 1e18 => {
                JsonKind::Scalar((number as i64).into())
            }
            Data::Number(number) => JsonKind::Scalar(number.into()),
            Data::Text(text) => JsonKind::Scalar(text.into()),
            Data::List(_) => {
                let items = value.as_items()?;
                JsonKind::List(
                    self.nested(|exporter| items.into_iter().map(|item| exporter.data(item)).collect())?,
                )
            }
            Data::Object(object) if !object.has_unknown_entries() => {
                JsonKind::Object(self.nested(|exporter| exporter.fields(object, Self::data))?)
            }
            _ => return None,
        };
        Some(json(kind, value))
    }

    /// `None` if `convert` gives that for any value.
    fn fields(
        &mut self,
        object: &Object<'a>,
        convert: fn(&mut Self, Value<'a>) -> Option<Json>,
    ) -> Option<JsonObject> {
        let mut fields = Vec::new();
        for (key, entry) in object.to_vec() {
            if !matches!(entry.value.data, Data::Undefined) {
                fields.push(Field {
                    key: key.to_owned(),
                    key_range: entry.key.range,
                    value: convert(self, entry.value)?,
                });
            }
        }
        Some(JsonObject { fields, unknown: Vec::new() })
    }

    pub fn schema(&mut self, value: Value<'a>) -> Json {
        let value = settled(value);
        if let Data::Bool(flag) = value.data {
            return json(JsonKind::Scalar(flag.into()), value);
        }
        let known = self.nested(|exporter| {
            let object = exporter.evaluator.entries_of(value)?;
            Some(exporter.keywords(object))
        });
        let object = known.unwrap_or_else(|| JsonObject {
            fields: Vec::new(),
            unknown: vec![self.unknown(ANY_KEYWORD, value)],
        });
        json(JsonKind::Object(object), value)
    }

    fn keywords(&mut self, schema: &Object<'a>) -> JsonObject {
        let mut object = JsonObject::default();
        for (key, entry) in schema.to_vec() {
            let value = settled(entry.value);
            let is_absent = matches!(value.data, Data::Undefined)
                || (value.is_nullish() && !matches!(key, "default" | "const"));
            if is_absent || key == "%optional" {
                continue;
            }
            match self.keyword(key, value, &mut object.unknown) {
                Some(value) => {
                    object.fields.push(Field { key: key.to_owned(), key_range: entry.key.range, value })
                }
                None => object.unknown.push(self.unknown(key.trim_start_matches('%'), value)),
            }
        }
        for spread in schema.unknown_entries.borrow().clone() {
            object.unknown.push(self.unknown(ANY_KEYWORD, spread));
        }
        object
    }

    fn keyword(&mut self, key: &str, value: Value<'a>, unknown: &mut Vec<UnknownPart>) -> Option<Json> {
        let is_list = value.options().iter().all(|option| option.as_items().is_some() || option.is_nullish());
        match key {
            "description" | "title" => Some(self.text(value)),
            "properties" | "patternProperties" | "$defs" | "definitions" => {
                let schemas = self.evaluator.entries_of(value)?;
                for spread in schemas.unknown_entries.borrow().clone() {
                    unknown.push(self.unknown(key, spread));
                }
                Some(json(
                    JsonKind::Object(self.fields(schemas, |exporter, schema| Some(exporter.schema(schema)))?),
                    value,
                ))
            }
            "anyOf" | "oneOf" | "allOf" | "prefixItems" | "items" if is_list => {
                let items = self.evaluator.items(value);
                if items.iter().any(|item| item.as_spread().is_some()) {
                    return None;
                }
                Some(json(JsonKind::List(items.into_iter().map(|item| self.schema(item)).collect()), value))
            }
            "items" | "additionalProperties" | "propertyNames" | "not" | "if" | "then" | "else" => {
                Some(self.schema(value))
            }
            "enum" | "required" if is_list => {
                let items = self.evaluator.items(value);
                self.data(self.evaluator.list(items, value.origin))
            }
            // Gemini's `Type.STRING`.
            "type" => match value.as_external() {
                Some(external) if external.path.contains("Type.") => {
                    self.data(self.evaluator.text(&external.name().to_lowercase(), value.origin))
                }
                _ => self.data(value),
            },
            _ => self.data(value),
        }
    }

    /// The hints that are known. Python spells them in snake case too.
    pub fn annotations(&mut self, value: Value<'a>) -> Option<Json> {
        const KEYS: [&str; 5] =
            ["title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
        let mut object = JsonObject::default();
        for (written, entry) in self.evaluator.entries_of(value)?.to_vec() {
            let Some(key) = KEYS.iter().find(|key| key.eq_ignore_ascii_case(&written.replace('_', "")))
            else {
                continue;
            };
            if let (false, Some(value)) = (entry.value.is_nullish(), self.data(entry.value)) {
                object.fields.push(Field { key: (*key).to_owned(), key_range: entry.key.range, value });
            }
        }
        Some(json(JsonKind::Object(object), value))
    }
}
