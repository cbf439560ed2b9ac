//! Checks a provider's requirements on each schema of a tool's input.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::fault::{Fault, Repair, quoted, shown};
use super::keywords::{is_placeholder, loaded_boolean, standard_type};
use super::pattern::{has_lookaround, irregular_part};
use super::requirements::SchemaRequirement;
use super::subschema::{Subschema, Target};
use super::written_tool::WrittenTool;
use crate::contract::Types;
use crate::settings::Provider;
use crate::syntax::Node;

/// The keywords that VS Code follows in its search for arrays.
const SEARCHED_BY_VSCODE: [&str; 13] = [
    "properties",
    "items",
    "dependencies",
    "patternProperties",
    "additionalProperties",
    "anyOf",
    "allOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "contains",
];

pub fn find<'t>(tool: &WrittenTool<'t>, requirement: SchemaRequirement, faults: &mut Vec<Fault<'t>>) {
    use SchemaRequirement::*;

    // A provider with any other requirement refuses `not`, `if` and their like, which is reported at that keyword.
    let holds_in_conditions = matches!(requirement, Items | ItemsForVsCode | NoLookaround);
    for schema in tool.schemas.of_input() {
        if schema.in_condition && !holds_in_conditions {
            continue;
        }
        match requirement {
            Items => faults.extend(missing_items(tool, schema)),
            ItemsForVsCode => {
                if is_array_that_vscode_checks(tool, schema) {
                    faults.extend(missing_items(tool, schema));
                }
            }
            AllRequired => find_optional_properties(tool, schema, faults),
            RequiredDeclared => find_undeclared_names(tool, schema, faults),
            Closed => faults.extend(open_object(schema)),
            Without(keywords) => {
                for (keyword, value) in schema.entries() {
                    if keywords.contains(&keyword) && !value.is_null() {
                        faults.push(unsupported_keyword(schema, keyword));
                    }
                }
            }
            Only(keywords) => {
                for (keyword, _) in schema.entries() {
                    if !keywords.contains(&keyword) {
                        faults.push(unsupported_keyword(schema, keyword));
                    }
                }
            }
            NoTuple => {
                if schema.literal("items").is_some_and(Node::is_list) {
                    faults.push(Fault::in_schema(schema, "items", "has a list under `items`"));
                }
            }
            NoBoolean => faults.extend(boolean_schema(schema)),
            Formats(lists) => faults.extend(unknown_format(schema, lists)),
            LoneRef => faults.extend(keyword_beside_ref(schema)),
            LocalRef => faults.extend(outside_ref(schema)),
            LoneAnyOf => faults.extend(keyword_beside_any_of(schema)),
            FlatAllOf => faults.extend(unmergeable_all_of(schema)),
            ScalarEnum => faults.extend(collection_in_enum(schema)),
            TextEnum => faults.extend(non_text_in_enum(schema)),
            EnumSize { values, characters } => faults.extend(long_enum(schema, values, characters)),
            MinItems(most) => {
                if schema
                    .literal("minItems")
                    .and_then(Node::as_f64)
                    .is_some_and(|count| count > f64::from(most))
                {
                    faults.push(Fault::in_schema(
                        schema,
                        "minItems",
                        format!("has a `minItems` above {most}"),
                    ));
                }
            }
            RegularPattern => {
                if let Some(part) =
                    schema.literal("pattern").and_then(|pattern| irregular_part(pattern.text()))
                {
                    faults.push(Fault::in_schema(schema, "pattern", format!("has {part} in its pattern")));
                }
            }
            NoLookaround => {
                if schema.literal("pattern").is_some_and(|pattern| has_lookaround(pattern.text())) {
                    faults.push(Fault::in_schema(schema, "pattern", "has a lookaround in its pattern"));
                }
            }
            OneType => faults.extend(list_of_types(schema)),
            Typed => faults.extend(missing_type(schema)),
            TypedBelowRoot => {
                if !schema.is_root() && schema.content().is_map() {
                    faults.extend(missing_type(schema));
                }
            }
            PropertiesOnObject => faults.extend(properties_on_other_type(schema)),
        }
    }
}

fn missing_items<'t>(tool: &WrittenTool<'t>, schema: &Subschema<'t>) -> Option<Fault<'t>> {
    if !schema.has_type("array") || schema.has("items") {
        return None;
    }
    let fault = Fault::in_schema(schema, "items", "is an array with no `items`");
    Some(fault.repaired_by(Repair::Set(loosest_items(tool, schema))))
}

