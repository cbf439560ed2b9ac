//! What a list of parameters can get wrong and a map of them cannot, and parameters that the model is not shown.

use rustc_hash::{FxHashMap, FxHashSet};

use super::matchers::restore;
use crate::contract::{KeywordGroup, Shape};
use crate::diff::{Comparison, Difference, Fact, Pairing, Side, Step, Undo};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::text::clip;

/// Each name that one of the shape's lists of parameters has twice, with the two items.
fn repeated_names<'s>(shape: &Shape, side: &'s Side) -> FxHashMap<&'s str, [Node<'s>; 2]> {
    let mut repeated = FxHashMap::default();
    for list in shape.sites_of(KeywordGroup::Properties) {
        let mut seen = FxHashMap::default();
        for item in side.node(list).items() {
            if let Some(name) = item.str("name")
                && let Some(earlier) = seen.insert(name, item)
            {
                repeated.insert(name, [earlier, item]);
            }
        }
    }
    repeated
}

/// The names of a shape's parameters, the hidden ones too.
fn all_names(shape: &Shape) -> FxHashSet<&str> {
    let hidden = shape.hidden.iter().map(|(name, _)| name.as_str());
    hidden.chain(shape.properties.iter().map(|property| property.name.as_str())).collect()
}

fn value_of_option(option: Node<'_>) -> &str {
    option.get("value").unwrap_or(option).text()
}

/// Makes the fact one about the parameter `name`, and points it at `entry`.
fn about_parameter(name: &str, entry: Node<'_>, fact: Fact) -> Fact {
    let at = entry.get("name").map_or(entry.label_range(), Node::range);
    Fact { step: Some(Step::Name(name.to_owned())), at: Some(at), ..fact }
}

impl Comparison {
    pub(super) fn report_parameter_lists(&self, pairing: &Pairing, found: &mut Vec<Difference>) {
        for &(old, new) in &pairing.pairs {
            let (old_body, new_body) = (self.old.node(old.body), self.new.node(new.body));
            let may_list_parameters = new_body.entries().any(|(_, list)| list.items().any(Node::is_map));
            if !(may_list_parameters || old.dialect.has_named_settings()) || old_body.same_data(new_body) {
                continue;
            }
            let old_input = self.old.schemas.get(self.old.contract(&old).input);
            let new_input = self.new.schemas.get(self.new.contract(&new).input);
            let (Some(old_shape), Some(new_shape)) = (old_input.shapes.first(), new_input.shapes.first())
            else {
                continue;
            };
            let mut facts = self.newly_repeated_names(old_shape, new_shape);
            if old.dialect.has_named_settings() && new.dialect.has_named_settings() {
                facts.extend(self.lost_settings(old_shape, new_shape, new_body));
                facts.extend(self.lost_options_of_settings(old_shape, new_shape));
            }
            found.extend(facts.into_iter().map(|fact| Difference::of_tool(Some(old), Some(new), fact)));
        }
    }

    fn newly_repeated_names(&self, old: &Shape, new: &Shape) -> Vec<Fact> {
        let already_repeated = repeated_names(old, &self.old);
        let mut facts = Vec::new();
        for (name, [first, last]) in repeated_names(new, &self.new) {
            if already_repeated.contains_key(name) {
                continue;
            }
            let is_last_the_original = !first.same_data(last)
                && old.property(name).is_some_and(|original| self.old.node(original.node).same_data(last));
            let copy = if is_last_the_original { first } else { last };
            let fact = Fact::says(Rule::SuspectSchema, "is declared twice; keep one").values((), name);
            facts.push(about_parameter(name, copy, fact.undone_by(restore(None, Some(copy)))));
        }
        facts
    }

    /// Dify's saved workflows hold the value that was chosen for a setting.
    fn lost_options_of_settings(&self, old: &Shape, new: &Shape) -> Vec<Fact> {
        let new_entries: FxHashMap<&str, Node<'_>> =
            new.hidden.iter().map(|(name, entry)| (name.as_str(), self.new.node(*entry))).collect();
        let mut facts = Vec::new();
        for (name, old_entry) in &old.hidden {
            let old_entry = self.old.node(*old_entry);
            let Some(&new_entry) = new_entries.get(name.as_str()) else { continue };
            let Some(new_options) = new_entry.list("options") else { continue };
            if old_entry.str("form") != Some("form") || new_entry.str("type") != Some("select") {
                continue;
            }
            let kept: FxHashSet<&str> = new_options.items().map(value_of_option).collect();
            let lost: Vec<Node<'_>> = old_entry
                .items_of("options")
                .filter(|&option| !kept.contains(value_of_option(option)))
                .collect();
            if lost.is_empty() {
                continue;
            }
            let lost_values: Vec<&str> = lost.iter().map(|&option| value_of_option(option)).collect();
            let predicate = format!(
                "lost the option `{}`; the model never sees it, but saved workflows may hold that value",
                clip(&lost_values.join("`, `"), 200)
            );
            let lost = lost.iter().map(|option| option.id).collect();
            let undo = Undo::Items { lost, gained: Vec::new(), into: Some(new_options.id) };
            let fact = Fact::says(Rule::UnprovenChange, predicate).values(lost_values, ()).undone_by(undo);
            facts.push(about_parameter(name, new_entry, fact));
        }
        facts
    }

    /// Dify's saved workflows set these by name. One that is new at the place of a lost one is taken for its new name.
    fn lost_settings(&self, old: &Shape, new: &Shape, new_body: Node<'_>) -> Vec<Fact> {
        let (old_names, new_names) = (all_names(old), all_names(new));
        let mut facts = Vec::new();
        for (position, (name, entry)) in old.hidden.iter().enumerate() {
            let entry = self.old.node(*entry);
            if new_names.contains(name.as_str()) || entry.str("form") != Some("form") {
                continue;
            }
            let (change, new_name, undo, at) = match new.hidden.get(position) {
                Some((new_name, new_entry)) if !old_names.contains(new_name.as_str()) => {
                    let new_entry = self.new.node(*new_entry);
                    let undo = restore(entry.get("name"), new_entry.get("name"));
                    (format!("renamed to `{}`", clip(new_name, 60)), Some(new_name.as_str()), undo, new_entry)
                }
                _ => {
                    let list = new_body.entry("parameters").unwrap_or(new_body);
                    ("removed".to_owned(), None, restore(Some(entry), None), list)
                }
            };
            let predicate = format!("{change}; the model never sees it, but saved workflows set it by name");
            let fact =
                Fact::says(Rule::UnprovenChange, predicate).values(name.as_str(), new_name).undone_by(undo);
            facts.push(about_parameter(name, at, fact));
        }
        facts
    }
}
