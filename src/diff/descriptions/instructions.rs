//! The instructions that the model reads with the tools of a server, a toolset or a namespace.
//!
//! They are judged as if their owner were a tool, and they were its description.

use rustc_hash::FxHashMap;

use super::hidden;
use crate::code::{LENGTH_KEY, PLACEHOLDER_START};
use crate::contract::{Annotations, SchemaId};
use crate::dialects::{Prose, Tool};
use crate::diff::annotations::{Defaults, Subject};
use crate::diff::differ::{Pair, SchemaDiffer};
use crate::diff::{Comparison, Difference, Fact, Holders, Undo, Wording};
use crate::primitive::Primitive;
use crate::rules::Rule;

/// How much of an MCP server's instructions Claude Code passes to the model, since its version 2.1.84.
const MAX_KEPT_LENGTH: usize = 2048;

impl Comparison {
    pub(in crate::diff) fn prose_differences(&self) -> Vec<Difference> {
        let (all_old, all_new) = (self.old.file.prose(), self.new.file.prose());
        let new_by_owner: FxHashMap<&str, &Prose<'_>> =
            all_new.iter().map(|new| (new.name.text(), new)).collect();
        let is_snapshot = self.old.file.snapshot_format().is_some();
        let (mut found, mut too_long) = (Vec::new(), Vec::new());
        for old in &all_old {
            let new = match (new_by_owner.get(old.name.text()), all_new.first()) {
                (Some(&new), _) => new,
                // A snapshot is of one server, even if that changed its name.
                (None, Some(new)) if is_snapshot => new,
                (None, Some(new))
                    if self.new.file.code.is_some() && all_old.len() == 1 && all_new.len() == 1 =>
                {
                    new
                }
                _ => continue,
            };
            // A snapshot without the key was taken before instructions were kept.
            if is_snapshot && (old.text.is_none() || new.text.is_none()) {
                continue;
            }
            too_long.extend(newly_too_long(old, new));
            // Code with an unknown part may give all that a snapshot of its server has.
            let is_code_on_one_side = self.old.file.code.is_some() != self.new.file.code.is_some();
            if is_code_on_one_side && (has_unknown_part(old) || has_unknown_part(new)) {
                continue;
            }
            found.extend(self.compare_instructions(old, new));
        }
        let mut judged = self.judge_descriptions(found, &[]);
        judged.extend(too_long);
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

fn has_unknown_part(prose: &Prose<'_>) -> bool {
    prose.text.is_some_and(|text| text.text().contains(PLACEHOLDER_START))
}

/// In UTF-16 code units, as JavaScript counts. Of source code, only the known parts count.
fn length(prose: &Prose<'_>) -> usize {
    match prose.holder.get(LENGTH_KEY).and_then(|known| known.text().parse().ok()) {
        Some(known) => known,
        None => prose.text.map_or(0, |text| text.text().encode_utf16().count()),
    }
}

fn newly_too_long(old: &Prose<'_>, new: &Prose<'_>) -> Option<Difference> {
    let (was, is) = (length(old), length(new));
    if new.dialect.name() != "mcp" || was > MAX_KEPT_LENGTH || is <= MAX_KEPT_LENGTH {
        return None;
    }
    // Text that could not be read before may have been as long.
    if has_unknown_part(old) && !has_unknown_part(new) {
        return None;
    }
    let text = new.text?;
    let summary = format!(
        "instructions grew to {is} characters, and Claude Code keeps only the first {MAX_KEPT_LENGTH}"
    );
    let (old_tool, new_tool) = (owner_as_tool(old), owner_as_tool(new));
    let undo = Undo::Entries {
        old: Vec::from_iter(old.text.map(|text| text.id)),
        new: vec![text.id],
        holders: Holders { old: vec![old_tool.body], new: vec![new_tool.body] },
    };
    let fact =
        Fact::new(Rule::InstructionsTruncated, Wording::Whole(summary)).values(was, is).undone_by(undo);
    Some(Difference::of_tool(Some(old_tool), Some(new_tool), Fact { at: Some(text.label_range()), ..fact }))
}

fn owner_as_tool(prose: &Prose<'_>) -> Tool {
    Tool {
        primitive: Primitive::Instructions,
        ..Tool::new(prose.dialect, prose.holder, prose.holder, prose.name)
    }
}

fn as_description(prose: &Prose<'_>) -> Annotations {
    Annotations { descriptions: prose.text.iter().map(|text| text.id).collect(), ..Annotations::default() }
}
