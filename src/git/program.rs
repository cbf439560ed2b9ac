//! The back end that reads a repository by running `git`.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::backend::{Backend, Blob, FileList, FolderEntries, GitDirs, Status, TextSource};
use super::objects::Object;
use super::{Compared, MAX_READ_BYTES, Stamp, io_error};
use crate::error::Error;
use crate::files::Visitor;
use crate::text::clip;

pub(super) struct Program {
    root: PathBuf,
}

impl Program {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    pub fn is_installed(&self) -> bool {
        // macOS always has a `git` on the path, which may only offer to install git.
        if cfg!(target_os = "macos") {
            return self.text(&["--version"]).is_ok();
        }
        let name = format!("git{}", std::env::consts::EXE_SUFFIX);
        let path = std::env::var_os("PATH").unwrap_or_default();
        std::env::split_paths(&path).any(|folder| folder.is_absolute() && folder.join(&name).is_file())
    }

    pub fn git_dirs(&self) -> Result<GitDirs, Error> {
        let printed = self.text(&["rev-parse", "--git-dir", "--git-common-dir"])?;
        let mut lines = printed.lines();
        let private = self.root.join(lines.next().unwrap_or(".git"));
        let shared = self.root.join(lines.next().unwrap_or(".git"));
        Ok(GitDirs { private, shared })
    }

    /// What git prints, without the final line break.
    pub fn text(&self, arguments: &[&str]) -> Result<String, Error> {
        text_of(run(self.command(arguments))?)
    }

    /// A command that takes no lock, starts no file monitor and asks for no password.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command
            .current_dir(&self.root)
            .args(["--literal-pathspecs", "-c", "core.fsmonitor=false"])
            .args(arguments)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_TERMINAL_PROMPT", "0")
            .stdin(Stdio::null());
        // An editor that git started inherits these, and may open files of any repository.
        for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"] {
            command.env_remove(inherited);
        }
        command
    }

    /// Like [`Self::text`], for a command that reads the index. During `git commit -a`, `GIT_INDEX_FILE` tells a
    /// hook which index will be committed.
    fn text_from_index(&self, arguments: &[&str], compared: Compared) -> Result<String, Error> {
        let mut command = self.command(arguments);
        if compared == Compared::Index
            && let Some(index) = std::env::var_os("GIT_INDEX_FILE")
        {
            command.env("GIT_INDEX_FILE", index);
        }
        text_of(run(command)?)
    }

    /// Like [`Self::text`], for a command that says "there is none" by a silent exit with status 1.
    fn text_if_found(&self, arguments: &[&str]) -> Result<Option<String>, Error> {
        let output = run(self.command(arguments))?;
        if output.status.code() == Some(1) && output.stderr.is_empty() {
            return Ok(None);
        }
        text_of(output).map(Some)
    }

    /// [`Backend::scan`], through one `git cat-file --batch`.
    fn scan_in_batch(&self, files: &[(String, Object)], visit: Visitor<'_>) -> std::io::Result<Vec<String>> {
        let mut command = self.command(&["cat-file", "--batch"]);
        command.env("GIT_NO_LAZY_FETCH", "1");
        let mut git = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (Some(mut requests), Some(answers)) = (git.stdin.take(), git.stdout.take()) else {
            return Err(std::io::ErrorKind::BrokenPipe.into());
        };
        let mut answers = BufReader::new(answers);
        let mut missing = Vec::new();
        for (path, object) in files {
            // An answer is `ID blob SIZE`, the content and a line break. git may exit at an object that it
            // cannot fetch, which leaves the header empty.
            let mut header = String::new();
            let _ = writeln!(requests, "{}", object.id).and_then(|()| answers.read_line(&mut header));
            let Some(size) = header.split(' ').nth(2).and_then(|size| size.trim().parse::<u64>().ok()) else {
                missing.push(path.clone());
                continue;
            };
            let mut bytes = Vec::new();
            let kept = answers.by_ref().take(size.min(MAX_READ_BYTES as u64)).read_to_end(&mut bytes)?;
            std::io::copy(&mut answers.by_ref().take(size + 1 - kept as u64), &mut std::io::sink())?;
            object.show(path, &bytes, visit);
        }
        drop(requests);
        git.wait()?;
        Ok(missing)
    }
}

