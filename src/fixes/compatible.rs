//! Ways to the same end that break no caller. None may leave a breaking or risky finding of its own.

use std::sync::Arc;

use serde_json::json;

use super::context::FixContext;
use super::deprecate::{is_own_prose, is_word, notice, notice_text};
use super::patch::Patch;
use super::plan::{Plan, Scope};
use super::undo::Strategy;
use super::verify::{Shift, outcome, spares_other_files};
use super::{Fix, name};
use crate::analysis::FixInput;
use crate::checks::{Finding, is_openai_strict};
use crate::contract::{Declaration, KeywordGroup, Property, Shape};
use crate::dialects::Tool;
use crate::diff::{Difference, Undo};
use crate::rules::Rule;
use crate::syntax::edit::{Content, Fresh, Script};
use crate::syntax::{Node, NodeId, NodeMatcher, Style, scalar_text};
use crate::text::Edit;

/// Whether a statement takes its parameters by their place in the list, as `$1` or `?`.
fn binds_by_position(body: Node<'_>) -> bool {
    let statement = body.str("statement").unwrap_or("").as_bytes();
    statement.contains(&b'?') || statement.windows(2).any(|pair| b"$:p".contains(&pair[0]) && pair[1] == b'1')
}

/// The entry of `collection` that is a copy of `old`.
fn copy_in<'r>(collection: Node<'r>, old: Node<'_>) -> Option<Node<'r>> {
    NodeMatcher::new(collection.tree).child(old, collection).filter(|copy| !copy.is_alias())
}

fn marked(title: String, is_marked: bool) -> String {
    if is_marked { title + ", deprecated" } else { title }
}

/// One attempt at the compatible fix for one difference.
struct Attempt<'b, 't> {
    plan: Plan<'b, 't>,
    difference: &'b Difference,
    tool: Tool,
    /// OpenAI's strict mode lists every parameter in `required`; an optional one allows null.
    is_strict: bool,
}

