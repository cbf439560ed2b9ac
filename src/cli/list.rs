//! `toolwatch list`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Status, output};
use crate::dialects::{ParseOutcome, Tool, ToolFile, scope_of};
use crate::diff::Side;
use crate::error::{Error, ErrorKind};
use crate::git::{current_settings, data_files, read_file, real_path, root_of};
use crate::report::inert;
use crate::text::{count, printable};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Terminal,
    Json,
}

/// Show the tools that are recognised, to find out why a file is quiet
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

/// A file that was not named is left out unless it holds tools.
fn list_file(path: &Path, is_named: bool) -> Result<Option<Listed>, Error> {
    let source = read_file(path, &shown(path))?.ok_or(Error::new(ErrorKind::Io, "no such file or folder"))?;
    if !is_named
        && !matches!(ParseOutcome::of(&source, false), ParseOutcome::Tools(_) | ParseOutcome::Broken(_))
    {
        return Ok(None);
    }
    let real = real_path(path);
    let is_excluded = match root_of(&real) {
        Some(root) => {
            current_settings(root)?.excludes(&real.strip_prefix(root).unwrap_or(&real).to_string_lossy())
        }
        None => false,
    };
    let side = match ToolFile::read(&source, false) {
        Err(_) if is_excluded && !is_named => return Ok(None),
        parsed => Side::alone(parsed?.into()),
    };
    let mut counts: rustc_hash::FxHashMap<&str, usize> = Default::default();
    side.file.tools.iter().for_each(|tool| *counts.entry(side.file.name_of(tool)).or_default() += 1);
    let tools =
        side.file.tools.iter().map(|tool| list_tool(&side, tool, counts[side.file.name_of(tool)] > 1));
    Ok(Some(Listed { file: shown(path), is_excluded, tools: tools.collect() }))
}

fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().into_owned()
}

fn as_text(listed: &Listed) -> String {
    let dialects: std::collections::BTreeSet<&str> = listed.tools.iter().map(|tool| tool.dialect).collect();
    let about = match listed.tools.len() {
        0 => "no tools recognised".to_owned(),
        tools => format!("{}, {}", Vec::from_iter(dialects).join(" and "), count(tools, "tool")),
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
    json!({"file": listed.file, "excluded": listed.is_excluded, "tools": Vec::from_iter(listed.tools.iter().map(tool))})
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    let here = [PathBuf::from(".")];
    for path in if args.paths.is_empty() { &here[..] } else { &args.paths } {
        for file in if path.is_dir() { data_files(path).collect() } else { vec![path.clone()] } {
            match list_file(&file, !path.is_dir()) {
                Ok(listed) => files.extend(listed),
                Err(error) if error.kind == ErrorKind::Settings => return Err(error),
                Err(error) => errors.push(error.in_file(&shown(&file))),
            }
        }
    }
    output::print(&match args.format {
        Format::Json => {
            let errors = Vec::from_iter(errors.iter().map(crate::report::error_json));
            inert(&json!({"files": Vec::from_iter(files.iter().map(as_json)), "errors": errors}))
        }
        Format::Terminal if files.is_empty() && errors.is_empty() => "No tool files found.\n".to_owned(),
        Format::Terminal => files.iter().map(as_text).collect(),
    })?;
    errors.iter().for_each(output::complain);
    Ok(if errors.is_empty() { Status::Passed } else { Status::NotCompared })
}
