//! Finds the tools of a file, in every document and at any depth.

use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{self, Withheld};
use super::convention::Convention;
use super::place::{self, CollectionKind, lists_tools};
use super::tool::Tool;
use super::walk::{Reach, Route, Walk};
use super::{context, json_schema, keys, openapi, shape};
use crate::syntax::{Node, NodeId, Tree};

/// Keys that a program or a link has in a catalogue, and a model's tool does not.
const CATALOGUE_KEYS: [&str; 9] =
    ["url", "link", "href", "homepage", "website", "repo", "repository", "install", "package"];

pub(super) struct Found {
    pub tools: Vec<Tool>,
    pub withheld: Vec<Withheld>,
    /// Scalars that stand for tools in another file.
    pub references: Vec<NodeId>,
    /// The first entry that may be a tool, and that nothing tells from a program or a link.
    pub doubtful: Option<NodeId>,
}

/// `is_included` is whether the settings say that the file holds tools.
pub(super) fn search(tree: &Tree, is_included: bool) -> Found {
    let path = tree.file().path();
    let reach =
        if is_included || context::is_named_for_tools(path) { Reach::KeysAndRoot } else { Reach::Keys };
    let mut walk = Walk::over(documents(tree), reach, is_included || context::may_be_one_tool(path));
    if is_included {
        for root in tree.stream().items().filter(|&root| openapi::is_document(root)) {
            walk.take_own_syntax(root);
        }
    }
    if walk.tools.is_empty() {
        if is_included {
            walk = search_everywhere(tree, walk);
        } else if context::is_among_tools(path) {
            walk.doubtful.extend(whole_documents(tree, shape::may_be_one_tool));
        }
    }
    settle_doubts(tree, &mut walk, is_included);
    drop_templates(tree, &mut walk.tools);
    finish(tree, walk)
}

/// The tools of a list or an entry that a reference names, and the further references in it.
pub fn search_under(target: Node<'_>) -> (Vec<Tool>, Vec<NodeId>) {
    let mut walk = Walk::default();
    if target == target.document() {
        walk.take_own_syntax(target);
    }
    if !walk.take(target, "", CollectionKind::Tools, Route::default()) {
        walk.search_entries(target, CollectionKind::Tools, Route::default());
    }
    let found = finish(target.tree, walk);
    (found.tools, found.references)
}

/// The documents that describe no API. The prefilter sees only the first of two equal keys, so either counts here.
fn documents(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    tree.stream()
        .items()
        .filter(|root| !root.entries().any(|(key, value)| place::marks_an_api(key, value.text())))
}

/// Takes each document that `is_tool` picks as one tool.
fn whole_documents(tree: &Tree, is_tool: fn(Node<'_>) -> bool) -> Vec<Tool> {
    documents(tree).filter(|&root| is_tool(root)).filter_map(json_schema::tool_at).collect()
}

/// For an included file with no tool in a usual place: takes the best evidence, wherever it stands.
fn search_everywhere(tree: &Tree, usual: Walk) -> Walk {
    let with_parameters = whole_documents(tree, shape::states_parameters);
    if !with_parameters.is_empty() {
        return Walk { tools: with_parameters, doubtful: Vec::new(), ..usual };
    }
    let wider = Walk::over(documents(tree), Reach::Everywhere, false);
    let has_doubtful_list = usual.doubtful.iter().any(|tool| lists_tools(collection_key(tree, tool)));
    if !wider.tools.is_empty() || (!wider.doubtful.is_empty() && !has_doubtful_list) {
        return wider;
    }
    if usual.doubtful.is_empty() {
        return Walk { tools: whole_documents(tree, keys::is_described), ..usual };
    }
    usual
}

/// The key of the collection that a tool is in.
fn collection_key<'t>(tree: &'t Tree, tool: &Tool) -> &'t str {
    tree.node(tool.entry).parent().map_or("", Node::key_text)
}

