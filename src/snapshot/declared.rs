//! The settings' `servers`, each with the path of its snapshot.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::definition::Definition;
use super::variables::Variables;
use super::{Server, client_config};
use crate::error::{Error, ErrorKind};
use crate::files::{Source, beside};
use crate::git::real_path;
use crate::settings::{FILE_NAME, Server as ServerEntry};
use crate::text::clip;

type ReadCommitted<'a> = &'a dyn Fn(&str) -> Result<Option<String>, Error>;

/// Where client configs and their `envFile`s are read from.
pub struct ConfigFiles<'a> {
    pub root: &'a Path,
    /// Stands in for the disk, for the paths inside `root`.
    pub committed: Option<ReadCommitted<'a>>,
}

#[derive(PartialEq)]
pub struct Declared {
    /// From the root, with `/` between its parts.
    pub snapshot: String,
    definition: Definition,
}

fn mistake(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Settings, message)
}

/// A server's name may be anything, such as `io.github.someone/files`.
fn file_stem(server: &str) -> String {
    let stem = server.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "-");
    Some(stem.trim_start_matches(['.', '-'])).filter(|stem| !stem.is_empty()).unwrap_or("server").to_owned()
}

impl ConfigFiles<'_> {
    fn relative(&self, path: &Path) -> Option<String> {
        beside("", &path.strip_prefix(self.root).ok()?.to_string_lossy().replace('\\', "/"))
    }

    pub(super) fn read(&self, path: &Path) -> Result<Option<String>, Error> {
        if let Some((committed, name)) = self.committed.zip(self.relative(path)) {
            return committed(&name);
        }
        if !path.is_file() {
            return Ok(None);
        }
        let bytes = std::fs::read(path).map_err(|error| mistake(format!("cannot read the file: {error}")))?;
        let source = Source::from_bytes(&bytes, "");
        source.defect().cloned().map_or(Ok(Some(source.text().to_owned())), Err)
    }

    /// Each server, or what is wrong with it.
    pub fn declared(&self, entries: &[ServerEntry]) -> Vec<Result<Declared, Error>> {
        let base = || Definition { workspace: self.root.to_owned(), ..Definition::default() };
        let mut servers = Vec::new();
        for entry in entries {
            match entry {
                ServerEntry::Command { command, env, snapshot } => {
                    let env = env.iter().map(|(name, value)| (name.clone(), Some(value.clone()))).collect();
                    servers
                        .push(self.declare(snapshot, Definition { command: command.clone(), env, ..base() }));
                }
                ServerEntry::Url { url, headers, snapshot } => {
                    let headers = headers.clone().into_iter().collect();
                    servers.push(self.declare(snapshot, Definition { url: url.clone(), headers, ..base() }));
                }
                ServerEntry::Config { from, into, skip } => match self.of_client(from, into, skip) {
                    Ok(found) => servers.extend(found),
                    Err(error) => servers.push(Err(error.in_file(from))),
                },
            }
        }
        refuse_shared_snapshots(servers)
    }

    fn of_client(
        &self,
        from: &str,
        into: &str,
        skip: &[String],
    ) -> Result<Vec<Result<Declared, Error>>, Error> {
        let path = self.root.join(Variables::new(self.root, &BTreeMap::new()).expand(from).map_err(mistake)?);
        let text = self.read(&path)?.ok_or_else(|| mistake("no such file"))?;
        // A user's own config is for whichever folder is open.
        let workspace = self.relative(&path).map_or(self.root, |_| client_config::workspace_of(&path));
        let servers = client_config::parse(&text, workspace)?.into_iter();
        let declared = servers.filter(|server| !skip.contains(&server.name)).map(|server| {
            let definition = server.definition.map_err(|error| {
                let message = format!("server `{}`: {}", clip(&server.name, 60), error.message);
                Error { message, ..error }.in_file(from)
            })?;
            let name = format!("{}.yaml", file_stem(&server.name));
            self.declare(&Path::new(into).join(name).to_string_lossy(), definition)
        });
        Ok(declared.collect())
    }

    fn declare(&self, snapshot: &str, definition: Definition) -> Result<Declared, Error> {
        // A link may lead out of the repository, or into git's own folder.
        let is_in_work_tree = |name: &String| {
            let real = self.relative(&real_path(&self.root.join(name)));
            real.is_some_and(|real| !real.split('/').any(|part| part.eq_ignore_ascii_case(".git")))
        };
        match self.relative(&self.root.join(snapshot)).filter(is_in_work_tree) {
            Some(snapshot) => Ok(Declared { snapshot, definition }),
            None => {
                let cause = format!("the snapshot `{}` would be outside the repository", clip(snapshot, 200));
                Err(mistake(cause).in_file(FILE_NAME))
            }
        }
    }
}

/// The same server may stand in the configs of two clients. Two different ones would overwrite each
/// other, also where their names differ only in case and the file system ignores it.
fn refuse_shared_snapshots(servers: Vec<Result<Declared, Error>>) -> Vec<Result<Declared, Error>> {
    let mut first = BTreeMap::new();
    let mut shared = FxHashSet::default();
    for server in servers.iter().flatten() {
        let key = server.snapshot.to_lowercase();
        if *first.entry(key.clone()).or_insert(server) != server {
            shared.insert(key);
        }
    }
    let mut seen = FxHashSet::default();
    let is_first = |server: &Result<Declared, Error>| {
        server.as_ref().ok().is_none_or(|server| seen.insert(server.snapshot.to_lowercase()))
    };
    let checked = |server: Declared| match shared.contains(&server.snapshot.to_lowercase()) {
        true => Err(mistake("two different servers have this snapshot").in_file(&server.snapshot)),
        false => Ok(server),
    };
    servers.into_iter().filter(is_first).map(|server| server.and_then(checked)).collect()
}

impl Declared {
    /// With its variables filled in.
    pub fn server(&self, files: &ConfigFiles<'_>) -> Result<Server, Error> {
        self.definition.resolve(files).map_err(|cause| mistake(cause).in_file(&self.snapshot))
    }
}
