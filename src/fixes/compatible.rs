//! Ways to the same end that break no caller.

use serde_json::Value;

use super::plan::{FixContext, Plan, Scope};
use super::verify::{Shift, outcome};
use super::{Fix, name};
use crate::analysis::{Analysis, Finding};
use crate::contract::{Declaration, KeywordGroup, Property, Shape};
use crate::dialects::Spelling;
use crate::diff::{Difference, ParamEdit, Undo};
use crate::rules::{Rule, Severity};
use crate::syntax::edit::Content;
use crate::syntax::{Node, Style, scalar_text};
use crate::text::Edit;

fn deprecation(old: Option<&str>, successor: Option<&str>) -> String {
    let notice =
        successor.map_or("Deprecated.".to_owned(), |name| format!("Deprecated in favour of {name}."));
    format!("{notice} {}", old.unwrap_or("").trim()).trim_end().to_owned()
}

impl<'t> Plan<'_, 't> {
    fn make_optional(&mut self, property: &Property, difference: &Difference, spelling: Spelling) {
        let (entry, (key, yes)) = (self.new_side().node(property.node), spelling.required);
        match property.declaration {
            _ if !property.required => {}
            Declaration::Entry => self.put(entry, key, !yes),
            Declaration::Placeholder => {
                let Some(body) = difference.new_tool.map(|tool| self.new_side().node(tool.body)) else {
                    return;
                };
                let declared = serde_json::json!({key: !yes});
                match body.map("parameters") {
                    Some(parameters) => self.put(parameters, &property.name, declared),
                    None => self.put(body, "parameters", serde_json::json!({&property.name: declared})),
                }
            }
            _ => property.required_sites.iter().for_each(|&item| self.remove(self.new_side().node(item))),
        }
    }

    /// Declares the old parameter again, optional and deprecated, beside its `successor` if it has one.
    fn keep_param(
        &mut self,
        old: &Property,
        successor: Option<&Property>,
        shape: &Shape,
        spelling: Spelling,
    ) -> Option<()> {
        let entry = self.old().node(old.node);
        let Value::Object(mut value) = entry.to_value() else { return None };
        if old.declaration == Declaration::Schema {
            value.insert("deprecated".to_owned(), true.into());
        } else {
            let described =
                deprecation(entry.str(spelling.description), successor.map(|new| new.name.as_str()));
            value.insert(spelling.description.to_owned(), described.into());
            value.extend(
                old.required.then(|| (spelling.required.0.to_owned(), (!spelling.required.1).into())),
            );
        }
        let after = successor.map(|new| self.new_side().node(new.node)).filter(|node| node.is_map());
        let into = after
            .and_then(Node::parent)
            .or(shape.sites_of(KeywordGroup::Properties).next().map(|id| self.new_side().node(id)))?;
        self.insert(
            into,
            Content::Made { key: entry.key().map(|_| old.name.clone()), value: value.into(), after },
        );
        Some(())
    }

    /// Says in the description that the values are deprecated, where that takes no quoting.
    fn note_deprecated_values(
        &mut self,
        difference: &Difference,
        values: &[String],
        spelling: Spelling,
    ) -> Option<()> {
        let is_word = |value: &String| value.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        (values.len() <= 4 && values.iter().all(is_word)).then_some(())?;
        let note =
            format!("{} {} deprecated", values.join(" and "), if values.len() == 1 { "is" } else { "are" });
        let schema = self.new_side().schemas.get(difference.path.last()?.new);
        match schema.notes.descriptions.first().map(|&id| self.new_side().node(id).target()) {
            Some(text) => {
                let at = text.span().end - usize::from(text.style() == Style::Quoted);
                self.script.splices.push(Edit::new(at, at, format!(" ({note})")));
            }
            None => self.put(
                Some(self.new_side().node(schema.node?)).filter(|node| node.is_map())?,
                spelling.description,
                note + ".",
            ),
        }
        Some(())
    }

    fn keep_tool(&mut self, difference: &Difference) -> Option<()> {
        let (old, new) = (difference.old_tool?, difference.new_tool?);
        let (entry, after) = (self.old().node(old.entry), self.new_side().node(new.entry));
        let mut value = entry.to_value();
        if let Some(description) = old.dialect.description(self.old().node(old.body)) {
            let inside =
                std::iter::once(description).chain(description.ancestors()).take_while(|&node| node != entry);
            let mut keys: Vec<&str> = inside.map(Node::key_text).collect();
            keys.reverse();
            let successor = self.new_side().name_of(&new);
            let slot = keys.into_iter().try_fold(&mut value, |outer, key| outer.get_mut(key));
            slot.into_iter()
                .for_each(|slot| *slot = deprecation(description.as_str(), Some(successor)).into());
        }
        let key = entry.key().map(|key| key.text().to_owned());
        self.insert(after.parent()?, Content::Made { key, value, after: Some(after) });
        Some(())
    }

    /// Plans the compatible change, and gives its title.
    fn soften(&mut self, finding: &Finding) -> Option<String> {
        let difference = &finding.difference;
        let spelling = difference.new_tool?.dialect.spelling();
        self.focus(difference);
        match (finding.rule(), difference.delta.undo.first()?) {
            (Rule::RequiredParamAdded, Undo::Param { new: Some(new), .. }) if new.is_declared() => {
                self.make_optional(new, difference, spelling);
                Some(format!("Make {} optional", name(&new.name)))
            }
            (Rule::ParamRenamed | Rule::ParamRemoved, Undo::Param { edit, old: Some(old), new, shapes }) => {
                self.keep_param(old, new.as_deref(), &shapes[1], spelling)?;
                // A caller sends one name or the other, so neither can be required.
                let listed = new.as_deref().into_iter().chain(shapes[1].property(&old.name));
                listed.for_each(|property| self.make_optional(property, difference, spelling));
                Some(match new.as_ref().filter(|_| *edit == ParamEdit::Renamed) {
                    Some(new) => format!("Keep {} beside {}, deprecated", name(&old.name), name(&new.name)),
                    None => format!("Keep {}, deprecated", name(&old.name)),
                })
            }
            (Rule::EnumNarrowed, Undo::Items { lost, into: Some(into), .. }) => {
                let lost: Vec<Node<'t>> = lost.iter().map(|&id| self.old().node(id)).collect();
                lost.iter().for_each(|&item| self.bring_into(item, self.new_side().node(*into)));
                let value = |item: &Node<'_>| {
                    scalar_text(&item.get("value").or(item.get("const")).unwrap_or(*item).to_value())
                };
                let values: Vec<String> = lost.iter().map(value).collect();
                self.note_deprecated_values(difference, &values, spelling);
                Some(format!("Keep {}, deprecated", name(&values.join(", "))))
            }
            (Rule::ToolRenamed, _) => {
                self.keep_tool(difference)?;
                Some(format!("Keep {} beside the new name, deprecated", name(&finding.target.tool)))
            }
            _ => None,
        }
    }
}

pub fn compatible(analysis: &Analysis, finding: &Finding) -> Option<Fix> {
    let context = FixContext::new(&analysis.comparisons[finding.comparison]);
    let mut plan = Plan::new(&context, Scope::Exact);
    let title = plan.soften(Some(finding).filter(|finding| !finding.is_elsewhere)?)?;
    let edits = plan.finish();
    let result = outcome(analysis, &edits)?;
    let breaking = |analysis: &Analysis| {
        analysis.findings.iter().filter(|f| f.rule().default_severity() == Severity::Breaking).count()
    };
    let is_cured =
        Shift::between(analysis, &result).clears(finding) && breaking(&result) < breaking(analysis);
    is_cured.then(|| Fix::new(title, analysis, &edits))
}