/// Doubtful entries are tools if the settings say so, if their key holds tools elsewhere in the file, or if the
/// file shows that they are a model's.
fn settle_doubts(tree: &Tree, walk: &mut Walk, is_included: bool) {
    if walk.doubtful.is_empty() {
        return;
    }
    let keys_with_tools: FxHashSet<&str> = walk.tools.iter().map(|tool| collection_key(tree, tool)).collect();
    // Under a key for tools, entries are better evidence than those anywhere else.
    let has_better_evidence =
        !walk.tools.is_empty() || walk.doubtful.iter().any(|tool| lists_tools(collection_key(tree, tool)));
    let for_a_model = lists_for_a_model(tree, &walk.doubtful);
    for tool in std::mem::take(&mut walk.doubtful) {
        let key = collection_key(tree, &tool);
        let is_eligible = lists_tools(key) || !has_better_evidence;
        let collection = tree.node(tool.entry).parent().map(|collection| collection.id);
        if (is_included && is_eligible) || (lists_tools(key) && keys_with_tools.contains(key)) {
            walk.tools.push(tool);
        } else if is_eligible && collection.is_some_and(|id| for_a_model.contains(&id)) {
            walk.tools.push(Tool { convention: Convention::MANIFEST, ..tool });
        } else {
            walk.doubtful.push(tool);
        }
    }
}

/// The collections that are for a model, and in which every doubtful entry looks like a function.
fn lists_for_a_model(tree: &Tree, doubtful: &[Tool]) -> FxHashSet<NodeId> {
    let mut has_only_functions: FxHashMap<NodeId, bool> = FxHashMap::default();
    for tool in doubtful {
        let entry = tree.node(tool.entry);
        if let Some(collection) = entry.parent()
            && entry != entry.document()
        {
            *has_only_functions.entry(collection.id).or_insert(true) &= looks_like_function(tree, tool);
        }
    }
    has_only_functions
        .retain(|&id, only_functions| *only_functions && context::is_for_a_model(tree.node(id)));
    has_only_functions.into_keys().collect()
}

/// Whether it is described, is named as in code, and is neither a link nor the command line of a server.
fn looks_like_function(tree: &Tree, tool: &Tool) -> bool {
    let (body, name) = (tree.node(tool.body), tree.node(tool.name).text());
    let is_code_name =
        keys::is_identifier(name) && (name.starts_with(char::is_lowercase) || name.contains('_'));
    let is_server = body.has("transport") || (body.has("command") && body.list("args").is_some());
    let is_group = body.entries().any(|(key, _)| lists_tools(key));
    keys::is_described(body)
        && is_code_name
        && !is_server
        && !is_group
        && !CATALOGUE_KEYS.iter().any(|key| body.has(key))
}

fn is_aliased(tree: &Tree, tool: &Tool) -> bool {
    tool.via != tool.entry || tree.node(tool.entry).is_alias()
}

/// A tool that is written once, to be aliased or merged elsewhere, counts only where it is used.
fn drop_templates(tree: &Tree, tools: &mut Vec<Tool>) {
    let mut used_elsewhere: FxHashSet<NodeId> = FxHashSet::default();
    for tool in tools.iter() {
        let entry = tree.node(tool.entry);
        if is_aliased(tree, tool) {
            used_elsewhere.insert(entry.target().id);
        }
        if entry.merge_entry().is_some() {
            used_elsewhere.extend(entry.merge_sources().iter().map(|source| source.id));
        }
    }
    if used_elsewhere.is_empty() {
        return;
    }
    let all_at_root = tools.iter().all(|tool| is_at_root(tree.node(tool.entry)));
    tools.retain(|tool| {
        if !used_elsewhere.contains(&tool.entry) || is_aliased(tree, tool) {
            return true;
        }
        // An anchored tool that stands among the others is a tool itself, and not only a template.
        let entry = tree.node(tool.entry);
        let is_among_tools = lists_tools(collection_key(tree, tool))
            || (is_at_root(entry) && (entry.key().is_none() || all_at_root));
        let mut path = std::iter::once(entry).chain(entry.ancestors());
        is_among_tools && !path.any(|node| place::is_set_aside(node.key_text()))
    });
}

fn is_at_root(entry: Node<'_>) -> bool {
    entry.parent() == Some(entry.document())
}

fn finish(tree: &Tree, walk: Walk) -> Found {
    let Walk { mut tools, references, doubtful, .. } = walk;
    tools.sort_by_key(|tool| (tool.via, tool.entry));
    shape::infer_convention(tree, &mut tools);
    let withheld = access::take_withheld(tree, &mut tools);
    Found { tools, withheld, references, doubtful: doubtful.iter().map(|tool| tool.entry).min() }
}
