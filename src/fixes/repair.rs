//! Repairs a violation, where the check that found it names one right way to do so.

use serde_json::json;

use super::context::FixContext;
use super::plan::{Plan, Scope};
use super::verify::{FindingsDiff, Patched};
use super::{Fix, name};
use crate::analysis::FixInput;
use crate::checks::{Finding, Repair, Site, Violation};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::syntax::edit::{Content, Fresh};

impl<'t> Plan<'_, 't> {
    fn rename_key(&mut self, entry: Node<'t>, key: &str) -> Option<()> {
        self.script.replacements.insert(entry.key()?.id, Content::made(None, key));
        Some(())
    }

    fn require(&mut self, object: Node<'t>, parameter: &str) {
        match object.list("required") {
            Some(list) if list.items().any(|item| item.text() == parameter) => {}
            Some(list) => self.edit_list(list, &[], vec![Content::made(None, parameter)]),
            None => self.script.put(object, "required", json!([parameter])),
        }
    }

    /// Plans one repair, and gives its title.
    fn repair(&mut self, site: &Site) -> Option<String> {
        let side = self.new_side();
        let (holder, keyword) = (side.node(site.holder), site.keyword.as_str());
        let entry = holder.entry(keyword);
        let word = name(keyword);
        Some(match &site.repair {
            Repair::Set(value) => {
                self.script.put(holder, keyword, value.clone());
                match entry {
                    Some(_) => format!("Set {word} to {}", name(&value.to_string())),
                    None => format!("Add {}", name(&format!("{keyword}: {value}"))),
                }
            }
            Repair::Remove => {
                self.script.removals.insert(entry?.id);
                format!("Remove {word}")
            }
            Repair::Respell(key) => {
                self.rename_key(entry?, key)?;
                format!("Change {word} to {}", name(key))
            }
            Repair::Replace(id, value) => {
                self.script.replacements.insert(*id, Content::made(None, value.clone()));
                let new_text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                format!("Change {} to {}", name(side.node(*id).text()), name(&new_text))
            }
            Repair::Unlist(id) => {
                self.edit_list(entry?, &[side.node(*id)], Vec::new());
                format!("Remove {} from {word}", name(side.node(*id).text()))
            }
            Repair::RequireNullable(object) => {
                self.require(side.node(*object), holder.key_text());
                self.allow_null(holder);
                format!("Make {} required and nullable", name(holder.key_text()))
            }
            Repair::RequireInParent(object) => {
                self.require(side.node(*object), holder.key_text());
                self.script.removals.insert(entry?.id);
                format!("List {} in `required`", name(holder.key_text()))
            }
            Repair::ConstAsEnum => {
                let values = Content::Made {
                    key: Some("enum".to_owned()),
                    value: Fresh::List(vec![Fresh::Copy(entry?)]),
                    after: entry,
                };
                self.script.removals.insert(entry?.id);
                self.script.removals.extend(holder.entry("enum").map(|values| values.id));
                self.insert(holder, values);
                "Write `const` as `enum`".to_owned()
            }
            Repair::NullAsFlag => {
                self.script.put(holder, keyword, entry?.items().find(|item| item.text() != "null")?.text());
                if entry?.items().len() > 1 {
                    self.script.put(holder, "nullable", true);
                }
                "Write one `type`, with `nullable` for null".to_owned()
            }
            Repair::ExclusiveAsNumber if entry?.as_bool() == Some(false) => {
                self.script.removals.insert(entry?.id);
                format!("Remove {word}")
            }
            Repair::ExclusiveAsNumber => {
                let bound = holder.entry(&keyword.strip_prefix("exclusive")?.to_lowercase())?;
                self.script.removals.insert(entry?.id);
                self.rename_key(bound, keyword)?;
                format!("Write {word} as a number")
            }
        })
    }
}

/// "Remove `a`, and set `b` to `1`". It names the first three repairs.
fn joined_title(mut titles: Vec<String>) -> Option<String> {
    titles.dedup();
    let (first, others) = titles.split_first()?;
    let mut joined = first.clone();
    for title in others.iter().take(2) {
        joined += &format!(", and {}{}", title[..1].to_lowercase(), &title[1..]);
    }
    Some(joined)
}

pub(super) fn repair(analysis: &FixInput, finding: &Finding, violation: &Violation) -> Option<Fix> {
    let context = FixContext::new(&analysis.comparisons[finding.comparison]);
    let mut plan = Plan::new(&context, Scope::Minimal);
    let mut planned = rustc_hash::FxHashSet::default();
    let mut titles = Vec::new();
    for site in &violation.repairs {
        // Several providers may ask for one repair.
        if planned.insert((site.holder, &site.keyword, &site.repair)) {
            titles.push(plan.repair(site)?);
        }
    }
    let title = joined_title(titles)?;

    // Switching on `strict` makes faults of nodes that are unedited, so unlike a revert a repair may change those.
    let patched = Patched::analyse(analysis, plan.write_script()?)?;
    let diff = FindingsDiff::between(analysis, &patched.analysis);
    // Correcting a typo shows the change that its author meant, which may well be breaking.
    let corrects_typo = finding.rule() != Rule::ProviderRejects;
    let does_harm =
        diff.gained().any(|gained| gained.violation().is_some() || (gained.is_harm() && !corrects_typo));
    if !diff.clears(finding) || does_harm || patched.harms_other_files(analysis) {
        return None;
    }
    Some(Fix::new(title, patched.patch))
}
