//! The edits that give a tool or a parameter another name.

use std::sync::Arc;

use super::copies::are_one_tool;
use super::declarations::parameters;
use super::references::{is_in_use, refusal, side_of};
use super::search::{all_tools, tool_files_with, tools_named};
use super::{Mention, References, Symbol, ToolsInCode, tools_in};
use crate::dialects::{Tool, ToolFile};
use crate::diff::{Side, Step};
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, Overlay, Source, SourceKind};
use crate::settings::Settings;
use crate::syntax::reads_as_string;
use crate::text::{Edit, FileId, SourceChange, apply_edits, clip, line_number};

/// Puts `name` in the place of each mention. Recordings are left as they are.
pub fn replace_mentions<'m>(
    mentions: impl IntoIterator<Item = &'m Mention>,
    name: &str,
    source_of: &dyn Fn(FileId) -> Option<Arc<Source>>,
) -> SourceChange {
    let mut change = SourceChange::default();
    for mention in mentions.into_iter().filter(|mention| !mention.is_recording) {
        let edit = Edit { span: mention.range.span, text: name.to_owned() };
        change.edits.entry(mention.range.file).or_default().push(edit);
    }
    for (&file, edits) in &mut change.edits {
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by(|next, kept| next.span.start < kept.span.end);
        let Some(source) = source_of(file) else { continue };
        // Markdown may escape underscores.
        for edit in edits.iter_mut().filter(|edit| edit.span.of(source.text()).contains("\\_")) {
            edit.text = name.replace('_', "\\_");
        }
    }
    change
}

/// Whether YAML or JSON still parses after these edits to names, with as many nodes and no key repeated anew.
pub fn keeps_structure(before: &Source, edits: &[Edit]) -> bool {
    if !SourceKind::of(before.path()).is_data() {
        return true;
    }
    let Ok(old) = before.tree() else { return true };
    let Ok(new) = edited(before, edits).tree() else { return false };
    old.nodes().count() == new.nodes().count() && old.duplicates().count() == new.duplicates().count()
}

fn edited(source: &Source, edits: &[Edit]) -> Source {
    Source::new(apply_edits(source.text(), edits).unwrap_or_default(), source.path())
}

/// Whether the name can stand in any string, quoted or not, and mean itself.
fn needs_no_quotes(name: &str) -> bool {
    reads_as_string(name) && !name.contains(['/', ' ', '(', ')'])
}

/// The version of a tool file that `files` has.
fn side_in(files: &dyn FileTree, file: &ToolFile, settings: &Settings) -> Option<Side> {
    let source = files.read(file.tree.file().path()).ok()??;
    Some(side_of(&tools_in(&source, settings)?, files))
}

/// Whether the version of `file` in `files` declares the symbol.
fn declares(files: &dyn FileTree, file: &ToolFile, symbol: &Symbol, settings: &Settings) -> bool {
    side_in(files, file, settings).is_some_and(|side| has_symbol(&side, symbol))
}

fn has_symbol(side: &Side, symbol: &Symbol) -> bool {
    tools_named(&side.file, &symbol.tool).any(|tool| {
        symbol.path.is_empty() || parameters(side, tool).iter().any(|(path, _)| *path == symbol.path)
    })
}

/// Reads the tools of a tree's source code.
pub type CodeReader<'a> = &'a dyn Fn(&dyn FileTree) -> Result<ToolsInCode, Error>;

/// The path of each parameter of a tool, and whether it is required.
type Signature = Vec<(Vec<Step>, bool)>;

/// The file, the name and the signature of each tool.
fn signatures(code: &ToolsInCode) -> Vec<(FileId, String, Signature)> {
    let mut signatures = Vec::new();
    for file in &code.files {
        let side = Side::alone(file.clone());
        for tool in &file.tools {
            signatures.push((file.tree.file(), file.name_of(tool).to_owned(), signature(&side, tool)));
        }
    }
    signatures
}

fn signature(side: &Side, tool: &Tool) -> Signature {
    parameters(side, tool).into_iter().map(|(path, property)| (path, property.required)).collect()
}

impl References {
    /// The edits to each sure mention, and `with_unsure` to the others too. Recordings are never edited.
    /// `baseline` shows which tools had one name before the work began.
    pub fn rename(
        &self,
        name: &str,
        with_unsure: bool,
        files: &Arc<dyn FileTree>,
        baseline: &dyn FileTree,
        settings: &Settings,
        read_code: CodeReader<'_>,
    ) -> Result<SourceChange, Error> {
        self.check_request(name)?;
        self.check_is_free(name, files.as_ref(), baseline, settings)?;
        let mentions = self.mentions.iter().filter(|mention| with_unsure || mention.is_sure());
        let change = replace_mentions(mentions, name, &|file| self.sources.get(&file).cloned());

        let old = clip(self.symbol.name(), 100);
        let mut renamed = Overlay::over(files.clone());
        for (file, edits) in &change.edits {
            let before = &self.sources[file];
            if !keeps_structure(before, edits) {
                return Err(refusal(format!("`{name}` already stands beside `{old}`")).in_file(file.path()));
            }
            renamed.insert(Arc::new(edited(before, edits)));
        }
        let new_symbol = self.symbol.with_name(name);
        let is_written = if self.declared_in.iter().any(|file| file.code.is_some()) {
            self.is_only_change_to_code(name, &read_code(&renamed)?)
        } else {
            self.declared_in.iter().any(|file| declares(&renamed, file, &new_symbol, settings))
        };
        if !is_written {
            return Err(refusal(format!(
                "cannot write `{name}` where `{old}` is declared; rename it by hand"
            )));
        }
        self.check_other_tools(&change, files.as_ref(), &renamed, settings)?;
        Ok(change)
    }

