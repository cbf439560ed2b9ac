//! Files in which a name that is gone means another tool, which is still there.

use crate::files::Source;
use crate::index::{Mention, example_folder, is_fixture};

/// How far from its name the description of a declared tool is looked for.
const REACH: usize = 300;

/// Whether `tool_file` belongs to an example, and `source` is outside that example and does not name its folder.
/// Examples reuse a few names, such as `get_weather`.
pub(super) fn is_outside_example(tool_file: &str, source: &Source) -> bool {
    let Some((folder, short_name)) = example_folder(tool_file) else { return false };
    !source.path().starts_with(folder) && !source.text().contains(short_name.trim_end_matches('/'))
}

/// Whether `lead` ends where the value of `key` starts, as in `key: "` or `key = `.
fn ends_with_key(lead: &str, key: &str) -> bool {
    let Some(lead) = lead.trim_end_matches([' ', '"', '\'', '`']).strip_suffix([':', '=']) else {
        return false;
    };
    lead.trim_end_matches([' ', '"', '\'']).ends_with(key)
}

/// Whether a test declares a tool of its own at this mention: `name: …` with a description beside it.
pub(super) fn is_declared_by_test(source: &Source, mention: &Mention) -> bool {
    if !is_fixture(source.path()) {
        return false;
    }
    let (text, name) = (source.text(), mention.range.span);
    let from = text.floor_char_boundary(name.start.saturating_sub(REACH));
    if !ends_with_key(&text[from..text.floor_char_boundary(name.start)].to_lowercase(), "name") {
        return false;
    }
    let around = text[from..text.floor_char_boundary(name.end + REACH)].to_lowercase();
    let mut leads = around.match_indices([':', '=']).map(|(at, _)| &around[..=at]);
    leads.any(|lead| ends_with_key(lead, "description") || ends_with_key(lead, "docstring"))
}
