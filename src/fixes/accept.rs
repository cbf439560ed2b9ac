//! Writing acceptances: as comments where the file keeps them, else in the settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Fix, code, subject};
use crate::acceptance::{Acceptance, in_comments};
use crate::analysis::Workspace;
use crate::change::Unread;
use crate::checks::{FilePair, Finding};
use crate::error::{Error, ErrorKind};
use crate::files::Source;
use crate::settings::{FILE_NAME, Settings};
use crate::syntax::edit::{Content, Script, Writer, extent};
use crate::syntax::{self, Format, Node, Tree};
use crate::text::{
    BOM, Edit, FileId, SourceChange, Span, apply_edits, indent_of, line_ending, line_start, printable,
    starts_line,
};

/// An acceptance, with an offset in the line that it should stand above.
type Placed = (usize, Acceptance);

/// An acceptance for the settings, with the path of its file.
type Item<'a> = (&'a str, Acceptance);

/// Where a comment goes for a tool in source code: at the edit if that is in another file, and else at the tool.
fn place_in_code(workspace: &Workspace, pair: &FilePair, finding: &Finding) -> Option<(Arc<Source>, usize)> {
    let mut place = finding.range;
    let is_at_edit = place.file != pair.file && finding.mention().is_none() && workspace.is_code(place.file);
    if !is_at_edit {
        let tool = finding.new_tool.and_then(|tool| pair.new.declared_in_code(&tool));
        match tool {
            Some(tool) => place = tool.site,
            None if place.file != pair.file => place = pair.file.range(Span::default()),
            None => {}
        }
    }
    Some((workspace.source(place.file)?, place.span.start))
}

/// Where a comment would count: in a schema file for an edit made there, else in the tool's file.
fn comment_place(workspace: &Workspace, pair: &FilePair, finding: &Finding) -> Option<(Arc<Tree>, usize)> {
    let range = finding.range;
    let is_in_schema_file =
        range.file != pair.file && finding.difference().is_some() && workspace.pair(range.file).is_none();
    if is_in_schema_file
        && let Some(Ok(tree)) = workspace.source(range.file).map(|source| source.tree())
        && tree.format() != Format::Json
    {
        return Some((tree, range.span.start));
    }
    if !pair.takes_comments() {
        return None;
    }
    let offset = match start_of_tool(pair, finding) {
        Some(start) if starts_line(pair.new.tree.text(), start) => start,
        _ if range.file == pair.file => range.span.start,
        _ => 0,
    };
    Some((pair.new.tree.clone(), offset))
}

/// Where the finding's tool starts. A removed tool is marked inside its neighbour, which a comment should not
/// split, so there it is where the neighbour starts.
fn start_of_tool(pair: &FilePair, finding: &Finding) -> Option<usize> {
    let (tree, range) = (&pair.new.tree, finding.range);
    if let Some(tool) = finding.new_tool
        && tool.via.file == pair.file
    {
        return Some(extent(tree.node(tool.via)).start);
    }
    if range.file != pair.file {
        return None;
    }
    let tools = &pair.new.tools;
    let count_before = tools.partition_point(|tool| extent(tree.node(tool.via)).start <= range.span.start);
    let neighbour = extent(tree.node(tools[..count_before].last()?.via));
    if range.span.end <= neighbour.end { Some(neighbour.start) } else { None }
}

/// `None` if a comment at one of the places would be part of a value, as inside a block scalar.
fn insert_comments(tree: &Tree, placed: &[Placed]) -> Option<Vec<Edit>> {
    let text = tree.text();
    let after_bom = text.len() - text.trim_start_matches(BOM).len();
    let line_end = line_ending(text).unwrap_or("\n");
    let mut lines: BTreeMap<usize, String> = BTreeMap::new();
    for (offset, acceptance) in placed {
        let start = if *offset <= after_bom { after_bom } else { line_start(text, *offset) };
        *lines.entry(start).or_default() +=
            &format!("{}{}{line_end}", indent_of(text, start), acceptance.comment());
    }
    let edits = Vec::from_iter(lines.into_iter().map(|(start, lines)| Edit::new(start, start, lines)));
    let result = syntax::parse(apply_edits(text, &edits)?, tree.file().path()).ok()?;
    let are_all_comments = in_comments(&result).len() == in_comments(tree).len() + placed.len();
    if are_all_comments && result.stream().same_meaning(tree.stream()) { Some(edits) } else { None }
}

/// At their places if that is safe, else at the top of the file.
fn comment_edits(tree: &Tree, placed: &[Placed]) -> Option<Vec<Edit>> {
    insert_comments(tree, placed).or_else(|| {
        insert_comments(tree, &Vec::from_iter(placed.iter().map(|(_, acceptance)| (0, acceptance.clone()))))
    })
}

fn insert_into(tree: &Tree, collection: Node<'_>, contents: Vec<Content<'_>>) -> Vec<Edit> {
    let script = Script { insertions: [(collection.id, contents)].into(), ..Script::default() };
    Writer::new(tree, tree).write(&script)
}

