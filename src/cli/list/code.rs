//! The part of `toolwatch list` that is about source code.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::analysis::CodeTools;
use crate::code::CodeTool;
use crate::error::Error;
use crate::files::FileTree;
use crate::git::{FolderTree, current_settings, real_path, root_of};
use crate::settings::Settings;
use crate::text::{FileId, clip, line_number};

/// The source code under one folder: a repository, or a folder that is in none.
pub(super) struct Program {
    root: PathBuf,
    files: FolderTree,
    pub tools: CodeTools,
}

/// A part of a tool that only running the code would give.
#[derive(serde::Serialize)]
pub(super) struct UnknownPart {
    /// Such as "the maximum of `rows`".
    pub part: String,
    pub file: Option<&'static str>,
    pub line: Option<usize>,
    /// The expression that would have to run.
    pub code: Option<String>,
}

/// Each is read once, however many of its files are listed.
#[derive(Default)]
pub(super) struct Programs(FxHashMap<PathBuf, Program>);

impl Programs {
    /// The program that `file` belongs to, and the file's id there. `start` is the path that the user gave.
    pub fn around(&mut self, file: &Path, start: &Path) -> Result<(&Program, FileId), Error> {
        let (real, start) = (real_path(file), real_path(start));
        let folder = if start.is_dir() { &start } else { start.parent().unwrap_or(&start) };
        let root = root_of(&real).unwrap_or(folder).to_owned();
        if !self.0.contains_key(&root) {
            let settings =
                if root_of(&real).is_some() { current_settings(&root)? } else { Settings::default() };
            let files = FolderTree::new(&root, "");
            let tools = CodeTools::of(&files, &settings)?;
            self.0.insert(root.clone(), Program { root: root.clone(), files, tools });
        }
        let program = &self.0[&root];
        let name = real.strip_prefix(&program.root).unwrap_or(&real).to_string_lossy().replace('\\', "/");
        Ok((program, FileId::new(&name)))
    }
}

impl Program {
    pub fn unknown_parts(&self, tool: &CodeTool) -> Vec<UnknownPart> {
        let mut parts = Vec::new();
        for place in tool.unknown_parts() {
            let part = match (place.parameter.as_str(), place.in_output) {
                ("", false) if place.what == "properties" => "further parameters".to_owned(),
                ("", false) => format!("the {}", place.what.replace("type", "input")),
                ("", true) => "the output".to_owned(),
                (path, false) => format!("the {} of `{path}`", place.what),
                (path, true) => format!("the {} of output `{path}`", place.what),
            };
            let source = place.range.and_then(|range| self.files.read(range.file.path()).ok().flatten());
            let written = source.as_ref().zip(place.range).map(|(source, range)| (source.text(), range.span));
            parts.push(UnknownPart {
                part,
                file: place.range.map(|range| range.file.path()),
                line: written.map(|(text, span)| line_number(text, span.start)),
                code: written.map(|(text, span)| {
                    clip(&Vec::from_iter(span.of(text).split_whitespace()).join(" "), 60)
                }),
            });
        }
        parts
    }
}

impl std::fmt::Display for UnknownPart {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "unknown: {}", self.part)?;
        if let (Some(file), Some(line), Some(code)) = (self.file, self.line, &self.code) {
            write!(f, ", which only running `{code}` would give ({file}:{line})")?;
        }
        Ok(())
    }
}