/// The `items` that says the least and that every provider in force takes.
fn loosest_items(tool: &WrittenTool<'_>, array: &Subschema<'_>) -> Value {
    let need_a_type = [Provider::Gemini, Provider::OpenAiStrict, Provider::AnthropicStrict];
    if !need_a_type.into_iter().any(|provider| tool.in_force.has(provider)) {
        return json!({});
    }
    let samples = array.items_of("default").chain(array.items_of("examples").flat_map(Node::items));
    json!({"type": common_type(samples).unwrap_or("string")})
}

/// VS Code follows no `$ref`, and sends an empty schema in place of one that is not an object's.
fn is_array_that_vscode_checks(tool: &WrittenTool<'_>, schema: &Subschema<'_>) -> bool {
    let mut path = tool.schemas.up_from(schema.index);
    schema.get("type").and_then(Node::as_str) == Some("array")
        && !tool.input_lacks_object_type()
        && path.all(|outer| outer.is_root() || SEARCHED_BY_VSCODE.contains(&outer.via))
}

fn find_optional_properties<'t>(tool: &WrittenTool<'t>, object: &Subschema<'t>, faults: &mut Vec<Fault<'t>>) {
    let holder_of_required = object.get("required").and_then(Node::parent).unwrap_or(object.content());
    for property in tool.schemas.optional_properties(object) {
        // The uses of one schema share its properties, which are reported at the first use.
        if property.parent == Some(object.index) {
            let fault = Fault::in_schema(property, "", "is not in `required`");
            faults.push(fault.repaired_by(Repair::RequireNullable(holder_of_required.id)));
        }
    }
}

fn find_undeclared_names<'t>(tool: &WrittenTool<'t>, object: &Subschema<'t>, faults: &mut Vec<Fault<'t>>) {
    if !object.has("required") || object.get("properties").is_some_and(is_placeholder) {
        return;
    }
    let declared: FxHashSet<&str> = tool.schemas.properties(object).map(Subschema::name).collect();
    for name in object.items_of("required").filter(|name| !declared.contains(name.text())) {
        let fault = Fault::in_schema(object, "required", "is in `required`, but not in `properties`")
            .about_value(name.text())
            .pointing_at(name)
            .repaired_by(Repair::Unlist(name.id));
        faults.push(Fault { name: Some(name.text().to_owned()), ..fault });
    }
}

fn open_object<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    let rest = schema.get("additionalProperties");
    let may_be_closed = rest
        .is_some_and(|rest| loaded_boolean(rest) == Some(false) || (!rest.is_map() && is_placeholder(rest)));
    if !schema.is_object() || may_be_closed {
        return None;
    }
    // Closing a map or a free-form object would leave it no key at all.
    let can_close = !rest.is_some_and(Node::is_map) && (schema.has("properties") || schema.is_root());
    let fault = Fault::in_schema(schema, "additionalProperties", "lacks `additionalProperties: false`");
    Some(fault.repaired_by(can_close.then_some(Repair::Set(false.into()))))
}

fn unsupported_keyword<'t>(schema: &Subschema<'t>, keyword: &'t str) -> Fault<'t> {
    let repair = match keyword {
        "const" => Some(Repair::ConstAsEnum),
        "oneOf" if !schema.has("anyOf") => Some(Repair::Respell("anyOf")),
        "$schema" | "$comment" => Some(Repair::Remove),
        _ => None,
    };
    Fault::in_schema(schema, keyword, format!("uses {}", quoted(keyword)))
        .pointing_at_key()
        .repaired_by(repair)
}

/// Whether the schema is for the keys or items that its parent does not list. It is usually a boolean.
fn is_for_the_rest(schema: &Subschema<'_>) -> bool {
    matches!(
        schema.via,
        "additionalProperties" | "additionalItems" | "unevaluatedProperties" | "unevaluatedItems"
    )
}

fn boolean_schema<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    if is_for_the_rest(schema) {
        return None;
    }
    let value = loaded_boolean(schema.content())?;
    Some(Fault::in_schema(schema, "", format!("has the schema `{value}`")))
}

fn unknown_format<'t>(schema: &Subschema<'t>, known: &[&[&str]]) -> Option<Fault<'t>> {
    let format = schema.literal("format")?.as_str()?;
    if known.iter().any(|list| list.contains(&format)) {
        return None;
    }
    let fault = Fault::in_schema(schema, "format", format!("has the format {}", quoted(format)));
    Some(fault.about_value(format).repaired_by(Repair::Remove))
}

