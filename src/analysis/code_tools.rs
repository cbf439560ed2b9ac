//! All the tools that one side's source code declares, with no comparison.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Workspace;
use crate::code::{
    CodeTool, ModuleCache, Project, Reading, Survey, bears_on_code, on_large_stack, reconcile_namesakes,
};
use crate::dialects::ToolFile;
use crate::error::Error;
use crate::files::{FileTree, Source};
use crate::index::ToolsInCode;
use crate::settings::Settings;
use crate::text::FileId;

#[derive(Default)]
pub struct CodeTools {
    /// In the order of their paths.
    pub files: Vec<Arc<ToolFile>>,
    /// The files that register tools which cannot be read, each with the reason.
    pub unread: BTreeMap<&'static str, String>,
    /// The files with tools that do not parse. Their tools are among `files`, as far as they could be read.
    pub errors: Vec<Error>,
}

impl CodeTools {
    /// Searches the whole tree.
    pub fn of(files: &dyn FileTree, settings: &Settings) -> Result<Self, Error> {
        Self::with(files, &Survey::of(files)?, &ModuleCache::default(), &BTreeSet::new(), settings)
    }

    fn with(
        files: &dyn FileTree,
        survey: &Survey,
        modules: &ModuleCache,
        changed: &BTreeSet<String>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        on_large_stack(|| {
            let is_excluded = |path: &str| settings.excludes(path);
            let project = Project::new(files, survey, modules, changed, &is_excluded);
            let reading = Reading::of(&project);
            let mut result = Self::default();
            for place in &reading.unreadable {
                result.unread.entry(place.site.file.path()).or_insert_with(|| place.explain(files));
            }
            let mut by_path: BTreeMap<&str, Vec<CodeTool>> = BTreeMap::new();
            for tool in reading.tools {
                by_path.entry(tool.site.file.path()).or_default().push(tool);
            }
            for (path, tools) in by_path.into_iter().filter(|(path, _)| !settings.excludes(path)) {
                let file = FileId::new(path);
                result.errors.extend(project.syntax_error(file));
                result.files.push(Arc::new(
                    ToolFile::of_code(file, tools, files.read(path)?).map_err(|error| error.in_file(path))?,
                ));
            }
            Ok(result)
        })?
    }

    pub fn for_search(&self) -> ToolsInCode {
        ToolsInCode { files: self.files.clone(), unread: self.unread.keys().copied().collect() }
    }

    pub fn file(&self, file: FileId) -> Option<&Arc<ToolFile>> {
        self.files.iter().find(|tools| tools.tree.file() == file)
    }
}

impl Workspace {
    /// [`Self::code_tools`], as the searches for names and copies take them. Two named files have no others around them.
    pub fn code_for_search(&self) -> Result<ToolsInCode, Error> {
        if self.0.changed.is_everything() {
            return Ok(ToolsInCode::default());
        }
        self.code_tools().as_ref().map(CodeTools::for_search).map_err(Error::clone)
    }

    /// The tools of the new side's source code, changed or not. The first call for a baseline searches the repository.
    pub fn code_tools(&self) -> &Result<CodeTools, Error> {
        self.0.code_tools.get_or_init(|| {
            let (old, new) = (&self.0.old, &*self.0.new);
            let changed = self.0.paths.iter().filter(|path| bears_on_code(path)).cloned().collect();
            let survey = old.code.survey(&*old.files, new, &self.0.paths)?;
            CodeTools::with(new, survey, &old.code.modules, &changed, &self.0.policy.settings)
        })
    }
}

/// The tools that a source file declares or registers, also those that it imports from the `files` around it.
pub fn tools_of_program(files: &dyn FileTree, source: &Arc<Source>) -> Result<Vec<CodeTool>, Error> {
    let survey = Survey::of(files)?;
    on_large_stack(|| {
        let (modules, changed) = (ModuleCache::default(), BTreeSet::from([source.path().to_owned()]));
        let mut project = Project::new(files, &survey, &modules, &changed, &|_| false);
        project.roots = vec![source.file];
        if let Some(error) = source.defect().cloned().or(project.syntax_error(source.file)) {
            return Err(error);
        }
        let reading = Reading::of(&project);
        match reading.unreadable.first() {
            Some(place) => Err(Error::new(crate::error::ErrorKind::NoTools, place.explain(files))),
            None => Ok(reading.offered().cloned().collect()),
        }
    })?
}

/// Two programs that were named to be compared, each as one tool file.
pub fn program_files(
    mut old: Vec<CodeTool>,
    mut new: Vec<CodeTool>,
    sources: [&Arc<Source>; 2],
) -> Result<[ToolFile; 2], Error> {
    reconcile_namesakes(&mut old, &mut new);
    let [old_source, new_source] = sources;
    Ok([
        ToolFile::of_code(old_source.file, old, Some(old_source.clone()))?,
        ToolFile::of_code(new_source.file, new, Some(new_source.clone()))?,
    ])
}
