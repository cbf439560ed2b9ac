//! What is looked for, one file for each check. Each adds findings to the analysis of a tool file.

mod audit;
mod collisions;
mod contract;
mod copies;
mod digest;
mod finding;
mod half_typed;
mod imports;
mod moves;
mod pair;
mod place;
mod place_in_code;
mod recorded_calls;
mod registry;
mod samples;
mod schema_key;
mod shared;
mod stale;
mod violations;

pub use audit::audit_repository;
pub use copies::{Drift, DriftKind, KeywordDrift, StaleCopy};
pub use finding::{Cause, Finding, subject};
pub use moves::{MoveIndex, MovedTool, description_key};
pub use pair::FilePair;
pub use shared::name_tools_reached;
pub use stale::{Gone, Stale};
pub use violations::{ROWS, Repair, Row, Site, Violation, is_openai_strict};

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::acceptance::Target;
use crate::dialects::Tool;
use crate::diff::{Comparison, Pairing};
use crate::error::Error;
use crate::files::FileTree;
use crate::index::{ToolsInCode, is_searched};
use crate::settings::{FileSettings, Policy};
use crate::text::{FileId, FileRange};

/// What a check may know beyond its own file.
pub struct Context<'a> {
    pub old: &'a dyn FileTree,
    pub new: &'a dyn FileTree,
    pub policy: &'a Policy,
    /// The paths at which the two trees may differ.
    pub paths: &'a BTreeSet<String>,
    /// Whether the two versions of this YAML, JSON or tool file differ.
    pub is_edited: &'a dyn Fn(FileId) -> bool,
    /// Whether the user named the file at this path, or another file may refer to it. May search the repository.
    pub is_in_use: &'a dyn Fn(&str) -> bool,
    /// Whether two files were named to be compared. No other file has to do with them then.
    pub is_of_two_files: bool,
    /// Called only if a tool came or went.
    pub moves: &'a dyn Fn() -> Arc<MoveIndex>,
    /// All the tools of the new side's source code. The first call searches the repository.
    pub code_tools: &'a dyn Fn() -> Result<ToolsInCode, Error>,
}

impl Context<'_> {
    /// Says which paths a search for stale names covers. It can be sent to the threads of that search.
    fn searched_paths(&self) -> impl Fn(&str) -> bool + Sync {
        let (settings, paths, is_of_two_files) = (&self.policy.settings, self.paths, self.is_of_two_files);
        move |path| is_searched(path, settings) && (!is_of_two_files || paths.contains(path))
    }
}

/// One tool file with the files that it refers to, compared.
pub struct FileAnalysis {
    pub pair: FilePair,
    /// The file's own comes first. The others are for tools that came from another file.
    pub comparisons: Vec<Comparison>,
    /// The tools of the first comparison, without those that moved.
    pub pairing: Pairing,
    /// The tools that came from other files: the comparison of each, its old and its new version.
    pub arrivals: Vec<(usize, Tool, Tool)>,
    /// The names of tools and parameters that it no longer has.
    pub gone: Vec<Gone>,
    /// In the order of their places.
    pub findings: Vec<Finding>,
    /// How many tools the old and the new side have.
    pub tool_counts: [usize; 2],
    pub settings: FileSettings,
    /// Whether a tool came or went, so that other changed files bear on the result.
    pub uses_moves: bool,
}

/// Runs the checks that need no search of the repository. They are quick enough for each keystroke.
pub fn check_file(pair: &FilePair, context: &Context<'_>) -> Result<FileAnalysis, Error> {
    let mut analysis = contract::compare(pair, context)?;
    samples::soften(&mut analysis, context);
    violations::check(&mut analysis, context);
    if pair.new.code.is_some() || (pair.is_deleted && pair.is_code()) {
        place_in_code::move_findings(&mut analysis, context);
    } else {
        stale::check_own_file(&mut analysis, context);
    }
    analysis.sort();
    shared::name_scopes(&mut analysis);
    name_tools_reached(analysis.findings.iter_mut().collect());
    Ok(analysis)
}

/// Runs the checks that search the repository, over the analyses of all affected files. Gives notes for the report.
pub fn check_repository(analyses: &mut [FileAnalysis], context: &Context<'_>) -> Result<Vec<String>, Error> {
    collisions::check(analyses, context)?;
    let left_behind = copies::check(analyses, context)?;
    let mut notes = stale::check_repository(analyses, &left_behind, context)?;
    notes.extend(recorded_calls::count(analyses, context));
    Ok(notes)
}

impl FileAnalysis {
    /// Whether [`check_repository`] could add to it.
    pub fn needs_search(&self, policy: &Policy) -> bool {
        !self.gone.is_empty()
            || copies::needs_search(self)
            || collisions::needs_search(self)
            || self.findings.iter().any(recorded_calls::may_break_calls)
            || (!self.findings.is_empty() && !policy.settings.calls.is_empty())
    }

    /// A finding that may stand in another file. `None` if the settings switch its rule off. An override for the
    /// file that it stands in goes before one for the tool's file.
    fn finding_elsewhere(
        &self,
        target: Target,
        range: FileRange,
        cause: Cause,
        context: &Context<'_>,
    ) -> Option<Finding> {
        let (rule, settings) = (target.rule, &context.policy.settings);
        let finding = self.finding(target, range, cause)?;
        let severity_there = settings.for_file(range.file.path()).severity(rule);
        if severity_there == settings.severity(rule) {
            return Some(finding);
        }
        Some(Finding { severity: severity_there?, ..finding })
    }

    /// The comparison of the file's two sides.
    pub fn own(&self) -> &Comparison {
        &self.comparisons[0]
    }

    /// The current text of the tool file.
    pub fn text(&self) -> &str {
        self.pair.new.tree.text()
    }

    /// By place, with the findings in the tool file before those in other files, and the worse first at one place.
    pub fn sort(&mut self) {
        let tool_file = self.pair.file;
        self.findings.sort_by_cached_key(|finding| {
            let FileRange { file, span } = finding.range;
            (file != tool_file, file.path(), span, std::cmp::Reverse(finding.severity))
        });
    }
}
