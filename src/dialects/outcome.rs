//! What one version of one file holds.

use std::sync::Arc;

use super::place::marks_an_api;
use super::prefilter::hints_at_tools;
use super::{ToolFile, may_hold_tools, shows_signs_of_tools};
use crate::contract::referenced_path;
use crate::error::{Error, ErrorKind};
use crate::files::{Source, SourceKind};
use crate::syntax::Node;
use crate::text::{line_number, settings_line};

#[derive(Clone)]
pub enum ParseOutcome {
    NoTools,
    /// It has tools, or refers to a list of them.
    Tools(Arc<ToolFile>),
    /// It may hold tools, and they are not judged. The text says why.
    Unread(String),
    /// It is meant to hold tools, and cannot be read.
    Broken(Error),
}

impl ParseOutcome {
    /// `is_included` is whether the settings' `include` names the file.
    pub fn of(source: &Source, is_included: bool) -> Self {
        let (text, path) = (source.text(), source.path());
        let read = (is_included || may_hold_tools(text, path)).then(|| ToolFile::read(source, is_included));
        match (read, source.defect()) {
            (Some(Ok(file)), _) if file.holds_tools() => Self::Tools(Arc::new(file)),
            // Source code has signs of tools and does not parse, so under any other extension a file must parse.
            _ if !SourceKind::of(path).is_data() => Self::NoTools,
            (Some(Ok(file)), _) => file.why_unread(is_included).map_or(Self::NoTools, Self::Unread),
            // Other people's templates are left alone.
            (Some(Err(error)), _)
                if is_included || error.kind == ErrorKind::Ambiguous || shows_signs_of_tools(text) =>
            {
                Self::Broken(error)
            }
            (_, Some(defect)) if defect.kind != ErrorKind::Limit || text.is_empty() => {
                Self::Unread(defect.message.clone())
            }
            (Some(Err(error)), _) if hints_at_tools(text, path) => {
                let line = error.line.map_or(String::new(), |line| format!("line {line}: "));
                Self::Unread(format!("it seems to hold tools, and does not parse: {line}{}", error.message))
            }
            _ => Self::NoTools,
        }
    }

    /// As [`Self::of`], for a later version of a tool file, which the prefilter is unlikely to rule out.
    pub fn of_later_version(source: &Source, is_included: bool) -> Self {
        match ToolFile::read(source, is_included) {
            Ok(file) if !file.tools.is_empty() => Self::Tools(Arc::new(file)),
            _ => Self::of(source, is_included),
        }
    }
}

impl ToolFile {
    fn holds_tools(&self) -> bool {
        !self.tools.is_empty()
            || !self.withheld.is_empty()
            || self.references.iter().any(|&id| referenced_path(self.node(id).text()).is_some())
    }

    /// For someone who asks why a file is quiet.
    pub fn why_no_tools(&self) -> String {
        let is_api = |root: Node<'_>| root.entries().any(|(key, value)| marks_an_api(key, value.text()));
        match () {
            () if !self.withheld.is_empty() => "all of its tools are switched off".to_owned(),
            () if self.holds_tools() => {
                "its tools are in the files that it refers to, and are judged with those".to_owned()
            }
            () if self.tree.stream().items().any(is_api) => {
                "it describes an HTTP API, and its operations are not tools".to_owned()
            }
            () => format!(
                "nothing under a key such as `tools` or `functions` has a name and parameters. If it does hold tools, add `{}` to .toolwatch.yaml",
                settings_line("include", self.tree.file().path())
            ),
        }
    }

    /// What in a file with no tools may still be one, and the line of the settings that would decide it.
    fn why_unread(&self, is_included: bool) -> Option<String> {
        let Some(entry) = self.doubtful.map(|id| self.node(id)) else {
            let has_content =
                || self.tree.nodes().any(|node| node.is_scalar() && !node.is_key() && !node.is_null());
            let cause = "`include` names it, but nothing in it has a name and a description or parameters";
            return (is_included && has_content()).then(|| cause.to_owned());
        };
        let line = line_number(self.tree.text(), entry.entry_span().start);
        let what = match entry == entry.document() {
            true => "it may be one tool, in no known framework's syntax".to_owned(),
            false => format!(
                "the entry on line {line} may be a tool, but lacks a description or parameters in a known form"
            ),
        };
        let [include, exclude] =
            ["include", "exclude"].map(|key| settings_line(key, self.tree.file().path()));
        Some(format!(
            "{what}. To compare the file, add `{include}` to .toolwatch.yaml; to end this notice, `{exclude}`"
        ))
    }
}
