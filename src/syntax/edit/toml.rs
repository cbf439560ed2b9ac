//! Carries out a script on TOML. toml_edit keeps the comments and the spelling of what stays, and knows which
//! headers a renamed key stands in.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Key, Table, Value};

use super::entry::omitted;
use super::toml_entries::{self, Entry};
use super::{Content, DIRECTIVE, Fresh, Script};
use crate::syntax::{Format, Node, NodeId, NodeMatcher, Tree};
use crate::text::{BOM, Edit, Span, apply_edits, edits_between, line_ending};

/// `None` if TOML cannot say it, as with a null, or if writing would change anything else in the file.
pub(super) fn write<'t>(script: &Script<'t>, old: &'t Tree, new: &'t Tree) -> Option<Vec<Edit>> {
    let mut splices = script.splices.clone();
    splices.sort_by_key(|splice| splice.span);
    splices.dedup();
    if script.insertions.is_empty() && script.removals.is_empty() && script.replacements.is_empty() {
        return Some(splices);
    }
    let text = apply_edits(new.text(), &splices)?;
    let mut document = parse(&text)?;
    // toml_edit puts dotted keys with one prefix together, and spells a key alike in all its headers.
    if print_like(&document, &text) != text {
        return None;
    }
    let editor = Editor::new(script, old, new);
    let root = match new.stream().items().next() {
        Some(root) if script.removals.contains(&root.id) => Item::Table(Table::new()),
        Some(root) => editor.edited(root, std::mem::take(document.as_item_mut()))?,
        None => editor.item_of(script.insertions.get(&new.stream().id)?.first()?)?,
    };
    *document.as_item_mut() = Item::Table(root.into_table().ok()?);
    let result = print_like(&document, &text);
    keeps_comments(old, new, &result).then(|| edits_between(new.text(), &result))
}

fn parse(text: &str) -> Option<DocumentMut> {
    text.trim_start_matches(BOM).replace("\r\n", "\n").parse().ok()
}

/// With the BOM, the line ends and the last line break of `model`.
fn print_like(document: &DocumentMut, model: &str) -> String {
    let mut text = document.to_string();
    if !model.trim_start_matches(BOM).is_empty() && !model.ends_with('\n') && text.ends_with('\n') {
        text.pop();
    }
    if model.starts_with(BOM) {
        text.insert_str(0, BOM);
    }
    text.replace('\n', line_ending(model).unwrap_or("\n"))
}

/// A comment that came with a removed entry may go with it. One that the baseline has too may not.
fn keeps_comments(old: &Tree, new: &Tree, result: &str) -> bool {
    let kept: FxHashSet<&str> =
        result.lines().filter_map(|line| Some(line[line.rfind('#')?..].trim())).collect();
    new.comments_in(Span::new(0, new.text().len())).into_iter().all(|span| {
        let comment = span.of(new.text()).trim();
        let is_kept = comment.rfind('#').is_some_and(|at| kept.contains(&comment[at..]));
        is_kept || !(comment.contains(DIRECTIVE) || old.text().contains(comment))
    })
}

struct Editor<'s, 't> {
    script: &'s Script<'t>,
    old: &'t Tree,
    new: &'t Tree,
    /// `None` if the old file is not TOML.
    old_document: Option<DocumentMut>,
    matcher: NodeMatcher<'t>,
    /// The collections that have an edit somewhere inside.
    touched: FxHashSet<NodeId>,
}

impl<'s, 't> Editor<'s, 't> {
    fn new(script: &'s Script<'t>, old: &'t Tree, new: &'t Tree) -> Self {
        let mut touched: FxHashSet<NodeId> = script.insertions.keys().copied().collect();
        for &id in script.insertions.keys().chain(&script.removals).chain(script.replacements.keys()) {
            touched.extend(new.node(id).ancestors().map(|outer| outer.id));
        }
        let old_document = if old.format() == Format::Toml { parse(old.text()) } else { None };
        Self { script, old, new, old_document, matcher: NodeMatcher::new(new), touched }
    }

    /// `item` is what toml_edit has for `node`.
    fn edited(&self, node: Node<'t>, mut item: Item) -> Option<Item> {
        if let Some(content) = self.script.replacements.get(&node.id) {
            return toml_entries::in_place_of(self.item_of(content)?, &item);
        }
        if !self.touched.contains(&node.id) || node.is_scalar() {
            return Some(item);
        }
        let (current, spacing) = toml_entries::take(&mut item);
        let mut insertions = self.insertions_into(node)?;
        let mut entries = Vec::new();
        for (position, (child, mut entry)) in node.children().zip(current).enumerate() {
            entries.extend(insertions.remove(&position).unwrap_or_default());
            if self.script.removals.contains(&child.id) {
                continue;
            }
            if let Some(content) = child.key().and_then(|key| self.script.replacements.get(&key.id)) {
                entry.rename(self.item_of(content)?.as_str()?);
            }
            let edited = self.edited(child, entry.item.clone())?;
            entry.set_item(edited);
            entries.push(entry);
        }
        entries.extend(insertions.into_values().flatten());
        toml_entries::put(item, entries, &spacing)
    }

