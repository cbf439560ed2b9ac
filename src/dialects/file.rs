//! One version of one file, with its tools found.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::access::Withheld;
use super::mcp::{MCP, SNAPSHOT_KEY};
use super::mcp_lists::{PromptsAndResources, rendered_entries};
use super::prefilter::shows_signs_of_tools;
use super::registry::DIALECTS;
use super::tool::Tool;
use super::{Dialect, json_schema, search};
use crate::code::SourceMap;
use crate::error::{Error, ErrorKind};
use crate::files::Source;
use crate::primitive::Primitive;
use crate::syntax::{Format, Kind, Node, NodeId, Tree};
use crate::text::{FileId, clip, line_number};

pub struct ToolFile {
    pub tree: Arc<Tree>,
    /// Those that the model is offered.
    pub tools: Vec<Tool>,
    /// Those that the file has and the model is not offered, such as one with `enabled: false`.
    pub withheld: Vec<Withheld>,
    /// Found when they are first asked for.
    pub(super) prompts_and_resources: OnceLock<PromptsAndResources>,
    /// Each `file://` and each value of a `$ref` that stands for tools in another file.
    pub references: Vec<NodeId>,
    /// The first entry that may be a tool, and is not read as one.
    pub doubtful: Option<NodeId>,
    /// For source code. `tree` is then the JSON of its tools, and its spans are not places in the file.
    pub code: Option<Arc<SourceMap>>,
}

/// A text that the model reads with the tools of a server, a toolset or a namespace.
pub struct Prose<'t> {
    pub dialect: &'static Dialect,
    /// The name of the server, toolset or namespace.
    pub name: Node<'t>,
    /// The mapping that holds the text, or would hold it.
    pub holder: Node<'t>,
    pub text: Option<Node<'t>>,
}

/// Whether a tool may use the node through an alias or a `$ref`.
fn may_be_shared(node: Node<'_>) -> bool {
    let mut outwards = std::iter::once(node).chain(node.ancestors());
    outwards
        .any(|outer| outer.is_anchored() || matches!(outer.key_text(), "$defs" | "definitions" | "schemas"))
}

impl ToolFile {
    /// Refuses a file whose tools could be read in more than one way.
    pub fn read(source: &Source, is_included: bool) -> Result<Self, Error> {
        let tree = source.tree()?;
        let search::Found { tools, withheld, references, doubtful } = search::search(&tree, is_included);
        let prompts_and_resources = OnceLock::new();
        let file = Self { tree, tools, withheld, prompts_and_resources, references, doubtful, code: None };
        file.check_keys()?;
        file.check_names()?;
        Ok(file)
    }

    /// For a file that someone named to be compared. Whatever its root's `tools` lists is a tool.
    pub fn read_named(source: &Source, is_included: bool) -> Result<Self, Error> {
        let mut file = Self::read(source, is_included)?;
        if file.tools.is_empty() && file.withheld.is_empty() {
            file.tools =
                file.root_list().into_iter().flat_map(Node::items).filter_map(json_schema::tool_at).collect();
            file.check_keys()?;
            file.check_names()?;
        }
        Ok(file)
    }

