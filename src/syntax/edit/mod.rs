//! Edits to a tree as edits to its text, in the text's own style. Nothing here knows about tools.

mod draft;
mod entry;
mod gaps;
mod indent_style;
mod inline;
mod lines;
mod reindent;
mod replace;
mod slots;
mod toml;
mod toml_entries;
mod verify;

pub use gaps::extent;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use self::indent_style::IndentStyle;
use crate::syntax::{Format, Node, NodeId, NodeMatcher, Tree};
use crate::text::{Edit, Span, indent_of, line_start, starts_line};

/// Opens a comment that is addressed to toolwatch. Such a comment outlives the entry beside it.
pub const DIRECTIVE: &str = "toolwatch:";

/// A value that is put together. Parts that exist somewhere are copied, so that they keep their tags and spelling.
#[derive(Clone)]
pub enum Fresh<'t> {
    Value(Value),
    /// A node of any tree.
    Copy(Node<'t>),
    Map(Vec<(String, Fresh<'t>)>),
    List(Vec<Fresh<'t>>),
}

/// What goes into the new text.
#[derive(Clone)]
pub enum Content<'t> {
    /// An entry of the old text. If `only` lists anything, just what leads to those nodes is taken.
    Old { node: Node<'t>, only: Vec<Node<'t>> },
    /// `after` is the entry to follow, if not the last.
    Made { key: Option<String>, value: Fresh<'t>, after: Option<Node<'t>> },
}

impl<'t> Content<'t> {
    pub fn whole(node: Node<'t>) -> Self {
        Self::Old { node, only: Vec::new() }
    }

    pub fn made(key: Option<&str>, value: impl Into<Value>) -> Self {
        Self::Made { key: key.map(str::to_owned), value: Fresh::Value(value.into()), after: None }
    }

    /// An entry of any tree, without the comments around it.
    pub fn copy(node: Node<'t>, after: Option<Node<'t>>) -> Self {
        Self::Made { key: node.key().map(|key| key.text().to_owned()), value: Fresh::Copy(node), after }
    }

    pub fn into_value(self) -> Fresh<'t> {
        match self {
            Self::Old { node, .. } => Fresh::Copy(node),
            Self::Made { value, .. } => value,
        }
    }

    /// The entry whose text may be copied, and the nodes in it that are wanted.
    fn source(&self) -> Option<(Node<'t>, &[Node<'t>])> {
        match self {
            Self::Old { node, only } => Some((*node, only)),
            Self::Made { key, value: Fresh::Copy(node), .. }
                if key.as_deref() == node.key().map(Node::text) =>
            {
                Some((*node, &[]))
            }
            Self::Made { .. } => None,
        }
    }

    pub fn old(&self) -> Option<Node<'t>> {
        match self {
            Self::Old { node, .. } => Some(*node),
            Self::Made { .. } => None,
        }
    }
}

/// What is to happen to the nodes of the new tree.
#[derive(Default)]
pub struct Script<'t> {
    /// By the collection that they go into.
    pub insertions: BTreeMap<NodeId, Vec<Content<'t>>>,
    pub removals: FxHashSet<NodeId>,
    pub replacements: BTreeMap<NodeId, Content<'t>>,
    pub splices: Vec<Edit>,
    /// The old collection for a new one, which shows what stood between its entries.
    pub counterparts: FxHashMap<NodeId, Node<'t>>,
    /// Whether to write aliases out, for when their anchors have changed.
    pub expands_aliases: bool,
}

impl<'t> Script<'t> {
    /// Sets a key of a mapping. A merged key is overridden, and an alias under the key is replaced.
    pub fn put(&mut self, map: Node<'t>, key: &str, value: impl Into<Value>) {
        match map.target().children().find(|own| own.key_text() == key) {
            Some(own) => _ = self.replacements.insert(own.id, Content::made(None, value)),
            None => self.insertions.entry(map.target().id).or_default().push(Content::made(Some(key), value)),
        }
    }
}

pub struct Writer<'t> {
    old: &'t Tree,
    new: &'t Tree,
    /// An emptied file shows no format of its own, and takes the old one's.
    format: Format,
    matcher: NodeMatcher<'t>,
    old_style: IndentStyle,
    style: IndentStyle,
    /// Where each anchor of the new text is first defined.
    anchors: FxHashMap<&'t str, Node<'t>>,
}

