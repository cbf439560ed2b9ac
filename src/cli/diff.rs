//! `toolwatch diff`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Status;
use super::gate::Gate;
use crate::analysis::{Witnesses, Workspace};
use crate::checks::FilePair;
use crate::dialects::ToolFile;
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, NoFiles, Overlay, Source, beside, file_name};
use crate::git::{DiskTree, cannot_read, read_from, real_path, root_of};
use crate::report::Report;
use crate::settings::Policy;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolwatch diff v1.yaml v2.yaml --fail-on risky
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

/// The name that the settings have for `file`, and the files that it may refer to: those under `root`, or for a
/// file outside it, those in its own folder.
fn locate(file: &Path, root: &Path) -> (String, Arc<dyn FileTree>) {
    let (real, name) = (real_path(file), |path: &Path| path.to_string_lossy().replace('\\', "/"));
    match (real.strip_prefix(root), real.parent(), file.parent()) {
        (Err(_), Some(folder), Some(given)) => (name(file), Arc::new(DiskTree::new(folder, &name(given)))),
        (inside, ..) => (name(inside.unwrap_or(file)), Arc::new(DiskTree::new(root, ""))),
    }
}

/// Pipes count as files here, for `<(git show …)`.
fn read(path: &Path, name: &str) -> Source {
    let read = match is_stdin(path) {
        true => read_from(std::io::stdin().lock(), name),
        false => std::fs::File::open(path).and_then(|file| read_from(file, name)),
    };
    read.unwrap_or_else(|error| Source::unreadable(cannot_read(&error), name))
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    if is_stdin(&args.old) && is_stdin(&args.new) {
        return Err(Error::new(ErrorKind::Usage, "only one side can be standard input"));
    }
    let root = settings_root();
    let input = |path: &Path, other: &Path| {
        let (own_name, _) = locate(path, &root);
        // A pipe has no folder, so its references are taken to stand beside the other file.
        let (name, files) = match !path.is_file() && other.is_file() {
            true => {
                let (name, files) = locate(other, &root);
                (beside(&name, file_name(&own_name)).unwrap_or(own_name), files)
            }
            false => locate(path, &root),
        };
        Input { source: Arc::new(read(path, &name)), files, shown: name_of(path) }
    };
    let (report, outcome) =
        compare_inputs(&args.gate, &input(&args.old, &args.new), &input(&args.new, &args.old));
    args.gate.finish(report, outcome)
}

/// One side, with the files around it.
struct Input {
    source: Arc<Source>,
    files: Arc<dyn FileTree>,
    /// What the report calls it.
    shown: String,
}

impl Input {
    fn parse(&self, policy: &Policy) -> Result<Arc<ToolFile>, Error> {
        let parsed = ToolFile::read_named(&self.source, policy.settings.includes(self.source.path()));
        parsed.map(Arc::new).map_err(|error| error.in_file(&self.shown))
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

fn compare_inputs(gate: &Gate, old: &Input, new: &Input) -> (Report, Result<(), Error>) {
    let short = |input: &Input| file_name(&input.shown.replace('\\', "/")).to_owned();
    let labels = Some((short(old), short(new))).filter(|(old, new)| old != new);
    let labels = labels.unwrap_or((old.shown.clone(), new.shown.clone()));
    let mut report = Report { baseline: old.shown.clone(), labels, ..Report::default() };
    let path = new.source.path();
    let mut fill = || {
        let policy = Arc::new(gate.local_policy(&settings_root(), path)?);
        let (old_file, new_file) = (old.parse(&policy)?, new.parse(&policy)?);
        let pair = FilePair::new([old.source.file, new.source.file], Some(Ok(old_file)), Some(new_file));
        let workspace = Workspace::of_pair(old.tree(), new.tree(), pair, policy)
            .map_err(|error| error.in_file(&new.shown))?;
        let mut checked = workspace.check(Witnesses::Found);
        if let Some(error) = checked.errors.pop() {
            return Err(Error { file: error.file.filter(|file| file != path), ..error }.in_file(&new.shown));
        }
        if gate.tool.as_ref().is_some_and(|name| !checked.has_tool(name)) {
            return Err(gate.unknown_tool());
        }
        report.add(&workspace, &checked);
        for change in &mut report.changes {
            change.settings_path = change.tool_file.replace(new.shown.clone());
            change.file.iter_mut().filter(|file| *file == path).for_each(|file| file.clone_from(&new.shown));
        }
        Ok(())
    };
    let outcome = fill();
    (report, outcome)
}
