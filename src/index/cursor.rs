//! Which tool or parameter the name under an editor's cursor stands for.

use super::declarations::{declarations_of, in_descriptions, parameters};
use super::references::side_of;
use super::search::all_tools;
use super::words::{after, before, is_word_char};
use super::{Mention, Query, References, Searcher, Symbol, tools_in};
use crate::calls::without_prefix;
use crate::diff::dotted;
use crate::files::{FileTree, Source};
use crate::settings::Settings;
use crate::text::{FileRange, Span};

/// What the name at `offset` stands for, and its range: a declaration, or a mention of one of this
/// file's tools.
pub fn query_at(
    source: &Source,
    files: &dyn FileTree,
    settings: &Settings,
    offset: usize,
) -> Option<(Query, FileRange)> {
    let file = tools_in(source, settings)?;
    let side = side_of(&file, files);
    let is_here =
        |mention: &Mention| mention.range.file == source.file && mention.range.span.touches(Span::at(offset));
    let query =
        |tool: &str, param| Query { tool: tool.to_owned(), param, file: Some(source.path().to_owned()) };
    let around = source.text().get(source.text().floor_char_boundary(offset.saturating_sub(200))..)?;
    let around = &around[..around.floor_char_boundary(400)];
    let mut tools: Vec<_> = all_tools(&file).collect();
    // The tool under the cursor comes first, and the others only for a shared definition.
    tools.sort_by_key(|tool| !side.node(tool.entry).entry_span().contains(offset));
    let near: Vec<_> = tools.iter().filter(|tool| around.contains(side.name_of(tool))).collect();
    for tool in &near {
        if let Some(mention) = declarations_of(&side, tool, &[]).into_iter().find(is_here) {
            return Some((query(side.name_of(tool), None), mention.range));
        }
    }
    for tool in &tools {
        for (path, param) in
            parameters(&side, tool).into_iter().filter(|(_, param)| around.contains(&param.name))
        {
            let described =
                || in_descriptions(&side, tool, &[&param.name]).concat().into_iter().find(is_here);
            if let Some(mention) =
                declarations_of(&side, tool, &path).into_iter().find(is_here).or_else(described)
            {
                return Some((query(side.name_of(tool), Some(dotted(path.iter()))), mention.range));
            }
        }
    }
    let searcher = Searcher::new(near.iter().map(|tool| Symbol::tool(side.name_of(tool))).collect());
    let (index, mention) =
        searcher.mentions(source, Some(&file), &mut |_, _| {}).into_iter().find(|found| is_here(&found.1))?;
    Some((query(side.name_of(near[index]), None), mention.range))
}

/// The same for a mention of another file's tool. It searches the tree, if the word could be one.
pub fn mention_at(
    source: &Source,
    files: &dyn FileTree,
    settings: &Settings,
    offset: usize,
) -> Option<(Query, FileRange)> {
    let (text, is_in_name) = (source.text(), |c: char| is_word_char(c) || c == '-');
    text.is_char_boundary(offset).then_some(())?;
    let (left, right) = (before(text, offset, 200), after(text, offset, 200));
    let start = offset - (left.len() - left.trim_end_matches(is_in_name).len());
    let word = Span::new(start, offset + right.len() - right.trim_start_matches(is_in_name).len());
    let here = |mention: &Mention| {
        Some(mention.range).filter(|range| range.file == source.file && range.span.touches(Span::at(offset)))
    };
    let tools = tools_in(source, settings);
    let mut names = vec![word.of(text), without_prefix(word.of(text))];
    names.dedup();
    names.into_iter().find_map(|name| {
        let found =
            Searcher::new(vec![Symbol::tool(name)]).mentions(source, tools.as_deref(), &mut |_, _| {});
        found.iter().find_map(|(_, mention)| here(mention))?;
        let query = Query { tool: name.to_owned(), param: None, file: None };
        let range = References::find(files, settings, &query).ok()?.mentions.iter().find_map(here)?;
        Some((query, range))
    })
}
