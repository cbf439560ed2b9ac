//! What the search for stale names knows of the tools that source code declares now.

use crate::checks::{Context, FileAnalysis};
use crate::error::Error;
use crate::files::{FileTree, Source, SourceKind};
use crate::index::{Mention, Searcher, SourceFacts, ToolsInCode, written_name};

pub(super) struct CurrentCode {
    /// All that were read, and the old ones of the changed files, which show that their language is read.
    pub known: ToolsInCode,
    /// Those that a model is offered. A tool that the change stopped registering is not among them.
    pub offered: ToolsInCode,
    /// All that were read.
    declared: ToolsInCode,
    facts: SourceFacts,
}

impl CurrentCode {
    /// The code is read only if one of the `searched` files is in a language whose tools can be.
    pub fn for_search<'a>(
        mut searched: impl Iterator<Item = &'a Source>,
        analyses: &[FileAnalysis],
        context: &Context<'_>,
    ) -> Result<Self, Error> {
        let has_code = searched.any(|source| SourceKind::of(source.path()).language().is_some());
        let declared = if has_code { (context.code_tools)()? } else { ToolsInCode::default() };
        let (mut known, mut offered) = (declared.clone(), declared.clone());
        for pair in analyses.iter().map(|analysis| &analysis.pair).filter(|pair| pair.is_code()) {
            known.files.push(pair.old.clone());
            offered.files.retain(|file| file.tree.file() != pair.file);
            offered.files.extend(pair.new.code.is_some().then(|| pair.new.clone()));
        }
        Ok(Self { facts: SourceFacts::of(&offered), known, offered, declared })
    }

    /// Without the place where a tool that is no longer registered is still given its name.
    pub fn mentions(
        &self,
        searcher: &Searcher,
        source: &Source,
        files: &dyn FileTree,
    ) -> Vec<(usize, Mention)> {
        let mut mentions = self.facts.mentions(searcher, source);
        mentions.retain(|(position, mention)| {
            let symbol = searcher.symbol(*position);
            symbol.param().is_some() || !self.is_declaration(&symbol.tool, mention, files)
        });
        mentions
    }

    fn is_declaration(&self, name: &str, mention: &Mention, files: &dyn FileTree) -> bool {
        self.declared.files.iter().any(|file| {
            let named = file.tools.iter().filter(|tool| file.name_of(tool) == name);
            named
                .filter_map(|tool| written_name(file, tool.name, files))
                .any(|written| written.range == mention.range)
        })
    }
}
