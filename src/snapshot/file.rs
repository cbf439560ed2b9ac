//! The snapshot on disk.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::Snapshot;
use super::document::FORMAT;
use crate::dialects::SNAPSHOT_KEY;
use crate::dialects::ToolFile;
use crate::error::{Error, ErrorKind};
use crate::files::Source;
use crate::git::read_file;
use crate::git::real_path;
use crate::syntax::{self, Node};

pub struct SnapshotFile {
    /// As the user wrote it.
    pub name: String,
    /// What the file holds now, if it exists.
    pub stored: Option<Source>,
    /// Past symbolic links, so that a link stays a link.
    path: PathBuf,
    is_json: bool,
}

fn later_format(stored: &Source) -> Option<u32> {
    ToolFile::read(stored, false).ok()?.snapshot_format().filter(|&format| format > FORMAT)
}

fn holds_other_data(text: &str) -> bool {
    syntax::parse(text.to_owned(), "").is_ok_and(|tree| {
        let is_other = |root: Node<'_>| !root.is_scalar() && !root.has(SNAPSHOT_KEY) && !root.has("tools");
        tree.stream().items().any(is_other)
    })
}

impl SnapshotFile {
    /// Finds what is wrong with the path before a server is started for nothing.
    pub fn open(given: &Path) -> Result<Self, Error> {
        let file = Self::open_as(given, given.to_string_lossy().into_owned())?;
        match file.path.parent().is_some_and(Path::is_dir) {
            true => Ok(file),
            false => Err(Error::new(ErrorKind::Io, "its folder does not exist").in_file(&file.name)),
        }
    }

    /// A file that the settings name. Nobody typed its name, so it may be some other file's by chance.
    pub fn open_declared(root: &Path, name: &str) -> Result<Self, Error> {
        let file = Self::open_as(&root.join(name), name.to_owned())?;
        match file.stored.as_ref().is_some_and(|stored| holds_other_data(stored.text())) {
            true => {
                Err(Error::new(ErrorKind::Io, "it is not a snapshot, and is left as it is").in_file(name))
            }
            false => Ok(file),
        }
    }

    fn open_as(given: &Path, name: String) -> Result<Self, Error> {
        let refuse = |cause: &str| Error::new(ErrorKind::Io, cause).in_file(&name);
        let is_json = match given.extension().map(|end| end.to_string_lossy().to_lowercase()).as_deref() {
            Some("json") => true,
            Some("yaml" | "yml") => false,
            _ => return Err(refuse("the name of a snapshot ends in .yaml, .yml or .json")),
        };
        let path = real_path(given);
        let stored = read_file(&path, &name).map_err(|error| error.in_file(&name))?;
        if stored.is_none() && path.exists() {
            return Err(refuse("it is not a regular file"));
        }
        if let Some(format) = stored.as_ref().and_then(later_format) {
            return Err(refuse(&format!(
                "it is a snapshot of format {format}, which needs a newer toolwatch"
            )));
        }
        Ok(Self { name, stored, path, is_json })
    }

    /// Says whether the file changed.
    pub fn save(&self, snapshot: &Snapshot) -> Result<bool, Error> {
        let refuse = |kind, cause: String| Error::new(kind, cause).in_file(&self.name);
        let fresh =
            Source::new(if self.is_json { snapshot.to_json() } else { snapshot.to_yaml() }, &self.name);
        // A file past one of the limits would be of no use to the editor or the gate.
        ToolFile::read(&fresh, false)
            .map_err(|error| refuse(error.kind, format!("not written: {}", error.message)))?;
        // Git may have checked the file out with CRLF.
        if self.stored.as_ref().is_some_and(|stored| stored.text().replace("\r\n", "\n") == fresh.text()) {
            return Ok(false);
        }
        let written = self.replace(fresh.text());
        written
            .map(|()| true)
            .map_err(|error| refuse(ErrorKind::Io, format!("cannot write the file: {error}")))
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
        draft.persist(&self.path).map(drop).map_err(|failed| failed.error)
    }
}
