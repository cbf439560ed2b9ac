//! Which tools of a snapshot the agent uses, by the files that `uses` in the settings names.
//!
//! A tool that is wrongly taken for unused could break in silence. So wherever a name could mean a tool, it does.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use globset::{Glob, GlobSet};
use rustc_hash::FxHashSet;

use super::search::snapshots_in;
use super::servers::{normalized, server_names};
use super::tool_patterns::{ToolPattern, list_entries, patterns_in_text};
use crate::dialects::ToolFile;
use crate::error::Error;
use crate::files::{FileTree, Lookup, Source};
use crate::settings::{FILE_NAME, Patterns, Settings};

#[derive(Default)]
pub struct UsedTools {
    /// The `uses` that it was read for.
    files: Patterns,
    /// The entries of allow-lists.
    listed: FxHashSet<ToolPattern>,
    /// All other words.
    written: FxHashSet<ToolPattern>,
    /// The normalized names of all snapshots.
    known_servers: FxHashSet<String>,
    /// Whether every tool counts as used, as when some of the files are missing.
    selects_all: bool,
    /// What a report should say of the files.
    pub notes: Vec<String>,
}

impl UsedTools {
    /// `changed` are the paths that differ from the baseline.
    pub fn read(files: &dyn FileTree, settings: &Settings, changed: &BTreeSet<String>) -> Self {
        let mut used = Self { files: settings.uses.clone(), ..Self::default() };
        if let Err(error) = used.add_files(files, settings, changed) {
            used.give_up(&format!("its files could not be searched ({error})"));
        }
        used
    }

    /// For a report that leaves no tool out.
    pub fn all() -> Self {
        Self { selects_all: true, ..Self::default() }
    }

    fn give_up(&mut self, cause: &str) {
        self.selects_all = true;
        self.notes.push(format!("`uses` in {FILE_NAME}: {cause}, so every tool counts as used"));
    }

    fn add_files(
        &mut self,
        files: &dyn FileTree,
        settings: &Settings,
        changed: &BTreeSet<String>,
    ) -> Result<(), Error> {
        let mut paths = Vec::new();
        for path in paths_matching(files, &settings.uses)? {
            match files.lookup(&path, &mut Vec::new())? {
                Lookup::Absent(_) => continue,
                Lookup::File(source) if source.defect().is_none() => self.add_file(&source),
                Lookup::File(_) | Lookup::Outside => self.give_up(&format!("{path} could not be read")),
            }
            paths.push(path);
        }
        for pattern in settings.uses.each() {
            if paths.iter().any(|path| pattern.matches(path)) {
                continue;
            }
            let cause = format!("`{pattern}` matches no file");
            // Files that this change moved away may still be in use.
            if paths.is_empty() || changed.iter().any(|path| pattern.matches(path)) {
                self.give_up(&cause);
            } else {
                self.notes.push(format!("`uses` in {FILE_NAME}: {cause}"));
            }
        }
        for snapshot in snapshots_in(files, settings)? {
            self.known_servers.extend(server_names(&snapshot));
        }
        Ok(())
    }

    fn add_file(&mut self, source: &Source) {
        let mut entry_starts = FxHashSet::default();
        for entry in list_entries(source) {
            entry_starts.insert(entry.span.start);
            if !entry.is_denied {
                self.listed.insert(entry.pattern);
            }
        }
        for (span, pattern) in patterns_in_text(source.text()) {
            if entry_starts.contains(&span.start) {
                continue;
            }
            let is_meant_for_client = span.of(source.text()).starts_with("mcp_");
            if is_meant_for_client {
                self.listed.insert(pattern);
            } else {
                self.written.insert(pattern);
            }
        }
    }

    /// Whether an edit of this file could change which tools are used.
    pub fn depends_on(&self, path: &str) -> bool {
        self.files.matches(path)
    }

