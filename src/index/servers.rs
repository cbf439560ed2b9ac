//! Which tool file the server in a client's prefix stands for: `mcp__crm__find_user` is of `tools/crm.yaml`.

use crate::dialects::ToolFile;

/// Words in the name of a server or a file that do not tell it from another.
const GENERIC_WORDS: [&str; 5] = ["mcp", "server", "tool", "tools", "snapshot"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrefixOwner {
    Ours,
    Theirs,
    /// Both sets of files go by that name, or neither does.
    Unknown,
}

/// `Shop-MCP` and `shop_tools` both give `shop`.
pub fn normalized(name: &str) -> String {
    let name = name.to_lowercase();
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !GENERIC_WORDS.contains(word)).collect()
}

/// The normalized names of the file, of its folders, and of the server that it describes.
pub fn server_names(file: &ToolFile) -> Vec<String> {
    let path = file.tree.file().path();
    let mut names: Vec<&str> = path.rsplit_once('.').map_or(path, |(stem, _)| stem).split('/').collect();
    if let Some(root) = file.tree.stream().items().next() {
        let holders = [Some(root), root.map("serverInfo"), root.map("server")];
        names.extend(holders.into_iter().flatten().filter_map(|holder| holder.str("name")));
    }
    names.into_iter().map(normalized).filter(|name| !name.is_empty()).collect()
}

pub(super) fn is_server_of(server: &str, file: &ToolFile) -> bool {
    server_names(file).contains(&normalized(server))
}

pub fn prefix_owner(server: &str, ours: &[&ToolFile], theirs: &[&ToolFile]) -> PrefixOwner {
    let is_ours = ours.iter().any(|file| is_server_of(server, file));
    let is_theirs = theirs.iter().any(|file| is_server_of(server, file));
    match (is_ours, is_theirs) {
        (true, false) => PrefixOwner::Ours,
        (false, true) => PrefixOwner::Theirs,
        _ => PrefixOwner::Unknown,
    }
}
