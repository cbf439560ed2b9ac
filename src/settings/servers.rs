//! The entries of `servers:`. They are only data here: `snapshot` alone starts or calls a server.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::scalars::{Checked, InnerPath};

/// `snapshot` and `into` start at the repository's root and have no `..`. `${NAME}` is not expanded.
#[derive(Clone, Debug, PartialEq)]
pub enum Server {
    Command {
        command: Vec<String>,
        env: BTreeMap<String, String>,
        snapshot: String,
    },
    Url {
        url: String,
        headers: BTreeMap<String, String>,
        snapshot: String,
    },
    /// Each server of a client's config.
    Config {
        from: String,
        into: String,
        skip: Vec<String>,
    },
}

/// An MCP server, or a client's config that lists some.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, schemars(rename = "server", extend("oneOf" = [
    {"required": ["command", "snapshot"], "propertyNames": {"enum": ["command", "env", "snapshot"]}},
    {"required": ["url", "snapshot"], "propertyNames": {"enum": ["url", "headers", "snapshot"]}},
    {"required": ["from", "into"], "propertyNames": {"enum": ["from", "into", "skip"]}},
])))]
pub(super) struct StoredServer {
    /// The program and its arguments.
    #[cfg_attr(test, schemars(length(min = 1)))]
    command: Option<Vec<String>>,
    /// Further environment variables for `command`.
    env: Option<BTreeMap<String, String>>,
    /// The address of a server over HTTP.
    url: Option<String>,
    /// Headers for `url`. ${NAME} is a variable of the environment.
    headers: Option<BTreeMap<String, String>>,
    /// The file that the server's tools are written to.
    snapshot: Option<Checked<InnerPath>>,
    /// A client's config, such as .mcp.json.
    from: Option<String>,
    /// The folder in which each server of `from` is written as NAME.yaml.
    into: Option<Checked<InnerPath>>,
    /// The names of servers in `from` to leave out.
    skip: Option<Vec<String>>,
}

impl StoredServer {
    fn into_server(self) -> Result<Server, &'static str> {
        let snapshot = self.snapshot.map(|Checked(InnerPath(path))| path);
        let into = self.into.map(|Checked(InnerPath(path))| path);
        if self.headers.is_some() && self.url.is_none() {
            return Err("`headers` needs a `url`");
        }
        if self.env.is_some() && self.command.is_none() {
            return Err("`env` needs a `command`");
        }
        if self.skip.is_some() && self.from.is_none() {
            return Err("`skip` needs `from`");
        }
        // An error only for a `command` or a `url`.
        let snapshot_path = match (&snapshot, &into) {
            (Some(path), None) if !path.is_empty() => Ok(path.clone()),
            (_, None) => Err("the server needs `snapshot`, the file that its tools are written to"),
            (_, Some(_)) => Err("`into` goes with `from`; name this server's file with `snapshot`"),
        };
        match (self.command, self.url, self.from) {
            (Some(command), None, None) if command.is_empty() => Err("`command` names no program"),
            (Some(command), None, None) => {
                Ok(Server::Command { command, env: self.env.unwrap_or_default(), snapshot: snapshot_path? })
            }
            (None, Some(url), None) => {
                Ok(Server::Url { url, headers: self.headers.unwrap_or_default(), snapshot: snapshot_path? })
            }
            (None, None, Some(from)) => match (snapshot, into) {
                (None, Some(into)) => Ok(Server::Config { from, into, skip: self.skip.unwrap_or_default() }),
                _ => Err("`from` needs `into`, the folder for its servers' files, and takes no `snapshot`"),
            },
            _ => Err("a server has exactly one of `command`, `url` and `from`"),
        }
    }
}

// Not derived, since `try_from` would give the line of the list and not of the entry.
impl<'de> Deserialize<'de> for Server {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Reader;
        impl<'de> Visitor<'de> for Reader {
            type Value = Server;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a mapping with `command`, `url` or `from`")
            }
            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Server, A::Error> {
                StoredServer::deserialize(MapAccessDeserializer::new(map))?
                    .into_server()
                    .map_err(de::Error::custom)
            }
        }
        deserializer.deserialize_map(Reader)
    }
}
