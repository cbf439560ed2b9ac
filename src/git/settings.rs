//! The settings, as a folder or a commit has them.

use std::path::Path;
use std::sync::Arc;

use super::{Repo, read_file};
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, Source};
use crate::settings::{FILE_NAME, Settings};

fn parse(source: &Source) -> Result<Settings, Error> {
    let parsed = match source.defect() {
        Some(defect) => Err(defect.clone()),
        None => Settings::parse(source.text()),
    };
    parsed.map_err(|error| error.in_file(source.path()))
}

/// The settings in the file at `path`, if there is one. Errors call it `name`.
pub fn read_settings(path: &Path, name: &str) -> Result<Option<Settings>, Error> {
    read_file(path, name).map_err(|error| error.in_file(name))?.as_ref().map(parse).transpose()
}

pub fn current_settings(root: &Path) -> Result<Settings, Error> {
    Ok(read_settings(&root.join(FILE_NAME), FILE_NAME)?.unwrap_or_default())
}

pub fn settings_in(files: &dyn FileTree) -> Result<Settings, Error> {
    match files.read(FILE_NAME)? {
        Some(source) => parse(&source),
        None => Ok(Settings::default()),
    }
}

impl Repo {
    /// The settings in the first of `paths` that the commit has.
    ///
    /// Invalid settings are not fatal, since nobody could commit their repair otherwise. The result is then the
    /// defaults, with those of the `current` acceptances that the invalid text already had, and the error.
    pub fn committed_settings(
        self: &Arc<Self>,
        commit: Option<&str>,
        paths: &[&str],
        current: &Settings,
    ) -> Result<(Settings, Option<Error>), Error> {
        let files = self.commit_tree(commit);
        let Some(source) = paths.iter().find_map(|path| files.read(path).transpose()).transpose()? else {
            return Ok((Settings::default(), None));
        };
        match parse(&source) {
            Ok(settings) => Ok((settings, None)),
            Err(error) if error.kind == ErrorKind::Io => Err(error),
            Err(error) => Ok((current.acceptances_in(source.text()), Some(error))),
        }
    }
}
