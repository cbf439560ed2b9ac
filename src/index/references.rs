//! Every mention of a tool or a parameter that a file tree declares.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::are_one_tool;
use super::declarations::{declarations_of, parameters, uses_in_own_tool};
use super::in_source::{
    SourceFacts, ToolsInCode, has_identifier, place_of_name, uses_in_own_source, written_name,
};
use super::paths::{example_folder, is_not_ours_to_edit, shared_folders};
use super::search::{all_tools, tool_files_with, tools_named};
use super::searcher::SymbolMentions;
use super::{
    Certainty, DeclaredTools, Lookalikes, Mention, MentionKind, PrefixOwner, Searcher, Symbol, is_fixture,
    is_searched, prefix_owner, scan, tools_in,
};
use crate::contract::{Links, Property};
use crate::dialects::{Tool, ToolFile};
use crate::diff::{Side, Step, dotted};
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, Source, SourceKind};
use crate::settings::Settings;
use crate::text::{FileId, FileRange, clip, nearest};

/// A tool or a parameter, as a person names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolQuery {
    pub tool: String,
    /// A dotted path, or a name that only one parameter has.
    pub param: Option<String>,
    /// The file whose tool is meant, where several declare one of that name.
    pub file: Option<String>,
    /// Whether the copies of that file's tool for other providers are meant too.
    pub with_copies: bool,
}

pub struct References {
    pub symbol: Symbol,
    /// In the order of their paths.
    pub mentions: Vec<Mention>,
    /// The text of each file that has a mention.
    pub sources: FxHashMap<FileId, Arc<Source>>,
    /// The paths that could not be searched.
    pub unread: Vec<String>,
    /// The files that declare the tool that is meant.
    pub(super) declared_in: Vec<Arc<ToolFile>>,
    /// Whether those all declare one tool, and not several of one name.
    pub(super) is_one_tool: bool,
    /// Whether a file that is not meant declares a tool of that name too.
    pub(super) has_namesakes: bool,
    /// Every tool file that has the name, or may reach it through a `$ref`.
    pub(super) tool_files: Vec<Arc<ToolFile>>,
    /// The tools that have the parameter. A shared definition gives it to several.
    pub(super) tools_with_parameter: FxHashSet<String>,
    /// Where source code declares the name in another way than as a string. Only its language can rename that.
    pub(super) identifier: Option<FileRange>,
    pub(super) code: ToolsInCode,
}

/// A file that has the name of a searched tool.
struct SearchedFile {
    source: Arc<Source>,
    tools: Option<Arc<ToolFile>>,
    mentions: SymbolMentions,
}

impl SearchedFile {
    fn find_mentions(&mut self, searcher: &Searcher, facts: &SourceFacts) {
        self.mentions = match SourceKind::of(self.source.path()) {
            SourceKind::Code(_) => facts.mentions(searcher, &self.source),
            _ => searcher.mentions(&self.source, self.tools.as_deref()),
        };
    }
}

pub(super) fn refusal(message: String) -> Error {
    Error::new(ErrorKind::NoTools, message)
}

pub fn side_of(file: &Arc<ToolFile>, files: &dyn FileTree) -> Side {
    Side::new(file.clone(), Arc::new(Links::follow(file.tree.clone(), files)))
}

fn id_of(side: &Side) -> FileId {
    side.file.tree.file()
}

/// Whether a model is offered the tools of this file, as far as its path tells.
pub(super) fn is_in_use(path: &str) -> bool {
    !is_fixture(path) && !is_not_ours_to_edit(path)
}

fn search(
    files: &dyn FileTree,
    settings: &Settings,
    searcher: &Searcher,
    (code, facts): (&ToolsInCode, &SourceFacts),
) -> Result<(Vec<SearchedFile>, Vec<String>), Error> {
    scan(files, &|bytes| searcher.may_match(bytes), &|path| is_searched(path, settings), &|source| {
        let tools = code.file(source.file).cloned().or_else(|| tools_in(source, settings));
        let mut file = SearchedFile { source: source.clone(), tools, mentions: Vec::new() };
        file.find_mentions(searcher, facts);
        Some(file)
    })
}

