//! Parameters that came, went, were renamed, or became required or optional.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::differ::{Effects, SchemaDiffer};
use super::renames::{Candidate, Rename};
use super::types::type_detail;
use super::{Fact, ParamEdit, Step, Undo, Wording};
use crate::contract::{Basis, KeywordGroup, Property, SchemaId, Shape};
use crate::rules::Rule;
use crate::text::{FileRange, clip};

type Shapes<'a> = [&'a Arc<Shape>; 2];

/// Gives `fact` the parameter's name, its place in the text and its undo.
fn about_param(
    fact: Fact,
    edit: ParamEdit,
    old: Option<&Property>,
    new: Option<&Property>,
    shapes: Shapes<'_>,
) -> Fact {
    let shapes = shapes.map(Arc::clone);
    let (was, is) = (old.cloned().map(Box::new), new.cloned().map(Box::new));
    Fact {
        step: old.or(new).map(|property| Step::Name(property.name.clone())),
        origin: old.map(|old| old.node),
        at: new.map(|new| new.name_range()),
        shapes: Some(shapes.clone()),
        ..fact.undone_by(Undo::Param { edit, old: was, new: is, shapes })
    }
}

impl SchemaDiffer<'_> {
    pub(super) fn compare_params(&mut self, old: &Arc<Shape>, new: &Arc<Shape>) {
        let shapes = [old, new];
        let [old_by_name, new_by_name] = shapes.map(|shape| -> FxHashMap<&str, &Property> {
            shape.properties.iter().map(|property| (property.name.as_str(), property)).collect()
        });
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for (position, property) in old.properties.iter().enumerate() {
            let namesake = new_by_name.get(property.name.as_str());
            if !property.is_declared() {
                // A name that only `required` listed was no parameter, so nothing is lost with it.
                if namesake.is_none() {
                    self.found.effects |= Effects::DIFFERS | Effects::LOOSENS;
                }
            } else if let Some(kept) = namesake
                && kept.is_declared()
            {
                self.compare_param(property, kept, kept.required, shapes);
            } else {
                removed.push(Candidate { property, position, still_listed: namesake.is_some() });
            }
        }
        for (position, property) in new.properties.iter().enumerate() {
            let namesake = old_by_name.get(property.name.as_str());
            if namesake.is_none_or(|namesake| property.is_declared() && !namesake.is_declared()) {
                added.push(Candidate { property, position, still_listed: false });
            }
        }
        self.set_aside_branch_params(&mut removed, &mut added, shapes);
        if !self.pair.in_output {
            for rename in self.take_renames(&mut removed, &mut added) {
                self.report_rename(&rename, shapes);
            }
        }
        self.report_removed(&removed, shapes);
        for Candidate { property, .. } in added {
            self.report_added(property, old_by_name.contains_key(property.name.as_str()), shapes);
        }
    }

    fn report_removed(&mut self, removed: &[Candidate<'_>], shapes: Shapes<'_>) {
        if removed.is_empty() {
            return;
        }
        let new = shapes[1];
        let list = self.place_of_parameter_list(new);
        let hidden: FxHashMap<&str, _> =
            new.hidden.iter().map(|(name, entry)| (name.as_str(), *entry)).collect();
        for &Candidate { property, still_listed, .. } in removed {
            let predicate = if still_listed { "removed (`required` still lists it)" } else { "removed" };
            let fact = Fact::says(Rule::ParamRemoved, predicate)
                .values(property.name.as_str(), ())
                .detail("type", type_detail(&self.old_side.schemas.get(property.schema)));
            // A parameter that is only hidden from the model still has an entry to point at.
            let hidden_name =
                hidden.get(property.name.as_str()).and_then(|&entry| self.new_side.node(entry).get("name"));
            let at = hidden_name.map(|name| name.range()).or(list);
            self.report(Fact { at, ..about_param(fact, ParamEdit::Removed, Some(property), None, shapes) });
        }
    }

    /// `was_listed` is whether the old `required` had the name, with no property for it.
    fn report_added(&mut self, property: &Property, was_listed: bool, shapes: Shapes<'_>) {
        let old = shapes[0];
        let (rule, predicate) = if property.required && property.is_declared() {
            (Rule::RequiredParamAdded, "added (required)")
        } else if property.required {
            (Rule::RequiredParamAdded, "added to `required`, with no property of that name")
        } else if property.basis == Basis::Unknown {
            (Rule::UnprovenChange, "added, and nothing in the file says whether it is required")
        } else {
            (Rule::OptionalParamAdded, "added (optional)")
        };
        let fact = Fact::says(rule, predicate)
            .values((), property.name.as_str())
            .detail("type", type_detail(&self.new_side.schemas.get(property.schema)))
            .detail("required", property.required);
        // If the old object could refuse this name, a call that sends it passes only now.
        let loosens = old.rest != SchemaId::ANY || !old.opaque.is_empty() || was_listed;
        let fact = Fact { loosens, ..about_param(fact, ParamEdit::Added, None, Some(property), shapes) };
        if !property.required && !self.pair.in_output {
            self.compare_takeover(old, property, &fact);
        }
        self.report(fact);
    }

    /// The key of the list, mapping or command that declares the shape's parameters.
    fn place_of_parameter_list(&self, new: &Shape) -> Option<FileRange> {
        let holder = new
            .sites_of(KeywordGroup::Properties)
            .next()
            .or(new.properties.iter().find_map(|property| property.template))?;
        Some(self.new_side.node(holder).target().label_range())
    }

    fn report_rename(&mut self, rename: &Rename<'_>, shapes: Shapes<'_>) {
        let (old, new) = (rename.old.property, rename.new.property);
        let still_required = rename.old.still_listed.then(|| old.name.clone());
        let mut fact =
            Fact::new(Rule::ParamRenamed, Wording::Renamed { to: new.name.clone(), still_required })
                .values(old.name.as_str(), new.name.as_str())
                .detail("old_name", old.name.as_str())
                .detail("new_name", new.name.as_str())
                .detail("score", rename.confidence)
                .detail("old_type", type_detail(&self.old_side.schemas.get(old.schema)))
                .detail("new_type", type_detail(&self.new_side.schemas.get(new.schema)));
        fact.note = rename.is_guess.then(|| {
            let (old, new) = (clip(&old.name, 60), clip(&new.name, 60));
            format!("This is a guess that neither the names nor the descriptions support: `{old}` may have been removed and `{new}` added.")
        });
        self.report(about_param(fact, ParamEdit::Renamed, Some(old), Some(new), shapes));
        self.compare_param(old, new, new.required || rename.old.still_listed, shapes);
    }

    /// Compares a parameter that both sides have, perhaps under two names.
    fn compare_param(&mut self, old: &Property, new: &Property, now_required: bool, shapes: Shapes<'_>) {
        // What is inferred from the rest of the file is no edit of this parameter.
        let is_stated = old.basis == Basis::Stated || new.basis == Basis::Stated;
        let now_required = if is_stated { now_required } else { old.required };
        let became_unknown = new.basis == Basis::Unknown
            && old.basis == Basis::Stated
            && !old.required
            && self.old_side.schemas.get(old.schema).notes.default.is_none();
        if !old.required && now_required && !self.is_required_by_every_branch(&new.name) {
            self.note_refusing_branch(shapes);
        } else if old.required != now_required || became_unknown {
            let fact = if became_unknown {
                Fact::says(Rule::UnprovenChange, "no longer says that it is optional")
                    .values("optional", "unknown")
            } else if now_required {
                Fact::says(Rule::ParamNowRequired, "is now required").values("optional", "required")
            } else {
                Fact::says(Rule::ParamNowOptional, "is no longer required").values("required", "optional")
            };
            let mut fact = about_param(fact, ParamEdit::Required, Some(old), Some(new), shapes);
            fact.at = new.required_sites.first().map(|&site| self.range_of(site)).or(fact.at);
            self.report(fact);
        }
        let step = Step::Name(old.name.clone());
        self.compare_child_notes(&step, old.schema, new.schema, Some((old, new, now_required)));
        self.descend(step, shapes[0], old.schema, new.schema);
    }
}
