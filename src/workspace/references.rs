//! Tools whose schema is in another file, and that file has changed. The reference is not
//! followed, so all that can be said is that something changed.

use std::collections::BTreeMap;

use aho_corasick::AhoCorasick;

use super::{ChangedFile, data_files, read_file};
use crate::analysis::{Source, Versions};
use crate::contract::is_reference;
use crate::dialects::Tool;
use crate::diff::Delta;
use crate::git::{Repo, beside};
use crate::rules::Rule;
use crate::syntax::{Node, canonical};

const SCHEMA_WORDS: [&str; 8] = ["properties", "type", "$ref", "enum", "anyOf", "oneOf", "allOf", "const"];

/// The old and the new data of each changed file that could be a schema; `None` where it is not known.
#[derive(Default)]
pub struct ChangedTargets(BTreeMap<String, Option<[serde_json::Value; 2]>>);

/// Every reference to another file under `node`, with the file and the pointer into it.
fn references<'t>(node: Node<'t>, from: &str, found: &mut Vec<(Node<'t>, String, &'t str)>) {
    if let Some(text) = node.as_str().filter(|_| is_reference(node) || node.key_text() == "$ref") {
        let (file, pointer) = text.split_once('#').unwrap_or((text, ""));
        let file = file.strip_prefix("file://").unwrap_or(file);
        let target = beside(from, file).filter(|_| !file.is_empty() && !file.contains("://"));
        found.extend(target.map(|target| (node, target, pointer)));
    }
    node.entries().map(|entry| entry.1).chain(node.items()).for_each(|inner| references(inner, from, found));
}

impl ChangedTargets {
    /// Takes note of the file if it could be a schema, and its data has changed.
    pub fn consider(&mut self, file: &ChangedFile) {
        let Some(old) =
            file.old.as_deref().filter(|old| super::is_data_file(&file.path) && !old.is_tool_file())
        else {
            return;
        };
        let data = |source: &Source| Some(source.parsed().ok()?.tree.stream().items().next()?.to_value());
        let old = SCHEMA_WORDS.iter().any(|word| old.text().contains(word)).then(|| data(old)).flatten();
        let Some(old) = old.filter(could_be_schema) else { return };
        let new = file.new.as_deref().and_then(data).unwrap_or_default();
        if canonical(&old) != canonical(&new) {
            self.0.insert(file.path.clone(), Some([old, new]));
        }
    }

    fn has_changed(&self, file: &str, pointer: &str) -> bool {
        let Some(Some(sides)) = self.0.get(file) else { return self.0.contains_key(file) };
        let [old, new] = sides.each_ref().map(|side| side.pointer(pointer).map(canonical));
        old != new || old.is_none_or(|part| part.contains("\"$ref\""))
    }

    /// The tool files that may refer to a changed file, directly or through other schemas.
    pub fn find_referrers(&mut self, repo: &Repo) -> Vec<String> {
        let mut referrers = Vec::new();
        let mut searched = 0;
        while searched < self.0.len() {
            searched = self.0.len();
            let Ok(finder) = AhoCorasick::new(self.0.keys().filter_map(|path| path.rsplit('/').next()))
            else {
                break;
            };
            for file in data_files(&repo.root) {
                let source = read_file(&file).ok().flatten().filter(|source| finder.is_match(source.text()));
                let Some((path, parsed)) = repo.relative(&file).zip(source.and_then(|s| s.parsed().ok()))
                else {
                    continue;
                };
                let mut found = Vec::new();
                references(parsed.tree.stream(), &path, &mut found);
                match found.iter().any(|(_, target, pointer)| self.has_changed(target, pointer)) {
                    true if parsed.tools.is_empty() => _ = self.0.entry(path).or_insert(None),
                    true => referrers.push(path),
                    false => {}
                }
            }
        }
        referrers
    }

    /// One cause for each tool that referred, and still refers, to something that has changed.
    pub fn causes(&self, versions: &Versions) -> Vec<(Tool, Delta)> {
        let cause = |tool: &Tool| {
            let mut found = Vec::new();
            let mut open = vec![versions.new.node(tool.entry)];
            // The definitions that tools share stand outside them.
            let (refs, mut seen) = (
                crate::contract::Refs::new(crate::contract::Links::none(versions.new.tree.clone()).into()),
                rustc_hash::FxHashSet::default(),
            );
            while let Some(node) = open.pop() {
                references(node, &versions.path, &mut found);
                crate::contract::refs_in(node, &mut |local| {
                    let target = refs.resolve(local, node).filter(|target| seen.insert(target.node));
                    open.extend(target.map(|target| versions.new.node(target.node)));
                });
            }
            let (node, target, _) = found.into_iter().find(|(node, target, pointer)| {
                self.has_changed(target, pointer) && versions.old.tree.text().contains(node.text())
            })?;
            let delta = Delta::says(Rule::UnprovenChange, format!("refers to `{target}`, which has changed"));
            Some((*tool, Delta { at: Some(node.range()), ..delta }))
        };
        versions.new.tools.iter().filter(|_| !self.0.is_empty()).filter_map(cause).collect()
    }
}

/// A schema, or a mapping of them up to a few levels down.
fn could_be_schema(value: &serde_json::Value) -> bool {
    fn within(value: &serde_json::Value, depth: usize) -> bool {
        let is_type =
            |name: &serde_json::Value| name.as_str().and_then(crate::contract::Types::named).is_some();
        value.as_object().is_some_and(|map| {
            map.iter().any(|(key, inner)| match key.as_str() {
                "type" => is_type(inner) || inner.as_array().is_some_and(|names| names.iter().any(is_type)),
                key => SCHEMA_WORDS.contains(&key) || (depth > 0 && within(inner, depth - 1)),
            })
        })
    }
    within(value, 3)
}