    /// The root's `tools`, if it is a list.
    pub fn root_list(&self) -> Option<Node<'_>> {
        self.tree.stream().items().find_map(|root| root.list("tools"))
    }

    pub fn empty(file: FileId) -> Self {
        Self {
            tree: Arc::new(Tree::empty(file)),
            tools: Vec::new(),
            withheld: Vec::new(),
            prompts_and_resources: OnceLock::new(),
            references: Vec::new(),
            doubtful: None,
            code: None,
        }
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        self.tree.node(id)
    }

    pub fn name_of(&self, tool: &Tool) -> &str {
        self.node(tool.name).text()
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| self.name_of(tool) == name)
    }

    /// Whether the node is a whole tool, prompt or resource.
    pub fn has_entry(&self, node: NodeId) -> bool {
        self.tools.iter().chain(&self.prompts_and_resources().listed).any(|tool| tool.entry == node)
    }

    pub fn prompts_and_resources(&self) -> &PromptsAndResources {
        self.prompts_and_resources.get_or_init(|| match self.code {
            Some(_) => PromptsAndResources::in_code(&self.tree),
            None => PromptsAndResources::in_data(&self.tree, &self.tools),
        })
    }

    pub fn has_prompts_or_resources(&self) -> bool {
        !self.prompts_and_resources().listed.is_empty()
    }

    pub fn prose(&self) -> Vec<Prose<'_>> {
        if self.code.is_some() {
            return self.instructions_in_code();
        }
        let around_tools = self.tools.iter().filter_map(|tool| self.node(tool.entry).parent()?.parent());
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        for holder in self.tree.stream().items().chain(around_tools) {
            if !seen.insert(holder.id) {
                continue;
            }
            for dialect in DIALECTS {
                for prose in dialect.prose {
                    let Some(name) = (prose.owner)(holder) else { continue };
                    let text = holder.get(prose.key).filter(|text| text.is_scalar());
                    found.push(Prose { dialect, name, holder, text });
                }
            }
        }
        found
    }

    fn instructions_in_code(&self) -> Vec<Prose<'_>> {
        let mut found = Vec::new();
        for holder in rendered_entries(Primitive::Instructions, &self.tree) {
            let Some(name) = holder.get("name") else { continue };
            found.push(Prose { dialect: &MCP, name, holder, text: holder.get("description") });
        }
        found
    }

    /// The file's own version, where it states one.
    pub fn version(&self) -> Option<&str> {
        let root = self.tree.stream().items().find(|document| document.is_map())?;
        let holders =
            ["serverInfo", "server", "info", "metadata"].into_iter().filter_map(|key| root.map(key));
        std::iter::once(root)
            .chain(holders)
            .find_map(|holder| holder.get("version").filter(|v| v.is_scalar()))
            .map(Node::text)
    }

    pub fn snapshot_format(&self) -> Option<u32> {
        self.tree.stream().items().next()?.get(SNAPSHOT_KEY)?.text().parse().ok()
    }

    /// JSON has no comments, and a snapshot loses its own when it is next written.
    pub fn keeps_comments(&self) -> bool {
        self.tree.format() != Format::Json && self.snapshot_format().is_none()
    }

    /// Whether `entry` would be a tool if its name were filled in.
    pub fn awaits_name(entry: Node<'_>) -> bool {
        entry.is_map() && !entry.is_key() && json_schema::awaits_name(entry)
    }

    fn ambiguous(&self, what: String, first: Node<'_>, second: Node<'_>) -> Error {
        let text = self.tree.text();
        let first = line_number(text, first.span().start);
        Error::new(ErrorKind::Ambiguous, format!("{what} (the first is on line {first}); keep one"))
            .at(text, second.span().start)
    }

    /// Loaders differ on a repeated key. That matters unless it is known to be no part of any contract.
    fn check_keys(&self) -> Result<(), Error> {
        if self.tree.duplicates().next().is_none() {
            return Ok(());
        }
        let owners: FxHashMap<NodeId, &Tool> =
            self.tools.iter().map(|tool| (self.node(tool.entry).target().id, tool)).collect();
        let around_tools: FxHashSet<NodeId> = self
            .tools
            .iter()
            .flat_map(|tool| self.node(tool.entry).ancestors())
            .map(|node| node.id)
            .collect();
        let holds_tools =
            |value: Node<'_>| around_tools.contains(&value.id) || owners.contains_key(&value.id);
        for (first, second) in self.tree.duplicates() {
            let owner = second.ancestors().find_map(|outer| Some((outer, *owners.get(&outer.id)?)));
            let matters = match owner {
                Some((entry, tool)) => !is_ignored_in(tool.dialect, entry, second),
                None => {
                    holds_tools(first)
                        || holds_tools(second)
                        || (may_be_shared(second) && !self.tools.is_empty())
                        || self.hides_tools(first)
                }
            };
            if matters && let (Some(first), Some(second)) = (first.key(), second.key()) {
                return Err(self.ambiguous(
                    format!("duplicate key `{}`", clip(second.text(), 60)),
                    first,
                    second,
                ));
            }
        }
        Ok(())
    }

    /// Whether a dialect's list of tools is shadowed by a later key of the same name.
    fn hides_tools(&self, shadowed: Node<'_>) -> bool {
        matches!(shadowed.key_text(), "tools" | "toolsets" | "prompt_targets")
            && !shadowed.is_scalar()
            && shows_signs_of_tools(self.tree.text())
    }

    fn check_names(&self) -> Result<(), Error> {
        let mut seen = FxHashMap::with_capacity_and_hasher(self.tools.len(), Default::default());
        for tool in &self.tools {
            let Some(list) = self.node(tool.entry).parent().filter(|list| list.kind() == Kind::List) else {
                continue;
            };
            // A list that is aliased twice gives each tool twice, which is no duplicate.
            let alias = if tool.via == tool.entry { None } else { Some(tool.via) };
            if let Some(first) = seen.insert((list.id, alias, self.name_of(tool)), tool) {
                let what = format!(
                    "duplicate tool name: two tools are named `{}` in one list",
                    clip(self.name_of(tool), 60)
                );
                return Err(self.ambiguous(what, self.node(first.entry), self.node(tool.entry)));
            }
        }
        Ok(())
    }
}

/// Whether `value`, which is inside the tool at `entry`, stands under a key that is no part of the contract.
fn is_ignored_in<'t>(dialect: &Dialect, entry: Node<'t>, value: Node<'t>) -> bool {
    let mut path = std::iter::once(value).chain(value.ancestors()).take_while(|&node| node != entry);
    path.any(|node| {
        // A parameter may have the name of an ignored key.
        dialect.ignores(node.key_text()) && !node.ancestors().any(|outer| outer.key_text() == "properties")
    })
}
