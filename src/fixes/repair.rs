//! Repairs of violations, where there is one right way.

use serde_json::{Value, json};

use super::context::FixContext;
use super::plan::{Plan, Scope};
use super::verify::{Shift, outcome, spares_other_files};
use super::{Fix, name};
use crate::analysis::FixInput;
use crate::checks::{Finding, Repair, Site, Violation};
use crate::rules::Rule;
use crate::syntax::Node;
use crate::syntax::edit::{Content, Fresh};

impl<'t> Plan<'_, 't> {
    fn respell_key(&mut self, entry: Node<'t>, key: &str) -> Option<()> {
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
        let (entry, word) = (holder.entry(keyword), name(keyword));
        let shown = |value: &Value| name(&value.as_str().map_or_else(|| value.to_string(), str::to_owned));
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
                self.respell_key(entry?, key)?;
                format!("Change {word} to {}", name(key))
            }
            Repair::Replace(id, value) => {
                self.script.replacements.insert(*id, Content::made(None, value.clone()));
                format!("Change {} to {}", name(side.node(*id).text()), shown(value))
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
                self.script
                    .removals
                    .extend([entry?.id].into_iter().chain(holder.entry("enum").map(|old| old.id)));
                self.insert(holder, values);
                "Write `const` as `enum`".to_owned()
            }
            Repair::NullAsFlag => {
                self.script.put(holder, keyword, entry?.items().find(|own| own.text() != "null")?.text());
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
                self.respell_key(bound, keyword)?;
                format!("Write {word} as a number")
            }
        })
    }
}

pub(super) fn repair(analysis: &FixInput, finding: &Finding, violation: &Violation) -> Option<Fix> {
    let context = FixContext::new(&analysis.comparisons[finding.comparison]);
    let mut plan = Plan::new(&context, Scope::Exact);
    // Several providers may ask for one repair.
    let mut seen = rustc_hash::FxHashSet::default();
    let sites =
        violation.repairs.iter().filter(|site| seen.insert((site.holder, &site.keyword, &site.repair)));
    let mut titles: Vec<String> = sites.map(|site| plan.repair(site)).collect::<Option<_>>()?;
    titles.dedup();
    let (first, others) = titles.split_first()?;
    let title = others
        .iter()
        .take(2)
        .fold(first.clone(), |all, next| format!("{all}, and {}{}", next[..1].to_lowercase(), &next[1..]));

    // What switching on `strict` made a fault is itself unedited, so a repair may reach further than a revert.
    let patch = plan.write()?;
    let result = outcome(analysis, &patch)?;
    let shift = Shift::between(analysis, &result);
    // A corrected slip shows the change that its author meant, which may well be breaking.
    let is_meant = |other: &Finding| finding.rule() != Rule::ProviderRejects && other.violation().is_none();
    let is_safe = shift.clears(finding) && shift.gained().all(|other| !other.is_harm() || is_meant(other));
    (is_safe && spares_other_files(analysis, &result)).then(|| Fix::new(title, patch))
}
