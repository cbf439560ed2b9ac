//! The real cause behind a parser's complaint, where the text shows one.

use crate::error::{Error, ErrorKind};
use crate::text::{settings_line, split_lines};

pub(super) fn explain(text: &str, path: &str, error: Error) -> Error {
    if error.kind != ErrorKind::Syntax {
        return error;
    }
    let syntax = |message: &str| Error::new(ErrorKind::Syntax, message);
    if let Some(nul) = text.find('\0') {
        return syntax("the file is binary, not YAML or JSON").at(text, nul);
    }
    if let Some((start, _)) = split_lines(text).find(|(_, line)| line.starts_with("<<<<<<<")) {
        return syntax("the file has merge conflict markers; resolve the conflict first").at(text, start);
    }
    let is_directive = |line: &str| ["{{", "{%", "<%"].iter().any(|open| line.trim_start().starts_with(open));
    let has_placeholder = |line: &str| ["{{", "{%", "<%", "${"].iter().any(|open| line.contains(open));
    let at_fault =
        split_lines(text).nth(error.line.unwrap_or(1) - 1).filter(|(_, line)| has_placeholder(line));
    // A parser often stumbles a line or two after the directive.
    let near_fault =
        split_lines(text).take(error.line.unwrap_or(0) + 1).skip(error.line.unwrap_or(0).saturating_sub(3));
    // In a Helm chart, any directive will do.
    let in_chart =
        || split_lines(text).find(|(_, line)| path.contains("templates/") && has_placeholder(line));
    match at_fault.or(near_fault.into_iter().find(|(_, line)| is_directive(line))).or_else(in_chart) {
        Some((start, _)) => syntax(&format!(
            "this looks like a template, which cannot be read until it is rendered; compare the rendered \
             files, or add `{}` to .toolwatch.yaml ({})",
            settings_line("exclude", path),
            error.message
        ))
        .at(text, start),
        None => error,
    }
}
