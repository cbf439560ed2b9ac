//! Writing acceptances: as comments where the file keeps them, else in the settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Fix, subject};
use crate::acceptance::{Acceptance, in_comments};
use crate::analysis::Workspace;
use crate::checks::{FilePair, Finding};
use crate::dialects::Tool;
use crate::error::{Error, ErrorKind};
use crate::files::Source;
use crate::settings::{FILE_NAME, Settings};
use crate::syntax::edit::{Content, Script, Writer, extent};
use crate::syntax::{self, Format, Tree};
use crate::text::{
    BOM, Edit, FileId, SourceChange, apply_edits, indent_of, line_ending, line_start, starts_line,
};

/// An acceptance, with the offset of the line that it should stand above.
type Placed = (usize, Acceptance);

/// Where a comment would count: in a schema file for an edit made there, else in the tool's file.
fn comment_place(workspace: &Workspace, pair: &FilePair, finding: &Finding) -> Option<(Arc<Tree>, usize)> {
    let (range, tree) = (finding.range, &pair.new.tree);
    if range.file != pair.file && finding.difference().is_some() && workspace.pair(range.file).is_none() {
        let other = workspace.source(range.file).and_then(|source| source.tree().ok());
        if let Some(other) = other.filter(|other| other.format() == Format::Yaml) {
            return Some((other, range.span.start));
        }
    }
    let tool = finding.new_tool.filter(|tool| tool.via.file == pair.file);
    // A removed tool is marked in its neighbour, which a comment should not split.
    let before = pair.new.tools.partition_point(|tool| extent(tree.node(tool.via)).start <= range.span.start);
    let holds_mark =
        |tool: &&Tool| range.file == pair.file && range.span.end <= extent(tree.node(tool.via)).end;
    let tool = tool.or(pair.new.tools[..before].last().filter(holds_mark).copied());
    let tool = tool.map(|tool| extent(tree.node(tool.via)).start).filter(|&at| starts_line(tree.text(), at));
    let own = (range.file == pair.file).then_some(range.span.start);
    pair.takes_comments().then(|| (tree.clone(), tool.or(own).unwrap_or(0)))
}

/// At the top of the file, if a comment at one of the places would be part of a value.
fn comments(tree: &Tree, mut placed: Vec<Placed>) -> Option<Vec<Edit>> {
    let text = tree.text();
    let (top, line_end) =
        (text.len() - text.trim_start_matches(BOM).len(), line_ending(text).unwrap_or("\n"));
    placed.sort_by_key(|(offset, _)| *offset);
    [false, true].into_iter().find_map(|is_at_top| {
        let mut lines: BTreeMap<usize, String> = BTreeMap::new();
        for (offset, acceptance) in &placed {
            let start = if is_at_top { top } else { line_start(text, top.max(*offset)) };
            *lines.entry(start).or_default() +=
                &format!("{}{}{line_end}", indent_of(text, start), acceptance.comment());
        }
        let edits: Vec<Edit> =
            lines.into_iter().map(|(start, lines)| Edit::new(start, start, lines)).collect();
        let result = syntax::parse(apply_edits(text, &edits)?, tree.file().path()).ok()?;
        let holds = result.stream().same_meaning(tree.stream())
            && in_comments(&result).len() == in_comments(tree).len() + placed.len();
        holds.then_some(edits)
    })
}

fn settings_items(text: &str, items: &[(&str, Acceptance)]) -> Result<Vec<Edit>, Error> {
    let before = Settings::parse(text)?.accept.len();
    let tree = syntax::parse(text.to_owned(), FILE_NAME)?;
    let root = tree.stream().items().find(|document| document.is_map());
    let edits = match root.map(|root| (root, root.entry("accept"))) {
        Some((root, list)) if list.is_some() || root.is_flow_collection() => {
            let words = items.iter().map(|(path, acceptance)| acceptance.setting_words(path));
            let contents = match list {
                Some(_) => words.map(|words| Content::made(None, words)).collect(),
                None => vec![Content::made(Some("accept"), Vec::from_iter(words))],
            };
            let script =
                Script { insertions: [(list.unwrap_or(root).id, contents)].into(), ..Script::default() };
            Writer::new(&tree, &tree).write(&script)
        }
        _ => {
            let mut lines =
                if text.is_empty() || text.ends_with(['\n', '\r']) { "" } else { "\n" }.to_owned();
            lines += "accept:\n";
            lines
                .extend(items.iter().map(|(path, acceptance)| format!("  - {}\n", acceptance.setting(path))));
            vec![Edit::new(text.len(), text.len(), lines.replace('\n', line_ending(text).unwrap_or("\n")))]
        }
    };
    let result = apply_edits(text, &edits).and_then(|result| Settings::parse(&result).ok());
    match result.is_some_and(|result| result.accept.len() == before + items.len()) {
        true => Ok(edits),
        false => Err(Error::new(ErrorKind::Settings, "no line could be added to `accept`; add it by hand")),
    }
}

/// Writes one acceptance for each of the findings that differ in what they name.
pub fn accept_all<'a>(
    workspace: &Workspace,
    findings: impl IntoIterator<Item = (&'a FilePair, &'a Finding)>,
    reason: Option<&str>,
) -> Result<SourceChange, Error> {
    let mut in_files: BTreeMap<FileId, (Arc<Tree>, Vec<Placed>)> = BTreeMap::new();
    let (mut in_settings, mut seen) = (Vec::new(), FxHashSet::default());
    for (pair, finding) in
        findings.into_iter().filter(|(pair, finding)| seen.insert((pair.file, &finding.target)))
    {
        let acceptance = Acceptance::new(finding.target.clone(), reason);
        match comment_place(workspace, pair, finding) {
            Some((tree, at)) => {
                in_files.entry(tree.file()).or_insert((tree, Vec::new())).1.push((at, acceptance))
            }
            None => in_settings.push((pair.path(), acceptance)),
        }
    }
    let mut change = SourceChange::default();
    for (file, (tree, placed)) in in_files {
        match comments(&tree, placed.clone()) {
            Some(edits) => _ = change.edits.insert(file, edits),
            None => in_settings.extend(placed.into_iter().map(|(_, acceptance)| (file.path(), acceptance))),
        }
    }
    if !in_settings.is_empty() {
        let source =
            workspace.files().read(FILE_NAME)?.unwrap_or(Arc::new(Source::new(String::new(), FILE_NAME)));
        let edits = source.defect().cloned().map_or_else(|| settings_items(source.text(), &in_settings), Err);
        change.edits.insert(source.file, edits.map_err(|error| error.in_file(FILE_NAME))?);
    }
    Ok(change)
}

pub fn accept(
    workspace: &Workspace,
    pair: &FilePair,
    finding: &Finding,
    reason: Option<&str>,
) -> Option<Fix> {
    let change = accept_all(workspace, [(pair, finding)], reason).ok()?;
    let elsewhere = change.edits.keys().find(|&&file| file != finding.range.file);
    let place =
        elsewhere.map_or(String::new(), |file| format!(" (in {})", crate::text::printable(file.path())));
    Some(Fix { title: format!("Accept {}{place}", subject(finding)), change })
}
