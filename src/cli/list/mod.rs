//! `toolwatch list`.

mod code;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use self::code::{Programs, UnknownPart};
use super::{Status, output};
use crate::checks::subject;
use crate::code::{OtherLanguage, mentions_mcp};
use crate::dialects::{ParseOutcome, Tool, ToolFile, scope_of};
use crate::diff::{Outline, Side};
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, Language, SourceKind};
use crate::git::{DiskTree, current_settings, files_under, read_file, real_path, root_of};
use crate::primitive::Primitive;
use crate::report::html::catalogue::{self, CatalogueFile, CatalogueTool};
use crate::report::inert;
use crate::report::tokens::{TOKENIZER, label, with_commas};
use crate::settings::Settings;
use crate::syntax::Node;
use crate::text::{count, printable};
use crate::tokens::Tokenizer;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ListFormat {
    Terminal,
    Json,
    /// The tools as an MCP server answers `tools/list`
    Mcp,
    /// A catalogue to search in a browser
    Html,
}

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files or folders [default: the current folder]
    paths: Vec<PathBuf>,
    /// How to write the list
    #[arg(short, long, value_enum, default_value = "terminal")]
    format: ListFormat,
}

struct ListedFile {
    file: String,
    is_excluded: bool,
    tools: Vec<ListedTool>,
    /// Why it has no tools.
    why_empty: Option<String>,
    /// Whether it seems to hold tools, and they are not judged.
    is_unread: bool,
}

struct ListedTool {
    name: String,
    dialect: &'static str,
    scope: Option<String>,
    parameters: Vec<ListedParameter>,
    /// Whether there are, or may be, parameters that the file does not state.
    is_partial: bool,
    unknown: Vec<UnknownPart>,
    /// As an MCP server would list it. It is only made for `-f mcp`.
    as_mcp: Option<Value>,
    /// 0 for `-f mcp`, which shows no count.
    tokens: usize,
    /// It is only made for `-f html`.
    outline: Option<Outline>,
}

#[derive(serde::Serialize)]
struct ListedParameter {
    name: String,
    #[serde(rename = "type")]
    types: String,
    required: bool,
}

fn list_tools(side: &Side, format: ListFormat) -> Vec<ListedTool> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for tool in &side.file.tools {
        *counts.entry(side.file.name_of(tool)).or_default() += 1;
    }
    let mut tokenizer = Tokenizer::default();
    let mut listed = Vec::new();
    for tool in &side.file.tools {
        let mut entry = list_tool(side, tool, counts[side.file.name_of(tool)] > 1);
        if format == ListFormat::Mcp {
            entry.as_mcp = Some(as_mcp(side, tool));
        } else {
            entry.tokens = tokenizer.count_tool(side, tool);
        }
        if format == ListFormat::Html {
            entry.outline = Some(Outline::of(side, tool));
        }
        listed.push(entry);
    }
    listed
}

fn as_mcp(side: &Side, tool: &Tool) -> Value {
    if let Some(read) =
        side.file.code.as_ref().and_then(|map| map.tool_at(side.node(tool.entry).span().start))
    {
        return read.to_mcp();
    }
    let (contract, body) = (side.contract(tool), side.node(tool.body));
    let mut listed = json!({"name": side.name_of(tool)});
    if let Some(description) = tool.dialect.description(body) {
        listed["description"] = description.text().into();
    }
    listed["inputSchema"] = match contract.input_node.map(|node| side.node(node)) {
        Some(written) if written.is_map() => written.to_value(),
        _ => crate::validate::input_schema(side, tool),
    };
    for key in ["outputSchema", "annotations"] {
        if let Some(value) = body.map(key) {
            listed[key] = value.to_value();
        }
    }
    listed
}

