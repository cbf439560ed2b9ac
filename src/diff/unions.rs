//! Which branch of the old schema is which of the new, type by type.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::branches::{Branch, branches_for};
use super::differ::{Effects, SchemaDiffer};
use super::pairing::pair_by;
use super::{Delta, Side, Undo};
use crate::contract::{SchemaId, Shape, Types};
use crate::rules::Rule;
use crate::text::clip;

/// Past this many possible pairs of unlike branches, only discriminators match them.
const MAX_WEIGHED_PAIRS: usize = 2500;

/// The properties that can have only one value, with that value.
pub(super) fn constants<'a>(shape: &'a Shape, side: &Side) -> Vec<(&'a str, String)> {
    let constant = |id: SchemaId| match &side.schemas.get(id).shapes[..] {
        [only] => only.values.as_ref().filter(|values| values.len() == 1).map(|values| values[0].key.clone()),
        _ => None,
    };
    shape
        .properties
        .iter()
        .filter_map(|property| Some((property.name.as_str(), constant(property.schema)?)))
        .collect()
}

/// How alike two branches are. `None` if they are different variants.
fn likeness(
    old: &Shape,
    new: &Shape,
    kind: Types,
    differ: &SchemaDiffer<'_>,
    telling: &FxHashSet<(&str, String)>,
) -> Option<usize> {
    let facets = |shape: &Shape| shape.sites.iter().map(|site| site.0).collect::<FxHashSet<_>>();
    let shared_facets = facets(old).intersection(&facets(new)).count();
    if kind != Types::OBJECT {
        let item_types = |shape: &Shape, side: &Side| side.schemas.get(shape.items).types();
        let alike = [
            old.types & kind == new.types & kind,
            old.values.is_some() == new.values.is_some(),
            old.limits.formats == new.limits.formats,
            old.limits.patterns == new.limits.patterns,
            item_types(old, differ.old_side) == item_types(new, differ.new_side),
        ];
        return (old.types & kind)
            .meets(new.types)
            .then(|| 10 * alike.iter().filter(|&&same| same).count() + shared_facets);
    }
    let (was, is) = (constants(old, differ.old_side), constants(new, differ.new_side));
    let agrees = was.iter().any(|constant| telling.contains(constant) && is.contains(constant));
    let clashes =
        was.iter().any(|(name, value)| is.iter().any(|other| other.0 == *name && other.1 != *value));
    let names: FxHashSet<&str> = old.properties.iter().map(|property| property.name.as_str()).collect();
    let shared: Vec<_> =
        new.properties.iter().filter(|property| names.contains(property.name.as_str())).collect();
    let same_status = shared
        .iter()
        .take(64)
        .filter(|is| old.property(&is.name).is_some_and(|was| was.required == is.required))
        .count();
    let overlap = 2000 * shared.len() / (names.len() + new.properties.len()).max(1);
    let related = !shared.is_empty() || names.is_empty() || new.properties.is_empty();
    (agrees || (related && !clashes))
        .then_some(usize::from(agrees) * 10_000 + overlap + same_status * 10 + shared_facets)
}

/// A few words that tell a branch from its siblings.
fn label(shape: &Shape, side: &Side) -> String {
    let names =
        shape.properties.iter().take(4).map(|property| property.name.as_str()).collect::<Vec<_>>().join(", ");
    let text = match constants(shape, side).first() {
        Some((name, value)) => format!("{name} = {value}"),
        None if !names.is_empty() => format!("{{{names}}}"),
        None => stated(shape, side).to_string(),
    };
    clip(&text, 80)
}

fn stated(shape: &Shape, side: &Side) -> Value {
    shape
        .node()
        .map(|id| side.node(id))
        .filter(|node| node.size() < 200)
        .map_or(Value::Null, |node| node.to_value())
}

