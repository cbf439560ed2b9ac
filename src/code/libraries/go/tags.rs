//! Struct tags.

use crate::code::ast::Member;

/// The value under `key` in a field's tag, as `reflect.StructTag.Lookup` gives it.
pub(super) fn tag(field: &Member, key: &str) -> Option<String> {
    let mut rest = &*field.docstring.as_ref()?.kind;
    loop {
        let (name, after) = rest.trim_start_matches(' ').split_once(":\"")?;
        // Go stops reading at anything that is not `key:"value"`.
        if name.is_empty()
            || name.contains(|character: char| character <= ' ' || matches!(character, ':' | '"'))
        {
            return None;
        }
        let (value, after) = quoted_text(after)?;
        if name == key {
            return value;
        }
        rest = after;
    }
}

/// The text up to the closing quote, and what follows that. A text that Go cannot unquote is `None`.
fn quoted_text(written: &str) -> Option<(Option<String>, &str)> {
    let (mut text, mut is_valid) = (String::new(), true);
    let mut characters = written.char_indices();
    while let Some((offset, character)) = characters.next() {
        match character {
            '"' => return Some((if is_valid { Some(text) } else { None }, &written[offset + 1..])),
            '\n' => is_valid = false,
            '\\' => match characters.next()?.1 {
                'n' => text.push('\n'),
                't' => text.push('\t'),
                'r' => text.push('\r'),
                'u' => {
                    let digits: String = characters.by_ref().take(4).map(|(_, digit)| digit).collect();
                    text.extend(u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32));
                }
                escaped @ ('"' | '\\') => text.push(escaped),
                _ => is_valid = false,
            },
            _ => text.push(character),
        }
    }
    None
}

/// What `encoding/json` does with a field.
pub(super) struct JsonField {
    /// `None` where the tag leaves the field its own name.
    pub name: Option<String>,
    options: Vec<String>,
}

impl JsonField {
    /// `None` for `json:"-"`.
    pub fn of(field: &Member) -> Option<Self> {
        let tag = tag(field, "json").unwrap_or_default();
        if tag == "-" {
            return None;
        }
        let mut parts = tag.split(',').map(str::to_owned);
        let name = parts.next().filter(|name| !name.is_empty());
        Some(Self { name, options: parts.collect() })
    }

    pub fn has(&self, option: &str) -> bool {
        self.options.iter().any(|own| own == option)
    }

    pub fn may_be_omitted(&self) -> bool {
        self.has("omitempty") || self.has("omitzero")
    }
}

pub(super) fn is_exported(field: &Member) -> bool {
    field.name.starts_with(char::is_uppercase)
}