    /// `versions` are the old and the new version of one snapshot.
    pub fn of_snapshot(&self, versions: [&ToolFile; 2]) -> ToolSelection {
        let own_names: FxHashSet<String> = versions.into_iter().flat_map(server_names).collect();
        let is_own = |server: &str| own_names.contains(&normalized(server));
        let is_named_in_lists =
            self.listed.iter().filter_map(|pattern| pattern.server.as_deref()).any(is_own);

        let mut names = FxHashSet::default();
        for (patterns, is_listed) in [(&self.listed, true), (&self.written, false)] {
            for pattern in patterns {
                let applies = match pattern.server.as_deref() {
                    None => true,
                    Some(server) if is_own(server) => true,
                    Some(server) if self.known_servers.contains(&normalized(server)) => {
                        !is_listed && !pattern.is_wildcard()
                    }
                    // The client may know this snapshot's server by another name, unless it uses the snapshot's own.
                    Some(_) if is_listed => !is_named_in_lists || !pattern.is_wildcard(),
                    // In a text, `src/*` is no server.
                    Some(_) => !pattern.is_wildcard(),
                };
                if applies {
                    add_readings(pattern, is_listed, &is_own, &mut names);
                }
            }
        }
        if self.selects_all {
            names.insert("*".to_owned());
        }
        ToolSelection::of(names)
    }
}

/// With those that are links, and those that were deleted from the work tree.
fn paths_matching(files: &dyn FileTree, patterns: &Patterns) -> Result<BTreeSet<String>, Error> {
    let found = Mutex::new(BTreeSet::new());
    // The filter collects the paths and rejects each, so that no file is read yet.
    let collect_path = |path: &str| {
        if patterns.matches(path) {
            found.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        }
        false
    };
    files.scan(&collect_path, &|_, _| {})?;
    Ok(found.into_inner().unwrap_or_default())
}

/// Adds each name of a tool that the pattern could stand for.
fn add_readings(
    pattern: &ToolPattern,
    is_listed: bool,
    is_own_server: &dyn Fn(&str) -> bool,
    names: &mut FxHashSet<String>,
) {
    /// A longer word is no name of a tool, even with a prefix.
    const MAX_NAME_BYTES: usize = 256;
    let name = pattern.name.as_str();
    if name.len() > MAX_NAME_BYTES {
        return;
    }
    names.insert(name.to_owned());
    if let Some(server) = &pattern.server {
        // The tool's own name may hold the separator, and a text may say `read_file/write_file`.
        names.extend(["__", "/", ":"].map(|separator| format!("{server}{separator}{name}")));
        if !is_listed {
            names.insert(server.clone());
        }
    }
    // OpenCode selects a server with `shop*`.
    if is_listed && name.strip_suffix('*').is_some_and(is_own_server) {
        names.insert("*".to_owned());
    }
    // Some clients join the server and the tool with one character: `shop_refund`, `functions.refund`.
    for (offset, separator) in name.match_indices(['_', '-', '.']) {
        let (prefix, rest) = (&name[..offset], &name[offset + 1..]);
        let may_be_any_prefix = (is_listed || separator == ".") && !pattern.is_wildcard();
        if may_be_any_prefix || is_own_server(prefix) {
            names.insert(rest.to_owned());
        }
    }
}

/// The tools of one snapshot that are in use.
pub struct ToolSelection {
    names: FxHashSet<String>,
    /// `None` if they could not be compiled. Every tool is then selected.
    wildcards: Option<GlobSet>,
}

impl ToolSelection {
    fn of(names: FxHashSet<String>) -> Self {
        let globs = names.iter().filter(|name| name.contains('*')).filter_map(|name| Glob::new(name).ok());
        Self { wildcards: GlobSet::new(Vec::from_iter(globs)).ok(), names }
    }

    pub fn has(&self, tool: &str) -> bool {
        // A name with a space or the like is not one word, so nothing is known of it.
        let is_one_word = tool.chars().all(|c| super::is_name_char(c) || "./:".contains(c));
        !is_one_word
            || self.names.contains(tool)
            || self.names.contains(tool.trim_matches('_'))
            || self.wildcards.as_ref().is_none_or(|wildcards| wildcards.is_match(tool))
    }
}
