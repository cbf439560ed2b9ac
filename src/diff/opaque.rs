//! Keywords that no exact rule judges are compared for equal meaning.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::constraints::Direction;
use super::differ::{Effects, SchemaDiffer};
use super::matching::Matcher;
use super::{Fact, Holders, Side, Undo};
use crate::code::UNKNOWN_KEYWORD;
use crate::contract::{Evaluated, Opaque, SchemaId, Shape, Types};
use crate::rules::Rule;
use crate::syntax::NodeId;
use crate::text::clip;

/// A keyword whose value has this many nodes is left out of a finding's `before` and `after`.
const MAX_SHOWN_NODES: usize = 200;

/// How alike an old and a new keyword are. The most alike are paired first.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Equal,
    /// Only their subschemas may differ.
    DiffersInside,
    SameKeyword,
}

impl Likeness {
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
    /// The pairs that were compared already. The branches of a union all have the same pair.
    compared: FxHashSet<[*const Evaluated; 2]>,
    /// What to report if less is evaluated now.
    loss: Option<Fact>,
}

/// The entries that state the keyword, as a mapping. Null if there is no keyword, or if it is too large to show.
fn value_of(opaque: Option<&Opaque>, side: &Side) -> Value {
    let Some(opaque) = opaque else { return Value::Null };
    let entries = opaque.nodes.iter().map(|&id| side.node(id));
    if entries.clone().any(|node| node.size() >= MAX_SHOWN_NODES) {
        return Value::Null;
    }
    entries.map(|node| (node.key_text(), node.to_value())).collect()
}

/// The summary's words for a keyword that came, went or changed.
fn predicate(old: Option<&Opaque>, new: Option<&Opaque>) -> String {
    let name = |opaque: &Opaque| clip(&opaque.data, 80);
    match (old, new) {
        _ if old.or(new).is_some_and(|one| one.keyword == UNKNOWN_KEYWORD) => {
            "has changed in a part that only running the code would give".to_owned()
        }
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
        let (old_side, new_side, shapes) = (self.old_side, self.new_side, [old, new]);
        let mut unpaired = Matcher::new(was, is);
        for likeness in [Likeness::Equal, Likeness::DiffersInside, Likeness::SameKeyword] {
            for (was, is) in
                unpaired.by_key(|opaque, side| Some(likeness.key(opaque, side.of(old_side, new_side))))
            {
                if likeness == Likeness::SameKeyword {
                    self.report(self.opaque_fact(Some(was), Some(is), shapes));
                } else {
                    self.compare_subschemas(was, is, shapes);
                }
            }
        }
        for gone in unpaired.old {
            if only_restricts(gone, old) {
                let value = value_of(Some(gone), old_side).get(gone.keyword).cloned().unwrap_or("…".into());
                let undo = self.undo_opaque(Some(gone), None, old, new);
                self.limit_changed(
                    shapes,
                    Direction::LOOSER,
                    [(gone.keyword, value), (gone.keyword, Value::Null)],
                    undo,
                );
            } else {
                self.report(self.opaque_fact(Some(gone), None, shapes));
            }
        }
        for added in unpaired.new {
            self.report(self.opaque_fact(None, Some(added), shapes));
        }
    }

    /// For two keywords that are the same apart from their subschemas: reports them if those turn out to differ.
    fn compare_subschemas(&mut self, was: &Opaque, is: &Opaque, shapes: [&Arc<Shape>; 2]) {
        self.compare_evaluated(was, is, shapes);
        let subschemas: Vec<(SchemaId, SchemaId)> =
            was.schemas.iter().copied().zip(is.schemas.iter().copied()).collect();
        if !subschemas.is_empty() {
            self.guard(subschemas, Effects::DIFFERS, self.opaque_fact(Some(was), Some(is), shapes));
        }
    }

    fn opaque_fact(&self, was: Option<&Opaque>, is: Option<&Opaque>, [old, new]: [&Arc<Shape>; 2]) -> Fact {
        let fact = Fact::says(Rule::UnprovenChange, predicate(was, is))
            .values(value_of(was, self.old_side), value_of(is, self.new_side))
            .undone_by(self.undo_opaque(was, is, old, new));
        let mut fact = self.located(Fact { shapes: Some([old.clone(), new.clone()]), ..fact });
        if fact.at.is_none() {
            fact.at = is.and_then(|is| is.nodes.first()).map(|&id| self.range_of(id));
        }
        fact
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

    /// Reports that less is evaluated, unless a removed parameter or branch already has a finding that explains it.
    pub(super) fn report_evaluated(&mut self) {
        if let Some(fact) = self.evaluated.loss.take()
            && !self.found.effects.meets(Effects::TIGHTENS)
        {
            self.report(fact);
        }
    }

    fn undo_opaque(&self, was: Option<&Opaque>, is: Option<&Opaque>, old: &Shape, new: &Shape) -> Undo {
        let changes_layout = match (was, is) {
            (Some(was), Some(is)) => was.evaluated.is_some() && was.data != is.data,
            _ => was.or(is).is_some_and(Opaque::is_elsewhere),
        };
        if changes_layout {
            return Undo::Layout;
        }
        let [was, is] = [was, is].map(|opaque| opaque.map_or(Vec::new(), |opaque| opaque.nodes.clone()));
        // A keyword that is alone in a member of an `allOf` comes and goes with that member.
        let all_of = new.sources.iter().find_map(|&source| self.new_side.node(source).list("allOf"));
        let into = all_of.map(|list| list.target().id);
        match (member_with_only(&was, self.old_side), member_with_only(&is, self.new_side)) {
            (Some(lost), None) if is.is_empty() && into.is_some() => {
                Undo::Items { lost: vec![lost], gained: Vec::new(), into }
            }
            (None, Some(gained)) if was.is_empty() => {
                Undo::Items { lost: Vec::new(), gained: vec![gained], into }
            }
            _ => Undo::Entries { old: was, new: is, holders: Holders::of(old, new) },
        }
    }
}

/// The member of an `allOf` that has these entries and no others.
fn member_with_only(entries: &[NodeId], side: &Side) -> Option<NodeId> {
    let member = side.node(*entries.first()?).parent()?;
    let is_in_all_of = member.parent()?.key_text() == "allOf";
    (is_in_all_of && member.entries().len() == entries.len()).then_some(member.id)
}
