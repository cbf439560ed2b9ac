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
    let of_items = |items: &str| vec![format!("array[{}]", alternatives(items).join("|"))];
    let is_outermost = |&(at, _): &(usize, &str)| {
        name[..at].matches(['[', '<']).count() == name[..at].matches([']', '>']).count()
    };
    if let Some((at, _)) = name.match_indices('|').find(is_outermost) {
        return [alternatives(&name[..at]), alternatives(&name[at + 1..])].concat();
    }
    let generic = name.strip_suffix([']', '>']).and_then(|name| name.split_once(['[', '<']));
    match generic.map(|(outer, inner)| (outer.to_ascii_lowercase(), inner)) {
        Some(_) if name.ends_with("[]") => of_items(&name[..name.len() - 2]),
        Some((outer, inner)) if outer == "list" || outer == "array" => of_items(inner),
        Some((outer, inner)) if outer == "optional" => {
            [alternatives(inner), vec!["null".to_owned()]].concat()
        }
        _ if name == "None" => vec!["null".to_owned()],
        _ if name == "Any" => vec!["any".to_owned()],
        _ => vec![name.to_owned()],
    }
}

/// Whether the whole text could be a type.
pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && leading(text) == text.trim_end_matches('?')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.[]<>|, ?".contains(c))
}

fn starts_with_known(text: &str) -> bool {
    let head = text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)).next().unwrap_or(text);
    text.starts_with("Optional[") || Types::written(head).is_some_and(|types| types != Types::NULL)
}

pub(super) fn is_known(text: &str) -> bool {
    is_name(text) && starts_with_known(text)
}

/// Whether a text is a known type and a remark, as `string - the city`. A label or a sentence is not.
pub(super) fn opens_with_known(text: &str) -> bool {
    let remark = text[leading(text).len()..].trim_start();
    text.starts_with(char::is_lowercase)
        && starts_with_known(text)
        && !remark.starts_with(char::is_alphabetic)
}

/// What a `?` or a remark after a type says about being required.
pub(super) fn stated_status(text: &str) -> Option<bool> {
    let remark = opens_with_known(text).then(|| &text[leading(text).len()..])?;
    let word = remark.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or("");
    let is_optional = remark.starts_with('?') || word.eq_ignore_ascii_case("optional");
    is_optional.then_some(false).or(word.eq_ignore_ascii_case("required").then_some(true))
}
