//! Finds the tools of a file, in every document and at any depth.

use rustc_hash::FxHashSet;

use super::place::{self, Place, lists_tools};
use super::walk::{Reach, Route, Walk};
use super::{Tool, Withheld, access, json_schema, shape};
use crate::files::SourceKind;
use crate::syntax::{Node, NodeId, Tree};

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
    let has_front_matter =
        !SourceKind::of(path).is_data() && tree.text().starts_with("---") && tree.stream().items().len() > 1;
    let reach = match is_included || place::is_named_for_tools(path) {
        _ if has_front_matter => Reach::Nowhere,
        true => Reach::KeysAndRoot,
        false => Reach::Keys,
    };
    let mut walk = Walk::over(documents(tree), reach);
    if walk.tools.is_empty() && reach != Reach::Nowhere {
        if is_included {
            walk = widen(tree, walk);
        } else if place::is_among_tools(path) {
            walk.doubtful.extend(roots(tree, shape::is_one_tool));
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
    if !walk.take(target, "", Place::Tools, Route::default()) {
        walk.entries(target, Place::Tools, Route::default());
    }
    let found = finish(target.tree, walk);
    (found.tools, found.references)
}

/// The prefilter sees only the first of two equal keys, so any of them makes a document an API's.
fn documents(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let describes_an_api =
        |root: &Node<'_>| root.entries().any(|(key, value)| place::marks_an_api(key, value.text()));
    tree.stream().items().filter(move |root| !describes_an_api(root))
}

/// The documents that are one tool each.
fn roots(tree: &Tree, is_tool: fn(Node<'_>) -> bool) -> Vec<Tool> {
    documents(tree).filter(|&root| is_tool(root)).filter_map(json_schema::tool_at).collect()
}

/// For an included file with no tool in a usual place: takes the best evidence, wherever it stands.
fn widen(tree: &Tree, usual: Walk) -> Walk {
    let tools = roots(tree, shape::states_parameters);
    if !tools.is_empty() {
        return Walk { tools, doubtful: Vec::new(), ..usual };
    }
    let wider = Walk::over(documents(tree), Reach::Everywhere);
    let is_listed = |tool: &Tool| lists_tools(key_of(tree, tool));
    if !wider.tools.is_empty() || (!wider.doubtful.is_empty() && !usual.doubtful.iter().any(is_listed)) {
        return wider;
    }
    Walk { tools: if usual.doubtful.is_empty() { roots(tree, shape::is_described) } else { tools }, ..usual }
}

/// The key of the collection that a tool is in.
fn key_of<'t>(tree: &'t Tree, tool: &Tool) -> &'t str {
    tree.node(tool.entry).parent().map_or("", Node::key_text)
}

/// Doubtful entries are tools if the settings say so, or if their key holds tools elsewhere in the file.
fn settle_doubts(tree: &Tree, walk: &mut Walk, is_included: bool) {
    if walk.doubtful.is_empty() {
        return;
    }
    let keys: FxHashSet<&str> = walk.tools.iter().map(|tool| key_of(tree, tool)).collect();
    let has_others = !keys.is_empty() || walk.doubtful.iter().any(|tool| lists_tools(key_of(tree, tool)));
    let is_tool = |tool: &mut Tool| match key_of(tree, tool) {
        key if lists_tools(key) => is_included || keys.contains(key),
        _ => is_included && !has_others,
    };
    walk.tools.extend(walk.doubtful.extract_if(.., is_tool));
}

/// A tool that is written once to be aliased elsewhere counts where it is used.
fn drop_templates(tree: &Tree, tools: &mut Vec<Tool>) {
    let is_aliased = |tool: &Tool| tool.via != tool.entry || tree.node(tool.entry).is_alias();
    let uses = tools.iter().map(|tool| (tool, tree.node(tool.entry)));
    let used: FxHashSet<NodeId> = uses
        .flat_map(|(tool, entry)| {
            let own = is_aliased(tool).then_some(entry.target());
            own.into_iter().chain(entry.merge_entry().map(|_| entry.merge_sources()).unwrap_or_default())
        })
        .map(|node| node.id)
        .collect();
    if used.is_empty() {
        return;
    }
    let at_root = |entry: Node<'_>| entry.parent() == Some(entry.document());
    let all_at_root = tools.iter().all(|tool| at_root(tree.node(tool.entry)));
    tools.retain(|tool| {
        let entry = tree.node(tool.entry);
        let kept_aside = || {
            std::iter::once(entry).chain(entry.ancestors()).any(|node| place::is_set_aside(node.key_text()))
        };
        let listed =
            || lists_tools(key_of(tree, tool)) || (at_root(entry) && (entry.key().is_none() || all_at_root));
        !used.contains(&tool.entry) || is_aliased(tool) || (listed() && !kept_aside())
    });
}

fn finish(tree: &Tree, Walk { mut tools, references, doubtful, .. }: Walk) -> Found {
    tools.sort_by_key(|tool| (tool.via, tool.entry));
    shape::infer_convention(tree, &mut tools);
    let withheld = access::take_withheld(tree, &mut tools);
    Found { tools, withheld, references, doubtful: doubtful.iter().map(|tool| tool.entry).min() }
}
