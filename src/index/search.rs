//! The search through a whole file tree.

use std::sync::{Arc, Mutex, PoisonError};

use memchr::memmem;

use crate::calls::is_cassette;
use crate::dialects::{ParseOutcome, SNAPSHOT_KEY, Tool, ToolFile};
use crate::error::Error;
use crate::files::{Content, FileTree, PathFilter, Source, SourceKind};
use crate::settings::{FILE_NAME, Settings};

/// As git does, a file with a NUL in this many first bytes is taken to be binary.
const PROBE_BYTES: usize = 8000;

pub fn is_searched(path: &str, settings: &Settings) -> bool {
    path != FILE_NAME && !settings.excludes(path)
}

/// The tools that a file declares. Those in a cassette's requests are only a record of tools.
pub fn tools_in(source: &Source, settings: &Settings) -> Option<Arc<ToolFile>> {
    let is_included = settings.includes(source.path());
    if !is_included && SourceKind::of(source.path()) == SourceKind::OtherCode {
        return None;
    }
    match ParseOutcome::of(source, is_included) {
        ParseOutcome::Tools(file) if !is_cassette(&file.tree) => Some(file),
        _ => None,
    }
}

/// Those that are switched off too.
pub(super) fn all_tools(file: &ToolFile) -> impl Iterator<Item = &Tool> {
    file.tools.iter().chain(file.withheld.iter().map(|withheld| &withheld.tool))
}

pub(super) fn tools_named<'f>(file: &'f ToolFile, name: &'f str) -> impl Iterator<Item = &'f Tool> {
    all_tools(file).filter(move |tool| file.name_of(tool) == name)
}

pub(super) fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff])
}

/// A PDF may have no NUL, and its table of offsets breaks at any edit.
pub fn is_binary(bytes: &[u8]) -> bool {
    let has_nul = memchr::memchr(0, &bytes[..bytes.len().min(PROBE_BYTES)]).is_some();
    (has_nul && !is_utf16(bytes)) || bytes.starts_with(b"%PDF-")
}

/// The tool files whose text has one of `needles`, in the order of their paths.
pub(super) fn tool_files_with(
    files: &dyn FileTree,
    settings: &Settings,
    needles: &[&str],
) -> Result<Vec<Arc<ToolFile>>, Error> {
    let has_needle =
        |bytes: &[u8]| needles.iter().any(|needle| memmem::find(bytes, needle.as_bytes()).is_some());
    let (found, _) =
        scan(files, &has_needle, &|path| is_searched(path, settings), &|source| tools_in(source, settings))?;
    Ok(found)
}

/// The files that `toolwatch snapshot` wrote, in the order of their paths.
pub fn snapshots_in(files: &dyn FileTree, settings: &Settings) -> Result<Vec<Arc<ToolFile>>, Error> {
    let has_key = |bytes: &[u8]| memmem::find(bytes, SNAPSHOT_KEY.as_bytes()).is_some();
    let is_wanted = |path: &str| SourceKind::of(path).is_data() && is_searched(path, settings);
    let (mut found, _) = scan(files, &has_key, &is_wanted, &|source| tools_in(source, settings))?;
    found.retain(|file| file.snapshot_format().is_some());
    Ok(found)
}

/// Gives each text file for whose bytes `may_match` holds to `read`, on several threads. The results are in the
/// order of their paths, and come with the paths that could not be read.
pub fn scan<T: Send>(
    files: &dyn FileTree,
    may_match: &(dyn Fn(&[u8]) -> bool + Sync),
    wanted: PathFilter<'_>,
    read: &(dyn Fn(&Arc<Source>) -> Option<T> + Sync),
) -> Result<(Vec<T>, Vec<String>), Error> {
    let results = Mutex::new(Vec::new());
    let unread = files.scan(wanted, &|path, content| {
        let Content::Bytes(bytes) = content else { return };
        if is_binary(bytes) {
            return;
        }
        let is_match = if is_utf16(bytes) {
            may_match(Source::from_bytes(bytes, path).text().as_bytes())
        } else {
            // A cassette may hold the name in an encoded body.
            may_match(bytes)
                || (SourceKind::of(path) == SourceKind::Yaml && memmem::find(bytes, b"!!binary").is_some())
        };
        if is_match && let Some(result) = read(&Arc::new(Source::from_bytes(bytes, path))) {
            results.lock().unwrap_or_else(PoisonError::into_inner).push((path.to_owned(), result));
        }
    })?;
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by(|a, b| a.0.cmp(&b.0));
    Ok((results.into_iter().map(|(_, result)| result).collect(), unread))
}
