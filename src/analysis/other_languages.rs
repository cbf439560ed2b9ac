//! Source that registers MCP tools in a language that is not read. A change to it gets one notice, which fails no
//! gate, so that the report does not say that no contract changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use super::Workspace;
use crate::change::Unread;
use crate::code::{OtherLanguage, folders_of, mentions_mcp};
use crate::files::{Content, FileTree, SourceKind};
use crate::syntax;

/// The key that every snapshot has.
const SNAPSHOT_KEY: &str = "toolwatchSnapshot";

/// What `keep` gives for the wanted files, by path.
fn search<T: Send>(
    files: &dyn FileTree,
    wanted: &(dyn Fn(&str) -> bool + Sync),
    keep: impl Fn(&str, &[u8]) -> Option<T> + Sync,
) -> BTreeMap<String, T> {
    let found = Mutex::new(BTreeMap::new());
    // A search that fails finds less, which costs at most a notice.
    let _ = files.scan(wanted, &|path, content| {
        if let Content::Bytes(bytes) = content
            && let Some(kept) = keep(path, bytes)
        {
            found.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), kept);
        }
    });
    found.into_inner().unwrap_or_default()
}

/// `find_books`, `findBooks` and `FindBooks` are one name, since libraries derive each from the others.
fn folded(text: &[u8]) -> Vec<u8> {
    text.iter().filter(|byte| !matches!(byte, b'_' | b'-')).map(u8::to_ascii_lowercase).collect()
}

fn tool_names_of_snapshot(path: &str, bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    memchr::memmem::find(bytes, SNAPSHOT_KEY.as_bytes())?;
    let tree = syntax::parse(String::from_utf8_lossy(bytes).into_owned(), path).ok()?;
    let root = tree.stream().items().find(|root| root.has(SNAPSHOT_KEY))?;
    Some(root.items_of("tools").filter_map(|tool| Some(folded(tool.str("name")?.as_bytes()))).collect())
}

impl Workspace {
    /// One for each language in which such source changed. It may search the repository, so the editor does not ask.
    pub fn notices_of_other_languages(&self) -> Vec<Unread> {
        let mut by_language: BTreeMap<&str, (&OtherLanguage, Vec<&str>)> = BTreeMap::new();
        for path in self.changed_paths() {
            if let Some(language) = OtherLanguage::of(path)
                && !self.policy().settings.excludes(path)
            {
                by_language.entry(language.name).or_insert((language, Vec::new())).1.push(path);
            }
        }
        by_language.values().filter_map(|(language, changed)| self.notice_of(language, changed)).collect()
    }

    fn notice_of(&self, language: &OtherLanguage, changed: &[&str]) -> Option<Unread> {
        let projects = self.mcp_projects_around(language, changed);
        let is_in_project = |path: &str| folders_of(path).any(|folder| projects.contains(folder));
        let registers = |path: &str, text: &[u8]| {
            (is_in_project(path) || mentions_mcp(text)) && language.has_registration(text)
        };
        let edited = changed.iter().copied().find(|path| {
            let mut versions =
                [self.files(), &self.old().files].into_iter().filter_map(|side| side.read(path).ok()?);
            versions.any(|source| registers(path, source.text().as_bytes()))
        });
        // A project that has nothing to do with MCP is not searched.
        let file = edited.or(changed.iter().copied().find(|path| is_in_project(path)))?;

        let settings = &self.policy().settings;
        let is_wanted = |path: &str| {
            OtherLanguage::of(path).is_some_and(|own| own.name == language.name) && !settings.excludes(path)
        };
        let sources = search(&**self.files(), &is_wanted, |path, text| {
            if registers(path, text) { Some(folded(text)) } else { None }
        });
        let subject = match edited {
            Some(_) => "it registers MCP tools".to_owned(),
            None => format!(
                "it may bear on the MCP tools that {} registers",
                sources.keys().find(|path| is_in_project(path))?
            ),
        };
        if self.has_snapshot_of(&sources) {
            return None;
        }
        Some(Unread { file: file.to_owned(), message: language.notice(&subject), edit: None })
    }

    /// The folders around the changed files that have a manifest which mentions MCP.
    fn mcp_projects_around(&self, language: &OtherLanguage, changed: &[&str]) -> BTreeSet<String> {
        let folders: BTreeSet<&str> = changed.iter().flat_map(|path| folders_of(path)).collect();
        let (mut projects, mut has_manifest) = (BTreeSet::new(), false);
        for &folder in &folders {
            for path in language.manifests_in(folder) {
                let Ok(Some(manifest)) = self.files().read(&path) else { continue };
                has_manifest = true;
                if mentions_mcp(manifest.text().as_bytes()) {
                    projects.insert(folder.to_owned());
                }
            }
        }
        if !has_manifest && language.has_freely_named_manifests() {
            let folder_of = |path: &str| folders_of(path).next().unwrap_or("").to_owned();
            let is_near =
                |path: &str| language.is_freely_named_manifest(path) && folders.contains(&*folder_of(path));
            let found = search(&**self.files(), &is_near, |path, text| {
                if mentions_mcp(text) { Some(folder_of(path)) } else { None }
            });
            projects.extend(found.into_values());
        }
        projects
    }

    /// A snapshot is of this server, and not of someone else's, if the sources name at least half of its tools.
    fn has_snapshot_of(&self, sources: &BTreeMap<String, Vec<u8>>) -> bool {
        let is_named =
            |name: &&Vec<u8>| sources.values().any(|text| memchr::memmem::find(text, name).is_some());
        let snapshots =
            search(&**self.files(), &|path| SourceKind::of(path).is_data(), tool_names_of_snapshot);
        snapshots
            .values()
            .any(|names| !names.is_empty() && names.iter().filter(is_named).count() * 2 >= names.len())
    }
}