impl Backend for Program {
    fn head(&self) -> Result<Option<String>, Error> {
        let head = self.text_if_found(&["rev-parse", "--quiet", "--verify", "HEAD"])?;
        if head.is_none() {
            // This fails for a damaged ref, which must not pass for a branch with no commits.
            self.text(&["symbolic-ref", "HEAD"])?;
        }
        Ok(head)
    }

    fn reference(&self, name: &str) -> Option<String> {
        self.resolve(name).ok().flatten()
    }

    fn resolve(&self, revision: &str) -> Result<Option<String>, Error> {
        // git would take it for an option, and `--end-of-options` needs git 2.30.
        if revision.starts_with('-') {
            return Ok(None);
        }
        let commit = format!("{revision}^{{commit}}");
        Ok(text_of(run(self.command(&["rev-parse", "--quiet", "--verify", &commit]))?).ok())
    }

    fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>, Error> {
        self.text_if_found(&["merge-base", one, other])
    }

    fn stamp(&self, base: Option<&str>, git_dirs: &GitDirs) -> Stamp {
        Stamp::of_ref_files(base, git_dirs)
    }

    fn list_folder(&self, commit: &str, folder: &str) -> Result<FolderEntries, Error> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let mut arguments = vec!["ls-tree", "-z", commit];
        if !folder.is_empty() {
            arguments.extend(["--", prefix.as_str()]);
        }
        let mut entries = FolderEntries::default();
        for record in self.text(&arguments)?.split('\0') {
            if let Some((path, object)) = parse_entry(record, ID_FIELD_OF_LS_TREE)
                && let Some(name) = path.strip_prefix(&prefix)
            {
                entries.insert(name.to_owned(), object);
            }
        }
        Ok(entries)
    }

    fn object_ids(&self, tree: &str, paths: &[String]) -> Result<Vec<Option<String>>, Error> {
        let mut arguments = vec!["ls-tree", "-z", tree, "--"];
        arguments.extend(paths.iter().map(String::as_str));
        let files = parse_files(&self.text(&arguments)?, ID_FIELD_OF_LS_TREE);
        let mut ids = Vec::new();
        for path in paths {
            ids.push(files.iter().find(|(listed, _)| listed == path).map(|(_, object)| object.id.clone()));
        }
        Ok(ids)
    }

    fn list_commit(&self, commit: &str) -> Result<FileList, Error> {
        Ok(parse_files(&self.text(&["ls-tree", "-r", "-z", commit])?, ID_FIELD_OF_LS_TREE))
    }

    fn list_index(&self, compared: Compared) -> Result<FileList, Error> {
        Ok(parse_files(
            &self.text_from_index(&["ls-files", "--stage", "-z"], compared)?,
            ID_FIELD_OF_LS_FILES,
        ))
    }

    /// In a partial clone, git downloads the blob first.
    fn blob(&self, id: &str) -> Result<Blob, Error> {
        let size = self.text(&["cat-file", "-s", id])?.parse().unwrap_or(usize::MAX);
        if size > MAX_READ_BYTES {
            return Ok(Blob::TooLarge);
        }
        stdout_of(run(self.command(&["cat-file", "blob", id]))?).map(Blob::Content)
    }

    fn scan(&self, files: &[(String, Object)], visit: Visitor<'_>) -> Result<Vec<String>, Error> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        self.scan_in_batch(files, visit).map_err(|error| io_error(format!("git failed: {error}")))
    }

    fn status(&self, compared: Compared) -> Result<Status, Error> {
        let untracked = if compared == Compared::Index { "-uno" } else { "-uall" };
        let arguments =
            ["status", "--porcelain=v2", "-z", untracked, "--no-renames", "--ignore-submodules=dirty"];
        let mut status = Status::default();
        for record in self.text_from_index(&arguments, compared)?.split('\0') {
            add_status_record(&mut status, record, compared);
        }
        Ok(status)
    }

    fn changed_between(&self, old: &str, new: &str) -> Result<Vec<String>, Error> {
        let arguments =
            ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", old, new];
        Ok(self.text(&arguments)?.split_terminator('\0').map(str::to_owned).collect())
    }

    fn is_ignored(&self, path: &str) -> bool {
        let arguments = ["--no-literal-pathspecs", "check-ignore", "--no-index", "--", path];
        matches!(self.text_if_found(&arguments), Ok(Some(_)))
    }

    fn is_binary(&self, path: &str) -> bool {
        self.text(&["check-attr", "binary", "--", path]).is_ok_and(|answer| answer.ends_with(": set"))
    }

    fn has_filter(&self, path: &str) -> bool {
        let answer = self.text(&["check-attr", "filter", "--", path]);
        answer.is_ok_and(|answer| !answer.ends_with(": unspecified") && !answer.ends_with(": unset"))
    }
}

