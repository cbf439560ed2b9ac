//! The search through a whole file tree.

use std::sync::{Arc, Mutex, PoisonError};

use super::Searcher;
use crate::calls::is_cassette;
use crate::dialects::{ParseOutcome, Tool, ToolFile};
use crate::error::Error;
use crate::files::{Content, FileTree, PathFilter, Source, SourceKind, has_extension};
use crate::settings::{FILE_NAME, Settings};

/// As git does, a file with a NUL in its first bytes is taken to be binary.
const PROBE_BYTES: usize = 8000;

pub fn is_searched(path: &str, settings: &Settings) -> bool {
    path != FILE_NAME && !settings.excludes(path)
}

/// The tools that a file declares. Those in a cassette's requests are only a record of tools.
pub fn tools_in(source: &Source, settings: &Settings) -> Option<Arc<ToolFile>> {
    let is_included = settings.includes(source.path());
    match (is_included || !SourceKind::of(source.path()).is_code())
        .then(|| ParseOutcome::of(source, is_included))?
    {
        ParseOutcome::Tools(file) if !is_cassette(&file.tree) => Some(file),
        _ => None,
    }
}

pub(super) fn all_tools(file: &ToolFile) -> impl Iterator<Item = &Tool> {
    file.tools.iter().chain(file.withheld.iter().map(|withheld| &withheld.tool))
}

/// Gives each text file that may name one of the searcher's tools to `read`, on several threads.
/// The results are in the order of their paths, and come with the paths that could not be read.
pub fn scan<T: Send>(
    files: &dyn FileTree,
    searcher: &Searcher,
    wanted: PathFilter<'_>,
    read: &(dyn Fn(&Arc<Source>) -> Option<T> + Sync),
) -> Result<(Vec<T>, Vec<String>), Error> {
    let results = Mutex::new(Vec::new());
    let unread = files.scan(wanted, &|path, content| {
        let Content::Bytes(bytes) = content else { return };
        let source = if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
            Some(Source::from_bytes(bytes, path))
                .filter(|source| searcher.may_match(source.text().as_bytes()))
        } else {
            let is_encoded = || {
                has_extension(path, &["yaml", "yml"]) && memchr::memmem::find(bytes, b"!!binary").is_some()
            };
            let is_text = memchr::memchr(0, &bytes[..bytes.len().min(PROBE_BYTES)]).is_none();
            (is_text && (searcher.may_match(bytes) || is_encoded())).then(|| Source::from_bytes(bytes, path))
        };
        if let Some(result) = source.and_then(|source| read(&Arc::new(source))) {
            results.lock().unwrap_or_else(PoisonError::into_inner).push((path.to_owned(), result));
        }
    })?;
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by(|a, b| a.0.cmp(&b.0));
    Ok((results.into_iter().map(|(_, result)| result).collect(), unread))
}
