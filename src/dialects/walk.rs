//! One pass over a file's documents, which asks each mapping whether it is a tool.

use rustc_hash::FxHashSet;

use super::place::{self, CollectionKind, lists_tools};
use super::registry::DIALECTS;
use super::tool::Tool;
use super::{context, json_schema, keys, markers, shape};
use crate::contract::{is_reference, provider_files};
use crate::files::file_name;
use crate::syntax::{Node, NodeId};

#[derive(Default)]
pub(super) struct Walk {
    pub tools: Vec<Tool>,
    /// Scalars that stand for tools in another file.
    pub references: Vec<NodeId>,
    /// Entries that may be tools, and that nothing tells from programs or links.
    pub doubtful: Vec<Tool>,
    /// Entries that a dialect with its own syntax has taken, tools or not.
    pub claimed: FxHashSet<NodeId>,
    pub reach: Reach,
}

/// Which collections are taken to hold tools.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Reach {
    /// Those under a key for tools.
    #[default]
    Keys,
    KeysAndRoot,
    Everywhere,
}

/// What the walk has passed through on its way to a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Route {
    /// The outermost YAML alias or merge key.
    via: Option<NodeId>,
    in_schema: bool,
    /// Inside a tool or an agent, only a key for tools holds more of them.
    in_tool: bool,
    /// Below a key for tools, where they may be sorted into groups.
    in_groups: bool,
}

impl Walk {
    /// `root_may_be_tool` is whether a document with a name, a description and typed parameters is one tool.
    pub fn over<'t>(documents: impl Iterator<Item = Node<'t>>, reach: Reach, root_may_be_tool: bool) -> Self {
        let mut walk = Self { reach, ..Self::default() };
        for root in documents {
            if !place::is_lookalike(root, "", root) {
                walk.search_document(root, root_may_be_tool);
            }
        }
        walk
    }

    fn search_document(&mut self, root: Node<'_>, root_may_be_tool: bool) {
        self.take_own_syntax(root);
        self.references.extend(provider_files(root).map(|item| item.id));
        let kind_around_root = match markers::marker_of("", root) {
            Some(marker) => CollectionKind::Marked(marker),
            None if root_may_be_tool && shape::is_one_tool(root) => CollectionKind::Tools,
            None => CollectionKind::Plain,
        };
        if self.claimed.contains(&root.id) || self.take(root, "", kind_around_root, Route::default()) {
            return;
        }
        if self.reach == Reach::Keys || root.has("apiVersion") || keys::is_surely_schema(root) {
            return self.search_entries(root, CollectionKind::Plain, Route::default());
        }
        // A file named for functions is as often a spreadsheet's or a cloud's.
        let in_groups = context::is_among_tools(file_name(root.file().path()));
        // Beside a key `tools`, the root's other entries are mostly settings and shared schemas.
        let has_tools_key = root.get("tools").is_some_and(|tools| !tools.is_scalar());
        let kind = if has_tools_key { CollectionKind::LikelyTools } else { CollectionKind::Tools };
        self.search_entries(root, kind, Route { in_groups, ..Route::default() });
    }

    /// Takes the tools of the first dialect with its own syntax that finds any in this mapping.
    pub fn take_own_syntax(&mut self, holder: Node<'_>) {
        let is_document = holder == holder.document();
        for dialect in DIALECTS {
            let Some(syntax) = dialect.own_syntax() else { continue };
            if !is_document && syntax.nests_at.is_none() {
                continue;
            }
            let entries = (syntax.entries)(holder);
            for &entry in &entries {
                // An entry with a JSON Schema is read as that, whatever its neighbours are.
                if !json_schema::is_tool(entry, false) && !json_schema::is_keyed_tool(entry.key_text(), entry)
                {
                    self.claimed.insert(entry.id);
                    self.tools.extend(dialect.tool_at(entry));
                }
            }
            if !entries.is_empty() {
                return;
            }
        }
    }

    /// Takes `entry` if it is a tool. `key` is the entry's own, and `kind` is that of its collection.
    pub fn take(&mut self, entry: Node<'_>, key: &str, kind: CollectionKind, route: Route) -> bool {
        if !is_tool(entry, key, kind, route) {
            return false;
        }
        let Some(tool) = tool_in(entry, kind, route) else { return false };
        self.tools.push(tool);
        for (key, value) in entry.tree.node(tool.body).entries() {
            let may_hold_tools = lists_tools(key) || !(value.is_scalar() || keys::is_contract_key(key));
            if may_hold_tools && !place::is_lookalike(entry, key, value) {
                self.search_value(key, value, Route { in_tool: true, in_groups: false, ..route });
            }
        }
        true
    }

    /// Searches `value`, which stands under `key` and is no tool of the collection around it.
    fn search_value(&mut self, key: &str, value: Node<'_>, mut route: Route) {
        if may_refer_to_tools(key)
            && !route.in_schema
            && let Some(reference) = reference_in(value)
        {
            return self.references.push(reference);
        }
        if route.in_groups && (keys::holds_schemas(key) || keys::is_contract_key(key)) {
            route.in_groups = false;
        }
        let kind = self.kind_of(key, value, route);
        route.in_schema |= keys::holds_schemas(key);
        route.in_groups |= kind.is_for_tools() && lists_tools(key);
        // `tool:` holds one tool as often as a map of them.
        let is_one_entry = kind.is_callable() && keys::tool_name(value).is_some();
        if !is_one_entry {
            self.search_entries(value, kind, route);
        } else if !self.take(value, "", kind, route) {
            self.search_entries(value, CollectionKind::Plain, route);
        }
    }

    fn kind_of(&self, key: &str, collection: Node<'_>, route: Route) -> CollectionKind {
        let by_key = CollectionKind::under(key, collection, route.in_schema);
        if route.in_schema {
            return by_key;
        }
        match by_key {
            CollectionKind::Functions if route.in_groups => CollectionKind::Tools,
            CollectionKind::Plain if self.reach == Reach::Everywhere && !route.in_tool => {
                let is_part_of_tool = keys::is_contract_key(key)
                    || keys::is_surely_schema(collection)
                    || keys::is_described(collection);
                if is_part_of_tool { by_key } else { CollectionKind::Tools }
            }
            CollectionKind::Plain if route.in_groups && !keys::is_surely_schema(collection) => {
                CollectionKind::LikelyTools
            }
            _ => by_key,
        }
    }

    pub fn search_entries(&mut self, collection: Node<'_>, kind: CollectionKind, route: Route) {
        let is_root = collection.parent().is_some_and(|parent| parent.parent().is_none());
        let follows_references = kind.is_callable()
            && !route.in_schema
            && if is_root { collection.is_list() } else { may_refer_to_tools(collection.key_text()) };
        let mut has_tool = false;
        // The mappings that are no tool by themselves, and hold none.
        let mut leftovers = Vec::new();
        for (key, value) in collection.entries().chain(collection.items().map(|item| ("", item))) {
            if follows_references && let Some(reference) = reference_in(value) {
                self.references.push(reference);
                continue;
            }
            let is_plain_scalar = value.is_scalar() && !is_reference(value);
            if is_plain_scalar
                || self.claimed.contains(&value.id)
                || place::is_lookalike(collection, key, value)
            {
                continue;
            }
            if !is_root && !key.is_empty() && is_nesting_key(key) {
                self.take_own_syntax(collection);
            }
            let route = Route { via: route.via.or_else(|| alias_to(collection, value)), ..route };
            // A tool may be called `list_tools`, but only in a collection of tools.
            let may_be_tool = !lists_tools(key) || (kind.is_callable() && !is_root);
            if may_be_tool && self.take(value, key, kind, route) {
                has_tool = true;
                continue;
            }
            let count_before = self.tools.len();
            self.search_value(key, value, route);
            let is_keyed_by_name = kind.is_for_tools() || matches!(kind, CollectionKind::LikelyTools);
            if may_be_tool
                && value.is_map()
                && (key.is_empty() || is_keyed_by_name)
                && self.tools.len() == count_before
            {
                leftovers.push((key, value, route));
            }
        }
        // Beside a tool, an entry that may be one is one.
        for (key, entry, route) in leftovers {
            let body = json_schema::body_of(entry);
            if has_tool {
                if shape::may_be_tool(key, body) || json_schema::is_tool(entry, true) {
                    self.tools.extend(tool_in(entry, kind, route));
                }
                continue;
            }
            let is_doubtful = match kind {
                CollectionKind::Tools | CollectionKind::Marked(_) => shape::may_be_tool(key, body),
                CollectionKind::LikelyTools => shape::is_described_template(key, body),
                _ => false,
            };
            if is_doubtful {
                self.doubtful.extend(tool_in(entry, kind, route));
            }
        }
    }
}