/// `ls-tree` prints `MODE TYPE ID`, a tab and the path.
const ID_FIELD_OF_LS_TREE: usize = 2;
/// `ls-files --stage` prints `MODE ID STAGE`, a tab and the path.
const ID_FIELD_OF_LS_FILES: usize = 1;

/// The path in one record of a listing, and its object unless it is a folder.
fn parse_entry(record: &str, id_field: usize) -> Option<(&str, Option<Object>)> {
    let (fields, path) = record.split_once('\t')?;
    Some((path, Object::parse(fields.split(' ').next()?, fields.split(' ').nth(id_field)?)))
}

fn parse_files(listing: &str, id_field: usize) -> FileList {
    let mut files = Vec::new();
    for record in listing.split('\0') {
        if let Some((path, Some(object))) = parse_entry(record, id_field)
            && !object.is_submodule()
        {
            files.push((path.to_owned(), object));
        }
    }
    files
}

/// Reads one record of `git status --porcelain=v2`.
fn add_status_record(status: &mut Status, record: &str, compared: Compared) {
    if let Some(path) = record.strip_prefix("? ") {
        // A repository inside this one is listed as a folder.
        if !path.ends_with('/') {
            status.changed.insert(path.to_owned(), TextSource::Untracked);
        }
        return;
    }
    if record.starts_with("u ") {
        // The file has a conflict.
        if let Some(path) = record.splitn(11, ' ').nth(10) {
            status.changed.insert(path.to_owned(), TextSource::OnDisk);
        }
        return;
    }
    let fields: Vec<&str> = record.splitn(9, ' ').collect();
    let ["1", states, _, _, staged_mode, _, _, staged_id, path] = fields[..] else { return };
    if compared != Compared::Index {
        status.changed.insert(path.to_owned(), TextSource::OnDisk);
        return;
    }
    // `states` is one letter for the index and one for the disk. A dot means unchanged.
    if !states.starts_with('.') {
        status.changed.insert(path.to_owned(), TextSource::Staged(Object::parse(staged_mode, staged_id)));
    }
    if !states.ends_with('.') {
        status.unstaged.insert(path.to_owned());
    }
}

fn run(mut command: Command) -> Result<Output, Error> {
    command.output().map_err(|error| io_error(format!("cannot run `git`: {error}")))
}

fn stdout_of(output: Output) -> Result<Vec<u8>, Error> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ");
    Err(io_error(format!("git failed: {}", clip(&complaint, 400))))
}

fn text_of(output: Output) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&stdout_of(output)?).trim_end().to_owned())
}
