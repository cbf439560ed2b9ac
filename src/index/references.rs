//! Every mention of a tool or a parameter that a file tree declares.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::declarations::{declarations_of, in_descriptions, parameters};
use super::search::all_tools;
use super::{Mention, Searcher, Symbol, is_fixture, scan, tools_in};
use crate::contract::Links;
use crate::dialects::{Tool, ToolFile};
use crate::diff::{Side, Step, dotted};
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, Source};
use crate::settings::Settings;
use crate::text::{FileId, FileRange, clip, nearest};

/// A tool or a parameter, as a person names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    pub tool: String,
    /// A dotted path, or a name that only one parameter has.
    pub param: Option<String>,
    /// The file whose tool is meant, where several declare one of that name.
    pub file: Option<String>,
}

pub struct References {
    pub symbol: Symbol,
    /// In the order of their paths.
    pub mentions: Vec<Mention>,
    /// The files that declare the tool: only the query's, if it names one.
    pub declared_in: Vec<Arc<ToolFile>>,
    /// Whether the query's file is one of several that declare the tool.
    pub has_namesakes: bool,
    pub sources: FxHashMap<FileId, Arc<Source>>,
    /// The paths that could not be searched.
    pub unread: Vec<String>,
}

/// A file that names a tool.
pub(super) struct Naming {
    pub source: Arc<Source>,
    pub tools: Option<Arc<ToolFile>>,
    mentions: Vec<Mention>,
}

impl Naming {
    pub fn declares(&self, name: &str) -> bool {
        self.tools.as_ref().is_some_and(|file| named(file, name).next().is_some())
    }
}

pub(super) fn refusal(message: String) -> Error {
    Error::new(ErrorKind::NoTools, message)
}

pub(super) fn named<'f>(file: &'f ToolFile, name: &'f str) -> impl Iterator<Item = &'f Tool> {
    all_tools(file).filter(move |tool| file.name_of(tool) == name)
}

pub fn side_of(file: &Arc<ToolFile>, files: &dyn FileTree) -> Side {
    Side::new(file.clone(), Arc::new(Links::follow(file.tree.clone(), files)))
}

pub(super) fn files_naming(
    files: &dyn FileTree,
    settings: &Settings,
    symbols: Vec<Symbol>,
) -> Result<(Vec<Naming>, Vec<String>), Error> {
    let searcher = Searcher::new(symbols);
    scan(files, &searcher, &|path| super::is_searched(path, settings), &|source| {
        let tools = tools_in(source, settings);
        let found = searcher.mentions(source, tools.as_deref(), &mut |_, _| {});
        let mentions: Vec<_> = found.into_iter().map(|(_, mention)| mention).collect();
        (tools.is_some() || !mentions.is_empty()).then(|| Naming { source: source.clone(), tools, mentions })
    })
}

fn resolve_param(sides: &[Side], tool: &str, param: &str) -> Result<Vec<Step>, Error> {
    let of_side =
        |side: &Side| named(&side.file, tool).flat_map(|tool| parameters(side, tool)).collect::<Vec<_>>();
    let mut paths: Vec<(String, Vec<Step>)> =
        sides.iter().flat_map(of_side).map(|(path, _)| (dotted(path.iter()), path)).collect();
    paths.sort_by(|a, b| a.0.cmp(&b.0));
    paths.dedup();
    let leaf = Step::Name(param.to_owned());
    let by_leaf: Vec<_> = paths.iter().filter(|(_, path)| path.last() == Some(&leaf)).collect();
    let (tool, shown) = (clip(tool, 100), clip(param, 100));
    match (paths.iter().find(|(dotted, _)| dotted == param), &by_leaf[..]) {
        (Some((_, path)), _) | (None, &[(_, path)]) => Ok(path.clone()),
        (None, []) => {
            let guess = nearest(param, paths.iter().map(|(dotted, _)| dotted.as_str()));
            let guess =
                guess.map_or(String::new(), |guess| format!("; the nearest is `{}`", clip(guess, 100)));
            Err(refusal(format!("`{tool}` has no parameter `{shown}`{guess}")))
        }
        (None, [first, second, ..]) => Err(refusal(format!(
            "`{tool}` has several parameters named `{shown}`; give a path, such as `{}` or `{}`",
            first.0, second.0
        ))),
    }
}