fn is_tool(entry: Node<'_>, key: &str, kind: CollectionKind, route: Route) -> bool {
    if !entry.is_map() {
        return false;
    }
    let has_shape_of_tool = match kind {
        CollectionKind::Never => return false,
        CollectionKind::Plain if route.in_tool => return false,
        CollectionKind::Marked(marker) if marker.is_certain => return true,
        CollectionKind::Plain | CollectionKind::Functions => false,
        CollectionKind::LikelyTools => shape::is_typed_tool(key, json_schema::body_of(entry)),
        CollectionKind::Tools | CollectionKind::Marked(_) => shape::is_tool(key, json_schema::body_of(entry)),
    };
    has_shape_of_tool
        || json_schema::is_tool(entry, kind.is_callable())
        || (!route.in_schema && json_schema::is_keyed_tool(key, entry))
}

/// The tool at `entry`, with what its collection and the route to it say.
fn tool_in(entry: Node<'_>, kind: CollectionKind, route: Route) -> Option<Tool> {
    let mut tool = json_schema::tool_at(entry)?;
    if let CollectionKind::Marked(marker) = kind {
        tool.convention = marker.convention;
    }
    tool.via = route.via.unwrap_or(tool.via);
    Some(tool)
}

/// The alias or the `<<` through which the collection has this entry.
fn alias_to(collection: Node<'_>, entry: Node<'_>) -> Option<NodeId> {
    if collection.is_alias() {
        return Some(collection.id);
    }
    if entry.parent() == Some(collection) {
        return None;
    }
    collection.merge_entry().map(|merge| merge.id)
}

/// The scalar with which `node` points at another file.
fn reference_in(node: Node<'_>) -> Option<NodeId> {
    if is_reference(node) {
        return Some(node.id);
    }
    let reference = node.get("$ref")?;
    let is_local = reference.as_str()?.starts_with('#');
    if is_local || node.has("name") { None } else { Some(reference.id) }
}

/// Whether a reference under this key stands for tools. Under `tool` it may name a program.
fn may_refer_to_tools(key: &str) -> bool {
    key != "tool" && lists_tools(key)
}

/// Whether a dialect's tools may stand under this key at any depth.
fn is_nesting_key(key: &str) -> bool {
    DIALECTS.iter().any(|dialect| dialect.own_syntax().is_some_and(|syntax| syntax.nests_at == Some(key)))
}
