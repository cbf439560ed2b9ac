//! Strings that fit a format, a pattern and a length.

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::contract::Limits;

pub(super) const MAX_LENGTH: usize = 5000;

fn in_format(format: &str) -> Option<&'static str> {
    Some(match format {
        "date-time" => "2025-01-01T00:00:00Z",
        "date" => "2025-01-01",
        "time" => "00:00:00Z",
        "duration" => "P1D",
        "email" | "idn-email" => "a@example.com",
        "hostname" | "idn-hostname" => "example.com",
        "ipv4" => "192.0.2.1",
        "ipv6" => "2001:db8::1",
        "uri" | "url" | "iri" => "https://example.com",
        "uuid" => "00000000-0000-4000-8000-000000000000",
        "json-pointer" => "/a",
        "relative-json-pointer" => "0",
        _ => return None,
    })
}

/// A string of about `length` characters. Each `choice` may give another.
pub(super) fn fitting(limits: &Limits, length: usize, choice: usize) -> Option<String> {
    if length > MAX_LENGTH {
        return None;
    }
    if let Some(sample) = limits.formats.iter().find_map(|format| in_format(format)) {
        return Some(sample.to_owned());
    }
    match limits.patterns.get(choice % limits.patterns.len().max(1)) {
        Some(pattern) => matching(pattern, length, choice),
        None => Some(char::from(b'a' + (choice % 26) as u8).to_string().repeat(length)),
    }
}

/// A string that matches the pattern, with `length` characters if it allows that.
pub(super) fn matching(pattern: &str, length: usize, choice: usize) -> Option<String> {
    let hir = regex_syntax::parse(pattern).ok()?;
    let spelled = |mut spare: usize| {
        let mut text = String::new();
        spell(&hir, choice, &mut spare, &mut text).map(|()| text)
    };
    let shortest = spelled(0)?;
    let text = spelled(length.saturating_sub(shortest.chars().count()))?;
    // A pattern that is not anchored lets anything stand beside its match.
    let padding = "a".repeat(length.saturating_sub(text.chars().count()));
    Some(match (pattern.starts_with('^'), pattern.ends_with('$')) {
        (true, true) => text,
        (false, true) => padding + &text,
        (_, false) => text + &padding,
    })
}

/// Appends a match of `hir` to `text`. Optional repetitions are made until they have added `spare` characters.
fn spell(hir: &Hir, choice: usize, spare: &mut usize, text: &mut String) -> Option<()> {
    if text.len() > 2 * MAX_LENGTH {
        return None;
    }
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(std::str::from_utf8(&literal.0).ok()?),
        HirKind::Class(Class::Unicode(class)) => {
            let holds = |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            let familiar: Vec<char> = "a1Az_-9Z0. bcxy/".chars().filter(holds).collect();
            if familiar.is_empty() {
                text.push(class.iter().next()?.start());
            } else {
                text.push(familiar[choice % familiar.len()]);
            }
        }
        HirKind::Class(Class::Bytes(_)) => return None,
        HirKind::Capture(group) => spell(&group.sub, choice, spare, text)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| spell(part, choice, spare, text))?,
        HirKind::Alternation(ways) => spell(&ways[choice % ways.len()], choice, spare, text)?,
        HirKind::Repetition(repeated) => {
            for count in 0..repeated.max.unwrap_or(u32::MAX) {
                let before = text.len();
                if count >= repeated.min && *spare == 0 {
                    break;
                }
                spell(&repeated.sub, choice, &mut 0, text)?;
                if text.len() == before {
                    break;
                }
                if count >= repeated.min {
                    *spare = spare.saturating_sub(text[before..].chars().count());
                }
            }
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_spelled_to_length() {
        assert_eq!(matching(r"^ORD-\d{4}$", 1, 0).as_deref(), Some("ORD-1111"));
        assert_eq!(matching("^(x|yy)[a-z]+$", 5, 1).as_deref(), Some("yyzzz"));
        assert_eq!(matching("^v", 3, 0).as_deref(), Some("vaa"));
        assert_eq!(matching("(a{999}){999}", 1, 0), None);
    }
}
