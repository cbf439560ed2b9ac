//! Listing all files of a commit or of the index, and reading many at once.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering};

use git2::{Oid, TreeWalkMode, TreeWalkResult};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::disk::{is_absent, link_target};
use super::objects::Object;
use super::{Compared, MAX_READ_BYTES, Repo, failure, program};
use crate::error::Error;
use crate::files::{Content, Visitor};
use crate::limits::STACK_BYTES;

/// How many files a thread takes at a time.
const BATCH: usize = 64;
const MAX_THREADS: usize = 8;

type Listing = Vec<(String, Object)>;

/// Lines of `MODE … \t PATH`, with the id in field `id`.
fn listing(output: &[u8], id: usize) -> Listing {
    let read = |line: &str| {
        let (about, path) = line.split_once('\t')?;
        let object = Object::parse(about.split(' ').next()?, about.split(' ').nth(id)?)?;
        (!object.is_submodule()).then(|| (path.to_owned(), object))
    };
    String::from_utf8_lossy(output).split('\0').filter_map(read).collect()
}

fn show(path: &str, object: &Object, bytes: &[u8], visit: Visitor<'_>) {
    match object.is_link() {
        true => visit(path, Content::Link(&String::from_utf8_lossy(bytes))),
        false => visit(path, Content::Bytes(bytes)),
    }
}

/// Gives each item to `work`, with a buffer of its thread's own.
fn in_parallel<T: Sync>(items: &[T], work: impl Fn(&T, &mut Vec<u8>) + Sync) {
    let next = AtomicUsize::new(0);
    let run = || {
        let mut buffer = Vec::new();
        while let Some(batch) = items.chunks(BATCH).nth(next.fetch_add(1, Ordering::Relaxed)) {
            batch.iter().for_each(|item| work(item, &mut buffer));
        }
    };
    let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    std::thread::scope(|scope| {
        for _ in 1..if items.len() > BATCH { cores() } else { 1 } {
            // Without a further thread, this one does all.
            let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run);
        }
        run();
    });
}

impl Repo {
    pub(super) fn list(&self, commit: &str) -> Result<Listing, Error> {
        let known = self.ask(|library| {
            let mut files = Vec::new();
            library.find_commit(Oid::from_str(commit)?)?.tree()?.walk(
                TreeWalkMode::PreOrder,
                |folder, entry| {
                    let object = Object::new(entry.filemode() as u32, entry.id().to_string());
                    let path = || format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
                    files.extend(
                        object.filter(|object| !object.is_submodule()).map(|object| (path(), object)),
                    );
                    TreeWalkResult::Ok
                },
            )?;
            Ok(files)
        });
        known.map_or_else(|| Ok(listing(&self.git(&["ls-tree", "-r", "-z", commit])?, 2)), Ok)
    }

    pub(super) fn list_index(&self, compared: Compared) -> Result<Listing, Error> {
        let command = self.index_command(&["ls-files", "--stage", "-z"], compared);
        let by_library = |library: &git2::Repository| {
            let read = |entry: git2::IndexEntry| {
                let object =
                    Object::new(entry.mode, entry.id.to_string()).filter(|object| !object.is_submodule())?;
                Some((String::from_utf8_lossy(&entry.path).into_owned(), object))
            };
            Ok(library.index()?.iter().filter_map(read).collect())
        };
        let listed = program::run(command).and_then(program::stdout_of).map(|output| listing(&output, 1));
        let mut files: Listing = listed.or_else(|error| self.ask(by_library).ok_or(error))?;
        // A conflict has an entry for each side.
        files.dedup_by(|a, b| a.0 == b.0);
        Ok(files)
    }

    /// Each path comes with whether it is a link. Gives those that are absent, and those that could not be read.
    pub(super) fn scan_disk(
        &self,
        files: &[(&str, bool)],
        visit: Visitor<'_>,
    ) -> (FxHashSet<String>, Vec<String>) {
        let (absent, unreadable) = (Mutex::new(FxHashSet::default()), Mutex::new(BTreeSet::new()));
        in_parallel(files, |&(path, is_link), buffer| {
            let file = self.root.join(path);
            buffer.clear();
            let read = match is_link {
                true => link_target(&file).map(|target| visit(path, Content::Link(&target))),
                false => open_plain(&file)
                    .and_then(|file| file.take(MAX_READ_BYTES as u64).read_to_end(buffer))
                    .map(|_| visit(path, Content::Bytes(buffer))),
            };
            match read {
                Ok(()) => {}
                Err(error) if is_absent(&error) || file.is_symlink() || file.is_dir() => {
                    _ = absent.lock().insert(path.to_owned())
                }
                Err(_) => _ = unreadable.lock().insert(path.to_owned()),
            }
        });
        (absent.into_inner(), Vec::from_iter(unreadable.into_inner()))
    }

    /// Fetches nothing. Gives the paths whose objects this clone does not have.
    pub(super) fn scan_objects(
        &self,
        files: &[(String, Object)],
        visit: Visitor<'_>,
    ) -> Result<Vec<String>, Error> {
        if self.library.is_none() && !files.is_empty() {
            return self
                .scan_by_program(files, visit)
                .map_err(|error| failure(format!("git failed: {error}")));
        }
        let missing = Mutex::new(BTreeSet::new());
        in_parallel(files, |(path, object), _| match self.stored_blob(&object.id) {
            Some(Some(bytes)) => show(path, object, &bytes, visit),
            Some(None) => {}
            None => _ = missing.lock().insert(path.clone()),
        });
        Ok(Vec::from_iter(missing.into_inner()))
    }

    fn scan_by_program(
        &self,
        files: &[(String, Object)],
        visit: Visitor<'_>,
    ) -> std::io::Result<Vec<String>> {
        let mut command = self.command(&["cat-file", "--batch"]);
        command
            .env("GIT_NO_LAZY_FETCH", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut git = command.spawn()?;
        let (mut input, output) =
            git.stdin.take().zip(git.stdout.take()).ok_or(std::io::ErrorKind::BrokenPipe)?;
        let (mut output, mut missing) = (BufReader::new(output), Vec::new());
        for (path, object) in files {
            let (mut header, mut bytes) = (String::new(), Vec::new());
            // git may end at an object that it cannot fetch.
            let _ = writeln!(input, "{}", object.id).and_then(|()| output.read_line(&mut header));
            let Some(size) = header.split(' ').nth(2).and_then(|size| size.trim().parse::<u64>().ok()) else {
                missing.push(path.clone());
                continue;
            };
            let kept = output.by_ref().take(size.min(MAX_READ_BYTES as u64)).read_to_end(&mut bytes)?;
            std::io::copy(&mut output.by_ref().take(size + 1 - kept as u64), &mut std::io::sink())?;
            show(path, object, &bytes, visit);
        }
        drop(input);
        git.wait().map(|_| missing)
    }
}

/// A tracked file may have become a link, which could lead out of the repository, or a pipe.
fn open_plain(path: &std::path::Path) -> std::io::Result<std::fs::File> {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        std::os::unix::fs::OpenOptionsExt::custom_flags(
            &mut options,
            (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32,
        );
    }
    options.read(true).open(path)
}
