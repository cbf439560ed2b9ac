//! The servers in the MCP config of Claude, VS Code or Cursor. No error quotes a value.

use std::collections::BTreeMap;
use std::path::Path;

use super::definition::Definition;
use super::variables::Input;
use crate::error::{Error, ErrorKind};
use crate::syntax::{self, Node};
use crate::text::clip;

/// The configs in these folders are for the workspace that holds the folder.
const CLIENT_FOLDERS: [&str; 3] = [".claude", ".cursor", ".vscode"];

pub(super) struct ClientServer {
    pub name: String,
    /// One server that is written wrongly stops no other.
    pub definition: Result<Definition, Error>,
}

struct Config<'a> {
    text: &'a str,
    workspace: &'a Path,
    inputs: BTreeMap<String, Input>,
}

/// The folder that a client has open when it reads the config at `path`.
pub(super) fn workspace_of(path: &Path) -> &Path {
    let folder = path.parent().unwrap_or(path);
    if CLIENT_FOLDERS.iter().any(|name| folder.ends_with(name)) {
        return folder.parent().unwrap_or(folder);
    }
    folder
}

/// VS Code's `inputs`, by their ids.
fn read_inputs(root: Node<'_>) -> BTreeMap<String, Input> {
    let mut inputs = BTreeMap::new();
    for input in root.items_of("inputs") {
        let Some(id) = input.str("id") else { continue };
        let default = input.get("default").map(|default| default.text().to_owned());
        inputs.insert(id.to_owned(), Input { default, is_password: input.bool("password") == Some(true) });
    }
    inputs
}

/// The servers that are switched on.
pub(super) fn parse(text: &str, workspace: &Path) -> Result<Vec<ClientServer>, Error> {
    let no_servers = || Error::new(ErrorKind::Settings, "it has no `mcpServers` or `servers` object");
    let tree = syntax::parse(text.to_owned(), "mcp.json")?;
    let document = tree.stream().items().next().ok_or_else(no_servers)?;
    // VS Code's settings.json has the same under `mcp`.
    let root = document.map("mcp").unwrap_or(document);
    let entries = root.map("mcpServers").or_else(|| root.map("servers")).ok_or_else(no_servers)?;
    let config = Config { text, workspace, inputs: read_inputs(root) };
    let mut servers = Vec::new();
    for (name, server) in entries.entries() {
        let is_off = server.bool("disabled") == Some(true) || server.bool("enabled") == Some(false);
        if !is_off {
            servers.push(ClientServer { name: name.to_owned(), definition: config.server(server) });
        }
    }
    Ok(servers)
}

impl Config<'_> {
    fn error(&self, node: Node<'_>, message: String) -> Error {
        Error::new(ErrorKind::Settings, message).at(self.text, node.span().start)
    }

    fn mistyped(&self, node: Node<'_>, key: &str, kind: &str) -> Error {
        self.error(node, format!("`{}` must be {kind}", clip(key, 60)))
    }

    fn scalar(&self, node: Node<'_>, key: &str) -> Result<Option<String>, Error> {
        if node.is_null() {
            return Ok(None);
        }
        if !node.is_scalar() {
            return Err(self.mistyped(node, key, "a string"));
        }
        Ok(Some(node.text().to_owned()))
    }

    fn string(&self, server: Node<'_>, key: &str) -> Result<Option<String>, Error> {
        server.get(key).map_or(Ok(None), |node| self.scalar(node, key))
    }

    fn strings(&self, server: Node<'_>, key: &str) -> Result<Vec<String>, Error> {
        let Some(list) = server.get(key) else { return Ok(Vec::new()) };
        if !list.is_list() || !list.items().all(Node::is_scalar) {
            return Err(self.mistyped(list, key, "a list of strings"));
        }
        Ok(list.items().map(|item| item.text().to_owned()).collect())
    }

    fn pairs(&self, server: Node<'_>, key: &str) -> Result<Vec<(String, Option<String>)>, Error> {
        match server.get(key) {
            None => Ok(Vec::new()),
            Some(map) if !map.is_map() => Err(self.mistyped(map, key, "an object")),
            Some(map) => {
                map.entries().map(|(name, value)| Ok((name.to_owned(), self.scalar(value, name)?))).collect()
            }
        }
    }

    fn command(&self, server: Node<'_>) -> Result<Vec<String>, Error> {
        let Some(program) = self.string(server, "command")? else { return Ok(Vec::new()) };
        let arguments = self.strings(server, "args")?;
        // Cursor takes a whole command line as `command`. A path may have spaces too.
        let first_word = program.split_whitespace().next().unwrap_or_default();
        let is_path = first_word.contains(['/', '\\', '$']);
        if arguments.is_empty() && !is_path {
            return Ok(program.split_whitespace().map(str::to_owned).collect());
        }
        Ok(std::iter::once(program).chain(arguments).collect())
    }

    fn server(&self, server: Node<'_>) -> Result<Definition, Error> {
        let command = self.command(server)?;
        let url = self.string(server, "url")?.unwrap_or_default();
        if command.is_empty() && url.is_empty() {
            return Err(self.error(server, "the server has neither `command` nor `url`".to_owned()));
        }
        let headers = self.pairs(server, "headers")?.into_iter();
        Ok(Definition {
            command,
            env: self.pairs(server, "env")?,
            env_file: self.string(server, "envFile")?,
            cwd: self.string(server, "cwd")?,
            url,
            headers: headers.filter_map(|(name, value)| Some((name, value?))).collect(),
            workspace: self.workspace.to_owned(),
            inputs: self.inputs.clone(),
        })
    }
}
