//! The types of Python's standard library and of pydantic that are one JSON type, perhaps with a format.

use crate::code::eval::{At, Data, Evaluator};
use crate::code::libraries::Schema;

/// A name, its JSON type and its format.
const SCALARS: &[(&[&str], &str, Option<&str>)] = &[
    (&["str", "StrictStr", "Text", "LiteralString", "constr"], "string", None),
    (
        &["int", "StrictInt", "conint", "PositiveInt", "NonNegativeInt", "NegativeInt", "NonPositiveInt"],
        "integer",
        None,
    ),
    (
        &["float", "StrictFloat", "FiniteFloat", "confloat", "PositiveFloat", "NonNegativeFloat"],
        "number",
        None,
    ),
    (&["bool", "StrictBool"], "boolean", None),
    (&["NoneType"], "null", None),
    (&["bytes"], "string", Some("binary")),
    (&["datetime", "AwareDatetime", "NaiveDatetime"], "string", Some("date-time")),
    (&["date"], "string", Some("date")),
    (&["time"], "string", Some("time")),
    (&["timedelta"], "string", Some("duration")),
    (&["UUID"], "string", Some("uuid")),
    (&["UUID4"], "string", Some("uuid4")),
    (&["Path", "PurePath"], "string", Some("path")),
    (&["AnyUrl", "AnyHttpUrl", "HttpUrl"], "string", Some("uri")),
    (&["EmailStr"], "string", Some("email")),
    (&["SecretStr"], "string", Some("password")),
    (&["IPv4Address"], "string", Some("ipv4")),
    (&["IPv6Address"], "string", Some("ipv6")),
];

const BOUNDS: &[(&[&str], &str, f64)] = &[
    (&["PositiveInt", "PositiveFloat"], "exclusiveMinimum", 0.0),
    (&["NonNegativeInt", "NonNegativeFloat"], "minimum", 0.0),
    (&["NegativeInt"], "exclusiveMaximum", 0.0),
    (&["NonPositiveInt"], "maximum", 0.0),
    (&["AnyUrl", "AnyHttpUrl", "HttpUrl"], "minLength", 1.0),
    (&["HttpUrl"], "maxLength", 2083.0),
];

pub(super) fn scalar<'a>(evaluator: &Evaluator<'a>, name: &str, origin: At<'a>) -> Option<Schema<'a>> {
    if matches!(name, "Any" | "object" | "JsonValue") {
        return Some(Schema::any(evaluator, origin));
    }
    if name == "Decimal" {
        let branches = ["number", "string"].map(|name| Schema::of_type(evaluator, name, origin));
        return Some(Schema::union(evaluator, "anyOf", branches.into(), origin));
    }
    let &(_, type_name, format) = SCALARS.iter().find(|(names, ..)| names.contains(&name))?;
    let schema = Schema::of_type(evaluator, type_name, origin);
    if let Some(format) = format {
        schema.with("format", Data::Text(format));
    }
    for &(_, keyword, bound) in BOUNDS.iter().filter(|(names, ..)| names.contains(&name)) {
        schema.with(keyword, Data::Number(bound));
    }
    Some(schema)
}
