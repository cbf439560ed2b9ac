//! Valid code that the grammar refuses. It is parsed as a stand-in of the same length, so that no place moves.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Tree;

use crate::code::lower::syntax_errors;
use crate::text::{Span, line_end, line_start};

/// Each pattern, with the character that is written over its groups: a space hides a word that declares no
/// tool, and `_` makes a plain name of it.
const STAND_INS: &[(&str, &str)] = &[
    (r"\bexport\s+(type)\s*\*", " "),
    (r"\bimport\s+(?:(defer)\s*\*|(source)\s+\w+\s+from\b)", " "),
    (r"\bimport(\.(?:defer|source))\(", " "),
    (r#"\bfrom\s*["'][^"'\n]*["']\s*((?:with|assert)\s*\{[^{}]*\})"#, " "),
    // The variance of a type parameter.
    (r"[<,]\s*(in\s+out|in|out)\s+[A-Z]", " "),
    (r"\b(?:static|override)\s+(accessor)\s+[\w#]", " "),
    (r"\bfor\s*(?:await\s*)?\(\s*((?:await\s+)?using)\s+\w+\s+of\b", " "),
    // The type arguments of a tagged template.
    (r"\w(<[^`()=]+?>)`", " "),
    // A module as a type.
    (r#"\btypeof\s+(import\([^()]*\))|\b(import\([^()]*\))\.[A-Z]"#, "_"),
    // Keywords that are also valid names.
    (r"\b(abstract|accessor|asserts|infer|keyof|satisfies|unique|using)\s*[?:=(\[.,;)]", "_"),
    (r"(?m)^\s*(in|instanceof)\w*\??:", "_"),
    (r"[\[,]\s*(any|boolean|number|object|string|symbol|unknown)\??:", "_"),
    // A generic call signature on the line after another member.
    (r"\n([ \t])[ \t]*<\w", ";"),
    // `&` in the text of JSX.
    (r"(&)", "_"),
];

static PATTERNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    STAND_INS.iter().filter_map(|&(pattern, filler)| Some((Regex::new(pattern).ok()?, filler))).collect()
});

/// The tree with the least in error, of `tree` and those that stand-ins near its errors give.
pub(in crate::code::lower) fn mend(
    mut tree: Tree,
    text: &str,
    mut parse: impl FnMut(&str) -> Option<Tree>,
) -> Tree {
    let mut errors = syntax_errors(tree.root_node());
    if errors.is_empty() {
        return tree;
    }
    let mut text = text.to_owned();
    for (pattern, filler) in PATTERNS.iter() {
        let Some(written) = write_over(&text, pattern, filler, &errors) else { continue };
        let Some(candidate) = parse(&written) else { continue };
        let left = syntax_errors(candidate.root_node());
        if extent(&left) < extent(&errors) {
            (tree, text, errors) = (candidate, written, left);
        }
    }
    tree
}

/// A missing token has no length, and counts too.
fn extent(errors: &[Span]) -> usize {
    errors.iter().map(|error| error.end - error.start + 1).sum()
}

/// `None` unless the pattern is found on a line with an error.
fn write_over(text: &str, pattern: &Regex, filler: &str, errors: &[Span]) -> Option<String> {
    /// A file with more errors is broken, whatever its syntax.
    const MAX_ERRORS: usize = 200;
    let mut lines = Vec::new();
    for error in errors.iter().take(MAX_ERRORS) {
        let [start, end] = [error.start, error.end].map(|offset| text.floor_char_boundary(offset));
        // The parser may notice at the end of the line before.
        let next_line = text.ceil_char_boundary(line_end(text, end) + 2);
        lines.push(Span::new(line_start(text, start), line_end(text, next_line)));
    }
    if lines.is_empty() {
        return None;
    }
    let mut written: Option<String> = None;
    for groups in pattern.captures_iter(text) {
        for group in groups.iter().skip(1).flatten() {
            if lines.iter().any(|line| line.start < group.end() && group.start() <= line.end) {
                let whole = written.get_or_insert_with(|| text.to_owned());
                whole.replace_range(group.range(), &filler.repeat(group.len()));
            }
        }
    }
    written
}
