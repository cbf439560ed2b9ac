//! For an audit: the entries of allow-lists that match no tool.
//!
//! Such a list also holds a client's own tools, and those of servers that the repository does not describe. So an
//! entry is reported only where its prefix, its neighbours or its spelling show that one of the known tools is meant.

use std::sync::Arc;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Stale, stale_target};
use crate::checks::{Context, FileAnalysis};
use crate::diff::{Fact, Wording};
use crate::error::Error;
use crate::files::{Source, SourceKind};
use crate::index::{
    ListEntry, Mention, MentionKind, Searcher, Symbol, could_be_a_word, is_fixture, is_history,
    is_not_ours_to_edit, is_searched, list_entries, normalized, patterns_in_text, scan, server_names,
};
use crate::rules::Rule;
use crate::text::{FileRange, clip, count, nearest};

/// Tools that a provider runs itself, and that no file declares.
const HOSTED_TOOLS: [&str; 14] = [
    "apply_patch",
    "code_execution",
    "code_interpreter",
    "computer_use",
    "file_search",
    "google_search",
    "image_generation",
    "local_shell",
    "str_replace_based_edit_tool",
    "str_replace_editor",
    "url_context",
    "web_fetch",
    "web_search",
    "web_search_preview",
];
/// A file with a list of tool names has one of these.
const SIGNS_OF_A_LIST: [&str; 7] =
    ["tool", "Tool", "mcp_", "permissions", "autoApprove", "alwaysAllow", "unction"];

/// The tools of the repository. Each number is the position of an analysis.
#[derive(Default)]
struct KnownTools<'a> {
    /// Those that are switched off too.
    names_by_file: Vec<Vec<&'a str>>,
    files_by_name: FxHashMap<&'a str, Vec<usize>>,
    /// The snapshots that go by each normalized name.
    snapshots_by_server: FxHashMap<String, Vec<usize>>,
    /// The same for all tool files.
    files_by_server: FxHashMap<String, Vec<usize>>,
}

/// An entry that matches no tool.
struct UnknownName {
    name: String,
    range: FileRange,
    /// The most alike of the tools that could be meant, and the position of its analysis.
    nearest: (String, usize),
    /// Whether its prefix names a snapshot, which lists all that its server has.
    is_of_snapshot: bool,
}

impl<'a> KnownTools<'a> {
    fn of(analyses: &'a [FileAnalysis]) -> Self {
        let mut known = Self::default();
        for (position, analysis) in analyses.iter().enumerate() {
            let file = &analysis.pair.new;
            let tools = file.tools.iter().chain(file.withheld.iter().map(|withheld| &withheld.tool));
            let names: Vec<&str> = tools.map(|tool| file.name_of(tool)).collect();
            for name in &names {
                known.files_by_name.entry(name).or_default().push(position);
            }
            known.names_by_file.push(names);
            for server in server_names(file) {
                if file.snapshot_format().is_some() {
                    known.snapshots_by_server.entry(server.clone()).or_default().push(position);
                }
                known.files_by_server.entry(server).or_default().push(position);
            }
        }
        known
    }

    /// The files that have the tool. A client may have joined its server to the name: `shop_refund`.
    fn files_with(&self, entry: &ListEntry) -> &[usize] {
        let name = entry.pattern.name.as_str();
        let with_server = entry
            .pattern
            .server
            .iter()
            .flat_map(|server| ["__", "/", ":"].map(|separator| format!("{server}{separator}{name}")));
        for spelling in with_server.chain([name.to_owned()]) {
            if let Some(files) = self.files_by_name.get(spelling.as_str()) {
                return files;
            }
        }
        for (offset, separator) in name.match_indices(['_', '-', '.']) {
            if let Some(files) = self.files_by_name.get(&name[offset + 1..])
                && (separator == "." || self.files_by_server.contains_key(&normalized(&name[..offset])))
            {
                return files;
            }
        }
        &[]
    }

    fn nearest_in(&self, files: &[usize], name: &str) -> Option<(String, usize)> {
        let meant = nearest(name, files.iter().flat_map(|&file| &self.names_by_file[file]).copied())?;
        let file = files.iter().find(|file| self.files_by_name[meant].contains(file))?;
        Some((meant.to_owned(), *file))
    }

    /// A tool whose name differs by one slip of the finger.
    fn misspelt_as(&self, name: &str) -> Option<(String, usize)> {
        let is_slip =
            |known: &&str| known.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(known, name) == 1;
        let meant = self.files_by_name.keys().copied().filter(is_slip).min()?;
        Some((meant.to_owned(), self.files_by_name[meant][0]))
    }

    /// `group` are the entries of one list that have the same prefix.
    fn unknown_among(&self, group: &[ListEntry], source: &Source) -> Vec<UnknownName> {
        let server = group[0].pattern.server.as_deref().map(normalized).unwrap_or_default();
        let snapshots = self.snapshots_by_server.get(&server);
        let mut files_of_neighbours = Vec::new();
        let (mut known_count, mut unknown) = (0, Vec::new());
        for entry in group {
            let mut files = self.files_with(entry).to_vec();
            files.retain(|file| snapshots.is_none_or(|snapshots| snapshots.contains(file)));
            if !files.is_empty() {
                known_count += 1;
                files_of_neighbours.extend(files);
            } else if entry.pattern.server.is_some() || may_be_a_declared_tool(entry) {
                unknown.push(entry);
            }
        }
        files_of_neighbours.sort_unstable();
        files_of_neighbours.dedup();
        let is_mostly_known = known_count >= unknown.len();

        let mut found = Vec::new();
        for entry in unknown {
            let name = &entry.pattern.name;
            let nearest = match self.files_by_server.get(&server) {
                Some(files) => self.nearest_in(snapshots.unwrap_or(files), name),
                None if is_mostly_known => self.nearest_in(&files_of_neighbours, name),
                None if could_be_a_word(name) => None,
                None => self.misspelt_as(name),
            };
            let Some(nearest) = nearest else { continue };
            // A plain word with no prefix may be a client's own tool, such as `bash`.
            if server.is_empty() && could_be_a_word(name) && strsim::osa_distance(name, &nearest.0) > 1 {
                continue;
            }
            let range = source.file.range(entry.span);
            found.push(UnknownName {
                name: name.clone(),
                range,
                nearest,
                is_of_snapshot: snapshots.is_some(),
            });
        }
        found
    }
}