    /// Whether the edited code declares the tools that it did, but for the new name.
    fn is_only_change_to_code(&self, name: &str, after: &ToolsInCode) -> bool {
        let old_step = Step::Name(self.symbol.name().to_owned());
        let (before, after) = (signatures(&self.code), signatures(after));
        let is_renamed_path = |old: &[Step], new: &[Step]| {
            old.len() == new.len()
                && old
                    .iter()
                    .zip(new)
                    .all(|(old, new)| old == new || (*old == old_step && *new == Step::Name(name.to_owned())))
        };
        before.len() == after.len()
            && before.iter().zip(&after).all(|((file, old_name, old), (_, new_name, new))| {
                let is_meant = *old_name == self.symbol.tool
                    && self.declared_in.iter().any(|meant| meant.tree.file() == *file);
                if self.symbol.param().is_none() {
                    return old == new && new_name == if is_meant { name } else { old_name };
                }
                if !self.tools_with_parameter.contains(old_name) {
                    return (old_name, old) == (new_name, new);
                }
                old_name == new_name
                    && old.len() == new.len()
                    && !(is_meant && new.iter().any(|(path, _)| *path == self.symbol.path))
                    && old.iter().zip(new).all(|(old, new)| old.1 == new.1 && is_renamed_path(&old.0, &new.0))
            })
    }

    fn check_request(&self, name: &str) -> Result<(), Error> {
        if let [first, second, ..] = &self.declared_in[..]
            && !self.is_one_tool
        {
            return Err(refusal(format!(
                "{} files declare `{}`, such as {} and {}; pick one with --file",
                self.declared_in.len(),
                clip(&self.symbol.tool, 100),
                first.tree.file().path(),
                second.tree.file().path(),
            )));
        }
        if let Some(place) = self.identifier {
            let line =
                self.sources.get(&place.file).map(|source| line_number(source.text(), place.span.start));
            let refused = refusal(format!(
                "`{}` is not just a string here, so other code may depend on it. Rename it with your editor's rename for \
                 this language, then run `toolwatch update-references` to mend the prompts and other mentions",
                clip(self.symbol.name(), 100)
            ));
            return Err(Error { line, ..refused.in_file(place.file.path()) });
        }
        if !needs_no_quotes(name) {
            return Err(refusal(format!(
                "`{}` cannot be a name: start with a letter, go on with letters, digits, `_`, `-` or `.`, \
                 and take no word that YAML reads as a value",
                clip(name, 100)
            )));
        }
        if let Some(path) = self.unread.first() {
            let cause = format!("cannot be read, and may mention `{}`", clip(self.symbol.name(), 100));
            return Err(Error::new(ErrorKind::Io, cause).in_file(path));
        }
        Ok(())
    }

    fn check_is_free(
        &self,
        name: &str,
        files: &dyn FileTree,
        baseline: &dyn FileTree,
        settings: &Settings,
    ) -> Result<(), Error> {
        let new_symbol = self.symbol.with_name(name);
        let taken_in = |file: &ToolFile| {
            let holder = match new_symbol.param() {
                Some(_) => format!("a parameter of `{}`", clip(&new_symbol.tool, 100)),
                None => "a tool".to_owned(),
            };
            Err(refusal(format!("the name `{name}` is taken by {holder}")).in_file(file.tree.file().path()))
        };
        if let Some(file) =
            self.declared_in.iter().find(|file| has_symbol(&side_of(file, files), &new_symbol))
        {
            return taken_in(file);
        }
        // Files that share the old name may share the new one, and a tool may get back the name that it had.
        if new_symbol.param().is_some()
            || self.has_namesakes
            || self.declared_in.iter().any(|file| declares(baseline, file, &new_symbol, settings))
        {
            return Ok(());
        }
        for other in tool_files_with(files, settings, &[name])?.into_iter().chain(self.code.files.clone()) {
            if tools_named(&other, name).next().is_none() || !is_in_use(other.tree.file().path()) {
                continue;
            }
            let had_our_name = declares(baseline, &other, &self.symbol, settings)
                && !declares(baseline, &other, &new_symbol, settings);
            let (ours, theirs) = (side_of(&self.declared_in[0], files), side_of(&other, files));
            if !had_our_name && !are_one_tool((&ours, &self.symbol.tool), (&theirs, name)) {
                return taken_in(&other);
            }
        }
        Ok(())
    }

    /// Refuses edits that would change another tool's parameters, as a shared `required` list can.
    fn check_other_tools(
        &self,
        change: &SourceChange,
        before: &dyn FileTree,
        after: &dyn FileTree,
        settings: &Settings,
    ) -> Result<(), Error> {
        for file in self.tool_files.iter().filter(|file| file.code.is_none()) {
            let old = side_of(file, before);
            if !change.edits.keys().any(|&edited| old.links().tree(edited).is_some()) {
                continue;
            }
            let Some(new) = side_in(after, file, settings) else { continue };
            for (old_tool, new_tool) in all_tools(&old.file).zip(all_tools(&new.file)) {
                let name = old.name_of(old_tool);
                if self.symbol.param().is_some() && self.tools_with_parameter.contains(name) {
                    continue;
                }
                if signature(&old, old_tool) != signature(&new, new_tool) {
                    let cause = format!(
                        "this would change the parameters of `{}` too, through a shared anchor or reference; \
                         rename it by hand",
                        clip(name, 100)
                    );
                    return Err(refusal(cause).in_file(file.tree.file().path()));
                }
            }
        }
        Ok(())
    }
}
