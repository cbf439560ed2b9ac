//! `name-collision`: a snapshot gains a tool whose name another snapshot has.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, FileAnalysis, FilePair};
use crate::dialects::{Tool, ToolFile};
use crate::diff::{Difference, Fact};
use crate::error::Error;
use crate::files::looks_unused;
use crate::index::snapshots_in;
use crate::rules::Rule;
use crate::text::{FileId, clip};

/// How many of the other snapshots a finding names.
const NAMED_FILES: usize = 8;

/// The tools of a snapshot whose names its old version did not have.
fn gained_tools(pair: &FilePair) -> Vec<&Tool> {
    if pair.new.snapshot_format().is_none() || looks_unused(pair.path()) {
        return Vec::new();
    }
    let old_names = FxHashSet::from_iter(pair.old.tools.iter().map(|tool| pair.old.name_of(tool)));
    pair.new.tools.iter().filter(|tool| !old_names.contains(pair.new.name_of(tool))).collect()
}

pub(super) fn needs_search(analysis: &FileAnalysis) -> bool {
    analysis.settings.severity(Rule::NameCollision).is_some() && !gained_tools(&analysis.pair).is_empty()
}

pub(super) fn check(analyses: &mut [FileAnalysis], context: &Context<'_>) -> Result<(), Error> {
    if !analyses.iter().any(needs_search) {
        return Ok(());
    }
    let snapshots = snapshots_in(context.new, &context.policy.settings)?;
    let mut owners: FxHashMap<&str, Vec<&Arc<ToolFile>>> = FxHashMap::default();
    for file in snapshots.iter().filter(|file| !looks_unused(file.tree.file().path())) {
        for tool in &file.tools {
            owners.entry(file.name_of(tool)).or_default().push(file);
        }
    }
    // Where two snapshots gain one name, the later one reports it.
    let mut reported_later: FxHashSet<(FileId, String)> = FxHashSet::default();
    for analysis in analyses.iter_mut().rev().filter(|analysis| needs_search(analysis)) {
        let pair = analysis.pair.clone();
        let mut differences = Vec::new();
        for tool in gained_tools(&pair) {
            let name = pair.new.name_of(tool);
            let others = owners.get(name).into_iter().flatten().map(|file| file.tree.file());
            let others = others
                .filter(|&file| file != pair.file && !reported_later.contains(&(file, name.to_owned())));
            let paths: Vec<&str> = others.take(NAMED_FILES).map(FileId::path).collect();
            if !paths.is_empty() {
                differences.push(collision(&pair.new, tool, &paths));
                reported_later.insert((pair.file, name.to_owned()));
            }
        }
        analysis.record(0, differences, context);
        analysis.sort();
    }
    Ok(())
}

fn collision(file: &ToolFile, tool: &Tool, other_paths: &[&str]) -> Difference {
    let predicate = format!("has the same name as one in {}", clip(&other_paths.join(", "), 200));
    let fact = Fact::says(Rule::NameCollision, predicate)
        .values((), file.name_of(tool))
        .detail("files", other_paths.to_vec());
    Difference::of_tool(None, Some(*tool), Fact { at: Some(file.node(tool.name).range()), ..fact })
}
