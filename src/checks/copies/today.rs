//! For an audit: the copies that differ now. With no baseline to show that two tools once agreed, they count as
//! copies if they have the same description, or stand among tools of the same names.

use rustc_hash::FxHashSet;

use super::drift::{Drift, DriftKind, Drifts, Versions};
use super::edits::{is_followed_by_copies, unchanged_files};
use super::lists::{Entry, ToolLists};
use super::{Owner, add_findings, findings_for};
use crate::checks::{Context, FileAnalysis};
use crate::diff::Side;
use crate::error::Error;
use crate::index::{Outline, may_hold_copies, side_of};

/// Where the two take different calls. Wording is left alone.
fn drifts_between(original: &Outline, copy: &Outline) -> Vec<Drift> {
    let nothing = Outline::default();
    let mut drifts = Drifts {
        edited: Versions { old: &nothing, new: original },
        copy: Versions { old: &nothing, new: copy },
        renames: &[],
        copy_gives_way: true,
    }
    .find();
    let only_in_copy = copy.parts.iter().filter(|part| original.lacks(&part.path));
    drifts.extend(only_in_copy.map(|part| Drift { path: part.path.clone(), kind: DriftKind::Extra }));
    drifts
}

/// Adds a finding to each of the analyses whose file has a copy that differs from its original.
pub fn check_copies_today(analyses: &mut [FileAnalysis], context: &Context<'_>) -> Result<(), Error> {
    let audited =
        Vec::from_iter(analyses.iter().enumerate().filter(|(_, analysis)| is_followed_by_copies(analysis)));
    let files = audited.iter().map(|(_, analysis)| &analysis.pair.new);
    let names: FxHashSet<&str> =
        files.flat_map(|file| file.tools.iter().map(|tool| file.name_of(tool))).collect();
    if names.is_empty() {
        return Ok(());
    }
    let others = unchanged_files(&names, false, analyses, context)?;
    let others: Vec<Side> = others.iter().map(|file| side_of(file, context.new)).collect();
    let mut lists = ToolLists::default();
    for side in audited.iter().map(|(_, analysis)| &analysis.own().new).chain(&others) {
        lists.add_file(side, side);
    }
    let by_name = lists.by_name(|list| &list.new);

    let mut findings = Vec::new();
    for (position, analysis) in audited {
        for tool in &analysis.pair.new.tools {
            let copy = Entry::new(&analysis.own().new, *tool);
            let Some(own) = lists.position_of(&copy, analysis.pair.file) else { continue };
            let mut originals = Vec::new();
            for &other in by_name.get(copy.name()).into_iter().flatten().filter(|&&other| other != own) {
                let (own_list, other_list) = (&lists.all[own].new, &lists.all[other].new);
                if let Some(original) = other_list.get(copy.name())
                    && copy.gives_way_to(original)
                    && may_hold_copies(&copy.side.file, &original.side.file)
                    && copy.outlined().resembles(&original.outlined(), own_list.is_like(other_list))
                {
                    originals.push(original);
                }
            }
            // Each copy is compared with one original, so that a difference is reported once.
            let first =
                originals.into_iter().min_by_key(|original| (!original.is_code(), original.file().path()));
            let Some(original) = first else { continue };
            let owner =
                Owner { analysis, comparison: 0, old_tool: None, new_tool: Some(*tool), name: copy.name() };
            let drifts = drifts_between(original.outline(), copy.outline());
            let found = findings_for(&owner, (original.file(), Some(original)), &copy, drifts, context);
            findings.extend(found.into_iter().map(|finding| (position, finding)));
        }
    }
    add_findings(analyses, findings);
    Ok(())
}
