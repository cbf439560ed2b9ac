//! A partial evaluator for lowered code. It computes what the text determines, and keeps the rest as terms.
//!
//! It runs nothing of the user's and reads only the project's files. Under a condition that is unknown, both
//! branches are taken. It knows no library: an [`Observer`] sees each call that leaves the project.

mod attributes;
mod build;
mod builtins;
mod calls;
mod classes;
mod collections;
mod entry_points;
mod expressions;
mod fingerprint;
mod go;
mod json_files;
mod modules;
mod operators;
mod scope;
mod statements;
mod strings;
mod value;

use std::cell::Cell;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::build::At;
pub use self::calls::PARTIAL;
pub use self::entry_points::EntryPoint;
use self::entry_points::{Pending, Run};
use self::go::GoState;
pub use self::go::{ENCODED, GoType, lower_first};
pub use self::scope::Scope;
use self::scope::{Assignment, LoadedModule};
pub use self::strings::clean_docstring;
pub use self::value::{
    Arguments, BUILTINS, Class, Data, Entry, External, Function, Heap, Object, TermKind, Value,
};
use super::project::Project;
use crate::text::{FileId, FileRange};

/// The steps of one reading of a project.
const MAX_STEPS: usize = 20_000_000;
/// The steps of one module's top level, or of one entry point.
const MAX_RUN_STEPS: usize = 3_000_000;
/// The steps of a call to a function that shows no sign of tools.
const MAX_HELPER_STEPS: usize = 20_000;
const MAX_TEXT_BYTES: usize = 64 * 1024 * 1024;
/// How deeply expressions, calls and imports may nest.
const MAX_DEPTH: usize = 600;

/// What libraries and frameworks add to the evaluator.
pub trait Observer<'a> {
    /// The result of calling something that is not the project's, if the observer knows it.
    fn call(
        &self,
        evaluator: &mut Evaluator<'a>,
        callee: Value<'a>,
        arguments: &Arguments<'a>,
        at: At<'a>,
    ) -> Option<Value<'a>>;

    /// An attribute of an unknown value, or one that a class does not state, if the observer knows it.
    fn attribute(
        &self,
        evaluator: &mut Evaluator<'a>,
        of: Value<'a>,
        name: &str,
        at: At<'a>,
    ) -> Option<Value<'a>>;

    /// `value instanceof class` for a library's class, if the observer knows it.
    fn is_instance(&self, evaluator: &mut Evaluator<'a>, value: Value<'a>, class: Value<'a>) -> Option<bool>;

    /// An object literal, a list or an instance was made.
    fn made(&self, evaluator: &mut Evaluator<'a>, value: Value<'a>);

    /// A value was added to a list.
    fn listed(&self, value: Value<'a>);

    /// A value was given to a variable or a key.
    fn named(&self, name: &'a str, value: Value<'a>, at: At<'a>);

    /// Whether it knows this unknown value to be an object: a server, or a schema.
    fn is_object(&self, value: Value<'a>) -> bool;
}

pub struct Evaluator<'a> {
    heap: &'a Heap<'a>,
    pub project: &'a Project<'a>,
    observer: &'a dyn Observer<'a>,
    modules: FxHashMap<FileId, &'a LoadedModule<'a>>,
    go: GoState<'a>,

    /// The unknown conditions that the current code runs under.
    conditions: Vec<Value<'a>>,
    /// What the open branches assigned, so that each can be taken back.
    assignments: Vec<Assignment<'a>>,
    /// For each open call, the values that it may have returned so far, each with its condition.
    early_returns: Vec<Vec<(Value<'a>, Value<'a>)>>,
    /// The addresses of the functions that are running.
    call_stack: Vec<usize>,

    steps: Cell<usize>,
    /// The current run or call ends when `steps` reaches this.
    step_limit: usize,
    run_step_limit: usize,
    text_bytes: Cell<usize>,
    depth: usize,
    /// The runs that the budget ended.
    pub cut_short: Vec<FileRange>,

    pub runs: Vec<Run>,
    /// The index of the current run.
    pub run: usize,
    /// The modules that another imports, and the functions and classes with signs that were called or passed on.
    pub used: FxHashSet<EntryPoint>,
    pending: VecDeque<Pending<'a>>,
    /// Functions, classes and blocks, by the addresses of their code.
    called: FxHashSet<usize>,
    guessed: FxHashSet<usize>,
    too_long: FxHashSet<usize>,
    handlers: FxHashSet<usize>,
    base_classes: FxHashSet<usize>,
    /// The last instance of each class.
    instances: FxHashMap<usize, Value<'a>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(heap: &'a Heap<'a>, project: &'a Project<'a>, observer: &'a dyn Observer<'a>) -> Self {
        Self {
            heap,
            project,
            observer,
            modules: FxHashMap::default(),
            go: GoState::default(),
            conditions: Vec::new(),
            assignments: Vec::new(),
            early_returns: Vec::new(),
            call_stack: Vec::new(),
            steps: Cell::new(0),
            step_limit: MAX_STEPS,
            run_step_limit: MAX_STEPS,
            text_bytes: Cell::new(0),
            depth: 0,
            cut_short: Vec::new(),
            runs: Vec::new(),
            run: 0,
            used: FxHashSet::default(),
            pending: VecDeque::new(),
            called: FxHashSet::default(),
            guessed: FxHashSet::default(),
            too_long: FxHashSet::default(),
            handlers: FxHashSet::default(),
            base_classes: FxHashSet::default(),
            instances: FxHashMap::default(),
        }
    }

    pub fn loaded_files(&self) -> impl Iterator<Item = FileId> {
        self.modules.keys().copied()
    }

    /// Whether the current code runs on import, under no unknown condition.
    pub fn surely_runs(&self) -> bool {
        self.conditions.is_empty() && matches!(self.runs[self.run].entry, EntryPoint::Module(_))
    }

    pub fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_add(steps));
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps.get() >= self.step_limit || self.text_bytes.get() > MAX_TEXT_BYTES
    }

    /// Runs `work` one level deeper. `None` once the budget of steps or depth is spent.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.spend(1);
        if self.is_exhausted() || self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    /// Starts a run with a budget of its own.
    pub fn enter(&mut self, entry: EntryPoint, range: FileRange, work: impl FnOnce(&mut Self)) {
        let (outer_run, start) = (self.run, self.steps.get());
        let outer_limits = [self.step_limit, self.run_step_limit];
        self.run = self.runs.len();
        self.runs.push(Run { entry, code: None });
        self.run_step_limit = (start + MAX_RUN_STEPS).min(MAX_STEPS);
        self.step_limit = self.run_step_limit;
        if self.nested(work).is_none() || self.is_exhausted() {
            self.cut_short.push(range);
        }
        // The code that caused this run does not pay for it.
        let spent = self.steps.get() - start;
        [self.step_limit, self.run_step_limit] =
            outer_limits.map(|limit| limit.saturating_add(spent).min(MAX_STEPS));
        self.run = outer_run;
    }

    /// Runs code that does not depend on the branch or the call that first needs it.
    fn in_isolation<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let conditions = std::mem::take(&mut self.conditions);
        let assignments = std::mem::take(&mut self.assignments);
        let early_returns = std::mem::take(&mut self.early_returns);
        let result = work(self);
        (self.conditions, self.assignments, self.early_returns) = (conditions, assignments, early_returns);
        result
    }
}
