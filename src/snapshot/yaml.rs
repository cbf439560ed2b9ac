//! JSON values as block YAML that readers of YAML 1.1 and 1.2 take for the same values.
//!
//! serde_yaml writes `no` and `1e3` without quotes, and its bytes could change with its version.

use serde_json::{Number, Value};

use crate::syntax::reads_as_string;
use crate::text::is_unprintable;

/// YAML allows a key 1,024 characters, unless `?` marks it.
const MAX_SIMPLE_KEY_BYTES: usize = 1000;

pub(super) fn write(document: &Value) -> String {
    let mut text = String::new();
    write_value(&mut text, document, 0);
    text
}

/// The text so far ends where the value begins. `indent` is that of the value's further lines.
fn write_value(text: &mut String, value: &Value, indent: usize) {
    let margin = " ".repeat(indent);
    match value {
        Value::Object(map) if !map.is_empty() => {
            for (index, (key, value)) in map.iter().enumerate() {
                if index > 0 {
                    text.push_str(&margin);
                }
                let key = inline(key);
                if key.len() > MAX_SIMPLE_KEY_BYTES {
                    text.push_str(&format!("? {key}\n{margin}:"));
                } else {
                    text.push_str(&format!("{key}:"));
                }
                if has_entries(value) {
                    text.push_str(&format!("\n{margin}  "));
                } else {
                    text.push(' ');
                }
                write_value(text, value, indent + 2);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    text.push_str(&margin);
                }
                text.push_str("- ");
                write_value(text, item, indent + 2);
            }
        }
        Value::String(string) if fits_block(string) => {
            text.push_str(if string.ends_with('\n') { "|\n" } else { "|-\n" });
            for line in string.lines() {
                text.extend([if line.is_empty() { "" } else { &margin }, line, "\n"]);
            }
        }
        Value::String(string) => text.push_str(&(inline(string) + "\n")),
        Value::Number(value) => text.push_str(&(number(value) + "\n")),
        other => text.push_str(&format!("{other}\n")),
    }
}

fn has_entries(value: &Value) -> bool {
    value.as_object().is_some_and(|map| !map.is_empty())
        || value.as_array().is_some_and(|items| !items.is_empty())
}

fn needs_escape(c: char) -> bool {
    is_unprintable(c) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether to write the string as a `|` block, which git can diff line by line. Editors and hooks trim the ends of lines, so
/// text with spaces there is quoted.
fn fits_block(string: &str) -> bool {
    string.contains('\n')
        && !string.starts_with([' ', '\n'])
        && !string.ends_with("\n\n")
        && string.split('\n').all(|line| !line.ends_with(char::is_whitespace) && !line.contains(needs_escape))
}

fn inline(string: &str) -> String {
    if reads_as_string(string) {
        return string.to_owned();
    }
    let mut quoted = String::from('"');
    for c in string.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            _ if needs_escape(c) => quoted.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// YAML 1.1 takes `1e21` for a string: it wants a point, and a sign on the exponent.
fn number(number: &Number) -> String {
    let text = number.to_string();
    let Some((digits, exponent)) = text.split_once('e') else { return text };
    let point = if digits.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['+', '-']) { "" } else { "+" };
    format!("{digits}{point}e{sign}{exponent}")
}