/// Adds `accept:` with its items at the end of the text.
fn append_list(text: &str, items: &[Item<'_>]) -> Edit {
    let mut lines = String::new();
    if !text.is_empty() && !text.ends_with(['\n', '\r']) {
        lines.push('\n');
    }
    lines += "accept:\n";
    for (path, acceptance) in items {
        lines += &format!("  - {}\n", acceptance.setting(path));
    }
    Edit::new(text.len(), text.len(), lines.replace('\n', line_ending(text).unwrap_or("\n")))
}

fn settings_edits(source: &Source, items: &[Item<'_>]) -> Result<Vec<Edit>, Error> {
    if let Some(defect) = source.defect() {
        return Err(defect.clone());
    }
    let text = source.text();
    let count_before = Settings::parse(text)?.accept.len();
    let tree = syntax::parse(text.to_owned(), FILE_NAME)?;
    let root = tree.stream().items().find(|document| document.is_map());
    let words = items.iter().map(|(path, acceptance)| acceptance.setting_words(path));
    let edits = match (root, root.and_then(|root| root.entry("accept"))) {
        (_, Some(list)) => insert_into(&tree, list, words.map(|words| Content::made(None, words)).collect()),
        (Some(root), None) if root.is_flow_collection() => {
            insert_into(&tree, root, vec![Content::made(Some("accept"), Vec::from_iter(words))])
        }
        _ => vec![append_list(text, items)],
    };
    let result = apply_edits(text, &edits).and_then(|result| Settings::parse(&result).ok());
    if result.is_none_or(|result| result.accept.len() != count_before + items.len()) {
        return Err(Error::new(ErrorKind::Settings, "no line could be added to `accept`; add it by hand"));
    }
    Ok(edits)
}

/// Writes an acceptance for each finding. Findings that one line covers share it.
pub fn accept_all<'a>(
    workspace: &Workspace,
    findings: impl IntoIterator<Item = (&'a FilePair, &'a Finding)>,
    reason: Option<&str>,
) -> Result<SourceChange, Error> {
    accept_with_unread(workspace, findings, &[], reason)
}

/// As [`accept_all`], and also accepts the edits of these unread files.
pub fn accept_with_unread<'a>(
    workspace: &Workspace,
    findings: impl IntoIterator<Item = (&'a FilePair, &'a Finding)>,
    unread: &[&Unread],
    reason: Option<&str>,
) -> Result<SourceChange, Error> {
    let mut in_files: BTreeMap<FileId, (Arc<Tree>, Vec<Placed>)> = BTreeMap::new();
    let mut in_code: BTreeMap<FileId, (Arc<Source>, Vec<Placed>)> = BTreeMap::new();
    let mut in_settings: Vec<Item<'_>> = Vec::new();
    let mut seen = FxHashSet::default();
    for (pair, finding) in findings {
        let acceptance = Acceptance::new(finding.target.clone(), &finding.edit_digests(), reason);
        if !seen.insert((pair.file, &finding.target, acceptance.digests.clone())) {
            continue;
        }
        if pair.is_code() {
            match place_in_code(workspace, pair, finding) {
                Some((source, offset)) => {
                    in_code.entry(source.file).or_insert((source, Vec::new())).1.push((offset, acceptance))
                }
                None => in_settings.push((pair.path(), acceptance)),
            }
            continue;
        }
        match comment_place(workspace, pair, finding) {
            Some((tree, offset)) => {
                in_files.entry(tree.file()).or_insert((tree, Vec::new())).1.push((offset, acceptance))
            }
            None => in_settings.push((pair.path(), acceptance)),
        }
    }
    in_settings.extend(unread.iter().filter_map(|file| Some((file.file.as_str(), file.acceptance(reason)?))));

    let mut change = SourceChange::default();
    for (file, (tree, mut placed)) in in_files {
        placed.sort_by_key(|(offset, _)| *offset);
        match comment_edits(&tree, &placed) {
            Some(edits) => _ = change.edits.insert(file, edits),
            None => in_settings.extend(placed.into_iter().map(|(_, acceptance)| (file.path(), acceptance))),
        }
    }
    for (file, (source, placed)) in in_code {
        match code::insert_comments(&source, &placed) {
            Some(edits) => _ = change.edits.insert(file, edits),
            None => in_settings.extend(placed.into_iter().map(|(_, acceptance)| (file.path(), acceptance))),
        }
    }
    if !in_settings.is_empty() {
        let source =
            workspace.files().read(FILE_NAME)?.unwrap_or(Arc::new(Source::new(String::new(), FILE_NAME)));
        let edits = settings_edits(&source, &in_settings).map_err(|error| error.in_file(FILE_NAME))?;
        change.edits.insert(source.file, edits);
    }
    Ok(change)
}

/// The editor's `Accept …` for one finding.
pub fn accept(
    workspace: &Workspace,
    pair: &FilePair,
    finding: &Finding,
    reason: Option<&str>,
) -> Option<Fix> {
    let change = accept_all(workspace, [(pair, finding)], reason).ok()?;
    let title = match change.edits.keys().find(|&&file| file != finding.range.file) {
        Some(other) => format!("Accept {} (in {})", subject(finding), printable(other.path())),
        None => format!("Accept {}", subject(finding)),
    };
    Some(Fix { title, change })
}