/// The tool files that the query means.
fn choose<'s>(sides: &'s [Side], query: &SymbolQuery) -> Result<Vec<&'s Side>, Error> {
    let name = query.tool.as_str();
    let mut declaring: Vec<&Side> =
        sides.iter().filter(|side| tools_named(&side.file, name).next().is_some()).collect();
    let Some(path) = &query.file else {
        if declaring.is_empty() {
            return Err(refusal(format!(
                "no file declares a tool named `{}`; see `toolwatch list`, or `toolwatch update-references` if it \
                 was renamed already",
                clip(name, 100)
            )));
        }
        if declaring.iter().any(|side| is_in_use(id_of(side).path())) {
            declaring.retain(|side| is_in_use(id_of(side).path()));
        }
        return Ok(declaring);
    };
    let Some(named) = declaring.iter().copied().find(|side| id_of(side).path() == path) else {
        return Err(refusal(format!(
            "{path} declares no tool named `{}`; see `toolwatch list`",
            clip(name, 100)
        )));
    };
    let mut chosen = vec![named];
    if query.with_copies {
        let is_copy =
            |side: &&Side| is_in_use(id_of(side).path()) && are_one_tool((named, name), (side, name));
        chosen.extend(declaring.into_iter().filter(is_copy));
    }
    Ok(chosen)
}

/// The path of the parameter that a person calls `param`.
fn resolve_parameter(sides: &[&Side], tool_name: &str, param: &str) -> Result<Vec<Step>, Error> {
    let mut paths: Vec<(String, Vec<Step>)> = Vec::new();
    for side in sides {
        for tool in tools_named(&side.file, tool_name) {
            paths.extend(parameters(side, tool).into_iter().map(|(path, _)| (dotted(path.iter()), path)));
        }
    }
    paths.sort_by(|a, b| a.0.cmp(&b.0));
    paths.dedup();
    if let Some((_, path)) = paths.iter().find(|(dotted, _)| dotted == param) {
        return Ok(path.clone());
    }
    let last_step = Step::Name(param.to_owned());
    let by_last_step: Vec<_> = paths.iter().filter(|(_, path)| path.last() == Some(&last_step)).collect();
    let (tool, shown) = (clip(tool_name, 100), clip(param, 100));
    match by_last_step[..] {
        [(_, path)] => Ok(path.clone()),
        [] => {
            let guess = match nearest(param, paths.iter().map(|(dotted, _)| dotted.as_str())) {
                Some(guess) => format!("; the nearest is `{}`", clip(guess, 100)),
                None => String::new(),
            };
            Err(refusal(format!("`{tool}` has no parameter `{shown}`{guess}")))
        }
        [first, second, ..] => Err(refusal(format!(
            "`{tool}` has several parameters named `{shown}`; give a path, such as `{}` or `{}`",
            first.0, second.0
        ))),
    }
}

/// What a symbol is inside the tools that have it.
#[derive(Default)]
struct Declarations<'s> {
    /// One for each tool and path. A shared definition has several.
    symbols: Vec<Symbol>,
    files: Vec<&'s ToolFile>,
    mentions: Vec<Mention>,
    /// See [`References::identifier`].
    identifier: Option<FileRange>,
}

/// Equal for the uses of one shared definition.
fn declared_at(side: &Side, tool: &Tool, property: &Property, files: &dyn FileTree) -> FileRange {
    if side.file.code.is_some() {
        return place_of_name(side, tool, property.name_node, files);
    }
    property.name_range()
}

impl<'s> Declarations<'s> {
    /// Adds the declaration of a tool in source code, or of one of its parameters.
    fn add_in_code(&mut self, side: &Side, tool: &Tool, property: Option<&Property>, files: &dyn FileTree) {
        let node = property.map_or(tool.name, |property| property.name_node);
        let range = place_of_name(side, tool, node, files);
        self.mentions.push(Mention::new(range, MentionKind::Declaration));
        if !written_name(&side.file, node, files).is_some_and(|written| written.is_string) {
            self.identifier = Some(range);
        }
        let Some(property) = property else { return };
        if has_identifier(&side.file, tool, &property.name, files) {
            self.identifier = Some(range);
        }
        let required =
            property.required_sites.iter().filter_map(|&site| written_name(&side.file, site, files));
        let strings = required.filter(|written| written.is_string);
        self.mentions.extend(strings.map(|written| Mention::new(written.range, MentionKind::Declaration)));
        self.mentions.extend(uses_in_own_source(side, tool, &property.name, files));
    }

