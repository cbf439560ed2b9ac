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
    folder.parent().filter(|_| CLIENT_FOLDERS.iter().any(|name| folder.ends_with(name))).unwrap_or(folder)
}

pub(super) fn parse(text: &str, workspace: &Path) -> Result<Vec<ClientServer>, Error> {
    let tree = syntax::parse(text.to_owned(), "mcp.json")?;
    // VS Code's settings.json has the same under `mcp`.
    let root = tree.stream().items().next().map(|root| root.map("mcp").unwrap_or(root));
    let found = root.and_then(|root| Some((root, root.map("mcpServers").or_else(|| root.map("servers"))?)));
    let (root, servers) =
        found.ok_or_else(|| Error::new(ErrorKind::Settings, "it has no `mcpServers` or `servers` object"))?;
    let input = |node: Node<'_>| {
        let default = node.get("default").map(|default| default.text().to_owned());
        Some((
            node.str("id")?.to_owned(),
            Input { default, is_password: node.bool("password") == Some(true) },
        ))
    };
    let config = Config { text, workspace, inputs: root.items_of("inputs").filter_map(input).collect() };
    let enabled = servers
        .entries()
        .filter(|(_, server)| server.bool("disabled") != Some(true) && server.bool("enabled") != Some(false));
    let read =
        |(name, server): (&str, _)| ClientServer { name: name.to_owned(), definition: config.server(server) };
    Ok(enabled.map(read).collect())
}

impl Config<'_> {
    fn error(&self, node: Node<'_>, message: String) -> Error {
        Error::new(ErrorKind::Settings, message).at(self.text, node.span().start)
    }

    fn mistyped(&self, node: Node<'_>, key: &str, kind: &str) -> Error {
        self.error(node, format!("`{}` must be {kind}", clip(key, 60)))
    }

    fn scalar(&self, node: Node<'_>, key: &str) -> Result<Option<String>, Error> {
        match node {
            _ if node.is_null() => Ok(None),
            _ if node.is_scalar() => Ok(Some(node.text().to_owned())),
            _ => Err(self.mistyped(node, key, "a string")),
        }
    }

    fn string(&self, server: Node<'_>, key: &str) -> Result<Option<String>, Error> {
        server.get(key).map_or(Ok(None), |node| self.scalar(node, key))
    }

    fn strings(&self, server: Node<'_>, key: &str) -> Result<Vec<String>, Error> {
        let Some(list) = server.get(key) else { return Ok(Vec::new()) };
        match list.is_list() && list.items().all(Node::is_scalar) {
            true => Ok(list.items().map(|item| item.text().to_owned()).collect()),
            false => Err(self.mistyped(list, key, "a list of strings")),
        }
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
        Ok(match arguments.is_empty() && !first_word.contains(['/', '\\', '$']) {
            true => program.split_whitespace().map(str::to_owned).collect(),
            false => std::iter::once(program).chain(arguments).collect(),
        })
    }

    fn server(&self, server: Node<'_>) -> Result<Definition, Error> {
        let (command, url) = (self.command(server)?, self.string(server, "url")?.unwrap_or_default());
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
