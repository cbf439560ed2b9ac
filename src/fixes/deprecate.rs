//! Marks as deprecated what a compatible fix has kept. A value with a tag is not prose, and a
//! shared one is not this entry's alone, so those stay as they are.

use crate::syntax::edit::{Content, Script};
use crate::syntax::{Node, Style};
use crate::text::{Edit, line_end};

/// Whether it can stand inside a scalar of any style without quoting.
pub(super) fn is_word(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

pub(super) fn is_own_prose(text: Node<'_>) -> bool {
    text.as_str().is_some() && text.tag().is_none() && !text.is_alias() && !text.is_anchored()
}

/// Puts a notice before a description, in the description's own style.
pub(super) fn notice<'t>(script: &mut Script<'t>, text: Node<'t>, successor: Option<&str>) {
    let notice = notice_text(successor);
    let (source, start) = (text.source(), text.span().start);
    if text.is_alias() && text.tag().is_none() {
        script.replacements.insert(text.id, Content::made(None, format!("{notice} {}", text.text())));
    } else if is_own_prose(text) && !text.text().trim().is_empty() {
        let at = match text.style() {
            Style::Block => source.len() - source[line_end(source, 0)..].trim_start().len(),
            style => usize::from(style == Style::Quoted),
        };
        script.splices.push(Edit::new(start + at, start + at, notice + " "));
    }
}

pub(super) fn notice_text(successor: Option<&str>) -> String {
    match successor.filter(|name| is_word(name)) {
        Some(name) => format!("Deprecated in favour of {name}."),
        None => "Deprecated.".to_owned(),
    }
}
