//! What an `unevaluatedProperties` or `unevaluatedItems` counts as evaluated.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Keywords, Schemas, Scoped, Types, is_reference};
use crate::syntax::Node;

/// The condition of what is evaluated whatever the value.
const ALWAYS: &str = "";

/// Some keys of an object or items of an array.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Covered {
    Name(String),
    Pattern(String),
    Index(usize),
    /// The items that fit `contains`.
    Contained,
    /// Whatever this reference, which is not followed, evaluates.
    Unresolved(String),
    All,
}

/// What the keywords of one mapping evaluate, without its subschemas. `kind` is object or array.
pub(super) fn covered_by(schemas: &Schemas, map: Keywords<'_>, kind: Types) -> Vec<Covered> {
    let mut covered = Vec::new();
    if kind == Types::OBJECT {
        if let Some(properties) = map.get("properties") {
            let (properties, _) = schemas.refs.in_place(schemas.node(properties.id), map.part.root);
            covered.extend(properties.entries().map(|(name, _)| Covered::Name(name.to_owned())));
        }
        covered.extend(map.keys_of("patternProperties").map(|pattern| Covered::Pattern(pattern.to_owned())));
        if map.schema("additionalProperties").is_some() {
            covered.push(Covered::All);
        }
        return covered;
    }
    let (prefix, rest) = map.tuple();
    covered.extend((0..prefix.map_or(0, |list| list.items().len())).map(Covered::Index));
    if rest.is_some() {
        covered.push(Covered::All);
    }
    if map.has("contains") {
        covered.push(Covered::Contained);
    }
    covered
}

/// The subschemas that this keyword applies to the same value as its mapping, each with the condition under which
/// it does.
fn in_place_subschemas<'t>(
    map: Keywords<'t>,
    keyword: &str,
    value: Node<'t>,
    kind: Types,
) -> Vec<(Node<'t>, String)> {
    let condition = match keyword {
        "allOf" => ALWAYS,
        "anyOf" | "oneOf" if value.items().len() == 1 => ALWAYS,
        "anyOf" | "oneOf" => "anyOf",
        "if" | "then" | "else" if map.has("if") => keyword,
        "dependentSchemas" | "dependencies" if kind == Types::OBJECT => {
            return value.entries().map(|(key, schema)| (schema, format!("dependent on {key}"))).collect();
        }
        _ => return Vec::new(),
    };
    value.one_or_many().map(|schema| (schema, condition.to_owned())).collect()
}

#[derive(Debug, Default)]
pub struct Evaluated {
    /// Each with the outermost condition under which it is evaluated, such as `anyOf`, or with [`ALWAYS`].
    covered: BTreeSet<(Covered, String)>,
    /// Each `if` without `then` and `else`. It rejects nothing, but evaluates where it matches.
    pub(super) lone_ifs: Vec<Scoped>,
    pub(super) depends_on_value: bool,
}

impl Evaluated {
    /// What counts as evaluated for `keyword`, which stands in `holder`.
    pub(super) fn beside(schemas: &Schemas, holder: Keywords<'_>, keyword: &str, kind: Types) -> Self {
        let (mut found, mut seen) = (Self::default(), FxHashSet::default());
        let mut open = vec![(holder.part, ALWAYS.to_owned())];
        while let Some((part, condition)) = open.pop() {
            let map = schemas.keywords(part);
            if !seen.insert((map.part, condition.clone())) {
                continue;
            }
            let mut covered = covered_by(schemas, map, kind);
            // The same keyword in a subschema evaluates all that is left.
            if map.node.id != holder.node.id && map.schema(keyword).is_some() {
                covered.push(Covered::All);
            }
            for (keyword, value) in map.entries().chain(is_reference(map.node).then_some(("$ref", map.node)))
            {
                if matches!(keyword, "$ref" | "$dynamicRef" | "$recursiveRef") {
                    match schemas.refs.follow(value, map.part) {
                        Some(target) => open.push((target, condition.clone())),
                        None => covered.push(Covered::Unresolved(value.text().to_owned())),
                    }
                }
                for (schema, inner_condition) in in_place_subschemas(map, keyword, value, kind) {
                    let outermost = if condition == ALWAYS { inner_condition } else { condition.clone() };
                    open.push((map.part.child(schema), outermost));
                }
            }
            if let Some(schema) = map.get("if")
                && !map.has("then")
                && !map.has("else")
            {
                found.lone_ifs.push(map.part.child(schema));
            }
            found.covered.extend(covered.into_iter().map(|covered| (covered, condition.clone())));
        }
        found.depends_on_value = found
            .covered
            .iter()
            .any(|(covered, _)| *covered == Covered::Contained || !found.always_covers(covered));
        found
    }

    pub(super) fn always_covers(&self, covered: &Covered) -> bool {
        self.covered.contains(&(covered.clone(), ALWAYS.to_owned()))
    }

    /// Whether this evaluates all that `other` does, under the same conditions or under none.
    pub fn includes(&self, other: &Self) -> bool {
        other.covered.difference(&self.covered).all(|(covered, _)| self.always_covers(covered))
    }
}