impl SchemaDiffer<'_> {
    pub(super) fn compare_branches(&mut self) {
        let (old, new) = (self.old.clone(), self.new.clone());
        let overlapping = self.compare_overlaps();
        let mut matched: Vec<(Branch, Branch, Types)> = Vec::new();
        for kind in Types::KINDS {
            let was = branches_for(&old, kind, overlapping);
            let is = branches_for(&new, kind, overlapping);
            let pairs = match (&was[..], &is[..]) {
                _ if (kind & (old.types() | new.types())).is_empty() => continue,
                _ if kind == Types::CUSTOM && self.retyped.meets(kind) => continue,
                ([], _) | (_, []) => {
                    self.compare_lone_values(&was, &is, kind);
                    continue;
                }
                ([was], [is]) => vec![(was.clone(), is.clone())],
                _ => self.match_branches(was, is, kind),
            };
            for (was, is) in pairs {
                let same = |pair: &&mut (Branch, Branch, Types)| {
                    Arc::ptr_eq(&pair.0, &was) && Arc::ptr_eq(&pair.1, &is)
                };
                match matched.iter_mut().take(8).find(same) {
                    Some(pair) => pair.2 = pair.2 | kind,
                    None => matched.push((was, is, kind)),
                }
            }
        }
        for (was, is, kinds) in matched {
            self.compare_shapes(&was, &is, kinds);
            if was.values.is_none() || is.values.is_none() {
                self.compare_branch_notes(&was, &is);
            }
        }
        self.compare_value_notes();
    }

    /// Values of a kind that only one side has, where no `type` made that so: an enum did.
    fn compare_lone_values(&mut self, was: &[Branch], is: &[Branch], kind: Types) {
        let other = if was.is_empty() { self.old.shapes.first() } else { self.new.shapes.first() };
        let Some(other) = other.filter(|_| !self.retyped.meets(kind) && kind != Types::CUSTOM) else {
            return;
        };
        let other = match other.values {
            Some(_) => other.clone(),
            None => Arc::new(Shape { values: Some(Vec::new()), ..Shape::clone(other) }),
        };
        was.iter().for_each(|was| self.compare_enums(was, &other, kind));
        is.iter().for_each(|is| self.compare_enums(&other, is, kind));
    }

    fn match_branches(&mut self, old: Vec<Branch>, new: Vec<Branch>, kind: Types) -> Vec<(Branch, Branch)> {
        let (old_side, new_side) = (self.old_side, self.new_side);
        let mut counts = rustc_hash::FxHashMap::default();
        old.iter()
            .flat_map(|shape| constants(shape, old_side))
            .for_each(|constant| *counts.entry(constant).or_insert(0) += 1);
        let telling: FxHashSet<_> =
            counts.into_iter().filter(|entry| entry.1 == 1).map(|entry| entry.0).collect();
        let (mut was, mut is): (Vec<_>, Vec<_>) =
            (old.iter().map(Some).collect(), new.iter().map(Some).collect());
        let mut pairs = pair_by(
            &mut was,
            &mut is,
            |o| Some(old_side.shape_fingerprint(o)),
            |n| Some(new_side.shape_fingerprint(n)),
        );
        if was.iter().flatten().count() * is.iter().flatten().count() > MAX_WEIGHED_PAIRS {
            let tag = |shape: &Branch, side: &Side| {
                Some(format!("{:?}", constants(shape, side).into_iter().find(|c| telling.contains(c))?))
            };
            pairs.extend(pair_by(&mut was, &mut is, |o| tag(o, old_side), |n| tag(n, new_side)));
        }
        if was.iter().flatten().count() * is.iter().flatten().count() <= MAX_WEIGHED_PAIRS {
            let left =
                |list: &[Option<&Branch>]| (0..list.len()).filter(|&i| list[i].is_some()).collect::<Vec<_>>();
            let (olds, news) = (left(&was), left(&is));
            let all = olds.iter().flat_map(|&o| news.iter().map(move |&n| (o, n)));
            let mut weighed: Vec<_> = all
                .filter_map(|(o, n)| Some((likeness(&old[o], &new[n], kind, self, &telling)?, o, n)))
                .collect();
            weighed.sort_by_key(|&(score, o, n)| (std::cmp::Reverse(score), o.abs_diff(n)));
            for (_, o, n) in weighed {
                if was[o].is_some() && is[n].is_some() {
                    pairs.extend(was[o].take().zip(is[n].take()));
                }
            }
        }
        for gone in was
            .into_iter()
            .flatten()
            .filter(|shape| !self.retyped.covers(shape.types & kind))
            .collect::<Vec<_>>()
        {
            let wider = new
                .iter()
                .filter(|_| new.len() <= 50)
                .filter_map(|is| Some((likeness(gone, is, kind, self, &telling)?, is)))
                .max_by_key(|found| found.0);
            // A parameter that only the other branch declares could have any value in this one.
            let names: FxHashSet<&str> = gone.properties.iter().map(|own| own.name.as_str()).collect();
            let asks_no_more =
                |wider: &&Branch| wider.properties.iter().all(|own| names.contains(own.name.as_str()));
            self.report_variant_removed(gone, wider.map(|found| found.1).filter(asks_no_more), kind);
        }
        for added in is
            .into_iter()
            .flatten()
            .filter(|shape| !self.retyped.covers(shape.types & kind))
            .collect::<Vec<_>>()
        {
            let delta =
                Delta::says(Rule::VariantAdded, format!("gained the variant {}", label(added, new_side)))
                    .values((), stated(added, new_side));
            let undo = match (added.choices.last(), old.iter().any(|shape| !shape.choices.is_empty())) {
                (Some(choice), true) => {
                    Undo::Items { lost: Vec::new(), gained: vec![choice.branch], into: Some(choice.union) }
                }
                _ => Undo::Layout,
            };
            self.report(Delta {
                at: added.node().map(|id| new_side.node(id).label_range()),
                ..delta.undone_by(undo)
            });
        }
        for (was, is) in
            pairs.iter().filter(|(was, is)| kind == Types::NUMBER && was.types & kind != is.types & kind)
        {
            self.report_branch_retyped(was, is);
        }
        pairs.into_iter().map(|(was, is)| (was.clone(), is.clone())).collect()
    }

    /// One of several number branches went between `integer` and `number`, and the union's types did not.
    fn report_branch_retyped(&mut self, was: &Branch, is: &Branch) {
        if !self.retyped.meets(Types::NUMBER) {
            let [tighter, looser] =
                [(was, is), (is, was)].map(|(from, to)| !to.types.covers(from.live_types() & Types::NUMBER));
            let sides = [was, is].map(|shape| ("type", shape.types.to_string().into()));
            self.limit_changed(
                [was, is],
                [tighter, looser],
                sides,
                Self::entries(was, is, |group| group == crate::contract::KeywordGroup::Type),
            );
        }
    }

    /// A branch that another one takes in is not lost.
    fn report_variant_removed(&mut self, gone: &Branch, wider: Option<&Branch>, kind: Types) {
        let into = self.new.shapes.iter().find_map(|shape| shape.choices.last()).map(|choice| choice.union);
        let undo = match (gone.choices.last(), into) {
            (Some(choice), Some(_)) => Undo::Items { lost: vec![choice.branch], gained: Vec::new(), into },
            _ => Undo::Layout,
        };
        let mut delta =
            Delta::says(Rule::VariantRemoved, format!("lost the variant {}", label(gone, self.old_side)))
                .values(stated(gone, self.old_side), ())
                .undone_by(undo);
        (delta.origin, delta.at) = (gone.node(), into.map(|id| self.new_side.node(id).label_range()));
        delta.shapes = Some([gone.clone(), wider.cloned().unwrap_or_default()]);
        match wider {
            Some(wider) => {
                let alone = (
                    self.old_side.schemas.only(self.pair.old, gone, kind),
                    self.new_side.schemas.only(self.pair.new, wider, kind),
                );
                self.guard([alone], Effects::TIGHTENS, delta);
            }
            None => self.report(delta),
        }
    }
}
