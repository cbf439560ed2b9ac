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

fn about(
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
        let [was, is] = [old, new].map(|shape| -> FxHashMap<&str, &Property> {
            shape.properties.iter().map(|property| (property.name.as_str(), property)).collect()
        });
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for (position, property) in old.properties.iter().enumerate() {
            match is.get(property.name.as_str()) {
                Some(kept) if property.is_declared() && kept.is_declared() => {
                    self.compare_param(property, kept, kept.required, [old, new])
                }
                leftover if property.is_declared() => {
                    removed.push(Candidate { property, position, still_listed: leftover.is_some() })
                }
                // A name that only `required` knew is no parameter, so nothing is lost with it.
                None => self.found.effects |= Effects::DIFFERS | Effects::LOOSENS,
                Some(_) => {}
            }
        }
        for (position, property) in new.properties.iter().enumerate() {
            if was
                .get(property.name.as_str())
                .is_none_or(|known| property.is_declared() && !known.is_declared())
            {
                added.push(Candidate { property, position, still_listed: false });
            }
        }
        self.set_aside_branch_params(&mut removed, &mut added, [old, new]);
        let renames =
            if self.pair.in_output { Vec::new() } else { self.take_renames(&mut removed, &mut added) };
        for rename in renames {
            self.report_rename(&rename, [old, new]);
        }
        let nearest = if removed.is_empty() { None } else { self.nearest_left(new) };
        let hidden: FxHashMap<&str, _> =
            new.hidden.iter().map(|(name, entry)| (name.as_str(), *entry)).collect();
        for Candidate { property, still_listed, .. } in removed {
            let schema = self.old_side.schemas.get(property.schema);
            let predicate = if still_listed { "removed (`required` still lists it)" } else { "removed" };
            let fact = Fact::says(Rule::ParamRemoved, predicate)
                .values(property.name.as_str(), ())
                .detail("type", type_detail(&schema));
            let at = hidden
                .get(property.name.as_str())
                .and_then(|entry| self.new_side.node(*entry).get("name"))
                .map(|name| name.range())
                .or(nearest);
            self.report(Fact { at, ..about(fact, ParamEdit::Removed, Some(property), None, [old, new]) });
        }
        for Candidate { property, .. } in added {
            let (rule, predicate) = match (property.required, property.is_declared()) {
                (true, true) => (Rule::RequiredParamAdded, "added (required)"),
                (true, false) => {
                    (Rule::RequiredParamAdded, "added to `required`, with no property of that name")
                }
                (false, _) if property.basis == Basis::Unknown => {
                    (Rule::UnprovenChange, "added, and nothing in the file says whether it is required")
                }
                (false, _) => (Rule::OptionalParamAdded, "added (optional)"),
            };
            let fact = Fact::says(rule, predicate)
                .values((), property.name.as_str())
                .detail("type", type_detail(&self.new_side.schemas.get(property.schema)))
                .detail("required", property.required);
            let loosens = old.rest != SchemaId::ANY
                || !old.opaque.is_empty()
                || was.contains_key(property.name.as_str());
            let fact = Fact { loosens, ..about(fact, ParamEdit::Added, None, Some(property), [old, new]) };
            if !property.required && !self.pair.in_output {
                self.compare_takeover(old, property, &fact);
            }
            self.report(fact);
        }
    }

    /// The key of the list or mapping that a parameter has left.
    fn nearest_left(&self, new: &Shape) -> Option<FileRange> {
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
        self.report(about(fact, ParamEdit::Renamed, Some(old), Some(new), shapes));
        self.compare_param(old, new, new.required || rename.old.still_listed, shapes);
    }

    fn compare_param(&mut self, old: &Property, new: &Property, now_required: bool, shapes: Shapes<'_>) {
        // What is inferred from the rest of the file is no edit of this parameter.
        let is_stated = old.basis == Basis::Stated || new.basis == Basis::Stated;
        let now_required = if is_stated { now_required } else { old.required };
        let lost_flag = new.basis == Basis::Unknown
            && old.basis == Basis::Stated
            && !old.required
            && self.old_side.schemas.get(old.schema).notes.default.is_none();
        if !old.required && now_required && !self.is_needed_by_all(&new.name) {
            self.note_refusing_branch(shapes);
        } else if old.required != now_required || lost_flag {
            let (rule, predicate, before, after) = match now_required {
                _ if lost_flag => {
                    (Rule::UnprovenChange, "no longer says that it is optional", "optional", "unknown")
                }
                true => (Rule::ParamNowRequired, "is now required", "optional", "required"),
                false => (Rule::ParamNowOptional, "is no longer required", "required", "optional"),
            };
            let mut fact = about(
                Fact::says(rule, predicate).values(before, after),
                ParamEdit::Required,
                Some(old),
                Some(new),
                shapes,
            );
            fact.at = new.required_sites.first().map(|&site| self.range_of(site)).or(fact.at);
            self.report(fact);
        }
        let step = Step::Name(old.name.clone());
        self.compare_child_notes(&step, old.schema, new.schema, Some((old, new, now_required)));
        self.descend(step, shapes[0], old.schema, new.schema);
    }
}