    /// The new entries of a collection, by how many of its present ones stand before them.
    fn insertions_into(&self, collection: Node<'t>) -> Option<BTreeMap<usize, Vec<Entry>>> {
        let mut contents: Vec<&Content<'t>> =
            self.script.insertions.get(&collection.id).into_iter().flatten().collect();
        contents.sort_by_key(|content| content.old().map(|node| node.id));
        let mut entries: BTreeMap<usize, Vec<Entry>> = BTreeMap::new();
        for content in contents {
            let (position, key) = match content {
                Content::Old { node, .. } => {
                    (self.matcher.gap_of(*node, collection), self.key_of(*node, collection))
                }
                Content::Made { key, after, .. } => {
                    let before =
                        after.and_then(|after| collection.children().position(|child| child == after));
                    (before.map_or(usize::MAX, |position| position + 1), key.as_deref().map(Key::new))
                }
            };
            let mut entry = Entry::inserted(key, self.item_of(content)?);
            // A comment that outlived its entry is not written a second time.
            entry.drop_comments_above(|comment| {
                self.new.text().matches(comment).count() >= self.old.text().matches(comment).count()
            });
            entries.entry(position).or_default().push(entry);
        }
        Some(entries)
    }

    /// The key of an old entry, with its comments if it goes to the same kind of table.
    fn key_of(&self, node: Node<'t>, into: Node<'t>) -> Option<Key> {
        let name = node.key()?.text();
        if node.in_flow() == into.is_flow_collection()
            && let Some(table) = self.old_item(node.parent()?).and_then(Item::as_table_like)
        {
            return table.key(name).cloned();
        }
        Some(Key::new(name))
    }

    /// What toml_edit has for a node of the old file.
    fn old_item(&self, node: Node<'_>) -> Option<&Item> {
        if !std::ptr::eq(node.tree, self.old) || node.is_key() {
            return None;
        }
        if node == node.document() {
            return self.old_document.as_ref().map(DocumentMut::as_item);
        }
        let parent = node.parent()?;
        match node.key() {
            Some(key) => self.old_item(parent)?.get(key.text()),
            None => self.old_item(parent)?.get(parent.position_of(node)?),
        }
    }

    fn item_of(&self, content: &Content<'t>) -> Option<Item> {
        let (node, only) = match content {
            Content::Old { node, only } => (*node, &only[..]),
            Content::Made { value: Fresh::Copy(node), .. } => (*node, &[][..]),
            Content::Made { value, .. } => return fresh_value(value).map(Item::Value),
        };
        let item = match self.old_item(node) {
            Some(item) => item.clone(),
            None => Item::Value(json_value(&node.to_value())?),
        };
        copied(node, item, &omitted(node, only))
    }
}

/// An item of another document, without the entries that are left out and without its place in that document.
fn copied(node: Node<'_>, mut item: Item, left_out: &FxHashSet<NodeId>) -> Option<Item> {
    if node.is_scalar() || (item.is_value() && left_out.is_empty()) {
        return Some(item);
    }
    if let Item::Table(table) = &mut item {
        table.set_position(None);
    }
    let (all, spacing) = toml_entries::take(&mut item);
    let mut entries = Vec::new();
    for (child, mut entry) in node.children().zip(all) {
        if !left_out.contains(&child.id) {
            entry.item = copied(child, entry.item, left_out)?;
            entries.push(entry);
        }
    }
    toml_entries::put(item, entries, &spacing)
}

fn fresh_value(fresh: &Fresh<'_>) -> Option<Value> {
    match fresh {
        Fresh::Value(value) => json_value(value),
        Fresh::Copy(node) => json_value(&node.to_value()),
        Fresh::List(items) => items.iter().map(fresh_value).collect::<Option<Array>>().map(Value::Array),
        Fresh::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| Some((key.as_str(), fresh_value(value)?)));
            entries.collect::<Option<InlineTable>>().map(Value::InlineTable)
        }
    }
}

fn json_value(value: &serde_json::Value) -> Option<Value> {
    use serde_json::Value as Json;

    match value {
        Json::Null => None,
        Json::Bool(flag) => Some((*flag).into()),
        Json::Number(number) => number.as_i64().map(Value::from).or(number.as_f64().map(Value::from)),
        Json::String(text) => Some(text.into()),
        Json::Array(items) => items.iter().map(json_value).collect::<Option<Array>>().map(Value::Array),
        Json::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| Some((key.as_str(), json_value(value)?)));
            entries.collect::<Option<InlineTable>>().map(Value::InlineTable)
        }
    }
}
