//! Source code that registers a tool of its own, with a description.
//!
//! Code that only has a tool's name, such as the handler of a tool that a data file declares, registers nothing.

use crate::index::is_name_char;

/// How far after the name the description is looked for, in bytes.
const REACH: usize = 300;

/// True for `registerTool("count", {description: …})`, `server.tool("count", "Counts…")` and
/// `{name: "count", description: …}`, also where a constant holds the name.
pub(super) fn registers_tool(code: &str, name: &str) -> bool {
    let mut constants = Vec::new();
    for quote in ['"', '\'', '`'] {
        let literal = format!("{quote}{name}{quote}");
        for (start, _) in code.match_indices(&literal) {
            if is_registration(&code[..start], &code[start + literal.len()..]) {
                return true;
            }
            constants.extend(assigned_variable(&code[..start]));
        }
    }
    constants.sort_unstable();
    constants.dedup();
    for constant in constants {
        for (start, _) in code.match_indices(constant) {
            let rest = &code[start + constant.len()..];
            if is_registration(&code[..start], rest) && rest.trim_start().starts_with(',') {
                return true;
            }
        }
    }
    false
}

/// The `NAME` of a text that ends in `NAME = `.
fn assigned_variable(before: &str) -> Option<&str> {
    let left_side = before.trim_end().strip_suffix('=')?.trim_end_matches([' ', ':']);
    left_side.rsplit(|c| !is_name_char(c)).next().filter(|variable| !variable.is_empty())
}

/// Takes the code before and after a tool's name.
fn is_registration(before: &str, after: &str) -> bool {
    let before = before.trim_end();
    let lead = before[before.floor_char_boundary(before.len().saturating_sub(20))..].to_lowercase();
    let nearby = &after[..after.floor_char_boundary(REACH)];
    let arguments = nearby.split([';', '}']).next().unwrap_or("").to_lowercase();
    let has_description = arguments.contains("description");
    if lead.ends_with("tool(") {
        let second_argument = arguments.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
        return has_description || second_argument.starts_with(['"', '\'', '`']);
    }
    let Some(key) = lead.strip_suffix([':', '=']) else { return false };
    key.trim_end_matches([' ', '"', '\'']).ends_with("name") && has_description && arguments.starts_with(',')
}