    fn of_tool(symbol: &Symbol, chosen: &[&'s Side], files: &dyn FileTree) -> Self {
        let mut found = Self { symbols: vec![symbol.clone()], ..Self::default() };
        for side in chosen {
            found.files.push(&side.file);
            for tool in tools_named(&side.file, &symbol.tool) {
                if side.file.code.is_some() {
                    found.add_in_code(side, tool, None, files);
                } else {
                    found.mentions.extend(declarations_of(side, tool, &[]));
                }
            }
        }
        found
    }

    fn of_parameter(symbol: &Symbol, chosen: &[&Side], sides: &'s [Side], files: &dyn FileTree) -> Self {
        let mut names: FxHashSet<FileRange> = FxHashSet::default();
        for side in chosen {
            for tool in tools_named(&side.file, &symbol.tool) {
                let wanted = parameters(side, tool).into_iter().filter(|(path, _)| *path == symbol.path);
                names.extend(wanted.map(|(_, property)| declared_at(side, tool, &property, files)));
            }
        }
        let mut found = Self::default();
        let may_share = |side: &&Side| {
            side.file.code.is_some() || names.iter().any(|name| side.links().tree(name.file).is_some())
        };
        for side in sides.iter().filter(may_share) {
            for tool in all_tools(&side.file) {
                for (path, property) in parameters(side, tool) {
                    if property.name != symbol.name()
                        || !names.contains(&declared_at(side, tool, &property, files))
                    {
                        continue;
                    }
                    if side.file.code.is_some() {
                        found.add_in_code(side, tool, Some(&property), files);
                    } else {
                        found.mentions.extend(declarations_of(side, tool, &path));
                        found.mentions.extend(uses_in_own_tool(side, tool, &[symbol.name()]).concat());
                    }
                    found.symbols.push(Symbol { path, ..Symbol::tool(side.name_of(tool)) });
                    if !found.has_file(id_of(side)) {
                        found.files.push(&side.file);
                    }
                }
            }
        }
        found
    }

    fn has_file(&self, file: FileId) -> bool {
        self.files.iter().any(|known| known.tree.file() == file)
    }
}

/// Decides a mention of a name that the files `theirs` declare as well as the files `ours`.
fn weigh_against_namesakes(
    mention: Mention,
    text: &str,
    ours: &[&ToolFile],
    theirs: &[&ToolFile],
) -> Option<Mention> {
    let path = mention.range.file.path();
    if let Some(server) = mention.server {
        match prefix_owner(server.of(text), ours, theirs) {
            PrefixOwner::Ours => return Some(mention),
            PrefixOwner::Theirs => return None,
            PrefixOwner::Unknown => {}
        }
    }
    // The tool of an example is not meant outside that example.
    let is_in_reach = |file: &&&ToolFile| {
        example_folder(file.tree.file().path()).is_none_or(|(folder, _)| path.starts_with(folder))
    };
    let nearness = |file: &&ToolFile| shared_folders(file.tree.file().path(), path);
    let Some(their_nearness) = theirs.iter().filter(is_in_reach).map(nearness).max() else {
        return Some(mention);
    };
    let is_in_our_file = ours.iter().any(|file| file.tree.file() == mention.range.file);
    if is_in_our_file || ours.iter().map(nearness).any(|ours| ours > their_nearness) {
        return Some(mention);
    }
    Some(mention.at_most(Certainty::Possible))
}

impl References {
    pub fn find(
        files: &dyn FileTree,
        code: &ToolsInCode,
        settings: &Settings,
        query: &SymbolQuery,
    ) -> Result<Self, Error> {
        let name = query.tool.as_str();
        let mut symbol = Symbol::tool(name);
        let facts = SourceFacts::of(code);
        let (mut searched, mut unread) =
            search(files, settings, &Searcher::new(vec![symbol.clone()]), (code, &facts))?;

        let mut tool_files: Vec<_> = searched.iter().filter_map(|file| file.tools.clone()).collect();
        // Code may put a name together, or take it from another file.
        tool_files.extend(code.files.iter().cloned());
        // The search leaves out a file that git ignores or the settings exclude.
        if let Some(path) = &query.file
            && let Some(source) = files.read(path)?
        {
            tool_files.extend(tools_in(&source, settings));
        }
        if let Some(param) = &query.param {
            let last_name = param.rsplit('.').next().unwrap_or(param);
            tool_files.extend(tool_files_with(files, settings, &[last_name, "$ref"])?);
        }
        tool_files.sort_by_key(|file| file.tree.file().path());
        tool_files.dedup_by_key(|file| file.tree.file());
        let sides: Vec<Side> = tool_files.iter().map(|file| side_of(file, files)).collect();
        let chosen = choose(&sides, query)?;

        let declarations = match &query.param {
            Some(param) => {
                symbol.path = resolve_parameter(&chosen, name, param)?;
                Declarations::of_parameter(&symbol, &chosen, &sides, files)
            }
            None => Declarations::of_tool(&symbol, &chosen, files),
        };
        let searcher = Searcher::new(declarations.symbols.clone());
        if declarations.symbols.iter().any(|sharing| sharing.tool != name) {
            (searched, unread) = search(files, settings, &searcher, (code, &facts))?;
        } else if query.param.is_some() {
            for file in &mut searched {
                file.find_mentions(&searcher, &facts);
            }
        }

        let mut mentions = weighed_mentions(&searched, &searcher, &sides, chosen[0], &declarations, files);
        mentions.extend(&declarations.mentions);
        mentions.sort_by_cached_key(|mention| (mention.range.file.path(), *mention));
        mentions.dedup_by_key(|mention| mention.range);

        let mut sources = FxHashMap::default();
        sources.extend(searched.into_iter().map(|file| (file.source.file, file.source)));
        for side in sides.iter().filter(|side| side.file.code.is_none()) {
            sources.entry(id_of(side)).or_insert_with(|| Arc::new(Source::of_tree(&side.file.tree)));
            sources.extend(side.links().sources().map(|source| (source.file, source.clone())));
        }
        for file in mentions.iter().map(|mention| mention.range.file) {
            if !sources.contains_key(&file) {
                sources.extend(files.read(file.path())?.map(|source| (file, source)));
            }
        }
        mentions.retain(|mention| sources.contains_key(&mention.range.file));
        let is_namesake = |side: &Side| {
            side.file.has_tool(name) && is_in_use(id_of(side).path()) && !declarations.has_file(id_of(side))
        };
        Ok(Self {
            mentions,
            sources,
            unread,
            declared_in: chosen.iter().map(|side| side.file.clone()).collect(),
            is_one_tool: chosen[1..].iter().all(|other| are_one_tool((chosen[0], name), (other, name))),
            has_namesakes: sides.iter().any(is_namesake),
            tools_with_parameter: declarations.symbols.iter().map(|sharing| sharing.tool.clone()).collect(),
            identifier: declarations.identifier,
            code: code.clone(),
            tool_files,
            symbol,
        })
    }
}

/// The mentions in the searched files, without those that mean something else. `meant` declares the tool.
fn weighed_mentions(
    searched: &[SearchedFile],
    searcher: &Searcher,
    sides: &[Side],
    meant: &Side,
    declarations: &Declarations<'_>,
    files: &dyn FileTree,
) -> Vec<Mention> {
    let tools = DeclaredTools::new(sides);
    let lookalikes = Lookalikes::new(searcher, &tools, searched.iter().map(|file| &*file.source));
    let mut copies = FxHashSet::default();
    for symbol in &declarations.symbols {
        for other in tools.named(&symbol.tool) {
            if are_one_tool((meant, &symbol.tool), (other.side, &symbol.tool)) {
                copies.insert(id_of(other.side));
            }
        }
    }
    let is_namesake =
        |file: FileId| is_in_use(file.path()) && !declarations.has_file(file) && !copies.contains(&file);

    let mut kept = Vec::new();
    for file in searched.iter().filter(|file| !file.mentions.is_empty()) {
        let (text, path) = (file.source.text(), file.source.path());
        let is_ours = declarations.has_file(file.source.file);
        if !is_ours && (is_not_ours_to_edit(path) || files.is_binary(path)) {
            continue;
        }
        for &(position, mention) in &file.mentions {
            let symbol = searcher.symbol(position);
            // What a namesake's file says is about that namesake.
            if !is_ours
                && file.tools.as_ref().is_some_and(|own| tools_named(own, &symbol.tool).next().is_some())
            {
                continue;
            }
            let Some(mention) = lookalikes.weigh(symbol, mention, text, &declarations.files) else {
                continue;
            };
            let mut namesakes = tools.files_with(symbol, mention.kind);
            namesakes.retain(|other| is_namesake(other.tree.file()));
            kept.extend(weigh_against_namesakes(mention, text, &declarations.files, &namesakes));
        }
    }
    kept
}
