//! Compatible fixes keep the user's edit and add what old callers need: a new parameter becomes optional, or an
//! old name or value stays beside the new one. None may bring about a breaking or risky finding.

use std::sync::Arc;

use serde_json::json;

use super::context::FixContext;
use super::deprecate::{is_unshared_prose, is_word, notice_text, prepend_notice};
use super::patch::Patch;
use super::plan::{Plan, Scope};
use super::undo::Strategy;
use super::verify::{FindingsDiff, Patched};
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

/// A description does not list more deprecated values than this.
const MAX_NOTED_VALUES: usize = 4;

pub fn compatible(analysis: &FixInput, finding: &Finding) -> Option<Fix> {
    if finding.is_in_code {
        return None;
    }
    if let Some(violation) = finding.violation() {
        return super::repair::repair(analysis, finding, violation);
    }
    let difference = finding.difference()?;
    let tool = difference.new_tool?;
    let context = FixContext::new(&analysis.comparisons[finding.comparison]);
    let is_strict = is_openai_strict(&context.comparison.new, &tool, &analysis.settings);
    let mut tried = Vec::new();
    for scope in [Scope::Minimal, Scope::AliasesExpanded] {
        let mut plan = Plan::new(&context, scope);
        plan.may_reach_new_aliases = false;
        plan.focus(difference);
        let Some((title, patch)) = Attempt { plan, difference, tool, is_strict }.run() else { continue };
        if tried.contains(&patch.change) {
            continue;
        }
        tried.push(patch.change.clone());
        let Some(patched) = Patched::analyse(analysis, patch) else { continue };
        let diff = FindingsDiff::between(analysis, &patched.analysis);
        if diff.clears(finding)
            && !diff.gained().any(Finding::is_harm)
            && !patched.harms_other_files(analysis)
        {
            return Some(Fix::new(title, patched.patch));
        }
    }
    None
}

/// Whether an SQL statement takes its parameters by their place in the list: `?`, `$1`, `:1` or `@p1`.
fn binds_by_position(body: Node<'_>) -> bool {
    let statement = body.str("statement").unwrap_or("");
    ["?", "$1", ":1", "p1"].iter().any(|marker| statement.contains(marker))
}

/// The entry of the patched `collection` that is a copy of `old`.
fn copy_in<'r>(collection: Node<'r>, old: Node<'_>) -> Option<Node<'r>> {
    NodeMatcher::new(collection.tree).child(old, collection).filter(|copy| !copy.is_alias())
}

/// An item of `enum`, or a mapping that gives one value with a label.
fn value_text(item: Node<'_>) -> String {
    scalar_text(&item.get("value").or(item.get("const")).unwrap_or(item).to_value())
}

fn title_with_notice(title: String, has_notice: bool) -> String {
    if has_notice { title + ", deprecated" } else { title }
}

/// One attempt at the compatible fix for one difference. Its methods that finish give a title and a patch.
struct Attempt<'b, 't> {
    plan: Plan<'b, 't>,
    difference: &'b Difference,
    /// The new version of the tool.
    tool: Tool,
    /// OpenAI's strict mode lists every parameter in `required`; an optional one allows null.
    is_strict: bool,
}

