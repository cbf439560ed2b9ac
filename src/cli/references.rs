//! `toolwatch references`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ropey::Rope;
use serde_json::json;

use super::sides::open_repo;
use super::{Status, output};
use crate::error::{Error, ErrorKind};
use crate::files::FileTree;
use crate::git::{Compared, current_settings, real_path};
use crate::index::{Mention, MentionKind, Query, References};
use crate::report::inert;
use crate::settings::Settings;
use crate::text::{Encoding, clip, count, position_at, printable};

/// How many characters of its line are shown before a mention, and in all.
const EXCERPT: (usize, usize) = (50, 120);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Terminal,
    Json,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolwatch references refund_order
  toolwatch references refund_order order_id --format json")]
pub(super) struct Args {
    #[command(flatten)]
    name: Name,
    /// How to write the list
    #[arg(short, long, value_enum, default_value = "terminal", ignore_case = true)]
    format: Format,
}

#[derive(clap::Args)]
pub(super) struct Name {
    /// The tool's name
    tool: String,
    /// A parameter's name, or its path such as `files[].path`
    param: Option<String>,
    /// The file whose tool is meant, where several declare one of that name
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
}

/// A name's mentions in the work tree.
pub(super) struct Search {
    pub root: PathBuf,
    pub files: Arc<dyn FileTree>,
    pub settings: Settings,
    pub found: References,
}

impl Name {
    pub fn search(&self) -> Result<Search, Error> {
        let repo = open_repo(Path::new("."))?;
        let inside = |path: &PathBuf| {
            let outside = || Error::new(ErrorKind::Io, "it is not in this repository");
            repo.relative(&real_path(path)).ok_or_else(|| outside().in_file(&path.to_string_lossy()))
        };
        let file = self.file.as_ref().map(inside).transpose()?;
        let query = Query { tool: self.tool.clone(), param: self.param.clone(), file };
        let settings = current_settings(&repo.root)?;
        let files = Arc::new(repo.current_tree(&repo.baseline(None)?, Compared::WorkTree)?);
        let found = References::find(&*files, &settings, &query)?;
        Ok(Search { root: repo.root.clone(), files, settings, found })
    }
}

/// A mention as it is shown. Lines and columns count from 1.
pub(super) struct Row {
    pub mention: Mention,
    line: usize,
    column: usize,
    excerpt: String,
}

impl Row {
    pub fn of(found: &References) -> Vec<Self> {
        let of_file = |mentions: &[Mention]| {
            let rope = Rope::from_str(found.sources[&mentions[0].range.file].text());
            let row = |&mention: &Mention| {
                let at = position_at(&rope, mention.range.span.start, Encoding::Characters);
                let shown = rope.line(at.line).chars_at(at.column.saturating_sub(EXCERPT.0));
                let excerpt = clip(String::from_iter(shown.take(2 * EXCERPT.1)).trim(), EXCERPT.1);
                Self { mention, line: at.line + 1, column: at.column + 1, excerpt }
            };
            mentions.iter().map(row).collect::<Vec<_>>()
        };
        found.mentions.chunk_by(|a, b| a.range.file == b.range.file).flat_map(of_file).collect()
    }

    pub fn render(&self) -> String {
        let (path, kind) = (self.mention.range.file.path(), self.mention.kind);
        // A recorded call holds people's data.
        let excerpt = if kind == MentionKind::Call || self.mention.is_in_log { "" } else { &self.excerpt };
        let row = format!("{path}:{}:{}  {}  {excerpt}", self.line, self.column, kind.as_str());
        printable(row.trim_end()) + "\n"
    }
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let found = args.name.search()?.found;
    let rows = Row::of(&found);
    output::print(&match args.format {
        Format::Json => {
            let entry = |Row { mention, line, column, .. }: &Row| json!({"file": mention.range.file.path(), "line": line, "column": column, "kind": mention.kind.as_str()});
            inert(&json!({"references": Vec::from_iter(rows.iter().map(entry))}))
        }
        Format::Terminal => {
            let files =
                count(rows.chunk_by(|a, b| a.mention.range.file == b.mention.range.file).count(), "file");
            let list: String = rows.iter().map(Row::render).collect();
            format!("{list}{} in {files}.\n", count(rows.len(), "reference"))
        }
    })?;
    for path in &found.unread {
        output::complain(&Error::new(ErrorKind::Io, "cannot be read, so it was not searched").in_file(path));
    }
    Ok(if found.unread.is_empty() { Status::Passed } else { Status::NotCompared })
}
