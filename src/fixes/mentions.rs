//! Putting a new name in the places that still have the old one.

use super::{Fix, name, revert_title};
use crate::analysis::Workspace;
use crate::checks::Finding;
use crate::index::{Mention, MentionKind, keeps_structure, replace_mentions};
use crate::rules::Rule;
use crate::text::{SourceChange, count};

fn new_name(finding: &Finding) -> Option<&str> {
    let renames = matches!(finding.rule(), Rule::ToolRenamed | Rule::ParamRenamed | Rule::StaleReference);
    finding.fact().after.as_str().filter(|_| renames)
}

/// The stale mentions among `all` that can be given the new name. `of` is the rename, or one of them.
pub fn updatable(all: &[Finding], of: &Finding, with_code: bool) -> Vec<Mention> {
    let Some(new) = new_name(of) else { return Vec::new() };
    let is_alike = |other: &&Finding| {
        (&other.target.tool, &other.target.param, new_name(other))
            == (&of.target.tool, &of.target.param, Some(new))
    };
    let mentions = all.iter().filter(is_alike).filter_map(Finding::mention).map(|stale| stale.mention);
    mentions.filter(|own| !own.is_recording && (with_code || own.kind != MentionKind::Code)).collect()
}

fn replace(workspace: &Workspace, mentions: &[Mention], new: &str) -> Option<SourceChange> {
    let change = replace_mentions(mentions, new);
    let holds = |(&file, edits): (_, &Vec<_>)| {
        workspace.source(file).is_some_and(|source| keeps_structure(&source, edits))
    };
    (!change.is_empty() && change.edits.iter().all(holds)).then_some(change)
}

/// Replaces this stale name throughout the file that it stands in.
pub fn replace_in_file(workspace: &Workspace, all: &[Finding], stale: &Finding) -> Option<Fix> {
    let mut mentions = updatable(all, stale, true);
    mentions.retain(|mention| mention.range.file == stale.range.file);
    Some(Fix { title: revert_title(stale), change: replace(workspace, &mentions, new_name(stale)?)? })
}

pub fn update_title(of: &Finding, mentions: &[Mention]) -> String {
    let files = mentions.chunk_by(|a, b| a.range.file == b.range.file).count();
    let new = name(new_name(of).unwrap_or(""));
    format!("Update {} to {new} in {}", count(mentions.len(), "reference"), count(files, "file"))
}

/// `mentions` are from [`updatable`].
pub fn update_references(workspace: &Workspace, of: &Finding, mentions: &[Mention]) -> Option<Fix> {
    Some(Fix { title: update_title(of, mentions), change: replace(workspace, mentions, new_name(of)?)? })
}
