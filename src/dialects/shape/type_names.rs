//! Types as people write them: `str`, `list[int]`, `string[]`, `Optional[str]`, `string (required)`.

use crate::contract::Types;

/// Longer than any type that people write. It bounds the recursion.
const MAX_LENGTH: usize = 200;

/// The type at the start of a text, before any remark.
fn leading(text: &str) -> &str {
    let (mut depth, mut previous) = (0, '|');
    for (at, c) in text.char_indices() {
        match c {
            '[' | '<' => depth += 1,
            ']' | '>' => depth -= 1,
            ' ' if previous == '|' || text[at + 1..].starts_with('|') => continue,
            ' ' | '(' | ',' | ':' | ';' | '?' | '\n' if depth <= 0 => return &text[..at],
            _ => {}
        }
        previous = c;
    }
    text
}

/// The alternatives of a type, each as [`crate::contract::SchemaBuilder::type_named`] takes it.
pub(super) fn alternatives(text: &str) -> Vec<String> {
    let text = text.trim();
    let name = if opens_with_known(text) || is_name(text) { leading(text) } else { text };
    if name.len() > MAX_LENGTH {
        return vec![name.to_owned()];
    }
    let is_outside_brackets =
        |at: usize| name[..at].matches(['[', '<']).count() == name[..at].matches([']', '>']).count();
    if let Some((bar, _)) = name.match_indices('|').find(|&(at, _)| is_outside_brackets(at)) {
        return [alternatives(&name[..bar]), alternatives(&name[bar + 1..])].concat();
    }
    if let Some(items) = name.strip_suffix("[]") {
        return vec![array_of(items)];
    }
    if let Some((outer, inner)) = name.strip_suffix([']', '>']).and_then(|name| name.split_once(['[', '<'])) {
        match outer.to_ascii_lowercase().as_str() {
            "list" | "array" => return vec![array_of(inner)],
            "optional" => return [alternatives(inner), vec!["null".to_owned()]].concat(),
            _ => {}
        }
    }
    let name = match name {
        "None" => "null",
        "Any" => "any",
        other => other,
    };
    vec![name.to_owned()]
}

fn array_of(items: &str) -> String {
    format!("array[{}]", alternatives(items).join("|"))
}

/// Whether the whole text could be a type.
pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && leading(text) == text.trim_end_matches('?')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.[]<>|, ?".contains(c))
}

/// Whether the first word is a type of JSON Schema or of Python.
fn first_word_is_type(text: &str) -> bool {
    let head = text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)).next().unwrap_or(text);
    text.starts_with("Optional[") || Types::written(head).is_some_and(|types| types != Types::NULL)
}

pub(super) fn is_known(text: &str) -> bool {
    is_name(text) && first_word_is_type(text)
}

/// Whether a text is a known type and a remark, as `string - the city`. A label or a sentence is not.
pub(super) fn opens_with_known(text: &str) -> bool {
    let remark = text[leading(text).len()..].trim_start();
    text.starts_with(char::is_lowercase)
        && first_word_is_type(text)
        && !remark.starts_with(char::is_alphabetic)
}

/// What a `?` or a remark after a type says about being required.
pub(super) fn stated_status(text: &str) -> Option<bool> {
    if !opens_with_known(text) {
        return None;
    }
    let remark = &text[leading(text).len()..];
    let word = remark.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or("");
    if remark.starts_with('?') || word.eq_ignore_ascii_case("optional") {
        Some(false)
    } else if word.eq_ignore_ascii_case("required") {
        Some(true)
    } else {
        None
    }
}
