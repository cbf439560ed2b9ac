//! OpenAI's strict mode has one way to write a tool: every object is closed, and an optional parameter is
//! required and allows null. Differences are reread for what they mean there.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::subject::is_openai_strict;
use crate::contract::{Schema, SchemaId, Types};
use crate::diff::{Comparison, Difference, Fact, Step, Undo, Wording};
use crate::rules::Rule;
use crate::settings::FileSettings;

enum Reading {
    AsItIs,
    NoChange,
    As(Rule, &'static str),
}

fn allows_null(schema: &Schema) -> bool {
    schema.types() != Types::ANY && schema.shapes.iter().any(|shape| shape.live_types().meets(Types::NULL))
}

/// Its listed values but null, or `None` if some branch takes any value of its type.
fn listed(schema: &Schema) -> Option<FxHashSet<&str>> {
    let shapes = schema.shapes.iter().filter(|shape| shape.types != Types::NULL);
    let lists: Vec<_> = shapes.map(|shape| shape.values.as_ref()).collect::<Option<_>>()?;
    Some(lists.into_iter().flatten().filter(|own| !own.value.is_null()).map(|own| own.key.as_str()).collect())
}

pub fn reread_strict(
    comparison: &Comparison,
    settings: &FileSettings,
    mut difference: Difference,
) -> Option<Difference> {
    let Some((old, new)) = difference.old_tool.zip(difference.new_tool).filter(|_| !difference.in_output)
    else {
        return Some(difference);
    };
    let strict = [(&comparison.old, old), (&comparison.new, new)]
        .map(|(side, tool)| is_openai_strict(side, &tool, settings));
    match if strict == [false; 2] { Reading::AsItIs } else { read(comparison, &difference, strict) } {
        Reading::AsItIs => {}
        Reading::NoChange => return None,
        Reading::As(rule, predicate) => {
            let fact = Arc::make_mut(&mut difference.fact);
            (fact.rule, fact.wording, fact.note) = (rule, Wording::Subject(predicate.to_owned()), None);
            match rule {
                Rule::OptionalParamAdded => _ = fact.details.insert("required".to_owned(), false.into()),
                Rule::ParamNowOptional => restate(fact, "required", "optional"),
                _ => restate(fact, "optional", "required"),
            }
        }
    }
    Some(difference)
}

fn restate(fact: &mut Fact, before: &str, after: &str) {
    (fact.before, fact.after) = (before.into(), after.into());
    fact.details.clear();
}

fn read(comparison: &Comparison, difference: &Difference, [was_strict, is_strict]: [bool; 2]) -> Reading {
    let fact = &difference.fact;
    let (was_nullable, is_nullable) = match fact.undo.first() {
        Some(Undo::Param { old, new, .. }) => (
            old.as_ref().is_some_and(|old| allows_null(&comparison.old.schemas.get(old.schema))),
            new.as_ref().is_some_and(|new| allows_null(&comparison.new.schemas.get(new.schema))),
        ),
        _ => (false, false),
    };
    let only_opens = || fact.before.as_object().is_some_and(|was| was.keys().eq(["additionalProperties"]));
    match fact.rule {
        Rule::RequiredParamAdded if is_strict && is_nullable => {
            Reading::As(Rule::OptionalParamAdded, "added (optional: it allows null)")
        }
        Rule::ParamNowRequired if is_strict && is_nullable => Reading::NoChange,
        Rule::ParamNowOptional if was_strict && was_nullable => Reading::NoChange,
        // Closing a map takes its values away.
        Rule::ObjectClosed
            if is_strict && fact.shapes.as_ref().is_none_or(|[old, _]| old.rest == SchemaId::ANY) =>
        {
            Reading::NoChange
        }
        Rule::ConstraintRelaxed if was_strict && only_opens() => Reading::NoChange,
        Rule::TypeWidened | Rule::TypeChanged | Rule::EnumBroadened | Rule::EnumNarrowed => {
            read_null(comparison, difference, [was_strict, is_strict]).unwrap_or(Reading::AsItIs)
        }
        _ => Reading::AsItIs,
    }
}

/// For a parameter that gained or lost null, and nothing else.
fn read_null(
    comparison: &Comparison,
    difference: &Difference,
    [was_strict, is_strict]: [bool; 2],
) -> Option<Reading> {
    let [.., parent, own] = &difference.path[..] else { return None };
    let (Step::Name(name), within) = own.step.as_ref()? else { return None };
    let (old, new) = (comparison.old.schemas.get(own.old), comparison.new.schemas.get(own.new));
    let is_about_type = matches!(difference.fact.rule, Rule::TypeWidened | Rule::TypeChanged);
    let is_only_null = match is_about_type {
        true => old.types() - Types::NULL == new.types() - Types::NULL,
        false => listed(&old) == listed(&new),
    };
    let was_required = within.property(name).filter(|_| is_only_null)?.required;
    let object = comparison.new.schemas.get(parent.new);
    let is_required =
        object.shapes.iter().flat_map(|shape| &shape.properties).find(|is| is.schema == own.new)?.required;
    // Where both the type and the enum change, the type speaks for the two.
    let speaks = is_about_type || old.types() == new.types();
    Some(match [allows_null(&old), allows_null(&new)] {
        [false, true] if is_strict && is_required => match was_required && speaks {
            true => Reading::As(Rule::ParamNowOptional, "is no longer required: it allows null"),
            false => Reading::NoChange,
        },
        [true, false] if was_strict && was_required => match is_required && speaks {
            true => Reading::As(Rule::ParamNowRequired, "is now required: it no longer allows null"),
            false => Reading::NoChange,
        },
        _ => Reading::AsItIs,
    })
}
