//! The instructions that the model reads with the tools of a server, a toolset or a namespace.
//!
//! They are judged as if their owner were a tool, and they were its description.

use rustc_hash::FxHashMap;

use super::hidden;
use crate::contract::{Annotations, SchemaId};
use crate::dialects::{Prose, Tool};
use crate::diff::annotations::{Defaults, Subject};
use crate::diff::differ::{Pair, SchemaDiffer};
use crate::diff::{Comparison, Difference, Wording};

impl Comparison {
    pub(in crate::diff) fn prose_differences(&self) -> Vec<Difference> {
        let (all_old, all_new) = (self.old.file.prose(), self.new.file.prose());
        let new_by_owner: FxHashMap<&str, &Prose<'_>> =
            all_new.iter().map(|new| (new.name.text(), new)).collect();
        let is_snapshot = self.old.file.snapshot_format().is_some();
        let mut found = Vec::new();
        for old in &all_old {
            let new = match (new_by_owner.get(old.name.text()), all_new.first()) {
                (Some(&new), _) => new,
                // A snapshot is of one server, even if that changed its name.
                (None, Some(new)) if is_snapshot => new,
                _ => continue,
            };
            // A snapshot without the key was taken before instructions were kept.
            if is_snapshot && (old.text.is_none() || new.text.is_none()) {
                continue;
            }
            found.extend(self.compare_instructions(old, new));
        }
        let mut judged = self.judge_descriptions(found, &[]);
        if all_old.is_empty() {
            for new in &all_new {
                let hidden = new.text.and_then(|text| hidden::gained("", text, Wording::Description));
                judged.extend(hidden.map(|fact| Difference::of_tool(None, Some(owner_as_tool(new)), fact)));
            }
        }
        judged
    }

    fn compare_instructions(&self, old: &Prose<'_>, new: &Prose<'_>) -> Vec<Difference> {
        let (old_tool, new_tool) = (owner_as_tool(old), owner_as_tool(new));
        let mut differ =
            SchemaDiffer::new(self, Pair { old: SchemaId::ANY, new: SchemaId::ANY, in_output: false });
        let subject = Subject {
            step: None,
            names: ["", ""],
            defaults: Defaults::Unused,
            holders: [&[old_tool.body], &[new_tool.body]],
        };
        differ.compare_notes(&as_description(old), &as_description(new), &subject);
        let mut found = Vec::new();
        for fact in differ.found.facts {
            let (old_tool, new_tool) = (Some(old_tool), Some(new_tool));
            found.push(Difference { old_tool, new_tool, fact, path: Vec::new(), in_output: false });
        }
        found
    }
}

fn owner_as_tool(prose: &Prose<'_>) -> Tool {
    Tool::new(prose.dialect, prose.holder, prose.holder, prose.name)
}

fn as_description(prose: &Prose<'_>) -> Annotations {
    Annotations { descriptions: prose.text.iter().map(|text| text.id).collect(), ..Annotations::default() }
}
