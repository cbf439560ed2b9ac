//! Which lines may declare tools in a text that cannot be parsed, such as a Helm chart. It goes by indentation,
//! and gives too many lines rather than too few.

use crate::dialects::{lists_tools, shows_signs_of_tools};
use crate::error::{Error, ErrorKind};
use crate::files::Source;

const DIRECTIVE_OPENINGS: [&str; 3] = ["{{", "{%", "<%"];
/// Only this many of the blocks around a list are noted, so that the result cannot outgrow the text by much.
const MAX_NOTED_BLOCKS: usize = 16;

fn is_directive(line: &str) -> bool {
    DIRECTIVE_OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening))
}

fn has_placeholder(text: &str) -> bool {
    text.contains("${") || DIRECTIVE_OPENINGS.iter().any(|opening| text.contains(opening))
}

/// Whether the file failed to parse with `error` because it has yet to be rendered.
pub(super) fn is_template(source: &Source, error: &Error) -> bool {
    let text = source.text();
    let has_conflict = text.lines().any(|line| line.starts_with("<<<<<<<"));
    if error.kind != ErrorKind::Syntax || source.defect().is_some() || has_conflict {
        return false;
    }
    let line_at_fault = error.line.and_then(|line| text.lines().nth(line.saturating_sub(1)));
    line_at_fault.is_some_and(|line| is_directive(line) || has_placeholder(line))
        || (source.path().contains("templates/") && has_placeholder(text))
}

/// What a line such as `{{- if .Values.enabled }}` or `{% endfor %}` does.
#[derive(PartialEq)]
enum Directive {
    OpensBlock,
    Else,
    ClosesBlock,
    /// It sets a variable, which a tool may use.
    Assigns,
    /// It may write anything.
    Writes,
}

impl Directive {
    fn of(line: &str) -> Self {
        let mut words = line.split(|c: char| !c.is_alphanumeric() && !"$._".contains(c));
        let is_end = |word: &str| matches!(word, "end" | "endif" | "endfor" | "endwith" | "endblock");
        match words.find(|word| !word.is_empty()).unwrap_or("") {
            "if" | "range" | "with" | "for" | "block" if !words.any(is_end) => Self::OpensBlock,
            "else" | "elif" => Self::Else,
            word if is_end(word) => Self::ClosesBlock,
            word if word == "set" || (word.starts_with('$') && line.contains('=')) => Self::Assigns,
            _ => Self::Writes,
        }
    }
}

/// Sorts the lines of a text into those of its lists of tools and the others.
#[derive(Default)]
struct Splitter {
    of_tools: String,
    others: String,
    has_list: bool,
    /// The column of the key, while the lines are those of a list of tools.
    list_column: Option<usize>,
    /// The `if`s and loops that the current line is in.
    open_blocks: Vec<String>,
    /// The directives since the last line of the list. They belong to it only if the list goes on.
    trailing_directives: String,
}

impl Splitter {
    fn keep(&mut self, line: &str) {
        self.of_tools += &std::mem::take(&mut self.trailing_directives);
        self.of_tools.extend([line, "\n"]);
    }

    fn take_directive(&mut self, line: &str) {
        let directive = Directive::of(line);
        match directive {
            Directive::OpensBlock => self.open_blocks.push(line.to_owned()),
            Directive::Else => {
                if let Some(block) = self.open_blocks.last_mut() {
                    block.push_str(line);
                }
            }
            Directive::ClosesBlock => _ = self.open_blocks.pop(),
            Directive::Assigns | Directive::Writes => {}
        }
        let is_in_list = self.list_column.is_some();
        if directive == Directive::Assigns || (is_in_list && directive == Directive::Writes) {
            self.keep(line);
        } else if is_in_list {
            self.trailing_directives.extend([line, "\n"]);
        }
    }

    fn take_content(&mut self, line: &str) {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        if let Some(column) = self.list_column {
            let is_item = content == "-" || content.starts_with("- ");
            if indent > column || (indent == column && is_item) {
                return self.keep(line);
            }
            if content.starts_with('#') {
                return;
            }
            self.list_column = None;
            self.trailing_directives.clear();
        }
        let entry = content.trim_start_matches(['-', ' ']);
        let key = entry.split_once(':').map_or("", |(key, _)| key.trim_matches(['"', '\'']));
        if lists_tools(key) || matches!(key, "toolsets" | "prompt_targets") {
            self.has_list = true;
            self.list_column = Some(line.len() - entry.len());
            self.of_tools.extend(self.open_blocks.iter().rev().take(MAX_NOTED_BLOCKS).map(String::as_str));
            self.keep(line);
        } else {
            self.others.extend([line, "\n"]);
        }
    }
}

/// The lines of the lists of tools, with the conditions that they stand under.
pub(super) fn lines_of_tools(text: &str) -> String {
    let mut splitter = Splitter::default();
    for line in text.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        if is_directive(line) {
            splitter.take_directive(line);
        } else {
            splitter.take_content(line);
        }
    }
    let Splitter { of_tools, others, has_list, .. } = splitter;
    // An alias, a `$ref` or a macro may bring in any other part of the file.
    let uses_other_parts = [": *", "- *", "[*", "#/"].iter().any(|sign| of_tools.contains(sign))
        || ["define \"", "macro "].iter().any(|sign| text.contains(sign));
    if !has_list || uses_other_parts || shows_signs_of_tools(&others) {
        return text.replace('\r', "");
    }
    of_tools
}