/// The edits of one script, as they are collected.
struct Output<'w, 't> {
    writer: &'w Writer<'t>,
    script: &'w Script<'t>,
    /// Each with the depth of its collection: at one offset, inner text comes first.
    edits: Vec<(Edit, usize)>,
}

impl<'t> Writer<'t> {
    pub fn new(old: &'t Tree, new: &'t Tree) -> Self {
        let mut anchors = FxHashMap::default();
        for (name, node) in new.nodes().filter_map(|node| Some((node.anchor()?, node))) {
            anchors.entry(name).or_insert(node);
        }
        let old_style = IndentStyle::of(old, None);
        let format = if new.is_blank() { old.format() } else { new.format() };
        Self {
            old,
            new,
            format,
            matcher: NodeMatcher::new(new),
            style: IndentStyle::of(new, Some(&old_style)),
            old_style,
            anchors,
        }
    }

    fn style_of(&self, source: Node<'_>) -> &IndentStyle {
        if std::ptr::eq(source.tree, self.new) { &self.style } else { &self.old_style }
    }

    /// Edits in order. One that would overlap an earlier one is left out.
    pub fn write(&self, script: &Script<'t>) -> Vec<Edit> {
        if self.new.format() == Format::Toml {
            return toml::write(script, self.old, self.new).unwrap_or_default();
        }
        let edits = script.splices.iter().map(|splice| (splice.clone(), usize::MAX)).collect();
        let mut output = Output { writer: self, script, edits };
        let is_gone = |node: Node<'_>| script.removals.contains(&node.id);
        let survives = |node: Node<'_>| {
            !is_gone(node)
                && !node
                    .ancestors()
                    .any(|outer| is_gone(outer) || script.replacements.contains_key(&outer.id))
        };
        for (&id, content) in script.replacements.iter().filter(|(id, _)| survives(self.new.node(**id))) {
            output.replace(self.new.node(id), content);
        }
        let emptied = script.removals.iter().filter_map(|&id| Some(self.new.node(id).parent()?.id));
        let collections: std::collections::BTreeSet<NodeId> =
            emptied.chain(script.insertions.keys().copied()).collect();
        for collection in collections.into_iter().map(|id| self.new.node(id)) {
            if survives(collection) && !script.replacements.contains_key(&collection.id) {
                output.rewrite(collection);
            }
        }
        output.finish()
    }
}

impl<'t> Output<'_, 't> {
    fn text(&self) -> &'t str {
        self.writer.new.text()
    }

    /// `text` has LF line ends; the buffer's own are put in here.
    fn edit(&mut self, near: Node<'_>, start: usize, end: usize, text: &str) {
        let edit = Edit::new(start, end, text.replace('\n', self.writer.style.line_ending));
        self.edits.extend((edit.text != edit.span.of(self.text())).then(|| (edit, near.ancestors().count())));
    }

    /// Puts comments that have no room where they belong on lines of their own, above `near`.
    fn hoist(&mut self, near: Node<'t>, comments: &[&str]) {
        let text = self.text();
        let starts = std::iter::once(near).chain(near.ancestors()).map(|node| extent(node).start);
        let Some(start) = starts.into_iter().find(|&start| starts_line(text, start)) else { return };
        let lines: String =
            comments.iter().map(|comment| format!("{}{comment}\n", indent_of(text, start))).collect();
        self.edit(near, line_start(text, start), line_start(text, start), &lines);
    }

    fn finish(mut self) -> Vec<Edit> {
        self.edits.sort_by_key(|(edit, depth)| (edit.span, std::cmp::Reverse(*depth)));
        self.edits.dedup_by(|a, b| a.0 == b.0);
        let mut edits: Vec<Edit> = Vec::new();
        for (edit, _) in self.edits {
            match edits.last_mut() {
                Some(last) if edit.span.start < last.span.end => {}
                // Editors differ on the order of edits that meet.
                Some(last) if edit.span.start == last.span.end => {
                    last.span = Span::new(last.span.start, edit.span.end);
                    last.text += &edit.text;
                }
                _ => edits.push(edit),
            }
        }
        edits
    }
}