impl<'t> Attempt<'_, 't> {
    fn node(&self, id: NodeId) -> Node<'t> {
        self.plan.new_side().node(id)
    }

    fn unlist(&mut self, property: &Property, shape: &Shape) {
        let items: Vec<Node<'t>> = property.required_sites.iter().map(|&id| self.node(id)).collect();
        for list in shape.sites_of(KeywordGroup::Required).map(|id| self.node(id)).collect::<Vec<_>>() {
            if items.iter().any(|item| item.parent() == Some(list.target())) {
                let own: Vec<_> =
                    items.iter().copied().filter(|item| item.parent() == Some(list.target())).collect();
                self.plan.edit_list(list, &own, Vec::new());
            }
        }
        // `required: true` on the property itself.
        let flags = items.into_iter().filter(|item| item.key().is_some());
        flags.for_each(|flag| self.plan.remove(flag));
    }

    fn make_optional(&mut self, property: &Property, shape: &Shape) -> Option<()> {
        let entry = self.node(property.node);
        let (key, yes) = self.tool.spelling(entry).required;
        match property.declaration {
            _ if !property.required => {}
            Declaration::Entry => self.plan.script.put(entry, key, !yes),
            Declaration::Placeholder => {
                let (body, declared) = (self.node(self.tool.body), json!({key: !yes}));
                match body.map("parameters") {
                    Some(parameters) => self.plan.script.put(parameters, &property.name, declared),
                    None => self.plan.script.put(body, "parameters", json!({&property.name: declared})),
                }
            }
            _ if self.is_strict => self.plan.allow_null(entry),
            _ => self.unlist(property, shape),
        }
        Some(())
    }

    /// Declares the old name again beside the new one. Gives the collection that holds both.
    fn keep_old_name(&mut self, old: &Property, new: &Property, shape: &Arc<Shape>) -> Option<Node<'t>> {
        let (entry, after) = (self.plan.old().node(old.node), self.node(new.node));
        let into = after.parent().filter(|_| old.declaration == new.declaration && new.template.is_none())?;
        self.plan.script.expands_aliases |= entry.is_alias();
        self.plan.insert(into, Content::copy(entry, Some(after)));
        let is_flag = |&id: &NodeId| self.plan.old().node(id).key().is_some();
        let is_listed =
            self.is_strict || (old.required && new.required && !old.required_sites.iter().all(is_flag));
        if is_listed && shape.property(&old.name).is_none() {
            self.list_as_required(&old.name, new, shape)?;
        } else {
            self.make_optional(new, shape)?;
        }
        Some(into)
    }

    /// In the place of `new`, which becomes optional.
    fn list_as_required(&mut self, name: &str, new: &Property, shape: &Shape) -> Option<()> {
        let own = new.required_sites.first().map(|&id| self.node(id));
        let mut lists = shape.sites_of(KeywordGroup::Required).map(|id| self.node(id));
        let list = lists.find(|list| own.is_none_or(|item| item.parent() == Some(list.target())))?;
        let item = Content::Made { key: None, value: Fresh::Value(name.into()), after: own };
        self.plan.edit_list(list, own.filter(|_| !self.is_strict).as_slice(), vec![item]);
        if self.is_strict { self.make_optional(new, shape) } else { Some(()) }
    }

    fn keep_param(
        mut self,
        old: &Property,
        new: Option<&Property>,
        shape: &Arc<Shape>,
    ) -> Option<(String, Patch)> {
        (!binds_by_position(self.node(self.tool.body)) && old.template.is_none()).then_some(())?;
        let (into, title) = match new {
            Some(new) => (
                self.keep_old_name(old, new, shape)?,
                format!("Keep {} beside {}", name(&old.name), name(&new.name)),
            ),
            None => {
                self.plan.script.expands_aliases |= self.plan.old().node(old.node).is_alias();
                self.plan.undo(self.difference, Strategy::Exact);
                let into = self.node(shape.sites_of(KeywordGroup::Properties).next()?).target();
                (into, format!("Keep {}", name(&old.name)))
            }
        };
        let entry = self.plan.old().node(old.node);
        let key = self.tool.spelling(entry).description;
        let successor = new.map(|new| new.name.as_str());
        let mut patch = self.plan.finish()?;
        // Providers refuse a schema that asks for one name or the other, so a required name stays required.
        if let Some(new) = new.filter(|_| old.required) {
            return Some((if new.required { title + ", which becomes optional" } else { title }, patch));
        }
        let is_marked = patch.amend(into, |script, into| {
            let copy = copy_in(into, entry).filter(|copy| copy.is_map())?;
            match copy.children().find(|own| own.key_text() == key) {
                _ if old.declaration == Declaration::Schema => script.put(copy, "deprecated", true),
                Some(text) => notice(script, text, successor),
                None if copy.has(key) => {}
                None => script.put(copy, key, notice_text(successor)),
            }
            Some(())
        });
        // Without the mark, keeping a removed parameter is its Revert.
        (is_marked || new.is_some()).then(|| (marked(title, is_marked), patch))
    }

    fn keep_values(mut self, lost: Vec<Node<'t>>, list: Node<'t>) -> Option<(String, Patch)> {
        let schema = self.plan.new_side().schemas.get(self.difference.path.last()?.new);
        let sites = schema.shapes.iter().flat_map(|shape| shape.sites_of(KeywordGroup::Values));
        let alias = sites.map(|id| self.node(id)).find(|site| site.is_alias() && site.target() == list);
        let alias = alias.filter(|_| self.plan.scope == Scope::Unaliased);
        self.plan.edit_list(
            alias.unwrap_or(list),
            &[],
            lost.iter().map(|&item| Content::whole(item)).collect(),
        );

        let value = |item: &Node<'_>| {
            scalar_text(&item.get("value").or(item.get("const")).unwrap_or(*item).to_value())
        };
        let values: Vec<String> = lost.iter().map(value).collect();
        let note =
            format!("{} {} deprecated", values.join(" and "), if values.len() == 1 { "is" } else { "are" });
        let own = schema.node.map(|id| self.node(id));
        let key = own.map_or(self.tool.dialect.spelling(), |own| self.tool.spelling(own)).description;
        let description = schema.notes.descriptions.first().map(|&id| self.node(id));
        // The note goes to the parameter itself, or to the definition that has the values.
        let holder = description.map_or(own, Node::parent).filter(|&holder| {
            holder.is_map() && ((Some(holder) == own && !holder.is_anchored()) || list.is_inside(holder))
        });
        let mut patch = self.plan.finish()?;
        let is_sayable = values.len() <= 4 && values.iter().all(|value| is_word(value));
        let is_marked = holder.filter(|_| is_sayable).is_some_and(|holder| {
            patch.amend(holder, |script: &mut Script<'_>, holder| {
                match description.map(|text| holder.entry(text.key_text())) {
                    None => script.put(holder, key, note + "."),
                    Some(text) => {
                        let text = text.filter(|&text| is_own_prose(text))?;
                        let at = text.span().end - usize::from(text.style() == Style::Quoted);
                        script.splices.push(Edit::new(at, at, format!(" ({note})")));
                    }
                }
                Some(())
            })
        });
        Some((marked(format!("Keep {}", name(&values.join(", "))), is_marked), patch))
    }

    fn keep_tool(mut self) -> Option<(String, Patch)> {
        let (old, side) = (self.difference.old_tool?, self.plan.old());
        let (entry, after) = (side.node(old.entry), self.node(self.tool.entry));
        let (into, successor) = (after.parent()?, self.plan.new_side().name_of(&self.tool));
        self.plan.script.expands_aliases |= entry.is_alias();
        self.plan.insert(into, Content::copy(entry, Some(after)));
        let mut patch = self.plan.finish()?;
        let description = old.dialect.description(side.node(old.body));
        let is_marked = patch.amend(into, |script, into| {
            let copy = copy_in(into, entry)?;
            let text = NodeMatcher::new(copy.tree).find(description?, &[(entry.target().id, copy.id)])?;
            text.is_inside(copy).then(|| notice(script, text, Some(successor)))
        });
        Some((marked(format!("Keep {} beside the new name", name(side.name_of(&old))), is_marked), patch))
    }

    fn run(mut self) -> Option<(String, Patch)> {
        let fact = &self.difference.fact;
        match (fact.rule, fact.undo.first()?) {
            (Rule::RequiredParamAdded, Undo::Param { new: Some(new), shapes, .. }) if new.is_declared() => {
                self.make_optional(new, &shapes[1])?;
                Some((format!("Make {} optional", name(&new.name)), self.plan.finish()?))
            }
            (Rule::ParamRenamed | Rule::ParamRemoved, Undo::Param { old: Some(old), new, shapes, .. }) => {
                self.keep_param(old, new.as_deref(), &shapes[1])
            }
            (Rule::EnumNarrowed, Undo::Items { lost, into: Some(into), .. }) => {
                let (lost, list) =
                    (lost.iter().map(|&id| self.plan.old().node(id)).collect(), self.node(*into));
                self.keep_values(lost, list)
            }
            (Rule::ToolRenamed, Undo::ToolName) => self.keep_tool(),
            _ => None,
        }
    }
}

pub fn compatible(analysis: &FixInput, finding: &Finding) -> Option<Fix> {
    if let Some(violation) = finding.violation() {
        return super::repair::repair(analysis, finding, violation);
    }
    let difference = finding.difference()?;
    let (context, tool) = (FixContext::new(&analysis.comparisons[finding.comparison]), difference.new_tool?);
    let is_strict = is_openai_strict(&context.comparison.new, &tool, &analysis.settings);
    let mut tried = Vec::new();
    [Scope::Exact, Scope::Unaliased].into_iter().find_map(|scope| {
        let mut plan = Plan::new(&context, scope);
        plan.reaches_new_uses = false;
        plan.focus(difference);
        let (title, patch) = Attempt { plan, difference, tool, is_strict }.run()?;
        (!tried.contains(&patch.change)).then(|| tried.push(patch.change.clone()))?;
        let result = outcome(analysis, &patch)?;
        let shift = Shift::between(analysis, &result);
        let is_safe = shift.clears(finding) && !shift.gained().any(Finding::is_harm);
        (is_safe && spares_other_files(analysis, &result)).then(|| Fix::new(title, patch))
    })
}
