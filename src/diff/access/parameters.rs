//! What a list of parameters can get wrong and a map of them cannot, and parameters that the model is not shown.

use rustc_hash::{FxHashMap, FxHashSet};

use super::restore;
use crate::contract::{KeywordGroup, Shape};
use crate::diff::{Comparison, Difference, Fact, Pairing, Side, Step};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::clip;

/// The name of each item of the shape's lists of parameters that a later or an earlier item of its list has too.
fn repeats<'s>(shape: &Shape, side: &'s Side) -> FxHashMap<&'s str, [Node<'s>; 2]> {
    let mut repeats = FxHashMap::default();
    for list in shape.sites_of(KeywordGroup::Properties).map(|id| side.node(id)) {
        let mut seen = FxHashMap::default();
        for (item, name) in list.items().filter_map(|item| Some((item, item.str("name")?))) {
            repeats.extend(seen.insert(name, item).map(|first| (name, [first, item])));
        }
    }
    repeats
}

fn about(name: &str, at: Node<'_>, fact: Fact) -> Fact {
    let at = at.get("name").map_or(at.label_range(), Node::range);
    Fact { step: Some(Step::Name(name.to_owned())), at: Some(at), ..fact }
}

impl Comparison {
    pub(super) fn report_parameter_lists(&self, pairing: &Pairing, found: &mut Vec<Difference>) {
        for &(old, new) in &pairing.pairs {
            let (was, is) = (self.old.node(old.body), self.new.node(new.body));
            if !is.entries().any(|(_, list)| list.items().any(Node::is_map))
                && !old.dialect.has_named_settings()
                || was.same_data(is)
            {
                continue;
            }
            let [old_input, new_input] = [(&self.old, &old), (&self.new, &new)]
                .map(|(side, tool)| side.schemas.get(side.contract(tool).input));
            let Some((old_shape, new_shape)) = old_input.shapes.first().zip(new_input.shapes.first()) else {
                continue;
            };
            let mut facts = self.new_repeats(old_shape, new_shape);
            if old.dialect.has_named_settings() && new.dialect.has_named_settings() {
                facts.extend(self.lost_settings(old_shape, new_shape, is));
            }
            found.extend(facts.into_iter().map(|fact| Difference::of_tool(Some(old), Some(new), fact)));
        }
    }

    fn new_repeats(&self, old: &Shape, new: &Shape) -> Vec<Fact> {
        let known = repeats(old, &self.old);
        let fresh = repeats(new, &self.new).into_iter().filter(|(name, _)| !known.contains_key(name));
        let facts = fresh.map(|(name, [first, last])| {
            let is_original = old
                .property(name)
                .is_some_and(|was| self.old.node(was.node).same_data(last) && !first.same_data(last));
            let copy = if is_original { first } else { last };
            let fact = Fact::says(Rule::SuspectSchema, "is declared twice; keep one").values((), name);
            about(name, copy, fact.undone_by(restore(None, Some(copy))))
        });
        facts.collect()
    }

    /// Saved workflows set these by name. One that is new at the place of a lost one is taken for its new name.
    fn lost_settings(&self, old: &Shape, new: &Shape, body: Node<'_>) -> Vec<Fact> {
        let names = |shape: &'_ Shape| -> FxHashSet<String> {
            shape
                .hidden
                .iter()
                .map(|(name, _)| name)
                .chain(shape.properties.iter().map(|property| &property.name))
                .cloned()
                .collect()
        };
        let (was, is) = (names(old), names(new));
        let lost = old.hidden.iter().enumerate().filter(|(_, (name, _))| !is.contains(name));
        let facts = lost.filter_map(|(position, (name, entry))| {
            let entry = self.old.node(*entry);
            (entry.str("form") == Some("form")).then_some(())?;
            let successor = new
                .hidden
                .get(position)
                .filter(|(name, _)| !was.contains(name))
                .map(|(name, id)| (name, self.new.node(*id)));
            let (change, undo) = match successor {
                Some((name, new)) => {
                    (format!("renamed to `{}`", clip(name, 60)), restore(entry.get("name"), new.get("name")))
                }
                None => ("removed".to_owned(), restore(Some(entry), None)),
            };
            let fact = Fact::says(
                Rule::UnprovenChange,
                format!("{change}; the model never sees it, but saved workflows set it by name"),
            );
            let at = successor.map(|(_, new)| new).or(body.entry("parameters")).unwrap_or(body);
            Some(about(
                name,
                at,
                fact.values(name.as_str(), successor.map(|(name, _)| name.as_str())).undone_by(undo),
            ))
        });
        facts.collect()
    }
}
