//! The prompts and resources of an MCP server: which came, which went, and what changed in the others.
//!
//! None is paired as a rename. A slash command or a saved link breaks with the old name, whatever the new one is.

use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::Matcher;
use super::{Comparison, Difference, Fact, Side, Undo};
use crate::dialects::{Tool, ToolFile, scope_of};
use crate::error::Error;
use crate::primitive::{Primitive, UNKNOWN_IN_NAME, may_stand_for};
use crate::rules::Rule;
use crate::syntax::{NodeId, NodeMatcher};
use crate::text::clip;

/// A removed entry is held against no more than this many added ones whose names are partly unknown.
const MAX_PATTERNS: usize = 64;

/// The root key of a snapshot under which this entry would stand.
fn list_key(entry: &Tool, side: &Side) -> &'static str {
    match entry.primitive {
        Primitive::Prompt => "prompts",
        _ if side.node(entry.name).key_text() == "uri" => "resources",
        _ => "resourceTemplates",
    }
}

/// Whether the file tells what is in a list, if only that it is empty. An older snapshot does not, and nor does a
/// plain list of tools that is compared with a snapshot.
fn states_list(file: &ToolFile, key: &str, other: &ToolFile) -> bool {
    let has_snapshot = file.snapshot_format().is_some() || other.snapshot_format().is_some();
    if !has_snapshot || file.code.is_some() || file.tree.is_blank() {
        return true;
    }
    file.tree.stream().items().any(|root| root.map("result").unwrap_or(root).entry(key).is_some())
}

/// The entries of `side` that can be compared with those of `other`.
fn comparable(side: &Side, other: &Side) -> Vec<Tool> {
    let all = side.file.prompts_and_resources();
    let mut is_stated: FxHashMap<&str, bool> = FxHashMap::default();
    let mut entries = Vec::new();
    for entry in all.listed.iter().chain(&all.doubtful) {
        let key = list_key(entry, side);
        if *is_stated.entry(key).or_insert_with(|| states_list(&other.file, key, &side.file)) {
            entries.push(*entry);
        }
    }
    entries
}

fn doubtful_entries(side: &Side) -> FxHashSet<NodeId> {
    side.file.prompts_and_resources().doubtful.iter().map(|entry| entry.entry).collect()
}

/// What a renamed entry still has: a resource's name, or a prompt's description.
fn likeness<'s>(entry: &Tool, side: &'s Side) -> Option<(Primitive, &'s str)> {
    let key = if entry.primitive == Primitive::Resource { "name" } else { "description" };
    Some((entry.primitive, side.node(entry.body).str(key)?))
}

impl Comparison {
    pub fn prompt_and_resource_differences(&self) -> Result<Vec<Difference>, Error> {
        let mut unpaired = Matcher::new(comparable(&self.old, &self.new), comparable(&self.new, &self.old));
        if unpaired.old.is_empty() && unpaired.new.is_empty() {
            return Ok(Vec::new());
        }
        let mut pairs = Vec::new();
        for by_scope in [true, false] {
            pairs.extend(unpaired.by_key(|entry, version| {
                let side = version.of(&self.old, &self.new);
                let scope = if by_scope { scope_of(side.node(entry.via)) } else { String::new() };
                Some((entry.primitive, side.name_of(&entry), scope))
            }));
        }
        let Matcher { old: mut removed, new: mut added } = unpaired;
        let (old_doubts, new_doubts) = (doubtful_entries(&self.old), doubtful_entries(&self.new));
        pairs.retain(|(old, new)| !old_doubts.contains(&old.entry) || !new_doubts.contains(&new.entry));
        removed.retain(|entry| !old_doubts.contains(&entry.entry));
        added.retain(|entry| !new_doubts.contains(&entry.entry));
        // Two names that are unknown may be those of two things.
        pairs.retain(|(old, _)| self.old.name_of(old) != UNKNOWN_IN_NAME);

        let mut found = self.differences_in(&pairs, &added)?;
        found.extend(self.removed_entries(&removed, &added));
        found.extend(self.added_entries(&added));
        Ok(found)
    }

    fn removed_entries(&self, removed: &[Tool], added: &[Tool]) -> Vec<Difference> {
        let matcher = NodeMatcher::new(&self.new.file.tree);
        let partly_unknown = added.iter().filter(|entry| self.new.name_of(entry).contains(UNKNOWN_IN_NAME));
        let patterns: Vec<&Tool> = partly_unknown.take(MAX_PATTERNS).collect();
        let successors: FxHashMap<_, _> =
            added.iter().filter_map(|entry| Some((likeness(entry, &self.new)?, entry))).collect();
        let mut found = Vec::new();
        for entry in removed {
            let name = self.old.name_of(entry);
            if self.may_now_be_known(entry, added) {
                continue;
            }
            let pattern = patterns.iter().find(|pattern| {
                pattern.primitive == entry.primitive && may_stand_for(self.new.name_of(pattern), name)
            });
            let mut fact = match (pattern, entry.primitive) {
                (Some(pattern), _) => {
                    let pattern = self.new.name_of(pattern);
                    let predicate = format!(
                        "may be gone: only running the code would show whether it is `{}`",
                        clip(pattern, 200)
                    );
                    Fact::says(Rule::UnprovenChange, predicate).values(name, pattern)
                }
                (None, Primitive::Prompt) => Fact::says(Rule::PromptRemoved, "removed").values(name, ()),
                (None, _) => Fact::says(Rule::ResourceRemoved, "removed").values(name, ()),
            };
            let successor = likeness(entry, &self.old).and_then(|likeness| successors.get(&likeness));
            if pattern.is_none()
                && let Some(successor) = successor
            {
                fact.note = Some(format!("It seems to be `{}` now.", clip(self.new.name_of(successor), 200)));
            }
            fact.at = Some(self.place_of_removed(entry.via, &matcher));
            found.push(Difference::of_tool(Some(*entry), None, fact.undone_by(Undo::ToolGone)));
        }
        found
    }

    /// Whether a removed entry with an unknown part in its name may be one of the added ones, or any at all.
    fn may_now_be_known(&self, removed: &Tool, added: &[Tool]) -> bool {
        let name = self.old.name_of(removed);
        let is_instance = |entry: &Tool| {
            entry.primitive == removed.primitive && may_stand_for(name, self.new.name_of(entry))
        };
        name == UNKNOWN_IN_NAME || (name.contains(UNKNOWN_IN_NAME) && added.iter().any(is_instance))
    }

    fn added_entries(&self, added: &[Tool]) -> Vec<Difference> {
        let mut found = Vec::new();
        for entry in added {
            let name = self.new.node(entry.name);
            if name.text().contains(UNKNOWN_IN_NAME) {
                continue;
            }
            let rule =
                if entry.primitive == Primitive::Prompt { Rule::PromptAdded } else { Rule::ResourceAdded };
            let fact = Fact::says(rule, "added").values((), name.text()).undone_by(Undo::ToolNew);
            found.push(Difference::of_tool(None, Some(*entry), Fact { at: Some(name.range()), ..fact }));
        }
        found
    }
}
