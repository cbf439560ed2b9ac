//! Keywords that no exact rule judges are compared for equal meaning.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::differ::{Effects, SchemaDiffer};
use super::matching::Matcher;
use super::{Fact, Holders, Side, Undo};
use crate::contract::{Evaluated, Opaque, SchemaId, Shape, Types};
use crate::rules::Rule;
use crate::syntax::NodeId;
use crate::text::clip;

/// What two keywords must share to be compared with each other.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Equal,
    DiffersInside,
    SameKeyword,
}

impl Pass {
    fn key<'o>(self, opaque: &'o Opaque, side: &Side) -> (&'static str, &'o str, Vec<u64>) {
        let inside =
            opaque.schemas.iter().map(|&id| if self == Self::Equal { side.fingerprint(id) } else { 0 });
        match (self, opaque.keyword) {
            (Self::SameKeyword, "oneOf") => ("anyOf", "", Vec::new()),
            (Self::SameKeyword, keyword) => (keyword, "", Vec::new()),
            (_, keyword) => (keyword, &opaque.data, inside.collect()),
        }
    }
}

/// Changes to what an `unevaluated…` keyword counts as evaluated.
#[derive(Default)]
pub(super) struct EvaluatedChanges {
    /// The branches of a union share one.
    compared: FxHashSet<[*const Evaluated; 2]>,
    loss: Option<Fact>,
}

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
        (Some(old), Some(new)) if old.is_elsewhere() && old.data == new.data => {
            format!(
                "refers to `{}`, which is not resolved, and a definition that it may mean has changed",
                name(old)
            )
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
        (Some(old), _) if old.evaluated.is_some() => {
            format!("has a changed `{}`, or changed what that counts as evaluated", old.keyword)
        }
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
        let [was, is] =
            [old, new].map(|shape| shape.opaque.iter().filter(|opaque| opaque.types.meets(kinds)));
        let mut unpaired = Matcher::new(was, is);
        let mut pairs = Vec::new();
        for pass in [Pass::Equal, Pass::DiffersInside, Pass::SameKeyword] {
            let matched = unpaired
                .by_key(|opaque, version| Some(pass.key(opaque, version.of(self.old_side, self.new_side))));
            pairs.extend(
                matched.into_iter().map(|(was, is)| (Some(was), Some(is), pass != Pass::SameKeyword)),
            );
        }
        pairs.extend(unpaired.old.into_iter().map(|was| (Some(was), None, false)));
        pairs.extend(unpaired.new.into_iter().map(|is| (None, Some(is), false)));
        for (was, is, alike) in pairs {
            let inside: Vec<(SchemaId, SchemaId)> = was.zip(is).map_or(Vec::new(), |(was, is)| {
                was.schemas.iter().copied().zip(is.schemas.iter().copied()).collect()
            });
            if let Some((was, is)) = was.zip(is).filter(|_| alike) {
                self.compare_evaluated(was, is, [old, new]);
            }
            if alike && inside.is_empty() {
                continue;
            }
            let nodes = |opaque: Option<&Opaque>| opaque.map_or(Vec::new(), |opaque| opaque.nodes.clone());
            let undo = match was.or(is).is_some_and(Opaque::is_elsewhere) && was.is_some() != is.is_some() {
                true => Undo::Layout,
                false
                    if was
                        .zip(is)
                        .is_some_and(|(was, is)| was.evaluated.is_some() && was.data != is.data) =>
                {
                    Undo::Layout
                }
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
            let fact =
                Fact::says(Rule::UnprovenChange, predicate(was, is)).values(before, after).undone_by(undo);
            let mut fact = self.located(Fact { shapes: Some([old.clone(), new.clone()]), ..fact });
            fact.at = fact.at.or(nodes(is).first().map(|&id| self.range_of(id)));
            if alike { self.guard(inside, Effects::DIFFERS, fact) } else { self.report(fact) }
        }
    }

    fn compare_evaluated(&mut self, was: &Opaque, is: &Opaque, shapes: [&Arc<Shape>; 2]) {
        let (Some(before), Some(after)) = (&was.evaluated, &is.evaluated) else { return };
        if !self.evaluated.compared.insert([Arc::as_ptr(before), Arc::as_ptr(after)]) {
            return;
        }
        if !before.includes(after) {
            self.found.effects |= Effects::DIFFERS | Effects::LOOSENS;
        }
        if !after.includes(before) {
            let fact = Fact::says(Rule::UnprovenChange, format!("leaves more to its `{}`", is.keyword));
            let at = is.nodes.first().map(|&id| self.range_of(id));
            self.evaluated.loss =
                Some(Fact { at, shapes: Some(shapes.map(Arc::clone)), ..fact.undone_by(Undo::Layout) });
        }
    }

    /// A removed parameter or branch is no longer evaluated either, and that needs no second finding.
    pub(super) fn report_evaluated(&mut self) {
        if let Some(fact) =
            self.evaluated.loss.take().filter(|_| !self.found.effects.meets(Effects::TIGHTENS))
        {
            self.report(fact);
        }
    }

    /// A keyword that has a member of an `allOf` to itself comes and goes with that member.
    fn undo_opaque(&self, was: Vec<NodeId>, is: Vec<NodeId>, old: &Shape, new: &Shape) -> Undo {
        let member = |nodes: &[NodeId], side: &Side| {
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