/// False for the tools of a provider, and for those of Claude Code and its like, which start with a capital.
fn may_be_a_declared_tool(entry: &ListEntry) -> bool {
    let name = entry.pattern.name.as_str();
    name.starts_with(char::is_lowercase) && !HOSTED_TOOLS.contains(&name)
}

/// The entries that name one tool, grouped by their list and their prefix. In a file of `uses`, a name with a client's
/// prefix counts wherever it stands.
fn entry_groups(source: &Source, is_in_uses: bool) -> Vec<Vec<ListEntry>> {
    let mut entries = list_entries(source);
    if is_in_uses {
        let listed = FxHashSet::from_iter(entries.iter().map(|entry| entry.span.start));
        for (span, pattern) in patterns_in_text(source.text()) {
            if span.of(source.text()).starts_with("mcp__") && !listed.contains(&span.start) {
                entries.push(ListEntry {
                    pattern,
                    span,
                    list: usize::MAX,
                    is_denied: false,
                    may_declare: false,
                });
            }
        }
    }
    let mut groups: FxHashMap<_, Vec<ListEntry>> = FxHashMap::default();
    for entry in entries {
        let is_declaration = entry.may_declare && entry.pattern.server.is_none();
        if !entry.pattern.is_wildcard() && !is_declaration {
            groups.entry((entry.list, entry.pattern.server.clone())).or_default().push(entry);
        }
    }
    groups.into_values().collect()
}

/// Source code may declare a tool in a way that is not read.
fn drop_names_in_code(unknown: &mut Vec<UnknownName>, context: &Context<'_>) -> Result<(), Error> {
    let in_doubt = unknown.iter().filter(|unknown| !unknown.is_of_snapshot);
    let symbols: Vec<Symbol> = in_doubt.map(|unknown| Symbol::tool(&unknown.name)).collect();
    if symbols.is_empty() {
        return Ok(());
    }
    let (searcher, settings) = (Searcher::new(symbols), &context.policy.settings);
    let is_wanted =
        |path: &str| SourceKind::of(path).is_code() && !is_fixture(path) && !settings.uses.matches(path);
    let (positions, _) = scan(context.new, &|bytes| searcher.may_match(bytes), &is_wanted, &|source| {
        Some(searcher.tools_named(source.text()))
    })?;
    let in_code = FxHashSet::from_iter(positions.concat().into_iter().map(|at| searcher.symbol(at).name()));
    unknown.retain(|unknown| unknown.is_of_snapshot || !in_code.contains(unknown.name.as_str()));
    Ok(())
}

/// Adds each finding to the analysis that has the nearest name, and gives notes for the report.
pub fn check_allow_lists(analyses: &mut [FileAnalysis], context: &Context<'_>) -> Result<Vec<String>, Error> {
    if analyses.is_empty() {
        return Ok(Vec::new());
    }
    let settings = &context.policy.settings;
    let is_wanted = |path: &str| {
        let is_left_alone = SourceKind::of(path).is_code()
            || is_fixture(path)
            || is_history(path)
            || is_not_ours_to_edit(path);
        settings.uses.matches(path) || (is_searched(path, settings) && !is_left_alone)
    };
    let has_sign =
        |bytes: &[u8]| SIGNS_OF_A_LIST.iter().any(|sign| memmem::find(bytes, sign.as_bytes()).is_some());
    let known = KnownTools::of(analyses);
    let (unknown, unread) = scan(context.new, &has_sign, &is_wanted, &|source| {
        let groups = entry_groups(source, settings.uses.matches(source.path()));
        Some(Vec::from_iter(groups.iter().flat_map(|group| known.unknown_among(group, source))))
    })?;
    let mut unknown: Vec<UnknownName> = unknown.into_iter().flatten().collect();
    drop_names_in_code(&mut unknown, context)?;

    for UnknownName { name, range, nearest: (meant, position), .. } in unknown {
        let summary =
            format!("`{}` matches no tool; the nearest is `{}`", clip(&name, 200), clip(&meant, 200));
        let fact = Fact::new(Rule::StaleReference, Wording::Whole(summary)).values(name.as_str(), meant);
        let mention = Mention::new(range, MentionKind::List);
        let stale = Stale { mention, fact: Arc::new(fact), is_from_search: true };
        let analysis = &mut analyses[position];
        analysis.findings.extend(analysis.stale_finding(stale_target(&name, &[]), stale, context));
    }
    for analysis in analyses {
        analysis.sort();
    }
    let Some(first) = unread.first() else { return Ok(Vec::new()) };
    Ok(vec![format!(
        "{} could not be searched for allow-lists (first: {first})",
        count(unread.len(), "file")
    )])
}
