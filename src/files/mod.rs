//! One version of a set of files: a commit, the work tree, or texts in memory.

mod kind;
mod log;
mod overlay;
mod paths;
mod source;

pub use kind::{Language, SourceKind};
pub use log::{Log, LogContent};
pub use overlay::Overlay;
pub use paths::{
    beside, file_name, folder_of, goes_out_of_use, has_extension, is_data_template, is_under, looks_unused,
};
pub use source::Source;

use std::sync::{Arc, Mutex};

use crate::error::{Error, ErrorKind};

const MAX_LINKS: usize = 8;

/// What stands at a path.
#[derive(Clone)]
pub enum Entry {
    /// Also a folder.
    Absent,
    File(Arc<Source>),
    /// A symbolic link, with its target as it is written.
    Link(String),
    Submodule,
}

/// Where a path leads, through symbolic links.
#[derive(Clone)]
pub enum Lookup {
    File(Arc<Source>),
    /// With the path at which the links ended.
    Absent(String),
    /// Out of the tree, or into a submodule.
    Outside,
}

/// What a scan shows of one path.
#[derive(Clone, Copy)]
pub enum Content<'a> {
    Bytes(&'a [u8]),
    Link(&'a str),
}

pub type PathFilter<'a> = &'a (dyn Fn(&str) -> bool + Sync);
pub type Visitor<'a> = &'a (dyn Fn(&str, Content<'_>) + Sync);

/// Around a text that is in no tree. Nothing is known of what it refers to, so nothing counts as absent.
pub struct NoFiles;

impl FileTree for NoFiles {
    fn entry(&self, _path: &str) -> Result<Entry, Error> {
        Ok(Entry::Absent)
    }

    fn scan(&self, _wanted: PathFilter<'_>, _visit: Visitor<'_>) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    fn is_ignored(&self, _path: &str) -> bool {
        true
    }
}

pub trait FileTree: Send + Sync {
    /// Follows no link. The same file gives the same `Arc`, so that it is parsed once.
    fn entry(&self, path: &str) -> Result<Entry, Error>;

    /// Shows each `wanted` file that git does not ignore to `visit`, in no order and from several
    /// threads, and keeps none of them. Gives the paths that could not be read, in the same order on each run.
    fn scan(&self, wanted: PathFilter<'_>, visit: Visitor<'_>) -> Result<Vec<String>, Error>;

    /// The `wanted` files, which all lie under `folder`. A tree on disk gives those that git ignores too.
    fn logs(&self, _folder: &str, wanted: PathFilter<'_>) -> Vec<Log> {
        let logs = Mutex::new(Vec::new());
        let keep = |path: &str, content: Content<'_>| {
            if let (Content::Bytes(bytes), Ok(mut logs)) = (content, logs.lock()) {
                logs.push(Log { path: path.to_owned(), content: LogContent::Bytes(bytes.into()) });
            }
        };
        self.scan(wanted, &keep).ok();
        logs.into_inner().unwrap_or_default()
    }

    /// Whether git would ignore an untracked file at this path.
    fn is_ignored(&self, _path: &str) -> bool {
        false
    }

    /// Whether git is told that this file is binary, whatever its bytes are.
    fn is_binary(&self, _path: &str) -> bool {
        false
    }

    /// Whether git stores this file through a filter, and so perhaps in another form.
    fn is_filtered(&self, _path: &str) -> bool {
        false
    }

    /// Follows links to files and to folders. Each path that the answer depends on goes into `visited`.
    fn lookup(&self, path: &str, visited: &mut Vec<String>) -> Result<Lookup, Error> {
        let mut path = path.to_owned();
        'links: for _ in 0..MAX_LINKS {
            visited.push(path.clone());
            let folders = path.match_indices('/').map(|(end, _)| end);
            for end in std::iter::once(path.len()).chain(folders) {
                match self.entry(&path[..end])? {
                    Entry::File(source) if end == path.len() => return Ok(Lookup::File(source)),
                    Entry::Absent | Entry::File(_) => {}
                    Entry::Submodule => return Ok(Lookup::Outside),
                    Entry::Link(target) => {
                        visited.push(path[..end].to_owned());
                        let Some(target) = beside(&path[..end], &target) else { return Ok(Lookup::Outside) };
                        path = format!("{target}{}", &path[end..]).trim_start_matches('/').to_owned();
                        continue 'links;
                    }
                }
            }
            return Ok(Lookup::Absent(path));
        }
        Err(Error::new(ErrorKind::Io, "too many levels of symbolic links"))
    }

    /// The file that `path` leads to, if it is in the tree.
    fn read(&self, path: &str) -> Result<Option<Arc<Source>>, Error> {
        Ok(match self.lookup(path, &mut Vec::new())? {
            Lookup::File(source) => Some(source),
            Lookup::Absent(_) | Lookup::Outside => None,
        })
    }
}
