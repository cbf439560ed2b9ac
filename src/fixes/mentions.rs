//! Putting the right name in the places that mention a renamed tool or parameter.

use rustc_hash::FxHashSet;

use super::{Fix, name, revert_title};
use crate::analysis::Workspace;
use crate::checks::Finding;
use crate::index::{Mention, keeps_structure, replace_mentions};
use crate::rules::Rule;
use crate::text::{SourceChange, count};

fn is_rename(finding: &Finding) -> bool {
    matches!(finding.rule(), Rule::ToolRenamed | Rule::ParamRenamed)
}

/// The name that a rename gave, or that a stale mention should have.
fn new_name(finding: &Finding) -> Option<&str> {
    if !is_rename(finding) && finding.rule() != Rule::StaleReference {
        return None;
    }
    finding.fact().after.as_str()
}

/// The tool and the parameter that a finding is about, by their old names.
fn subject_of(finding: &Finding) -> (&str, Option<&str>) {
    (&finding.target.tool, finding.target.param.as_deref())
}

/// The stale mentions among `all` that can be given the new name. `of` is the rename, or one of its mentions.
/// A rename in a shared definition has the mentions of every tool that uses it.
pub fn updatable<'f>(
    all: impl IntoIterator<Item = &'f Finding>,
    of: &Finding,
    with_unsure: bool,
) -> Vec<Mention> {
    let Some(new) = new_name(of) else { return Vec::new() };
    let to_same_name: Vec<&Finding> = all.into_iter().filter(|other| new_name(other) == Some(new)).collect();
    let renames = || to_same_name.iter().filter(|other| is_rename(other));
    let edited_places: FxHashSet<_> =
        renames().filter(|rename| subject_of(rename) == subject_of(of)).map(|rename| rename.range).collect();
    let sharing = renames().filter(|rename| edited_places.contains(&rename.range));
    let subjects: FxHashSet<_> = sharing.map(|rename| subject_of(rename)).chain([subject_of(of)]).collect();

    let mut mentions = Vec::new();
    for finding in to_same_name.iter().filter(|finding| subjects.contains(&subject_of(finding))) {
        if let Some(stale) = finding.mention()
            && !stale.mention.is_recording
            && (with_unsure || stale.mention.is_sure())
        {
            mentions.push(stale.mention);
        }
    }
    mentions.sort();
    mentions.dedup_by_key(|mention| mention.range);
    mentions
}

/// `None` if there is nothing to edit, or if an edit would repeat a key.
fn replace(workspace: &Workspace, mentions: &[Mention], new: &str) -> Option<SourceChange> {
    let change = replace_mentions(mentions, new, &|file| workspace.source(file));
    for (&file, edits) in &change.edits {
        if !keeps_structure(&*workspace.source(file)?, edits) {
            return None;
        }
    }
    if change.is_empty() { None } else { Some(change) }
}

/// Replaces this stale name throughout the file that it stands in.
pub fn replace_in_file(workspace: &Workspace, all: &[Finding], stale: &Finding) -> Option<Fix> {
    // Who picks an unsure mention has judged it, and with it those like it in that file.
    let with_unsure = !stale.mention()?.mention.is_sure();
    let mut mentions = updatable(all, stale, with_unsure);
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
