//! What one version of one file holds.

use std::sync::Arc;

use super::file::ToolFile;
use super::place::marks_an_api;
use super::prefilter::{hints_at_tools, may_hold_tools, shows_signs_of_tools};
use crate::contract::referenced_path;
use crate::error::{Error, ErrorKind};
use crate::files::{Source, SourceKind, is_data_template};
use crate::syntax::Node;
use crate::text::{clip, line_number, settings_line};

#[derive(Clone)]
pub enum ParseOutcome {
    NoTools,
    /// It has tools, prompts or resources, or refers to a list of tools.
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
        let is_data = SourceKind::of(path).is_data();
        if !is_included && !may_hold_tools(text, path) {
            return if is_data { Self::of_defect(source).unwrap_or(Self::NoTools) } else { Self::NoTools };
        }
        match ToolFile::read(source, is_included) {
            Ok(file) if file.holds_tools() => Self::Tools(Arc::new(file)),
            Ok(file) if is_data => file.why_unread(is_included).map_or(Self::NoTools, Self::Unread),
            Err(error) if is_data => Self::of_unparsed_data(source, error, is_included),
            Err(error)
                if is_data_template(path) && (shows_signs_of_tools(text) || hints_at_tools(text, path)) =>
            {
                Self::unparsed(&error)
            }
            // Source code has signs of tools and does not parse, so under any other extension a file must parse.
            _ => Self::NoTools,
        }
    }

    fn of_unparsed_data(source: &Source, error: Error, is_included: bool) -> Self {
        if is_included || error.kind == ErrorKind::Ambiguous || shows_signs_of_tools(source.text()) {
            return Self::Broken(error);
        }
        if let Some(outcome) = Self::of_defect(source) {
            return outcome;
        }
        // YAML that does not parse and has nothing to do with tools is left alone.
        if hints_at_tools(source.text(), source.path()) { Self::unparsed(&error) } else { Self::NoTools }
    }

    /// Unread, if the file's text is not at hand to be searched for signs of tools.
    fn of_defect(source: &Source) -> Option<Self> {
        let defect = source.defect()?;
        let is_only_too_large = defect.kind == ErrorKind::Limit && !source.text().is_empty();
        if is_only_too_large { None } else { Some(Self::Unread(defect.message.clone())) }
    }

    fn unparsed(error: &Error) -> Self {
        let line = error.line.map_or(String::new(), |line| format!("line {line}: "));
        Self::Unread(format!("it seems to hold tools, and does not parse: {line}{}", error.message))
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
            || self.has_prompts_or_resources()
            || self.references.iter().any(|&id| referenced_path(self.node(id).text()).is_some())
    }

    /// For someone who asks why a file is quiet.
    pub fn why_no_tools(&self) -> String {
        let is_api = |root: Node<'_>| root.entries().any(|(key, value)| marks_an_api(key, value.text()));
        if !self.withheld.is_empty() {
            return "all of its tools are switched off".to_owned();
        }
        if self.has_prompts_or_resources() {
            return "it lists only prompts or resources".to_owned();
        }
        if self.holds_tools() {
            return "its tools are in the files that it refers to, and are judged with those".to_owned();
        }
        if self.tree.stream().items().any(is_api) {
            return format!(
                "it describes an HTTP API. If a model calls the operations of an OpenAPI document, add `{}` to .toolwatch.yaml",
                settings_line("include", self.tree.file().path())
            );
        }
        format!(
            "nothing under a key such as `tools` or `functions` has a name and parameters. If it does hold tools, add `{}` to .toolwatch.yaml",
            settings_line("include", self.tree.file().path())
        )
    }

    /// The strings that are tool files in their own right, as `tools.yaml: |` in a ConfigMap is.
    pub fn embedded_tool_files(&self) -> Vec<Node<'_>> {
        let mut found = Vec::new();
        for node in self.tree.nodes() {
            // A file with tools has a key, and so a colon. This spares most strings the look at their key.
            if node.is_key() || !node.as_str().is_some_and(|text| text.contains(':')) {
                continue;
            }
            let (name, text) = (node.key_text(), node.text());
            if !SourceKind::of(name).is_data() || !may_hold_tools(text, name) {
                continue;
            }
            let holds_tools = match Self::read(&Source::new(text.to_owned(), name), false) {
                Ok(file) => file.holds_tools(),
                Err(_) => shows_signs_of_tools(text),
            };
            if holds_tools {
                found.push(node);
            }
        }
        found
    }

    pub fn why_embedded_is_unread(&self) -> Option<String> {
        let name = clip(self.embedded_tool_files().first()?.key_text(), 60);
        Some(format!(
            "the string under `{name}` holds tools, and a file inside a string is not compared. Keep it as a file of its own, and generate this one from it"
        ))
    }

    /// What in a file with no tools may still be one, and the line of the settings that would decide it.
    fn why_unread(&self, is_included: bool) -> Option<String> {
        if let Some(why) = self.why_embedded_is_unread() {
            return Some(why);
        }
        if let Some(entry) = self.doubtful {
            return Some(self.why_doubtful(self.node(entry)));
        }
        let is_content = |node: Node<'_>| node.is_scalar() && !node.is_key() && !node.is_null();
        if is_included && self.tree.nodes().any(is_content) {
            let why = "`include` names it, but nothing in it has a name and a description or parameters";
            return Some(why.to_owned());
        }
        None
    }

    fn why_doubtful(&self, entry: Node<'_>) -> String {
        let doubt = if entry == entry.document() {
            "it may be one tool, in no known framework's syntax".to_owned()
        } else {
            let line = line_number(self.tree.text(), entry.entry_span().start);
            format!(
                "the entry on line {line} may be a tool, but lacks a description or parameters in a known form"
            )
        };
        let path = self.tree.file().path();
        let (include, exclude) = (settings_line("include", path), settings_line("exclude", path));
        format!(
            "{doubt}. To compare the file, add `{include}` to .toolwatch.yaml; to end this notice, `{exclude}`"
        )
    }
}
