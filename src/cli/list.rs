//! `toolwatch list`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Status, output};
use crate::dialects::{ParseOutcome, Tool, ToolFile, scope_of};
use crate::diff::Side;
use crate::error::{Error, ErrorKind};
use crate::files::SourceKind;
use crate::git::{current_settings, files_under, read_file, real_path, root_of};
use crate::report::inert;
use crate::settings::Settings;
use crate::text::{count, printable};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Terminal,
    Json,
}

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files or folders [default: the current folder]
    paths: Vec<PathBuf>,
    /// How to write the list
    #[arg(short, long, value_enum, default_value = "terminal")]
    format: Format,
}

struct Listed {
    file: String,
    is_excluded: bool,
    tools: Vec<ListedTool>,
    why_empty: Option<String>,
    /// Whether it seems to hold tools, and they are not judged.
    is_unread: bool,
}

struct ListedTool {
    name: String,
    dialect: &'static str,
    scope: Option<String>,
    /// Each name, type and whether it is required.
    parameters: Vec<(String, String, bool)>,
    /// Whether there are, or may be, parameters that the file does not state.
    is_partial: bool,
}

fn list_tool(side: &Side, tool: &Tool, repeats: bool) -> ListedTool {
    let input = side.schemas.get(side.contract(tool).input);
    let parameters = input.parameters().into_iter();
    ListedTool {
        name: side.file.name_of(tool).to_owned(),
        dialect: tool.dialect.name(),
        scope: repeats.then(|| scope_of(side.node(tool.via))),
        parameters: parameters
            .map(|p| (p.name.clone(), side.schemas.get(p.schema).type_label(), p.required))
            .collect(),
        is_partial: input.shapes.iter().any(|shape| shape.is_partly_elsewhere()),
    }
}

/// The settings of each repository, read once.
type SettingsByRoot = FxHashMap<PathBuf, Settings>;

/// Whether the settings include the file, and whether they exclude it.
fn selection(path: &Path, known: &mut SettingsByRoot) -> Result<(bool, bool), Error> {
    let real = real_path(path);
    let Some(root) = root_of(&real) else { return Ok((false, false)) };
    if !known.contains_key(root) {
        known.insert(root.to_owned(), current_settings(root)?);
    }
    let name = real.strip_prefix(root).unwrap_or(&real).to_string_lossy().replace('\\', "/");
    Ok((known[root].includes(&name), known[root].excludes(&name)))
}

/// A file that was not named is left out unless it holds tools, or seems to.
fn list_file(path: &Path, is_named: bool, settings: &mut SettingsByRoot) -> Result<Option<Listed>, Error> {
    let (is_included, is_excluded) = selection(path, settings)?;
    let source = read_file(path, &shown(path))?.ok_or(Error::new(ErrorKind::Io, "no such file or folder"))?;
    let empty = |why: String, is_unread| Listed {
        file: shown(path),
        is_excluded,
        tools: Vec::new(),
        why_empty: Some(why),
        is_unread,
    };
    let file = match ParseOutcome::of(&source, is_included) {
        ParseOutcome::Tools(file) => file,
        ParseOutcome::NoTools if !is_named => return Ok(None),
        _ if is_excluded && !is_named => return Ok(None),
        ParseOutcome::Broken(error) => return Err(error),
        ParseOutcome::Unread(why) => return Ok(Some(empty(why, true))),
        ParseOutcome::NoTools => match ToolFile::read(&source, is_included)? {
            file if file.tools.is_empty() => return Ok(Some(empty(file.why_no_tools(), false))),
            file => file.into(),
        },
    };
    if file.tools.is_empty() {
        return Ok(Some(empty(file.why_no_tools(), false)));
    }
    let side = Side::alone(file);
    let mut counts: FxHashMap<&str, usize> = Default::default();
    side.file.tools.iter().for_each(|tool| *counts.entry(side.file.name_of(tool)).or_default() += 1);
    let tools =
        side.file.tools.iter().map(|tool| list_tool(&side, tool, counts[side.file.name_of(tool)] > 1));
    Ok(Some(Listed {
        file: shown(path),
        is_excluded,
        tools: tools.collect(),
        why_empty: None,
        is_unread: false,
    }))
}

fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().into_owned()
}

fn as_text(listed: &Listed) -> String {
    let dialects: std::collections::BTreeSet<&str> = listed.tools.iter().map(|tool| tool.dialect).collect();
    let about = match &listed.why_empty {
        Some(why) if listed.is_unread => format!("not read: {}", printable(why)),
        Some(why) => format!("no tools recognised: {}", printable(why)),
        None => format!("{}, {}", Vec::from_iter(dialects).join(" and "), count(listed.tools.len(), "tool")),
    };
    let excluded = if listed.is_excluded { ", excluded by the settings" } else { "" };
    let line = |tool: &ListedTool| {
        let stated = tool
            .parameters
            .iter()
            .map(|(name, types, required)| format!("{name}{}: {types}", if *required { "" } else { "?" }));
        let all: Vec<_> =
            stated.chain(tool.is_partial.then(|| "… not stated in the file".to_owned())).collect();
        let scope = tool.scope.as_ref().map_or(String::new(), |scope| format!("  in {scope}"));
        format!("  {}\n", printable(&format!("{}({}){scope}", tool.name, all.join(", "))))
    };
    format!(
        "{}  {about}{excluded}\n{}",
        printable(&listed.file),
        listed.tools.iter().map(line).collect::<String>()
    )
}

fn as_json(listed: &Listed) -> Value {
    let tool = |tool: &ListedTool| {
        let parameters = tool.parameters.iter();
        let parameters = parameters
            .map(|(name, types, required)| json!({"name": name, "type": types, "required": required}));
        json!({
            "name": tool.name,
            "dialect": tool.dialect,
            "scope": tool.scope,
            "parameters": Vec::from_iter(parameters),
            "partial": tool.is_partial,
        })
    };
    json!({"file": listed.file, "excluded": listed.is_excluded, "reason": listed.why_empty, "tools": Vec::from_iter(listed.tools.iter().map(tool))})
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let (mut files, mut errors, mut settings) = (Vec::new(), Vec::new(), SettingsByRoot::default());
    let here = [PathBuf::from(".")];
    for path in if args.paths.is_empty() { &here[..] } else { &args.paths } {
        for file in if path.is_dir() {
            files_under(path, |name| !SourceKind::of(name).is_prose()).collect()
        } else {
            vec![path.clone()]
        } {
            match list_file(&file, !path.is_dir(), &mut settings) {
                Ok(listed) => files.extend(listed),
                Err(error) if error.kind == ErrorKind::Settings => return Err(error),
                Err(error) => errors.push(error.in_file(&shown(&file))),
            }
        }
    }
    output::print(&match args.format {
        Format::Json => {
            let errors = Vec::from_iter(errors.iter().map(crate::report::error_json));
            let unread = files
                .iter()
                .filter(|one| one.is_unread)
                .map(|one| json!({"file": one.file, "message": one.why_empty}));
            let read = files
                .iter()
                .filter(|one| !one.is_unread || args.paths.contains(&PathBuf::from(&one.file)))
                .map(as_json);
            inert(&json!({"files": Vec::from_iter(read), "unread": Vec::from_iter(unread), "errors": errors}))
        }
        Format::Terminal if files.is_empty() && errors.is_empty() => "No tool files found.\n".to_owned(),
        Format::Terminal => files.iter().map(as_text).collect(),
    })?;
    errors.iter().for_each(output::complain);
    Ok(if errors.is_empty() { Status::Passed } else { Status::NotCompared })
}
