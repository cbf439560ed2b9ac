//! What was already wrong: in the same tool, or in a way that the old file shows to be harmless.

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::counterparts::Counterparts;
use super::fault::Fault;
use super::rows::Row;
use super::subject::{InForce, Subject};
use super::totals::{Crossing, crossings, list_of};
use super::{invalid, suspect};
use crate::dialects::Tool;
use crate::diff::Side;
use crate::rules::Rule;
use crate::settings::{FileSettings, Settings};
use crate::syntax::{Node, NodeId};

/// The old file. Its tools are read only once a new fault asks about them.
pub struct Baseline<'t> {
    side: &'t Side,
    settings: FileSettings,
    broken_rows: RefCell<FxHashMap<&'static str, bool>>,
    spellings: OnceCell<FxHashSet<(&'t str, String)>>,
    crossings: OnceCell<Vec<Crossing>>,
}

impl<'t> Baseline<'t> {
    pub fn new(side: &'t Side, settings: &Settings) -> Self {
        let settings = settings.for_file(side.file.tree.file().path());
        Self {
            side,
            settings,
            broken_rows: RefCell::default(),
            spellings: OnceCell::new(),
            crossings: OnceCell::new(),
        }
    }

    pub fn in_force(&self, tool: &Tool) -> InForce {
        InForce::of(self.side, tool, &self.settings)
    }

    pub fn subject(&self, tool: Tool) -> Subject<'t> {
        Subject::new(self.side, tool, self.in_force(&tool))
    }

    /// Whether the list of this tool, or without one any list, was past the same limit.
    pub fn is_past(&self, new: &Crossing, tool: Option<&Tool>) -> bool {
        self.crossings.get_or_init(|| crossings(self.side, |tool| self.in_force(tool))).iter().any(|old| {
            (old.row.id, old.counted) == (new.row.id, new.counted)
                && tool.is_none_or(|tool| list_of(self.side, tool) == old.list)
        })
    }

    /// A file that already did the same is rewritten by something before it is sent.
    pub fn excuses(&self, fault: &Fault<'t>, in_force: InForce) -> bool {
        match fault.row {
            Some(row) => in_force.only_infers(row) && self.breaks(row),
            None => fault.is_spelling() && self.spellings().contains(&(fault.keyword, fault.detail.clone())),
        }
    }

    fn breaks(&self, row: &'static Row) -> bool {
        *self.broken_rows.borrow_mut().entry(row.id).or_insert_with(|| {
            let mut held =
                self.side.file.tools.iter().filter(|tool| self.in_force(tool).refuser(row).is_some());
            held.any(|tool| !self.subject(*tool).refused_by(row).is_empty())
        })
    }

    fn spellings(&self) -> &FxHashSet<(&'t str, String)> {
        self.spellings.get_or_init(|| {
            let mut faults = Vec::new();
            for subject in self.side.file.tools.iter().map(|tool| self.subject(*tool)) {
                invalid::find(&subject, &mut faults);
                suspect::find_keys(&subject, &mut faults);
            }
            faults.into_iter().map(|fault| (fault.keyword, fault.detail)).collect()
        })
    }
}

/// The old version of one tool.
pub struct Predecessor<'t> {
    pub subject: Subject<'t>,
    counterparts: Counterparts,
    /// The old name of each renamed parameter, by its new node.
    pub old_names: FxHashMap<NodeId, &'t str>,
}

impl<'t> Predecessor<'t> {
    pub fn new(subject: Subject<'t>, new: &Subject<'_>, old_names: FxHashMap<NodeId, &'t str>) -> Self {
        Self {
            counterparts: Counterparts::new(&subject.outline, &new.outline, &old_names),
            subject,
            old_names,
        }
    }

    /// The old schema that a new place stands for: if it can be, one that is reached by the same keyword.
    pub fn node_of(&self, place: usize, via: &str) -> Option<Node<'t>> {
        let mut places = self.counterparts.of(place).take(8).map(|index| &self.subject.outline.places[index]);
        places.find(|old| old.via == via).map(|old| old.content())
    }

    /// Takes out the faults that this version has at the same place.
    pub fn drop_known(&self, faults: &mut Vec<Fault<'t>>) {
        let old = self.subject.faults();
        let known =
            FxHashSet::from_iter(old.iter().map(|fault| (fault.place, fault.name.as_deref(), fault.kind())));
        // The branches of a wide union all stand for the same old places.
        let mut verdicts: FxHashMap<_, bool> = FxHashMap::default();
        let is_new = Vec::from_iter(faults.iter().map(|fault| {
            let name = fault.name.as_deref();
            let Some(place) = fault.place else {
                let name = name.map(|name| self.old_names.get(&fault.holder.id).copied().unwrap_or(name));
                return !known.contains(&(None, name, fault.kind()));
            };
            *verdicts.entry((self.counterparts.key(place), name, fault.kind())).or_insert_with(|| {
                !self.counterparts.of(place).any(|old| known.contains(&(Some(old), name, fault.kind())))
            })
        }));
        let mut is_new = is_new.into_iter();
        faults.retain(|_| is_new.next() == Some(true));
    }
}

impl Fault<'_> {
    /// Whether it is a way to write something, which a file may have of its own.
    fn is_spelling(&self) -> bool {
        match self.rule {
            Rule::SuspectSchema => self.detail.is_empty(),
            _ => !matches!(self.keyword, "$ref" | "pattern" | "patternProperties"),
        }
    }
}
