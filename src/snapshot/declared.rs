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

/// Gives the text of the file at a path from the root, if there is one.
type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Option<String>, Error>;

/// Where client configs and their `envFile`s are read from.
pub struct ConfigFiles<'a> {
    pub root: &'a Path,
    /// Reads the paths inside `root` in place of the disk: from a commit, say.
    pub read_inside: Option<ReadFile<'a>>,
}

/// A server of the settings, or of a client's config that they name.
#[derive(PartialEq)]
pub struct DeclaredServer {
    /// The path of its snapshot from the root, with `/` between its parts.
    pub snapshot: String,
    definition: Definition,
}

fn settings_error(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Settings, message)
}

/// A server's name may be anything, such as `io.github.someone/files`.
fn file_stem(server: &str) -> String {
    let stem = server.replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "-");
    match stem.trim_start_matches(['.', '-']) {
        "" => "server".to_owned(),
        stem => stem.to_owned(),
    }
}

impl ConfigFiles<'_> {
    /// The path from the root. `None` if it is outside.
    fn relative(&self, path: &Path) -> Option<String> {
        beside("", &path.strip_prefix(self.root).ok()?.to_string_lossy().replace('\\', "/"))
    }

    pub(super) fn read(&self, path: &Path) -> Result<Option<String>, Error> {
        if let (Some(read), Some(name)) = (self.read_inside, self.relative(path)) {
            return read(&name);
        }
        if !path.is_file() {
            return Ok(None);
        }
        let bytes =
            std::fs::read(path).map_err(|error| settings_error(format!("cannot read the file: {error}")))?;
        let source = Source::from_bytes(&bytes, "");
        match source.defect() {
            Some(defect) => Err(defect.clone()),
            None => Ok(Some(source.text().to_owned())),
        }
    }

    /// Each server, or what is wrong with it.
    pub fn declared(&self, entries: &[ServerEntry]) -> Vec<Result<DeclaredServer, Error>> {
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
                ServerEntry::Config { from, into, skip } => match self.servers_of_config(from, into, skip) {
                    Ok(found) => servers.extend(found),
                    Err(error) => servers.push(Err(error.in_file(from))),
                },
            }
        }
        refuse_shared_snapshots(servers)
    }

    fn servers_of_config(
        &self,
        from: &str,
        into: &str,
        skip: &[String],
    ) -> Result<Vec<Result<DeclaredServer, Error>>, Error> {
        let path =
            self.root.join(Variables::new(self.root, &BTreeMap::new()).expand(from).map_err(settings_error)?);
        let text = self.read(&path)?.ok_or_else(|| settings_error("no such file"))?;
        // A config outside the repository is the user's own, and is for whichever folder is open.
        let workspace =
            if self.relative(&path).is_some() { client_config::workspace_of(&path) } else { self.root };
        let mut servers = Vec::new();
        for server in client_config::parse(&text, workspace)? {
            if skip.contains(&server.name) {
                continue;
            }
            let snapshot = Path::new(into).join(format!("{}.yaml", file_stem(&server.name)));
            servers.push(match server.definition {
                Ok(definition) => self.declare(&snapshot.to_string_lossy(), definition),
                Err(error) => {
                    let message = format!("server `{}`: {}", clip(&server.name, 60), error.message);
                    Err(Error { message, ..error }.in_file(from))
                }
            });
        }
        Ok(servers)
    }

    /// A link may lead out of the repository, or into git's own folder.
    fn is_in_work_tree(&self, name: &str) -> bool {
        let Some(real) = self.relative(&real_path(&self.root.join(name))) else { return false };
        !real.split('/').any(|part| part.eq_ignore_ascii_case(".git"))
    }

    fn declare(&self, snapshot: &str, definition: Definition) -> Result<DeclaredServer, Error> {
        match self.relative(&self.root.join(snapshot)) {
            Some(snapshot) if self.is_in_work_tree(&snapshot) => Ok(DeclaredServer { snapshot, definition }),
            _ => {
                let cause = format!("the snapshot `{}` would be outside the repository", clip(snapshot, 200));
                Err(settings_error(cause).in_file(FILE_NAME))
            }
        }
    }
}

/// The same server may stand in the configs of two clients. Two different ones would overwrite each
/// other, also where their names differ only in case and the file system ignores it.
fn refuse_shared_snapshots(
    servers: Vec<Result<DeclaredServer, Error>>,
) -> Vec<Result<DeclaredServer, Error>> {
    let mut first_by_file = BTreeMap::new();
    let mut shared_files = FxHashSet::default();
    for server in servers.iter().flatten() {
        let file = server.snapshot.to_lowercase();
        let first = *first_by_file.entry(file.clone()).or_insert(server);
        if first != server {
            shared_files.insert(file);
        }
    }
    let mut seen_files = FxHashSet::default();
    let mut checked = Vec::new();
    for entry in servers {
        let Ok(server) = &entry else {
            checked.push(entry);
            continue;
        };
        let file = server.snapshot.to_lowercase();
        if !seen_files.insert(file.clone()) {
            continue;
        }
        if shared_files.contains(&file) {
            checked.push(Err(
                settings_error("two different servers have this snapshot").in_file(&server.snapshot)
            ));
        } else {
            checked.push(entry);
        }
    }
    checked
}

impl DeclaredServer {
    /// The versions that its declaration names.
    pub(super) fn pins(&self) -> Vec<String> {
        self.definition.pins()
    }

    /// With its variables filled in.
    pub fn server(&self, files: &ConfigFiles<'_>) -> Result<Server, Error> {
        self.definition.resolve(files).map_err(|cause| settings_error(cause).in_file(&self.snapshot))
    }
}
