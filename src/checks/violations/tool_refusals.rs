//! Checks a provider's requirements on a tool as a whole, or on the root of its schema.

use rustc_hash::FxHashSet;
use serde_json::json;

use super::fault::{Detail, Fault, Repair, quoted, shown};
use super::in_force::has_gemini_json_schema;
use super::keywords::{is_placeholder, loaded_boolean, standard_type};
use super::meta_schema;
use super::requirements::{Draft, ToolRequirement};
use super::written_tool::WrittenTool;
use crate::syntax::{Node, canonical};
use crate::text::clip;

pub fn find<'t>(tool: &WrittenTool<'t>, requirement: ToolRequirement, faults: &mut Vec<Fault<'t>>) {
    use ToolRequirement::*;

    let body = tool.body();
    match requirement {
        Name { marks, longest } => {
            if !is_placeholder(tool.name())
                && let Some(problem) = name_problem(tool.name().text(), marks, longest)
            {
                faults.push(name_fault(tool, &problem));
            }
        }
        NameStart => {
            if tool.name().text().starts_with(|c: char| c.is_ascii_digit() || ".:-".contains(c)) {
                faults.push(name_fault(tool, "a name that starts with neither a letter nor `_`"));
            }
        }
        ManifestName | ManifestKeys if !tool.in_force.is_in_manifest => {}
        ManifestName => check_manifest_name(tool, faults),
        ManifestKeys => check_manifest_keys(body, faults),
        NoEmptyDescription => {
            if body.str("description") == Some("") {
                faults.push(
                    Fault::on(body, "description", "the description is empty").repaired_by(Repair::Remove),
                );
            }
        }
        OneSchemaKey => {
            if has_gemini_json_schema(body) && body.has("parameters") {
                let problem = "the tool has both `parameters` and a JSON Schema";
                faults.push(Fault::on(body, "parameters", problem).pointing_at_key());
            }
        }
        ValidExamples => check_examples(tool, faults),
        ObjectRoot => faults.extend(root_is_no_object(tool)),
        NoOtherRoot => {
            if tool.input_root().is_some_and(|root| root.has("type") && !root.has_type("object")) {
                faults.extend(root_is_no_object(tool));
            }
        }
        RootWithout(keywords) => {
            let Some(root) = tool.input_root() else { return };
            for keyword in keywords.iter().filter(|keyword| root.has(keyword)) {
                faults.push(
                    Fault::in_schema(root, keyword, format!("has `{keyword}` at its root")).pointing_at_key(),
                );
            }
        }
        RootProperties => faults.extend(root_has_no_properties(tool)),
        ParameterNames { marks, longest } => {
            let Some(root) = tool.input_root() else { return };
            for parameter in tool.schemas.properties(root) {
                if let Some(problem) = name_problem(parameter.name(), marks, longest) {
                    faults.push(
                        Fault::in_schema(parameter, "", format!("has {problem}"))
                            .about_value(parameter.name()),
                    );
                }
            }
        }
        NoTopLevelBoolean => check_top_level_booleans(tool, faults),
        ValidHeaders => check_headers(tool, faults),
        NoRecursion => {
            for index in tool.schemas.nesting().recursive {
                faults.push(Fault::in_schema(&tool.schemas.all[index], "$ref", "is recursive"));
            }
        }
        Size { properties, levels, values, characters } => {
            check_size(tool, [properties, levels, values, characters], faults);
        }
        // VS Code sends an empty schema in place of one that is not an object's.
        MetaSchema(Draft::V7Casting) if tool.input_lacks_object_type() => {}
        MetaSchema(draft) => meta_schema::find(&tool.schemas, draft, false, faults),
        DeclaredMetaSchema => {
            for root in tool.input_root().into_iter().chain(tool.output_root()) {
                if let Some(draft) = meta_schema::declared_draft(root) {
                    meta_schema::find(&tool.schemas, draft, root.in_output, faults);
                }
            }
        }
    }
}

/// What is wrong with a name, in words that follow "has". It may have letters, digits and `marks`.
fn name_problem(name: &str, marks: &str, longest: usize) -> Option<String> {
    match name.chars().find(|&c| !c.is_ascii_alphanumeric() && !marks.contains(c)) {
        Some(' ') => Some("a space in its name".to_owned()),
        Some(other) => Some(format!("{} in its name", quoted(&other.to_string()))),
        None if name.is_empty() => Some("an empty name".to_owned()),
        None if name.len() > longest => {
            Some(format!("a name of {} characters, where {longest} is the most", name.len()))
        }
        None => None,
    }
}

fn name_fault<'t>(tool: &WrittenTool<'t>, problem: &str) -> Fault<'t> {
    Fault::on(tool.body(), "name", format!("the tool has {problem}")).pointing_at(tool.name())
}

fn check_manifest_name<'t>(tool: &WrittenTool<'t>, faults: &mut Vec<Fault<'t>>) {
    let name = tool.name().text();
    if let Some(problem) = name_problem(name, "_-", usize::MAX) {
        faults.push(name_fault(tool, &problem));
    }
    for prefix in ["copilot_", "vscode_"] {
        if name.starts_with(prefix) && !tool.in_force.has_private_api {
            faults.push(name_fault(tool, &format!("the reserved prefix `{prefix}`")).about_value(prefix));
        }
    }
}