fn keyword_beside_ref<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    if schema.is_root() || schema.reference?.target == Target::Nothing {
        return None;
    }
    let (sibling, _) = schema.entries().find(|&(keyword, _)| keyword != "$ref")?;
    Some(
        Fault::in_schema(schema, sibling, format!("has {} beside `$ref`", quoted(sibling))).pointing_at_key(),
    )
}

fn outside_ref<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    let reference = schema.reference.filter(|reference| reference.target == Target::Outside)?;
    let problem = format!("refers to {}, outside the schema", quoted(reference.node.text()));
    Some(Fault::in_schema(schema, "$ref", problem))
}

fn keyword_beside_any_of<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    if !schema.has("anyOf") {
        return None;
    }
    let sibling = ["type", "properties"].into_iter().find(|keyword| schema.has(keyword))?;
    Some(Fault::in_schema(schema, "anyOf", format!("has `anyOf` beside `{sibling}`")).pointing_at_key())
}

fn unmergeable_all_of<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    let parts = schema.literal("allOf").filter(|parts| parts.items().len() > 1)?;
    let nested =
        parts.items().find_map(|part| ["$ref", "anyOf", "allOf"].into_iter().find(|key| part.has(key)));
    let types: FxHashSet<&str> = parts.items().filter_map(|part| part.str("type")).collect();
    let problem = match nested {
        Some(keyword) => format!("has `{keyword}` in an `allOf` of several schemas"),
        None if types.len() > 1 => "has an `allOf` of different types".to_owned(),
        None => return None,
    };
    Some(Fault::in_schema(schema, "allOf", problem).pointing_at_key())
}

fn collection_in_enum<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    let value = schema.literal("enum")?.items().find(|value| !value.is_scalar())?;
    Some(Fault::in_schema(schema, "enum", "has an object or a list in its enum").pointing_at(value))
}

fn non_text_in_enum<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    let value = schema.literal("enum")?.items().find(|value| value.as_str().is_none_or(str::is_empty))?;
    let cause = if value.as_str().is_some() { "is empty" } else { "is not a string" };
    let problem = format!("has the enum value {}, which {cause}", shown(value));
    Some(Fault::in_schema(schema, "enum", problem).pointing_at(value))
}

fn long_enum<'t>(schema: &Subschema<'t>, values: usize, characters: usize) -> Option<Fault<'t>> {
    let list = schema.literal("enum").filter(|list| list.items().len() > values)?;
    let length: usize = list.items().filter_map(Node::as_str).map(|text| text.chars().count()).sum();
    if length <= characters {
        return None;
    }
    let problem = format!("has an enum of {length} characters, where {characters} is the most");
    Some(Fault::in_schema(schema, "enum", problem))
}

fn list_of_types<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    let types = schema.literal("type").filter(|types| types.is_list())?;
    let is_one_type_or_null = types.items().filter(|name| name.text() != "null").count() == 1;
    let fault = Fault::in_schema(schema, "type", "has a list of types");
    Some(fault.repaired_by(is_one_type_or_null.then_some(Repair::NullAsFlag)))
}

fn missing_type<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    let is_typed =
        ["type", "anyOf", "any_of", "oneOf", "allOf", "ref"].into_iter().any(|key| schema.has(key));
    if is_typed || schema.reference.is_some() || is_for_the_rest(schema) {
        return None;
    }
    let repair = implied_type(schema).map(|name| Repair::Set(name.into()));
    Some(Fault::in_schema(schema, "type", "has no `type`").repaired_by(repair))
}

/// The type that a schema's other keywords imply.
fn implied_type(schema: &Subschema<'_>) -> Option<&'static str> {
    if schema.has("properties") {
        Some("object")
    } else if schema.has("items") {
        Some("array")
    } else {
        common_type(schema.items_of("enum").chain(schema.get("const")))
    }
}

/// The one type that all of these values have.
fn common_type<'t>(values: impl Iterator<Item = Node<'t>>) -> Option<&'static str> {
    let types: Types = values.map(|value| Types::of(&value.to_value())).collect();
    let mut names = types.names();
    match (names.next(), names.next()) {
        (Some(only), None) => Some(only),
        _ => None,
    }
}

fn properties_on_other_type<'t>(schema: &Subschema<'t>) -> Option<Fault<'t>> {
    let name = schema.literal("type")?.as_str()?;
    if standard_type(name)? == "object" || !schema.has("properties") {
        return None;
    }
    let problem = format!("has `properties` on the type {}", quoted(name));
    Some(Fault::in_schema(schema, "properties", problem).pointing_at_key())
}
