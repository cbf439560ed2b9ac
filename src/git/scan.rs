//! Reading many files at once, on several threads.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::MAX_READ_BYTES;
use super::disk::{is_absent, link_target};
use crate::files::{Content, Visitor};
use crate::limits::STACK_BYTES;

/// How many files a thread takes at a time.
const BATCH: usize = 64;
const MAX_THREADS: usize = 8;

/// Calls `work` on each item. It also gets a buffer, which each thread reuses.
pub(super) fn in_parallel<T: Sync>(items: &[T], work: impl Fn(&T, &mut Vec<u8>) + Sync) {
    let next_batch = AtomicUsize::new(0);
    let take_batches = || {
        let mut buffer = Vec::new();
        while let Some(batch) = items.chunks(BATCH).nth(next_batch.fetch_add(1, Ordering::Relaxed)) {
            for item in batch {
                work(item, &mut buffer);
            }
        }
    };
    if items.len() <= BATCH {
        return take_batches();
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // If a thread cannot be started, the others do its share.
            let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, take_batches);
        }
        take_batches();
    });
}

pub(super) struct DiskFile<'a> {
    /// From the root of the repository.
    pub path: &'a str,
    pub is_link: bool,
}

/// The files that a scan of the disk could not show.
#[derive(Default)]
pub(super) struct Skipped {
    /// Not there, or no longer a regular file.
    pub absent: BTreeSet<String>,
    pub unreadable: BTreeSet<String>,
}

/// Shows each of these files under `root` to `visit`.
pub(super) fn scan_disk(root: &Path, files: &[DiskFile<'_>], visit: Visitor<'_>) -> Skipped {
    let skipped = Mutex::new(Skipped::default());
    in_parallel(files, |file, buffer| {
        let on_disk = root.join(file.path);
        let Err(error) = show_file(file, &on_disk, buffer, visit) else { return };
        if is_absent(&error) || on_disk.is_symlink() || on_disk.is_dir() {
            skipped.lock().absent.insert(file.path.to_owned());
        } else {
            skipped.lock().unreadable.insert(file.path.to_owned());
        }
    });
    skipped.into_inner()
}

fn show_file(
    file: &DiskFile<'_>,
    on_disk: &Path,
    buffer: &mut Vec<u8>,
    visit: Visitor<'_>,
) -> std::io::Result<()> {
    if file.is_link {
        visit(file.path, Content::Link(&link_target(on_disk)?));
        return Ok(());
    }
    buffer.clear();
    open_regular_file(on_disk)?.take(MAX_READ_BYTES as u64).read_to_end(buffer)?;
    visit(file.path, Content::Bytes(buffer));
    Ok(())
}

/// A tracked file may have become a link, which could lead out of the repository, or a pipe, which would block.
fn open_regular_file(path: &Path) -> std::io::Result<std::fs::File> {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;

        use rustix::fs::OFlags;
        options.custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32);
    }
    options.read(true).open(path)
}