fn list_tool(side: &Side, tool: &Tool, has_namesake: bool) -> ListedTool {
    let input = side.schemas.get(side.contract(tool).input);
    let parameters = input.parameters().into_iter().map(|parameter| ListedParameter {
        name: parameter.name.clone(),
        types: side.schemas.get(parameter.schema).type_label(),
        required: parameter.required,
    });
    ListedTool {
        name: side.file.name_of(tool).to_owned(),
        dialect: tool.dialect.name(),
        scope: has_namesake.then(|| scope_of(side.node(tool.via))),
        parameters: parameters.collect(),
        is_partial: input.shapes.iter().any(|shape| shape.is_partly_elsewhere()),
        unknown: Vec::new(),
        as_mcp: None,
        tokens: 0,
        outline: None,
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

/// `is_named` is whether the command line names the file itself. Any other is left out unless it may hold tools.
fn list_file(
    path: &Path,
    is_named: bool,
    format: ListFormat,
    settings: &mut SettingsByRoot,
) -> Result<Option<ListedFile>, Error> {
    let (is_included, is_excluded) = selection(path, settings)?;
    let source = read_file(path, &shown(path))?.ok_or(Error::new(ErrorKind::Io, "no such file or folder"))?;
    let empty = |why: String, is_unread| ListedFile {
        file: shown(path),
        is_excluded,
        tools: Vec::new(),
        why_empty: Some(why),
        is_unread,
    };
    let text = source.text().as_bytes();
    if let Some(language) = OtherLanguage::of(&shown(path))
        && !is_excluded
        && mentions_mcp(text)
        && language.has_registration(text)
    {
        return Ok(Some(empty(language.notice("it registers MCP tools"), true)));
    }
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
    let tools = list_tools(&with_referred_files(file, path, is_included)?, format);
    Ok(Some(ListedFile { file: shown(path), is_excluded, tools, why_empty: None, is_unread: false }))
}

/// The file at `path`, with those that it refers to in its repository, or outside one in its folder.
fn with_referred_files(file: Arc<ToolFile>, path: &Path, is_included: bool) -> Result<Side, Error> {
    if !file.tree.stream().items().any(Node::holds_ref) {
        return Ok(Side::alone(file));
    }
    let real = real_path(path);
    let root = root_of(&real).or(real.parent()).unwrap_or(&real);
    let name = real.strip_prefix(root).unwrap_or(&real).to_string_lossy().replace('\\', "/");
    let files = DiskTree::new(root, "");
    // References start from the file's name in the tree, and not from the one that the user typed.
    match files.read(&name)? {
        Some(source) => Ok(Side::in_tree(&Arc::new(ToolFile::read(&source, is_included)?), &files)),
        None => Ok(Side::alone(file)),
    }
}

/// `start` is the path on the command line that led to the file.
fn list_source_file(
    path: &Path,
    start: &Path,
    format: ListFormat,
    programs: &mut Programs,
) -> Result<Vec<ListedFile>, Error> {
    if !path.is_file() {
        return Err(Error::new(ErrorKind::Io, "no such file or folder"));
    }
    let (program, file) = programs.around(path, start)?;
    if let Some(error) = program.tools.errors.iter().find(|error| error.file.as_deref() == Some(file.path()))
    {
        return Err(Error { file: None, ..error.clone() });
    }
    let entry = |tools, why_empty, is_unread| ListedFile {
        file: shown(path),
        is_excluded: false,
        tools,
        why_empty,
        is_unread,
    };
    let mut listed = Vec::new();
    if let Some(tool_file) = program.tools.file(file) {
        let mut tools = list_tools(&Side::alone(tool_file.clone()), format);
        for (tool, (_, read)) in tools.iter_mut().zip(tool_file.code.iter().flat_map(|map| &map.tools)) {
            tool.unknown = program.unknown_parts(read);
            tool.is_partial = !tool.unknown.is_empty();
            tool.scope = tool.scope.as_ref().and(read.server.clone());
            tool.dialect = SourceKind::of(file.path()).language().map_or(tool.dialect, Language::name);
        }
        listed.push(entry(tools, None, false));
    }
    if let Some(why) = program.tools.unread.get(file.path()) {
        listed.push(entry(Vec::new(), Some(why.clone()), true));
    }
    if listed.is_empty() && path == start {
        let why =
            "it declares none to a known framework, and has no value with a name, a description and a schema";
        listed.push(entry(Vec::new(), Some(why.to_owned()), false));
    }
    Ok(listed)
}

fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().into_owned()
}

/// `mcp, 3 tools`, or why it has none.
fn about(listed: &ListedFile) -> String {
    let dialects: std::collections::BTreeSet<&str> = listed.tools.iter().map(|tool| tool.dialect).collect();
    let about = match &listed.why_empty {
        Some(why) if listed.is_unread => format!("not read: {}", printable(why)),
        Some(why) => format!("no tools recognised: {}", printable(why)),
        None => format!("{}, {}", Vec::from_iter(dialects).join(" and "), count(listed.tools.len(), "tool")),
    };
    let excluded = if listed.is_excluded { ", excluded by the settings" } else { "" };
    format!("{about}{excluded}")
}

fn tokens_of<'l>(files: impl IntoIterator<Item = &'l ListedFile>) -> usize {
    files.into_iter().flat_map(|file| &file.tools).map(|tool| tool.tokens).sum()
}

fn text_document(files: &[ListedFile]) -> String {
    let mut text: String = files.iter().map(as_text).collect();
    let tokens = tokens_of(files);
    if tokens > 0 {
        text += &format!("About {} tokens in all, estimated with {TOKENIZER}.\n", with_commas(tokens));
    }
    text
}

