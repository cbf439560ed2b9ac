//! The real cause behind a parser's complaint, where the text shows one.

use crate::error::{Error, ErrorKind};
use crate::text::{settings_line, split_lines};

/// Replaces a syntax error with a more helpful one if the file is binary, has conflict markers or is a template.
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
    let Some(start) = template_line(text, path, error.line) else { return error };
    let message = format!(
        "this looks like a template, which cannot be read until it is rendered; compare the rendered \
         files, or add `{}` to .toolwatch.yaml ({})",
        settings_line("exclude", path),
        error.message
    );
    syntax(&message).at(text, start)
}

/// The offset of a line whose template syntax explains an error on `error_line`.
fn template_line(text: &str, path: &str, error_line: Option<usize>) -> Option<usize> {
    if let Some((start, line)) = split_lines(text).nth(error_line.unwrap_or(1) - 1)
        && has_placeholder(line)
    {
        return Some(start);
    }
    // A parser often fails a line or two after the directive.
    let error_line = error_line.unwrap_or(0);
    let mut nearby = split_lines(text).take(error_line + 1).skip(error_line.saturating_sub(3));
    if let Some((start, _)) = nearby.find(|(_, line)| is_directive(line)) {
        return Some(start);
    }
    // In a Helm chart, a placeholder anywhere in the file is enough.
    if path.contains("templates/") {
        return split_lines(text).find(|(_, line)| has_placeholder(line)).map(|(start, _)| start);
    }
    None
}

fn is_directive(line: &str) -> bool {
    ["{{", "{%", "<%"].iter().any(|opener| line.trim_start().starts_with(opener))
}

fn has_placeholder(line: &str) -> bool {
    ["{{", "{%", "<%", "${"].iter().any(|opener| line.contains(opener))
}
