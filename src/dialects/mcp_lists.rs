//! Finds the prompts, resources and resource templates that a file lists.
//!
//! Many data files have a key `prompts` or `resources` that has nothing to do with MCP. So a list counts only if its
//! file or its entries show MCP.

use super::mcp::SNAPSHOT_KEY;
use super::mcp_entries::{PROMPT, RESOURCE, is_toolbox_prompt};
use super::tool::Tool;
use super::{context, keys};
use crate::primitive::Primitive;
use crate::syntax::{Node, Tree};

/// Root keys of a bundle's manifest, a gen-mcp file and a server's answers.
const KEYS_OF_MCP_DOCUMENTS: [&str; 7] = [
    SNAPSHOT_KEY,
    "dxt_version",
    "mcpb_version",
    "mcpFileVersion",
    "serverInfo",
    "protocolVersion",
    "jsonrpc",
];

/// The keys that MCP gives a prompt, and those that it gives an argument.
const PROMPT_KEYS: [&str; 6] = ["name", "title", "description", "arguments", "icons", "_meta"];
const ARGUMENT_KEYS: [&str; 4] = ["name", "title", "description", "required"];

#[derive(Clone, Default)]
pub struct PromptsAndResources {
    /// In the order of the text.
    pub listed: Vec<Tool>,
    /// The entries of lists that show nothing of MCP. One counts only if its other version is among the `listed`.
    pub doubtful: Vec<Tool>,
}

/// What the entries under a key are, if they are MCP's.
fn primitive_under(key: &str) -> Option<Primitive> {
    match key {
        "prompts" => Some(Primitive::Prompt),
        "resources" | "resourceTemplates" | "resource_templates" => Some(Primitive::Resource),
        _ => None,
    }
}

impl PromptsAndResources {
    /// `tree` is the JSON of what a source file declares.
    pub(super) fn in_code(tree: &Tree) -> Self {
        let mut listed = Vec::new();
        for primitive in [Primitive::Prompt, Primitive::Resource] {
            listed.extend(rendered_entries(primitive, tree).filter_map(|entry| entry_as(primitive, entry)));
        }
        Self { listed, doubtful: Vec::new() }
    }

    /// `tools` are those of the same tree.
    pub(super) fn in_data(tree: &Tree, tools: &[Tool]) -> Self {
        let mut found = Self::default();
        if !tree.text().contains("prompt") && !tree.text().contains("resource") {
            return found;
        }
        let has_mcp_tools = tools.iter().any(|tool| tool.dialect.name() == "mcp");
        for node in tree.nodes() {
            if node.is_scalar() || node.is_key() {
                continue;
            }
            if node == node.document() && node.str("kind").is_some_and(|kind| kind.starts_with("prompt")) {
                if is_toolbox_prompt(node) {
                    found.listed.extend(entry_as(Primitive::Prompt, node));
                }
                continue;
            }
            let Some(primitive) = primitive_under(node.key_text()) else { continue };
            if node.ancestors().any(is_data_or_schema) {
                continue;
            }
            let entries = Vec::from_iter(node.children().filter_map(|entry| entry_as(primitive, entry)));
            let shows_mcp = has_mcp_tools
                || is_mcp_document(node.document())
                || entries.iter().any(|entry| has_form_of_mcp(primitive, tree.node(entry.entry)));
            if shows_mcp { found.listed.extend(entries) } else { found.doubtful.extend(entries) }
        }
        found
    }
}

/// The entries that `code::render` wrote for one kind of thing besides tools.
pub(super) fn rendered_entries(primitive: Primitive, tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    tree.stream().items().flat_map(move |root| root.items_of(primitive.id()))
}

/// Whether what stands under the node describes values or is an example of one.
fn is_data_or_schema(node: Node<'_>) -> bool {
    let key = node.key_text();
    keys::holds_schemas(key) || key.starts_with("example") || key.starts_with("expect")
}

fn is_mcp_document(root: Node<'_>) -> bool {
    let is_bundle = root.has("manifest_version") && root.map("server").is_some();
    is_bundle || KEYS_OF_MCP_DOCUMENTS.iter().any(|key| root.has(key))
}

fn has_form_of_mcp(primitive: Primitive, entry: Node<'_>) -> bool {
    let is_at_mcp_path = context::path_shows_mcp(entry.file().path());
    if primitive == Primitive::Resource {
        let states_content = entry.has("mimeType") && entry.has("name");
        let is_template =
            entry.has("uriTemplate") && entry.parent().is_some_and(|list| list.key_text() != "resources");
        return is_template || (states_content && (is_at_mcp_path || has_scheme_of_its_own(entry)));
    }
    let Some(arguments) = entry.list("arguments") else { return false };
    let has_only =
        |map: Node<'_>, known: &[&str]| map.is_map() && map.entries().all(|(key, _)| known.contains(&key));
    is_at_mcp_path
        || is_toolbox_prompt(entry)
        || (has_only(entry, &PROMPT_KEYS)
            && arguments.items().all(|argument| has_only(argument, &ARGUMENT_KEYS)))
}

/// A list of downloads or of a package's files has links and paths, where a server has `library://hours`.
fn has_scheme_of_its_own(resource: Node<'_>) -> bool {
    const COMMON_SCHEMES: [&str; 7] = ["http", "https", "file", "ftp", "s3", "gs", "ipfs"];
    let uri = resource.str("uri").or(resource.str("uriTemplate")).unwrap_or("");
    uri.split_once("://").is_some_and(|(scheme, _)| !COMMON_SCHEMES.contains(&scheme))
}

/// `None` if the entry has no name or URI.
fn entry_as(primitive: Primitive, entry: Node<'_>) -> Option<Tool> {
    let dialect = if primitive == Primitive::Prompt { &PROMPT } else { &RESOURCE };
    Some(Tool { primitive, provider: None, ..dialect.tool_at(entry)? })
}
