//! Text that the model reads with the tools of a server, a toolset or a namespace.

use rustc_hash::FxHashMap;

use crate::contract::{Annotations, SchemaId};
use crate::dialects::{Prose, Tool};
use crate::diff::annotations::{Defaults, Subject};
use crate::diff::differ::{Pair, SchemaDiffer};
use crate::diff::{Comparison, Difference};

/// The holder stands in for a tool, and its text for that tool's description.
fn as_tool(prose: &Prose<'_>) -> (Tool, Annotations) {
    let descriptions = prose.text.iter().map(|text| text.id).collect();
    (
        Tool::new(prose.dialect, prose.holder, prose.holder, prose.name),
        Annotations { descriptions, ..Annotations::default() },
    )
}

impl Comparison {
    pub(in crate::diff) fn prose_differences(&self) -> Vec<Difference> {
        let (old, new) = (self.old.file.prose(), self.new.file.prose());
        let by_name: FxHashMap<&str, &Prose<'_>> = new.iter().map(|own| (own.name.text(), own)).collect();
        let is_snapshot = self.old.file.snapshot_format().is_some();
        let mut found = Vec::new();
        for was in &old {
            // A snapshot is of one server, whatever that calls itself.
            let Some(is) = by_name.get(was.name.text()).copied().or(new.first().filter(|_| is_snapshot))
            else {
                continue;
            };
            // A snapshot without the key was taken before instructions were kept.
            if is_snapshot && (was.text.is_none() || is.text.is_none()) {
                continue;
            }
            let ((old_tool, old_notes), (new_tool, new_notes)) = (as_tool(was), as_tool(is));
            let mut differ =
                SchemaDiffer::new(self, Pair { old: SchemaId::ANY, new: SchemaId::ANY, in_output: false });
            let subject = Subject {
                step: None,
                names: ["", ""],
                defaults: Defaults::Unused,
                holders: [&[old_tool.body], &[new_tool.body]],
            };
            differ.compare_notes(&old_notes, &new_notes, &subject);
            let (old_tool, new_tool) = (Some(old_tool), Some(new_tool));
            let facts = differ.found.facts.into_iter();
            found.extend(facts.map(|fact| Difference {
                old_tool,
                new_tool,
                fact,
                path: Vec::new(),
                in_output: false,
            }));
        }
        self.judge_descriptions(found, &[])
    }
}
