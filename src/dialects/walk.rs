//! One pass over a file's documents, which asks each mapping whether it is a tool.

use rustc_hash::FxHashSet;

use super::place::{self, Place, lists_tools};
use super::registry::DIALECTS;
use super::{Tool, json_schema, shape};
use crate::contract::{is_reference, provider_files};
use crate::syntax::{Node, NodeId};

#[derive(Default)]
pub(super) struct Walk {
    pub tools: Vec<Tool>,
    /// Scalars that stand for tools in another file.
    pub references: Vec<NodeId>,
    /// Entries that may be tools, and that nothing tells from programs or links.
    pub doubtful: Vec<Tool>,
    /// Entries that a dialect has taken, tools or not.
    pub claimed: FxHashSet<NodeId>,
    pub reach: Reach,
}

/// Where tools are read by shape.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Reach {
    Nowhere,
    #[default]
    Keys,
    KeysAndRoot,
    Everywhere,
}

/// What the walk has passed through.
#[derive(Clone, Copy, Default)]
pub(super) struct Route {
    via: Option<NodeId>,
    in_schema: bool,
    /// Inside a tool or an agent, only a place for tools holds more of them.
    in_tool: bool,
}

/// The scalar with which `node` points at another file.
fn reference_of(node: Node<'_>) -> Option<NodeId> {
    let by_key =
        || node.get("$ref").filter(|value| value.as_str().is_some_and(|text| !text.starts_with('#')));
    is_reference(node).then_some(node).or_else(|| by_key().filter(|_| !node.has("name"))).map(|node| node.id)
}

/// Whether a reference under this key stands for tools. Under `tool` it may name a program.
fn is_followed(key: &str) -> bool {
    key != "tool" && lists_tools(key)
}

/// Whether a dialect's tools may stand under this key at any depth.
fn nests(key: &str) -> bool {
    DIALECTS.iter().any(|dialect| dialect.own_syntax().is_some_and(|own| own.nests_at == Some(key)))
}

fn placed(entry: Node<'_>, place: Place, route: Route) -> Option<Tool> {
    let tool = json_schema::tool_at(entry)?;
    let convention = if let Place::Marked(marker) = place { marker.convention } else { tool.convention };
    Some(Tool { via: route.via.unwrap_or(tool.via), convention, ..tool })
}

