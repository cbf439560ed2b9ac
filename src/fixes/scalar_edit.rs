//! Changes some words of a string where they stand. Its quotes or its `|` stay, and so do the line breaks and
//! escapes in the rest of it.

use std::ops::Range;

use serde_json::Value;

use crate::syntax::{self, Format, Node, Style};
use crate::text::{Edit, apply_edits, column_of, indent_of, line_ending, next_line_start};

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Plain,
    Single,
    Double,
    /// `|`
    Literal,
    /// `>`
    Folded,
}

/// The edit to the file that gives `node` the value `wanted`. `None` if the string's style cannot hold that
/// value, as a plain one cannot hold `: `.
pub(super) fn edit_in_place(node: Node<'_>, wanted: &str) -> Option<Edit> {
    if !node.is_scalar() || node.is_alias() {
        return None;
    }
    let quoting = quoting_of(node)?;
    let value = node.text();
    let visible = visible_characters(node, quoting)?;

    // The white space around the change is written anew, since a line break there may be a space in the value.
    let change = Edit::new(0, value.len(), wanted).minimal(value)?;
    let kept_before = value[..change.span.start].trim_end();
    let kept_after = value[change.span.end..].trim_start();
    let mut middle = &wanted[kept_before.len()..wanted.len() - kept_after.len()];

    let is_quoted = matches!(quoting, Quoting::Single | Quoting::Double);
    let start = match count_visible(kept_before) {
        0 if is_quoted => node.span().start + 1,
        0 => {
            middle = middle.trim_start();
            visible.first()?.start
        }
        kept => visible.get(kept - 1)?.end,
    };
    let end = match count_visible(kept_after) {
        0 if is_quoted => node.span().end - 1,
        0 => {
            middle = middle.trim_end();
            visible.last()?.end
        }
        kept => visible.get(visible.len().checked_sub(kept)?)?.start,
    };
    if start > end {
        return None;
    }

    let edit = Edit::new(start, end, spell(middle, node, quoting, visible.first()?.start));
    if node.style() != Style::Block && !reads_back_as(node, &edit, wanted) {
        return None;
    }
    Some(edit)
}

fn quoting_of(node: Node<'_>) -> Option<Quoting> {
    match node.style() {
        Style::Plain => Some(Quoting::Plain),
        Style::Quoted if node.source().starts_with('\'') => Some(Quoting::Single),
        Style::Quoted if node.source().starts_with('"') => Some(Quoting::Double),
        Style::Block => {
            let entry = node.tree.text().get(node.key()?.span().end..node.span().end)?;
            let header = entry.chars().find(|c| matches!(c, '|' | '>'))?;
            Some(if header == '|' { Quoting::Literal } else { Quoting::Folded })
        }
        _ => None,
    }
}

fn count_visible(text: &str) -> usize {
    text.chars().filter(|c| !c.is_whitespace()).count()
}

/// For each character of the value that is not white space, the bytes of the file that spell it.
fn visible_characters(node: Node<'_>, quoting: Quoting) -> Option<Vec<Range<usize>>> {
    let text = node.tree.text();
    let quote_length = usize::from(matches!(quoting, Quoting::Single | Quoting::Double));
    let (mut at, end) = (node.span().start + quote_length, node.span().end.checked_sub(quote_length)?);
    let mut visible = Vec::new();
    while let Some(character) = text.get(at..end)?.chars().next() {
        let (length, is_visible) = match (character, quoting) {
            ('\'', Quoting::Single) => (2, true),
            ('\\', Quoting::Double) => read_escape(&text[at..end])?,
            _ => (character.len_utf8(), !character.is_whitespace()),
        };
        if is_visible {
            visible.push(at..at + length);
        }
        at += length;
    }
    // What comes before the value is the header of a block scalar.
    let header_length = visible.len().checked_sub(count_visible(node.text()))?;
    Some(visible.split_off(header_length))
}

/// The length of the escape that opens `text`, and whether it stands for something other than white space.
fn read_escape(text: &str) -> Option<(usize, bool)> {
    let length = match *text.as_bytes().get(1)? {
        b'x' => 4,
        b'u' => 6,
        b'U' => 10,
        letter => return Some((2, !b"nrtvfN_LP \t\r\n".contains(&letter))),
    };
    let code = u32::from_str_radix(text.get(2..length)?, 16).ok()?;
    match char::from_u32(code) {
        Some(character) => Some((length, !character.is_whitespace())),
        // The first half of a surrogate pair.
        None => Some((2 * length, true)),
    }
}

/// `words` as they must be written inside the string. `first` is the offset of its first visible character.
fn spell(words: &str, node: Node<'_>, quoting: Quoting, first: usize) -> String {
    if quoting == Quoting::Double {
        let json = Value::from(words).to_string();
        return json[1..json.len() - 1].to_owned();
    }
    let text = node.tree.text();
    let ending = line_ending(text).unwrap_or("\n");
    let second_line = next_line_start(text, first);
    let indent = if node.style() == Style::Block {
        indent_of(text, first).to_owned()
    } else if second_line < node.span().end {
        indent_of(text, node.span().end - 1).to_owned()
    } else {
        " ".repeat(column_of(text, node.entry_span().start) + 2)
    };
    let mut written = String::new();
    let mut characters = words.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\'' if quoting == Quoting::Single => written += "''",
            '\n' if characters.peek() == Some(&'\n') => written += ending,
            '\n' => {
                // Every style but `|` folds, which takes one line break out of each run.
                written += &ending.repeat(if quoting == Quoting::Literal { 1 } else { 2 });
                written += &indent;
            }
            _ => written.push(character),
        }
    }
    written
}

/// Parses the edited string alone, in the kind of place that it stands in.
fn reads_back_as(node: Node<'_>, edit: &Edit, wanted: &str) -> bool {
    let offset = node.span().start;
    let inside = Edit::new(edit.span.start - offset, edit.span.end - offset, &edit.text);
    let Some(source) = apply_edits(node.source(), &[inside]) else { return false };
    let text = if node.tree.format() == Format::Json {
        format!("{{\"list\": [{source}]}}")
    } else if node.in_flow() {
        format!("list: [{source}]\n")
    } else {
        format!("list:\n- {source}\n")
    };
    let Ok(tree) = syntax::parse(text, "") else { return false };
    let items = tree.stream().items().flat_map(|document| document.items_of("list"));
    items.map(|item| item.as_str()).eq([Some(wanted)])
}
