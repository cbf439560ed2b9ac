//! `toolwatch update-references`: the editor's Update references, for every rename since the baseline.

use std::collections::BTreeMap;
use std::path::Path;

use super::references::mention_list;
use super::sides::{Request, open_repo};
use super::{Status, output, write};
use crate::analysis::{Witnesses, Workspace, WorkspaceFindings};
use crate::error::{Error, ErrorKind};
use crate::index::{Mention, keeps_structure, replace_mentions};
use crate::text::{FileId, SourceChange, clip, count, printable};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolwatch update-references                       After an edit by hand, or a new snapshot
  toolwatch update-references --base origin/main    The rename is committed already")]
pub(super) struct Args {
    /// Only this tool and its parameters, by the tool's old name [default: every rename]
    tool: Option<String>,
    /// Compare with the merge base of this revision and HEAD
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Also edit strings in source code, and the other places that are listed with `?`
    #[arg(long)]
    unsure: bool,
    /// List the edits, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// The stale mentions of a workspace that nobody has accepted.
#[derive(Default)]
struct StaleMentions {
    /// By the stale name and the new one.
    renamed: BTreeMap<(String, String), Vec<Mention>>,
    /// Mentions of a removed name, and calls that fail for another reason than a name.
    without_fix: Vec<Mention>,
}

fn sort_by_place(mentions: &mut Vec<Mention>) {
    mentions.sort_by_cached_key(|mention| (mention.range.file.path(), *mention));
    mentions.dedup_by_key(|mention| mention.range);
}

impl StaleMentions {
    fn of(checked: &WorkspaceFindings, tool: Option<&String>) -> Self {
        let mut all = Self::default();
        for finding in checked.findings().filter(|finding| finding.accepted.is_none()) {
            let Some(stale) = finding.mention() else { continue };
            if tool.is_some_and(|tool| *tool != finding.target.tool) {
                continue;
            }
            match (stale.fact.before.as_str(), stale.fact.after.as_str()) {
                (Some(old), Some(new)) => {
                    all.renamed.entry((old.to_owned(), new.to_owned())).or_default().push(stale.mention);
                }
                _ => all.without_fix.push(stale.mention),
            }
        }
        all.renamed.values_mut().for_each(sort_by_place);
        sort_by_place(&mut all.without_fix);
        all
    }
}

fn refusal(cause: &str, file: FileId) -> Error {
    Error::new(ErrorKind::Ambiguous, format!("{cause}, so no file was changed")).in_file(file.path())
}

/// Sorts the edits of several renames, and refuses them if they clash.
fn check_edits(change: &mut SourceChange, workspace: &Workspace) -> Result<(), Error> {
    for (&file, edits) in &mut change.edits {
        edits.sort_by_key(|edit| edit.span);
        if edits.windows(2).any(|pair| pair[1].span.start < pair[0].span.end) {
            return Err(refusal("one of its names was renamed in two ways; edit it by hand", file));
        }
        if !workspace.source(file).is_some_and(|source| keeps_structure(&source, edits)) {
            return Err(refusal("a new name already stands beside the old one", file));
        }
    }
    Ok(())
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let repo = open_repo(Path::new("."))?;
    let workspace =
        Request { base: args.base.as_deref(), ..Request::default() }.open(repo.clone())?.workspace();
    let checked = workspace.check(Witnesses::LeftOut);
    if let Some(tool) = &args.tool
        && checked.errors.is_empty()
        && !checked.has_tool(tool)
    {
        let cause = format!("no changed file has a tool named `{}`", clip(tool, 100));
        return Err(Error::new(ErrorKind::NoTools, cause));
    }
    let stale = StaleMentions::of(&checked, args.tool.as_ref());
    let source_of = |file| workspace.source(file);

    let mut change = SourceChange::default();
    let mut text = String::new();
    for ((old, new), mentions) in &stale.renamed {
        let edited = mentions.iter().filter(|mention| args.unsure || mention.is_sure());
        let edits = replace_mentions(edited, new, &source_of).edits;
        let heading = format!(
            "{} `{old}` to `{new}`: {} in {}.",
            if args.dry_run { "Would update" } else { "Updated" },
            count(edits.values().map(Vec::len).sum(), "place"),
            count(edits.len(), "file"),
        );
        text +=
            &mention_list::render_outcome(&heading, &mention_list::rows(mentions, &source_of), args.unsure);
        for (file, edits) in edits {
            change.edits.entry(file).or_default().extend(edits);
        }
    }
    check_edits(&mut change, &workspace)?;
    if !args.dry_run {
        let sources =
            BTreeMap::from_iter(change.edits.keys().filter_map(|&file| Some((file, source_of(file)?))));
        write::apply(&repo.root, &change, |file| sources.get(&file).map_or("", |source| source.text()))?;
    }

    if stale.renamed.is_empty() {
        text += "No renamed tool or parameter is left under its old name.\n";
    }
    if !stale.without_fix.is_empty() {
        text += "Left because no new name would mend them; `toolwatch check` says why:\n";
        for row in mention_list::rows(&stale.without_fix, &source_of) {
            text += &format!("  {}", row.render());
        }
    }
    text.extend(checked.notes.iter().map(|note| format!("note: {}\n", printable(note))));
    output::print(&text)?;
    checked.errors.iter().for_each(output::complain);
    Ok(if checked.errors.is_empty() { Status::Passed } else { Status::NotCompared })
}
