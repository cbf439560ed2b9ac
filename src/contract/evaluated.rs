//! What an `unevaluatedProperties` or `unevaluatedItems` counts as evaluated.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Keywords, Schemas, Scoped, Types, is_reference};
use crate::syntax::Node;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Covered {
    Name(String),
    Pattern(String),
    Index(usize),
    Contained,
    /// Whatever this reference, which is not followed, evaluates.
    Unresolved(String),
    All,
}

/// What one mapping's own keywords evaluate, in values of `kind`.
pub(super) fn covered_by(schemas: &Schemas, map: Keywords<'_>, kind: Types) -> Vec<Covered> {
    if kind == Types::OBJECT {
        let properties =
            map.get("properties").map(|all| schemas.refs.in_place(schemas.node(all.id), map.part.root).0);
        let names =
            properties.into_iter().flat_map(Node::entries).map(|(name, _)| Covered::Name(name.to_owned()));
        let patterns = map.keys_of("patternProperties").map(|pattern| Covered::Pattern(pattern.to_owned()));
        return names
            .chain(patterns)
            .chain(map.schema("additionalProperties").map(|_| Covered::All))
            .collect();
    }
    let (prefix, rest) = map.tuple();
    let positions = (0..prefix.map_or(0, |list| list.items().len())).map(Covered::Index);
    positions
        .chain(rest.map(|_| Covered::All))
        .chain(map.get("contains").map(|_| Covered::Contained))
        .collect()
}

#[derive(Debug, Default)]
pub struct Evaluated {
    /// Each with the keyword under which it depends on the value, or an empty one if it always holds.
    covered: BTreeSet<(Covered, String)>,
    /// Each `if` without `then` and `else`. It rejects nothing, but evaluates where it matches.
    pub(super) lone_ifs: Vec<Scoped>,
    pub(super) depends_on_value: bool,
}

impl Evaluated {
    /// `keyword` stands in `holder`.
    pub(super) fn beside(schemas: &Schemas, holder: Keywords<'_>, keyword: &str, kind: Types) -> Self {
        let (mut found, mut seen) = (Self::default(), FxHashSet::default());
        let mut open = vec![(holder.part, String::new())];
        while let Some((part, condition)) = open.pop() {
            let map = schemas.keywords(part);
            if !seen.insert((map.part, condition.clone())) {
                continue;
            }
            let is_nested = map.node.id != holder.node.id && map.schema(keyword).is_some();
            let mut covered = covered_by(schemas, map, kind);
            covered.extend(is_nested.then_some(Covered::All));
            for (keyword, value) in map.entries().chain(is_reference(map.node).then_some(("$ref", map.node)))
            {
                let under = |own: &str| if condition.is_empty() { own.to_owned() } else { condition.clone() };
                let branches = |own: &str| {
                    Vec::from_iter(value.one_or_many().map(|one| (map.part.child(one), under(own))))
                };
                match keyword {
                    "$ref" | "$dynamicRef" | "$recursiveRef" => match schemas.refs.follow(value, map.part) {
                        Some(target) => open.push((target, under(""))),
                        None => covered.push(Covered::Unresolved(value.text().to_owned())),
                    },
                    "allOf" => open.extend(branches("")),
                    "anyOf" | "oneOf" => {
                        open.extend(branches(if value.items().len() == 1 { "" } else { "anyOf" }))
                    }
                    "if" | "then" | "else" if map.has("if") => open.extend(branches(keyword)),
                    "dependentSchemas" | "dependencies" if kind == Types::OBJECT => {
                        open.extend(value.entries().map(|(key, demand)| {
                            (map.part.child(demand), under(&format!("dependent on {key}")))
                        }))
                    }
                    _ => {}
                }
            }
            let lone_if = map.get("if").filter(|_| !map.has("then") && !map.has("else"));
            found.lone_ifs.extend(lone_if.map(|schema| map.part.child(schema)));
            found.covered.extend(covered.into_iter().map(|covered| (covered, condition.clone())));
        }
        found.depends_on_value = found
            .covered
            .iter()
            .any(|(covered, _)| *covered == Covered::Contained || !found.always_covers(covered));
        found
    }

    pub(super) fn always_covers(&self, covered: &Covered) -> bool {
        self.covered.contains(&(covered.clone(), String::new()))
    }

    /// Whether this evaluates all that `other` does, under the same conditions or under none.
    pub fn includes(&self, other: &Self) -> bool {
        other.covered.difference(&self.covered).all(|(covered, _)| self.always_covers(covered))
    }
}
