//! `toolwatch diff`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Status;
use super::gate::Gate;
use crate::analysis::{Witnesses, Workspace, program_files, tools_of_program};
use crate::checks::FilePair;
use crate::code::CodeTool;
use crate::dialects::ToolFile;
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, NoFiles, Overlay, Source, SourceKind, beside, file_name};
use crate::git::{Compared, FolderTree, Repo, cannot_read, read_from, real_path, root_of};
use crate::report::Report;
use crate::settings::Policy;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolwatch diff v1.yaml v2.yaml --fail-on risky
  toolwatch diff published.yaml src/server.py
  git show main:tools.json | toolwatch diff - tools.json --format json")]
pub(super) struct Args {
    /// The old file, or - for standard input
    old: PathBuf,
    /// The new file, or - for standard input
    new: PathBuf,
    #[command(flatten)]
    gate: Gate,
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn name_of(path: &Path) -> String {
    if is_stdin(path) { "stdin".to_owned() } else { path.to_string_lossy().into_owned() }
}

/// The folder whose settings apply: the repository that the command runs in, else its own folder.
fn settings_root() -> PathBuf {
    let here = real_path(Path::new("."));
    root_of(&here).map_or(here.clone(), Path::to_owned)
}

/// The name that the settings have for `file`, and the files that it may refer to. Those are all under `root`, or
/// for a file outside `root`, the ones in its folder.
fn locate(file: &Path, root: &Path) -> (String, Arc<dyn FileTree>) {
    let real = real_path(file);
    if let Ok(inside) = real.strip_prefix(root) {
        return (with_slashes(inside), Arc::new(FolderTree::new(root, "")));
    }
    let files = match (real.parent(), file.parent()) {
        (Some(folder), Some(as_given)) => FolderTree::new(folder, &with_slashes(as_given)),
        _ => FolderTree::new(root, ""),
    };
    (with_slashes(file), Arc::new(files))
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// Reads a file, standard input, or a pipe such as `<(git show …)`.
fn read(path: &Path, name: &str) -> Source {
    let source = if is_stdin(path) {
        read_from(std::io::stdin().lock(), name)
    } else {
        std::fs::File::open(path).and_then(|file| read_from(file, name))
    };
    source.unwrap_or_else(|error| Source::unreadable(cannot_read(&error), name))
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    if is_stdin(&args.old) && is_stdin(&args.new) {
        return Err(Error::new(ErrorKind::Usage, "only one side can be standard input"));
    }
    let root = settings_root();
    let old = Input::read(&args.old, &args.new, &root);
    let new = Input::read(&args.new, &args.old, &root);
    let (report, outcome) = compare_inputs(&args.gate, &old, &new);
    args.gate.finish(report, outcome)
}

/// Whether the text is a tool file in YAML or JSON, such as a snapshot.
fn is_data(source: &Source) -> bool {
    ToolFile::read_named(source, false).is_ok_and(|file| !file.tools.is_empty())
}

/// One side, with the files around it.
struct Input {
    source: Arc<Source>,
    files: Arc<dyn FileTree>,
    /// What the report calls it.
    shown: String,
}

impl Input {
    /// `other` is the path of the other side.
    fn read(path: &Path, other: &Path, root: &Path) -> Self {
        let (mut name, mut files) = locate(path, root);
        let source = read(path, &name);
        // A pipe has no folder, so it is taken to stand beside the other file, for its references.
        if !path.is_file() && other.is_file() {
            let (other_name, other_files) = locate(other, root);
            name = beside(&other_name, file_name(&name)).unwrap_or(name);
            files = other_files;
            // Nor has it a name that tells its language.
            if SourceKind::of(&other_name).language().is_some() && !is_data(&source) {
                name = other_name;
            }
        }
        Self { source: Arc::new(source.seen_at(&name)), files, shown: name_of(path) }
    }

    fn is_code(&self) -> bool {
        SourceKind::of(self.source.path()).language().is_some()
    }

    fn code_tools(&self) -> Result<Vec<CodeTool>, Error> {
        let tools = tools_of_program(&*self.tree(), &self.source);
        tools.map_err(|error| Error { file: None, ..error }.in_file(&self.shown))
    }

    fn parse(&self, policy: &Policy) -> Result<ToolFile, Error> {
        let parsed = if self.is_code() {
            ToolFile::of_code(self.source.file, self.code_tools()?, Some(self.source.clone()))
        } else {
            ToolFile::read_named(&self.source, policy.settings.includes(self.source.path()))
        };
        parsed.map_err(|error| error.in_file(&self.shown))
    }

    fn tree(&self) -> Arc<dyn FileTree> {
        let mut files = Overlay::over(self.files.clone());
        files.insert(self.source.clone());
        Arc::new(files)
    }
}

/// Reports on two named texts that refer to no file. `accepted_for` is the file that the settings name.
pub(super) fn compare(
    gate: &Gate,
    old: (&Source, &str),
    new: (&Source, &str),
    accepted_for: &Path,
) -> (Report, Result<(), Error>) {
    let (name, _) = locate(accepted_for, &settings_root());
    let [old, new] = [old, new].map(|(source, shown)| Input {
        source: Arc::new(source.seen_at(&name)),
        files: Arc::new(NoFiles),
        shown: shown.to_owned(),
    });
    compare_inputs(gate, &old, &new)
}

/// The report has its labels even if the comparison fails.
fn compare_inputs(gate: &Gate, old: &Input, new: &Input) -> (Report, Result<(), Error>) {
    let [old_name, new_name] = [old, new].map(|input| file_name(&input.shown.replace('\\', "/")).to_owned());
    let labels =
        if old_name == new_name { (old.shown.clone(), new.shown.clone()) } else { (old_name, new_name) };
    let mut report = Report { baseline: old.shown.clone(), labels, ..Report::default() };
    let outcome = add_changes(&mut report, gate, old, new);
    (report, outcome)
}

fn add_changes(report: &mut Report, gate: &Gate, old: &Input, new: &Input) -> Result<(), Error> {
    // The workspace knows the new file by `path`. The report calls it what the user did.
    let path = new.source.path();
    let policy = Arc::new(gate.local_policy(&settings_root(), path)?);
    let parsed = if old.is_code() && new.is_code() {
        program_files(old.code_tools()?, new.code_tools()?, [&old.source, &new.source])?
    } else {
        [old.parse(&policy)?, new.parse(&policy)?]
    };
    let [old_file, new_file] = parsed.map(Arc::new);
    let needs_uses = !policy.settings.uses.is_empty() && old_file.snapshot_format().is_some();
    let pair = FilePair::new([old.source.file, new.source.file], Some(Ok(old_file)), Some(new_file));
    let workspace = Workspace::of_pair(old.tree(), new.tree(), pair, policy)
        .map_err(|error| error.in_file(&new.shown))?;
    if needs_uses && let Some(root) = root_of(&settings_root()) {
        let repo = Repo::open(root)?;
        workspace.read_uses_from(&repo.current_tree(&repo.baseline(None)?, Compared::WorkTree)?);
    }
    let mut checked = workspace.check(Witnesses::Found);
    if let Some(mut error) = checked.errors.pop() {
        if error.file.as_deref() == Some(path) {
            error.file = None;
        }
        return Err(error.in_file(&new.shown));
    }
    gate.require_tools(&checked)?;
    gate.add(report, &workspace, &checked);
    for change in &mut report.changes {
        change.settings_path = change.tool_file.replace(new.shown.clone());
        if change.file.as_deref() == Some(path) {
            change.file = Some(new.shown.clone());
        }
    }
    Ok(())
}