impl References {
    pub fn find(files: &dyn FileTree, settings: &Settings, query: &Query) -> Result<Self, Error> {
        let name = query.tool.as_str();
        let (mut naming, unread) = files_naming(files, settings, vec![Symbol::tool(name)])?;
        // The scan leaves out a file that git ignores or the settings exclude.
        if let Some(path) =
            query.file.as_ref().filter(|path| !naming.iter().any(|file| file.source.path() == *path))
            && let Some(source) = files.read(path)?
        {
            naming.push(Naming { tools: tools_in(&source, settings), source, mentions: Vec::new() });
        }
        let declaring = || naming.iter().filter(|file| file.declares(name));
        let is_live = |file: &&Naming| !is_fixture(file.source.path());
        let is_meant = |file: &&Naming| match &query.file {
            Some(path) => file.source.path() == path,
            None => is_live(file) || !declaring().any(|other| is_live(&other)),
        };
        let declared_in: Vec<_> =
            declaring().filter(is_meant).filter_map(|file| file.tools.clone()).collect();
        if declared_in.is_empty() {
            let place = query
                .file
                .as_ref()
                .map_or("no file declares a".to_owned(), |path| format!("{path} declares no"));
            return Err(refusal(format!("{place} tool named `{}`; see `toolwatch list`", clip(name, 100))));
        }
        let sides: Vec<_> = declared_in.iter().map(|file| side_of(file, files)).collect();
        let path = query.param.as_ref().map(|param| resolve_param(&sides, name, param)).transpose()?;
        let mut found = Self {
            symbol: Symbol { path: path.unwrap_or_default(), ..Symbol::tool(name) },
            mentions: Vec::new(),
            has_namesakes: declaring().any(|file| !is_meant(&file) && is_live(&file)),
            declared_in,
            sources: sides
                .iter()
                .flat_map(|side| side.links().sources())
                .map(|s| (s.file, s.clone()))
                .collect(),
            unread,
        };
        let symbols: Vec<_> = sides.iter().flat_map(|side| found.add_own(side)).collect();
        // What a namesake's file says is about that namesake.
        let namesakes: Vec<FileId> =
            declaring().filter(|file| !is_meant(file)).map(|file| file.source.file).collect();
        if symbols.iter().any(|symbol| symbol.tool != name) {
            found.sources.extend(naming.iter().map(|file| (file.source.file, file.source.clone())));
            naming = files_naming(files, settings, symbols)?.0;
        } else if query.param.is_some() {
            let searcher = Searcher::new(symbols);
            for file in &mut naming {
                let mentions = searcher.mentions(&file.source, file.tools.as_deref(), &mut |_, _| {});
                file.mentions = mentions.into_iter().map(|(_, mention)| mention).collect();
            }
        }
        for file in naming.into_iter().filter(|file| !namesakes.contains(&file.source.file)) {
            found.mentions.extend(file.mentions);
            found.sources.insert(file.source.file, file.source);
        }
        found
            .mentions
            .sort_by_cached_key(|mention| (mention.range.file.path(), mention.range.span, mention.kind));
        found.mentions.dedup_by_key(|mention| mention.range);
        Ok(found)
    }

    /// Adds the mentions inside the tools themselves. Gives each tool and path that has this very
    /// declaration: a shared definition serves several.
    fn add_own(&mut self, side: &Side) -> Vec<Symbol> {
        let Symbol { tool: name, path, .. } = &self.symbol;
        let Some(param) = self.symbol.param() else {
            self.mentions.extend(named(&side.file, name).flat_map(|tool| declarations_of(side, tool, path)));
            return vec![self.symbol.clone()];
        };
        let own = named(&side.file, name).flat_map(|tool| parameters(side, tool));
        let own: Vec<FileRange> =
            own.filter(|(at, _)| at == path).map(|(_, param)| param.name_range()).collect();
        let mut symbols = Vec::new();
        for tool in all_tools(&side.file) {
            for (path, _) in
                parameters(side, tool).into_iter().filter(|(_, other)| own.contains(&other.name_range()))
            {
                self.mentions.extend(declarations_of(side, tool, &path));
                self.mentions.extend(in_descriptions(side, tool, &[param]).concat());
                symbols.push(Symbol { path, ..Symbol::tool(side.name_of(tool)) });
            }
        }
        symbols
    }
}
