//! The snapshot on disk.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Snapshot;
use super::document::{FORMAT, parse_root};
use crate::dialects::{SNAPSHOT_KEY, ToolFile};
use crate::error::{Error, ErrorKind};
use crate::files::Source;
use crate::git::{read_file, real_path};
use crate::syntax::Node;

/// The root keys of a list of tools that may hold collections: those of a snapshot, and shared schemas.
const TOOL_LIST_KEYS: [&str; 7] =
    ["tools", "serverInfo", "prompts", "resources", "resourceTemplates", "_meta", "$defs"];

pub struct SnapshotFile {
    /// As the user wrote it.
    pub name: String,
    /// What the file holds now, if it exists.
    pub stored: Option<Source>,
    /// Past symbolic links, so that a link stays a link.
    path: PathBuf,
    is_json: bool,
}

fn format_of(stored: &Source) -> Option<u32> {
    ToolFile::read(stored, false).ok()?.snapshot_format()
}

/// Whether the document holds tools, and no other list or mapping that a snapshot would lose.
fn is_tool_list(root: Node<'_>, has_tools: bool) -> bool {
    if root.is_null() || (!root.is_scalar() && root.children().len() == 0) {
        return true;
    }
    let has_empty_list = root.list("tools").is_some_and(|tools| tools.items().len() == 0);
    let has_other_data = root
        .entries()
        .any(|(key, value)| (value.is_map() || value.is_list()) && !TOOL_LIST_KEYS.contains(&key));
    (has_tools || has_empty_list) && !has_other_data
}

/// Whether the file is empty, a snapshot, or a list of tools.
fn may_be_replaced(stored: &Source) -> bool {
    if stored.defect().is_some() {
        return false;
    }
    let Ok(file) = ToolFile::read_named(stored, false) else {
        // A new snapshot is how a merge conflict in one is mended.
        return stored
            .text()
            .lines()
            .any(|line| line.trim_start_matches([' ', '"']).starts_with(SNAPSHOT_KEY));
    };
    let has_tools = !file.tools.is_empty();
    file.snapshot_format().is_some() || file.tree.stream().items().all(|root| is_tool_list(root, has_tools))
}

impl SnapshotFile {
    /// Finds what is wrong with the path before a server is started for nothing.
    pub fn open(given: &Path) -> Result<Self, Error> {
        let file = Self::open_as(given, given.to_string_lossy().into_owned())?;
        if !file.path.parent().is_some_and(Path::is_dir) {
            return Err(Error::new(ErrorKind::Usage, "its folder does not exist").in_file(&file.name));
        }
        Ok(file)
    }

    /// A file that the settings name. Its folder is made when it is saved.
    pub fn open_declared(root: &Path, name: &str) -> Result<Self, Error> {
        let file = Self::open_as(&root.join(name), name.to_owned())?;
        file.ensure_replaceable()?;
        Ok(file)
    }

    fn open_as(given: &Path, name: String) -> Result<Self, Error> {
        let refuse = |cause: &str| Error::new(ErrorKind::Usage, cause).in_file(&name);
        let extension = given.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_json = match extension.as_str() {
            "json" => true,
            "yaml" | "yml" => false,
            _ => return Err(refuse("the name of a snapshot ends in .yaml, .yml or .json")),
        };
        let path = real_path(given);
        let stored = read_file(&path, &name).map_err(|error| error.in_file(&name))?;
        if stored.is_none() && path.exists() {
            return Err(refuse("it is not a regular file"));
        }
        if let Some(format) = stored.as_ref().and_then(format_of)
            && format > FORMAT
        {
            return Err(refuse(&format!(
                "it is a snapshot of format {format}, which needs a newer toolwatch"
            )));
        }
        Ok(Self { name, stored, path, is_json })
    }

    /// Refuses a file that has other data than tools, such as the client's config that declares the server.
    pub fn ensure_replaceable(&self) -> Result<(), Error> {
        if self.stored.as_ref().is_none_or(may_be_replaced) {
            return Ok(());
        }
        let cause = "it is not a snapshot or a plain list of tools, and is left as it is; name another file";
        Err(Error::new(ErrorKind::Usage, cause).in_file(&self.name))
    }

    /// Refuses an answer that lacks a list which the file has. It can neither confirm nor replace that list.
    pub fn ensure_covered_by(&self, snapshot: &Snapshot) -> Result<(), Error> {
        for list in &snapshot.refused {
            let root = self.stored.as_ref().and_then(|stored| parse_root(stored.text()));
            if root.is_some_and(|root| root.contains_key(list.key)) {
                let cause =
                    format!("{}; to do without that list, delete `{}` from the file", list.cause, list.key);
                return Err(Error::new(ErrorKind::Server, cause).in_file(&self.name));
            }
        }
        Ok(())
    }

    /// Says whether the file changed.
    pub fn save(&self, snapshot: &Snapshot) -> Result<bool, Error> {
        let text = if self.is_json { snapshot.to_json() } else { snapshot.to_yaml() };
        let fresh = Source::new(text, &self.name);
        // A file past one of the limits would be of no use to the editor or the gate.
        if let Err(error) = ToolFile::read(&fresh, false) {
            return Err(Error::new(error.kind, format!("not written: {}", error.message)).in_file(&self.name));
        }
        // Git may have checked the file out with CRLF.
        if self.stored.as_ref().is_some_and(|stored| stored.text().replace("\r\n", "\n") == fresh.text()) {
            return Ok(false);
        }
        match self.replace(fresh.text()) {
            Ok(()) => Ok(true),
            Err(error) => {
                Err(Error::new(ErrorKind::Io, format!("cannot write the file: {error}")).in_file(&self.name))
            }
        }
    }

    /// By renaming, so that a reader or a crash finds the old file or the new, and never a part.
    fn replace(&self, text: &str) -> std::io::Result<()> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // `File::create_new` heeds the umask, where a temporary file would be private.
        let mut draft = tempfile::Builder::new()
            .prefix(".toolwatch-")
            .make_in(folder, |path| std::fs::File::create_new(path))?;
        if let Ok(old) = std::fs::metadata(&self.path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&self.path)?;
        Ok(())
    }
}
