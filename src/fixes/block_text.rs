//! A few words of a block scalar, edited where they stand, so that its other lines stay as they are.

use crate::syntax::{Node, Style};
use crate::text::{Edit, indent_of, line_ending};

/// The edit to the source that makes `node` say `wanted`. `None` for other styles of scalar.
pub(super) fn splice(node: Node<'_>, wanted: &str) -> Option<Edit> {
    (node.is_scalar() && !node.is_alias() && node.style() == Style::Block).then_some(())?;
    let (text, value) = (node.tree.text(), node.text());
    let edit = Edit::new(0, value.len(), wanted).minimal(value)?;
    let (before, after) = (value[..edit.span.start].trim_end(), value[edit.span.end..].trim_start());
    let middle = &wanted[before.len()..wanted.len() - after.len()];

    // A block has no escapes: apart from white space, its source ends with its value.
    let visible = |part: &str| part.chars().filter(|c| !c.is_whitespace()).count();
    let from_end = |count: usize| {
        let characters = text[..node.span().end].char_indices().rev();
        characters.filter(|(_, c)| !c.is_whitespace()).nth(count).map(|(at, c)| at..at + c.len_utf8())
    };
    let total = visible(value);
    let first = from_end(total.checked_sub(1)?)?.start;
    let (start, middle) = match visible(before) {
        0 => (first, middle.trim_start()),
        kept => (from_end(total - kept)?.end, middle),
    };
    let (end, middle) = match visible(after) {
        0 => (from_end(0)?.end, middle.trim_end()),
        kept => (from_end(kept - 1)?.start, middle),
    };

    let header = text.get(node.key()?.span().end..first)?.chars().find(|c| matches!(c, '|' | '>'))?;
    let (ending, indent) = (line_ending(text)?, indent_of(text, first));
    let (mut written, mut characters) = (String::new(), middle.chars().peekable());
    while let Some(c) = characters.next() {
        match c {
            '\n' if characters.peek() == Some(&'\n') => written += ending,
            // Folding takes one line break out of each run.
            '\n' => written += &(ending.repeat(1 + usize::from(header == '>')) + indent),
            _ => written.push(c),
        }
    }
    (start <= end).then(|| Edit::new(start, end, written))
}
