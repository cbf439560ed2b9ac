//! What was already wrong: in the same tool, or in a way that the old file shows to be harmless.

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::counterparts::Counterparts;
use super::fault::{Detail, Fault};
use super::in_force::InForce;
use super::rows::Row;
use super::totals::{self, ListId, Overflow};
use super::written_tool::WrittenTool;
use super::{all_faults, invalid, suspect};
use crate::dialects::Tool;
use crate::diff::Side;
use crate::rules::Rule;
use crate::settings::{FileSettings, Settings};
use crate::syntax::{Node, NodeId};

/// How many of a schema's old counterparts are tried in the search for the one that a revert should restore.
const MAX_COUNTERPARTS: usize = 8;

/// The old file. Its tools are read only once a new fault asks about them.
pub struct Baseline<'t> {
    side: &'t Side,
    settings: FileSettings,
    /// By the row's id: whether any old tool breaks it.
    broken_rows: RefCell<FxHashMap<&'static str, bool>>,
    /// The keyword and the detail of each invalid value and each misspelt key in the old file.
    odd_spellings: OnceCell<FxHashSet<(&'t str, Detail)>>,
    overflows: OnceCell<Vec<Overflow>>,
}

impl<'t> Baseline<'t> {
    pub fn new(side: &'t Side, settings: &Settings) -> Self {
        Self {
            side,
            settings: settings.for_file(side.file.tree.file().path()),
            broken_rows: RefCell::default(),
            odd_spellings: OnceCell::new(),
            overflows: OnceCell::new(),
        }
    }

    pub fn in_force(&self, tool: &Tool) -> InForce {
        InForce::of(self.side, tool, &self.settings)
    }

    pub fn written(&self, tool: Tool) -> WrittenTool<'t> {
        WrittenTool::new(self.side, tool, self.in_force(&tool))
    }

    /// Whether an old list was past the same limit: the list of `same_list_as`, or without that any list.
    pub fn had_overflow(&self, new: &Overflow, same_list_as: Option<&Tool>) -> bool {
        let overflows =
            self.overflows.get_or_init(|| totals::overflows(self.side, |tool| self.in_force(tool)));
        overflows.iter().any(|old| {
            (old.row.id, old.counted) == (new.row.id, new.counted)
                && same_list_as.is_none_or(|tool| ListId::of(self.side, tool) == old.list)
        })
    }

    /// Whether the old file had the same kind of fault anywhere. It worked all the same, so something rewrites the
    /// file before it is sent. That does not excuse what a provider that the user named refuses.
    pub fn excuses(&self, fault: &Fault<'t>, in_force: InForce) -> bool {
        match fault.row {
            Some(row) => in_force.only_infers(row) && self.breaks(row),
            None => {
                may_be_a_convention(fault)
                    && self.odd_spellings().contains(&(fault.keyword, fault.detail.clone()))
            }
        }
    }

    fn breaks(&self, row: &'static Row) -> bool {
        *self.broken_rows.borrow_mut().entry(row.id).or_insert_with(|| {
            self.side.file.tools.iter().any(|tool| {
                self.in_force(tool).refuser(row).is_some()
                    && !all_faults::of_row(&self.written(*tool), row).is_empty()
            })
        })
    }

    fn odd_spellings(&self) -> &FxHashSet<(&'t str, Detail)> {
        self.odd_spellings.get_or_init(|| {
            let mut faults = Vec::new();
            for &tool in &self.side.file.tools {
                let tool = self.written(tool);
                invalid::find(&tool, &mut faults);
                suspect::find_misspelt_keys(&tool, &mut faults);
            }
            faults.into_iter().map(|fault| (fault.keyword, fault.detail)).collect()
        })
    }
}

/// A file may have its own way to spell a type or a key. No convention makes a wrong default, a dangling reference
/// or a broken pattern right.
fn may_be_a_convention(fault: &Fault<'_>) -> bool {
    match fault.rule {
        Rule::SuspectSchema => fault.detail == Detail::None,
        _ => !matches!(fault.keyword, "$ref" | "pattern" | "patternProperties"),
    }
}

/// The old version of one tool.
pub struct OldTool<'t> {
    pub written: WrittenTool<'t>,
    counterparts: Counterparts,
    /// The old name of each renamed parameter, by its new node.
    pub old_names: FxHashMap<NodeId, &'t str>,
}

impl<'t> OldTool<'t> {
    pub fn new(
        written: WrittenTool<'t>,
        new: &WrittenTool<'_>,
        old_names: FxHashMap<NodeId, &'t str>,
    ) -> Self {
        Self {
            counterparts: Counterparts::new(&written.schemas, &new.schemas, &old_names),
            written,
            old_names,
        }
    }

    /// The old schema that the new subschema with this index stands for, and that the keyword `via` leads to.
    pub fn counterpart(&self, index: usize, via: &str) -> Option<Node<'t>> {
        let candidates = self.counterparts.of(index).take(MAX_COUNTERPARTS);
        let old = candidates.map(|old| &self.written.schemas.all[old]).find(|old| old.via == via)?;
        Some(old.content())
    }

    /// Takes out the faults that this version has at the same path.
    pub fn drop_known(&self, faults: &mut Vec<Fault<'t>>) {
        let old_faults = all_faults::of_tool(&self.written);
        let known: FxHashSet<_> =
            old_faults.iter().map(|fault| (fault.subschema, fault.name.clone(), fault.kind())).collect();
        // The branches of a wide union all stand for the same old subschemas, so the answer is remembered.
        let mut answers: FxHashMap<_, bool> = FxHashMap::default();
        faults.retain(|fault| {
            let Some(index) = fault.subschema else {
                let old_name = match (&fault.name, self.old_names.get(&fault.holder.id)) {
                    (Some(_), Some(&old_name)) => Some(old_name.to_owned()),
                    (name, _) => name.clone(),
                };
                return !known.contains(&(None, old_name, fault.kind()));
            };
            let question = (self.counterparts.group_ids(index), fault.name.clone(), fault.kind());
            let is_known = *answers.entry(question).or_insert_with(|| {
                let mut counterparts = self.counterparts.of(index);
                counterparts.any(|old| known.contains(&(Some(old), fault.name.clone(), fault.kind())))
            });
            !is_known
        });
    }
}
