//! Keywords that no exact rule judges are compared for equal meaning.

use std::sync::Arc;

use serde_json::Value;

use super::differ::{Effects, SchemaDiffer};
use super::{Delta, Holders, Side, Undo};
use crate::contract::{Opaque, SchemaId, Shape, Types};
use crate::rules::Rule;
use crate::text::clip;

fn value_of(opaque: Option<&Opaque>, side: &Side) -> Value {
    let entries = opaque.into_iter().flat_map(|opaque| &opaque.nodes).map(|&id| side.node(id));
    opaque.map_or(Value::Null, |_| entries.map(|node| (node.key_text(), node.to_value())).collect())
}

fn predicate(old: Option<&Opaque>, new: Option<&Opaque>) -> String {
    let name = |opaque: &Opaque| clip(&opaque.data, 80);
    match (old, new) {
        _ if old.or(new).is_some_and(|one| [Opaque::UNKNOWN, Opaque::ENTRIES].contains(&one.keyword)) => {
            "has changed in a part that may state parameters, and is in no known form".to_owned()
        }
        (None, Some(new)) if new.keyword == Opaque::BUILT_IN => {
            format!("is no longer stated in the file: built into `{}`", name(new))
        }
        (Some(old), None) if old.keyword == Opaque::BUILT_IN => {
            format!("is now stated in the file; it was built into `{}`", name(old))
        }
        (Some(old), Some(new)) if old.is_elsewhere() => {
            format!("now comes from `{}`, not `{}`", name(new), name(old))
        }
        (None, Some(new)) if new.is_elsewhere() => {
            format!("now refers to `{}`, which is not followed", name(new))
        }
        (Some(old), None) if old.is_elsewhere() => format!("no longer refers to `{}`", name(old)),
        (Some(old), None) => format!("lost its `{}`", old.keyword),
        (None, Some(new)) => format!("has a new `{}`", new.keyword),
        (Some(old), _) => format!("has a changed `{}`", old.keyword),
        (None, None) => String::new(),
    }
}

/// Whether dropping the keyword can only let more in. Some also decide which keys count as declared.
fn only_restricts(opaque: &Opaque, shape: &Shape) -> bool {
    let counts_keys = shape.opaque.iter().any(|other| other.keyword.starts_with("unevaluated"));
    match opaque.keyword {
        "not" | "dependentRequired" | "propertyNames" => true,
        "anyOf" | "oneOf" | "if" | "dependentSchemas" | "contains" => !counts_keys,
        _ => false,
    }
}

impl SchemaDiffer<'_> {
    pub(super) fn compare_opaque(&mut self, old: &Arc<Shape>, new: &Arc<Shape>, kinds: Types) {
        let [mut was, mut is] = [old, new].map(|shape| {
            shape.opaque.iter().filter(|opaque| opaque.types.meets(kinds)).map(Some).collect::<Vec<_>>()
        });
        if was.is_empty() && is.is_empty() {
            return;
        }
        let mut pairs = Vec::new();
        // Equal ones first, then those that differ only inside, then any two of one keyword.
        for strictness in [2, 1, 0] {
            let key = |opaque: &Opaque, side: &Side| {
                let inside: Vec<u64> = opaque
                    .schemas
                    .iter()
                    .filter(|_| strictness == 2)
                    .map(|&id| side.fingerprint(id))
                    .collect();
                let keyword =
                    if opaque.keyword == "oneOf" && strictness == 0 { "anyOf" } else { opaque.keyword };
                (keyword, (strictness > 0).then(|| (opaque.data.clone(), opaque.schemas.len())), inside)
            };
            let matched = super::pairing::pair_by(
                &mut was,
                &mut is,
                |o| Some(key(o, self.old_side)),
                |n| Some(key(n, self.new_side)),
            );
            pairs.extend(matched.into_iter().map(|(was, is)| (Some(was), Some(is), strictness > 0)));
        }
        pairs.extend(was.into_iter().flatten().map(|was| (Some(was), None, false)));
        pairs.extend(is.into_iter().flatten().map(|is| (None, Some(is), false)));
        for (was, is, alike) in pairs {
            let inside: Vec<(SchemaId, SchemaId)> = was.zip(is).map_or(Vec::new(), |(was, is)| {
                was.schemas.iter().copied().zip(is.schemas.iter().copied()).collect()
            });
            if alike && inside.is_empty() {
                continue;
            }
            let nodes = |opaque: Option<&Opaque>| opaque.map_or(Vec::new(), |opaque| opaque.nodes.clone());
            let undo = match was.or(is).is_some_and(Opaque::is_elsewhere) && was.is_some() != is.is_some() {
                true => Undo::Layout,
                false => self.undo_opaque(nodes(was), nodes(is), old, new),
            };
            let small = |opaque: Option<&Opaque>, side: &Side| {
                opaque.into_iter().flat_map(|o| &o.nodes).all(|&id| side.node(id).size() < 200)
            };
            let [before, after] = [(was, self.old_side), (is, self.new_side)]
                .map(|(opaque, side)| value_of(opaque.filter(|_| small(opaque, side)), side));
            if let (Some(was), None) = (was, is)
                && only_restricts(was, old)
            {
                let stated = before.get(was.keyword).cloned().unwrap_or("…".into());
                self.limit_changed(
                    [old, new],
                    [false, true],
                    [(was.keyword, stated), (was.keyword, Value::Null)],
                    undo,
                );
                continue;
            }
            let delta =
                Delta::says(Rule::UnprovenChange, predicate(was, is)).values(before, after).undone_by(undo);
            let mut delta = self.located(Delta { shapes: Some([old.clone(), new.clone()]), ..delta });
            delta.at = delta.at.or(nodes(is).first().map(|&id| self.range_of(id)));
            if alike { self.guard(inside, Effects::DIFFERS, delta) } else { self.report(delta) }
        }
    }

    /// A keyword that has a member of an `allOf` to itself comes and goes with that member.
    fn undo_opaque(
        &self,
        was: Vec<crate::syntax::NodeId>,
        is: Vec<crate::syntax::NodeId>,
        old: &Shape,
        new: &Shape,
    ) -> Undo {
        let member = |nodes: &[crate::syntax::NodeId], side: &Side| {
            let holder =
                side.node(*nodes.first()?).parent().filter(|holder| holder.entries().len() == nodes.len())?;
            holder.parent().filter(|list| list.key_text() == "allOf").map(|_| holder.id)
        };
        let all_of = new
            .sources
            .iter()
            .find_map(|&source| self.new_side.node(source).list("allOf"))
            .map(|list| list.target().id);
        match (member(&was, self.old_side), member(&is, self.new_side)) {
            (Some(lost), None) if is.is_empty() && all_of.is_some() => {
                Undo::Items { lost: vec![lost], gained: Vec::new(), into: all_of }
            }
            (None, Some(gained)) if was.is_empty() => {
                Undo::Items { lost: Vec::new(), gained: vec![gained], into: all_of }
            }
            _ => Undo::Entries { old: was, new: is, holders: Holders::of(old, new) },
        }
    }
}
