//! The edits that give a tool or a parameter another name.

use std::sync::Arc;

use super::declarations::parameters;
use super::references::{files_naming, named, refusal, side_of};
use super::{Mention, MentionKind, References, Symbol, is_fixture, tools_in};
use crate::diff::Step;
use crate::error::{Error, ErrorKind};
use crate::files::{FileTree, Overlay, Source, SourceKind};
use crate::settings::Settings;
use crate::syntax::reads_as_string;
use crate::text::{Edit, SourceChange, apply_edits, clip};

/// Puts `name` in the place of each mention. Recordings are left as they are.
pub fn replace_mentions<'m>(mentions: impl IntoIterator<Item = &'m Mention>, name: &str) -> SourceChange {
    let mut change = SourceChange::default();
    for mention in mentions.into_iter().filter(|mention| !mention.is_recording) {
        change
            .edits
            .entry(mention.range.file)
            .or_default()
            .push(Edit { span: mention.range.span, text: name.to_owned() });
    }
    for edits in change.edits.values_mut() {
        edits.sort_by_key(|edit| edit.span);
        edits.dedup_by(|next, kept| next.span.start < kept.span.end);
    }
    change
}

/// Whether YAML or JSON still parses after these edits to names, with as many nodes and no key repeated anew.
pub fn keeps_structure(before: &Source, edits: &[Edit]) -> bool {
    let outline =
        |source: &Source| source.tree().ok().map(|tree| (tree.nodes().count(), tree.duplicates().count()));
    let after = || Source::new(apply_edits(before.text(), edits).unwrap_or_default(), before.path());
    !SourceKind::of(before.path()).is_data()
        || outline(before).is_none_or(|was| outline(&after()) == Some(was))
}

/// Whether the name can stand in any string, quoted or not, and mean itself.
fn needs_no_quotes(name: &str) -> bool {
    reads_as_string(name) && !name.contains(['/', ' ', '(', ')'])
}

impl References {
    fn symbol_named(&self, name: &str) -> Symbol {
        match self.symbol.path.split_last() {
            Some((_, parent)) => {
                Symbol { path: [parent, &[Step::Name(name.to_owned())]].concat(), ..self.symbol.clone() }
            }
            None => Symbol::tool(name),
        }
    }

    /// The first of the tool's own files that declares `symbol` in `files`.
    fn own_file_with(
        &self,
        symbol: &Symbol,
        files: &dyn FileTree,
        settings: &Settings,
    ) -> Option<&'static str> {
        self.declared_in.iter().map(|file| file.tree.file()).find_map(|id| {
            let source = files.read(id.path()).ok()??;
            let side = side_of(&tools_in(&source, settings)?, files);
            let has_path = |tool| {
                symbol.path.is_empty() || parameters(&side, tool).iter().any(|(path, _)| *path == symbol.path)
            };
            named(&side.file, &symbol.tool).any(has_path).then_some(id.path())
        })
    }

    fn check_is_free(&self, name: &str, files: &dyn FileTree, settings: &Settings) -> Result<(), Error> {
        let symbol = self.symbol_named(name);
        let mut taken_in = self.own_file_with(&symbol, files, settings);
        // Where files share the old name, each has names of its own.
        if taken_in.is_none() && symbol.path.is_empty() && !self.has_namesakes {
            let naming = files_naming(files, settings, vec![symbol.clone()])?.0;
            let mut paths = naming.iter().filter(|file| file.declares(name)).map(|file| file.source.path());
            taken_in = paths.find(|path| !is_fixture(path));
        }
        let holder = symbol
            .param()
            .map_or("a tool".to_owned(), |_| format!("a parameter of `{}`", clip(&symbol.tool, 100)));
        taken_in.map_or(Ok(()), |path| {
            Err(refusal(format!("the name `{name}` is taken by {holder}")).in_file(path))
        })
    }

    /// The edits to every mention but recordings. Those in source code are made only `with_code`.
    pub fn rename(
        &self,
        name: &str,
        with_code: bool,
        files: &Arc<dyn FileTree>,
        settings: &Settings,
    ) -> Result<SourceChange, Error> {
        let old = clip(self.symbol.name(), 100);
        if let [first, second, ..] = &self.declared_in[..] {
            let (first, second, count) =
                (first.tree.file().path(), second.tree.file().path(), self.declared_in.len());
            let tool = clip(&self.symbol.tool, 100);
            return Err(refusal(format!(
                "{count} files declare `{tool}`, such as {first} and {second}; pick one with --file"
            )));
        }
        if !needs_no_quotes(name) {
            let name = clip(name, 100);
            return Err(refusal(format!(
                "`{name}` cannot be a name: start with a letter, go on with letters, digits, `_`, `-` or `.`, \
                 and take no word that YAML reads as a value"
            )));
        }
        if let Some(path) = self.unread.first() {
            return Err(
                Error::new(ErrorKind::Io, format!("cannot be read, and may mention `{old}`")).in_file(path)
            );
        }
        self.check_is_free(name, files.as_ref(), settings)?;
        let change =
            replace_mentions(self.mentions.iter().filter(|m| with_code || m.kind != MentionKind::Code), name);

        let mut renamed = Overlay::over(files.clone());
        for (file, edits) in &change.edits {
            let before = &self.sources[file];
            let after = Source::new(apply_edits(before.text(), edits).unwrap_or_default(), file.path());
            if !keeps_structure(before, edits) {
                return Err(refusal(format!("`{name}` already stands beside `{old}`")).in_file(file.path()));
            }
            renamed.insert(Arc::new(after));
        }
        match self.own_file_with(&self.symbol_named(name), &renamed, settings) {
            Some(_) => Ok(change),
            None => {
                Err(refusal(format!("cannot write `{name}` where `{old}` is declared; rename it by hand")))
            }
        }
    }
}
