//! The tools of several files, by name and by place. A tool's parameters are read when first asked for.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::in_source::site_of;
use super::{MentionKind, Symbol, parameters};
use crate::dialects::{Tool, ToolFile};
use crate::diff::{Side, Step};
use crate::syntax::NodeId;
use crate::text::{FileId, FileRange};

pub struct DeclaredTools<'s> {
    tools: Vec<DeclaredTool<'s>>,
    /// Positions in `tools`.
    by_name: FxHashMap<&'s str, Vec<usize>>,
    by_entry: FxHashMap<NodeId, usize>,
    files: FxHashMap<FileId, &'s ToolFile>,
}

pub struct DeclaredTool<'s> {
    pub side: &'s Side,
    pub tool: &'s Tool,
    parameters: OnceCell<ParameterNames>,
}

#[derive(Default)]
struct ParameterNames {
    paths: FxHashSet<Vec<Step>>,
    names: FxHashSet<String>,
}

impl<'s> DeclaredTool<'s> {
    pub fn name(&self) -> &'s str {
        self.side.name_of(self.tool)
    }

    fn parameters(&self) -> &ParameterNames {
        self.parameters.get_or_init(|| {
            let mut known = ParameterNames::default();
            for (path, property) in parameters(self.side, self.tool) {
                known.paths.insert(path);
                known.names.insert(property.name);
            }
            known
        })
    }

    /// At any depth.
    pub fn has_parameter_named(&self, name: &str) -> bool {
        self.parameters().names.contains(name)
    }
}

impl<'s> DeclaredTools<'s> {
    /// Tools that are switched off are left out.
    pub fn new(sides: impl IntoIterator<Item = &'s Side>) -> Self {
        let mut all = Self {
            tools: Vec::new(),
            by_name: FxHashMap::default(),
            by_entry: FxHashMap::default(),
            files: FxHashMap::default(),
        };
        for side in sides {
            all.files.insert(side.file.tree.file(), &side.file);
            for tool in &side.file.tools {
                all.by_name.entry(side.name_of(tool)).or_default().push(all.tools.len());
                all.by_entry.insert(tool.entry, all.tools.len());
                all.tools.push(DeclaredTool { side, tool, parameters: OnceCell::new() });
            }
        }
        all
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &DeclaredTool<'s>> {
        self.by_name.get(name).into_iter().flatten().map(|&position| &self.tools[position])
    }

    /// The tool whose entry holds this range.
    pub fn around(&self, range: FileRange) -> Option<&DeclaredTool<'s>> {
        let file = self.files.get(&range.file)?;
        if file.code.is_some() {
            let sites = file.tools.iter().filter_map(|tool| Some((site_of(file, tool)?.span, tool)));
            let around = sites.filter(|(site, _)| site.contains(range.span.start));
            let (_, tool) = around.min_by_key(|(site, _)| site.end - site.start)?;
            return Some(&self.tools[*self.by_entry.get(&tool.entry)?]);
        }
        let scalar = file.tree.scalar_at(range.span.start)?;
        let position = scalar.ancestors().find_map(|node| self.by_entry.get(&node.id))?;
        Some(&self.tools[*position])
    }

    /// The files in which a mention of this kind could mean the symbol. A call gives a parameter's whole
    /// path, and any other mention gives only its name.
    pub fn files_with(&self, symbol: &Symbol, kind: MentionKind) -> Vec<&'s ToolFile> {
        let Some(name) = symbol.param() else {
            return self.named(&symbol.tool).map(|declared| &*declared.side.file).collect();
        };
        let mut files = Vec::new();
        for declared in symbol.tool_names().flat_map(|tool| self.named(tool)) {
            let has_it = match kind {
                MentionKind::Call => declared.parameters().paths.contains(&symbol.path),
                _ => declared.has_parameter_named(name),
            };
            if has_it {
                files.push(&*declared.side.file);
            }
        }
        files
    }

    pub fn has(&self, symbol: &Symbol, kind: MentionKind) -> bool {
        !self.files_with(symbol, kind).is_empty()
    }
}