impl<'t> Attempt<'_, 't> {
    fn run(mut self) -> Option<(String, Patch)> {
        let fact = &self.difference.fact;
        match (fact.rule, fact.undo.first()?) {
            (Rule::RequiredParamAdded, Undo::Param { new: Some(new), shapes, .. }) if new.is_declared() => {
                self.make_optional(new, &shapes[1]);
                Some((format!("Make {} optional", name(&new.name)), self.plan.into_patch()?))
            }
            (Rule::ParamRenamed | Rule::ParamRemoved, Undo::Param { old: Some(old), new, shapes, .. }) => {
                self.keep_param(old, new.as_deref(), &shapes[1])
            }
            (Rule::EnumNarrowed, Undo::Items { lost, into: Some(list), .. }) => {
                let lost: Vec<_> = lost.iter().map(|&id| self.plan.old_side().node(id)).collect();
                let list = self.new_node(*list);
                self.keep_values(&lost, list)
            }
            (Rule::ToolRenamed, Undo::ToolName) => self.keep_tool(),
            _ => None,
        }
    }

    fn new_node(&self, id: NodeId) -> Node<'t> {
        self.plan.new_side().node(id)
    }

    fn make_optional(&mut self, property: &Property, shape: &Shape) {
        if !property.required {
            return;
        }
        let entry = self.new_node(property.node);
        // A dialect says either `required: true` or `optional: false`.
        let (key, when_required) = self.tool.spelling(entry).required;
        match property.declaration {
            Declaration::Entry => self.plan.script.put(entry, key, !when_required),
            Declaration::Placeholder => {
                let body = self.new_node(self.tool.body);
                let declaration = json!({key: !when_required});
                match body.map("parameters") {
                    Some(parameters) => self.plan.script.put(parameters, &property.name, declaration),
                    None => self.plan.script.put(body, "parameters", json!({&property.name: declaration})),
                }
            }
            _ if self.is_strict => self.plan.allow_null(entry),
            _ => self.remove_from_required(property, shape),
        }
    }

    fn remove_from_required(&mut self, property: &Property, shape: &Shape) {
        let sites: Vec<Node<'t>> = property.required_sites.iter().map(|&id| self.new_node(id)).collect();
        for id in shape.sites_of(KeywordGroup::Required) {
            let list = self.new_node(id);
            let items: Vec<_> =
                sites.iter().copied().filter(|site| site.parent() == Some(list.target())).collect();
            if !items.is_empty() {
                self.plan.edit_list(list, &items, Vec::new());
            }
        }
        // `required: true` on the property itself.
        for flag in sites.into_iter().filter(|site| site.key().is_some()) {
            self.plan.remove(flag);
        }
    }

    /// For a parameter that was removed, or renamed to `new`.
    fn keep_param(
        mut self,
        old: &Property,
        new: Option<&Property>,
        shape: &Arc<Shape>,
    ) -> Option<(String, Patch)> {
        // A second name would shift the positions, or be missing from the command.
        if binds_by_position(self.new_node(self.tool.body)) || old.template.is_some() {
            return None;
        }
        let old_entry = self.plan.old_side().node(old.node);
        self.plan.script.expands_aliases |= old_entry.is_alias();
        let (properties, title) = match new {
            Some(new) => {
                let properties = self.declare_old_name(old, new, shape)?;
                (properties, format!("Keep {} beside {}", name(&old.name), name(&new.name)))
            }
            None => {
                self.plan.undo(self.difference, Strategy::Exact);
                let properties = self.new_node(shape.sites_of(KeywordGroup::Properties).next()?).target();
                (properties, format!("Keep {}", name(&old.name)))
            }
        };
        let mut patch = self.plan.into_patch()?;
        // Providers refuse a schema that asks for one name or the other, so a required name stays required,
        // and is not called deprecated.
        if let Some(new) = new
            && old.required
        {
            return Some((if new.required { title + ", which becomes optional" } else { title }, patch));
        }

        let description_key = self.tool.spelling(old_entry).description;
        let successor = new.map(|new| new.name.as_str());
        let notice = patch.amend(properties, |script, properties| {
            let copy = copy_in(properties, old_entry).filter(|copy| copy.is_map())?;
            if old.declaration == Declaration::Schema {
                script.put(copy, "deprecated", true);
            } else if let Some(description) =
                copy.children().find(|entry| entry.key_text() == description_key)
            {
                prepend_notice(script, description, successor);
            } else if !copy.has(description_key) {
                script.put(copy, description_key, notice_text(successor));
            }
            Some(())
        });
        // Without the notice, keeping a removed parameter is the same as its Revert.
        if notice.is_none() && new.is_none() {
            return None;
        }
        Some((title_with_notice(title, notice.is_some()), patch))
    }

    /// Declares the old name again beside the new one. Gives the collection that holds both.
    fn declare_old_name(&mut self, old: &Property, new: &Property, shape: &Arc<Shape>) -> Option<Node<'t>> {
        if old.declaration != new.declaration || new.template.is_some() {
            return None;
        }
        let old_side = self.plan.old_side();
        let new_entry = self.new_node(new.node);
        let properties = new_entry.parent()?;
        self.plan.insert(properties, Content::copy(old_side.node(old.node), Some(new_entry)));

        let was_in_required_list = old.required_sites.iter().any(|&id| old_side.node(id).key().is_none());
        let belongs_in_required = self.is_strict || (old.required && new.required && was_in_required_list);
        if belongs_in_required && shape.property(&old.name).is_none() {
            self.require_instead_of(&old.name, new, shape)?;
        } else {
            self.make_optional(new, shape);
        }
        Some(properties)
    }

    /// Lists `old_name` in `required`, and makes `new` optional.
    fn require_instead_of(&mut self, old_name: &str, new: &Property, shape: &Shape) -> Option<()> {
        let new_item = new.required_sites.first().map(|&id| self.new_node(id));
        let mut lists = shape.sites_of(KeywordGroup::Required).map(|id| self.new_node(id));
        let list = lists.find(|list| new_item.is_none_or(|item| item.parent() == Some(list.target())))?;
        let old_item = Content::Made { key: None, value: Fresh::Value(old_name.into()), after: new_item };
        if self.is_strict {
            self.plan.edit_list(list, &[], vec![old_item]);
            self.make_optional(new, shape);
        } else {
            self.plan.edit_list(list, new_item.as_slice(), vec![old_item]);
        }
        Some(())
    }

    /// Puts the `lost` values back into `list`, and says in the description that they are deprecated.
    fn keep_values(mut self, lost: &[Node<'t>], list: Node<'t>) -> Option<(String, Patch)> {
        let new_side = self.plan.new_side();
        let schema = new_side.schemas.get(self.difference.path.last()?.new);
        let mut edited_list = list;
        if self.plan.scope == Scope::AliasesExpanded {
            let sites = schema.shapes.iter().flat_map(|shape| shape.sites_of(KeywordGroup::Values));
            let alias =
                sites.map(|id| new_side.node(id)).find(|site| site.is_alias() && site.target() == list);
            edited_list = alias.unwrap_or(list);
        }
        self.plan.edit_list(edited_list, &[], lost.iter().map(|&item| Content::whole(item)).collect());
        let mut patch = self.plan.into_patch()?;

        let parameter = schema.node.map(|id| new_side.node(id));
        let description = schema.notes.descriptions.first().map(|&id| new_side.node(id));
        let spelling =
            parameter.map_or(self.tool.dialect.spelling(), |parameter| self.tool.spelling(parameter));
        let values: Vec<String> = lost.iter().map(|&item| value_text(item)).collect();
        let verb = if values.len() == 1 { "is" } else { "are" };
        let note = format!("{} {verb} deprecated", values.join(" and "));

        let mut notice = None;
        // The note goes to the parameter itself, or to the definition that has the values.
        if let Some(holder) = description.map_or(parameter, Node::parent)
            && holder.is_map()
            && ((Some(holder) == parameter && !holder.is_anchored()) || list.is_inside(holder))
            && values.len() <= MAX_NOTED_VALUES
            && values.iter().all(|value| is_word(value))
        {
            notice = patch.amend(holder, |script: &mut Script<'_>, holder| {
                let Some(description) = description else {
                    script.put(holder, spelling.description, note + ".");
                    return Some(());
                };
                let text = holder.entry(description.key_text()).filter(|&text| is_unshared_prose(text))?;
                let end = text.span().end - usize::from(text.style() == Style::Quoted);
                script.splices.push(Edit::new(end, end, format!(" ({note})")));
                Some(())
            });
        }
        let title = format!("Keep {}", name(&values.join(", ")));
        Some((title_with_notice(title, notice.is_some()), patch))
    }

    /// Puts the old tool back after the renamed one.
    fn keep_tool(mut self) -> Option<(String, Patch)> {
        let (old_side, new_side) = (self.plan.old_side(), self.plan.new_side());
        let old = self.difference.old_tool?;
        let (old_entry, new_entry) = (old_side.node(old.entry), new_side.node(self.tool.entry));
        let tools = new_entry.parent()?;
        self.plan.script.expands_aliases |= old_entry.is_alias();
        self.plan.insert(tools, Content::copy(old_entry, Some(new_entry)));
        let mut patch = self.plan.into_patch()?;

        let old_description = old.dialect.description(old_side.node(old.body));
        let successor = new_side.name_of(&self.tool);
        let notice = patch.amend(tools, |script, tools| {
            let copy = copy_in(tools, old_entry)?;
            let description =
                NodeMatcher::new(copy.tree).find(old_description?, &[(old_entry.target().id, copy.id)])?;
            if description.is_inside(copy) {
                prepend_notice(script, description, Some(successor));
            }
            Some(())
        });
        let title = format!("Keep {} beside the new name", name(old_side.name_of(&old)));
        Some((title_with_notice(title, notice.is_some()), patch))
    }
}
