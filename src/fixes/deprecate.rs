//! Adds a notice of deprecation to the description of what a compatible fix has kept.

use crate::syntax::edit::{Content, Script};
use crate::syntax::{Node, Style};
use crate::text::{Edit, line_end};

/// Whether it can stand inside a scalar of any style without quoting.
pub(super) fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

/// A value with a tag is not prose, and an anchored or aliased one is shared with other entries.
pub(super) fn is_unshared_prose(description: Node<'_>) -> bool {
    description.as_str().is_some()
        && description.tag().is_none()
        && !description.is_alias()
        && !description.is_anchored()
}

/// Puts a notice at the start of a description, which keeps its style. `successor` is the name to use instead.
pub(super) fn prepend_notice<'t>(script: &mut Script<'t>, description: Node<'t>, successor: Option<&str>) {
    let notice = notice_text(successor);
    if description.is_alias() && description.tag().is_none() {
        script
            .replacements
            .insert(description.id, Content::made(None, format!("{notice} {}", description.text())));
        return;
    }
    if !is_unshared_prose(description) || description.text().trim().is_empty() {
        return;
    }
    let source = description.source();
    let opening_length = match description.style() {
        Style::Block => source.len() - source[line_end(source, 0)..].trim_start().len(),
        Style::Quoted => 1,
        _ => 0,
    };
    let first_word = description.span().start + opening_length;
    script.splices.push(Edit::new(first_word, first_word, notice + " "));
}

pub(super) fn notice_text(successor: Option<&str>) -> String {
    match successor {
        Some(name) if is_word(name) => format!("Deprecated in favour of {name}."),
        _ => "Deprecated.".to_owned(),
    }
}
