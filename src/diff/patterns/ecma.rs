//! ECMA-262 regular expressions, which `pattern` is written in, in the syntax of the regex crate.

const SPACE: &str = r"\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}";

/// `None` for what the two syntaxes read differently. Lookarounds and backreferences are left for the parser to refuse.
pub(super) fn translate(pattern: &str) -> Option<String> {
    let (mut out, mut in_class) = (String::new(), false);
    let mut chars = pattern.chars();
    while let Some(character) = chars.next() {
        let rest = chars.as_str();
        match character {
            '\\' => {
                let escaped = chars.next()?;
                out += &escape(escaped, in_class)?;
                // After a class such as `\w`, a dash is no range.
                if in_class && "dDwWsS".contains(escaped) && chars.as_str().starts_with('-') {
                    out.push('\\');
                    out.extend(chars.next());
                }
            }
            '[' if !in_class => {
                // `[]` and `[^]` are whole classes in ECMA-262. In the regex crate, that `]` is a member.
                if rest.trim_start_matches('^').starts_with(']') {
                    return None;
                }
                in_class = true;
                out.push('[');
            }
            ']' if in_class => {
                in_class = false;
                out.push(']');
            }
            '-' if in_class && rest.starts_with('-') => return None,
            '[' | '&' | '~' if in_class => out.extend(['\\', character]),
            '.' if !in_class => out += r"[^\n\r\x{2028}\x{2029}]",
            '(' if !in_class
                && rest.starts_with('?')
                && !["?:", "?<", "?P<", "?i)", "?i:"].iter().any(|known| rest.starts_with(known)) =>
            {
                return None;
            }
            _ => out.push(character),
        }
    }
    Some(out)
}

/// The translation of a backslash followed by `escaped`.
fn escape(escaped: char, in_class: bool) -> Option<String> {
    let class = |members: &str| format!("[{}{members}]", if escaped.is_uppercase() { "^" } else { "" });
    Some(match escaped {
        'd' | 'D' => class("0-9"),
        'w' | 'W' => class("0-9A-Za-z_"),
        's' | 'S' => class(SPACE),
        'b' if in_class => r"\x08".to_owned(),
        'b' | 'B' => format!(r"(?-u:\{escaped})"),
        'f' | 'n' | 'r' | 't' | 'v' | 'x' | 'u' | 'p' | 'P' => format!(r"\{escaped}"),
        _ if escaped.is_ascii_alphanumeric() => return None,
        _ => format!(r"\x{{{:X}}}", u32::from(escaped)),
    })
}