fn check_manifest_keys<'t>(body: Node<'t>, faults: &mut Vec<Fault<'t>>) {
    let mut needed = vec!["displayName", "modelDescription"];
    if body.bool("canBeReferencedInPrompt") == Some(true) {
        needed.push("toolReferenceName");
    }
    for key in needed {
        if body.get(key).is_none_or(|value| value.as_str() == Some("")) {
            faults.push(Fault::on(body, key, format!("the tool has no `{key}`")));
        }
    }
}

fn check_examples<'t>(tool: &WrittenTool<'t>, faults: &mut Vec<Fault<'t>>) {
    let (Some(examples), Some(root)) = (tool.body().list("input_examples"), tool.input_root()) else {
        return;
    };
    let options = jsonschema::draft202012::options().offline().should_validate_formats(false);
    let Ok(validator) = options.build(&root.content().to_value()) else { return };
    for (number, example) in (1..).zip(examples.items()) {
        let call = example.to_value();
        if let Err(error) = validator.validate(&call) {
            let problem =
                format!("example {number} does not fit the schema: {}", clip(&error.to_string(), 120));
            let fault = Fault::on(tool.body(), "input_examples", problem);
            faults.push(fault.about_value(canonical(&call)).pointing_at(example));
        }
    }
}

fn root_is_no_object<'t>(tool: &WrittenTool<'t>) -> Option<Fault<'t>> {
    if !tool.input_lacks_object_type() {
        return None;
    }
    let root = tool.input_root()?;
    let means_object = root.content().is_map()
        && root.get("type").is_none_or(|name| standard_type(name.text()) == Some("object"));
    let fault = Fault::in_schema(root, "type", "lacks `type: object`");
    Some(fault.repaired_by(means_object.then(|| Repair::Set("object".into()))))
}

fn root_has_no_properties<'t>(tool: &WrittenTool<'t>) -> Option<Fault<'t>> {
    let root = tool.input_root()?;
    let is_object = root.has_type("object") || (!root.has("type") && root.reference.is_none());
    if !is_object || root.has("properties") {
        return None;
    }
    Some(Fault::in_schema(root, "properties", "has no `properties`").repaired_by(Repair::Set(json!({}))))
}

fn check_top_level_booleans<'t>(tool: &WrittenTool<'t>, faults: &mut Vec<Fault<'t>>) {
    for root in tool.input_root().into_iter().chain(tool.output_root()) {
        for property in tool.schemas.properties(root) {
            let Some(value) = loaded_boolean(property.content()) else { continue };
            let problem = format!(
                "has the schema `{value}`, which revision 2026-07-28 allows, but the official client does not"
            );
            let repair = value.then(|| Repair::Replace(property.content().id, json!({})));
            faults.push(Fault::in_schema(property, "", problem).repaired_by(repair));
        }
    }
}

fn check_headers<'t>(tool: &WrittenTool<'t>, faults: &mut Vec<Fault<'t>>) {
    const KEY: &str = "x-mcp-header";
    let mut taken = FxHashSet::default();
    for schema in tool.schemas.of_input() {
        let Some(header) = schema.get(KEY) else { continue };
        let mut path = tool.schemas.up_from(schema.index);
        let (condition, cause) = if !header.as_str().is_some_and(is_http_token) {
            (0, "is no HTTP token")
        } else if !taken.insert(header.text().to_ascii_lowercase()) {
            (1, "another parameter has")
        } else if schema.is_root() || !path.all(|outer| outer.is_root() || outer.via == "properties") {
            (2, "is not reached through `properties` alone")
        } else if schema.get("type").is_some_and(|types| !types.one_or_many().all(fits_in_header)) {
            (3, "only a string, an integer or a boolean may have")
        } else {
            continue;
        };
        let fault = Fault::in_schema(schema, KEY, format!("has the header {}, which {cause}", shown(header)));
        faults.push(Fault { detail: Detail::Condition(condition), ..fault });
    }
}

fn is_http_token(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
}

fn fits_in_header(type_name: Node<'_>) -> bool {
    matches!(standard_type(type_name.text()), Some("string" | "integer" | "boolean" | "null"))
}

/// `limits` are the most properties, levels, enum values and characters.
fn check_size<'t>(tool: &WrittenTool<'t>, limits: [usize; 4], faults: &mut Vec<Fault<'t>>) {
    let Some(root) = tool.input_root() else { return };
    let (mut properties, mut values, mut characters) = (0, 0, 0);
    for schema in tool.schemas.of_input() {
        properties += usize::from(schema.via == "properties");
        values += schema.items_of("enum").count();
        let name =
            if matches!(schema.via, "properties" | "$ref" | "$defs") { schema.node.key() } else { None };
        for text in schema.items_of("enum").chain(schema.get("const")).chain(name) {
            characters += text.text().chars().count();
        }
    }
    let sizes = [
        (properties, "properties"),
        (tool.schemas.nesting().levels, "levels of objects"),
        (values, "enum values"),
        (characters, "characters of names and values"),
    ];
    for (condition, (size, noun)) in sizes.into_iter().enumerate() {
        let most = limits[condition];
        if size > most {
            let fault = Fault::in_schema(root, "", format!("has {size} {noun}, where {most} is the most"));
            faults.push(Fault { detail: Detail::Condition(condition), ..fault });
        }
    }
}