impl Walk {
    pub fn over<'t>(documents: impl Iterator<Item = Node<'t>>, reach: Reach) -> Self {
        let (mut walk, route) = (Self { reach, ..Self::default() }, Route::default());
        for root in documents.filter(|&root| !place::is_barred(root, "", root)) {
            walk.take_own_syntax(root);
            walk.references.extend(provider_files(root).map(|item| item.id));
            let own_place = shape::marker_of("", root).map_or(Place::Anywhere, Place::Marked);
            if !walk.claimed.contains(&root.id) && !walk.take(root, "", own_place, route) {
                let is_place =
                    reach >= Reach::KeysAndRoot && !root.has("apiVersion") && !place::is_schema(root);
                walk.entries(root, if is_place { Place::Tools } else { Place::Anywhere }, route);
            }
        }
        walk
    }

    pub fn take_own_syntax(&mut self, root: Node<'_>) {
        let is_document = root == root.document();
        let mut claims = DIALECTS.into_iter().filter_map(|dialect| {
            let own = dialect.own_syntax().filter(|own| is_document || own.nests_at.is_some())?;
            Some((dialect, (own.entries)(root)))
        });
        let Some((dialect, entries)) = claims.find(|(_, entries)| !entries.is_empty()) else { return };
        // An entry with a JSON Schema is read as that, whatever its neighbours are.
        let has_schema = |entry: Node<'_>| {
            json_schema::is_tool(entry, false) || json_schema::is_keyed_tool(entry.key_text(), entry)
        };
        for entry in entries.into_iter().filter(|&entry| !has_schema(entry)) {
            self.claimed.insert(entry.id);
            self.tools.extend(dialect.tool_at(entry));
        }
    }

    /// Takes `entry` if it is a tool. `key` is its own, and `place` is that of its collection.
    pub fn take(&mut self, entry: Node<'_>, key: &str, place: Place, route: Route) -> bool {
        let is_tool = match place {
            _ if !entry.is_map() => false,
            Place::Foreign => false,
            Place::Anywhere if route.in_tool => false,
            Place::Marked(marker) if marker.is_certain => true,
            _ => {
                json_schema::is_tool(entry, place.is_listed())
                    || (self.reach != Reach::Nowhere
                        && ((place.is_for_tools() && shape::is_tool(key, entry))
                            || (!route.in_schema && json_schema::is_keyed_tool(key, entry))))
            }
        };
        let Some(tool) = is_tool.then(|| placed(entry, place, route)).flatten() else { return false };
        self.tools.push(tool);
        for (key, value) in entry.tree.node(tool.body).entries() {
            let may_hold_tools = lists_tools(key) || !(value.is_scalar() || shape::is_contract_key(key));
            if may_hold_tools && !place::is_barred(entry, key, value) {
                self.visit(key, value, Route { in_tool: true, ..route });
            }
        }
        true
    }

    /// Searches `value`, which stands under `key` and is no tool of the collection around it.
    fn visit(&mut self, key: &str, value: Node<'_>, route: Route) {
        if let Some(reference) = (is_followed(key) && !route.in_schema).then(|| reference_of(value)).flatten()
        {
            return self.references.push(reference);
        }
        let place = match Place::under(key, value, route.in_schema) {
            Place::Anywhere if self.reach == Reach::Everywhere && !route.in_tool && !route.in_schema => {
                let is_inner =
                    shape::is_contract_key(key) || place::is_schema(value) || shape::is_described(value);
                if is_inner { Place::Anywhere } else { Place::Tools }
            }
            place => place,
        };
        let route = Route { in_schema: route.in_schema || place::holds_schemas(key), ..route };
        // `tool:` holds one tool as often as a map of them.
        if !(place.is_listed() && shape::name(value).is_some()) {
            self.entries(value, place, route);
        } else if !self.take(value, "", place, route) {
            self.entries(value, Place::Anywhere, route);
        }
    }

    /// Searches the entries of a collection, which stand in `place`.
    pub fn entries(&mut self, collection: Node<'_>, place: Place, route: Route) {
        let via = route.via.or(collection.is_alias().then_some(collection.id));
        let is_root = collection.parent().is_some_and(|parent| parent.parent().is_none());
        let follows = place.is_listed()
            && !route.in_schema
            && if is_root { collection.is_list() } else { is_followed(collection.key_text()) };
        let (mut others, mut holds_tool) = (Vec::new(), false);
        for (key, value) in collection.entries().chain(collection.items().map(|item| ("", item))) {
            if let Some(reference) = follows.then(|| reference_of(value)).flatten() {
                self.references.push(reference);
                continue;
            }
            if (value.is_scalar() && !is_reference(value))
                || self.claimed.contains(&value.id)
                || place::is_barred(collection, key, value)
            {
                continue;
            }
            if !is_root && !key.is_empty() && nests(key) {
                self.take_own_syntax(collection);
            }
            // A merged entry is reached through `<<`.
            let merged = || collection.merge_entry().filter(|_| value.parent() != Some(collection.target()));
            let route = Route { via: via.or_else(|| merged().map(|link| link.id)), ..route };
            let is_entry = !lists_tools(key) || (place.is_listed() && !is_root);
            if is_entry && self.take(value, key, place, route) {
                holds_tool = true;
                continue;
            }
            let before = self.tools.len();
            self.visit(key, value, route);
            let may_be_tool = is_entry && value.is_map() && (key.is_empty() || place.is_for_tools());
            others.extend((may_be_tool && self.tools.len() == before).then_some((key, value, route)));
        }
        if holds_tool || (place.is_for_tools() && self.reach != Reach::Nowhere) {
            let is_sibling = |key, entry| {
                shape::may_be_tool(key, entry) || (holds_tool && json_schema::is_tool(entry, true))
            };
            let others = others.into_iter().filter(|&(key, entry, _)| is_sibling(key, entry));
            let tools = others.filter_map(|(_, entry, route)| placed(entry, place, route));
            if holds_tool { self.tools.extend(tools) } else { self.doubtful.extend(tools) }
        }
    }
}
