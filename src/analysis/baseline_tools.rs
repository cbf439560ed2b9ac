//! Which files of the baseline declare a tool that is written in exactly a given way.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::dialects::ParseOutcome;
use crate::files::{Content, FileTree, Source, SourceKind};
use crate::syntax::{Node, canonical};

pub(super) struct BaselineTools {
    /// The paths, by the canonical text of a tool's entry.
    paths: FxHashMap<String, Vec<String>>,
}

impl BaselineTools {
    /// Reads every YAML and JSON file.
    pub fn of(files: &dyn FileTree) -> Self {
        let paths: Mutex<FxHashMap<String, Vec<String>>> = Mutex::default();
        // A file that cannot be read gives no evidence of a copy, so its tool is still compared as a move.
        let _ = files.scan(&|path| SourceKind::of(path).is_data(), &|path, content| {
            let Content::Bytes(bytes) = content else { return };
            let source = Source::from_bytes(bytes, path);
            if let ParseOutcome::Tools(file) = ParseOutcome::of(&source, false) {
                for tool in &file.tools {
                    let text = canonical(&file.node(tool.entry).to_value());
                    let mut paths = paths.lock().unwrap_or_else(PoisonError::into_inner);
                    paths.entry(text).or_default().push(path.to_owned());
                }
            }
        });
        Self { paths: paths.into_inner().unwrap_or_default() }
    }

    /// The files with a tool that has the same data as `entry`.
    pub fn paths_of(&self, entry: Node<'_>) -> &[String] {
        self.paths.get(&canonical(&entry.to_value())).map_or(&[], Vec::as_slice)
    }
}
