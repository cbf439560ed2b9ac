//! `toolwatch references`, and what `rename` shares with it.

pub(super) mod mention_list;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use self::mention_list::MentionRow;
use super::sides::open_repo;
use super::{Status, output};
use crate::analysis::CodeTools;
use crate::error::{Error, ErrorKind};
use crate::files::FileTree;
use crate::git::{Compared, Repo, current_settings, real_path};
use crate::index::{OtherMatches, References, SymbolQuery, other_matches};
use crate::report::inert;
use crate::settings::Settings;
use crate::text::count;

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
    symbol: SymbolArgs,
    /// Also list the files that have the word where it is no reference
    #[arg(long)]
    all: bool,
    /// How to write the list
    #[arg(short, long, value_enum, default_value = "terminal", ignore_case = true)]
    format: Format,
}

#[derive(clap::Args)]
pub(super) struct SymbolArgs {
    /// The tool's name
    tool: String,
    /// A parameter's name, or its path such as `files[].path`
    param: Option<String>,
    /// The file whose tool is meant, where several declare one of that name
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
}

/// A name's mentions in the work tree.
pub(super) struct WorkTreeSearch {
    pub repo: Arc<Repo>,
    pub files: Arc<dyn FileTree>,
    /// The files of HEAD.
    pub committed: Box<dyn FileTree>,
    pub settings: Settings,
    pub found: References,
}

impl SymbolArgs {
    pub fn search(&self) -> Result<WorkTreeSearch, Error> {
        let repo = open_repo(Path::new("."))?;
        let mut file = None;
        if let Some(path) = &self.file {
            let outside =
                Error::new(ErrorKind::Usage, "it is not in this repository").in_file(&path.to_string_lossy());
            file = Some(repo.relative(&real_path(path)).ok_or(outside)?);
        }
        let query =
            SymbolQuery { tool: self.tool.clone(), param: self.param.clone(), file, with_copies: false };
        let settings = current_settings(&repo.root)?;
        let baseline = repo.baseline(None)?;
        let files = Arc::new(repo.current_tree(&baseline, Compared::WorkTree)?);
        let committed = Box::new(repo.commit_tree(baseline.commit.as_deref()));
        let code = CodeTools::of(&*files, &settings)?.for_search();
        let found = References::find(&*files, &code, &settings, &query)?;
        Ok(WorkTreeSearch { repo, files, committed, settings, found })
    }
}

impl WorkTreeSearch {
    pub fn rows(&self) -> Vec<MentionRow> {
        mention_list::rows(&self.found.mentions, &|file| self.found.sources.get(&file).cloned())
    }

    pub fn other_matches(&self) -> Result<Vec<OtherMatches>, Error> {
        other_matches(&*self.files, &self.settings, self.found.symbol.name(), &self.found.mentions)
    }
}

fn as_json(rows: &[MentionRow], others: Option<&[OtherMatches]>) -> Value {
    let mut references = Vec::new();
    for MentionRow { mention, line, column, .. } in rows {
        references.push(json!({
            "file": mention.range.file.path(),
            "line": line,
            "column": column,
            "kind": mention.kind.as_str(),
            "sure": mention.is_sure(),
        }));
    }
    let mut report = json!({"references": references});
    if let Some(others) = others {
        let entries = others.iter().map(|other| json!({"file": other.path, "lines": other.lines}));
        report["other"] = entries.collect();
    }
    report
}

fn as_text(rows: &[MentionRow], others: &[OtherMatches]) -> String {
    let file_count = rows.chunk_by(|a, b| a.mention.range.file == b.mention.range.file).count();
    let mut text: String = rows.iter().map(MentionRow::render).collect();
    text += &format!("{} in {}.\n", count(rows.len(), "reference"), count(file_count, "file"));
    if !others.is_empty() {
        text += "\nOther matches:\n";
        text.extend(others.iter().map(|other| mention_list::render_other(other, usize::MAX)));
    }
    text
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let search = args.symbol.search()?;
    let others = if args.all { Some(search.other_matches()?) } else { None };
    output::print(&match args.format {
        Format::Json => inert(&as_json(&search.rows(), others.as_deref())),
        Format::Terminal => as_text(&search.rows(), others.as_deref().unwrap_or_default()),
    })?;
    for path in &search.found.unread {
        output::complain(&Error::new(ErrorKind::Io, "cannot be read, so it was not searched").in_file(path));
    }
    Ok(if search.found.unread.is_empty() { Status::Passed } else { Status::NotCompared })
}