fn html_document(files: &[ListedFile], errors: &[Error]) -> String {
    let mut shown = Vec::new();
    for file in files {
        let mut tools = Vec::new();
        for tool in &file.tools {
            let Some(outline) = &tool.outline else { continue };
            let name = subject(&tool.name, Primitive::Tool, tool.scope.as_deref());
            tools.push(CatalogueTool { name, tokens: tool.tokens, outline, is_partial: tool.is_partial });
        }
        shown.push(CatalogueFile { path: &file.file, about: about(file), tools });
    }
    catalogue::render(&shown, errors)
}

fn as_text(listed: &ListedFile) -> String {
    let mut text = format!("{}  {}\n", printable(&listed.file), about(listed));
    for tool in &listed.tools {
        text += &format!("  {}  {}\n", printable(&signature(tool)), label(None, tool.tokens));
        for part in &tool.unknown {
            text += &format!("    {}\n", printable(&part.to_string()));
        }
    }
    text
}

/// `refund(order: string, reason?: string)`.
fn signature(tool: &ListedTool) -> String {
    let mut parameters = Vec::new();
    for ListedParameter { name, types, required } in &tool.parameters {
        parameters.push(format!("{name}{}: {types}", if *required { "" } else { "?" }));
    }
    if tool.is_partial && tool.unknown.is_empty() {
        parameters.push("… not stated in the file".to_owned());
    }
    let scope = tool.scope.as_ref().map_or(String::new(), |scope| format!("  in {scope}"));
    format!("{}({}){scope}", tool.name, parameters.join(", "))
}

fn as_json(listed: &ListedFile) -> Value {
    let mut tools = Vec::new();
    for tool in &listed.tools {
        tools.push(json!({
            "name": tool.name,
            "dialect": tool.dialect,
            "scope": tool.scope,
            "parameters": tool.parameters,
            "partial": tool.is_partial,
            "unknown": tool.unknown,
            "tokens": tool.tokens,
        }));
    }
    json!({
        "file": listed.file,
        "excluded": listed.is_excluded,
        "reason": listed.why_empty,
        "tokens": tokens_of([listed]),
        "tools": tools,
    })
}

/// An unread file is also among the `files` if it is one of the `named` paths.
fn json_document(files: &[ListedFile], errors: &[Error], named: &[PathBuf]) -> String {
    let (mut listed, mut unread) = (Vec::new(), Vec::new());
    for file in files {
        if file.is_unread {
            unread.push(json!({"file": file.file, "message": file.why_empty}));
        }
        if !file.is_unread || named.contains(&PathBuf::from(&file.file)) {
            listed.push(as_json(file));
        }
    }
    let errors: Vec<Value> = errors.iter().map(crate::report::error_json).collect();
    inert(&json!({
        "files": listed,
        "tokens": tokens_of(files),
        "tokenizer": TOKENIZER,
        "unread": unread,
        "errors": errors,
    }))
}

pub(super) fn run(args: &Args) -> Result<Status, Error> {
    let (mut files, mut errors, mut settings) = (Vec::new(), Vec::new(), SettingsByRoot::default());
    let mut programs = Programs::default();
    let here = [PathBuf::from(".")];
    for path in if args.paths.is_empty() { &here[..] } else { &args.paths } {
        let candidates = if path.is_dir() {
            files_under(path, |name| !SourceKind::of(name).only_quotes_tools()).collect()
        } else {
            vec![path.clone()]
        };
        for file in candidates {
            let listed = match SourceKind::of(&file.to_string_lossy()).language() {
                Some(_) => list_source_file(&file, path, args.format, &mut programs),
                None => list_file(&file, !path.is_dir(), args.format, &mut settings).map(Vec::from_iter),
            };
            match listed {
                Ok(listed) => files.extend(listed),
                Err(error) if error.kind == ErrorKind::Settings => return Err(error),
                Err(error) => errors.push(error.in_file(&shown(&file))),
            }
        }
    }
    output::print(&match args.format {
        ListFormat::Json => json_document(&files, &errors, &args.paths),
        ListFormat::Mcp => {
            let tools: Vec<&Value> =
                files.iter().flat_map(|file| &file.tools).filter_map(|tool| tool.as_mcp.as_ref()).collect();
            inert(&json!({"tools": tools}))
        }
        ListFormat::Terminal if files.is_empty() && errors.is_empty() => "No tool files found.\n".to_owned(),
        ListFormat::Terminal => text_document(&files),
        ListFormat::Html => html_document(&files, &errors),
    })?;
    errors.iter().for_each(output::complain);
    Ok(if errors.is_empty() { Status::Passed } else { Status::NotCompared })
}
