//! Files in which a name that is gone means something that is still there, or tells of the past.

use crate::files::{Source, SourceKind, has_extension};
use crate::index::{Mention, MentionKind, example_folder, is_fixture};

/// How far from its name the description of a declared tool is looked for.
const REACH: usize = 300;

/// Examples reuse a few names, such as `get_weather`, so one's tools matter only in it and in files that point to it.
pub(super) fn is_outside_example(tool_file: &str, source: &Source) -> bool {
    example_folder(tool_file).is_some_and(|(folder, name)| {
        !source.path().starts_with(folder) && !source.text().contains(name.trim_end_matches('/'))
    })
}

/// Whether a test declares a tool of its own at this mention: `name: …` with a description beside it.
pub(super) fn is_declared_by_test(source: &Source, mention: &Mention) -> bool {
    let (text, name) = (source.text(), mention.range.span);
    let ends_in_key = |lead: &str, key: &str| {
        let lead = lead.trim_end_matches([' ', '"', '\'', '`']).strip_suffix([':', '=']);
        lead.is_some_and(|lead| lead.trim_end_matches([' ', '"', '\'']).ends_with(key))
    };
    let lower = |from, to| text[text.floor_char_boundary(from)..text.floor_char_boundary(to)].to_lowercase();
    let from = name.start.saturating_sub(REACH);
    is_fixture(source.path()) && ends_in_key(&lower(from, name.start), "name") && {
        let around = lower(from, name.end + REACH);
        around
            .match_indices([':', '='])
            .any(|(at, _)| ["description", "docstring"].iter().any(|key| ends_in_key(&around[..=at], key)))
    }
}

/// Whether the mention is in the text of a saved run, which says what happened then and is never edited. The run's
/// calls still count, since a test may replay them.
pub(super) fn is_text_of_saved_run(path: &str, mention: &Mention) -> bool {
    if mention.kind == MentionKind::Call {
        return false;
    }
    // JSON and JSON Lines also hold the prompts of evaluations, so there the folder decides.
    if has_extension(path, &["json", "jsonl", "ndjson"]) {
        let mut folders = path.split('/').rev().skip(1);
        return folders
            .any(|folder| matches!(folder, "runs" | "logs" | "traces" | "trajectories" | "transcripts"));
    }
    SourceKind::of(path) == SourceKind::Log
}
